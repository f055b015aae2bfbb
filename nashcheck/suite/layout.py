"""Where the two suites are: inside the package when installed, and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

ROOT = _PACKAGE / "suites" if (_PACKAGE / "suites").is_dir() else _PACKAGE.parent


def suite_files() -> list[Path]:
    return sorted(
        path for suite in ("properties", "theorems") for path in (ROOT / suite).rglob("test_*.py")
    )

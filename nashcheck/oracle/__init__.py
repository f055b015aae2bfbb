"""The oracle: it checks other implementations against the reference. See docs/oracle.md."""

from typing import TYPE_CHECKING, Any

from nashcheck.oracle.adapter import reference

if TYPE_CHECKING:
    from nashcheck.oracle.pytest_checks import parametrize_with_checks

__all__ = ["parametrize_with_checks", "reference"]


def __getattr__(name: str) -> Any:
    """pytest loads on first use, so that a server starts quickly."""
    if name != "parametrize_with_checks":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from nashcheck.oracle.pytest_checks import parametrize_with_checks

    return parametrize_with_checks

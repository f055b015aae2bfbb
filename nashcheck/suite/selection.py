"""Which checks a run is for. A bad choice is refused here, before any report is touched."""

import runpy
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nashcheck.claims.papers import catalogue, find_claim
from nashcheck.suite.layout import suite_files
from reference_impl import InputError


@dataclass(frozen=True)
class Selection:
    """Some claims, files of the user's own, or one witness. With none of these, everything."""

    claims: Sequence[str] = ()
    own_suites: Sequence[Path] = ()
    replay: Path | None = None

    @property
    def is_everything(self) -> bool:
        return not (self.claims or self.own_suites or self.replay)

    def arguments(self) -> list[str]:
        """The same choice, as options of the pytest plugin."""
        options = [f"--claim={name}" for name in self.claims]
        options += [f"--own-suite={path}" for path in self.own_suites]
        return options + ([f"--replay={self.replay}"] if self.replay else [])

    def require_valid(self) -> None:
        own = {name for path in self.own_suites for name in _claims_in(path)}
        text = "".join(
            path.read_text(encoding="utf-8") for path in self.own_suites or suite_files()
        )
        for name in self.claims:
            if own and name not in own:
                raise InputError(f"--suite has no claim {name!r}; it has {', '.join(sorted(own))}")
            if not own and name not in catalogue() and f'id="{name}"' not in text:
                find_claim(name)  # it is not declared beside a check either
        if self.replay is not None:
            from nashcheck.checking.witnesses import decode, read_witness

            witness = read_witness(self.replay)
            decode(witness.inputs)
            if f"def {witness.check}(" not in text:
                raise InputError(
                    f"{self.replay} is for the check {witness.check}, which was not found. "
                    "A check of your own needs its --suite FILE"
                )


def _claims_in(path: Path) -> set[str]:
    from nashcheck.checking.checks import Check

    try:
        found = runpy.run_path(str(path)).values()
    except Exception as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)
        ]
        place = f"line {lines[-1]}: " if lines else ""
        raise InputError(f"{path} did not load: {place}{type(error).__name__}: {error}") from None
    claims = {claim.id for check in found if isinstance(check, Check) for claim in check.claims}
    if not claims:
        raise InputError(f"{path} has no check. Decorate a function with one of nashcheck.checking")
    return claims

"""Which of a suite's checks a run is for."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nashcheck.checking.checks import Check
from nashcheck.checking.witnesses import read_witness
from nashcheck.claims.tables import nearest
from nashcheck.profiles import Profile
from nashcheck.suite.contents import Suite
from reference_impl import InputError


@dataclass(frozen=True)
class Selection:
    """The checks of a profile, or only those of some claims, or only that of one witness."""

    profile: Profile
    claims: Sequence[str] = ()
    replay: Path | None = None

    def planned(self, suite: Suite) -> list[Check]:
        """The checks that the verdicts wait for."""
        return [one for one in suite.checks if self.profile is Profile.FULL or not one.full_only]

    def checks(self, suite: Suite) -> list[Check]:
        for name in self.claims:
            if name not in suite.claims:
                raise InputError(f"there is no claim {name!r}; {nearest(name, suite.claims)}")
        checks = self.planned(suite)
        if self.claims:
            checks = [check for check in checks if set(self.claims) & set(check.claim_ids)]
        return checks if self.replay is None else _replayed(self.replay, checks)


def _replayed(path: Path, checks: Sequence[Check]) -> list[Check]:
    witness = read_witness(path)
    found = [check for check in checks if check.name == witness.check]
    if not found:
        raise InputError(
            f"{path} is for the check {witness.check}, which was not found. "
            "A check of your own needs its --suite"
        )
    for check in found:
        try:
            run = [None] * (check.kind == "monte_carlo")
            inspect.signature(check.body).bind(*run, **witness.inputs)
        except TypeError as error:
            raise InputError(f"{path} does not fit {check.name}: {error}") from None
    return found

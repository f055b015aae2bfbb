"""`tight`: a long search for the worst case of one claim."""

import math
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir
from pydantic import BaseModel

from nashcheck.checking.checks import Check
from nashcheck.checking.run import Run
from nashcheck.checking.witnesses import beside, worst_case_text
from nashcheck.claims.papers import shipped_folders
from nashcheck.files import Output
from nashcheck.reproducibility import Profile
from nashcheck.suite.contents import Paths, Selection, load_suite
from reference_impl import InputError


class Found(BaseModel):
    """The worst case found for one check. `ratio` is its sharpness, and `witness` its file.

    A check that draws no cases has no file. `failure` describes a counterexample, if there is one.
    """

    check: str
    ratio: float | None
    witness: Path | None
    failure: str | None
    stronger: bool
    evaluations: int

    def __str__(self) -> str:
        name = self.check + " (a stronger statement)" * self.stronger
        ratio = "no ratio" if self.ratio is None else f"ratio {self.ratio:.6g}"
        lines = [f"{name}: {ratio} after {self.evaluations:,} evaluations"]
        lines += [f"  counterexample: {self.failure}"] if self.failure else []
        lines += [f"  witness: {self.witness}"] if self.witness else []
        return "\n".join(lines)


class Tightest(Found):
    """The worst case found for a claim: that of a check that failed, or else of the sharpest."""

    claim: str
    checks: list[Found]

    def __str__(self) -> str:
        return "\n".join(map(str, self.checks))


def tighten(own: Paths, claim: str, seconds: float, seed: int, out: Path) -> Tightest:
    """Search for a claim's worst case, in the papers `own` or else in the shipped ones.

    The claim's checks share the `seconds`, and each saves the worst case that it finds.
    """
    if not math.isfinite(seconds):
        raise InputError(f"--seconds is {seconds}, but it must be a finite number")
    sys.dont_write_bytecode = True
    with redirect_stdout(sys.stderr), tempfile.TemporaryDirectory(prefix="nashcheck-") as scratch:
        set_hypothesis_home_dir(scratch)
        suite = load_suite(own or shipped_folders())
        checks = Selection(Profile.QUICK, [claim]).checks(suite)
        checks = [one for one in checks if one.kind != "rate" and not one.refutes]
        searched = [one for one in checks if one.on_case]
        runs = {one: one.plan(Profile.QUICK, seed, suite.paper_of[claim]) for one in checks}
        outputs = {one: _place_for(one, out, own=bool(own)) for one in searched}
        found = []
        for check, run in runs.items():
            deadline = time.monotonic() + seconds / max(len(searched), 1)
            unlimited = replace(run, evaluations=math.inf, deadline=deadline)
            found.append(_search(check, unlimited, outputs.get(check)))
    found = [one for one in found if one.ratio is not None or one.failure or one.witness]
    if not found:
        raise InputError(f"{claim} has no check of a bound, such as at_most(...) under @generated")
    worst = max(found, key=lambda one: (bool(one.failure), not one.stronger, one.ratio or 0))
    return Tightest(**dict(worst), claim=claim, checks=found)


def _place_for(check: Check, out: Path, *, own: bool) -> Output:
    """Where a check's worst case will go: beside a user's own check, or else in `out`.

    A stored case that `tight` has no record of, as in a fresh clone, is the user's. The search
    starts from it and leaves it as it is, so the new case goes to `out` then too.
    """
    stored = beside(check.body, "worst_cases")
    if own:
        with suppress(InputError):
            output = Output(stored.parent.parent, "tight").subfolder("worst_cases")
            output.require_free(stored.name)
            return output
    output = Output(out, "tight").subfolder("worst_cases")
    output.require_free(stored.name)
    if own:
        new = output.folder / stored.name
        print(f"{stored} is left as it is. To store the new case, copy {new} over it.")
    return output


def _search(check: Check, run: Run, output: Output | None) -> Found:
    """Search one check, and save its worst case in `output` if it draws cases."""
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            tally = check.measure(check.body, run)
    except Exception as error:
        why = "".join(traceback.format_exception_only(error)).strip()
        raise InputError(f"{check.name} broke, and `verify` shows where: {why}") from error
    evidence = check.evidence(tally)
    witness = evidence.witness or (evidence.sharpness.witness if evidence.sharpness else None)
    path = None
    if output and witness and tally.recipe:
        path = output.folder / beside(check.body, "worst_cases").name
        output.write(path.name, worst_case_text(check.claim_ids, witness, tally.recipe))
    return Found(
        check=check.name,
        ratio=evidence.worst_ratio,
        witness=path,
        failure=evidence.message,
        stronger=check.stronger,
        evaluations=tally.evaluations,
    )

"""The pytest plugin that collects checks. Load it with `-p`: it has no entry point."""

import shlex
import tempfile
import traceback
from collections import Counter
from collections.abc import Generator
from itertools import dropwhile
from pathlib import Path
from typing import Any

import pytest
from hypothesis.configuration import set_hypothesis_home_dir

from nashcheck.checking.checks import Check
from nashcheck.checking.statistics import MOST_SAMPLED_CHECKS
from nashcheck.checking.tally import Tally
from nashcheck.checking.witnesses import read_witness, readable
from nashcheck.claims.evidence import Evidence
from nashcheck.claims.papers import catalogue
from nashcheck.profiles import Profile
from nashcheck.suite.recorder import PROPERTY, Finding, Recorder

PLANNED = pytest.StashKey[Counter[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("nashcheck").addoption
    add("--profile", type=Profile, default=Profile.QUICK, help="quick or full")
    add("--seed", type=int, default=0, help="seed of all that is random")
    add("--claim", action="append", default=[], help="check only this claim; repeatable")
    add("--out", type=Path, help="folder for the report (default: nashcheck-out)")
    add("--replay", type=Path, help="run one check on this saved witness")
    add(
        "--own-suite",
        action="append",
        default=[],
        help="a file of checks that is not the project's",
    )


def pytest_configure(config: pytest.Config) -> None:
    scratch = tempfile.TemporaryDirectory(prefix="nashcheck-")
    config.add_cleanup(scratch.cleanup)
    set_hypothesis_home_dir(scratch.name)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(config))


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Module, name: str, obj: object) -> Any:
    if isinstance(obj, Check):
        return CheckItem.from_parent(collector, name=name, check=obj)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(
    config: pytest.Config, items: list[pytest.Item]
) -> Generator[None, None, None]:
    """Count each claim's checks before any are deselected, so that a missing one shows."""
    quick = config.option.profile is Profile.QUICK
    checks = [item for item in items if isinstance(item, CheckItem)]
    checks = [item for item in checks if not (quick and item.check.full_only)]
    config.stash[PLANNED] = Counter(claim.id for item in checks for claim in item.check.claims)
    if sum(item.check.kind == "monte_carlo" for item in checks) > MOST_SAMPLED_CHECKS:
        raise pytest.UsageError(
            f"the false-alarm budget covers {MOST_SAMPLED_CHECKS} sampled checks"
        )

    if chosen := set(config.option.claim):
        checks = [item for item in checks if chosen & {claim.id for claim in item.check.claims}]
    if config.option.replay:
        name = read_witness(config.option.replay).check
        checks = [item for item in checks if item.check.name == name]
    kept = [item for item in items if item in checks or not (isinstance(item, CheckItem) or chosen)]
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = kept
    yield


class CheckItem(pytest.Item):
    """Runs one check. Its evidence travels in `user_properties`, which xdist delivers whole."""

    def __init__(self, *, check: Check, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.check = check
        self.extra_keyword_matches.update(claim.id for claim in check.claims)

    def runtest(self) -> None:
        options = self.config.option
        try:
            if options.replay:
                evidence = self.check.replay(read_witness(options.replay))
            else:
                evidence = self.check.run(options.profile, options.seed, self._cases())
        except Exception as error:
            self._record(self.check.evidence(Tally(failure=f"the check broke: {error!r}")))
            raise
        self._record(evidence)
        if evidence.status != "passed":
            pytest.fail(_explain(evidence), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """For a check that broke, the frames from its own file down, without the harness's."""
        if excinfo.errisinstance(pytest.fail.Exception):
            return str(excinfo.value)
        frames = traceback.extract_tb(excinfo.tb)
        own = list(dropwhile(lambda frame: frame.filename != str(self.path), frames))
        return "".join(traceback.format_list(own) + traceback.format_exception_only(excinfo.value))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.check.body.__code__.co_firstlineno - 1, self.name

    def _cases(self) -> int:
        return 40 if self.check.claims[0].id in catalogue() else 400

    def _record(self, evidence: Evidence) -> None:
        options, claims = self.config.option, self.check.claims
        command = ["nashcheck", "verify", *(f"--suite={path}" for path in options.own_suite)]
        command += ["--claim", claims[0].id, "--seed", options.seed, "--profile", options.profile]
        command += ["--out", "nashcheck-out/replay"]  # so that it leaves the whole report alone
        evidence.test, evidence.replay = self.nodeid, shlex.join(map(str, command))
        planned = {claim.id: self.config.stash[PLANNED][claim.id] for claim in claims}
        finding = Finding(claims=list(claims), planned=planned, evidence=evidence)
        self.user_properties.append((PROPERTY, finding.model_dump_json()))


def _explain(evidence: Evidence) -> str:
    lines = [f"{evidence.status}: {evidence.message}"]
    if evidence.witness is not None:
        lines += ["on this case:", readable(evidence.witness.inputs)]
    return "\n".join(lines)

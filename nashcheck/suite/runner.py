"""`verify`: pytest in a process of its own, shielded from the caller's settings."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from nashcheck.claims.catalogue import find_claim
from nashcheck.profiles import Profile
from nashcheck.report.model import FILES, Report
from nashcheck.suite.layout import ROOT, suite_files
from reference_impl import InputError

MOST_WORKERS = 8
INTERRUPTED = 130


def run_suites(
    profile: Profile,
    claims: Sequence[str],
    seed: int,
    out: Path,
    own_suites: Sequence[Path],
    replay: Path | None,
) -> int:
    """Run the checks, print the verdicts, and return the exit status."""
    texts = [path.read_text(encoding="utf-8") for path in suite_files()]
    for name in [] if own_suites else claims:
        if not any(f'id="{name}"' in text for text in texts):  # declared beside its check
            find_claim(name)
    arguments = [f"--profile={profile}", f"--seed={seed}", f"--out={out}"]
    arguments += [f"--claim={name}" for name in claims]
    arguments += [f"--own-suite={path}" for path in own_suites]
    if replay is not None:
        from nashcheck.checking.witnesses import decode, read_witness

        decode(read_witness(replay).inputs)
        arguments.append(f"--replay={replay}")
    if not (claims or own_suites or replay):
        workers = min(os.cpu_count() or 1, MOST_WORKERS)
        arguments += ["-p", "xdist.plugin", f"--numprocesses={workers}", "--dist=worksteal"]

    out.mkdir(parents=True, exist_ok=True)
    for name in FILES:  # an older report must not pass for this one
        (out / name).unlink(missing_ok=True)
    status = _pytest([path.resolve() for path in own_suites], arguments)
    if status == INTERRUPTED:
        return status
    if not (out / "report.json").exists():
        print("Error: pytest stopped before it wrote a report", file=sys.stderr)
        return 1
    report = Report.model_validate_json((out / "report.json").read_bytes())
    if (own_suites or replay) and not any(claim.evidence for claim in report.claims):
        raise InputError("no check was found to run; a check of your own needs its --suite FILE")

    unchecked = [
        c.id for c in report.claims if c.verdict == "not_run" and (not claims or c.id in claims)
    ]
    _print_verdicts(report, claims, out)
    return int(status not in (0, 5) or (bool(unchecked) and replay is None))


def _pytest(own_suites: Sequence[Path], arguments: Sequence[str]) -> int:
    root = own_suites[0].parent if own_suites else ROOT
    command = [sys.executable, "-P", "-B", "-m", "pytest", "--noconftest", "--tb=short"]
    command += ["-c", str(Path(__file__).with_name("pytest.ini")), f"--rootdir={root}"]
    command += ["-q" if sys.stderr.isatty() else "-qq", *arguments]
    command += map(str, own_suites or suite_files())
    environment = {key: text for key, text in os.environ.items() if not key.startswith("PYTEST_")}
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=environment, stdout=sys.stderr) as child:
        try:
            return child.wait()
        except KeyboardInterrupt:
            child.send_signal(signal.SIGINT)  # pytest then writes a partial report
            child.wait()
            return INTERRUPTED


def _print_verdicts(report: Report, chosen: Sequence[str], out: Path) -> None:
    """The chosen claims in full; in a whole run, those that need attention."""
    for claim in report.claims:
        if claim.id in chosen or claim.verdict in ("failed", "vacuous"):
            print(f"{claim.id}: {claim.verdict}\n  {claim.statement}")
            for label, text in (
                ("Correction", claim.correction),
                ("Remark", claim.remark or claim.why_not_checkable),
            ):
                if text:
                    print(f"  {label}: {text}")
            for item in claim.evidence:
                caught = sum(control.caught for control in item.controls)
                print(
                    f"  {item.status}: {item.test}, {item.non_vacuous} of {item.cases} cases could "
                    f"have failed, {caught} of {len(item.controls)} controls caught"
                )
                if item.violation:
                    print(f"    on the witness, {item.violation}")
                if item.status != "passed":
                    print(f"    {item.message}\n    replay: {item.replay}")
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.counts().items())
    print(f"{counts}\nReport: {out / 'report.html'}")

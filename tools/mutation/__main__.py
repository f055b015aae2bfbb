"""Try a sample of mutants on a scratch copy of HEAD: `python -m tools.mutation --help`."""

import json
import multiprocessing
import shutil
import subprocess
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from nashcheck.files import write_text
from tools.mutation import trial
from tools.mutation.mutants import Mutant, sample, sites
from tools.mutation.trial import Kill, Survey

CHECKOUT = Path(__file__).parents[2]
CONFIG = tomllib.loads(Path(__file__).with_name("config.toml").read_text(encoding="utf-8"))
FORKS = multiprocessing.get_context("forkserver")


@contextmanager
def scratch_copy() -> Iterator[tuple[Path, str]]:
    """The files of HEAD in a temporary folder, and its commit."""
    git = ["git", "-C", str(CHECKOUT)]
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    with TemporaryDirectory(prefix="mutation-") as folder:
        archive, root = Path(folder) / "copy.zip", Path(folder).resolve() / "copy"
        subprocess.run([*git, "archive", "--output", archive, commit], check=True)
        shutil.unpack_archive(archive, root)
        yield root, commit


def forked(root: Path, paths: Sequence[str], make_plugin: Any) -> list[Any]:
    """Every message of one trial."""
    receiver, sender = FORKS.Pipe(duplex=False)
    process = FORKS.Process(target=trial.run, args=(sender, root, paths, make_plugin), daemon=True)
    process.start()
    sender.close()
    messages = []
    with suppress(EOFError):
        while True:
            messages.append(receiver.recv())
    process.join()
    return messages


def survey(root: Path, paths: Sequence[str]) -> list[Survey]:
    """The tests under `paths`, cheapest first. They must pass on the true code."""
    *found, last = forked(root, paths, partial(trial.Surveyor, package=CONFIG["package"]))
    if last is not None:
        raise SystemExit(f"the true code does not pass: {last}")
    return sorted(found, key=lambda one: one.seconds)


def covering(mutant: Mutant, tests: Sequence[Survey]) -> list[Survey]:
    scope = set(mutant.scope)
    return [one for one in tests if scope & one.lines.get(mutant.site.file, set())]


def hunt(root: Path, mutant: Mutant, tests: Sequence[Survey]) -> dict[str, str] | None:
    """The first of these tests to fail on the mutant, and how."""
    if not tests:
        return None
    path, files = root / mutant.site.file, sorted({one.test.split("::")[0] for one in tests})
    # Python trusts a cached module whose source has the same size and second.
    shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
    path.write_text(mutant.source, encoding="utf-8")
    kill: Kill | None = forked(root, files, partial(trial.Hunter, tests=tests))[-1]
    shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
    path.write_text(mutant.original, encoding="utf-8")
    return None if kill is None else asdict(kill)


def judge(
    root: Path, mutant: Mutant, tests: Sequence[Survey], checks: Sequence[Survey], budget: float
) -> dict[str, Any]:
    relevant = covering(mutant, checks)
    affordable = sum(spent <= budget for spent in accumulate(one.seconds for one in relevant))
    return {
        **asdict(mutant.site),
        "change": mutant.change,
        "tests": hunt(root, mutant, covering(mutant, tests)),
        "suites": hunt(root, mutant, relevant[:affordable]),
        "checks_covering": len(relevant),
        "checks_in_budget": affordable,
    }


def summarise(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    missed = [row for row in rows if not row["suites"]]
    return {
        "mutants": len(rows),
        "killed": sum(bool(row["tests"] or row["suites"]) for row in rows),
        "killed_by_tests": Counter(row["tests"]["how"] for row in rows if row["tests"]),
        "killed_by_suites": Counter(row["suites"]["how"] for row in rows if row["suites"]),
        "missed_by_suites_with_checks_left": sum(
            row["checks_in_budget"] < row["checks_covering"] for row in missed
        ),
    }


def main(
    seed: Annotated[int, typer.Option(help="Seed of the sample.")] = 0,
    budget: Annotated[
        float, typer.Option(min=0, help="CPU seconds of checks for each mutant; 0 runs tests only.")
    ] = 15,
    out: Annotated[Path, typer.Option(help="The report.")] = Path("reports/mutation.json"),
) -> None:
    """Count the mutants of reference_impl that the tests kill, and that the suites kill alone."""
    FORKS.set_forkserver_preload(CONFIG["warm"])
    with scratch_copy() as (root, commit):
        population = sites(root, CONFIG["package"])
        mutants = sample(root, population, CONFIG["mutants"], seed)
        tests = survey(root, CONFIG["tests"])
        checks = survey(root, CONFIG["suites"]) if budget else []
        rows = []
        for number, mutant in enumerate(mutants, 1):
            rows.append(judge(root, mutant, tests, checks, budget))
            killers = " and ".join(name for name in ("tests", "suites") if rows[-1][name])
            place = f"{mutant.site.file}:{mutant.site.line}"
            typer.echo(f"{number} {place} {killers or 'SURVIVES'}: {mutant.change[-1]}", err=True)
    summary = summarise(rows)
    report = {
        "format": 1,
        "commit": commit,
        "cosmic_ray": version("cosmic-ray"),
        "seed": seed,
        "budget": budget,
        "population": len(population),
        "tests": len(tests),
        "checks": len(checks),
        "summary": summary,
        "mutants": rows,
    }
    write_text(out, json.dumps(report, indent=1, ensure_ascii=False) + "\n")
    typer.echo(json.dumps(summary, indent=1))


if __name__ == "__main__":
    typer.run(main)

"""Score the suites on a sample of mutants of the last commit: `python -m tools.mutation --help`."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import asdict
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from scipy.stats import binomtest

from tools.mutation.mutants import Mutant, shuffled_mutants
from tools.mutation.trial import Reach, forked, hunt, probe, survey

LIBRARIES = "clarabel", "hypothesis.extra.numpy", "matplotlib.figure", "sympy", "z3"
"""Imported once for all the forks. No module of the project may be, or no mutant would load."""


@contextmanager
def in_scratch_copy() -> Iterator[str]:
    """Work in, and import from, a temporary copy of HEAD. Yields its commit."""
    git = ["git", "-C", str(Path(__file__).parents[2])]
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    with TemporaryDirectory(prefix="mutation-") as folder, chdir(folder):
        subprocess.run(
            [*git, "archive", "--output", Path("copy.zip").resolve(), commit], check=True
        )
        shutil.unpack_archive("copy.zip")
        sys.path.insert(0, str(Path.cwd()))
        sys.dont_write_bytecode = False
        yield commit


def effect(truth: Sequence[np.ndarray]) -> str:
    """Whether the applied mutant "breaks" the probe, "changes nothing" or "changes a number"."""
    found = forked(probe)
    if [one.shape for one in found] != [one.shape for one in truth]:
        return "breaks"
    same = all(np.allclose(*pair, rtol=1e-6) for pair in zip(found, truth, strict=True))
    return "changes nothing" if same else "changes a number"


def surveyed() -> dict[str, Reach]:
    """The lines that importing the checks runs, and those that each check runs, cheapest first."""
    found = forked(survey)
    failures = [kill for *_, kill in found if kill]
    if failures or not found:
        raise SystemExit(f"the true code does not pass: {failures}")
    return {name: reach for name, reach, _ in sorted(found, key=lambda one: one[1].seconds)}


def checks_for(mutant: Mutant, reaches: dict[str, Reach]) -> list[str]:
    """The checks that run a mutant's statement, and then all others if importing them runs it."""
    scope = mutant.scope()
    names = [name for name, reach in reaches.items() if scope & reach.lines[mutant.file]]
    if "import" in names:
        names += [name for name in reaches if name not in names]
    return [name for name in names if name != "import"]


def judge(names: Sequence[str], cap: float) -> dict[str, Any]:
    """Run these checks on the applied mutant for `cap` CPU-seconds, and say if one killed it."""
    results = forked(hunt, names, cap) if names else []
    kill = next((asdict(one) for one in results if one), None)
    return {"checks": len(names), "passed": results.count(None), "kill": kill}


def summarise(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    kills = Counter(row["kill"]["how"] for row in rows if row["kill"])
    interval = binomtest(kills.total(), len(rows)).proportion_ci()
    return {
        "mutants": len(rows),
        "killed": kills.total(),
        "interval_95": [round(end, 3) for end in interval],
        "killed_by": kills,
        "survivors_with_checks_left": sum(
            row["passed"] < row["checks"] for row in rows if not row["kill"]
        ),
    }


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=2027, help="Seed of the sample.")
@click.option("--count", type=click.IntRange(1), default=40, help="Mutants that change a number.")
@click.option("--cap", type=click.FloatRange(1), default=25, help="CPU seconds of checks for each.")
@click.option(
    "--out",
    type=click.Path(path_type=Path, resolve_path=True),
    default="reports/mutation.json",
    help="The report.",
)
def main(seed: int, count: int, cap: float, out: Path) -> None:
    """Count the mutants of the papers' formulas that properties/ and theorems/ kill."""
    for library in LIBRARIES:
        import_module(library)
    with in_scratch_copy() as commit:
        truth = forked(probe)
        if not truth:
            raise SystemExit("the probe does not run on the true code")
        reaches = surveyed()
        mutants = shuffled_mutants(seed)
        drawn: Counter[str] = Counter()
        rows = []
        report = {
            "format": 2,
            "commit": commit,
            "cosmic_ray": version("cosmic-ray"),
            "seed": seed,
            "cap": cap,
            "checks": len(reaches) - 1,
            "possible_changes": len(mutants),
            "drawn": drawn,
        }
        for mutant in mutants:
            names = checks_for(mutant, reaches)
            with mutant.applied() as change:
                outcome = effect(truth)
                drawn[outcome] += 1
                if outcome != "changes a number":
                    continue
                rows.append({**asdict(mutant), "change": change, **judge(names, cap)})
            report |= {"summary": summarise(rows), "mutants": rows}
            out.write_text(json.dumps(report, indent=1, ensure_ascii=False) + "\n", "utf-8")
            fate = "killed" if rows[-1]["kill"] else "SURVIVES"
            click.echo(f"{len(rows)} {mutant.file}:{mutant.line} {fate}: {change[-1]}", err=True)
            if len(rows) == count:
                break
    click.echo(json.dumps(report["summary"], indent=1))


if __name__ == "__main__":
    main()

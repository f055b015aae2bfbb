"""`nashcheck rates`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from nashcheck.cli.options import DEFAULT_OUT, Out, ProfileOption, Seed, clearing
from nashcheck.profiles import Profile

app = typer.Typer()


def _clear(out: Path, options: dict[str, Any]) -> None:
    from nashcheck.experiments.folder import set_aside

    set_aside(out)


@app.command(
    cls=clearing(_clear),
    epilog="Example: nashcheck rates --experiment sum-vs-product --out headline",
)
def rates(
    profile: ProfileOption = Profile.QUICK,
    experiment: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Run only this experiment, or FILE.py:NAME of your own. Repeatable."
        ),
    ] = None,
    game: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Measure SBMM on this zero-sum game: soccer, or openspiel:NAME. Repeatable.",
        ),
    ] = None,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Local processes to use.  [default: one a core]"),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Use the Dask cluster with this scheduler instead."),
    ] = None,
    show_list: Annotated[
        bool, typer.Option("--list", help="Print each experiment's id and caption, and run none.")
    ] = False,
) -> None:
    """Run the rate experiments, and write rates.json and each one's SVG, PNG and CSV.

    A stopped run resumes, and an earlier run's results move to DIR/.earlier. The exit status is 1
    if a slope lies outside its accepted range.
    """
    from nashcheck.experiments import EXPERIMENTS, run
    from nashcheck.experiments.lookup import find_experiments
    from nashcheck.papers.own_results.standard_games import sbmm_on

    names = (experiment or []) if game else (experiment or EXPERIMENTS)
    chosen = [*dict.fromkeys(found for name in names for found in find_experiments(name))]
    chosen += map(sbmm_on, dict.fromkeys(game or []))
    if show_list:
        print("\n".join(f"{one.id}\n  {one.caption}" for one in chosen))
        return
    results = run(*chosen, out=out, profile=profile, seed=seed, jobs=jobs, scheduler=scheduler)
    print(*results, f"Figures and data: {out}", sep="\n")
    raise typer.Exit(int(any(curve.rejected for result in results for curve in result.curves)))

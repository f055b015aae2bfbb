"""`nashcheck rates`."""

import sys
from typing import Any

import click

from nashcheck.cli.options import out_option, profile_option, seed_option


@click.command(
    epilog="Example: nashcheck rates --experiment sum-vs-product --out headline",
)
@profile_option
@click.option(
    "--experiment",
    multiple=True,
    metavar="ID",
    help="Run only this experiment, or FILE.py:NAME of your own. Repeatable.",
)
@click.option(
    "--game",
    multiple=True,
    metavar="NAME",
    help="Measure SBMM on this zero-sum game: soccer, or openspiel:NAME. Repeatable.",
)
@seed_option
@out_option()
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Local processes to use. By default there is one for each core.",
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Use the Dask cluster with this scheduler instead."
)
@click.option(
    "--resume", is_flag=True, help="Reuse the finished jobs of a run that was stopped in DIR."
)
@click.option(
    "--list",
    "show_list",
    is_flag=True,
    help="Print each experiment's id and caption, and run none.",
)
def rates(
    experiment: tuple[str, ...], game: tuple[str, ...], show_list: bool, **options: Any
) -> None:
    """Run the rate experiments, and write rates.json and each one's SVG, PNG and CSV.

    An earlier run's results move to DIR/.earlier. The exit status is 1 if a slope lies outside its
    accepted range.
    """
    from nashcheck.experiments import EXPERIMENTS, run
    from nashcheck.experiments.loading import find_experiments
    from nashcheck.papers.own_results.standard_games import sbmm_on

    names = experiment if experiment or game else EXPERIMENTS
    chosen = [*dict.fromkeys(found for name in names for found in find_experiments(name))]
    chosen += map(sbmm_on, dict.fromkeys(game))
    if show_list:
        print("\n".join(f"{one.id}\n  {one.caption}" for one in chosen))
        return
    results = run(*chosen, keep_others=False, **options)
    print(*results, f"Figures and data: {options['out']}", sep="\n")
    sys.exit(int(any(curve.rejected for result in results for curve in result.curves)))

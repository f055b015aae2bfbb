"""`nashcheck verify`."""

from pathlib import Path
from typing import Annotated

import typer

from nashcheck.cli.options import DEFAULT_OUT, Out, ProfileOption, Seed
from nashcheck.profiles import Profile

app = typer.Typer()


@app.command(epilog="Example: nashcheck verify --claim cd-theorem-3 --out theorem-3")
def verify(
    profile: ProfileOption = Profile.QUICK,
    claim: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Check only this claim. Repeatable.")
    ] = None,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
    suite: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="Run the checks in this file of your own, and not the papers'. Repeatable.",
        ),
    ] = None,
    replay: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="Run one check on a saved witness."
        ),
    ] = None,
    show_list: Annotated[
        bool, typer.Option("--list", help="Print each claim's id and title, and check none.")
    ] = False,
) -> None:
    """Check the papers' claims, and write report.json, report.html and report.md."""
    from nashcheck.claims.papers import catalogue
    from nashcheck.suite.runner import run_suites
    from nashcheck.suite.selection import Selection

    if show_list:
        print("\n".join(f"{one.id:26}{one.title}" for one in catalogue().values()))
        return
    raise typer.Exit(run_suites(Selection(claim or [], suite or [], replay), profile, seed, out))

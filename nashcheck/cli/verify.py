"""`nashcheck verify` and `init`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from nashcheck.cli.options import DEFAULT_OUT, Out, ProfileOption, Seed, clearing
from nashcheck.profiles import Profile

app = typer.Typer()


def _clear(out: Path, options: dict[str, Any]) -> None:
    from nashcheck.report.folder import discard_report

    for folder in out, out / "replay":  # a report's replay commands write into the second
        discard_report(folder, Path(options["replay"]) if options.get("replay") else None)


@app.command(
    cls=clearing(_clear), epilog="Example: nashcheck verify --claim cd-theorem-3 --out theorem-3"
)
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
            metavar="DIR|FILE",
            exists=True,
            help="Check this paper or file of your own, and not the shipped papers. Repeatable.",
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
    """Check a paper's claims, and write report.json, report.html, report.md and report.tex."""
    paths = (path.parent if path.name == "paper.toml" else path for path in suite or ())
    own = tuple(dict.fromkeys(paths))
    if show_list:
        _list_claims(own)
        return
    from nashcheck.suite import runner
    from nashcheck.suite.selection import Selection

    raise typer.Exit(runner.verify(own, Selection(profile, claim or [], replay), seed, out))


@app.command(epilog="Example: nashcheck init my-paper")
def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", file_okay=False, help="Where to write it.")
    ],
) -> None:
    """Write a small paper that passes, to edit into your own. No file is overwritten."""
    from nashcheck.suite.starting import write_starter

    print(*(f"Wrote {path}" for path in write_starter(folder)), sep="\n")
    print(f"Check it with: nashcheck verify --suite {shlex.quote(str(folder))}")


def _list_claims(own: tuple[Path, ...]) -> None:
    from nashcheck.claims.papers import shipped_claims

    claims = shipped_claims()
    if own:
        from nashcheck.suite.contents import load_suite

        claims = load_suite(own).claims
    print("\n".join(f"{one.id:25} {one.title or one.statement}" for one in claims.values()))

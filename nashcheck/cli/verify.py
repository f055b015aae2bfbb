"""`nashcheck verify`, `tight` and `init`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from nashcheck.cli.options import DEFAULT_OUT, Json, Out, ProfileOption, Seed, clearing
from nashcheck.profiles import Profile

app = typer.Typer()

Suites = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR|FILE",
        exists=True,
        help="Check this paper or file of your own, and not the shipped papers. Repeatable.",
    ),
]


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
    suite: Suites = None,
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
    own = _papers(suite)
    if show_list:
        _list_claims(own)
        return
    from nashcheck.suite import runner
    from nashcheck.suite.selection import Selection

    raise typer.Exit(runner.verify(own, Selection(profile, claim or [], replay), seed, out))


@app.command(epilog="Example: nashcheck tight cd-theorem-1 --seconds 60")
def tight(
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help="The id of a claim.")],
    suite: Suites = None,
    seconds: Annotated[
        float, typer.Option(metavar="N", min=0, help="How long to search, in all.")
    ] = 30,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
    json: Json = False,
) -> None:
    """Search for a claim's worst case, save it, and print the share of the bound that it uses.

    With --suite it is saved beside the checks, where verify replays it. Otherwise it goes to --out.
    """
    from nashcheck.suite.tightening import tighten

    result = tighten(_papers(suite), claim, seconds, seed, out)
    print(result.model_dump_json() if json else result)
    raise typer.Exit(int(result.failure is not None))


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


def _papers(suite: list[Path] | None) -> tuple[Path, ...]:
    paths = (path.parent if path.name == "paper.toml" else path for path in suite or ())
    return tuple(dict.fromkeys(paths))


def _list_claims(own: tuple[Path, ...]) -> None:
    from nashcheck.claims.papers import shipped_claims

    claims = shipped_claims()
    if own:
        from nashcheck.suite.contents import load_suite

        claims = load_suite(own).claims
    print("\n".join(f"{one.id:25} {one.title or one.statement}" for one in claims.values()))

"""`nashcheck solve`, `certify`, `gap` and `sample`."""

import csv
import inspect
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

import typer

from nashcheck.cli.options import Json, Seed
from nashcheck.log_options import Flag, LogOptions

app = typer.Typer()

Log = Annotated[
    Path, typer.Argument(metavar="LOG", help="CSV, TSV, Parquet or .xlsx: the rounds of play.")
]
Game = Annotated[
    Path,
    typer.Argument(
        metavar="GAME",
        help="A .json game, a Gambit .nfg file, a CSV matrix, soccer, or openspiel:NAME.",
    ),
]


BonusName = Literal["sharp", "paper", "pointwise", "none"]
Delta = Annotated[
    float, typer.Option(metavar="P", help="The chance that the certificate is wrong.")
]
Target = Annotated[
    float | None, typer.Option(metavar="GAP", help="Say how many more rounds would certify this.")
]
Page = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="Write an HTML page: this file, or DIR/certificate.html."),
]

FLAGS: dict[str, Flag] = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(LogOptions, include_extras=True).items()
}


def _with_log_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer an option for each of the `LogOptions`, in place of the command's `**typed`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            annotation=flag.typed | None,
            default=typer.Option(None, *flag.names, metavar=flag.metavar, help=flag.help),
        )
        for name, flag in FLAGS.items()
    ]
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command


@app.command(epilog="Example: nashcheck solve kicks.csv --actions kicker,keeper --rewards goal")
@_with_log_options
def solve(
    log: Log,
    algorithm: Annotated[
        Literal["sbmm", "sbsm", "pmvi"] | None,
        typer.Option(help="Return this algorithm's own strategy, and not the best guess."),
    ] = None,
    features: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="PMVI's features, as JSON. By default they are one-hot."),
    ] = None,
    bonus: Annotated[
        BonusName | None,
        typer.Option(help="The algorithm's bonus. With none there is no certificate."),
    ] = None,
    delta: Delta = 0.05,
    target: Target = None,
    out: Page = None,
    json: Json = False,
    **typed: Any,
) -> None:
    """Learn a strategy from a log, and certify how far it is from an equilibrium."""
    from nashcheck import logs

    with _working("Reading the log"):
        result = logs.solve(
            log,
            algorithm=algorithm,
            features=features,
            bonus=bonus,
            delta=delta,
            target=target,
            out=out,
            **_keywords(typed),
        )
    print(result.to_json() if json else str(result))


@app.command(epilog="Example: nashcheck certify play.csv --strategy observed --reward-range 0 50")
@_with_log_options
def certify(
    log: Log,
    strategy: Annotated[
        str,
        typer.Option(
            metavar="FILE|observed|uniform", help="A file is JSON, as solve --json prints."
        ),
    ],
    held_out: Annotated[
        bool,
        typer.Option("--held-out", help="Declare that the strategy was chosen without this log."),
    ] = False,
    bonus: Annotated[
        BonusName, typer.Option(help="The bonus. With none there is no certificate.")
    ] = "sharp",
    delta: Delta = 0.05,
    target: Target = None,
    out: Page = None,
    json: Json = False,
    **typed: Any,
) -> None:
    """Bound a strategy's Gap from above and below, from a log."""
    from nashcheck import logs

    with _working("Reading the log"):
        result = logs.certify(
            log,
            strategy,
            held_out=held_out,
            bonus=bonus,
            delta=delta,
            target=target,
            out=out,
            **_keywords(typed),
        )
    print(result.to_json() if json else str(result))


@app.command(epilog="Example: nashcheck gap pennies.nfg --strategy uniform")
def gap(
    game: Game,
    strategy: Annotated[
        str, typer.Option(metavar="FILE|uniform", help="A file is JSON, as solve --json prints.")
    ],
    json: Json = False,
) -> None:
    """Compute a strategy's exact Gap in a known game."""
    from nashcheck import logs

    result = logs.gap(game, strategy)
    print(result.to_json() if json else str(result))


@app.command(epilog="Example: nashcheck sample pennies.nfg -n 10000 --out pennies.csv")
def sample(
    game: Game,
    episodes: Annotated[int, typer.Option("-n", metavar="N", help="How many episodes.")],
    out: Annotated[Path, typer.Option(metavar="LOG", help="A .csv, .tsv or .parquet to write.")],
    strategy: Annotated[
        str, typer.Option(metavar="FILE|uniform", help="How the players behave.")
    ] = "uniform",
    seed: Seed = 0,
) -> None:
    """Simulate a log of a known game, and print the command that solves it."""
    from nashcheck import logs

    with _working("Sampling"):
        drawn = logs.sample(game, episodes, strategy=strategy, seed=seed, out=out)
    print(drawn.command(out))


def _keywords(typed: dict[str, Any]) -> dict[str, Any]:
    """The log options that were given, as the Python calls take them."""
    keywords = {name: value for name, value in typed.items() if value not in (None, [])}
    for name, value in keywords.items():
        if "," in (FLAGS[name].metavar or ""):
            keywords[name] = list(map(_split, value)) if isinstance(value, list) else _split(value)
    if "case" in keywords:
        keywords["case"] = "ignore" if keywords["case"] else "match"
    return keywords


def _split(text: str) -> list[str]:
    """Names between commas or line ends. As in CSV, quotes go around a name that holds either."""
    rows = csv.reader(io.StringIO(text, newline=None), skipinitialspace=True)
    return [name for row in rows for name in row]


@contextmanager
def _working(doing: str) -> Iterator[None]:
    """Show what is being done, and then the latest message of the logger `nashcheck`."""
    import logging

    from nashcheck.progress import progress

    with progress() as bars:
        task = bars.add_task(doing, total=None)

        class Shown(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                bars.update(task, description=record.getMessage())

        logger, shown = logging.getLogger("nashcheck"), Shown()
        logger.setLevel(logging.DEBUG)
        logger.addHandler(shown)
        try:
            yield
        finally:
            logger.removeHandler(shown)

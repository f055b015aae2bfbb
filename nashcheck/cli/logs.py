"""`nashcheck solve`, `certify`, `gap` and `sample`."""

import csv
import io
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from nashcheck.cli.options import Json, Seed

app = typer.Typer()

Log = Annotated[
    Path, typer.Argument(metavar="LOG", help="CSV, TSV or Parquet: one row a round of play.")
]
Game = Annotated[Path, typer.Argument(metavar="GAME", help="A .json game or a Gambit .nfg file.")]


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"The column of {meaning}")


Actions = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The action columns, if not action_1, action_2, ..."),
]
Rewards = Annotated[
    str | None,
    typer.Option(
        metavar="X,Y",
        help="The reward columns, if not reward or reward_1, reward_2, ... One means zero-sum.",
    ),
]
Step = Annotated[str | None, _column("steps, from 0 or from 1. '' reads the log as one-shot.")]
State = Annotated[str | None, _column("states.")]
NextState = Annotated[str | None, _column("next states. An empty cell ends the episode.")]
Count = Annotated[str | None, _column("how many rounds each row stands for.")]
EqualRounds = Annotated[
    bool,
    typer.Option("--equal-rounds", help="A counted row's reward is each round's, not their mean."),
]
RewardRange = Annotated[
    tuple[float, float],
    typer.Option(metavar="LOW HIGH", help="The least and greatest reward that is possible."),
]
Horizon = Annotated[int | None, typer.Option(metavar="H", help="Declare the number of steps.")]
StateLabels = Annotated[str | None, typer.Option(metavar="S,T", help="Declare all the states.")]
ActionLabels = Annotated[
    list[str] | None,
    typer.Option(metavar="L,R", help="Declare all the actions: once, or once for each player."),
]
IgnoreCase = Annotated[
    bool | None,
    typer.Option("--ignore-case/--match-case", help="Whether labels such as L and l are one."),
]
Bonus = Annotated[
    Literal["sharp", "paper", "pointwise", "none"],
    typer.Option(help="The bonus. With none there is no certificate."),
]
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


@app.command(epilog="Example: nashcheck solve kicks.csv --actions kicker,keeper --rewards goal")
def solve(
    context: typer.Context,
    log: Log,
    algorithm: Annotated[
        Literal["sbmm", "sbsm", "pmvi"] | None,
        typer.Option(help="By default SBMM for one reward column, and SBSM for several."),
    ] = None,
    features: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="PMVI's features, as JSON. By default they are one-hot."),
    ] = None,
    actions: Actions = None,
    rewards: Rewards = None,
    step: Step = None,
    state: State = None,
    next_state: NextState = None,
    count: Count = None,
    equal_rounds: EqualRounds = False,
    reward_range: RewardRange = (0, 1),
    horizon: Horizon = None,
    state_labels: StateLabels = None,
    action_labels: ActionLabels = None,
    ignore_case: IgnoreCase = None,
    bonus: Bonus = "sharp",
    delta: Delta = 0.05,
    target: Target = None,
    out: Page = None,
    json: Json = False,
) -> None:
    """Learn a strategy from a log, and certify how far it is from an equilibrium."""
    from nashcheck import logs

    with _working("Solving"):
        result = logs.solve(log, algorithm=algorithm, features=features, **_keywords(context))
    _print(result.to_json() if json else str(result))


@app.command(epilog="Example: nashcheck certify play.csv --strategy observed --reward-range 0 50")
def certify(
    context: typer.Context,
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
    actions: Actions = None,
    rewards: Rewards = None,
    step: Step = None,
    state: State = None,
    next_state: NextState = None,
    count: Count = None,
    equal_rounds: EqualRounds = False,
    reward_range: RewardRange = (0, 1),
    horizon: Horizon = None,
    state_labels: StateLabels = None,
    action_labels: ActionLabels = None,
    ignore_case: IgnoreCase = None,
    bonus: Bonus = "sharp",
    delta: Delta = 0.05,
    target: Target = None,
    out: Page = None,
    json: Json = False,
) -> None:
    """Bound a strategy's Gap from above and below, from a log."""
    from nashcheck import logs

    with _working("Certifying"):
        result = logs.certify(log, strategy, held_out=held_out, **_keywords(context))
    _print(result.to_json() if json else str(result))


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
    _print(result.to_json() if json else str(result))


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
    _print(drawn.command(out))


def _keywords(context: typer.Context) -> dict[str, Any]:
    """The options that `solve` and `certify` share, as their Python calls take them."""
    given = context.params
    plain = ["step", "state", "next_state", "count", "equal_rounds", "reward_range", "horizon"]
    return {
        **{name: given[name] for name in [*plain, "bonus", "delta", "target", "out"]},
        **{name: _split(given[name]) for name in ("actions", "rewards", "state_labels")},
        "action_labels": [_split(labels) for labels in given["action_labels"] or []] or None,
        "case": {None: None, True: "ignore", False: "match"}[given["ignore_case"]],
    }


def _split(text: str | None) -> list[str] | None:
    """Names between commas. As in CSV, quotes go around a name that holds a comma."""
    if text is None:
        return None
    return [name for row in csv.reader(io.StringIO(text), skipinitialspace=True) for name in row]


def _working(doing: str) -> AbstractContextManager[object]:
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(doing)


def _print(text: str) -> None:
    """Print, with escapes for any characters that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))

"""`gap` and `sample`, the calls behind the commands of the same names."""

from pathlib import Path

import numpy as np

from nashcheck.logs.games.exact import value_and_gain
from nashcheck.logs.games.known import GameSource, read_game, strategy_in
from nashcheck.logs.games.simulation import Sample, form_of, simulate
from nashcheck.logs.outputs import require_output
from nashcheck.logs.presenting.results import ExactGap
from nashcheck.logs.reading.sources import PathLike
from nashcheck.logs.reading.strategies import StrategySource
from reference_impl import InputError
from reference_impl.sampling import MOST_SAMPLES


def gap(game: GameSource, strategy: StrategySource) -> ExactGap:
    """The exact Gap of a strategy, which may also be "uniform", in a known game."""
    known = read_game(game)
    chosen = strategy_in(known, strategy)
    with np.errstate(over="ignore", invalid="ignore"):
        values, gains = np.transpose([value_and_gain(known, chosen, j) for j in range(len(chosen))])
        total, best = gains.sum(), values + gains
    if not np.isfinite([total, *best]).all():
        raise InputError("the payoffs add up to more than a float can hold. Scale them down")
    return ExactGap(float(total), gains.tolist(), values.tolist(), best.tolist())


def sample(
    game: GameSource,
    episodes: int,
    *,
    strategy: StrategySource = "uniform",
    seed: int = 0,
    out: PathLike | None = None,
) -> Sample:
    """Simulate whole episodes of a known game, and write them to `out` if it is given."""
    if not (1 <= episodes <= MOST_SAMPLES and episodes == int(episodes)):
        raise InputError(
            f"-n is {episodes}, but must be a whole number from 1 to {MOST_SAMPLES:.0e}"
        )
    if out is not None:
        require_output(Path(out), game, strategy)
        form_of(Path(out))
    known = read_game(game)
    behaviour = strategy_in(known, strategy)
    drawn = simulate(known, behaviour, int(episodes), np.random.default_rng(seed))
    del known  # a large game's tables need not be held while the log is written
    if out is not None:
        drawn.write(Path(out))
    return drawn

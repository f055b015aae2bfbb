"""`gap` and `sample`, the calls behind the commands of the same names."""

from pathlib import Path

import numpy as np

import reference_impl as ref
from nashcheck.logs.games.known import GameSource, read_game, strategy_in
from nashcheck.logs.games.simulation import Sample, simulate
from nashcheck.logs.outputs import require_output
from nashcheck.logs.presenting.results import ExactGap
from nashcheck.logs.reading.documents import StrategySource
from nashcheck.logs.reading.sources import PathLike
from reference_impl import InputError
from reference_impl.sampling import MOST_SAMPLES


def gap(game: GameSource, strategy: StrategySource) -> ExactGap:
    """The exact Gap of a strategy, which may also be "uniform", in a known game."""
    known = read_game(game)
    chosen, unit, (low, high) = (
        strategy_in(known, strategy),
        known.unit,
        known.payoff_range,
    )
    gains = (high - low) * ref.gaps(unit, chosen)
    values = (
        unit.sizes.horizon * low + (high - low) * ref.values(unit, chosen)[0, unit.initial_state]
    )
    return ExactGap(float(gains.sum()), gains.tolist(), values.tolist(), (values + gains).tolist())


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
    known = read_game(game)
    behaviour = strategy_in(known, strategy)
    drawn = simulate(known, behaviour, int(episodes), np.random.default_rng(seed))
    if out is not None:
        drawn.write(Path(out))
    return drawn

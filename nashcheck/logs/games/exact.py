"""`gap`: values and gains in a known game, in the user's own units.

The reference works in [0, 1], where a huge penalty or offset leaves the other payoffs no digits.
Here nothing is rescaled, and a gain is built from differences between a player's own actions,
so that what they share cancels before it is rounded.
"""

import numpy as np

import reference_impl as ref
from nashcheck.logs.games.known_game import GameSource, KnownGame, read_game, strategy_in
from nashcheck.logs.reading.strategies import StrategySource
from nashcheck.logs.results import ExactGap
from reference_impl import Array, InputError, Strategy


def gap(game: GameSource, strategy: StrategySource, *, sheet: str | None = None) -> ExactGap:
    """Compute the exact Gap of a strategy in a known game.

    Args:
        game: A standard game or its name, a reference `Game`, a JSON game or its file, an .nfg
            file, or a file with a payoff matrix.
        strategy: "uniform", a strategy file or its contents, the result of `solve`, or one array
            [step][state][action] for each player.
        sheet: The sheet to read, if the game is a workbook.

    Returns:
        The Gap, with each player's value, best response and gain, in the units of the payoffs.
    """
    known = read_game(game, sheet)
    chosen = strategy_in(known, strategy)
    with np.errstate(over="ignore", invalid="ignore"):
        values, gains = np.transpose([value_and_gain(known, chosen, j) for j in range(len(chosen))])
        total, best = gains.sum(), values + gains
    if not np.isfinite([total, *best]).all():
        raise InputError("the payoffs add up to more than a float can hold. Scale them down")
    return ExactGap(float(total), gains.tolist(), values.tolist(), best.tolist(), [*known.remarks])


def value_and_gain(game: KnownGame, strategy: Strategy, player: int) -> tuple[float, float]:
    """A player's value at the first state, and what a best response adds to it."""
    sizes, transitions = game.unit.sizes, game.unit.transitions
    payoffs = game.payoffs[..., player]
    # What all payoffs of a step have in common changes no gain.
    common = np.clip(0, payoffs.min(axis=(1, 2)), payoffs.max(axis=(1, 2)))
    states = np.arange(sizes.states)
    value = np.zeros(sizes.states)
    gain = np.zeros(sizes.states)

    def by_own_action(table: Array) -> Array:
        """[S, J] as [S, the player's action, the others' joint action]."""
        moved = np.moveaxis(table.reshape(sizes.states, *sizes.actions), player + 1, 1)
        return moved.reshape(sizes.states, sizes.actions[player], -1)

    for h in reversed(range(sizes.horizon)):
        mixes = [part[h] for part in strategy]
        own = mixes[player]
        others = by_own_action(ref.joint(ref.deviate(mixes, player, np.ones_like(own))))
        paid = by_own_action(payoffs[h] - common[h])
        ahead = by_own_action(transitions[h] @ value)
        usual = own.argmax(-1)
        edge = (paid - paid[states, usual, None]) + (ahead - ahead[states, usual, None])
        advantage = np.vecdot(others, edge)
        advantage -= np.vecdot(own, advantage)[:, None]
        later = np.vecdot(others, by_own_action(transitions[h] @ gain))
        gain = np.maximum((advantage + later).max(-1), 0)
        value = np.vecdot(own, np.vecdot(others, paid + ahead))
    first = game.unit.initial_state
    return float(value[first] + common.sum()), float(gain[first])

"""Small games, each with its data, that isolate one weakness of a learner or a bonus.

A *setting* holds a `game` in the protocol's form and two tables over its cells. In a dataset of
size n a cell is played `visits` times, and its part of `shares` of n times more. A cell with no
share is *thin*: its count does not grow. A *decoy* is an action that looks safe, but that the
opponent can punish in a thin cell. Each setting tests player 0, until `seated` moves the players.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import bdtr

import reference_impl as ref
from nashcheck.oracle.axes import labelled_axes, take, take_players
from nashcheck.oracle.protocol import Arguments, sizes_of
from reference_impl import Array, Dataset, Sizes

Setting = Arguments
Recipe = Callable[[Generator], Setting]

DECOYS = 6

BAD_LUCK = 1e-9
"""The probability of the samples that `with_bad_luck` draws from: six standard errors too low."""


def sample(setting: Setting, samples: float, rng: Generator) -> Dataset:
    """A dataset with about this many samples at each step, beside those of the thin cells."""
    game = ref.markov_game(**setting["game"])
    shares = setting["shares"].reshape(game.sizes.cells)
    growing = np.ceil(samples * shares / shares.sum(axis=(1, 2), keepdims=True).clip(1))
    return ref.sample_outcomes(game, growing + setting["visits"].reshape(shares.shape), rng)


def with_bad_luck(data: Dataset, setting: Setting, player: int, rng: Generator) -> Dataset:
    """Redraw the player's rewards in the setting's one thin cell, from the lowest `BAD_LUCK`.

    What happens with probability δ on honest data happens with at most δ/`BAD_LUCK` on these.
    """
    game = ref.markov_game(**setting["game"])
    cell = _thin_cell(setting)
    visits = int(data.counts[cell])
    wins = _too_few(visits, game.rewards[cell][player], rng)
    reward_sums = data.reward_sums.copy()
    if game.is_zero_sum:
        reward_sums[cell] = visits - wins
    reward_sums[cell][player] = wins
    return replace(data, reward_sums=reward_sums)


def with_unlucky_moves(data: Dataset, setting: Setting, player: int, rng: Generator) -> Dataset:
    """Like `with_bad_luck`, but a `contest`'s thin cell leads too rarely to the state that wins.

    That is state 0, whichever seat the player has.
    """
    cell = _thin_cell(setting)
    visits = int(data.counts[cell])
    wins = _too_few(visits, ref.markov_game(**setting["game"]).transitions[cell][0], rng)
    next_counts = data.next_counts.copy()
    next_counts[cell] = wins, visits - wins
    return replace(data, next_counts=next_counts)


def _thin_cell(setting: Setting) -> tuple[int, int, int]:
    ((step, state, action),) = np.argwhere(setting["visits"].reshape(sizes_of(setting).cells))
    return step, state, action


def _too_few(visits: int, chance: float, rng: Generator) -> int:
    """Draw a number of successes from the lowest `BAD_LUCK` of its binomial distribution."""
    distribution = bdtr(np.arange(visits + 1), visits, chance)
    return int(np.searchsorted(distribution, rng.uniform(0, BAD_LUCK)))


def seated(setting: Setting, first: int, second: int) -> Setting:
    """Give its two players these numbers. Any other number goes to a player with one action."""
    players = max(first, second) + 1
    for _ in range(players - 2):
        rewards = setting["game"]["rewards"][..., None, :]
        setting = _setting(
            np.concatenate([rewards, np.full_like(rewards[..., :1], 0.5)], -1),
            setting["game"]["transitions"][..., None, :],
            setting["shares"][..., None],
            setting["visits"][..., None],
        )
    others = [j for j in range(players) if j not in (first, second)]
    return take_players(setting, np.argsort([first, second, *others]).tolist())


def shuffled(setting: Setting, rng: Generator) -> Setting:
    """The same setting, with each player's actions in a random order."""
    for player, count in enumerate(sizes_of(setting).actions):
        setting = take(setting, player, rng.permutation(count).tolist())
    return setting


def renamed(setting: Setting, rng: Generator) -> Setting:
    """The same setting, in which every state and every action has another number."""
    for axis, length in labelled_axes(sizes_of(setting)).items():
        cycle = rng.permutation(length)
        setting = take(setting, axis, np.roll(cycle, 1)[cycle.argsort()].tolist())
    return setting


def started_in(setting: Setting, state: int) -> Setting:
    """The same setting, with this first state."""
    return {**setting, "game": {**setting["game"], "initial_state": state}}


def rotations(setting: Setting, count: int) -> list[Setting]:
    """So many copies of the setting. In the k-th, every state's and action's number is k higher."""
    copies = [setting]
    while len(copies) < count:
        for axis, length in labelled_axes(sizes_of(setting)).items():
            setting = take(setting, axis, np.roll(range(length), 1).tolist())
        copies.append(setting)
    return copies


def one_thin_place_each(setting: Setting) -> list[Setting]:
    """Copies of a setting that is `repeated`, each with thin cells at just one step and state.

    Every step and state of the whole game has a copy. So has every step of each shorter game, in
    the states by turns. The order of the actions is reversed in every other copy.
    """
    sizes = sizes_of(setting)
    shorter = [(h, steps) for steps in range(1, sizes.horizon) for h in range(steps)]
    places = [(steps, h, (steps + h) % sizes.states) for h, steps in shorter]
    places += [(sizes.horizon, h, s) for h, s in np.ndindex(sizes.horizon, sizes.states)]
    copies = []
    for steps, h, s in places:
        copy = take(setting, "step", range(steps))
        visits = np.zeros_like(copy["visits"])
        visits[h, s] = copy["visits"][h, s]
        copy = started_in({**copy, "shares": 1.0 * (visits == 0), "visits": visits}, s)
        for player, count in enumerate(sizes.actions):
            copy = take(copy, player, range(count)[:: (-1) ** (h + s)])
        copies.append(copy)
    return copies


def decided_at_each_step(setting: Setting) -> list[Setting]:
    """Copies of a `contest` in which it is decided at each step but the last, and in state 0."""
    visits = setting["visits"].copy()
    visits[:, 1] = 0
    setting = {**setting, "shares": 1.0 * (visits == 0), "visits": visits}
    horizon = sizes_of(setting).horizon
    return [take(setting, "step", np.roll(range(horizon), h).tolist()) for h in range(horizon - 1)]


def repeated(stage: Setting, horizon: int, states: int) -> Setting:
    """Play a setting of one step at every step and state. The next state is drawn uniformly."""
    rewards, shares, visits = (
        np.broadcast_to(table, (horizon, states, *table.shape[2:]))
        for table in (stage["game"]["rewards"], stage["shares"], stage["visits"])
    )
    return _setting(rewards.copy(), np.full((*shares.shape, states), 1 / states), shares, visits)


def with_lasting_outcomes(setting: Setting) -> Setting:
    """Add two states that are never left: player 0 always wins in one, and loses in the other.

    A thin cell leads to them, with the chances with which it pays player 0 and player 1.
    """

    def padded(table: Array, fill: float) -> Array:
        return np.pad(table, [(0, 0), (0, 2), *[(0, 0)] * (table.ndim - 2)], constant_values=fill)

    rewards = padded(setting["game"]["rewards"], 0)
    rewards[:, -2, ..., 0] = rewards[:, -1, ..., 1] = 1
    shares = padded(setting["shares"], 1)
    ends = shares[..., None] == 0
    ends[:, -2:] = True
    goes_on = padded(setting["game"]["transitions"], 0) * ~ends
    transitions = np.concatenate([goes_on, rewards * ends], -1)
    return _setting(rewards, transitions, shares, padded(setting["visits"], 0))


def shuffled_in_each_place(setting: Setting, rng: Generator) -> Setting:
    """The same setting, with the actions in a random order of their own at each step and state."""
    sizes = sizes_of(setting)
    game = setting["game"]
    originals = game["rewards"], game["transitions"], setting["shares"], setting["visits"]
    tables = [table.copy() for table in originals]
    for place in np.ndindex(sizes.horizon, sizes.states):
        order = np.ix_(*map(rng.permutation, sizes.actions))
        for table in tables:
            table[place] = table[place][order]
    return _setting(*tables)


def mixed(rng: Generator, sizes: Sizes, zero_sum: bool) -> Setting:
    """A game in which every step and state is a matching pennies with uneven equilibrium mixes.

    That holds of Q, and not of the rewards: states differ in value, by player and by step, and the
    rewards are what Q leaves once the next value is taken off. So all of the game matters.
    """
    horizon, states, joint_actions = sizes.cells
    turns = np.arange(states * joint_actions).reshape(states, -1) % states
    successors = rng.permuted(np.tile(turns, (horizon, 1, 1)), axis=-1)
    transitions = sizes.unflatten(0.8 * np.eye(states)[successors] + 0.2 / states)

    levels = np.linspace(-0.15, 0.15, states)[:, None]
    values = rng.permuted(np.tile(levels, (horizon + 1, 1, sizes.players)), axis=1)
    values[-1] = 0
    rewards = np.zeros((horizon, states, *sizes.actions, sizes.players))
    for h, s in np.ndindex(horizon, states):
        q = values[h, s] + _pennies(rng, sizes.actions, zero_sum)
        rewards[h, s] = 0.5 + q - transitions[h, s] @ values[h + 1]
    if zero_sum:
        rewards[..., 1] = 1 - rewards[..., 0]
    return _setting(rewards, transitions, 10 ** rng.random(rewards.shape[:-1]))


def _pennies(rng: Generator, actions: tuple[int, ...], zero_sum: bool) -> Array:
    """Payoffs [A1]..[Am][m] within ±0.2, worth 0 in equilibrium.

    Each player wants to match the next one's action, but for one, who wants to differ. Unless the
    game is zero-sum, each is also paid for what the previous player does.
    """
    players = len(actions)
    surprises = []  # for each player, 1{the action is k} − its probability: [A1]..[Am][k]
    for count, played in zip(actions, np.indices(actions), strict=True):
        mix = rng.permutation(np.linspace(1, 3, count)) * rng.uniform(0.8, 1.2, count)
        surprises.append((np.eye(count) - mix / mix.sum())[played][..., : min(actions)])
    contrary = rng.integers(players)
    payoffs = []
    for j in range(players):
        match = (surprises[j] * surprises[(j + 1) % players]).sum(-1)
        stake = rng.uniform(0.12, 0.2) * (-1 if j == contrary else 1)
        own = stake * match / (abs(match).max() or 1)
        payoffs.append(own if zero_sum else 0.7 * own + 0.06 * surprises[j - 1][..., 0])
    return np.stack(payoffs, -1)


def with_bad_actions(setting: Setting, seen_together: bool) -> Setting:
    """Give both players of a one-step setting a last action that pays them only 0.1.

    The cell in which both play it has data only if `seen_together`.
    """

    def padded(table: Array, **how: Any) -> Array:
        return np.pad(table, [(0, 0), (0, 0), (0, 1), (0, 1), (0, 0)][: table.ndim], **how)

    rewards = padded(setting["game"]["rewards"])
    rewards[:, :, :, -1] = 0.9, 0.1
    rewards[:, :, -1, :] = 0.1, 0.9
    shares = padded(setting["shares"], constant_values=5)
    shares[..., -1, -1] *= seen_together
    return _setting(rewards, np.ones_like(rewards[..., :1]), shares)


def rarely_played(setting: Setting) -> Setting:
    """Give the cells in which nobody plays their last action a thousandth of their data."""
    shares = setting["shares"].copy()
    shares[..., :-1, :-1] /= 1000
    return {**setting, "shares": shares}


def from_first_state(setting: Setting) -> Setting:
    """Keep the first step's data only in the first state, as whole episodes would."""
    shares = setting["shares"].copy()
    shares[0, np.arange(shares.shape[1]) != setting["game"]["initial_state"]] = 0
    return {**setting, "shares": shares}


def battle_of_the_sexes() -> Setting:
    """A game with three equilibria, in which a blend of them, or a part from each, is not one."""
    rewards = np.array([[[[[0.8, 0.5], [0.2, 0.2]], [[0.1, 0.1], [0.5, 0.8]]]]])
    return _setting(rewards, np.ones_like(rewards[..., :1]), 1)


def contest(chances: ArrayLike, shares: ArrayLike, visits: ArrayLike, horizon: int = 1) -> Setting:
    """A zero-sum setting that is decided at its first step.

    `chances`, `shares` and `visits` are tables [A][B] for that step. Player 0 wins it with those
    chances. In a second draw with the same chances, player 0 wins all the later steps.
    """
    wins = np.asarray(chances, float)
    states = min(horizon, 2)  # state 0 is the start, and later the win
    first = np.zeros((horizon, states, *wins.shape))
    first[:, 0] = 1
    first[0] = wins
    transitions = np.stack([first, 1 - first], -1) if states == 2 else np.ones((*first.shape, 1))
    setting = _setting(np.stack([first, 1 - first], -1), transitions, 1)
    setting["shares"][0] = shares
    setting["visits"][0] = visits
    return setting


def decoy_loss(visits: int) -> float:
    """What a punished decoy loses: half a standard error of its visits, so luck often hides it."""
    return 0.25 / visits**0.5 if visits else 0.5


def decoys(visits: int, horizon: int = 1, count: int = DECOYS) -> Setting:
    """A setting in which row 0 and column 0 are an equilibrium, and the other rows are decoys.

    Against column 0 the decoys tie with row 0, so noise makes one of them look best. Column 1 would
    punish it, in a cell with only these visits. Pessimism alone keeps a learner away.
    """
    loss = decoy_loss(visits)
    chances = [[0.5, 0.5 + loss], *[[0.5, 0.5 - loss]] * count]
    thin = np.array([[0, 0], *[[0, 1]] * count])
    return contest(chances, 1 - thin, visits * thin, horizon)


def close_decoys(visits: int, value: float, loss: float, count: int = 5) -> Setting:
    """Like `decoys`, but the equilibrium pays `value`, and a punished decoy `loss` less.

    Row 0 gains little from column 1, so even a small weight on the decoys leaves a Gap.
    """
    chances = [[value, value + loss / 5], *[[value, value - loss]] * count]
    thin = np.array([[0, 0], *[[0, 1]] * count])
    return contest(chances, 1 - thin, visits * thin)


def with_rare_safe_action(decoyed: Setting) -> Setting:
    """Give the equilibrium's cell a hundredth of its data, so that pessimism favours the decoys.

    Without that, a learner that is indifferent between them may happen to stay with row 0.

    The cell cannot be much rarer. With a bonus b there, the equilibrium's surrogate for m players
    is 2mb a step. That of row 0 and column 1 is about b + 1 − value, since a decoy's optimistic
    reward is clipped at 1. So SBSM returns the equilibrium only if (2m − 1) b < 1 − value. At
    n = 1e15, with four players, the paper's b is 0.016, and the two sides are 0.11 and 0.4.
    """
    shares = decoyed["shares"].copy()
    shares[..., 0, 0] /= 100
    return {**decoyed, "shares": shares}


def decoy_state(visits: int) -> Setting:
    """A setting whose decoys are well played, but lead to a thin state that punishes them."""
    loss = decoy_loss(visits)
    first = np.full((2, 2, 1 + DECOYS, 2), 0.5)
    first[0, :, 0, 1] += loss
    first[1, 1] -= loss
    successors = np.zeros(first.shape, int)
    successors[0, :, 1:, 1] = 1
    thin = np.zeros(first.shape)
    thin[1, 1] = 1
    rewards = np.stack([first, 1 - first], -1)
    return _setting(rewards, np.eye(2)[successors], 1 - thin, visits * thin)


def hidden_gain(visits: int, horizon: int = 1) -> Setting:
    """A setting with a well-played action, and a better one that has only these visits."""
    chances = np.array([[0.5], [0.5 + 0.5 / max(visits, 2) ** 0.5]] if visits else [[0.1], [1.0]])
    return contest(chances, [[1], [0]], [[0], [visits]], horizon)


def better_action(visits: int, known: float, better: float, horizon: int = 1) -> Setting:
    """A well-played action that pays `known`, and one with only these visits that pays `better`."""
    return contest([[known], [better]], [[1], [0]], [[0], [visits]], horizon)


def near_tie(visits: int, lead: float) -> Setting:
    """A setting with sixteen actions, of which the last is better by `lead` standard errors."""
    chances = np.full((16, 1), 0.5)
    chances[-1] += lead * 0.5 / visits**0.5
    return contest(chances, 0, visits)


def rare_prize(visits: int, horizon: int = 1) -> Setting:
    """A setting in which only the last action pays, and so rarely that its data are often all 0."""
    return contest([[0.0], [0.0], [0.0], [0.5 / visits]], 0, visits, horizon)


def unplayed(rng: Generator, sizes: Sizes, zero_sum: bool) -> Setting:
    """Draw a setting with no data, in which each player has one paying action at each step."""
    paying = rng.integers(sizes.actions, size=(sizes.horizon, sizes.players))
    played = np.moveaxis(np.indices(sizes.actions), 0, -1)
    rewards = np.array([[played == best] * sizes.states for best in paying], float)
    if zero_sum:
        rewards = (1 + rewards - rewards[..., ::-1]) / 2
    return _setting(rewards, np.full((*rewards.shape[:-1], sizes.states), 1 / sizes.states), 0)


def _setting(
    rewards: Array, transitions: Array, shares: ArrayLike, visits: ArrayLike = 0
) -> Setting:
    cells = np.zeros(rewards.shape[:-1])
    game = {"rewards": rewards, "transitions": transitions, "initial_state": 0}
    return {"game": game, "shares": np.add(cells, shares), "visits": np.add(cells, visits)}

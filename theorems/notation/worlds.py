"""The worlds: small games with data, on which the proofs' definitions are run.

Each symbol of the notation means a computation of the reference in a world. Steps, states, players
and joint actions count from 1, as in the papers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import generators
from nashcheck.papers.cui_du.instances import burn_in
from reference_impl import Array, Bonus, Dataset, Game, Model, Play, Sizes, StrategyClass

T = TypeVar("T")

Mixes = tuple[tuple[float, ...], ...]
"""Each player's mix, in one step and state."""


@dataclass(frozen=True)
class HashableStrategy:
    """A strategy that can be compared and hashed, as the value of a term must be."""

    parts: ref.Strategy = field(compare=False)
    entries: bytes

    @classmethod
    def of(cls, strategy: ref.Strategy) -> Self:
        return cls(strategy, b"".join(part.tobytes() for part in strategy))

    def at(self, step: int, state: int) -> Mixes:
        return tuple(tuple(part[step - 1, state - 1].tolist()) for part in self.parts)


@dataclass(frozen=True, eq=False)
class Samples:
    """Each step's n tuples. The rewards are [H, n, m], and the other arrays [H, n]."""

    states: Array
    actions: Array
    rewards: Array
    next_states: Array

    @classmethod
    def drawn(cls, game: Game, distribution: Array, count: int, rng: np.random.Generator) -> Self:
        """Independent tuples from the data distribution, with rewards of 0 or 1."""
        cells = [rng.choice(one.size, count, p=one.ravel()) for one in distribution]
        states, actions = np.divmod(cells, game.sizes.joint_actions)
        at = np.arange(game.sizes.horizon)[:, None], states, actions
        rewards = rng.binomial(1, game.rewards[at])
        return cls(states, actions, rewards, rng.multinomial(1, game.transitions[at]).argmax(-1))

    def gathered(self, game: Game) -> Dataset:
        """The tuples as the reference gathers them."""
        sizes = game.sizes
        steps = np.indices(self.states.shape)[0].ravel()
        own = np.stack(np.unravel_index(self.actions.ravel(), sizes.actions), axis=-1)
        rewards = self.rewards.reshape(-1, sizes.players)
        tuples = self.states.ravel(), own, rewards, self.next_states.ravel()
        return ref.from_tuples(sizes, steps, *tuples, game.initial_state)


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """A game with data, a class of strategies and a δ.

    If the game has `features`, it is zero-sum and linear in them, and the bonus is that of eq. 4.
    `members` belong to the class, and `other` need not. PMVI's β is scaled by `beta_fraction`.
    A world with few samples keeps them all in `tuples`, and any other only their counts and sums.
    """

    game: Game
    features: Array | None
    distribution: Array
    data: Dataset
    strategy_class: StrategyClass
    members: Sequence[ref.Strategy]
    other: ref.Strategy
    delta: float
    beta_fraction: float
    tuples: Samples | None
    _results: dict[Any, Any] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"with {self.sizes}, n = {self.samples:g} and δ = {self.delta}"

    @property
    def sizes(self) -> Sizes:
        return self.game.sizes

    @property
    def zero_sum(self) -> bool:
        return self.features is not None

    @cached_property
    def model(self) -> Model:
        return ref.estimate(self.data)

    @cached_property
    def samples(self) -> float:
        return float(self.model.samples[0])

    @cached_property
    def resolution(self) -> float:
        return ref.classes.cover_resolution(self.sizes, self.samples, zero_sum=self.zero_sum)

    @cached_property
    def log_cover(self) -> float:
        """The literal log N(Π), which may be 0."""
        return self.strategy_class.log_size(self.sizes, self.resolution)

    @cached_property
    def bonus(self) -> Bonus:
        formula = ref.zero_sum_bonus if self.zero_sum else ref.general_sum_bonus
        return formula(self.log_cover, self.delta)

    @cached_property
    def sbmm(self) -> ref.ZeroSumSolution:
        return ref.sbmm(self.model, self.bonus, self.strategy_class)

    @cached_property
    def strategies(self) -> list[HashableStrategy]:
        return [HashableStrategy.of(one) for one in (*self.members, self.other)]

    @cached_property
    def mixes(self) -> list[Mixes]:
        return [one.at(1, 1) for one in self.strategies]

    def once(self, function: Callable[..., T], *arguments: Any) -> T:
        """The cached result of a call. A `HashableStrategy` is passed on as a plain strategy."""
        key = function, *arguments
        if key not in self._results:
            plain = [one.parts if isinstance(one, HashableStrategy) else one for one in arguments]
            self._results[key] = function(*plain)
        result: T = self._results[key]
        return result

    def play(self, mixes: Mixes) -> Play:
        """The play that uses these mixes in every state."""
        return self.once(_everywhere, mixes, self.sizes.states)

    def redrawn(self, rng: np.random.Generator) -> Self:
        """The world with as many fresh samples."""
        source = self.game, self.distribution, int(self.samples), rng
        if self.tuples is None:
            return replace(self, data=ref.sample_dataset(*source))
        return self._with(Samples.drawn(*source))

    def since(self, step: int) -> Self:
        """The world with the data of the steps before this one replaced by constants."""
        return self if step == 1 else self.once(self._without_first, step - 1)

    def _without_first(self, steps: int) -> Self:
        def blank(table: Array) -> Array:
            return np.concatenate([0 * table[:steps], table[steps:]])

        if self.tuples is not None:
            return self._with(Samples(*map(blank, vars(self.tuples).values())))
        counts, sums = blank(self.data.next_counts), blank(self.data.reward_sums)
        counts[:steps, 0, 0, 0] = self.samples
        return replace(self, data=replace(self.data, next_counts=counts, reward_sums=sums))

    def _with(self, tuples: Samples) -> Self:
        return replace(self, tuples=tuples, data=tuples.gathered(self.game))


def _everywhere(mixes: Mixes, states: int) -> Play:
    return Play([np.tile(mix, (states, 1)) for mix in mixes])


def value_at(values: Array, step: int, *rest: int) -> float:
    """An entry of values [H, S, ...], by indices that count from 1. At step H + 1 it is 0."""
    return entry(values, step, *rest) if step <= len(values) else 0


def entry(table: Array, *place: int) -> float:
    """An entry of an array, by indices that count from 1."""
    return float(table[tuple(index - 1 for index in place)])


def _on_likeliest(distribution: Array) -> Array:
    """The distribution that always draws each step's likeliest cell. Its burn-in is short."""
    cells = distribution.reshape(len(distribution), -1)
    return np.asarray(np.eye(cells.shape[1])[cells.argmax(-1)]).reshape(distribution.shape)


@st.composite
def _worlds(draw: st.DrawFn) -> World:
    if draw(st.booleans()):
        game, features = draw(generators.linear_games(generators.sizes(2, states=2)))
    else:
        sizes = generators.sizes(draw(st.integers(2, 3)), states=2, actions=2)
        game, features = draw(generators.games(sizes)), None
    distribution = draw(generators.data_distributions(game.sizes))
    delta = draw(st.sampled_from([0.1, 0.9, 0.001]))
    few = draw(st.sampled_from([0, 5, 0, 12, 0, 1, None]))
    if few is None:  # Theorem 4 needs a world that keeps its samples and is past the burn-in
        distribution = _on_likeliest(distribution)
        few = int(burn_in(distribution, delta))
    if few:
        rng = np.random.default_rng(draw(st.integers(0, 2**32)))
        tuples = Samples.drawn(game, distribution, few, rng)
        data = tuples.gathered(game)
    else:
        tuples, data = None, draw(generators.datasets(game, distribution=distribution))
    *members, other = (draw(generators.strategies(game.sizes)) for _ in range(3))
    members = members[: draw(st.sampled_from([2, 1]))]
    classes: list[StrategyClass] = [ref.Finite(members), ref.FULL, ref.DETERMINISTIC]
    strategy_class = draw(st.sampled_from(classes))
    if strategy_class is ref.DETERMINISTIC:
        members = [ref.pure_strategy(game.sizes, [p.argmax(-1) for p in one]) for one in members]
    beta_fraction = draw(st.sampled_from([1, 0.01, 0]))
    strategies = strategy_class, members, other
    return World(game, features, distribution, data, *strategies, delta, beta_fraction, tuples)


WORLDS = _worlds()

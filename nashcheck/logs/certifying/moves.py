"""The transitions that a log has shown, and the sums over them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from reference_impl import Array, Sizes

Steps = int | slice
"""One step, or a run of them along a first axis."""

DENSE_STEP, DENSE_WHOLE = 2**12, 2**21
"""Up to so many entries, in one step and in all, a dense matrix is quicker than a sparse one."""


Product = Callable[[Steps, Array], Array]
"""Multiplies values [..., S] by their step's matrix [S J, S], which gives tables [..., S, J]."""


@dataclass(frozen=True, eq=False)
class Links:
    """The pairs of a state and a state that has followed it, in order of step and source: [L]."""

    sources: Array
    successors: Array
    steps: list[slice]


@dataclass(frozen=True, eq=False)
class Moves:
    """Transitions [N] in the order of their `cells`, which are places in [H S J].

    Each has its chance P̂, and the players' mean `rewards` [N, m]. The last step has none.
    """

    sizes: Sizes
    cells: Array
    successors: Array
    chances: Array
    rewards: Array

    @cached_property
    def expectation(self) -> Product:
        return self._product(self.chances)

    @cached_property
    def seen(self) -> Product:
        return self._product(np.ones_like(self.chances))

    @cached_property
    def noise(self) -> Product:
        """√(P̂ (1 − P̂))."""
        return self._product(np.sqrt(self.chances * (1 - self.chances).clip(0)))

    @cached_property
    def branching(self) -> Array:
        """How many different states have followed each state: [H, S]."""
        links, states = self._links, self.sizes.states
        return np.array([np.bincount(links.sources[own], minlength=states) for own in links.steps])

    def paid(self, step: Steps, player: int | Array, value: Array) -> Array:
        """The mean of r · V(s') in each cell. Several players have a V each: [..., players, S]."""
        if isinstance(player, int):
            return self._paid[player](step, value)
        each = [self._paid[j](step, value[..., i, :]) for i, j in enumerate(player)]
        return np.stack(each, axis=-3)

    def onward(self, step: int, weights: Array) -> Array:
        """The mass that arrives in each state, from these weights of the cells: [S, J] to [S]."""
        own = self._steps[step]
        mass = weights.ravel()[self.cells[own] - step * weights.size] * self.chances[own]
        return np.bincount(self.successors[own], mass, self.sizes.states)

    def extremes(self, step: int, value: Array) -> tuple[Array, Array]:
        """The least and greatest V(s') over the states that have followed each state: [..., S]."""
        branching = self.branching[step]
        played = np.flatnonzero(branching)
        starts = (branching.cumsum() - branching)[played]
        reached = value[..., self._links.successors[self._links.steps[step]]]
        least, greatest = np.zeros((2, *value.shape))
        least[..., played] = np.minimum.reduceat(reached, starts, axis=-1)
        greatest[..., played] = np.maximum.reduceat(reached, starts, axis=-1)
        return least, greatest

    def most_reached(self, player: int, others: Array, start: Array) -> Array:
        """At least the chance of each state, whatever one player does: [H, S].

        `others` [H, S, J] are the chances of the others' actions.
        """
        links, states, actions = self._links, self.sizes.states, self.sizes.actions
        own_action = self.cells // math.prod(actions[player + 1 :]) % actions[player]
        keys, merged = np.unique(
            self._link_of() * actions[player] + own_action, return_inverse=True
        )
        by_action = np.bincount(merged, others.ravel()[self.cells] * self.chances)
        firsts = np.flatnonzero(np.diff(keys // actions[player], prepend=-1))
        likeliest = np.maximum.reduceat(by_action, firsts)

        reach = [start]
        for own in links.steps[:-1]:
            present, successors = reach[-1][links.sources[own]], links.successors[own]
            from_all = np.bincount(successors, present * likeliest[own], states)
            from_any = np.zeros(states)
            np.maximum.at(from_any, successors, (present > 0) * likeliest[own])
            reach.append(np.minimum(from_all, from_any))
        return np.array(reach)

    @cached_property
    def _paid(self) -> list[Product]:
        return [self._product(self.chances * own) for own in self.rewards.T]

    def _link_of(self) -> Array:
        """Each transition's place in [H S S]."""
        sources = self.cells // self.sizes.joint_actions
        return np.asarray(sources * self.sizes.states + self.successors)

    @cached_property
    def _links(self) -> Links:
        states = self.sizes.states
        places, successors = np.divmod(np.unique(self._link_of()), states)
        return Links(places % states, successors, self._by_step(places, states))

    @cached_property
    def _steps(self) -> list[slice]:
        return self._by_step(self.cells, self.sizes.states * self.sizes.joint_actions)

    def _by_step(self, places: Array, in_a_step: int) -> list[slice]:
        edges = np.searchsorted(places, in_a_step * np.arange(self.sizes.horizon + 1))
        return [slice(*ends) for ends in pairwise(edges.tolist())]

    @cached_property
    def _patterns(self) -> list[tuple[Array, Array]]:
        """Each step's columns and the starts of its rows, which all its sparse matrices share."""
        rows = np.arange(self.sizes.states * self.sizes.joint_actions + 1)
        return [
            (
                self.successors[own].astype(np.int32),
                np.searchsorted(self.cells[own], step * rows[-1] + rows).astype(np.int32),
            )
            for step, own in enumerate(self._steps)
        ]

    def _product(self, entries: Array) -> Product:
        horizon, states, joint_actions = self.sizes.cells
        shape = states * joint_actions, states
        if math.prod(shape) <= min(DENSE_STEP, DENSE_WHOLE / horizon):
            dense = np.zeros((horizon, states, joint_actions, states))
            np.add.at(dense.reshape(-1, states), (self.cells, self.successors), entries)
            return lambda step, value: np.matvec(dense[step], value[..., None, :])

        from scipy.sparse import csr_array  # slow to import, and small logs do without

        steps = zip(self._steps, self._patterns, strict=True)
        matrices = [csr_array((entries[own], *pattern), shape) for own, pattern in steps]

        def sparse(step: Steps, value: Array) -> Array:
            if isinstance(step, slice):
                products = [one @ own for one, own in zip(matrices[step], value, strict=True)]
                return np.reshape(products, (*value.shape, -1))
            product = matrices[step] @ value.reshape(-1, states).T
            return np.asarray(product.T.reshape(*value.shape, -1))

        return sparse

"""One request, with what the reference makes of it."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

import reference_impl as ref
from nashcheck.mistakes import Mistake
from nashcheck.oracle.adapter import Reference, bonus_of, model_of, reference
from nashcheck.oracle.protocol import OPERATIONS, Answer, Arguments, Operation, sizes_of
from nashcheck.oracle.wire import plain
from nashcheck.solvers import batched_maximin
from reference_impl import Array, Sizes
from reference_impl.empirical import EmpiricalGame


@dataclass(frozen=True, eq=False)
class Request:
    """`name` says what is special about it, and `exposes` which mistake it is there to show."""

    op: str
    args: Arguments
    name: str
    exposes: Mistake | None = None

    @property
    def operation(self) -> Operation:
        return OPERATIONS[self.op]

    @cached_property
    def json(self) -> str:
        return json.dumps(plain(self.args))

    @cached_property
    def sizes(self) -> Sizes:
        return sizes_of(self.args)

    @cached_property
    def model(self) -> EmpiricalGame:
        return model_of(self.args["data"])

    @property
    def unit(self) -> float:
        """What the absolute tolerance is multiplied by. Only `maximin` has no natural scale."""
        if self.op != "maximin":
            return 1.0
        return 1e-3 * float(max(abs(self.args["payoffs"]).max(), self.args["weights"].max()) or 1)

    @property
    def expected(self) -> Answer:
        return self._solved[0]

    @cached_property
    def stages(self) -> list[tuple[Array, Array]]:
        """Each player's stage problems, as the reference's `sbmm` or `pmvi` posed them.

        Payoffs and weights are [H, S, own action, other's action]. The second player's payoffs are
        negated. They were posed from the last step back, for the first player and then the second.
        """
        posed = self._solved[1]
        by_player = (zip(*posed[player::2][::-1], strict=True) for player in (0, 1))
        return [(np.stack(payoffs), np.stack(weights)) for payoffs, weights in by_player]

    @cached_property
    def _solved(self) -> tuple[Answer, list[tuple[ArrayLike, ArrayLike]]]:
        posed = []

        def solver(payoffs: ArrayLike, weights: ArrayLike) -> ref.Maximin:
            posed.append((payoffs, weights))
            return batched_maximin(payoffs, weights)

        return getattr(Reference(solver), self.op)(**self.args), posed

    def mistaken(self, mistake: Mistake) -> Answer:
        """The answer that the reference gives when it makes this mistake."""
        with mistake.applied(must_run=False), np.errstate(all="ignore"):
            return dict(getattr(reference, self.op)(**self.args))

    def surrogate(self, strategy: ref.Strategy) -> Array:
        """What `sbsm` minimises."""
        return ref.surrogate(self.model, strategy, bonus_of(**self.args["bonus"]))

"""One request, with what the reference makes of it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import reference_impl as ref
from nashcheck.mistakes import Mistake
from nashcheck.oracle.adapter import Reference, bonus_of, model_of
from nashcheck.oracle.protocol import OPERATIONS, Answer, Arguments, Fault, Operation, sizes_of
from nashcheck.oracle.wire import plain
from nashcheck.solvers import batched_maximin
from reference_impl import Array, Backup, Cone, Margin, Sizes
from reference_impl.bonuses import unseen_value
from reference_impl.empirical import EmpiricalGame
from reference_impl.numerics.duality import StageSolver

Ask = Callable[["Request"], Answer]
"""Gives the peer's answer, or raises a `Fault`."""


@dataclass(frozen=True, eq=False)
class Request:
    """`name` says what is special about it, and `exposes` which mistake it is there to show.

    With `ask_bonus`, the reference takes its bonus from that peer's `own_bonus`.
    """

    op: str
    args: Arguments
    name: str
    exposes: Mistake | None = None
    ask_bonus: Ask | None = None
    least_unit: float = 0.0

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
        size = max(abs(self.args["payoffs"]).max(), self.args["weights"].max(), self.least_unit)
        return float(size or 1)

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

        return self._answer(self._bonus_of, solver), posed

    def mistaken(self, mistake: Mistake) -> Answer:
        """The answer that the reference gives when it makes this mistake."""
        bonus = self._bonus_of  # a peer in this process must not be asked under the mistake
        with mistake.applied(must_run=False), np.errstate(all="ignore"):
            return self._answer(bonus)

    def with_bonus_times(self, factor: float) -> Answer:
        return self._answer(lambda **fields: ref.scaled(self._bonus_of(**fields), factor))

    def surrogate(self, strategy: ref.Strategy) -> Array:
        """What `sbsm` minimises."""
        return ref.surrogate(self.model, strategy, self._bonus_of(**self.args["bonus"]))

    def _answer(self, bonus: Callable[..., Any], solver: StageSolver = batched_maximin) -> Answer:
        return dict(getattr(Reference(solver, bonus), self.op)(**self.args))

    @cached_property
    def bonus_request(self) -> "Request":
        """The request to `own_bonus` for the bonus of this one."""
        args = {"data": self.args["data"], "bonus": self.args["bonus"]}
        return Request("own_bonus", args | {"zero_sum": self.op == "sbmm"}, self.name)

    @cached_property
    def _bonus_of(self) -> Callable[..., ref.Bonus]:
        if self.ask_bonus is None:
            return bonus_of
        try:
            answer = self.ask_bonus(self.bonus_request)
        except Fault as fault:
            raise replace(fault, message=f"own_bonus: {fault.message}") from None
        quadratic = answer["quadratic"].reshape(self.sizes.cells)
        linear = answer["linear"].reshape(self.sizes.cells)

        def margin(backup: Backup) -> Margin:
            return Margin(Cone(quadratic[backup.step], linear[backup.step]), unseen_value(backup))

        return lambda **_: margin

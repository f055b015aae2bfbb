"""One request, with what the reference makes of it."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import reference_impl as ref
from nashcheck.mistakes import Mistake
from nashcheck.oracle.adapter import bonus_of, model_of, reference
from nashcheck.oracle.protocol import OPERATIONS, Answer, Arguments, Operation, sizes_of
from nashcheck.oracle.wire import plain
from reference_impl import Array, Backup, Side, Sizes
from reference_impl.algorithms.pmvi import as_features, penalised_q, ridge
from reference_impl.algorithms.sbmm import stage_problem


@dataclass(frozen=True, eq=False)
class Case:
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

    @property
    def unit(self) -> float:
        """What the absolute tolerance is multiplied by. Only `maximin` has no natural scale."""
        if self.op != "maximin":
            return 1.0
        return 1e-3 * float(max(abs(self.args["payoffs"]).max(), self.args["weights"].max()) or 1)

    @cached_property
    def expected(self) -> Answer:
        return self.answer()

    def answer(self, mistake: Mistake | None = None) -> Answer:
        """The reference's answer, or the one that it gives when it makes a mistake."""
        if mistake is None:
            return dict(getattr(reference, self.op)(**self.args))
        with mistake.applied(must_run=False), np.errstate(all="ignore"):
            return self.answer()

    def surrogate(self, strategy: ref.Strategy) -> Array:
        """What `sbsm` minimises."""
        return ref.surrogate(model_of(self.args["data"]), strategy, bonus_of(**self.args["bonus"]))

    @cached_property
    def stages(self) -> list[tuple[Array, Array]]:
        """Each player's stage problems in `sbmm` or `pmvi`, at the reference's next values.

        Payoffs and weights are [H, S, own action, reply]; the second player's payoffs are negated.
        """
        model = model_of(self.args["data"])
        lower, upper = (np.pad(self.expected[key], [(0, 1), (0, 0)]) for key in ("lower", "upper"))

        def problems(side: Side) -> tuple[Array, Array]:
            steps = range(self.sizes.horizon)
            backups = [Backup(model, h, 0, side, lower[h + 1], upper[h + 1]) for h in steps]
            payoffs, weights = zip(*map(self._stage, backups), strict=True)
            return np.stack(payoffs), np.stack(weights)

        payoffs, weights = problems(Side.UPPER)
        return [problems(Side.LOWER), (-payoffs.mT, weights.mT)]

    def _stage(self, backup: Backup) -> tuple[Array, Array]:
        if self.op == "sbmm":
            bonus = bonus_of(**self.args["bonus"], zero_sum=True)
            return stage_problem(ref.stage_value(backup, bonus), self.sizes)
        regression = ridge(as_features(self.sizes, self.args["features"]), backup.counts)
        q = penalised_q(backup, regression, self.args["beta"])
        return q, np.zeros_like(q)

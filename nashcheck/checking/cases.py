"""The case that most checks run on: a game, data from it, and some strategies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

import reference_impl as ref
from nashcheck import generators
from reference_impl import Array, Bonus, Dataset, Game, Model, Sizes, Strategy, StrategyClass
from reference_impl.backups import StageValue

__all__ = ["Case", "cases"]

DELTA = 0.1
"""The failure probability at which the claims are checked."""

ClassName = Literal["full", "deterministic", "finite"]
ANY_CLASS: Sequence[ClassName] = ("full", "deterministic", "finite")


@dataclass(frozen=True, eq=False)
class Case:
    """`members` belong to the class Π, and a finite Π is just those."""

    game: Game
    distribution: Array
    data: Dataset
    class_name: ClassName
    members: Sequence[Strategy]

    @property
    def sizes(self) -> Sizes:
        return self.game.sizes

    @property
    def strategy(self) -> Strategy:
        return self.members[0]

    @cached_property
    def model(self) -> Model:
        return ref.estimate(self.data)

    @property
    def samples(self) -> float:
        """n."""
        return float(self.model.samples.max())

    @property
    def strategy_class(self) -> StrategyClass:
        if self.class_name == "finite":
            return ref.Finite(self.members)
        return ref.FULL if self.class_name == "full" else ref.DETERMINISTIC

    def log_cover(self, *, zero_sum: bool) -> float:
        return ref.log_cover(self.strategy_class, self.sizes, self.samples, zero_sum=zero_sum)

    def bonus(self, *, zero_sum: bool) -> Bonus:
        """The paper's bonus for this class: eq. 4, or eq. 13."""
        formula = ref.zero_sum_bonus if zero_sum else ref.general_sum_bonus
        return formula(self.log_cover(zero_sum=zero_sum), DELTA)


@st.composite
def cases(
    draw: DrawFn,
    games: SearchStrategy[Game] | None = None,
    samples: SearchStrategy[int] | None = None,
    classes: Sequence[ClassName] = ANY_CLASS,
    members: int = 2,
) -> Case:
    """Cases on `games`, with n from `samples` and this many members of the class."""
    game = draw(generators.games() if games is None else games)
    distribution = draw(generators.data_distributions(game.sizes))
    data = draw(generators.datasets(game, samples, distribution))
    class_name = draw(st.sampled_from(classes))
    chosen = [draw(generators.strategies(game.sizes)) for _ in range(members)]
    if class_name == "deterministic":
        chosen = [ref.pure_strategy(game.sizes, [p.argmax(-1) for p in one]) for one in chosen]
    return Case(game, distribution, data, class_name, chosen)


def stage_values(case: Case, bonus: Bonus) -> tuple[StageValue, StageValue]:
    """The first player's unclipped V̲ and V̄ at the first step, as functions of the play."""
    ahead = np.linspace(0, case.sizes.horizon - 1, case.sizes.states)
    lower, upper = (ref.Backup(case.model, 0, 0, side, ahead, ahead) for side in ref.Side)
    return ref.stage_value(lower, bonus), ref.stage_value(upper, bonus)

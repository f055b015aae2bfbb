"""The case that most checks run on: a game, data from it, and some strategies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

import reference_impl as ref
from nashcheck.generators import data_distributions, datasets, strategies
from nashcheck.generators import games as any_games
from reference_impl import Array, Bonus, Dataset, Game, Model, Sizes, Strategy, StrategyClass
from reference_impl.backups import StageValue

__all__ = ["Case", "cases"]

DELTA = 0.1
"""The failure probability at which the claims are checked."""

ClassName = Literal["full", "deterministic", "finite"]
ANY_CLASS: Sequence[ClassName] = ("full", "deterministic", "finite")


@dataclass(frozen=True, eq=False)
class Case:
    """A game, a dataset from it, and some strategies from a class Π.

    Attributes:
        game: The true game.
        distribution: The distribution [H, S, J] from which the data's cells were drawn.
        data: The dataset, or a batch of datasets.
        class_name: Which class Π is: "full", "deterministic" or "finite".
        members: Strategies that belong to Π. A finite Π consists of just these.
    """

    game: Game
    distribution: Array
    data: Dataset
    class_name: ClassName
    members: Sequence[Strategy]

    @property
    def sizes(self) -> Sizes:
        """The game's sizes."""
        return self.game.sizes

    @property
    def strategy(self) -> Strategy:
        """The first of the members."""
        return self.members[0]

    @cached_property
    def model(self) -> Model:
        """The empirical game of the data."""
        return ref.estimate(self.data)

    @property
    def samples(self) -> float:
        """n, the number of tuples at a step. If the steps differ, it is the largest."""
        return float(self.model.samples.max())

    @property
    def strategy_class(self) -> StrategyClass:
        """The class Π, in the form that the reference's algorithms take."""
        if self.class_name == "finite":
            return ref.Finite(self.members)
        return ref.FULL if self.class_name == "full" else ref.DETERMINISTIC

    def log_cover(self, *, zero_sum: bool) -> float:
        """L = log N(Π), at the resolution of the zero-sum or of the general-sum analysis."""
        return ref.log_cover(self.strategy_class, self.sizes, self.samples, zero_sum=zero_sum)

    def bonus(self, *, zero_sum: bool) -> Bonus:
        """Cui & Du's bonus for this class: eq. 4 if `zero_sum`, and otherwise eq. 13."""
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
    """A Hypothesis strategy that draws a `Case`.

    Args:
        games: A strategy for the game, by default `generators.games()`.
        samples: A strategy for n, the tuples at each step. By default n is from 1 to 1e12.
        classes: The classes to choose from: "full", "deterministic" and "finite".
        members: How many members of the class to draw.
    """
    game = draw(any_games() if games is None else games)
    distribution = draw(data_distributions(game.sizes))
    data = draw(datasets(game, samples, distribution))
    class_name = draw(st.sampled_from(classes))
    chosen = [draw(strategies(game.sizes)) for _ in range(members)]
    if class_name == "deterministic":
        chosen = [ref.pure_strategy(game.sizes, [p.argmax(-1) for p in one]) for one in chosen]
    return Case(game, distribution, data, class_name, chosen)


def stage_values(case: Case, bonus: Bonus) -> tuple[StageValue, StageValue]:
    """The first player's V̲ and V̄ at the first step, unclipped, as functions of the mixes played.

    The next values are spread evenly over their range.
    """
    ahead = np.linspace(0, case.sizes.horizon - 1, case.sizes.states)
    lower, upper = (ref.Backup(case.model, 0, 0, side, ahead, ahead) for side in ref.Side)
    return ref.stage_value(lower, bonus), ref.stage_value(upper, bonus)

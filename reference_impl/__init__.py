"""The mathematics of SBMM, SBSM and PMVI, written to be read beside the papers.

    game → dataset → empirical game → algorithm(bonus) → strategy and value bounds

Axes always come in the order [..., H, S, J, last]: any batch axes, the step, the state, the joint
action as one flat axis, and then the player or the next state. Steps count from 0. Equation
numbers are those of Cui & Du.
"""

from reference_impl.algorithms.evaluation import (
    ValueBounds,
    evaluate,
    optimistic_best_response,
    surrogate,
    surrogates,
)
from reference_impl.algorithms.local_search import local_search
from reference_impl.algorithms.minimax import ZeroSumSolution
from reference_impl.algorithms.pmvi import one_hot_features, pmvi, pmvi_beta
from reference_impl.algorithms.sbmm import sbmm
from reference_impl.algorithms.sbsm import GeneralSumSolution, sbsm
from reference_impl.arrays import Array, InputError
from reference_impl.backups import Backup, Bonus, Cone, Margin, Side, stage_value
from reference_impl.bonuses import (
    general_sum_bonus,
    general_sum_iota,
    no_bonus,
    point_wise_bonus,
    scaled,
    zero_sum_bonus,
    zero_sum_iota,
)
from reference_impl.classes import DETERMINISTIC, FULL, Finite, StrategyClass, log_cover
from reference_impl.coverage import (
    empirical_coefficient,
    occupancy,
    unilateral_coefficient,
    unilateral_occupancy,
)
from reference_impl.datasets import Dataset, from_counts, from_trajectories, from_tuples
from reference_impl.empirical import Model, estimate
from reference_impl.exact import best_response_values, gap, gaps, values, zero_sum_equilibrium
from reference_impl.games import (
    Game,
    Sizes,
    linear_game,
    markov_game,
    matrix_game,
    one_shot_game,
    turn_based_game,
    zero_sum_game,
)
from reference_impl.guarantees import (
    expected_uncertainty,
    relative_uncertainty,
    sbmm_bound,
    sbsm_bound,
)
from reference_impl.sampling import (
    sample_dataset,
    sample_episodes,
    sample_outcomes,
    uniform_distribution,
)
from reference_impl.solvers.certificate import Maximin, StageSolver
from reference_impl.solvers.cone import cone_program
from reference_impl.solvers.gradient import projected_gradient
from reference_impl.strategies import (
    Play,
    Strategy,
    deviate,
    joint,
    pure_strategy,
    uniform_strategy,
)

__all__ = [
    "DETERMINISTIC",
    "FULL",
    "Array",
    "Backup",
    "Bonus",
    "Cone",
    "Dataset",
    "Finite",
    "Game",
    "GeneralSumSolution",
    "InputError",
    "Margin",
    "Maximin",
    "Model",
    "Play",
    "Side",
    "Sizes",
    "StageSolver",
    "Strategy",
    "StrategyClass",
    "ValueBounds",
    "ZeroSumSolution",
    "best_response_values",
    "cone_program",
    "deviate",
    "empirical_coefficient",
    "estimate",
    "evaluate",
    "expected_uncertainty",
    "from_counts",
    "from_trajectories",
    "from_tuples",
    "gap",
    "gaps",
    "general_sum_bonus",
    "general_sum_iota",
    "joint",
    "linear_game",
    "local_search",
    "log_cover",
    "markov_game",
    "matrix_game",
    "no_bonus",
    "occupancy",
    "one_hot_features",
    "one_shot_game",
    "optimistic_best_response",
    "pmvi",
    "pmvi_beta",
    "point_wise_bonus",
    "projected_gradient",
    "pure_strategy",
    "relative_uncertainty",
    "sample_dataset",
    "sample_episodes",
    "sample_outcomes",
    "sbmm",
    "sbmm_bound",
    "sbsm",
    "sbsm_bound",
    "scaled",
    "stage_value",
    "surrogate",
    "surrogates",
    "turn_based_game",
    "uniform_distribution",
    "uniform_strategy",
    "unilateral_coefficient",
    "unilateral_occupancy",
    "values",
    "zero_sum_bonus",
    "zero_sum_equilibrium",
    "zero_sum_game",
    "zero_sum_iota",
]

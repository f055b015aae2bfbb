"""The mathematics of SBMM, SBSM and PMVI, written to be read beside the papers.

    game → dataset → empirical game → algorithm(bonus) → strategy and value bounds

Start with an algorithm, and look its equations up from there. The numbers are those of Cui & Du.

    Algorithm 1; eq. 3, 5, 7, 8 and 9       sbmm.py
    Algorithms 2, 3 and 4; eq. 12 and 15    sbsm.py
    PMVI, of Zhong et al.                   pmvi.py
    r̂ and P̂: eq. 1 and 10                   empirical.py, `estimate`
    Q: eq. 2, 6, 11 and 14; proj            backups.py, `q_and_bonus` and `project`
    b: eq. 4 and 13                         bonuses.py, `strategy_wise`
    E_{a ∼ π}                               strategies.py, `Play.mean`
    The gradient method: eq. 16             gradient.py

numerics/ has what no paper has. The docstrings here say all that the algorithms need of it.

The code departs from the papers' notation in these ways:

- Steps and players count from 0. So the paper's H − h + 1 is H − h here, and player 1 is 0.
- Every line works on all states at once, and on any batch of datasets or strategies.
- Axes come in the order [..., H, S, J, last]: the batch, the step, the state, the joint action a
  or (a, b) as one flat axis, and then the player or the next state. Only the loops' own tables put
  the step and the player first, so that V_{h,j} reads `lower[h, j]`.
- An axis K runs over alternatives that are tried side by side, such as a deviator's actions. It has
  nothing to do with K_h(s), the set of joint actions that the data hold for (h, s).
- An underlined symbol is `lower`, and an overlined one is `upper`.
- A *cell* is a triple (h, s, a). It is *unplayed* if n_h(s, a) = 0, that is, if a ∉ K_h(s).
  `Margin.unseen` is its value in Q.
- A *mix* is one player's distribution over their actions in one step and state, such as μ_h^s.

It departs from the printed formulas in these, and each docstring that is named gives the reason:

- √ι/n stands outside the root (`strategy_wise`), and eq. 4's ι has H for h (`zero_sum_iota`).
- Steps may hold unequal numbers n of samples (`fewest_samples`).
- log N(Π) is at least log 2 (`log_cover`), and a zero-sum ε_cover has no m (`cover_resolution`).
- Zero-sum rewards add up to 1, and not to 0 (`Game.is_zero_sum`).
- Eq. 16 is corrected (`projected_gradient`), and PMVI's β has constants (`pmvi_beta`).
"""

from reference_impl.backups import Backup, Bonus, Margin, Side, stage_value
from reference_impl.bonuses import (
    Cone,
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
    stationary_game,
    turn_based_game,
    zero_sum_game,
)
from reference_impl.gradient import projected_gradient
from reference_impl.guarantees import (
    expected_uncertainty,
    relative_uncertainty,
    sbmm_bound,
    sbsm_bound,
)
from reference_impl.numerics.arrays import Array, joint
from reference_impl.numerics.cone import cone_program
from reference_impl.numerics.duality import Maximin, StageSolver
from reference_impl.numerics.local_search import local_search
from reference_impl.numerics.validation import InputError
from reference_impl.pmvi import one_hot_features, pmvi, pmvi_beta
from reference_impl.results import GeneralSumSolution, ValueBounds, ZeroSumSolution
from reference_impl.sampling import (
    sample_dataset,
    sample_episodes,
    sample_outcomes,
    uniform_distribution,
)
from reference_impl.sbmm import sbmm
from reference_impl.sbsm import evaluate, optimistic_best_response, sbsm, surrogate, surrogates
from reference_impl.strategies import Play, Strategy, deviate, pure_strategy, uniform_strategy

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
    "stationary_game",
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

"""Algorithm 1 of Cui & Du: strategy-wise bonus and maximin optimisation (SBMM)."""

import numpy as np

from reference_impl.backups import Backup, Bonus, Side, Width, project, q_and_bonus
from reference_impl.bonuses import Cone
from reference_impl.classes import FULL, StrategyClass, marginals
from reference_impl.empirical import Model
from reference_impl.games import Sizes
from reference_impl.numerics.arguments import sizes_of
from reference_impl.numerics.arrays import Array
from reference_impl.numerics.cone import cone_program
from reference_impl.numerics.duality import Maximin, StageSolver, column_values
from reference_impl.numerics.tables import zero_sum_solution, zero_sum_table
from reference_impl.numerics.validation import InputError
from reference_impl.results import ZeroSumSolution


def sbmm(
    model: Model,
    bonus: Bonus,
    strategies: StrategyClass = FULL,
    solver: StageSolver = cone_program,
) -> ZeroSumSolution:
    """Algorithm 1, on the first player's rewards. The deterministic D(·) are called pure here.

    Args:
        model: The empirical game of the dataset (eq. 1).
        bonus: b_h. The paper's is `zero_sum_bonus` (eq. 4).
        strategies: The class Π.
        solver: Solves eq. 5 when Π is `FULL`. The paper's is `projected_gradient`.

    In matching pennies, with each cell seen 10⁸ times, both players mix evenly:

    >>> import reference_impl as ref
    >>> counts = np.full((1, 1, 2, 2, 1), 1e8)
    >>> wins = np.stack([np.eye(2), 1 - np.eye(2)], axis=-1)
    >>> model = ref.estimate(ref.from_counts(counts, counts * wins))
    >>> run = sbmm(model, ref.zero_sum_bonus(log_cover=1, delta=0.05))
    >>> run.strategy[0].round(3)
    array([[[0.5, 0.5]]])
    >>> run.lower.round(3), run.upper.round(3)  # 1/2 ∓ √(ι/(2 · 10⁸)), with ι near 796
    (array([[0.498]]), array([[0.502]]))
    """
    sizes = sizes_of(model)
    sizes.require_two_players("SBMM")
    max_class = marginals(strategies, sizes, player=0)  # Π^max_h(s)
    min_class = marginals(strategies, sizes, player=1)  # Π^min_h(s)
    mu = {}  # μ̲_h for each h: [..., S, A]
    nu = {}  # ν̄_h for each h: [..., S, B]
    errors = []

    lower = zero_sum_table(model)  # V̲_h(s) as [H + 1, ..., S], with V̲_{H+1} = 0
    upper = zero_sum_table(model)  # V̄_h(s), with V̄_{H+1} = 0
    for h in reversed(range(sizes.horizon)):
        # In `Backup`, 0 picks the one reward r. Each Q reads only its own side of `ahead`.
        ahead = lower[h + 1], upper[h + 1]

        # Player 1. Q̲ = r̂ + ⟨P̂, V̲_{h+1}⟩ (eq. 2), and b_h (eq. 4).
        q_lower, b_h = q_and_bonus(Backup(model, h, 0, Side.LOWER, *ahead), bonus)
        payoffs, weights = stage_problem(q_lower, b_h, sizes)  # V̲^{μ,ν} = E Q̲ − b_h (eq. 3)
        first = maximin(payoffs, weights, max_class[h], solver)  # eq. 5
        mu[h] = first.mixes  # μ̲_h = argmax over μ of min over pure ν of V̲^{μ,ν}
        # ν̲_h is the pure ν that attains that minimum. Only V̲^{μ̲,ν̲} is kept, as `first.values`.
        lower[h] = project(first.values, sizes, h)  # V̲_h = proj{V̲^{μ̲,ν̲}}

        # Player 2. Q̄ = r̂ + ⟨P̂, V̄_{h+1}⟩ + H · 1{unplayed} (eq. 6). To minimise V̄ is to maximise −V̄,
        # so this is player 1's problem on −Q̄, where the transpose `.mT` gives player 2 the rows.
        q_upper, b_h = q_and_bonus(Backup(model, h, 0, Side.UPPER, *ahead), bonus)
        payoffs, weights = stage_problem(-q_upper, b_h, sizes)  # −V̄^{μ,ν} = E(−Q̄) − b_h (eq. 7)
        second = maximin(payoffs.mT, weights.mT, min_class[h], solver)
        nu[h] = second.mixes  # ν̄_h = argmin over ν of max over pure μ of V̄^{μ,ν}
        # μ̄_h is the pure μ that attains that maximum, and `second.values` is −V̄^{μ̄,ν̄}.
        upper[h] = project(-second.values, sizes, h)  # V̄_h = proj{V̄^{μ̄,ν̄}}

        errors += [first.errors, second.errors]  # ε_opt of eq. 8 and 9 is their greatest
    return zero_sum_solution(mu, nu, lower, upper, errors)  # π^output = (μ̲, ν̄)


def stage_problem(q: Array, b_h: Width, sizes: Sizes) -> tuple[Array, Array]:
    """Eq. 3 for a pure ν, as payoffs and weights [..., S, A, B], from Q [..., S, J].

    A bonus for SBMM is a `Cone`: √(Σ μ(a)² ν(b)² quadratic(a, b)) + Σ μ(a) ν(b) linear(a, b).
    When ν plays the action b, these sums keep only column b. So

        E_{μ,ν} Q − b_h(s, μ, ν)  =  μ · payoffs[:, b] − ‖μ ∘ weights[:, b]‖,

    where payoffs = Q − linear, weights = √quadratic, and ∘ multiplies entry by entry.
    """
    if not isinstance(b_h, Cone):
        raise InputError("SBMM needs a bonus whose width is a Cone")
    payoffs = q - b_h.linear
    weights = np.full(payoffs.shape, np.sqrt(b_h.quadratic))
    return sizes.matrices(payoffs), sizes.matrices(weights)


def maximin(payoffs: Array, weights: Array, options: Array | None, solver: StageSolver) -> Maximin:
    """Eq. 5 in each state: max over μ of min over b of μ · payoffs[:, b] − ‖μ ∘ weights[:, b]‖.

    μ ranges over the K `options` [S, K, A] of a finite class, or for None over the whole simplex.
    The answer's `mixes` are μ [..., S, A], its `values` the minimum over b at that μ [..., S], and
    its `errors` an ε_opt for eq. 8 [..., S].

    Of two pure rows, the second guarantees more, 0.3 − 0.1:

    >>> payoffs = np.array([[[0.9, 0.2], [0.3, 0.6]]])
    >>> best = maximin(payoffs, np.full((1, 2, 2), 0.1), np.eye(2)[None], cone_program)
    >>> best.mixes, best.values
    (array([[0., 1.]]), array([0.2]))
    """
    if options is None:
        return solver(payoffs, weights)
    # μ · payoffs[:, b] − ‖μ ∘ weights[:, b]‖ for each option μ and each b: [..., S, K, B]
    values = column_values(payoffs[..., None, :, :], weights[..., None, :, :], options)
    guaranteed = values.min(-1)  # over the opponent's actions b: [..., S, K]
    best = guaranteed.argmax(-1)
    mixes = options[np.arange(len(options)), best]
    return Maximin(mixes, guaranteed.max(-1), errors=np.zeros(best.shape))

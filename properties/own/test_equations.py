"""The reference equals a second transcription of the papers, which works one state at a time.

Most claims are inequalities, and a formula that errs on the safe side would pass them. An algorithm
is checked line by line: its values at step h must follow from its own values at step h + 1.
"""

import itertools
import math
from dataclasses import replace
from functools import partial, reduce

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import linprog

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, equal, exact, generated
from nashcheck.checking.cases import cases
from nashcheck.generators import games, linear_games, sizes, unit_arrays
from nashcheck.papers.pmvi.mistakes import beta_ignores_dimension
from reference_impl.guarantees import uncertainty, width_of
from reference_impl.strategies import at_step

from ..cui_du.ascent import averaged_iterate
from ..cui_du.mistakes import first_transitions_only

DELTAS = st.sampled_from([0.1, 0.5, 1e-6])
SCALES = st.sampled_from([1e-3, 1, 3e-2])


@st.composite
def uneven_cases(draw, of, classes=("full", "deterministic", "finite")):
    """Draw a case with any counts: cells may be unplayed, and steps differ in their samples."""
    case = draw(cases(of, st.just(0), classes, members=3))
    most = draw(st.sampled_from([1e3, 1e9, 4, 1e14]))
    counts = np.round(most ** draw(unit_arrays(case.sizes.cells))) - draw(st.sampled_from([0, 1]))
    return replace(case, data=ref.sample_outcomes(case.game, counts, np.random.default_rng(0)))


def places(size):
    """Every pair of a step and a state."""
    return np.ndindex(size.horizon, size.states)


def joint(strategy, h, s, player=None, action=None):
    """π_h(a | s) for each joint action, or the same where one player takes this action."""
    mixes = [part[h, s] for part in strategy]
    if player is not None:
        mixes[player] = np.eye(len(mixes[player]))[action]
    return reduce(lambda first, second: np.outer(first, second).ravel(), mixes)


def sample_range(case):
    """The fewest and the most samples of any step, each at least 1. The paper has one n."""
    totals = [max(step.sum(), 1) for step in case.data.next_counts]
    return min(totals), max(totals)


def iota(case, delta, zero_sum):
    """The logarithmic factor ι of eq. 4 if `zero_sum`, and otherwise that of eq. 13."""
    size = case.sizes
    factor = 2 if zero_sum else 16 * size.players
    cells = math.prod(size.actions) * size.states * size.horizon
    return 32 * math.log(factor * cells * sample_range(case)[1] / delta)


def log_cover(case, zero_sum):
    """The class's log covering number by Definition 1, taken as at least log 2.

    The full class is covered by the nets of Lemma 28.
    """
    size = case.sizes
    factor = 1 if zero_sum else size.players
    epsilon = 1 / (factor * sum(size.actions) * size.horizon**2 * sample_range(case)[1] ** 2)

    def points(h, s, j):
        actions = size.actions[j]
        if case.class_name == "finite":
            return len({tuple(member[j][h, s]) for member in case.members})
        return round(3 * actions / epsilon) ** actions if case.class_name == "full" else actions

    cover = sum(math.prod(points(h, s, j) for j in range(size.players)) for h, s in places(size))
    return math.log(max(cover, 2))


def strategy_wise(case, delta, zero_sum):
    """Eq. 4 or 13, as a function of h, s and the probabilities of the joint actions."""
    complexity = log_cover(case, zero_sum) * (1 if zero_sum else case.sizes.states)
    logs = iota(case, delta, zero_sum)
    last_term = math.sqrt(logs) / sample_range(case)[0]
    counts = case.data.next_counts.sum(-1)

    def bonus(h, s, p):
        spread = sum(p_a**2 / n for p_a, n in zip(p, counts[h, s], strict=True) if n)
        return case.sizes.horizon * math.sqrt(spread * complexity * logs) + last_term

    return bonus


def reference_bonus(case, delta, zero_sum):
    """The reference's own bonus of eq. 4 or 13, for the case's class."""
    formula = ref.zero_sum_bonus if zero_sum else ref.general_sum_bonus
    samples = case.model.samples.max()
    return formula(
        ref.log_cover(case.strategy_class, case.sizes, samples, zero_sum=zero_sum), delta
    )


def q_values(case, h, s, player, values, unplayed):
    """r̂ + ⟨P̂, V_{h+1}⟩ for each joint action (eq. 1, 2 and 10), or `unplayed`."""
    ahead = values[h + 1] if h + 1 < len(values) else 0 * values[h]
    cells = zip(case.data.reward_sums[h, s, :, player], case.data.next_counts[h, s], strict=True)
    return np.array([(paid + n @ ahead) / n.sum() if n.any() else unplayed for paid, n in cells])


def projected(value, size, h):
    """The value clipped to lie between 0 and the number of steps left."""
    return max(0, min(size.horizon - h, value))


@generated(
    "nc-equations",
    case=uneven_cases(games()),
    delta=DELTAS,
    controls=[
        mistakes.bonuses.last_term_inside_root,
        mistakes.bonuses.actions_summed_in_iota,
        mistakes.inputs.most_samples_divide,
    ],
)
def test_bonuses_follow_the_paper(case, delta):
    """The reference's bonuses, uncertainty b̂ and bounds equal a second transcription of each.

    The bonuses are eq. 4, eq. 13 and the point-wise one. The bounds are those of Theorems 1 and 3.
    """
    size = case.sizes
    model = case.model
    for h, s in places(size):
        p = joint(case.strategy, h, s)
        play = ref.Play(at_step(case.strategy, h))
        counts = case.data.next_counts[h, s].sum(-1)
        is_played = counts > 0
        for zero_sum in True, False:
            b = strategy_wise(case, delta, zero_sum)(h, s, p)
            bonus = reference_bonus(case, delta, zero_sum)
            b_hat = 2 * b + size.horizon * p[~is_played].sum()
            yield equal(width_of(model, bonus)(h, play)[s], b)
            yield equal(uncertainty(model, bonus)(h, play)[s], b_hat)
        point_wise = (
            size.horizon * p[is_played] @ np.sqrt(iota(case, delta, True) / counts[is_played])
        )
        yield equal(width_of(model, ref.point_wise_bonus(delta))(h, play)[s], point_wise)

    coefficient = 7
    cover = 3
    n = sample_range(case)[0]
    root = math.sqrt(size.states * cover * coefficient * iota(case, delta, True) / n)
    yield equal(ref.sbmm_bound(model, coefficient, cover, delta), 4 * size.horizon**2 * root)
    root = math.sqrt(coefficient * cover * iota(case, delta, False) / n)
    term = 4 * size.players * size.horizon**2 * size.states * root
    yield equal(ref.sbsm_bound(model, coefficient, cover, delta), term)


@generated(
    "nc-equations",
    case=uneven_cases(games(sizes(2, horizon=4), zero_sum=True)),
    scale=SCALES,
    solver=st.sampled_from(["exact", "rough"]),
    controls=[
        mistakes.backups.clipped_to_horizon,
        mistakes.backups.next_values_swapped,
        mistakes.optimisers.pure_actions_only,
        first_transitions_only,
    ],
)
def test_algorithm_1_follows_the_paper(case, scale, solver):
    """SBMM's values obey eq. 2 to 9, and no rival beats its mix by more than ε_opt.

    The rivals are the members' mixes and, unless the class is a finite list, the pure actions.
    """
    size = case.sizes
    solve = ref.cone_program if solver == "exact" else partial(ref.projected_gradient, steps=3)
    bonus = ref.scaled(reference_bonus(case, 0.1, True), scale)
    run = ref.sbmm(case.model, bonus, case.strategy_class, solve)
    b = strategy_wise(case, 0.1, True)

    def guarantee(h, s, player, mix):
        """The first player's least V̲ against a pure action, or minus the second's greatest V̄."""
        q = q_values(case, h, s, 0, run.lower, 0)
        if player == 1:
            q = -q_values(case, h, s, 0, run.upper, size.horizon)
        pairs = [
            (pure, mix) if player else (mix, pure) for pure in np.eye(size.actions[1 - player])
        ]
        return min(p @ q - scale * b(h, s, p) for p in (np.outer(*pair).ravel() for pair in pairs))

    for h, s in places(size):
        ours = [guarantee(h, s, j, run.strategy[j][h, s]) for j in (0, 1)]
        yield equal(run.lower[h, s], projected(ours[0], size, h), tolerance=1e-7)
        yield equal(run.upper[h, s], projected(-ours[1], size, h), tolerance=1e-7)
        for j, count in enumerate(size.actions):
            options = [member[j][h, s] for member in case.members]
            if case.class_name != "finite":
                options += list(np.eye(count))
            best = max(guarantee(h, s, j, mix) for mix in options)
            yield at_most(best, ours[j] + run.eps_opt, tolerance=1e-7, is_bound=False)
            if case.class_name != "full":
                yield equal(ours[j], best, tolerance=1e-7)
    if solver == "exact":
        yield equal(run.eps_opt, 0, tolerance=1e-4)


@generated(
    "nc-equations",
    case=uneven_cases(games(sizes(horizon=4, states=2)), ["finite"]),
    scale=SCALES,
    controls=[
        mistakes.backups.clipped_to_horizon,
        mistakes.backups.unseen_cells_worth_steps_left,
        mistakes.optimisers.last_action_untried,
        mistakes.optimisers.last_candidate_skipped,
    ],
)
def test_algorithms_2_to_4_follow_the_paper(case, scale):
    """Algorithms 2 and 3 obey eq. 11 to 15, and SBSM returns a member with the least surrogate."""
    size = case.sizes
    bonus = ref.scaled(reference_bonus(case, 0.1, False), scale)
    bounds = ref.evaluate(case.model, case.strategy, bonus)
    best = ref.optimistic_best_response(case.model, case.strategy, bonus)
    b = strategy_wise(case, 0.1, False)
    for (h, s), j in itertools.product(places(size), range(size.players)):
        p = joint(case.strategy, h, s)
        low = p @ q_values(case, h, s, j, bounds.lower[..., j], 0) - scale * b(h, s, p)
        high = p @ q_values(case, h, s, j, bounds.upper[..., j], size.horizon) + scale * b(h, s, p)
        yield equal(bounds.lower[h, s, j], projected(low, size, h))
        yield equal(bounds.upper[h, s, j], projected(high, size, h))

        q = q_values(case, h, s, j, best[..., j], size.horizon)
        deviations = [joint(case.strategy, h, s, j, a) for a in range(size.actions[j])]
        most = max(p @ q + scale * b(h, s, p) for p in deviations)
        yield equal(best[h, s, j], projected(most, size, h))

    surrogates = [ref.surrogate(case.model, member, bonus) for member in case.members]
    yield equal(surrogates[0], (best - bounds.lower)[0, case.game.initial_state].sum())
    found = ref.sbsm(case.model, bonus, case.strategy_class)
    yield equal(found.surrogate, min(surrogates))
    yield equal(ref.surrogate(case.model, found.strategy, bonus), min(surrogates))


def occupancy(game, strategy):
    """The probability d_h(s, a) of each cell under the strategy, by following the play forwards."""
    visits = np.zeros(game.sizes.cells)
    present = np.eye(game.sizes.states)[game.initial_state]
    for h in range(game.sizes.horizon):
        visits[h] = [chance * joint(strategy, h, s) for s, chance in enumerate(present)]
        present = np.tensordot(visits[h], game.transitions[h], 2)
    return visits


def pure_deviations(size, strategy, player):
    """Yield every strategy in which this player alone switches to a deterministic one."""
    count = size.actions[player]
    for choices in itertools.product(range(count), repeat=size.horizon * size.states):
        part = np.eye(count)[list(choices)].reshape(size.horizon, size.states, count)
        yield [part if j == player else own for j, own in enumerate(strategy)]


def worst_ratio(needed, held):
    """The largest needed/held over the cells that are needed. It is infinite if one is not held."""
    pairs = zip(needed.ravel().tolist(), held.ravel().tolist(), strict=True)
    return max(need / hold if hold else math.inf for need, hold in pairs if need)


@generated(
    "nc-equations",
    case=uneven_cases(games(sizes(horizon=3, states=2, actions=2))),
    controls=[
        mistakes.truth.deviator_cannot_steer,
        mistakes.truth.last_player_never_deviates,
        mistakes.truth.zero_over_zero_infinite,
    ],
)
def test_coverage_follows_the_paper(case):
    """The reference's occupancies, values, uncertainties, C and Ĉ equal those found by brute force.

    The brute force lists every pure deviation, and applies Definitions 2 and 3.
    """
    game = case.game
    bonus = reference_bonus(case, 0.1, False)
    b = strategy_wise(case, 0.1, False)
    counts = case.data.next_counts.sum(-1)

    def total_uncertainty(strategy, visits):
        bonuses = sum(visits[at].sum() * b(*at, joint(strategy, *at)) for at in places(game.sizes))
        return 2 * bonuses + game.sizes.horizon * visits[counts == 0].sum()

    own = occupancy(game, case.strategy)
    yield equal(ref.occupancy(game, case.strategy), own)
    start = ref.values(game, case.strategy)[0, game.initial_state]
    yield equal(start, np.tensordot(own, game.rewards, 3))
    computed = partial(ref.expected_uncertainty, game, case.strategy, case.model, bonus)
    yield equal(computed(), total_uncertainty(case.strategy, own))

    needed = own
    for j in range(game.sizes.players):
        deviations = list(pure_deviations(game.sizes, case.strategy, j))
        visits = [occupancy(game, one) for one in deviations]
        yield equal(computed(j), max(map(total_uncertainty, deviations, visits)))
        needed = np.maximum(needed, np.max(visits, axis=0))
    population = ref.unilateral_coefficient(game, case.strategy, case.distribution)
    yield equal(population, worst_ratio(needed, case.distribution))
    empirical = ref.empirical_coefficient(game, case.strategy, case.model)
    yield equal(empirical, worst_ratio(needed, counts / sample_range(case)[0]))


@exact("nc-equations", controls=[mistakes.inputs.averages_smoothed])
def test_estimates_follow_the_paper():
    """The reference's counts, r̂ and P̂ equal the plain averages of eq. 10 over a list of tuples.

    The tuples are whole trajectories, and then one step from each trajectory.
    """
    rng = np.random.default_rng(0)
    size = ref.Sizes(3, 2, (2, 3))
    states = rng.integers(2, size=(60, 4))
    actions = rng.integers(size.actions, size=(60, 3, 2))
    rewards = rng.random((60, 3, 2))
    for split in False, True:
        data = ref.from_trajectories(size, states, actions, rewards, initial_state=1, split=split)
        model = ref.estimate(data)
        yield equal(model.start, [0, 1])
        for h, s, a in np.ndindex(size.cells):
            hit = (states[:, h] == s) & (actions[:, h] == divmod(a, 3)).all(-1)
            hit &= (np.arange(60) % 3 == h) | (not split)
            n = max(hit.sum(), 1)
            yield equal(model.counts[h, s, a], hit.sum())
            yield equal(model.rewards[h, s, a], rewards[hit, h].sum(0) / n)
            yield equal(model.transitions[h, s, a], np.eye(2)[states[hit, h + 1]].sum(0) / n)


@exact("nc-equations")
def test_gradient_method_follows_the_textbook():
    """The reference's gradient method returns the same mix as a second, textbook version.

    The step size is R/(G √T), with R = √(1 − 1/A), and G = √A + 1 for entries in [0, 1].
    """
    rng = np.random.default_rng(0)
    for rows, columns, steps in itertools.product([2, 3, 7], [1, 4], [2, 50]):
        payoffs, weights = rng.random((2, rows, columns))
        payoffs = (payoffs - payoffs.min()) / np.ptp(payoffs)
        step_size = math.sqrt(1 - 1 / rows) / ((math.sqrt(rows) + 1) * math.sqrt(steps))
        mix = ref.projected_gradient(payoffs, weights, steps).mixes
        yield equal(mix, averaged_iterate(payoffs, weights, steps, step_size))
        slower = averaged_iterate(payoffs, weights, steps, step_size / 2)
        yield control("half the step size", equal(mix, slower))


def game_value(payoffs):
    """max_μ min_b μ · payoffs[:, b], as a linear program."""
    rows, columns = payoffs.shape
    return 1 / linprog(np.ones(rows), -(payoffs + 1).T, -np.ones(columns)).fun - 1


@st.composite
def linear_cases(draw):
    """Draw a case of a linear game with under a million samples, and the game's features."""
    game, features = draw(linear_games(sizes(2, horizon=3, states=2, actions=2)))
    case = draw(uneven_cases(st.just(game), ["full"]).filter(lambda case: case.samples < 1e6))
    return case, features


@generated(
    "nc-pmvi-equations",
    inputs=linear_cases(),
    beta=st.sampled_from([0.3, 0, 2]),
    one_hot=st.booleans(),
    delta=DELTAS,
    controls=[
        mistakes.linear.ridge_doubled,
        mistakes.linear.penalty_root_dropped,
        mistakes.linear.lower_game_for_both,
        beta_ignores_dimension,
    ],
)
def test_pmvi_follows_the_slides(inputs, beta, one_hot, delta):
    """PMVI's values and strategies, RU and β equal a second transcription of the slides.

    It redoes the regression and the two Q tables, and solves each matrix game as a linear program.
    """
    case, features = inputs
    size = case.sizes
    features = ref.one_hot_features(size) if one_hot else features
    d = features.shape[-1]
    phi = features.reshape(-1, d)
    run = ref.pmvi(case.model, None if one_hot else features, beta)
    roots = np.zeros(size.cells)
    for h in range(size.horizon):
        counts = case.data.next_counts[h].sum(-1).ravel()
        inverse = np.linalg.inv(phi.T @ np.diag(counts) @ phi + np.eye(d))
        roots[h].flat = np.sqrt(np.diag(phi @ inverse @ phi.T))

        tables = []
        for values, sign in (run.lower, -1), (run.upper, 1):
            means = np.ravel([q_values(case, h, s, 0, values, 0) for s in range(size.states)])
            q = phi @ inverse @ phi.T @ (counts * means) + sign * beta * roots[h].ravel()
            tables.append(q.clip(0, size.horizon - h).reshape(size.states, *size.actions))
        for s, (lower, upper) in enumerate(zip(*tables, strict=True)):
            secured = (run.strategy[0][h, s] @ lower).min()
            conceded = (upper @ run.strategy[1][h, s]).max()
            yield equal([run.lower[h, s], secured], game_value(lower), tolerance=1e-5)
            yield equal([run.upper[h, s], conceded], game_value(upper), tolerance=1e-5)

    deviations = [one for j in (0, 1) for one in pure_deviations(size, case.strategy, j)]
    most = max((occupancy(case.game, one) * roots).sum() for one in deviations)
    computed = ref.relative_uncertainty(case.game, case.strategy, case.model, features)
    yield equal(computed, most, tolerance=1e-7)
    logs = math.log(2 * d * size.horizon * sample_range(case)[1] / delta)
    formula = 4 * d * size.horizon * math.sqrt(logs)
    yield equal(ref.pmvi_beta(d, size.horizon, case.samples, delta), formula)

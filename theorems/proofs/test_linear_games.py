"""PMVI's regression, its pessimism, and its theorem."""

from nashcheck.papers.theory.cui_du import zero_sum_gap
from nashcheck.papers.theory.pmvi import *
from nashcheck.proving.lemmas import *

# These two claims are about any features, so they have notation of their own. The meanings only
# show that the hypotheses can be met: by one-hot features, and by one sample.

Feature, _ = finite("feature", "d", lambda world: world.sizes.states * world.sizes.joint_actions)
Sample, _ = finite("sample", "K", lambda world: 1)
i, other = variables("i other", Feature)
[sample] = variables("sample", Sample)


@symbol("φ", State, Action, Feature)
def feature(world, s, a, i):
    return (s - 1) * world.sizes.joint_actions + a == i


@symbol("θ", Step, Feature)
def reward_weight(world, h, i):
    return world.game.rewards[h - 1, :, :, 0].ravel()[i - 1]


@symbol("μ", Step, Feature, State)
def measure(world, h, i, t):
    return world.game.transitions[h - 1, :, :, t - 1].ravel()[i - 1]


linear_rewards = All([h, s, a], r(1, h, s, a) == Sum(i, feature(s, a, i) * reward_weight(h, i)))
linear_moves = All([h, s, a, t], P(h, s, a, t) == Sum(i, feature(s, a, i) * measure(h, i, t)))
true_q = r(1, h, s, a) + PV(V(pi, 1, h + 1, t))
q_weight = reward_weight(h, i) + Sum(t, measure(h, i, t) * V(pi, 1, h + 1, t))
linear_q = statement(
    "pmvi-linear-q", true_q == Sum(i, feature(s, a, i) * q_weight), [linear_rewards, linear_moves]
)


@proof(
    linear_q,
    WORLDS,
    controls=[
        variant(
            "the reward's weights alone", true_q == Sum(i, feature(s, a, i) * reward_weight(h, i))
        )
    ],
)
def test_q_is_linear():
    """The weights, which depend on neither s nor a, are θ + Σ_t μ(t) V(t)."""
    moves = times(V(pi, 1, h + 1, t), suppose(linear_moves)).summed(t)
    return [suppose(linear_rewards), moves]


design = Symbol("φ", (Sample, Feature), meaning=lambda world, sample, i: i == 1)
target = Symbol("y", (Sample,), meaning=lambda *_: 2)(sample)
solution = Symbol("w", (Feature,), meaning=lambda world, i: i == 1)
rival = Symbol("w′", (Feature,))


def prediction(weights):
    return Sum(other, design(sample, other) * weights(other))


def objective(weights):
    return Sum(sample, (target - prediction(weights)) ** 2) + Sum(i, weights(i) ** 2)


def solves(ridge):
    """Λ w = Σ φ y, where Λ = Σ φ φᵀ + ridge · I."""
    gram = Sum(sample, design(sample, i) * design(sample, other))
    product = Sum(other, gram * solution(other)) + ridge * solution(i)
    return All(i, product == Sum(sample, design(sample, i) * target))


step = rival(i) - solution(i)
ridge = statement(
    "pmvi-ridge", objective(solution) + Sum(i, step**2) <= objective(rival), [solves(1)]
)


@proof(ridge, WORLDS, controls=[wrong("Λ without its I", normal_equations=solves(0))])
def test_ridge_has_a_closed_form(normal_equations=solves(1)):
    """Any other weights cost more, by at least their squared distance."""
    change = prediction(rival) - prediction(solution)
    square = have(u**2 >= 0)(u=change)
    return [times(step, suppose(normal_equations)).summed(i), square.summed(sample)]


@proof(
    decomposition,
    WORLDS,
    controls=[
        variant("no residuals", any_V(1, s1) - V(pi, 1, 1, s1) == Sum(h, along(pi, difference)))
    ],
)
def test_value_difference_is_decomposed():
    """The difference obeys a Bellman equation, which is then unrolled along π."""
    excess = any_V(h, s) - V(pi, 1, h, s)
    return unrolled(pi, excess, difference - E(here, residual), suppose(is_mean_of_Q), bellman(j=1))


@proof(
    sketch_ne,
    WORLDS,
    controls=[
        variant("the inequality as printed", V(pi, 1, 1, s1) <= V(deviate(pi, 1, rho), 1, 1, s1))
    ],
)
def test_no_deviation_beats_an_equilibrium():
    """If the Gap is 0, then so is the first player's share of it."""
    own = each_term(j, at_start(best(pi, j, h, s) - V(pi, j, h, s)), each_gains)
    return [no_deviation_beats_best()(j=1, h=1, s=s1), own(j=1), gap, suppose(Gap(pi) <= 0)]


def in_range(value, stage, replier, q, values):
    mix = swap(played, replier, pure(arg(stage(played))))
    means = [over_actions(mix, have(side)) for side in (q >= 0, q <= left)]
    return stays_in_range(value, values, extreme(stage(played)), means)


lower_range = in_range(pmvi_lower(h, s), worst_case, 2, Q_lower, pmvi_lower_is)
upper_range = in_range(pmvi_upper(h, s), best_case, 1, Q_upper, pmvi_upper_is)
lower_target = r(1, h, s, a) + PV(pmvi_lower(h + 1, t))
upper_target = r(1, h, s, a) + PV(pmvi_upper(h + 1, t))


def cell_by_cell(inequality, event=event_E):
    """On E, Q̲ lies at most 2 Γ below its true target, and Q̄ at most 2 Γ above."""
    targets = [
        q_range(1, pmvi_lower(h + 1, t), lower_range(s=t)),
        q_range(1, pmvi_upper(h + 1, t), upper_range(s=t)),
    ]
    return have(inequality, targets, suppose(event))


@proof(
    pessimism, WORLDS, controls=[wrong("errors of twice the penalty", event=covered_by(2 * Gamma))]
)
def test_pmvi_encloses_its_guarantees(event=event_E):
    """Q̲ is at most its true target in every cell, and a backup is monotone."""

    def by_induction(inequality, values, stage, truth, replier, cells):
        steps = Induction(inequality, on=h, for_all=s)
        mix = reply(played, replier)
        at_reply = [
            extreme(stage(played)),
            over_actions(mix, cell_by_cell(cells, event)),
            one_step_on(mix, steps.hypothesis(s=t)),
        ]
        step = [values, extreme(truth), [one(c=arg(truth)) for one in at_reply]]
        return steps.conclude(base=values, step=step)

    below = by_induction(
        pmvi_lower(h, s) <= guaranteed(pmvi, h, s),
        values=[pmvi_lower_is, worst_bellman(pi=pmvi)],
        stage=worst_case,
        truth=substitute(worst_backup, {pi: pmvi}),
        replier=2,
        cells=Q_lower <= lower_target,
    )
    above = by_induction(
        best(pmvi, 1, h, s) <= pmvi_upper(h, s),
        values=[pmvi_upper_is, best_bellman(pi=pmvi, j=1)],
        stage=best_case,
        truth=substitute(best_backup, {pi: pmvi, j: 1}),
        replier=1,
        cells=upper_target <= Q_upper,
    )
    return [below, above]


@proof(theorem, WORLDS, controls=[variant("2 β RU", fails(suboptimality(2)) <= delta)])
def test_pmvi_suboptimality():
    """On E each of the two values is within 2 β R_j of the equilibrium's."""

    def by_induction(shortfall, values, stage, truth, replier, cells):
        cost = most(spreads, pi, replier, h, s)
        steps = Induction(shortfall <= 2 * beta * cost + left * eps_opt, on=h, for_all=s)
        action = arg(stage(here))
        mix = swap(here, replier, pure(action))
        totals = [most_bellman(g=spreads, j=replier), two_players]
        greatest = extreme(substitute(most_backup, {g: spreads, j: replier}))(c=action)
        one_step = E(mix, spread(h, s, a) + PV(following(cost)))
        costs = have(one_step <= cost, totals, greatest, spreads_are(x=mix))
        step = [
            [values, equilibria(x=here), extreme(stage(here)), extreme(truth)(c=action)],
            over_actions(mix, cell_by_cell(cells)),
            one_step_on(mix, steps.hypothesis(s=t)),
            times(2 * beta, costs, penalty_is_positive),
        ]
        base = [values, times(beta, have(finally_zero(cost), totals))]
        return steps.conclude(base=base, step=step)(h=1, s=s1)

    below = by_induction(
        guaranteed(pi, h, s) - pmvi_lower(h, s),
        values=[pmvi_lower_is, worst_bellman],
        stage=worst_case,
        truth=worst_backup,
        replier=2,
        cells=lower_target - 2 * Gamma <= Q_lower,
    )
    above = by_induction(
        pmvi_upper(h, s) - best(pi, 1, h, s),
        values=[pmvi_upper_is, best_bellman(j=1)],
        stage=best_case,
        truth=substitute(best_backup, {j: 1}),
        replier=1,
        cells=Q_upper <= upper_target + 2 * Gamma,
    )
    bound = have(
        inner(suboptimality(4)),
        [below, above, pessimism(h=1, s=s1), zero_sum_gap, zero_sum_gap(pi=pmvi)],
        [times(beta, have(one <= RU(pi), RU_is), penalty_is_positive) for one in (R1, R2)],
    )
    return [beta_is_enough, is_likelier(event_E, bound.for_all(pi))]

"""The statements of Cui & Du that have a proof, to be read beside the paper's.

A variable that is not bound stands for any value. "With probability 1 − δ" is `fails(…) <= delta`.
Where θ appears, the paper's statement is the case θ = 1 (see `covers`).
"""

from nashcheck.papers.theory.coverage import *
from nashcheck.papers.theory.covering import *
from nashcheck.proving.known import floor, log, power
from reference_impl import FULL
from reference_impl.guarantees import sbmm_term, sbsm_term

# Convexity


def is_convex(f: Term) -> Term:
    """That f, a term in the mix x, is convex in player j's part of x."""
    ends = [substitute(f, {x: swap(x, j, one)}) for one in (y, z)]
    middle = substitute(f, {x: swap(x, j, blend(share, y, z))})
    return middle <= share * ends[0] + (1 - share) * ends[1]


stage_lower = pessimistic(x, 1, sbmm_lower(h + 1, t))
stage_upper = optimistic(x, 1, sbmm_upper(h + 1, t))

lemma_4 = statement("cd-lemma-4", is_convex(b(h, s, x)), [is_share])
prop_2 = statement("cd-prop-2", is_convex(-stage_lower) & is_convex(stage_upper), [is_share])
vertex = statement(
    "cd-vertex",
    (
        Min(c, substitute(stage_lower, {x: reply(x, j)}))
        <= substitute(stage_lower, {x: swap(x, j, y)})
    )
    & (
        substitute(stage_upper, {x: swap(x, j, y)})
        <= Max(c, substitute(stage_upper, {x: reply(x, j)}))
    ),
)

_no_deviation_is_better = upper(deviation, j, h, s) <= best_upper(pi, j, h, s)
is_best_deviation = All([h, s], upper(deviation, j, h, s) == best_upper(pi, j, h, s))
lemma_17 = statement("cd-lemma-17", _no_deviation_is_better & Exists(rho, is_best_deviation))
prop_4 = statement("cd-prop-4", lemma_17.formula)

# Zero-sum games

zero_sum_gap = statement(
    "cd-zero-sum-gap", Gap(pi) == best(pi, 1, 1, s1) - guaranteed(pi, 1, s1), [zero_sum]
)

lemma_7 = statement(
    "cd-lemma-7",
    implies(
        allowed(1, h, s, x),
        pessimistic(reply(x, 2), 1, sbmm_lower(h + 1, t))
        <= backup(reply(x, 2), 1, sbmm_lower(h + 1, t)),
    )
    & implies(
        allowed(2, h, s, x),
        optimistic(reply(x, 1), 1, sbmm_upper(h + 1, t))
        >= backup(reply(x, 1), 1, sbmm_upper(h + 1, t)),
    ),
    [zero_sum, G()],
)
lemma_8 = statement(
    "cd-lemma-8",
    (sbmm_lower(h, s) <= guaranteed(sbmm, h, s)) & (sbmm_upper(h, s) >= best(sbmm, 1, h, s)),
    [zero_sum, G()],
)

# ν̲(μ) and μ̄(ν): the replies to π that the estimates take to be best.
worst_reply, picks_worst = picking("ν̲", arg(worst_case(here)))
best_reply, picks_best = picking("μ̄", arg(best_case(here)))

_first_regret = guaranteed(pi, 1, s1) - guaranteed(sbmm, 1, s1)
_second_regret = best(sbmm, 1, 1, s1) - best(pi, 1, 1, s1)
lemma_9 = statement(
    "cd-lemma-9",
    (_first_regret <= U0(deviate(pi, 2, worst_reply)) + H * eps_opt)
    & (_second_regret <= U0(deviate(pi, 1, best_reply)) + H * eps_opt)
    & (_first_regret <= U(2, pi) + H * eps_opt)
    & (_second_regret <= U(1, pi) + H * eps_opt),
    [zero_sum, is_fraction, G(theta), member(pi)],
    corrected=True,
)


def sbmm_guarantee(part: Term | float) -> Term:
    return Gap(sbmm) <= Gap(pi) + U(1, pi, part) + U(2, pi, part) + 2 * H * eps_opt


prop_7 = statement(
    "cd-prop-7", sbmm_guarantee(theta), [zero_sum, is_fraction, G(theta), member(pi)]
)

# General-sum games

lemma_20 = statement(
    "cd-lemma-20",
    between(lower(pi, j, h, s), V(pi, j, h, s), upper(pi, j, h, s)),
    [G_marl(), member(pi)],
)
lemma_21 = statement(
    "cd-lemma-21",
    (Gap(pi) <= surrogate(pi)) & implies(sbsm_is_exact, Gap(sbsm) <= surrogate(pi)),
    [G_plus(), member(pi)],
    corrected=True,
)
lemma_22 = statement(
    "cd-lemma-22",
    (lower(pi, j, 1, s1) >= V(pi, j, 1, s1) - U0(pi))
    & (upper(pi, j, 1, s1) <= V(pi, j, 1, s1) + U0(pi)),
    [is_fraction, G_marl(theta), member(pi)],
)


def sbsm_guarantee(part: Term | float) -> Term:
    return Gap(pi) + Sum(j, U(j, pi, part)) + m * U0(pi, part)


lemma_23 = statement(
    "cd-lemma-23",
    surrogate(pi) <= sbsm_guarantee(theta),
    [is_fraction, G_plus(theta), member(pi)],
    corrected=True,
)

# Coverage. The deviation is (ρ_j, π_−j), for any player j and any strategy ρ.

X = sqrt(S * L * C_hat(pi) * iota / n)
Y = S * sqrt(C_hat(pi) * L * iota / n)


def _sharp_and_printed(root: Term) -> Term:
    printed = implies((log(2) <= L) & (n >= 2), mean_bonus <= 2 * H * root)
    return (mean_bonus <= H * root + last_term) & printed


lemma_10 = statement("cd-lemma-10", _sharp_and_printed(X), [zero_sum, covered(pi)], corrected=True)
lemma_24 = statement(
    "cd-lemma-24", _sharp_and_printed(Y), [general_sum, covered(pi)], corrected=True
)
lemma_25 = statement("cd-lemma-25", mean_unseen == 0, [covered(pi)])
lemma_11 = statement("cd-lemma-11", mean_unseen == 0, [zero_sum, covered(pi)])
_each_of_two = (1 + theta) * H * (H * X + last_term)
lemma_12 = statement(
    "cd-lemma-12",
    (U(1, pi) + U(2, pi) <= 2 * _each_of_two) & (U0(deviation) <= _each_of_two),
    [zero_sum, is_fraction, covered(pi)],
    corrected=True,
)
_each_player = (1 + theta) * H * (H * Y + last_term)
lemma_26 = statement(
    "cd-lemma-26",
    (U0(deviation) <= _each_player) & (U(j, pi) <= _each_player),
    [general_sum, is_fraction, covered(pi)],
    corrected=True,
)

log_cells = log(S * J * H / delta)
count_slack = sqrt(2 * log_cells / (n * p_min))
counts_are_close = All([h, s, a], visits >= (1 - count_slack) * n * law)
burn_in = n >= 8 * log_cells / p_min


def coefficients_within(factor: int) -> Term:
    return All(pi, implies(C_is_finite(pi), covered(pi) & (C_hat(pi) <= factor * C(pi))))


coefficients_are_close = coefficients_within(2)
_as_printed = fails(counts_are_close & implies(burn_in, coefficients_are_close)) <= delta
# Theorems 2 and 4 share δ with another event, and so need these too.
_likelier = (fails(coefficients_within(3)) <= 2 * delta / 3) & (
    fails(coefficients_within(4)) <= delta / 2
)
lemma_27 = statement("cd-lemma-27", _as_printed & implies(burn_in, _likelier), [iid])
lemma_13 = statement("cd-lemma-13", _as_printed, [zero_sum, iid])
prop_1 = statement("cd-prop-1", fails(coefficients_are_close) <= delta, [iid, burn_in])

counts_are_large = All([h, s, a], where(visits >= 1, visits, 1) >= n * law / iota)
lemma_14 = statement("cd-lemma-14", fails(counts_are_large) <= delta / 2, [zero_sum, iid])
Z = sqrt(S * L * C(pi) * iota**2 / n)


def _on_lemma_14s_event(over: list[Term], formula: Term) -> Term:
    """That the formula holds on that event, and so everywhere with probability 1 − δ."""
    return implies(counts_are_large, formula) & implies(iid, fails(All(over, formula)) <= delta)


small_bonus = implies(
    C_is_finite(pi), (mean_bonus <= 2 * H * Z) & (mean_bonus <= H * Z + last_term)
)
lemma_15 = statement(
    "cd-lemma-15",
    _on_lemma_14s_event([pi, j, rho, h], small_bonus),
    [zero_sum, log(2) <= L],
    corrected=True,
)

# J/A_j is the other player's number of actions: A if the second deviates, and B if the first.
[exponent] = variables("exponent")
is_exponent = between(0, exponent, 1)
small_mass = implies(
    C_is_finite(pi) & is_pure(rho) & is_exponent,
    (mean_unseen <= power(S * (J / A(j)) * C(pi) * iota / n, exponent))
    & implies(is_pure(pi), mean_unseen <= power(S * C(pi) * iota / n, exponent)),
)
lemma_16 = statement(
    "cd-lemma-16", _on_lemma_14s_event([pi, j, rho, h, exponent], small_mass), [zero_sum]
)

# The covering number, and what a step to the net changes

lemma_2 = statement("cd-lemma-2", m * log(class_size) + log(S * H) >= L, [is_listed])
cover_finite = statement("cd-cover-finite", lemma_2.formula, [is_listed], corrected=True)

[eps] = variables("eps")

# Lemma 28 is about the simplex of player j, whose actions are the first A_j. A word gives each
# of them a whole number below K = ⌊3 A/ε⌋, and the net is the mixes that words stand for.
Word = Sort("word")
[word] = variables("word", Word)
digit = Symbol("digit", (Word, Action))(word, a)
words = Symbol("words", (Player, REAL))(j, eps)
owned = where(a <= A(j), 1, 0)
levels = floor(3 * A(j) / eps)
net_mix = digit / levels + (1 - Sum(a, owned * digit / levels)) / A(j)
any_mix = Symbol("any_mix", (Action,))(a)


def is_mix(weights: Term) -> Term:
    return All(a, weights >= 0) & (Sum(a, owned * weights) == 1)


is_word = Symbol("is_word", (Player, REAL, Word), BOOL)(j, eps, word)
is_near = is_word & is_mix(net_mix) & (Sum(a, owned * abs(any_mix - net_mix)) <= eps)
net_bound = A(j) * log(3 * A(j) / eps)
lemma_28 = statement(
    "cd-lemma-28",
    implies(is_mix(any_mix), Exists(word, is_near)) & (log(words) <= net_bound),
    [eps > 0, eps <= 3 * A(j)],
    corrected=True,
)

full_cover = log_of_definition_1(words)
full_formula = Symbol(
    "FULL.log_size", (REAL,), meaning=lambda world, eps: FULL.log_size(world.sizes, eps)
)
full_formula_is = definition(
    "The reference's log N(Π) for the full class",
    full_formula(eps) == log(S * H) + Sum(j, net_bound),
    [eps > 0],
)
lemma_1 = statement(
    "cd-lemma-1",
    (full_cover <= log(S * H) + Sum(j, net_bound)) & (full_cover <= full_formula(eps)),
    [eps > 0, eps <= 1],
)
# A net of the whole simplex covers any class.
cover_sum = statement("cd-cover-sum", lemma_1.formula.parts[0], lemma_1.hypotheses)

are_close = All(j, distance(j, x, y) <= eps)

# Any function of the joint action, any set K of joint actions, and any counts.
f = Symbol("f", (Action,), meaning=lambda world, a: (-1) ** a)
in_K = Symbol("in_K", (Action,), BOOL, lambda world, a: a > 1)
any_count = Symbol("n′", (Action,), meaning=lambda world, a: a)
any_weight = where(in_K(a), 1 / any_count(a), 0)

lemma_29 = statement(
    "cd-lemma-29", abs(E(x, f(a)) - E(y, f(a))) <= m * eps * H, [are_close, All(a, abs(f(a)) <= H)]
)
root_change = abs(sqrt(Sum(a, any_weight * p(x, a) ** 2)) - sqrt(Sum(a, any_weight * p(y, a) ** 2)))
lemma_30 = statement(
    "cd-lemma-30", root_change <= sqrt(2 * m * eps), [are_close, All(a, any_count(a) >= 1)]
)

# Concentration

sbmm_ahead = [sbmm_lower(h + 1, t), sbmm_upper(h + 1, t)]
sbsm_ahead = [lower(pi, j, h + 1, t), upper(pi, j, h + 1, t)]


def both_within(player: Term | int, values: list[Term], events: int) -> Term:
    radius = H * sqrt(2 * W(x) * log(events / delta))
    first, second = (abs(err(x, player, one)) <= radius for one in values)
    return first & second


lemma_5 = statement(
    "cd-lemma-5", fails(both_within(1, sbmm_ahead, 2)) <= delta, [zero_sum, independent]
)
lemma_18 = statement("cd-lemma-18", fails(both_within(j, sbsm_ahead, 4)) <= delta, [independent])

with_net = [independent, is_net, is_large]
lemma_6 = statement(
    "cd-lemma-6",
    (fails(G()) <= delta) & (fails(G(0.5)) <= delta / 2),
    [zero_sum, *with_net],
    corrected=True,
)
lemma_19 = statement(
    "cd-lemma-19",
    (fails(G_marl()) <= delta) & (fails(G_plus()) <= delta) & (fails(G_plus(0.5)) <= delta / 4),
    [general_sum, *with_net],
    corrected=True,
)

# The theorems. A bound by a minimum over Π is a bound by every member, and one with an infinite
# coefficient says nothing. The terms of Theorems 1 and 3 are the reference's own expressions, and
# each statement adds that this expression is the printed one.


def for_members(inequality: Term, *conditions: Term) -> Term:
    for condition in (*conditions, member(pi)):
        inequality = implies(condition, inequality)
    return All(pi, inequality)


with_any_class = [independent, is_net, is_large | is_single]

prop_3 = statement(
    "cd-prop-3",
    fails(for_members(sbmm_guarantee(1))) <= delta,
    [zero_sum, *with_any_class],
    corrected=True,
)
prop_5 = statement(
    "cd-prop-5",
    fails(for_members(Gap(sbsm) <= sbsm_guarantee(1))) <= delta,
    [general_sum, sbsm_is_exact, *with_any_class],
    corrected=True,
)

surrogate_is_a_bound = statement(
    "nc-surrogate",
    fails(for_members(Gap(pi) <= surrogate(pi))) <= delta,
    [general_sum, *with_net],
)

theorem_1_term = sbmm_term(H, S, L, C_hat(pi), iota, n)
theorem_1_event = for_members(Gap(sbmm) <= Gap(pi) + theorem_1_term + 2 * H * eps_opt, covered(pi))
theorem_1 = statement(
    "cd-theorem-1",
    (fails(theorem_1_event) <= delta) & (theorem_1_term == 4 * H**2 * X),
    [zero_sum, *with_any_class],
)
theorem_5 = statement("cd-theorem-5", theorem_1.formula, theorem_1.hypotheses, corrected=True)

theorem_3_term = sbsm_term(m, H, S, L, C_hat(pi), iota, n)
theorem_3_event = for_members(Gap(sbsm) <= Gap(pi) + theorem_3_term, covered(pi))
theorem_3 = statement(
    "cd-theorem-3",
    (fails(theorem_3_event) <= delta) & (theorem_3_term == 4 * m * H**2 * Y),
    [general_sum, sbsm_is_exact, *with_any_class],
)
theorem_7 = statement("cd-theorem-7", theorem_3.formula, theorem_3.hypotheses)

theorem_4_term = 4 * m * H**2 * S * sqrt(2 * C(pi) * L * iota / n)
theorem_4_event = for_members(Gap(sbsm) <= Gap(pi) + theorem_4_term, C_is_finite(pi))
theorem_8 = statement(
    "cd-theorem-8",
    fails(theorem_4_event) <= delta,
    [general_sum, sbsm_is_exact, iid, burn_in, *with_any_class],
)
theorem_4 = statement("cd-theorem-4", theorem_8.formula, theorem_8.hypotheses)


def sbmm_within(term: Term) -> Term:
    return Gap(sbmm) <= Gap(pi) + term + 2 * H * eps_opt


# J/A_2 + J/A_1 is A + B. Theorem 6's correction is the case ε_opt = 0.
unseen_term = H**2 * S * (J / A(2) + J / A(1)) * C(pi) * iota / n
first_part = sbmm_within(4 * H**2 * Z + unseen_term)
both_parts = first_part & sbmm_within(8 * H**2 * Z)
theorem_6 = statement(
    "cd-theorem-6",
    (fails(for_members(first_part, C_is_finite(pi))) <= delta)
    & implies(burn_in, fails(for_members(both_parts, C_is_finite(pi))) <= delta),
    [zero_sum, iid, *with_any_class],
    corrected=True,
)
theorem_2 = statement("cd-theorem-2", theorem_6.formula, theorem_6.hypotheses, corrected=True)

"""`Cells`, `likely` and `hence` derive what the manual says, and no more."""

import pytest

from nashcheck.proving import (
    All,
    Cells,
    Dataset,
    Max,
    Pr,
    Sampling,
    Sum,
    Symbol,
    arg,
    between,
    event_of,
    finite,
    have,
    hence,
    implies,
    likely,
    sqrt,
    substitute,
    suppose,
    variables,
    where,
)
from nashcheck.proving.core.rules import RuleError, history
from nashcheck.proving.core.solver import EFFORT, decide
from nashcheck.proving.known import exp, log, log_increases
from nashcheck.proving.lemmas import mean_in_range, root_increases

Arm, K = finite("arm", "K")
Prize, _ = finite("prize", "M")
[a], [t] = variables("a", Arm), variables("t", Prize)
[i] = variables("i", finite("sample", "N")[0])
tau, x, y = variables("tau x y")
P, worth = Symbol("P", (Arm, Prize)), Symbol("worth", (Prize,))

data = Dataset(i)
pulled, won = data.field("pulled", sort=Arm), data.field("won", sort=Prize)
cell = Cells(Sampling(data, "tuples", [pulled], laws={won == t: P(pulled, t)}), a)
setting = suppose(All([a, t], between(2, worth(t), 5) & (P(a, t) >= 0) & (Sum(t, P(a, t)) == 1)))
reasons = setting, mean_in_range(t, P(a, t), worth(t), 2, 5, setting), suppose(tau >= 0)

n, m, Z = cell.count, cell.others, worth(won)
mean = Sum(t, P(a, t) * worth(t))
average = Sum(i, where(pulled == a, 1, 0) * Z) / n
true_variance = Sum(t, P(a, t) * (worth(t) - mean) ** 2)
variance = Sum(i, where(pulled == a, 1, 0) * Z**2) / n - average**2


def follows(theorem):
    steps = (one for one in history(theorem) if one.is_step)
    found = [decide(tuple(it.formula for it in one.premises), one.formula) for one in steps]
    return all(one.outcome == "proved" and one.effort < EFFORT for one in found)


@pytest.mark.parametrize(
    ("bound", "fewest", "radius", "tails"),
    [
        (cell.hoeffding, 1, 3 * sqrt(tau / (2 * n)), 2),
        (cell.bernstein, 1, sqrt(2 * true_variance * tau / n) + tau / n, 2),
        (cell.empirical_bernstein, 2, sqrt(variance) * sqrt(2 * tau / m) + 7 * tau / m, 4),
    ],
    ids=["hoeffding", "bernstein", "empirical bernstein"],
)
def test_a_cells_bound_has_the_textbook_radius_and_needs_its_range(bound, fewest, radius, tails):
    misses = Pr(data.D, ~implies(n >= fewest, abs(mean - average) <= radius))
    tail = bound(Z, 2, 5, tau, reasons)
    assert follows(have(misses <= tails / exp(tau), tail))
    assert not follows(have(misses <= (tails - 1) / exp(tau), tail))
    assert not follows(bound(Z, 2, 4, tau, reasons))


def test_a_union_over_the_arms_pays_for_each():
    tail = cell.hoeffding(Z, 2, 5, tau, setting)
    everywhere = All(a, event_of(tail))
    union = likely(everywhere, tail)
    assert follows(have(Pr(data.D, ~everywhere) <= 2 * K / exp(tau), union))
    assert not follows(have(Pr(data.D, ~everywhere) <= 2 / exp(tau), union))


def test_an_arm_that_the_data_chose_is_not_covered_by_one_arms_bound():
    tail = cell.hoeffding(Z, 2, 5, tau, setting)
    best = substitute(event_of(tail), {a: arg(Max(a, average))})
    assert not follows(likely(best, tail))


def test_a_theorem_that_is_no_tail_bound_is_refused():
    with pytest.raises(RuleError, match="a tail bound has the form"):
        likely(n >= 0, cell.count_is_whole)


def test_hence_finds_instances_that_have_lacks():
    goals = [
        (worth(won) + worth(arg(Max(t, worth(t)))) <= 10, setting),
        (log(2) <= log(3 + abs(x)), log_increases),
        (All(x, sqrt(x) <= sqrt(x + abs(y))), root_increases),
    ]
    for goal, reason in goals:
        assert follows(hence(goal, reason))
        assert not follows(have(goal, reason))
    assert not follows(hence(log(3) <= log(2), log_increases))

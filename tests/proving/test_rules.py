"""The trusted part: what the rules refuse, and which algebra needs no step."""

import pytest

from nashcheck.proving import (
    All,
    Exists,
    Induction,
    Max,
    Min,
    Pr,
    Product,
    Sort,
    Sum,
    Symbol,
    finite,
    have,
    implies,
    named,
    sqrt,
    substitute,
    suppose,
    variables,
    written_out,
)
from nashcheck.proving.core.rules import RuleError, history
from nashcheck.proving.core.solver import decide
from tests.proving.models import Model

Step, H = finite("step", "H")
State, S = finite("state", "S")
h, k = variables("h k", Step)
s, t = variables("s t", State)
x, y = variables("x y")

f = Symbol("f", (Step,))
g = Symbol("g", (Step, Step))
p = Symbol("p", (Step, State))


def follows(theorem):
    steps = (one for one in history(theorem) if one.is_step)
    answers = [decide(tuple(one.formula for one in step.premises), step.formula) for step in steps]
    return all(answer.outcome == "proved" for answer in answers)


@pytest.mark.parametrize(
    "formula",
    [
        Sum(h, 2 * f(h) + x) == 2 * Sum(k, f(k)) + H * x,
        Sum(h, Sum(k, g(h, k))) == Sum(k, Sum(h, g(h, k))),
        Sum(h, f(h) * Sum(s, p(h, s))) == Sum(s, Sum(k, p(k, s) * f(k))),
        Sum(h, f(h)) ** 2 == Sum([h, k], f(h) * f(k)),
        implies(s == t, Sum(h, p(h, s)) == Sum(h, p(h, t))),
        (x / 0 == 0) & (sqrt(-1) == 0),
    ],
    ids=str,
)
def test_algebra_needs_no_reason(formula):
    assert follows(have(formula))


@pytest.mark.parametrize(
    "formula",
    [
        Sum(h, f(h)) ** 2 == Sum(h, f(h) ** 2),
        Sum(h, g(h, k)) == Sum(h, g(k, h)),
        Sum([h, k], g(h, k)) == H * Sum(h, g(h, h)),
        Sum(h, Max(k, g(h, k))) == Max(k, Sum(h, g(h, k))),
        Sum(h, Max(k, g(h, k))) == Sum(h, Max(k, g(k, h))),
        Max(h, f(h)) == Min(h, f(h)),
        Sum(h, 1) == Sum(s, 1),
        implies(All(h, Exists(k, g(h, k) > 0)), Exists(k, All(h, g(h, k) > 0))),
        x / x == 1,
        sqrt(x) ** 2 == x,
        H >= 2,
    ],
    ids=str,
)
def test_false_algebra_does_not_follow(formula):
    assert not follows(have(formula))


def test_an_instance_outside_its_sort_says_nothing():
    positive = suppose(All(h, f(h) > 0))
    assert follows(have(f(H) > 0, positive(h=H)))
    assert not follows(have(f(H + 1) > 0, positive(h=H + 1)))
    assert not follows(have(f(h + 1) > 0, positive(h=h + 1)))
    for other in (x, s, 1.5, h / 2):
        with pytest.raises(RuleError, match="is a step"):
            positive(h=other)


def test_an_instance_changes_the_hypotheses_too():
    [hypothesis] = suppose(x > 0)(x=y).hypotheses
    assert hypothesis is (y > 0)


def test_only_an_asserted_all_is_opened():
    for formula in (~All(h, f(h) > 0), implies(All(h, f(h) > 0), x > 0)):
        assert suppose(formula).formula is formula


@pytest.mark.parametrize(
    "use",
    [
        lambda: suppose(f(h) <= 0).summed(h),
        lambda: suppose(f(h) <= 0).for_all(h),
        lambda: suppose(implies(x > 0, x > 1)).in_probability(x),
        lambda: Induction(f(h) <= 0, on=h).conclude([], suppose(f(h) <= 0)),
        lambda: Induction(p(h, s) <= 0, on=h, for_all=s).conclude(suppose(s == 1), []),
    ],
)
def test_a_variable_of_a_hypothesis_is_not_arbitrary(use):
    with pytest.raises(RuleError, match="not arbitrary"):
        use()


def test_induction_needs_its_base_and_its_step():
    last = suppose(f(H + 1) == 0)
    falls = suppose(All(h, f(h) <= f(h + 1)))
    steps = Induction(f(h) <= 0, on=h)
    whole = steps.conclude(last, [falls, steps.hypothesis])
    assert follows(whole)
    assert set(whole.hypotheses) == {*last.hypotheses, *falls.hypotheses}
    assert not follows(steps.conclude([], [falls, steps.hypothesis]))
    assert not follows(steps.conclude(last, steps.hypothesis))


def test_the_induction_hypothesis_cannot_be_moved_to_this_step():
    steps = Induction(f(h) <= 0, on=h)
    with pytest.raises(RuleError, match="not arbitrary"):
        steps.conclude([], steps.hypothesis(h=h - 1))


def test_a_short_sum_is_written_out():
    theorem = written_out(s, p(h, s), 2)
    assert follows(theorem)
    assert all(Model(seed).bears_out(theorem) for seed in range(10))


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda: 0 <= x <= 1, "between"),
        (lambda: f(s), "f takes"),
        (lambda: Sum(x, x), "finite"),
        (lambda: All(h + 1, x > 0), "not a variable"),
        (lambda: Pr([x, y], x < y), "not a variable"),
        (lambda: x & y, "not a formula"),
        (lambda: variables("a", Sort("thing"))[0] + 1, "number is needed"),
        (lambda: x**0.5, "whole number"),
        (lambda: Sort("earlier step", size=H - 1), "may be 0"),
    ],
)
def test_a_malformed_formula_is_refused(write, message):
    with pytest.raises(TypeError, match=message):
        write()


def test_formulas_print_with_the_brackets_that_they_need():
    assert str((x - (y + 1)) * x / (2 * y)) == "(x − (y + 1))·x/(2·y)"
    assert str(x / (1 / y)) != str(x / 1 / y)
    assert str(implies(implies(x > 0, y > 0), ~(x == y))) == "(0 < x ⇒ 0 < y) ⇒ not(x = y)"
    assert str(Exists([h, k], g(h, k) > 0) & (x < 1)) == "(∃h,k: 0 < g(h, k)) and x < 1"
    assert str(~All(h, f(h) > 0)) == "not(∀h: 0 < f(h))"
    assert str(x * Product(h, f(h) + 1)) == "x·Π_h[f(h) + 1]"
    assert str(substitute(2 * named("pen", f(h) + x), {h: h + 1})) == "2·pen(h + 1, x)"
    assert str(All(h, f(h) ** 2 <= 1) & (x < 1)) == "(∀h: f(h)² ≤ 1) and x < 1"


def test_the_solver_knows_that_a_finite_sort_has_whole_numbers():
    sort, size = finite("stage", "T")
    one, other = variables("one other", sort)
    assert follows(have(implies(one < size, one + 1 <= size)))
    assert follows(have((one <= other) | (other + 1 <= one)))
    assert follows(have(implies(2 * one < 2 * other + 1, one <= other)))
    assert not follows(have(implies(one < size, one + 2 <= size)))

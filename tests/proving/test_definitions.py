"""A definition that could be false is refused, and the facts about exp and log are true."""

from fractions import Fraction

import mpmath
import pytest

from nashcheck.proving import (
    All,
    Max,
    Sort,
    Sum,
    Symbol,
    Tables,
    Tuples,
    arg,
    choose,
    define,
    finite,
    named,
    recursion,
    saddle_point,
    substitute,
    unfold,
    variables,
)
from nashcheck.proving.core import library
from nashcheck.proving.core.library import exp, log, whole
from nashcheck.proving.core.rules import RuleError
from nashcheck.proving.core.terms import as_term
from tests.proving.models import Model

Step, H = finite("step", "H")
State, S = finite("state", "S")
h, k = variables("h k", Step)
s, t = variables("s t", State)
[x] = variables("x")
p = Symbol("p", (Step, State))


def as_a_size(V):
    [index] = variables("index", Sort("index", size=whole(V(1))))
    return Sum(index, 1) + 1


def as_a_condition(V):
    tables = Tables("table", "at", [State], such_that=lambda at: at(1) == V(1))
    [table] = variables("table", tables.sort)
    return Max(table, tables.entry(table, 1)) + 1


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda V: V(h) + 1, "only at h \\+ 1"),
        (lambda V: V(1) + 1, "only at h \\+ 1"),
        (lambda V: Sum(h, V(h + 1)) + 1, "only at h \\+ 1"),
        (lambda V: named("same", V(h)) + 1, "only at h \\+ 1"),
        (lambda V: V(h + 1) + x, "must also take x"),
        (lambda V: define("same", [h], V(h))(h) + 1, "V is not defined yet"),
        (lambda V: choose("more", [h], x, x > V(h))(h), "V is not defined yet"),
        (lambda V: recursion("W", [h], h, lambda W: V(h))(h) + 1, "V is not defined yet"),
        (as_a_size, "V is not defined yet"),
        (as_a_condition, "V is not defined yet"),
    ],
)
def test_a_recursion_cannot_reach_its_own_step(step, message):
    with pytest.raises(RuleError, match=message):
        recursion("V", [h], h, step)


def test_a_finished_recursion_can_be_built_on():
    V = recursion("V", [h], h, lambda V: V(h + 1) + define("one", [], as_term(1))())
    assert str(unfold(define("W", [h], V(h))(k)).formula) == "W(k) = V(k)"


rules = Tables("rule", "at", [Step], State)
tuples = Tuples("tuple", "part", ("N", None), h, s, S)
[rule], [one] = variables("rule", rules.sort), variables("one", tuples.sort)
beyond = Tables("path", "at", [Step], Step, such_that=lambda at: at(H + 1) == H + 1)
[path] = variables("path", beyond.sort)
rule_for = Symbol("rule_for", (Step,), rules.sort)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda: define("c", [], x), "must also take x"),
        (lambda: define("c", [x, x], x), "distinct variables"),
        (lambda: choose("c", [], s, p(h, s) > 0), "must also take h"),
        (lambda: choose("c", [s], s, s > 1), "distinct variables"),
        (lambda: recursion("V", [x], x, lambda V: x), "finite sort"),
        (lambda: recursion("V", [h], h, lambda V: V(h + 1), start=h), "not occur in h"),
        (lambda: saddle_point(("μ", "ν"), [], s, s, p(1, s)), "distinct variables"),
        (lambda: saddle_point(("μ", "ν"), [], s, t, p(h, s)), "must also take h"),
        (lambda: saddle_point(("μ", "ν"), [], s, x, x), "finite sort"),
        (lambda: Tables("t", "at", [Step], such_that=lambda at: at(h) > 0), "not depend on h"),
        (lambda: rules.define("r", [], [h], x), "is no rule"),
        (lambda: rules.define("r", [], [h], s), "must also take s"),
        (lambda: rules.membership(rule_for(h), [h], s), "h would be captured"),
        (lambda: rules.equality(rule, rule_for(h), [h]), "h would be captured"),
        (lambda: rules.equality(rule, rule, [s]), "is no rule"),
        (lambda: beyond.membership(path, [h], h), "may lie outside the table"),
        (lambda: Tuples("t", "part", ("N", None), h, s, S - 1), "may be 0"),
        (lambda: Tuples("t", "part", ("N", None), h, s, t), "not depend on t"),
        (lambda: Tuples("t", "part", ("N", None), h, s, s), "not depend on s"),
        (lambda: Tuples("t", "part", ("N", None), h, h, S), "distinct variables"),
        (lambda: tuples.distributivity(one, one), "one would be captured"),
        (lambda: tuples.equality(one + 1, one, [h]), "is no tuple"),
        (lambda: unfold(p(h, s)), "has no definition"),
    ],
)
def test_a_malformed_definition_is_refused(write, message):
    with pytest.raises((RuleError, TypeError), match=message):
        write()


def test_an_abbreviation_has_the_sort_of_its_term():
    best = named("best", arg(named("most", Max(s, p(h, s)))))
    assert (
        str(All(h, p(h, best) >= substitute(best, {h: h + 1}))) == "∀h: best(h + 1) ≤ p(h, best(h))"
    )
    assert substitute(named("step", h), {h: H + 1}).sort is not Step


POINTS = ["-30", "-2", "-1", "-0.001", "0", "0.001", "0.5", "1", "1.5", "2", "2.999", "3", "40"]


@pytest.mark.parametrize(
    "fact",
    [
        library.exp_of_sum,
        library.exp_is_steep,
        library.exp_of_log,
        library.log_of_two,
        library.whole_is_near,
        library.exp_of_sums(h, p(h, s) + library.u),
    ],
    ids=lambda fact: fact.source.name,
)
def test_each_fact_about_exp_and_log_is_true(fact):
    """The values have 60 digits, and an equation must hold to 50."""

    def as_fraction(function):
        def exact(u):
            with mpmath.workdps(60):
                return Fraction(str(function(mpmath.mpf(u.numerator) / u.denominator)))

        return exact

    code = {
        exp: as_fraction(mpmath.exp),
        log: as_fraction(lambda u: mpmath.log(u) if u > 0 else 0),
        whole: lambda u: max(u.numerator // u.denominator, 1),
    }
    for seed in range(4):
        model = Model(seed, code, operations={"=": lambda a, b: abs(a - b) <= abs(b) / 10**50})
        for u in map(Fraction, POINTS):
            for v in map(Fraction, POINTS):
                assert model.value(fact.formula, {library.u: u, library.v: v, s: 1})


def test_a_float_in_a_fact_is_the_decimal_that_it_prints_as():
    assert Model(0).bears_out(library.product_of_products(h, 0.1, 0.7))

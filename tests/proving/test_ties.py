"""Code that differs from its definition breaks each proof that mentions it."""

import numpy as np
import pytest
from hypothesis import strategies as st

from nashcheck.proving import (
    All,
    Max,
    Sort,
    Sum,
    Symbol,
    Tables,
    Tuples,
    choose,
    define,
    finite,
    have,
    recursion,
    statement,
    variables,
)
from nashcheck.proving.attacking.attacks import attack
from nashcheck.reproducibility import Profile

ROWS = st.lists(st.floats(0, 1), min_size=1, max_size=4)
Step, H = finite("step", "H", len)
h, k = variables("h k", Step)
x, y = variables("x y")
f = Symbol("f", (Step,), meaning=lambda row, h: row[h - 1])
[w] = variables("w", Sort("weight", lambda row: [0, 0.5]))
weight = Symbol("weight", (w.sort,), meaning=lambda row, w: w)


def findings(formula, given=(), worlds=ROWS):
    claim = statement("goal", formula, given).source
    return attack(claim, have(formula), worlds, Profile.QUICK, 0)


def mentioning(term, worlds=ROWS):
    return findings(term == term, worlds=worlds)


def total(code):
    return define("total", [], Sum(h, f(h)), code)()


def rest(code):
    return recursion("rest", [h], h, lambda rest: f(h) + rest(h + 1), code)(h)


def peak(code):
    return choose("peak", [], h, All(k, f(k) <= f(h)), code)()


def doubled(code):
    rows = Tables("row", "entry", [Step], meaning=lambda row, table, h: table[h - 1])
    return rows.entry(rows.define("doubled", [], [h], 2 * f(h), code)(), h)


def pairs(code):
    [j], [b] = (variables("j", finite(name, name, lambda row: 2)[0]) for name in "jb")
    tuples = Tuples("pair", "part", ("pairs", lambda row: 4), j, b, b.sort.size, code)
    return tuples.entry(*variables("a", tuples.sort), j)


@pytest.mark.parametrize(
    ("term", "name", "right", "wrong"),
    [
        (total, "total", sum, lambda row: sum(row[:3])),
        (total, "total", sum, lambda row: sum(row) + 1e-7),
        (rest, "rest", lambda row, h: sum(row[h - 1 :]), lambda row, h: sum(row[h - 1 :]) + 1),
        (peak, "peak", lambda row: np.argmax(row) + 1, lambda row: np.argmin(row) + 1),
        (doubled, "doubled", lambda row: tuple(2 * one for one in row), tuple),
        (pairs, "pair", lambda _, a, j: ((a - 1) >> (j - 1) & 1) + 1, lambda _, a, j: a % 2 + 1),
    ],
)
def test_code_is_tied_to_each_kind_of_definition(term, name, right, wrong):
    found = mentioning(term(right))
    assert (found.failure, found.doubt) == (None, None)
    assert [one.name for one in found.cases] == [name]
    assert min(found.cases.values()) >= 30
    failure = mentioning(term(wrong)).failure
    assert f"the code breaks “{name}”" in failure
    assert "in the world [" in failure


def test_a_tie_is_found_through_definitions_and_in_hypotheses():
    wrong = total(max)
    outer = define("outer", [], define("inner", [], wrong)() + 1, lambda row: max(row) + 1)()
    assert "“total”" in mentioning(outer).failure
    assert "“total”" in findings(H >= 1, given=[wrong >= 0]).failure


def test_a_supremum_is_tied_from_one_side_and_never_counted():
    high, low = (define("top", [], Max(w, weight(w)), lambda row, it=it: it)() for it in (1, 0.4))
    found = mentioning(high)
    assert (found.failure, found.doubt, *found.cases.values()) == (None, None, 0)
    assert "“top”" in mentioning(low).failure


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        (total(lambda row: None), "too few worlds"),
        (define("total", [], Symbol("raw")() + 1, sum)(), "raw has no code"),
    ],
)
def test_code_that_was_never_compared_is_a_doubt(term, reason):
    assert (
        f"“total” was seen to hold on the code in only 0 cases: {reason}" in mentioning(term).doubt
    )


@pytest.mark.parametrize(
    "given",
    [
        [],
        [x > 700, x < 700.5, y == 3 * x],
        [x * x == 2],
        [All(w, weight(w) <= x), x < 1],
        [H == 4, All(h, f(h) <= 1)],
    ],
    ids=str,
)
def test_hypotheses_that_can_be_met_raise_no_doubt(given):
    assert findings(x <= x, given).doubt is None


@pytest.mark.parametrize(
    "given",
    [
        [x * x <= 0, x > 0],
        [H > 4, f(1) >= 0],
        [All(w, weight(w) <= 0.1)],
        [Symbol("raw")() ** 2 < 0],
    ],
    ids=str,
)
def test_hypotheses_that_nothing_meets_are_a_doubt(given):
    assert "no world meets its hypotheses" in findings(x <= x, given).doubt


def test_pure_mathematics_needs_no_worlds():
    [i] = variables("i", finite("index", "n")[0])
    assert findings(i >= 1, [i > 20, x > i], st.nothing()).doubt is None

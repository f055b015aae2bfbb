"""The values of terms in a world, and the formulas that a world leaves open."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nashcheck.proving import (
    BOOL,
    REAL,
    All,
    Dataset,
    Exists,
    Max,
    Min,
    Product,
    Sort,
    Sum,
    Symbol,
    Tables,
    Tuples,
    arg,
    choose,
    define,
    finite,
    implies,
    named,
    recursion,
    sqrt,
    substitute,
    variables,
    where,
)
from nashcheck.proving.attacking.intervals import Interval, ends
from nashcheck.proving.attacking.worlds import Interpretation, NoValue, OutsideSort
from nashcheck.proving.known import exp, floor

Step, H = finite("step", "H", len)
Colour = Sort("colour", lambda world: ["red", "green"])
h, k = variables("h k", Step)
[colour] = variables("colour", Colour)
x, y = variables("x y")

f = Symbol("f", (Step,), meaning=lambda world, h: world[h - 1])
letters = Symbol("letters", (Colour,), meaning=lambda world, colour: len(colour))
red, green = (Symbol(one, (), Colour, lambda world, one=one: one)() for one in ("red", "green"))
absent = Symbol("absent", meaning=lambda world: None)()

rest = recursion("rest", [h], h, lambda rest: f(h) + rest(h + 1), start=10)
so_far = recursion("so far", [h], h, lambda so_far: so_far(h) * f(h), start=1, forward=True)
above = choose("above", [x], h, f(h) > x)

Row = Tables("row", "entry", [Step], such_that=lambda row: All(h, row(h) >= 0))
[row] = variables("row", Row.sort)
shifted = Row.define("shifted", [x], [h], f(h) + x)
length = define("length", [row], Sum(h, Row.entry(row, h)), meaning=lambda world, row: sum(row))

Path = Tuples("path", "turn", ("paths", None), h, k, h)
[path] = variables("path", Path.sort)
last = Path.define("last", [], [h], h)


def value(term, world=(2, 5, 3)):
    return Interpretation(world).value(term, {})


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (Product(h, f(h)), 30),
        (Sum(k, substitute(named("double", 2 * f(h)), {h: k})), 20),
        (letters(where(f(1) > 2, red, green)), 5),
        (define("mean", [], Sum(h, f(h)) / H)(), 10 / 3),
        (rest(2), 18),
        (rest(H + 1), 10),
        (so_far(3), 10),
        (so_far(H + 1), 30),
        (above(2), 2),
        (arg(Min(h, -f(h))), 2),
        (Row.entry(shifted(1), 3), 4),
        (length(shifted(-1)), 7),
        (Sum(path, 1), 6),
        (Sum(path, Product(h, Path.entry(path, h))), 1 * 3 * 6),
        (Sum(h, Path.entry(last(), h)), 6),
        (floor(-2.5), -3),
        (0 * absent, 0),
    ],
    ids=str,
)
def test_a_term_has_the_value_that_its_definitions_give(term, expected):
    assert value(term) == pytest.approx(expected)
    assert Interpretation((2, 5, 3)).exact.value(term, {}) == pytest.approx(expected)


@pytest.mark.parametrize(
    "term",
    [
        absent + 1,
        Symbol("no code")(),
        Symbol("infinite", meaning=lambda world: math.inf)(),
        exp(1000),
        f(H + 1),
        rest(H + 2),
        above(5),
        Row.entry(shifted(-3), 1),
    ],
    ids=str,
)
def test_a_term_may_have_no_value(term):
    with pytest.raises(NoValue):
        value(term)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        (All(colour, letters(colour) >= 3), None),
        (All(colour, letters(colour) >= 4), False),
        (Exists(colour, letters(colour) == 5), True),
        (Exists(colour, letters(colour) == 6), None),
        (Max(colour, letters(colour)) >= 5, True),
        (Max(colour, letters(colour)) <= 5, None),
        (Max(colour, letters(colour)) == 6, None),
        (Max(colour, letters(colour)) == 4, False),
        (1 - 2 * Min(colour, letters(colour)) >= -5, True),
        (All(x, x <= 50), False),
        (implies(f(1) > 2, absent > 0), True),
        ((f(1) > 2) & (absent > 0), False),
        ((f(1) > 2) | (absent > 0), None),
        (where(absent > 0, 1, 2) <= 2, True),
        (where(absent > 0, 1, 2) <= 1, None),
        (shifted(1) == shifted(f(1) - 1), True),
        (shifted(1) == shifted(2), False),
    ],
    ids=str,
)
def test_a_formula_is_open_unless_the_world_settles_it(formula, truth):
    assert value(formula) is truth


def test_a_sum_of_millions_is_skipped():
    [i] = variables("i", finite("sample", "n", lambda world: 10**7)[0])
    assert value(Sum(i, i) >= 0) is None


def test_code_runs_in_the_world_of_its_dataset():
    data = Dataset(k, before=lambda world, k: [*world[: k - 1], *[0] * (len(world) - k + 1)])
    size = data.field("size", meaning=lambda world, k: world[k - 1])
    early = substitute(Sum(k, size), {data.D: data.before(3)})
    world = Interpretation([2, 5, 3])
    assert world.value(Sum(k, size) - early, {data.D: world.data}) == 3


@pytest.mark.parametrize(("sort", "result"), [(Step, 4), (Step, 1.5), (REAL, math.nan)])
def test_a_result_outside_its_sort_is_an_error(sort, result):
    with pytest.raises(OutsideSort, match="stray gives"):
        value(Symbol("stray", (), sort, lambda world: result)())


def test_an_error_in_the_code_names_the_symbol():
    with pytest.raises(ZeroDivisionError, match="in the code of broken"):
        value(Symbol("broken", (), BOOL, lambda world: 1 / 0)())


@settings(derandomize=True, deadline=None, max_examples=100)
@given(*[st.fractions(-3, 3, max_denominator=8)] * 2, st.sampled_from([0, 0.5, 4]))
def test_an_interval_holds_the_value_at_each_of_its_points(one, other, width):
    world = Interpretation(None).exact
    for term in x * y - abs(x), 1 / (x + y), sqrt(x) * -y, where(x <= y, x * x, y), exp(x):
        low, high = ends(world.value(term, {x: Interval(one - width, one + width / 2), y: other}))
        exact = Interpretation(None).value(term, {x: float(one), y: float(other)})
        assert low - 1e-9 <= exact <= high + 1e-9

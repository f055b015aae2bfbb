"""A proof and a false claim. The JSON files beside this one are those that 0.2.0 saved for them."""

from hypothesis import strategies as st

from nashcheck import generators
from nashcheck.checking import at_most, generated
from nashcheck.proving import Sum, definition, finite, proof, statement, symbol, variables, variant

chances = st.integers(1, 4).flatmap(generators.unit_arrays)
Index, N = finite("index", "N", len)
[k] = variables("k", Index)


@symbol("p", Index)
def p(chances, k):
    return chances[k - 1]


bounded = statement("sum-of-chances", Sum(k, p(k)) <= N)


@proof(bounded, chances, controls=[variant("no factor N", Sum(k, p(k)) <= 1)])
def test_sum():
    return definition("a chance is at most 1", p(k) <= 1).summed(k)


@generated("half-of-that", chances=chances)
def test_half(chances):
    yield at_most(chances.sum(), len(chances) / 2)

"""Proofs that cite each other, for the tests of what a report says of them."""

from hypothesis import strategies as st

from nashcheck.checking import Claim
from nashcheck.proving import (
    All,
    Sum,
    axiom,
    define,
    finite,
    named,
    proof,
    statement,
    step,
    suppose,
    symbol,
    unfold,
    variables,
    variant,
)

lemma = Claim(id="lemma", statement="Chances add up to at most their number.")
theorem = Claim(id="theorem", statement="Twice their sum is at most twice that.")
assumed = Claim(id="assumed", statement="The first and last chances add up to at most 2.")
above = Claim(id="above", statement="The first chance is at most 2 less the last.")
half = Claim(id="half", statement="Their number is from 1 to 4.")

worlds = st.lists(st.floats(0, 1), min_size=1, max_size=4)
Index, N = finite("index", "N", len)
[k] = variables("k", Index)
FALSE = [variant("it is negative", N < 0)]


@symbol("p", Index)
def p(chances, k):
    """The chance of the k-th event. Nothing more is known of it."""
    return chances[k - 1]


total = define("total", [], Sum(k, p(k)), lambda chances: sum(chances))()
are_chances = named("each p is a chance", All(k, p(k) <= 1))
is_bounded = statement("lemma", total <= N, [are_chances])


@proof(is_bounded, worlds, controls=FALSE)
def test_lemma():
    written_out = step("Write the total out.", unfold(total))
    added = step("Add the bounds up.", suppose(are_chances).summed(k))
    return [added, written_out]


@proof(
    statement("theorem", (2 * total <= 2 * N) & (2 * N * total == 2 * (N * total)), [are_chances]),
    worlds,
    controls=FALSE,
)
def test_theorem():
    return is_bounded


first_is_small = statement("assumed", p(1) + p(N) <= 2)


@proof(first_is_small, worlds, controls=FALSE)
def test_assumed():
    are_small = axiom("chances are small", p(k) <= 1)
    return are_small(k=1), are_small(k=N)


@proof(statement("above", p(1) <= 2 - p(N)), worlds, controls=FALSE)
def test_above():
    return first_is_small


@proof(statement("half", N >= 1, part="the lower bound"), worlds, controls=FALSE)
def test_half():
    return []

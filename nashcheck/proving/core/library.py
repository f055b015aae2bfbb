"""The library: a fixed list of facts about exp, log, finite sums, extremes and probability."""

import math

from nashcheck.proving.core import formulas
from nashcheck.proving.core.formulas import All, Pr, Product, Sum, between, implies, substitute
from nashcheck.proving.core.rules import Source, Theorem, _grant
from nashcheck.proving.core.terms import COUNT, REAL, Operand, Symbol, Term, as_term, variable


def _fact(name: str, formula: Term, *given: Term) -> Theorem:
    return _grant(Source("library", name, formula, given))


u, v = variable("u", REAL), variable("v", REAL)

exp = Symbol("exp", (REAL,), meaning=lambda world, u: math.exp(u))
log = Symbol("log", (REAL,), meaning=lambda world, u: math.log(u) if u > 0 else 0)
whole = Symbol("whole", (REAL,), COUNT, lambda world, u: max(math.floor(u), 1))

exp_of_sum = _fact("exp turns sums into products", exp(u + v) == exp(u) * exp(v))
exp_is_steep = _fact("exp u ≥ 1 + u", exp(u) >= 1 + u)
exp_of_log = _fact("log is the inverse of exp", implies(u > 0, exp(log(u)) == u))
log_of_two = _fact("log 1 is 0, and log 2 is 0.69…", (log(1) == 0) & between(0.69, log(2), 0.7))
whole_is_near = _fact("a number's whole part", implies(u >= 1, whole(u) <= u) & (u < whole(u) + 1))


def extreme(term: Term) -> Theorem:
    """The theorem that a finite maximum or minimum bounds its term, and equals it at its `arg`."""
    place = formulas.arg(term)
    [index], [value] = place.bound, place.parts
    bounds = value <= term if place.head == "argmax" else term <= value
    return _fact("an extreme is reached", bounds & (term == substitute(value, {index: place})))


def supremum(term: Term, bound: Operand) -> Theorem:
    """The theorem that if f has this bound everywhere, its `Max` or `Min` lies between the two."""
    if (spelled := formulas.spelled_out(term)).head not in ("max", "min"):
        raise TypeError(f"{term} is no Max or Min")
    [index], [value] = spelled.bound, spelled.parts
    sign, limit = 1 if spelled.head == "max" else -1, formulas.unused(u, {index, *value.free})
    low, middle, high = (sign * one for one in (value, term, limit))
    least = implies(All(index, low <= high), between(low, middle, high))
    return _fact("a bounded set has a least upper bound", least).at({limit: bound})


def kronecker(over: Term, place: Operand, term: Operand) -> Theorem:
    """The theorem Σ_a [a = e] f(a) = f(e), where `over` is a, `place` is e and `term` is f."""
    other = formulas.unused(over, {over, *as_term(term).free})
    total = Sum(over, formulas.where(over == other, 1, 0) * term)
    picked = total == substitute(as_term(term), {over: other})
    return _fact("a sum with one term", picked).at({other: place})


def factor_of_product(over: Term, place: Operand, term: Term) -> Theorem:
    """The theorem Π_j f(j) = f(k) Π_{j ≠ k} f(j), where `over` is j, `place` is k, `term` is f."""
    other = formulas.unused(over, {over, *term.free})
    split = substitute(term, {over: other}) * Product(over, formulas.where(over == other, 1, term))
    return _fact("one factor of a product", Product(over, term) == split).at({other: place})


def product_of_products(over: Term, f: Operand, g: Operand) -> Theorem:
    """The theorem Π f g = Π f · Π g."""
    split = Product(over, as_term(f) * g) == Product(over, f) * Product(over, g)
    return _fact("factors may be taken in any order", split)


def exp_of_sums(over: Term, term: Operand) -> Theorem:
    """The theorem exp Σ f = Π exp f."""
    return _fact("exp turns sums into products", exp(Sum(over, term)) == Product(over, exp(term)))


def telescoping(over: Term, term: Term) -> Theorem:
    """The theorem Σ_h [f(h) − f(h + 1)] = f(1) − f(H + 1), where `term` is f and `over` is h."""
    total = Sum(over, term - substitute(term, {over: over + 1}))
    assert over.sort.size is not None
    first, last = (substitute(term, {over: place}) for place in (1, over.sort.size + 1))
    return _fact("a telescoping sum", total == first - last)


def union_bound(random: Term, over: formulas.Variables, event: Term) -> Theorem:
    """The theorem that the chance of the event failing somewhere is at most the sum of chances."""
    formulas.listed([random, *formulas.listed(over)])
    anywhere = Pr(random, ~All(over, event))
    return _fact("the union bound", anywhere <= Sum(over, Pr(random, ~event)))


def additivity(random: Term, event: Term, case: Term) -> Theorem:
    """The theorem that an event's chance is the sum of two cases', and that a certainty's is 1."""
    inside, outside = Pr(random, event & case), Pr(random, event & ~case)
    adds = (Pr(random, event) == inside + outside) & (inside >= 0) & (outside >= 0)
    return _fact("probabilities add up to 1", adds & (Pr(random, case | ~case) == 1))


def never_fails(random: Term, event: Term) -> Theorem:
    """The theorem that the event fails with probability 0, given that it always holds."""
    return _fact("what always holds never fails", Pr(random, ~event) == 0, All(random, event))

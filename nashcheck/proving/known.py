"""Textbook results that any paper may need. They are taken on trust, and the report names them."""

import math

from nashcheck.proving.formulas import (
    All,
    Pr,
    Sum,
    Variables,
    between,
    implies,
    listed,
    substitute,
    variables,
)
from nashcheck.proving.rules import Theorem, textbook
from nashcheck.proving.terms import COUNT, REAL, Operand, Symbol, Term

u, v, w = variables("u v w")

log = Symbol("log", (REAL,), meaning=lambda world, u: math.log(u) if u > 0 else 0)
exp = Symbol("exp", (REAL,), meaning=lambda world, u: math.exp(u))

exp_is_positive = textbook("exp is positive", exp(u) > 0)
exp_increases = textbook("exp is increasing", (u <= v) == (exp(u) <= exp(v)))
exp_of_sum = textbook("exp turns sums into products", exp(u + v) == exp(u) * exp(v))
exp_of_log = textbook("log is the inverse of exp", implies(u > 0, exp(log(u)) == u))
log_of_exp = textbook("log is the inverse of exp", log(exp(u)) == u)
log_increases = textbook("log is increasing", implies((u > 0) & (u <= v), log(u) <= log(v)))
log_of_product = textbook(
    "log turns products into sums", implies((u > 0) & (v > 0), log(u * v) == log(u) + log(v))
)
log_of_two = textbook("log 1 is 0, and log 2 is 0.69…", (log(1) == 0) & between(0.69, log(2), 0.7))

power = Symbol("power", (REAL, REAL), meaning=lambda world, u, v: abs(u) ** abs(v))
power_is_larger = textbook(
    "u ≤ u^w for u and w in [0, 1], and u^w increases with u",
    implies(between(0, u, 1) & between(0, w, 1) & (u <= v), u <= power(v, w)),
)
power_of_one = textbook("u^1 is u", implies(u >= 0, power(u, 1) == u))
exp_is_steep = textbook("exp u ≥ 1 + u", exp(u) >= 1 + u)

floor = Symbol("floor", (REAL,), meaning=lambda world, u: math.floor(u))
floor_is_near = textbook(
    "⌊u⌋ is the greatest whole number up to u",
    (floor(u) <= u) & (u < floor(u) + 1) & implies(u >= 1, floor(u) >= 1),
)


def is_whole(size: Term) -> Theorem:
    """The theorem that the size of a finite sort is 1, or at least 2."""
    if size.sort is not COUNT:
        raise TypeError(f"{size} is not the size of a sort")
    return textbook("a size is a whole number", (size == 1) | (size >= 2))


def cauchy_schwarz(over: Variables, weight: Term, f: Term, g: Operand) -> Theorem:
    """The theorem (Σ w f g)² ≤ Σ w f² · Σ w g², given that no weight w is negative."""
    squares = Sum(over, weight * f**2) * Sum(over, weight * g**2)
    return textbook(
        "the Cauchy–Schwarz inequality",
        Sum(over, weight * f * g) ** 2 <= squares,
        given=[All(over, weight >= 0)],
    )


def term_of_sum(over: Variables, term: Term) -> Theorem:
    """The theorem that a term is at most its sum, given that no term is negative."""
    return textbook(
        "a sum of non-negative terms is at least each of them",
        term <= Sum(over, term),
        given=[All(over, term >= 0)],
    )


def telescoping(over: Term, term: Term) -> Theorem:
    """The theorem Σ_h [f(h) − f(h + 1)] = f(1) − f(H + 1), where `term` is f and `over` is h."""
    assert over.sort.size is not None
    places = over + 1, 1, over.sort.size + 1
    following, first, last = (substitute(term, {over: place}) for place in places)
    return textbook("a telescoping sum", Sum(over, term - following) == first - last)


def union_bound(random: Term, over: Variables, event: Term) -> Theorem:
    """The theorem that the chance of the event failing somewhere is at most the sum of chances."""
    if random in set(listed(over)):
        raise TypeError(f"the union cannot be over {random}, which is random")
    anywhere = Pr(random, ~All(over, event))
    return textbook("the union bound", anywhere <= Sum(over, Pr(random, ~event)))


def union_of_two(random: Term, first: Term, second: Term) -> Theorem:
    """The theorem that the chance of either event failing is at most the sum of their chances."""
    either = Pr(random, ~(first & second))
    return textbook("the union bound", either <= Pr(random, ~first) + Pr(random, ~second))


def never_fails(random: Term, event: Term) -> Theorem:
    """The theorem that the event fails with probability 0, given that it always holds."""
    return textbook(
        "an impossible event has probability 0",
        Pr(random, ~event) == 0,
        given=[All(random, event)],
    )

"""The algebra that needs no step: it is done to every formula before the solver sees it.

Products are multiplied out. A finite sum is split into one sum for each product, and the factors
that do not vary are taken out of it. Nested sums become one, so their order does not matter, and
bound variables get standard names. So expressions that differ only in these ways are one term.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, reduce

from nashcheck.proving.core.formulas import spelled_out, substitute, unused
from nashcheck.proving.core.terms import Term, make, variable
from nashcheck.proving.showing.printing import text

Factors = tuple[Term, ...]
Polynomial = dict[Factors, Fraction]


@cache
def normal(term: Term) -> Term:
    """The term in normal form, which has the same value whatever its symbols and variables are."""
    if not term.sort.is_number:
        return _atom(spelled_out(term))
    products = (
        _joined("·", factors if weight == 1 else (make(weight), *factors), empty=1)
        for factors, weight in _polynomial(term).items()
    )
    return _joined("+", sorted(products, key=text), empty=0)


@cache
def _polynomial(term: Term) -> Polynomial:
    """A number multiplied out: the coefficient of each product of factors."""
    term = spelled_out(term)
    if isinstance(term.head, Fraction):
        return _total([((), term.head)])
    if term.head == "+":
        return _total(item for part in term.parts for item in _polynomial(part).items())
    if term.head == "−":
        return {factors: -weight for factors, weight in _polynomial(term.parts[0]).items()}
    if term.head == "·":
        return reduce(_times, map(_polynomial, term.parts))
    if term.head == "1/" and len(divisor := _polynomial(term.parts[0])) == 1:
        [(factors, weight)] = divisor.items()  # 1/(x y) = (1/x) (1/y) holds at 0 too
        return _total([(tuple(make("1/", [one]) for one in factors), 1 / weight)])
    if term.head == "Σ":
        return reduce(_summed, term.bound, _polynomial(term.parts[0]))
    return {(_atom(term),): Fraction(1)}


def _total(items: Iterable[tuple[Factors, Fraction]]) -> Polynomial:
    """The polynomial that adds up these products, with like ones collected and zeros dropped."""
    total: Polynomial = defaultdict(Fraction)
    for factors, weight in items:
        total[tuple(sorted(factors, key=text))] += weight
    return {factors: weight for factors, weight in total.items() if weight}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    return _total((a + b, left[a] * right[b]) for a in left for b in right)


def _summed(polynomial: Polynomial, index: Term) -> Polynomial:
    return _total((_sum_of(factors, index), weight) for factors, weight in polynomial.items())


def _sum_of(factors: Factors, index: Term) -> Factors:
    """The sum of a product over an index, as the constant factors times one sum of the others."""
    constant = tuple(factor for factor in factors if index not in factor.free)
    varying = [factor for factor in factors if index in factor.free]
    if not varying:
        assert index.sort.size is not None
        return (*constant, index.sort.size)
    indices = [index]
    taken = {one for factor in varying for one in factor.free}
    inside = []
    for factor in varying:
        if factor.head != "Σ":
            inside.append(factor)
            continue
        fresh = {}
        for one in factor.bound:
            fresh[one] = unused(one, taken)
            taken.add(fresh[one])
        indices += fresh.values()
        inside.append(substitute(factor.parts[0], fresh))
    return (*constant, _standard(make("Σ", [make("·", inside)], bound=indices)))


def _atom(term: Term) -> Term:
    """The term with its parts in normal form, and standard names for the variables it binds."""
    parts = list(map(normal, term.parts))
    tidy = make(term.head, sorted(parts, key=text) if term.head == "=" else parts, term.bound)
    return _standard(tidy) if term.bound else tidy


@cache
def _standard(binder: Term) -> Term:
    """A sum or other binder with its variables renamed in a standard way.

    Of all the ways to assign the standard names, it takes the one whose text sorts first.
    """
    [body] = binder.parts
    indices = sorted(binder.bound, key=lambda one: one.sort.name)
    taken = set(binder.free)
    names = [
        unused(variable(f"#{_depth(body)}.{place}", one.sort), taken)
        for place, one in enumerate(indices)
    ]
    bodies = (
        normal(substitute(body, dict(zip(order, names, strict=True))))
        for order in itertools.permutations(indices)
        if all(one.sort is name.sort for one, name in zip(order, names, strict=True))
    )
    return make(binder.head, [min(bodies, key=text)], names)


@cache
def _depth(term: Term) -> int:
    """How deeply sums and other binders are nested in the term."""
    return bool(term.bound) + max(map(_depth, term.parts), default=0)


def _joined(head: str, parts: Sequence[Term], empty: int) -> Term:
    if not parts:
        return make(Fraction(empty))
    return parts[0] if len(parts) == 1 else make(head, parts)

"""`hence`, a step that finds the routine instances of its reasons. It needs no trust."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from nashcheck.proving.core.formulas import spelled_out
from nashcheck.proving.core.rules import Reason, Theorem, flat, have, opened
from nashcheck.proving.core.terms import Name, Symbol, Term, fits

Values = dict[Term, Term]

ROUNDS = 2
"""The first round matches the goal's terms, and each later one also those of the instances."""

MOST_INSTANCES = 12
"""A round adds at most this many instances of one reason."""


def hence(goal: Term, *by: Reason) -> Theorem:
    """One step of a proof, like `have`, which also uses the instances that the goal calls for.

    If a reason mentions V(h, s) and the goal V(1, t), the step uses that reason at h = 1 and s = t.
    A goal under `All` is proved for arbitrary values, and then generalised.

    Args:
        goal: The formula that the solver is to derive.
        *by: The reasons, as theorems or nested lists of them.
    """
    if (whole := spelled_out(goal)).head == "∀":
        return have(goal, hence(whole.parts[0], by).for_all(whole.bound))
    if whole.head == "and" and opened(whole) is not whole:
        return have(goal, [hence(part, by) for part in whole.parts])
    reasons = list(flat(by))
    found = {one.formula: one for one in reasons}
    terms = dict.fromkeys(_applications(goal))
    for _ in range(ROUNDS):
        new = [one for reason in reasons for one in _instances(reason, terms)]
        found = {one.formula: one for one in new} | found
        terms |= dict.fromkeys(term for one in new for term in _applications(one.formula))
    return have(goal, list(found.values()))


def _instances(reason: Theorem, terms: Collection[Term]) -> list[Theorem]:
    """The instances of a reason in which one of its widest applications is among the terms."""
    fixed = {one for hypothesis in reason.hypotheses for one in hypothesis.free}
    patterns = _applications(reason.formula)
    reach = {one: one.free.keys() & reason.formula.free.keys() - fixed for one in patterns}
    widest = [one for one in patterns if not any(reach[one] < other for other in reach.values())]
    matches = {}
    for term in terms:
        for pattern in widest:
            values: Values = {one: one for one in pattern.free if one not in reach[pattern]}
            if _matches(pattern, term, values):
                matches[frozenset((one, id(value)) for one, value in values.items())] = values
    return [reason.at(values) for values in list(matches.values())[:MOST_INSTANCES]]


def _matches(pattern: Term, term: Term, values: Values) -> bool:
    """Whether the term is an instance of the pattern. The `values` are extended to make it so."""
    if isinstance(pattern.head, Name):
        return fits(term, pattern.sort) and values.setdefault(pattern, term) is term
    if pattern.bound or pattern.head != term.head or len(pattern.parts) != len(term.parts):
        return pattern is term
    return all(_matches(*pair, values) for pair in zip(pattern.parts, term.parts, strict=True))


@cache
def _applications(term: Term) -> list[Term]:
    """Each part of the term that applies a symbol or takes a root, and holds no bound variable."""
    term = spelled_out(term)
    own = [term] if term.parts and (isinstance(term.head, Symbol) or term.head == "√") else []
    inner = (one for part in term.parts for one in _applications(part))
    return list(dict.fromkeys([*own, *_apart_from(inner, term.bound)]))


def _apart_from(terms: Iterable[Term], bound: Iterable[Term]) -> Iterator[Term]:
    return (term for term in terms if term.free.keys().isdisjoint(bound))

"""`hence`, a step that finds the routine instances of its reasons. It needs no trust."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import product

from nashcheck.proving.core.formulas import spelled_out
from nashcheck.proving.core.rules import Reason, Theorem, flat, have, opened
from nashcheck.proving.core.terms import Name, Symbol, Term, fits

Values = dict[Term, Term]

ROUNDS = 2
"""The first round matches the goal's terms, and each later one also those of the instances."""

MOST_INSTANCES = 12
"""A round matches one reason with at most this many terms, and as many pairs of terms."""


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
    """The instances of a reason in which one or two of its widest applications are among the terms.

    An application is widest if no other in its part of a conjunction holds more variables.
    """
    fixed = {one for hypothesis in reason.hypotheses for one in hypothesis.free}
    open_to_choice = reason.formula.free.keys() - fixed
    reach = {one: one.free.keys() & open_to_choice for one in _applications(reason.formula)}
    widest = {
        one: None
        for part in map(_applications, conjuncts(reason.formula))
        for one in part
        if not any(reach[one] < reach[other] for other in part)
    }

    def extended(known: Values) -> Iterator[Values]:
        for term, pattern in product(terms, widest):
            values = known | {one: one for one in pattern.free if one not in open_to_choice}
            if reach[pattern] - known.keys() and _matches(pattern, term, values):
                yield values

    singles = _first_few(extended({}))
    pairs = _first_few(pair for single in singles for pair in extended(single))
    return [reason.at(values) for values in singles + pairs]


def conjuncts(formula: Term) -> list[Term]:
    """The formula cut at each `and`. A part that has a name keeps it."""
    whole = spelled_out(formula)
    if whole.head != "and":
        return [formula]
    return [one for part in whole.parts for one in conjuncts(part)]


def _first_few(choices: Iterable[Values]) -> list[Values]:
    """The first few distinct choices. Terms are compared by identity, as `==` makes a formula."""
    distinct = {frozenset((id(key), id(one[key])) for key in one): one for one in choices}
    return list(distinct.values())[:MOST_INSTANCES]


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

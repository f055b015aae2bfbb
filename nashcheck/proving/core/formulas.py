"""Builds formulas, and substitutes in them. ../writing/language.py documents them for authors."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from nashcheck.proving.core import terms
from nashcheck.proving.core.terms import Abbreviation, Name, Operand, Term, as_term, fits, make

Variables = Term | Sequence[Term]


def between(low: Operand, value: Term, high: Operand) -> Term:
    return (as_term(low) <= value) & (value <= high)


def implies(condition: Term, consequence: Term) -> Term:
    return make("⇒", terms.as_formulas(condition, consequence))


def where(condition: Term, then: Operand, otherwise: Operand) -> Term:
    return make("if", terms.as_formulas(condition) + terms.alike(then, otherwise))


def bind(head: str, over: Variables, body: Any) -> Term:
    """A sum, a product, an extreme or an `All` over some variables, the first outermost."""
    [term] = (terms.as_formulas if head == "∀" else terms.as_numbers)(body)
    for one in reversed(listed(over, finite=head in ("Σ", "Π"))):
        term = make(head, [term], [one])
    return term


Sum, Product, All = partial(bind, "Σ"), partial(bind, "Π"), partial(bind, "∀")


def Pr(over: Term, event: Term) -> Term:
    return make("Pr", terms.as_formulas(event), listed([over]))


def arg(extreme: Term) -> Term:
    if (whole := spelled_out(extreme)).head not in ("max", "min"):
        raise TypeError(f"{extreme} is no Max or Min")
    return make(f"arg{whole.head}", whole.parts, listed(whole.bound, finite=True))


def listed(over: Variables, *, finite: bool = False) -> list[Term]:
    """One variable, or several, as a list. Anything but distinct variables raises `TypeError`."""
    found = [over] if isinstance(over, Term) else list(over)
    are_variables = all(isinstance(one, Term) and isinstance(one.head, Name) for one in found)
    if not are_variables or len(set(found)) < len(found):
        raise TypeError(f"{over} is not a variable, or a list of distinct variables")
    if finite and any(one.sort.size is None for one in found):
        raise TypeError(f"{over} must range over a finite sort, as made by `finite`")
    return found


def spelled_out(term: Term) -> Term:
    """What an abbreviation stands for. Any other term is returned as it is."""
    if not isinstance(term.head, Abbreviation):
        return term
    values = dict(zip(term.head.term.free, term.parts, strict=True))
    return spelled_out(substitute(term.head.term, values))


def substitute(term: Term, chosen: Mapping[Term, Operand]) -> Term:
    """The term with some free variables replaced, all at once and without capture."""
    values = {one: as_term(value) for one, value in chosen.items() if one in term.free}
    if not values:
        return term
    if isinstance(term.head, Name):
        if not fits(values[term], term.sort):
            raise TypeError(f"{term} is a {term.sort.name}, and {values[term]} is not")
        return values[term]
    term = apart_from(term, {one for value in values.values() for one in value.free})
    return make(term.head, [substitute(part, values) for part in term.parts], term.bound)


def rewrite(term: Term, rule: Callable[[Term], Term], avoid: Collection[Term] = ()) -> Term:
    """The term with the rule applied to each part, innermost first, under no binder of `avoid`.

    An abbreviation is kept, unless the rule changes more than its arguments.
    """
    whole = apart_from(spelled_out(term), set(avoid))
    new = rule(make(whole.head, [rewrite(one, rule, avoid) for one in whole.parts], whole.bound))
    if new is whole or not isinstance(term.head, Abbreviation):
        return term if new is whole else new
    kept = make(term.head, [rewrite(one, rule, avoid) for one in term.parts])
    return kept if spelled_out(kept) is new else new


def apart_from(term: Term, avoid: set[Term]) -> Term:
    """The same term, with those of its own bound variables that are to be avoided renamed."""
    for old in filter(avoid.__contains__, term.bound):
        new = unused(old, {*avoid, *term.free, *term.bound})
        bound = [new if one is old else one for one in term.bound]
        term = make(term.head, [substitute(term.parts[0], {old: new})], bound)
    return term


def unused(one: Term, taken: Collection[Term]) -> Term:
    """The variable, with as many primes added as it needs to differ from all that are taken."""
    while one in set(taken):
        assert isinstance(one.head, Name)
        one = make(replace(one.head, name=f"{one.head.name}′"))
    return one


def marked(one: Term, mark: int) -> Term:
    """A copy of a variable, which differs from every declared one and from other copies."""
    assert isinstance(one.head, Name)
    return make(replace(one.head, marks=(*one.head.marks, mark)))

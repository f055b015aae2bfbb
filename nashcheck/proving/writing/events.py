"""Arguments that join tail bounds. A *tail bound* is a theorem Pr(not event) ≤ chance."""

from functools import reduce

from nashcheck.proving.core.formulas import Pr, Sum, implies, spelled_out
from nashcheck.proving.core.library import union_bound
from nashcheck.proving.core.rules import Reason, RuleError, Theorem, flat, have, suppose
from nashcheck.proving.core.terms import Term
from nashcheck.proving.writing.derived import union_of_two
from nashcheck.proving.writing.instances import hence


def event_of(tail: Theorem) -> Term:
    """The event that a tail bound shows to be likely.

    Args:
        tail: A theorem Pr(not event) ≤ chance.
    """
    return _parts(tail)[1]


def likely(event: Term, tails: Reason, *by: Reason) -> Theorem:
    """Derive a tail bound for an event that follows from the events of other tail bounds.

    The chances of those add up. If the event is `All(x, a)`, it is enough that `a` follows for each
    x, and the chances are also added over x. That is the union bound.

    Args:
        event: What is to be shown likely.
        tails: A tail bound, or a list of them.
        *by: Further reasons for the event to follow, which must hold for all data.
    """
    joint = reduce(_both, flat(tails))
    random, known, chance = _parts(joint)
    over: list[Term] = []
    inside = spelled_out(event)
    while inside.head == "∀" and _needs_union(inside.bound[0], known, chance):
        over += inside.bound
        inside = spelled_out(inside.parts[0])
    follows = hence(inside, suppose(known), by)
    each = have(Pr(random, ~inside) <= chance, likelier(random, known, follows), joint)
    if not over:
        return have(Pr(random, ~event) <= chance, each)
    union = [each.summed(over), union_bound(random, over, inside)]
    return have(Pr(random, ~event) <= Sum(over, chance), union)


def likelier(random: Term, event: Term, consequence: Theorem) -> Theorem:
    """Derive that a consequence of the event fails no more often than the event does."""
    contrary = implies(~consequence.formula, ~event)
    return have(contrary, consequence.discharge(event)).in_probability(random)


def _needs_union(one: Term, *terms: Term) -> bool:
    return any(one in term.free for term in terms)


def _both(first: Theorem, second: Theorem) -> Theorem:
    """Derive a tail bound for two events together."""
    (random, one, chance), (_, other, more) = _parts(first), _parts(second)
    bound = Pr(random, ~(one & other)) <= chance + more
    return have(bound, first, second, union_of_two(random, one, other))


def _parts(tail: Theorem) -> tuple[Term, Term, Term]:
    """The random variable, the event and the chance of a tail bound."""
    if tail.formula.head == "≤":
        probability, chance = tail.formula.parts
        if probability.head == "Pr" and probability.parts[0].head == "not":
            return probability.bound[0], probability.parts[0].parts[0], chance
    raise RuleError(f"a tail bound has the form Pr(D, ~event) <= chance, and not {tail.formula}")

"""What a net is made of: rounding to a finite sort, and the number of tuples of its elements."""

from nashcheck.proving import (
    Min,
    Product,
    Reason,
    Sum,
    Symbol,
    Term,
    Theorem,
    Tuples,
    arg,
    choose,
    extreme,
    have,
    implies,
    substitute,
    unfold,
    variables,
    where,
)
from nashcheck.proving.core.terms import as_term
from nashcheck.proving.known import exp, exp_of_log, exp_of_sums, log, log_of_exp, u
from nashcheck.proving.lemmas import first_few, product_of_ones


def rounding_up(level: Term) -> tuple[Symbol, Theorem]:
    """A symbol that rounds u up to the sort of this variable, and the theorem that it does.

    The theorem says that the result is the least element from u up, if u is at most the size.
    """
    size = level.sort.size
    assert size is not None
    is_ceiling = (u <= level) & ((level == 1) | (level - 1 < u))
    ceiling = choose("ceiling", [u], level, is_ceiling)
    least = Min(level, where(u <= level, level, size + 1))
    first = arg(least)
    return ceiling, have(
        implies(u <= size, substitute(is_ceiling, {level: ceiling(u)})),
        [extreme(least).at({level: other}) for other in (size, first - 1)],
        unfold(ceiling(u)).at({level: first}),
    )


def product_by_logs(over: Term, term: Term, *by: Reason) -> Theorem:
    """Derive Π f = exp Σ log f. `by` must show f > 0."""
    each = have(term == exp(log(term)), exp_of_log(u=term), by).multiplied(over)
    return have(
        Product(over, term) == exp(Sum(over, log(term))), each, exp_of_sums(over, log(term))
    )


def tuples_are_counted(tuples: Tuples, place: Term, value: Term, count: Term) -> Theorem:
    """Derive that the log of the number of tuples is Σ log count, over the places of a tuple.

    `place`, `value` and `count` are those with which the tuples were declared.
    """
    [one] = variables("one", tuples.sort)
    each = first_few(value, count)
    logs = Sum(place, log(count))
    return have(
        log(tuples.size) == logs,
        [tuples.distributivity(one, as_term(1)), product_of_ones(place, as_term(1)).summed(one)],
        [each.multiplied(place), product_by_logs(place, count), log_of_exp(u=logs)],
    )

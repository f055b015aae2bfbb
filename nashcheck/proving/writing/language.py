"""The functions with which authors declare sorts and variables, and write formulas."""

from collections.abc import Callable, Mapping
from functools import cache

from nashcheck.proving.core import formulas
from nashcheck.proving.core.formulas import Variables
from nashcheck.proving.core.terms import (
    COUNT,
    REAL,
    Abbreviation,
    Meaning,
    Operand,
    Sort,
    Symbol,
    Term,
    as_term,
    make,
    variable,
)

_COUNTED: dict[Term, Sort] = {}
sort_counted_by = _COUNTED.get


def variables(names: str, sort: Sort = REAL) -> list[Term]:
    """Declare variables of one sort.

    Args:
        names: Their names, separated by spaces.
        sort: The set over which they range.

    Returns:
        One term for each name.
    """
    return [variable(name, sort) for name in names.split()]


def finite(name: str, size: str, meaning: Meaning | None = None) -> tuple[Sort, Term]:
    """Declare a finite sort: the numbers from 1 to a size, which may be any whole number from 1 up.

    Args:
        name: What an element is called, such as "step".
        size: How the size is printed, such as "H".
        meaning: Takes a world, and gives the size in it.

    Returns:
        The sort, and its size as a term.
    """
    count = Symbol(size, (), COUNT, meaning)()
    _COUNTED[count] = Sort(name, size=count)
    return _COUNTED[count], count


def symbol(name: str, *domain: Sort, sort: Sort = REAL) -> Callable[[Meaning], Symbol]:
    """Declare a symbol whose meaning is the decorated function.

    That function takes a world, and then the values of the symbol's arguments.

    Args:
        name: How the symbol is printed.
        *domain: The sort of each argument.
        sort: The sort of its value.

    Returns:
        A decorator that turns the function into a `Symbol`.
    """
    return lambda meaning: Symbol(name, domain, sort, meaning)


def sqrt(value: Operand) -> Term:
    """The square root, as a term. That of a negative number is 0.

    Args:
        value: A term or a number.
    """
    return as_term(value).sqrt()


def between(low: Operand, value: Term, high: Operand) -> Term:
    """The formula low ≤ value ≤ high.

    Args:
        low: The lower bound.
        value: The term that is bounded.
        high: The upper bound.
    """
    return formulas.between(low, value, high)


def implies(condition: Term, consequence: Term) -> Term:
    """The formula condition ⇒ consequence.

    Args:
        condition: A formula.
        consequence: The formula that holds wherever the condition does.
    """
    return formulas.implies(condition, consequence)


def where(condition: Term, then: Operand, otherwise: Operand) -> Term:
    """The term that takes one of two values, according to a condition.

    Args:
        condition: A formula.
        then: The value where it holds.
        otherwise: The value where it does not.
    """
    return formulas.where(condition, then, otherwise)


def Sum(over: Variables, term: Operand) -> Term:
    """The sum of a term over all values of some variables.

    Args:
        over: A variable of a finite sort, or a list of them.
        term: What is added up.
    """
    return formulas.Sum(over, term)


def Product(over: Variables, term: Operand) -> Term:
    """The product of a term over all values of some variables.

    Args:
        over: A variable of a finite sort, or a list of them.
        term: What is multiplied.
    """
    return formulas.Product(over, term)


def Max(over: Variables, term: Term) -> Term:
    """The greatest value of a term. Over a sort that is not finite, it is the supremum.

    Args:
        over: A variable, or a list of them.
        term: What is maximised.
    """
    return formulas.bind("max", over, term)


def Min(over: Variables, term: Term) -> Term:
    """The least value of a term. Over a sort that is not finite, it is the infimum.

    Args:
        over: A variable, or a list of them.
        term: What is minimised.
    """
    return formulas.bind("min", over, term)


def arg(extreme: Term) -> Term:
    """The first value of the variable at which a maximum or a minimum is reached.

    Args:
        extreme: A term made by `Max` or `Min`, over a finite sort.
    """
    return formulas.arg(extreme)


def All(over: Variables, formula: Term) -> Term:
    """The formula that another holds for all values of some variables.

    Args:
        over: A variable, or a list of them.
        formula: What holds for each value.
    """
    return formulas.All(over, formula)


def Exists(over: Variables, formula: Term) -> Term:
    """The formula that another holds for some values of some variables.

    Args:
        over: A variable, or a list of them.
        formula: What holds for some value.
    """
    return ~All(over, ~formula)


def Pr(over: Term, event: Term) -> Term:
    """The probability of an event, as a term.

    Args:
        over: The variable that is random. All variables of its sort have one and the same law.
        event: A formula in that variable.
    """
    return formulas.Pr(over, event)


@cache
def named(name: str, term: Term) -> Term:
    """An abbreviation: the same term to every rule, which messages and the report call by name.

    Args:
        name: How it is printed, followed by its free variables.
        term: The term or formula that it stands for.
    """
    return term if term in term.free else make(Abbreviation(name, term), term.free)


def substitute(term: Term, chosen: Mapping[Term, Operand]) -> Term:
    """The term with some free variables replaced, all at once and without capture.

    Args:
        term: The term or formula.
        chosen: The replacement for each variable.
    """
    return formulas.substitute(term, chosen)

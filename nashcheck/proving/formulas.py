"""The functions that declare sorts and variables, build formulas, and substitute in them."""

from collections.abc import Callable, Mapping, Sequence

from nashcheck.proving.terms import (
    BOOL,
    COUNT,
    REAL,
    Meaning,
    Name,
    Operand,
    Sort,
    Symbol,
    Term,
    as_formulas,
    as_numbers,
    as_term,
    make,
)

Variables = Term | Sequence[Term]


def variables(names: str, sort: Sort = REAL) -> list[Term]:
    """Declare variables of one sort.

    Args:
        names: Their names, separated by spaces.
        sort: The set over which they range.

    Returns:
        One term for each name.
    """
    return [make(Name(name), (), sort) for name in names.split()]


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
    return Sort(name, size=count), count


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
    return (as_term(low) <= value) & (value <= high)


def implies(condition: Term, consequence: Term) -> Term:
    """The formula condition ⇒ consequence.

    Args:
        condition: A formula.
        consequence: The formula that holds wherever the condition does.
    """
    return make("⇒", as_formulas(condition, consequence), BOOL)


def where(condition: Term, then: Operand, otherwise: Operand) -> Term:
    """The term that takes one of two values, according to a condition.

    Args:
        condition: A formula.
        then: The value where it holds.
        otherwise: The value where it does not.
    """
    return make("if", as_formulas(condition) + as_numbers(then, otherwise))


def Sum(over: Variables, term: Operand) -> Term:
    """The sum of a term over all values of some variables.

    Args:
        over: A variable of a finite sort, or a list of them.
        term: What is added up.
    """
    return _bind("Σ", _finite(over), as_numbers(term)[0], REAL)


def Max(over: Term, term: Term) -> Term:
    """The greatest value of a term over a variable.

    Args:
        over: A variable of a finite sort.
        term: What is maximised.
    """
    return _bind("max", _finite(over), as_numbers(term)[0], REAL)


def Min(over: Term, term: Term) -> Term:
    """The least value of a term over a variable.

    Args:
        over: A variable of a finite sort.
        term: What is minimised.
    """
    return _bind("min", _finite(over), as_numbers(term)[0], REAL)


def arg(extreme: Term) -> Term:
    """The first value of the variable at which a maximum or a minimum is reached.

    Args:
        extreme: A term made by `Max` or `Min`.
    """
    if extreme.head not in ("max", "min"):
        raise TypeError(f"{extreme} is no Max or Min")
    return make(f"arg{extreme.head}", extreme.parts, extreme.bound[0].sort, extreme.bound)


def All(over: Variables, formula: Term) -> Term:
    """The formula that another holds for all values of some variables.

    Args:
        over: A variable, or a list of them.
        formula: What holds for each value.
    """
    return _bind("∀", listed(over), as_formulas(formula)[0], BOOL)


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
    return _bind("Pr", listed(over), as_formulas(event)[0], REAL)


def listed(over: Variables) -> list[Term]:
    """One variable, or several, as a list. A term that is no variable raises `TypeError`."""
    found = [over] if isinstance(over, Term) else list(over)
    for one in found:
        if not isinstance(one.head, Name):
            raise TypeError(f"{one} is not a variable")
    return found


def substitute(term: Term, chosen: Mapping[Term, Operand]) -> Term:
    """The term with some free variables replaced, all at once.

    A bound variable is renamed if it would capture one in a replacement.

    Args:
        term: The term or formula.
        chosen: The replacement for each variable.
    """
    values = {one: as_term(value) for one, value in chosen.items() if one in term.free}
    if not values:
        return term
    if isinstance(term.head, Name):
        return values[term]
    incoming = {one for value in values.values() for one in value.free}
    taken = {*incoming, *term.free, *term.bound}
    for one in term.bound:
        if one in incoming:
            values[one] = unused(one, taken)
            taken.add(values[one])
    parts = [substitute(part, values) for part in term.parts]
    return make(term.head, parts, term.sort, [values.get(one, one) for one in term.bound])


def unused(variable: Term, taken: set[Term]) -> Term:
    """The variable, with as many primes added as it needs to differ from all that are taken."""
    while variable in taken:
        assert isinstance(variable.head, Name)
        variable = make(Name(variable.head.text + "′"), (), variable.sort)
    return variable


def _bind(head: str, over: Sequence[Term], body: Term, sort: Sort) -> Term:
    for one in reversed(over):
        body = make(head, (body,), sort, (one,))
    return body


def _finite(over: Variables) -> list[Term]:
    for one in listed(over):
        if one.sort.size is None:
            raise TypeError(f"sums and extremes are over finite sorts, and {one} has none")
    return listed(over)

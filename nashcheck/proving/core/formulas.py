"""The functions that declare sorts and variables, build formulas, and substitute in them."""

from collections.abc import Callable, Collection, Mapping, Sequence

from nashcheck.proving.core.terms import (
    COUNT,
    REAL,
    Abbreviation,
    Meaning,
    Name,
    Operand,
    Sort,
    Symbol,
    Term,
    alike,
    as_formulas,
    as_numbers,
    as_term,
    fits,
    make,
    variable,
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
    return make("⇒", as_formulas(condition, consequence))


def where(condition: Term, then: Operand, otherwise: Operand) -> Term:
    """The term that takes one of two values, according to a condition.

    Args:
        condition: A formula.
        then: The value where it holds.
        otherwise: The value where it does not.
    """
    return make("if", as_formulas(condition) + alike(then, otherwise))


def Sum(over: Variables, term: Operand) -> Term:
    """The sum of a term over all values of some variables.

    Args:
        over: A variable of a finite sort, or a list of them.
        term: What is added up.
    """
    return _bind("Σ", _finite(over), as_numbers(term)[0])


def Product(over: Variables, term: Operand) -> Term:
    """The product of a term over all values of some variables.

    Args:
        over: A variable of a finite sort, or a list of them.
        term: What is multiplied.
    """
    return _bind("Π", _finite(over), as_numbers(term)[0])


def Max(over: Variables, term: Term) -> Term:
    """The greatest value of a term. Over a sort that is not finite, it is the supremum.

    Args:
        over: A variable, or a list of them.
        term: What is maximised.
    """
    return _bind("max", listed(over), as_numbers(term)[0])


def Min(over: Variables, term: Term) -> Term:
    """The least value of a term. Over a sort that is not finite, it is the infimum.

    Args:
        over: A variable, or a list of them.
        term: What is minimised.
    """
    return _bind("min", listed(over), as_numbers(term)[0])


def arg(extreme: Term) -> Term:
    """The first value of the variable at which a maximum or a minimum is reached.

    Args:
        extreme: A term made by `Max` or `Min`, over a finite sort.
    """
    if extreme.head not in ("max", "min"):
        raise TypeError(f"{extreme} is no Max or Min")
    return make(f"arg{extreme.head}", extreme.parts, _finite(extreme.bound))


def All(over: Variables, formula: Term) -> Term:
    """The formula that another holds for all values of some variables.

    Args:
        over: A variable, or a list of them.
        formula: What holds for each value.
    """
    return _bind("∀", listed(over), as_formulas(formula)[0])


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
    return _bind("Pr", listed(over), as_formulas(event)[0])


def named(name: str, term: Term) -> Term:
    """An abbreviation: the same term to every rule, which messages and the report call by name.

    Args:
        name: How it is printed, followed by its free variables.
        term: The term or formula that it stands for.
    """
    return make(Abbreviation(name, term), term.free)


def spelled_out(term: Term) -> Term:
    """What an abbreviation stands for. Any other term is returned as it is."""
    if not isinstance(term.head, Abbreviation):
        return term
    values = dict(zip(term.head.term.free, term.parts, strict=True))
    return spelled_out(substitute(term.head.term, values))


def listed(over: Variables) -> list[Term]:
    """One variable, or several, as a list. Anything but distinct variables raises `TypeError`."""
    found = [over] if isinstance(over, Term) else list(over)
    if len(set(found)) < len(found) or not all(isinstance(one.head, Name) for one in found):
        raise TypeError(f"{over} is not a variable, or a list of distinct variables")
    return found


def substitute(term: Term, chosen: Mapping[Term, Operand]) -> Term:
    """The term with some free variables replaced, all at once and without capture.

    Args:
        term: The term or formula.
        chosen: The replacement for each variable.
    """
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
    """The term with the rule applied to each part, innermost first. It binds none of `avoid`."""
    term = apart_from(spelled_out(term), set(avoid))
    return rule(make(term.head, [rewrite(part, rule, avoid) for part in term.parts], term.bound))


def apart_from(term: Term, avoid: set[Term]) -> Term:
    """The same term, with those of its own bound variables that are to be avoided renamed."""
    for old in avoid.intersection(term.bound):
        new = unused(old, {*avoid, *term.free, *term.bound})
        bound = [new if one is old else one for one in term.bound]
        term = make(term.head, [substitute(term.parts[0], {old: new})], bound)
    return term


def unused(one: Term, taken: Collection[Term]) -> Term:
    """The variable, with as many primes added as it needs to differ from all that are taken."""
    return unused(variable(f"{one}′", one.sort), taken) if one in set(taken) else one


def _bind(head: str, over: Sequence[Term], body: Term) -> Term:
    for one in reversed(over):
        body = make(head, [body], [one])
    return body


def _finite(over: Variables) -> list[Term]:
    for one in listed(over):
        if one.sort.size is None:
            raise TypeError(f"sums, products and `arg` are over finite sorts, and {one} has none")
    return listed(over)

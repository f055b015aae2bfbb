"""Definitions as decorators, so that a formula stands right above the code that is tied to it."""

from collections.abc import Callable, Sequence
from functools import partial

from nashcheck.proving.core.terms import Meaning, Operand, Symbol, Term
from nashcheck.proving.defining import Tables, define, recursion

Decorator = Callable[[Meaning], Symbol]


def defined(name: str, parameters: Sequence[Term], formula: Term) -> Decorator:
    """Define a symbol as a formula, with the decorated function as its code.

    Args:
        name: How it is printed.
        parameters: Its arguments, which must include every free variable of the formula.
        formula: Its value.
    """
    return partial(define, name, parameters, formula)


def recursive(
    name: str,
    parameters: Sequence[Term],
    on: Term,
    step: Callable[[Symbol], Term],
    *,
    start: Operand = 0,
    forward: bool = False,
) -> Decorator:
    """Define a symbol by `recursion`, with the decorated function as its code.

    Args:
        name: How it is printed.
        parameters: Its arguments.
        on: The parameter h, of a finite sort.
        step: Takes the new symbol, and gives its value at h from its values at h + 1.
        start: Its value one past the last h.
        forward: Whether instead `start` is its value at 1, and `step` gives its value at h + 1.
    """
    return partial(recursion, name, parameters, on, step, start=start, forward=forward)


def tabulated(
    tables: Tables, name: str, parameters: Sequence[Term], over: Sequence[Term], entry: Term
) -> Decorator:
    """Define a symbol whose value is a table, with the decorated function as its code.

    Args:
        tables: The kind of table.
        name: How the symbol is printed.
        parameters: Its arguments.
        over: The variables that index the table.
        entry: The table's entry at those indices.
    """
    return partial(tables.define, name, parameters, over, entry)

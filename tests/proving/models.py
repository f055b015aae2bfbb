"""An evaluator of terms in small finite models, which shares no logic with the prover.

It reads only a term's head, parts and bound variables, and its arithmetic is exact.
"""

import math
import random
from fractions import Fraction
from itertools import product

from nashcheck.proving.core.terms import BOOL, COUNT, REAL, Abbreviation, Name, Symbol

NUMBERS = [Fraction(one) for one in ("-1", "0", "1/4", "1", "4")]


class Irrational(Exception):
    """A root is no fraction, so the case cannot be judged exactly."""


def root(number):
    number = Fraction(max(number, 0))
    found = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
    if found**2 != number:
        raise Irrational
    return found


OPERATIONS = {
    "+": lambda *terms: sum(terms),
    "·": lambda *factors: math.prod(factors),
    "−": lambda x: -x,
    "1/": lambda x: Fraction(1) / x if x else 0,
    "√": root,
    "abs": abs,
    "=": lambda x, y: x == y,
    "≤": lambda x, y: x <= y,
    "<": lambda x, y: x < y,
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
    "not": lambda a: not a,
    "⇒": lambda a, b: b or not a,
    "if": lambda condition, x, y: x if condition else y,
}
BINDERS = {
    "Σ": sum,
    "Π": math.prod,
    "max": max,
    "min": min,
    "∀": all,
    "argmax": lambda values: 1 + values.index(max(values)),
    "argmin": lambda values: 1 + values.index(min(values)),
}


def free(term):
    if isinstance(term.head, Name):
        return [term]
    inside = dict.fromkeys(one for part in term.parts for one in free(part))
    return [one for one in inside if one not in set(term.bound)]


class Model:
    """Values for all symbols: from `code` where it has some, and otherwise random ones.

    `laws` gives the chance of each element of a sort. Another abstract sort has two elements.
    """

    def __init__(self, seed, code=(), laws=(), operations=()):
        self.seed, self.code, self.laws = seed, dict(code), dict(laws)
        self.operations = OPERATIONS | dict(operations)
        self.drawn = {}

    def law(self, sort):
        return self.laws.get(sort, {"one": Fraction(1, 3), "another": Fraction(2, 3)})

    def elements(self, sort):
        if sort.size is not None:
            return range(1, int(self.value(sort.size, {})) + 1)
        return {REAL: NUMBERS, COUNT: [1, 2, 3], BOOL: [False, True]}.get(sort) or [*self.law(sort)]

    def places(self, variables, at=()):
        at = dict(at)
        for values in product(*(self.elements(one.sort) for one in variables)):
            yield at | dict(zip(variables, values, strict=True))

    def value(self, term, at):
        head = term.head
        if isinstance(head, Name):
            return at[term]
        if isinstance(head, Fraction):
            return head
        if term.bound:
            values = [self.value(term.parts[0], one) for one in self.places(term.bound, at)]
            if head == "Pr":
                chances = self.law(term.bound[0].sort).values()
                return sum(chance for chance, holds in zip(chances, values, strict=True) if holds)
            return BINDERS[head](values)
        values = [self.value(part, at) for part in term.parts]
        if isinstance(head, Abbreviation):
            return self.value(head.term, dict(zip(free(head.term), values, strict=True)))
        if isinstance(head, Symbol):
            return self.code[head](*values) if head in self.code else self._any(head, values)
        return self.operations[head](*values)

    def define(self, symbol, parameters, formula):
        """Let the symbol stand for the formula."""
        self.code[symbol] = lambda *values: self.value(
            formula, dict(zip(parameters, values, strict=True))
        )

    def holds(self, formula, hypotheses=()):
        """Whether the formula is true wherever the hypotheses are."""
        variables = list(dict.fromkeys(v for one in (formula, *hypotheses) for v in free(one)))
        return all(
            self.value(formula, at) or not all(self.value(one, at) for one in hypotheses)
            for at in self.places(variables)
        )

    def bears_out(self, theorem):
        return self.holds(theorem.formula, theorem.hypotheses)

    def _any(self, symbol, values):
        key = (symbol, *values)
        if key not in self.drawn:
            chance = random.Random(f"{self.seed} {symbol.name} {[*map(str, values)]}")
            self.drawn[key] = chance.choice(self.elements(symbol.sort))
        return self.drawn[key]

"""Asks Z3 whether a goal follows from some premises.

No quantifier reaches the solver. A sum, an extreme, a probability or an `All` is to it an unknown
function of the parts that do not vary, and only the rules say more. Things of every sort are
numbered, so all its unknowns are real numbers or truth values.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, reduce
from itertools import count, permutations
from typing import Any, Literal

from nashcheck.proving.core.formulas import between, implies, where
from nashcheck.proving.core.normal_form import normal
from nashcheck.proving.core.terms import BOOL, COUNT, Term, fits

EFFORT = 500_000
"""Z3's resource limit for one attempt. It counts work and not time, so it is the same anywhere."""

OPERATORS = ("+", "=", "<", "≤", "and", "or", "not", "⇒", "if")
SPELLING = {"≤": "<=", "⇒": "=>", "if": "ite"}
NEIGHBOURS = "(assert (or (<= {0} {1}) (<= (+ {1} 1) {0})))"  # Z3 often misses this of integers


@dataclass(frozen=True)
class Method:
    """One of Z3's tactics, and what it is told of the terms."""

    tactic: str
    products: bool = True  # what a product of unknowns is
    functions: bool = True  # that equal arguments give equal values
    whole_numbers: bool = False  # that the elements of a finite sort are whole numbers


LINEAR = Method("smt", products=False, whole_numbers=True)
COMPLETE = Method("smt", whole_numbers=True)
METHODS = (LINEAR, Method("smt"), Method("qfnra-nlsat", functions=False), COMPLETE)


@dataclass(frozen=True)
class Decision:
    """The outcome of a step, Z3's count of its work, its last script, and any countermodel."""

    outcome: Literal["proved", "countermodel", "unknown"]
    effort: int
    script: str
    countermodel: dict[Term, str] = field(default_factory=dict)


@cache
def decide(premises: tuple[Term, ...], goal: Term, methods: Sequence[Method] = METHODS) -> Decision:
    """Whether the goal follows from the premises. Each method is sound, and is tried in turn."""
    import z3

    effort = 0
    for method in methods:
        script = Script([*premises, ~goal], method)
        source = "\n".join(script.lines)
        # Nonlinear search depends on what its context has seen, so it gets a new one.
        context = z3.Context() if method.products else z3.main_ctx()
        solver = z3.Tactic(method.tactic, context).solver()
        solver.set(rlimit=EFFORT)
        solver.from_string(source)
        before, found = _effort(solver), solver.check()
        effort += _effort(solver) - before
        if found == z3.unsat:
            return Decision("proved", effort, source)
        if found == z3.sat and method.products and method.functions:
            model = solver.model()
            given = {one.name(): str(model[one]) for one in model.decls() if not one.arity()}
            values = {term: given[name] for term, name in script.constants.items() if name in given}
            if all(value.isdigit() for term, value in values.items() if term.sort.is_whole):
                return Decision("countermodel", effort, source, values)
    return Decision("unknown", effort, source)


def _effort(solver: Any) -> int:
    return int(dict(iter(solver.statistics())).get("rlimit count", 0))


class Script:
    """Formulas in SMT-LIB, with a constant for each term that is not arithmetic or logic."""

    def __init__(self, formulas: Sequence[Term], method: Method) -> None:
        self.method = method
        self.lines: list[str] = []
        self.constants: dict[Term, str] = {}
        self.functions: dict[Hashable, str] = {}
        self._state(formulas)
        whole = [one for one in self.constants if method.whole_numbers and one.sort.is_whole]
        pairs = [(a, b) for a, b in permutations(whole, 2) if fits(a, b.sort) or fits(b, a.sort)]
        self.lines += [NEIGHBOURS.format(*map(self.constants.get, pair)) for pair in pairs]

    def _state(self, formulas: Sequence[Term]) -> None:
        for formula in formulas:
            self.lines.append(f"(assert {self._written(normal(formula))})")

    def _written(self, term: Term) -> str:
        """The term in SMT-LIB. Any constant that it needs is declared first."""
        head = term.head
        if isinstance(head, Fraction):
            size = f"(/ {abs(head.numerator)}.0 {head.denominator}.0)"
            return f"(- {size})" if head < 0 else size
        if head == "·":
            return self._product(term.parts)
        if isinstance(head, str) and head in OPERATORS:
            return f"({SPELLING.get(head, head)} {' '.join(map(self._written, term.parts))})"
        if term not in self.constants:
            self._declare(term)
        name = self.constants[term]
        return f"(to_real {name})" if _kind(term, self.method.whole_numbers) == "Int" else name

    def _product(self, factors: Sequence[Term]) -> str:
        if isinstance(factors[0].head, Fraction):
            return f"(* {self._written(factors[0])} {self._product(factors[1:])})"
        times = "*" if self.method.products else self._function("·", ["Real", "Real"], "Real")
        return reduce(lambda left, right: f"({times} {left} {right})", map(self._written, factors))

    def _declare(self, term: Term) -> None:
        """Declare a constant for the term, and assert what the solver may know of it."""
        name = self.constants[term] = f"t{len(self.constants)}"
        self.lines.append(f"(declare-const {name} {_kind(term, self.method.whole_numbers)})")
        shape, arguments = _lifted(term) if term.bound else (term.head, term.parts)
        if arguments and self.method.functions:
            function = self._function(shape, list(map(_kind, arguments)), _kind(term))
            written = " ".join(map(self._written, arguments))
            self.lines.append(f"(assert (= {self._written(term)} ({function} {written})))")
        self._state(_built_in(term))

    def _function(self, shape: Hashable, domain: list[str], kind: str) -> str:
        if shape not in self.functions:
            self.functions[shape] = f"f{len(self.functions)}"
            self.lines.append(f"(declare-fun {self.functions[shape]} ({' '.join(domain)}) {kind})")
        return self.functions[shape]


def _kind(term: Term, integers: bool = False) -> str:
    return "Bool" if term.sort is BOOL else "Int" if integers and term.sort.is_whole else "Real"


@cache
def _built_in(term: Term) -> list[Term]:
    """The facts that the solver gets about a term unasked: its range, or what |x|, √x or 1/x is."""
    if term.sort.size is not None:
        return [between(1, term, term.sort.size)]
    if term.sort is COUNT:
        return [term >= 1]
    match term.head, term.parts:
        case "abs", [x]:
            return [term == where(x >= 0, x, -x)]
        case "√", [x]:
            return [term >= 0, term * term == where(x >= 0, x, 0)]
        case "1/", [x]:
            return [implies(x != 0, x * term == 1), (x > 0) == (term > 0), (x == 0) == (term == 0)]
    return []


@cache
def _lifted(binder: Term) -> tuple[Hashable, tuple[Term, ...]]:
    """A sum or other binder as an unknown function, and the arguments that it is applied to.

    The arguments are its largest parts that do not depend on the bound variables.
    """

    def split(term: Term, levels: dict[Term, int]) -> tuple[Hashable, str, tuple[Term, ...]]:
        """The term's shape, a text to sort shapes by, and its arguments."""
        if term in levels:
            return levels[term], str(levels[term]), ()
        if term is not binder and levels.keys().isdisjoint(term.free):
            return _kind(term), "_", (term,)
        inside = levels | dict(zip(term.bound, count(max(levels.values(), default=0) + 1)))
        pieces = [split(part, inside) for part in term.parts]
        if term.head in ("+", "·", "="):  # so that the order does not depend on the arguments
            pieces.sort(key=lambda piece: piece[1])
        shapes, prints, arguments = zip(*pieces, strict=True)
        shape = term.head, tuple(one.sort for one in term.bound), shapes
        name = getattr(term.head, "name", term.head)
        return shape, f"{name}({' '.join(prints)})", sum(arguments, ())

    shape, _, arguments = split(binder, {})
    return shape, arguments

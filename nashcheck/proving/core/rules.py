"""Theorems, and the rules of logic that make them.

A theorem says that its formula holds wherever its hypotheses do, for all values of its variables.
Making one does not call the solver: `have` records a step, and the proof's check asks for each.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import Literal, final

from nashcheck.proving.core import formulas
from nashcheck.proving.core.formulas import All, Variables, implies, listed, spelled_out, substitute
from nashcheck.proving.core.normal_form import normal
from nashcheck.proving.core.terms import Operand, Term, as_formulas, as_term, fits, make
from nashcheck.proving.core.terms import RuleError as RuleError


@dataclass(frozen=True, eq=False)
class Source:
    """Where a theorem comes from that no step derives: `formula`, wherever all of `given` hold.

    The kinds "library" and "defined" are the core's own. The others are assumed by the author.
    """

    kind: Literal["claim", "textbook", "definition", "library", "defined"]
    name: str
    formula: Term
    given: tuple[Term, ...] = ()
    corrected: bool = False
    part: str | None = None


@final
@dataclass(frozen=True, eq=False, repr=False, init=False)
class Theorem:
    """A formula that holds wherever its hypotheses do. Only the rules can make one."""

    formula: Term
    hypotheses: tuple[Term, ...]
    premises: tuple["Theorem", ...]  # the theorems that it was made from
    is_step: bool  # whether the solver must derive it from those, since no rule did
    source: Source | None  # the claim, axiom, definition or fact of the library that it is

    def __init__(self, *_: object, **__: object) -> None:
        raise RuleError("only the rules make a theorem: use `have`, or `axiom` to assume one")

    def __repr__(self) -> str:
        return f"{', '.join(map(str, self.hypotheses))} ⊢ {self.formula}"

    def __call__(self, **values: Operand) -> "Theorem":
        """An instance of the theorem, with a term for each variable that is named."""
        free = {one for term in (self.formula, *self.hypotheses) for one in term.free}
        if absent := values.keys() - set(map(str, free)):
            raise RuleError(f"there is no variable {', '.join(sorted(absent))} in {self}")
        return self.at({one: values[str(one)] for one in free if str(one) in values})

    def at(self, values: Mapping[Term, Operand]) -> "Theorem":
        """An instance of the theorem. A term that may lie outside its sort becomes a condition."""
        chosen = {one: as_term(values[one]) for one in sorted(listed(list(values)), key=str)}
        for one, value in chosen.items():
            if not fits(value, one.sort):
                raise RuleError(f"{one} is a {one.sort.name}, and {value} is not")
        formula = substitute(self.formula, chosen)
        for one, value in chosen.items():
            if one.sort.size is not None and value.sort is not one.sort:
                formula = implies(formulas.between(1, value, one.sort.size), formula)
        return _derive(formula, [substitute(one, chosen) for one in self.hypotheses], [self])

    def summed(self, over: Variables) -> "Theorem":
        """From f ≤ g or f = g, derive the same of their sums over some variables."""
        relation, sides = self._sides(over, "≤", "=")
        return self._then(make(relation, [formulas.Sum(over, side) for side in sides]))

    def multiplied(self, over: Variables) -> "Theorem":
        """From f = g, derive the same of their products over some variables."""
        _, (left, right) = self._sides(over, "=")
        return self._then(formulas.Product(over, left) == formulas.Product(over, right))

    def in_probability(self, over: Term) -> "Theorem":
        """From A ⇒ B, derive Pr(A) ≤ Pr(B), where `over` is the random variable."""
        _, (first, second) = self._sides(over, "⇒")
        return self._then(formulas.Pr(over, first) <= formulas.Pr(over, second))

    def for_all(self, over: Variables) -> "Theorem":
        """Derive that the formula holds for all values of some variables."""
        require_arbitrary(over, self.hypotheses)
        return self._then(All(over, self.formula))

    def discharge(self, *hypotheses: Term) -> "Theorem":
        """Turn some hypotheses into a condition: derive that they imply the formula."""
        formula = implies(reduce(and_, hypotheses), self.formula)
        return _derive(formula, without(self.hypotheses, hypotheses), [self])

    def provided(self, *proved: "Reason") -> "Theorem":
        """Replace each hypothesis that one of these theorems proves by that theorem's own."""
        theorems = list(flat(proved))
        rest = without(self.hypotheses, [one.formula for one in theorems])
        return _derive(self.formula, [*rest, *_hypotheses(theorems)], [self, *theorems])

    def _then(self, formula: Term) -> "Theorem":
        return _derive(formula, self.hypotheses, [self])

    def _sides(self, over: Variables, *relations: str) -> tuple[str, tuple[Term, ...]]:
        require_arbitrary(over, self.hypotheses)
        formula = spelled_out(self.formula)
        if formula.head not in relations:
            raise RuleError(f"this rule needs {' or '.join(relations)}, and not {formula}")
        return str(formula.head), formula.parts


Reason = Theorem | Sequence["Reason"]


def _derive(
    formula: Term, hypotheses: Iterable[Term], premises: Iterable[Theorem] = (), **origin: object
) -> Theorem:
    """Make a theorem. Only the files of the core may call this."""
    hypotheses = as_formulas(formula, *dict.fromkeys(hypotheses))[1:]
    theorem = object.__new__(Theorem)
    vars(theorem).update(formula=formula, hypotheses=hypotheses, premises=tuple(premises))
    vars(theorem).update({"is_step": False, "source": None} | origin)
    return theorem


def _grant(source: Source, *premises: Theorem) -> Theorem:
    """The theorem that a source states, which also needs the hypotheses of these premises."""
    hypotheses = [*source.given, *_hypotheses(premises)]
    return _derive(opened(source.formula), hypotheses, premises, source=source)


def assume(source: Source) -> Theorem:
    """Assume a claim or an axiom. Each proof that uses it says so."""
    if source.kind not in ("claim", "textbook", "definition"):
        raise RuleError("nothing outside the core can add to the library")
    return _grant(source)


def have(goal: Term, *by: Reason) -> Theorem:
    """One step: the goal with the hypotheses of its reasons, if the solver derives it from them."""
    premises = list(flat(by))
    return _derive(goal, _hypotheses(premises), premises, is_step=True)


def suppose(hypothesis: Term) -> Theorem:
    """The theorem that a formula holds, with itself as the hypothesis."""
    return _derive(opened(hypothesis), [hypothesis])


def induction(
    formula: Term, on: Term, for_all: Variables, base: Reason, step: Reason, *, forward: bool
) -> Theorem:
    """The formula at h and at h + 1, from a base at one past the last h, or at 1 if `forward`."""
    if on.sort.size is None:
        raise RuleError(f"induction needs a finite sort, and {on} has none")
    following = substitute(formula, {on: on + 1})
    known, wanted = (formula, following) if forward else (following, formula)
    first = have(substitute(formula, {on: 1 if forward else on.sort.size + 1}), base)
    then = have(wanted, step)
    hypotheses = [*first.hypotheses, *without(then.hypotheses, [All(for_all, known)])]
    require_arbitrary(listed([on, *listed(for_all)]), hypotheses)
    return _derive(formula & following, hypotheses, [first, then])


def require_arbitrary(over: Variables, hypotheses: Iterable[Term]) -> None:
    """Refuse to generalise over a variable that a hypothesis mentions."""
    for hypothesis in hypotheses:
        for one in filter(hypothesis.free.__contains__, listed(over)):
            raise RuleError(f"{one} is not arbitrary, given the hypothesis {hypothesis}")


def history(theorem: Theorem) -> list[Theorem]:
    """All that the theorem rests on, each after its own premises, and last the theorem itself."""
    found: dict[Theorem, None] = {}

    def visit(one: Theorem) -> None:
        if one not in found:
            for premise in one.premises:
                visit(premise)
            found[one] = None

    visit(theorem)
    return list(found)


def opened(formula: Term) -> Term:
    """The formula without the `All`s that it asserts, which follows from it."""
    whole = spelled_out(formula)
    if whole.head == "∀":
        return opened(whole.parts[0])
    return reduce(and_, map(opened, whole.parts)) if whole.head == "and" else whole


def flat(reasons: Reason) -> Iterator[Theorem]:
    """The theorems in some nested lists of reasons."""
    if type(reasons) is Theorem:
        yield reasons
    elif isinstance(reasons, list | tuple):
        for reason in reasons:
            yield from flat(reason)
    else:
        raise RuleError(f"a reason must be a theorem, and {reasons} is not one")


def without(hypotheses: Iterable[Term], removed: Iterable[Term]) -> list[Term]:
    """The hypotheses, less those that have the same normal form as one of the removed."""
    gone = set(map(normal, removed))
    return [one for one in hypotheses if normal(one) not in gone]


def _hypotheses(theorems: Iterable[Theorem]) -> list[Term]:
    return [one for theorem in theorems for one in theorem.hypotheses]

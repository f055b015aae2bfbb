"""Theorems, and the few rules that make them. With the solver, this is what has to be trusted.

A theorem says that its formula holds wherever its hypotheses do, for all values of its variables.
Making one does not call the solver: `have` records a step, and the proof's check asks for each.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add, and_
from typing import Literal

from nashcheck.proving.formulas import (
    All,
    Pr,
    Sum,
    Variables,
    arg,
    between,
    implies,
    listed,
    substitute,
)
from nashcheck.proving.normal_form import normal
from nashcheck.proving.terms import BOOL, Operand, Term, as_term, fits, lines, make


class RuleError(Exception):
    """A rule was used where it does not apply."""


@dataclass(frozen=True, eq=False)
class Source:
    """Something that is taken without a proof: `formula`, wherever all of `given` hold."""

    kind: Literal["claim", "textbook", "definition"]
    name: str
    formula: Term
    given: tuple[Term, ...] = ()
    corrected: bool = False

    def __str__(self) -> str:
        return "\n".join([*(f"given {one}" for one in self.given), *lines(self.formula)])


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    """A formula that holds wherever its hypotheses do. Make one with the rules, and not by hand.

    Attributes:
        formula: What it says.
        hypotheses: The formulas that it needs.
        premises: The theorems that it was made from.
        is_step: Whether the solver must derive it from those, since no rule did.
        source: The claim, definition or textbook result that it is, if it is assumed.
    """

    formula: Term
    hypotheses: tuple[Term, ...] = ()
    premises: tuple["Theorem", ...] = ()
    is_step: bool = False
    source: Source | None = None

    def __repr__(self) -> str:
        return f"{', '.join(map(str, self.hypotheses))} ⊢ {self.formula}"

    def __call__(self, **values: Operand) -> "Theorem":
        """An instance of the theorem, with the same replacements in its hypotheses.

        Args:
            **values: A term for each variable that is replaced, by the variable's name.
        """
        free = {one for term in (self.formula, *self.hypotheses) for one in term.free}
        chosen = {one: as_term(values[str(one)]) for one in free if str(one) in values}
        if absent := values.keys() - set(map(str, chosen)):
            raise RuleError(f"there is no variable {', '.join(sorted(absent))} in {self}")
        formula = substitute(self.formula, chosen)
        for one in sorted(chosen, key=str):
            if not fits(chosen[one], one.sort):
                raise RuleError(f"{one} is a {one.sort.name}, and {chosen[one]} is not")
            if one.sort.size is not None and chosen[one].sort is not one.sort:
                formula = implies(between(1, chosen[one], one.sort.size), formula)
        hypotheses = (substitute(one, chosen) for one in self.hypotheses)
        return Theorem(formula, _distinct(hypotheses), (self,))

    def summed(self, over: Variables) -> "Theorem":
        """From f ≤ g or f = g, derive the same of their sums.

        Args:
            over: The variables of the sum, which no hypothesis may mention.
        """
        self._require_arbitrary(over)
        if self.formula.head not in ("≤", "="):
            raise RuleError(f"only an inequality or an equation can be summed: {self.formula}")
        sides = [Sum(over, side) for side in self.formula.parts]
        return self._then(make(self.formula.head, sides, BOOL))

    def in_probability(self, over: Term) -> "Theorem":
        """From A ⇒ B, derive Pr(A) ≤ Pr(B).

        Args:
            over: The random variable, which no hypothesis may mention.
        """
        self._require_arbitrary(over)
        if self.formula.head != "⇒":
            raise RuleError(f"only an implication compares probabilities: {self.formula}")
        first, second = self.formula.parts
        return self._then(Pr(over, first) <= Pr(over, second))

    def for_all(self, over: Variables) -> "Theorem":
        """Derive that the formula holds for all values of some variables.

        Args:
            over: The variables, which no hypothesis may mention.
        """
        self._require_arbitrary(over)
        return self._then(All(over, self.formula))

    def discharge(self, *hypotheses: Term) -> "Theorem":
        """Turn some hypotheses into a condition: derive that they imply the formula.

        Args:
            *hypotheses: The formulas that become the condition, and are hypotheses no longer.
        """
        formula = implies(reduce(and_, hypotheses), self.formula)
        return Theorem(formula, _without(self.hypotheses, hypotheses), (self,))

    def provided(self, *proved: "Theorem") -> "Theorem":
        """Remove the hypotheses that other theorems prove.

        Args:
            *proved: Theorems whose formulas are hypotheses of this one. Their own take their place.
        """
        rest = _without(self.hypotheses, [one.formula for one in proved])
        return Theorem(self.formula, _distinct([*rest, *_hypotheses(proved)]), (self, *proved))

    def _then(self, formula: Term) -> "Theorem":
        return Theorem(formula, self.hypotheses, (self,))

    def _require_arbitrary(self, over: Variables) -> None:
        for one in listed(over):
            for hypothesis in self.hypotheses:
                if one in hypothesis.free:
                    raise RuleError(f"{one} is not arbitrary, given the hypothesis {hypothesis}")


Reason = Theorem | Sequence["Reason"]


def have(goal: Term, *by: Reason) -> Theorem:
    """One step of a proof: the solver is to derive the goal from the reasons.

    Args:
        goal: The formula that is claimed.
        *by: The reasons, as theorems or nested lists of them. Each is used just as it is written.

    Returns:
        The goal as a theorem, with all the hypotheses of its reasons.
    """
    if not (isinstance(goal, Term) and goal.sort is BOOL):
        raise RuleError(f"{goal} is not a formula")
    premises = tuple(_flat(by))
    return Theorem(goal, _hypotheses(premises), premises, is_step=True)


def suppose(hypothesis: Term) -> Theorem:
    """Use a formula as a hypothesis.

    Args:
        hypothesis: The formula. What it says for all x may be used at any x.

    Returns:
        The theorem that it holds, with itself as the hypothesis.
    """
    return Theorem(_opened(hypothesis), (hypothesis,))


def statement(
    claim: str, formula: Term, given: Sequence[Term] = (), *, corrected: bool = False
) -> Theorem:
    """State a claim formally, so that a proof can show it and other proofs can cite it.

    Args:
        claim: The claim's id.
        formula: Its whole conclusion. A variable that is not bound stands for any value.
        given: Its hypotheses.
        corrected: Whether this is the claim's correction, and not its printed form.

    Returns:
        The statement as a theorem. A proof that uses it as a reason rests on the claim.
    """
    return _assume(Source("claim", claim, formula, tuple(given), corrected))


def definition(name: str, formula: Term, given: Sequence[Term] = ()) -> Theorem:
    """Assume a fact about the symbols. Each proof that uses it also runs it on the code.

    Args:
        name: What the report calls it.
        formula: The fact, for all values of its variables.
        given: The conditions under which it holds.

    Returns:
        The fact as a theorem.
    """
    return _assume(Source("definition", name, formula, tuple(given)))


def textbook(name: str, formula: Term, given: Sequence[Term] = ()) -> Theorem:
    """Assume an instance of a known result. It is taken on trust, and the report shows it.

    Args:
        name: The name of the result, such as "Hoeffding's inequality".
        formula: The instance.
        given: The conditions under which it holds.

    Returns:
        The instance as a theorem.
    """
    return _assume(Source("textbook", name, formula, tuple(given)))


def _assume(source: Source) -> Theorem:
    return Theorem(_opened(source.formula), source.given, source=source)


def extreme(term: Term) -> Theorem:
    """The theorem that a maximum or minimum bounds its term, and equals it at its `arg`.

    Args:
        term: A term made by `Max` or `Min`.
    """
    place = arg(term)
    [index], [value] = term.bound, term.parts
    bounds = value <= term if term.head == "max" else term <= value
    return Theorem(bounds & (term == substitute(value, {index: place})))


def written_out(over: Term, term: Term, size: int) -> Theorem:
    """The theorem that a sum is f(1) + … + f(size), if its variable's sort has that size.

    Args:
        over: The variable of the sum.
        term: The term f that is added up.
        size: The number of terms.
    """
    total = Sum(over, term)
    terms = [substitute(term, {over: place}) for place in range(1, size + 1)]
    assert over.sort.size is not None
    return Theorem(implies(over.sort.size == size, total == reduce(add, terms)))


class Induction:
    """A proof by backward induction on h, from one past the last of its sort down to 1.

    Its attribute `hypothesis` is the theorem that the formula holds at h + 1.

    Args:
        formula: What is to be proved at each h.
        on: The variable h, of a finite sort.
        for_all: Other variables, for all values of which the hypothesis holds.
    """

    def __init__(self, formula: Term, on: Term, for_all: Variables = ()) -> None:
        [self.index] = listed(on)
        self.others = listed(for_all)
        if on.sort.size is None or on in set(self.others):
            raise RuleError(f"induction needs a finite sort, and {on} apart from `for_all`")
        self.formula = formula
        self.last = substitute(formula, {on: on.sort.size + 1})
        self.next = substitute(formula, {on: on + 1})
        self.hypothesis = suppose(All(self.others, self.next))

    def conclude(self, base: Reason, step: Reason) -> Theorem:
        """Finish the induction.

        Args:
            base: Reasons for the formula one past the last h.
            step: Reasons for the formula at h, which may use `hypothesis`.

        Returns:
            The theorem that the formula holds at h and at h + 1.
        """
        first = have(self.last, base)
        then = have(self.formula, step)
        rest = _without(then.hypotheses, self.hypothesis.hypotheses)
        whole = Theorem(self.formula & self.next, _distinct([*first.hypotheses, *rest]))
        whole._require_arbitrary([self.index, *self.others])
        return replace(whole, premises=(first, then))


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


def unmet(theorem: Theorem, given: Sequence[Term]) -> tuple[Term, ...]:
    """The theorem's hypotheses that are not among those given."""
    return _without(theorem.hypotheses, given)


def _opened(formula: Term) -> Term:
    """The formula without the `All`s that it asserts, which follows from it."""
    if formula.head == "∀":
        return _opened(formula.parts[0])
    if formula.head == "and":
        return reduce(and_, map(_opened, formula.parts))
    return formula


def _flat(reasons: Reason) -> Iterator[Theorem]:
    if isinstance(reasons, Theorem):
        yield reasons
    elif isinstance(reasons, list | tuple):
        for reason in reasons:
            yield from _flat(reason)
    else:
        raise RuleError(f"a reason must be a theorem, and {reasons} is not one")


def _hypotheses(theorems: Iterable[Theorem]) -> tuple[Term, ...]:
    return _distinct(one for theorem in theorems for one in theorem.hypotheses)


def _distinct(formulas: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(formulas))


def _without(formulas: Iterable[Term], removed: Iterable[Term]) -> tuple[Term, ...]:
    """The formulas, less those that have the same normal form as one of the removed."""
    gone = set(map(normal, removed))
    return tuple(one for one in formulas if normal(one) not in gone)

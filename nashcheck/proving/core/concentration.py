"""How a dataset is drawn, and the tail bounds that follow. Each checks its own conditions.

The bounds condition on the *design* fields, such as a sample's state and action. Every other field
is an *outcome*. ../writing/sampling.py documents all this for authors.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from types import MappingProxyType
from typing import Literal, final

from nashcheck.proving.core import formulas
from nashcheck.proving.core.data import Dataset, Read, reads
from nashcheck.proving.core.formulas import Pr, Sum, between, implies, listed, substitute
from nashcheck.proving.core.library import exp
from nashcheck.proving.core.rules import Reason, RuleError, Source, Theorem, _grant, have
from nashcheck.proving.core.solver import LINEAR, decide
from nashcheck.proving.core.terms import BOOL, Operand, Symbol, Term, as_term, make
from nashcheck.proving.showing.printing import refusal

Known = Literal["nothing", "design", "earlier steps", "the past"]
"""What is fixed when a sample's outcome is drawn. Each includes the design, but the first."""


@dataclass(frozen=True, eq=False)
class Sampling:
    """The `hypothesis` that given its design, a sample's outcomes have these means and laws.

    As "tuples", all samples of all steps are independent. As "episodes", sample i at each step is
    one episode, and episodes are independent. If "adaptive", they need not be. In both of the last
    two, the means and laws hold given all that came before.
    """

    data: Dataset
    kind: Literal["tuples", "episodes", "adaptive"]
    design: Sequence[Term] = ()
    means: Mapping[Term, Term] = field(default_factory=dict)
    laws: Mapping[Term, Term] = field(default_factory=dict)
    hypothesis: Term = field(init=False)

    def __post_init__(self) -> None:
        if self.kind not in ("tuples", "episodes", "adaptive"):
            raise RuleError(f'data are "tuples", "episodes" or "adaptive", and not {self.kind!r}')
        means, laws = (MappingProxyType(dict(one)) for one in (self.means, self.laws))
        vars(self).update(design=tuple(self.design), means=means, laws=laws)
        own = [self.data.D, *self.data.place]
        declared = [*self.design, *means, *(one for law in laws for one in _values(law))]
        for one in declared:
            is_generic = [*map(id, one.parts)] == [*map(id, dict.fromkeys([*own, *one.free]))]
            if one.head not in self.data.fields or not is_generic:
                raise RuleError(f"{one} is not a field of the dataset, as `field` gave it")
        if len({one.head for one in declared}) < len(declared):
            raise RuleError("a field can have only one of a mean, a law and a place in the design")
        if any(len(one.parts) > len(own) for law in laws for one in _values(law)):
            raise RuleError("a field with indices can have a mean, but not a law")
        design = {(one.head, self.data.step, self.data.sample) for one in self.design}
        for key, value in (*means.items(), *laws.items()):
            indices = key.parts[len(own) :] if key in means else _values(key).values()
            for stray in (as_term(value).free | key.free).keys() - listed([*own, *indices]):
                raise RuleError(f"the law or mean of {key} must not mention {stray}")
            found = reads(self.data, as_term(value))
            if not design >= {(one.field, one.step, one.sample) for one in found}:
                raise RuleError(f"the law or mean of {key} may read only its own sample's design")
        symbol = Symbol(f"the data are compliant {self.kind}", (), BOOL, lambda world: True)
        vars(self).update(hypothesis=symbol())


@final
class Tail:
    """Bounds on Σ (mean − Z) that fail with at most e^−τ. `by` must show the range of Z.

    Each has a size B. With a `budget` the sum is a martingale, which may run over `all_steps` too.
    Then the budget stands in for B, and the bound says nothing where B exceeds it.
    """

    def __init__(
        self, sampling: Sampling, tau: Operand, budget: Operand | None, all_steps: bool = False
    ) -> None:
        if budget is None and (all_steps or sampling.kind == "adaptive"):
            raise RuleError("these terms are not independent: use a martingale, with a `budget`")
        independent: Known = "design" if sampling.kind == "tuples" else "earlier steps"
        self._known: Known = independent if budget is None else "the past"
        self._sampling, self._data = sampling, sampling.data
        self._over = self._data.place if all_steps else (self._data.sample,)
        self._tau, self._budget = as_term(tau), None if budget is None else as_term(budget)
        self._steps: list[Theorem] = []  # they show that each term reads only what it may

    def hoeffding(self, term: Term, low: Term, high: Term, weight: Term, by: Reason) -> Theorem:
        """Σ w (mean − Z) ≤ √(τ B/2), where B = Σ w² (high − low)²."""
        self._require("the weight", weight)
        self._require("the range", low, high)
        size = Sum(self._over, weight**2 * (high - low) ** 2)
        radius = (self._budgeted(size) * self._tau / 2).sqrt()
        event = Sum(self._over, weight * (self.mean(term) - term)) <= radius
        return self._conclude("Hoeffding's inequality", event, size, between(low, term, high), by)

    def chernoff(self, term: Term, by: Reason) -> Theorem:
        """Σ (mean − Z) ≤ √(2 τ B), where B = Σ mean and Z lies in [0, 1]."""
        size = Sum(self._over, self.mean(term))
        event = size - Sum(self._over, term) <= (2 * self._budgeted(size) * self._tau).sqrt()
        return self._conclude("Chernoff's bound", event, size, between(0, term, 1), by)

    def bernstein(self, term: Term, most: Term, centre: Term, square: Term, by: Reason) -> Theorem:
        """Σ (mean − Z) ≤ √(2 τ B) + τ most/3, where B adds up the means of `square`."""
        self._require("the centre", centre)
        known = self._known if self._budget is None else "nothing"
        self._require_fixed("the largest deviation", most, known)
        deviation, size = self.mean(term) - term, Sum(self._over, self.mean(square))
        radius = (2 * self._budgeted(size) * self._tau).sqrt() + most * self._tau / 3
        event = Sum(self._over, deviation) <= radius
        fits = (deviation <= most) & ((term - centre) ** 2 <= square)
        return self._conclude("Bernstein's inequality", event, size, fits, by)

    def empirical(self, term: Term, among: Term, low: Term, high: Term, by: Reason) -> Theorem:
        """Maurer and Pontil's Theorem 11 for the samples that meet `among`. It needs 2 e^−τ."""
        if self._budget is not None:
            raise RuleError("the empirical Bernstein bound has no martingale form")
        self._require("the choice of samples", among)
        for end in low, high:
            self._require_fixed("the range", end, self._known)
        counted = formulas.where(among, 1, 0)
        count, deviation = Sum(self._over, counted), self.mean(term) - term
        error, first, second = (
            Sum(self._over, counted * one) / count for one in (deviation, term, term**2)
        )
        root = (2 * (second - first**2) * self._tau / (count - 1)).sqrt()
        event = implies(count >= 2, error <= root + 7 * (high - low) * self._tau / 3 / (count - 1))
        name = "the empirical Bernstein bound"
        return self._conclude(name, event, count, between(low, term, high), by, chance=2)

    def mean(self, term: Term) -> Term:
        """The term's mean over its sample's outcome, by linearity and the declared ones."""
        self._require("a sample's term", term, own=True)
        if not self._is_random(term):
            return term
        own = {self._data.D, *self._data.place}
        named, term = term, formulas.apart_from(formulas.spelled_out(term), own)
        random = [part for part in term.parts if self._is_random(part)]
        is_scaled = term.head == "·" and len(random) == 1
        is_branch = term.head == "if" and not self._is_random(term.parts[0])
        if term.head in ("+", "−", "Σ") or is_scaled or is_branch:
            return make(term.head, map(self.mean, term.parts), term.bound)
        for outcome, mean in self._sampling.means.items():
            values = dict(zip(outcome.parts, term.parts, strict=False))
            if term.head is outcome.head and all(values[one] is one for one in own):
                self._require("an outcome's index", *term.parts[len(own) :])
                if all(value.sort is one.sort for one, value in values.items()):
                    return substitute(as_term(mean), values)
        for event, law in self._sampling.laws.items():
            new: dict[Term, Term] = {}  # a fresh variable for each outcome
            for outcome, one in _values(event).items():
                new[outcome] = formulas.unused(one, {*term.free, *own, *new.values()})
            at = formulas.rewrite(named, lambda it: new.get(it, it), {*own, *new.values()})  # noqa: B023
            if not self._is_random(at):
                renamed = {one: new[outcome] for outcome, one in _values(event).items()}
                return Sum(list(new.values()), substitute(as_term(law), renamed) * at)
        raise RuleError(f"the declared means and laws do not give the mean of {term}")

    def _budgeted(self, size: Term) -> Term:
        return size if self._budget is None else self._budget

    def _conclude(
        self, name: str, event: Term, size: Term, fits: Term, by: Reason, chance: int = 1
    ) -> Theorem:
        """The tail bound, once `by` shows that the term `fits` its range for all data."""
        self._require_fixed("the exponent", self._tau, "nothing")
        if self._budget is not None:
            self._require_fixed("the budget", self._budget, "nothing")
            event = implies(size <= self._budget, event)
        bound = Pr(self._data.D, ~event) <= chance / exp(self._tau)
        source = Source("library", name, bound, (self._sampling.hypothesis,))
        return _grant(source, have(fits, by).for_all([self._data.D, *self._over]), *self._steps)

    def _require(self, role: str, *terms: Term, own: bool = False) -> None:
        """Refuse terms that read more than is known, or than that and their `own` sample."""
        for term in terms:
            if read := self._unknown(term, self._known, own):
                raise RuleError(refusal(role, read, self._sampling, self._known))

    def _require_fixed(self, role: str, term: Term, known: Known) -> None:
        """Refuse a term that is not the same for all samples, or that reads more than is known."""
        if term.free.keys() & set(self._over):
            raise RuleError(f"{role}, {term}, must be the same for every term of the sum")
        if read := self._unknown(term, known, own=False):
            raise RuleError(refusal(role, read, self._sampling, known))

    def _is_random(self, term: Term) -> bool:
        return self._unknown(term, self._known, own=False) is not None

    def _unknown(self, term: Term, known: Known, own: bool) -> Read | None:
        """The first thing that the term may read, and that the solver cannot show to be known."""
        h, i = self._data.step, self._data.sample
        true, false = h <= h, h < h
        for read in reads(self._data, term):
            is_design = true if read.field in {one.head for one in self._sampling.design} else false
            is_own = (read.step == h) & (read.sample == i) if own else false
            is_earlier = (read.step < h) | (is_design & (read.step == h))
            allowed = {
                "nothing": false,
                "design": is_design | (read.step != h),
                "earlier steps": is_earlier,
                "the past": (read.sample < i) | ((read.sample == i) & is_earlier),
            }[known]
            goal = implies(reduce(and_, read.conditions, true), allowed | is_own)
            if decide((), goal, (LINEAR,)).outcome != "proved":
                return read
            self._steps.append(have(goal))
        return None


def _values(event: Term) -> dict[Term, Term]:
    """The variable for each outcome, in a formula such as (state == s) & (action == a)."""
    if event.head == "and":
        return _values(event.parts[0]) | _values(event.parts[1])
    if event.head != "=" or event.parts[0].sort is not event.parts[1].sort:
        raise RuleError(f"a law is of a formula such as `next_state == t`, and not of {event}")
    return {event.parts[0]: event.parts[1]}

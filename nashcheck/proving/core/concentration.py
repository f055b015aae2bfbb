"""How a dataset is drawn, and the tail bounds that follow. Each checks its own conditions.

A *design* field, such as a sample's state and action, is one that the bounds condition on. Every
other field is an *outcome*.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from typing import Literal

from nashcheck.proving.core import formulas
from nashcheck.proving.core.data import Dataset, Read, reads
from nashcheck.proving.core.formulas import Pr, Sum, between, implies, rewrite, sqrt, substitute
from nashcheck.proving.core.library import exp
from nashcheck.proving.core.rules import Reason, RuleError, Source, Theorem, _grant, have
from nashcheck.proving.core.solver import LINEAR, decide
from nashcheck.proving.core.terms import BOOL, Operand, Symbol, Term, as_term, make
from nashcheck.proving.printing import refusal

Known = Literal["nothing", "design", "earlier steps", "the past"]
"""What is fixed when a sample's outcome is drawn. Each includes the design, but the first."""


@dataclass(frozen=True, eq=False)
class Sampling:
    """How a dataset is drawn. Its `hypothesis` says so in a statement.

    Args:
        data: The dataset.
        kind: "tuples" if all samples of all steps are independent. "episodes" if sample i at each
            step is one episode, and episodes are independent. "adaptive" if an episode may depend
            on earlier ones. In episodes, the means and laws hold given all that came before.
        design: The fields on which the means and laws are conditional.
        means: The mean of each outcome that is a number.
        laws: The probability of each formula such as `(next_state == t)`, or several joined by &.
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
        own = [self.data.D, *self.data.place]
        outcomes = [*self.means, *(one for law in self.laws for one in _values(law))]
        for one in (*self.design, *outcomes):
            if one.head not in self.data.fields or set(one.parts[: len(own)]) != set(own):
                raise RuleError(f"{one} is not a field of the dataset, as `field` gave it")
        if len({one.head for one in (*self.design, *outcomes)}) < len(self.design) + len(outcomes):
            raise RuleError("a field has one of a place in the design, a mean and a law")
        for key, value in (*self.means.items(), *self.laws.items()):
            indices = key.parts[len(own) :] if key in self.means else _values(key).values()
            if stray := (as_term(value).free | key.free).keys() - formulas.listed([*own, *indices]):
                raise RuleError(f"the law or mean of {key} must not mention {stray.pop()}")
            design = {(one.head, self.data.step, self.data.sample) for one in self.design}
            if any(
                (one.field, one.step, one.sample) not in design
                for one in reads(self.data, as_term(value))
            ):
                raise RuleError(f"the law or mean of {key} may read only its own sample's design")
        symbol = Symbol(f"the data are compliant {self.kind}", (), BOOL, lambda world: True)
        vars(self).update(design=(*self.design,), means={**self.means}, laws={**self.laws})
        vars(self).update(hypothesis=symbol())
        _SAMPLINGS[symbol] = self

    def mean(self, term: Term, *, martingale: bool = False) -> Term:
        """The mean of a term about one sample, over that sample's outcome."""
        return self._conditions(martingale).mean(term)

    def hoeffding(
        self,
        term: Term,
        low: Operand,
        high: Operand,
        tau: Operand,
        *by: Reason,
        weight: Operand = 1,
        budget: Term | None = None,
        all_steps: bool = False,
    ) -> Theorem:
        """Σ w (mean − Z) ≤ √(τ B/2) fails with at most e^−τ, where B = Σ w² (high − low)².

        `by` must show that the term Z lies between `low` and `high`. A `budget` gives the
        martingale form, Azuma's: B is the budget, and the event holds if that sum exceeds it. That
        form can sum over `all_steps` too.
        """
        test = self._conditions(budget is not None, all_steps)
        test.require("the weight and the range", *map(as_term, (weight, low, high)))
        size = test.total(as_term(weight) ** 2 * (as_term(high) - low) ** 2)
        radius = sqrt((size if budget is None else budget) * tau / 2)
        event = test.total(weight * (test.mean(term) - term)) <= radius
        fits = have(between(low, term, high), by)
        return test.conclude("Hoeffding's inequality", event, fits, tau, size, budget)

    def chernoff(
        self,
        term: Term,
        tau: Operand,
        *by: Reason,
        budget: Term | None = None,
        all_steps: bool = False,
    ) -> Theorem:
        """Σ (mean − Z) ≤ √(2 τ B) fails with at most e^−τ, where B = Σ mean.

        `by` must show that Z lies in [0, 1]. The other arguments are as for `hoeffding`.
        """
        test = self._conditions(budget is not None, all_steps)
        size = test.total(test.mean(term))
        event = size - test.total(term) <= sqrt(2 * (size if budget is None else budget) * tau)
        fits = have(between(0, term, 1), by)
        return test.conclude("Chernoff's bound", event, fits, tau, size, budget)

    def bernstein(
        self,
        term: Term,
        most: Operand,
        tau: Operand,
        *by: Reason,
        square: Term | None = None,
        centre: Operand | None = None,
        budget: Term | None = None,
        all_steps: bool = False,
    ) -> Theorem:
        """Σ (mean − Z) ≤ √(2 τ B) + τ most/3 fails with at most e^−τ, where B adds the variances.

        `by` must show mean − Z ≤ most. In place of a variance, B can have the mean of any `square`
        that `by` shows to be at least (Z − centre)². With a `budget` it is Freedman's inequality.
        """
        test = self._conditions(budget is not None, all_steps)
        mean = test.mean(term)
        centre = mean if centre is None else as_term(centre)
        square = (term - centre) ** 2 if square is None else square
        test.require("the centre", centre)
        test.require_fixed("the largest deviation", most, "nothing" if budget is not None else None)
        size = test.total(test.mean(square))
        radius = sqrt(2 * (size if budget is None else budget) * tau) + as_term(most) * tau / 3
        fits = have((mean - term <= most) & ((term - centre) ** 2 <= square), by)
        event = test.total(mean - term) <= radius
        return test.conclude("Bernstein's inequality", event, fits, tau, size, budget)

    def empirical_bernstein(
        self, term: Term, among: Term, low: Operand, high: Operand, tau: Operand, *by: Reason
    ) -> Theorem:
        """Maurer and Pontil's bound on the k ≥ 2 samples that meet `among` fails with ≤ 2 e^−τ.

        It says that their average of mean − Z is at most √(2 τ V/(k − 1)) + 7 τ R/(3 (k − 1)). V is
        their average of Z² less the square of their average of Z, and R is high − low.
        """
        test = self._conditions(martingale=False)
        test.require("the choice of samples", among)
        for end in low, high:
            test.require_fixed("the range", end)
        count = test.total(formulas.where(among, 1, 0))
        error, first, second = (
            test.total(formulas.where(among, 1, 0) * one) / count
            for one in (test.mean(term) - term, term, term**2)
        )
        root = sqrt(2 * (second - first**2) * tau / (count - 1))
        event = implies(
            count >= 2, error <= root + 7 * (as_term(high) - low) * tau / 3 / (count - 1)
        )
        fits = have(between(low, term, high), by)
        return test.conclude(
            "the empirical Bernstein bound", event, fits, tau, count, None, chance=2
        )

    def _conditions(self, martingale: bool, all_steps: bool = False) -> "_Conditions":
        if not martingale and (all_steps or self.kind == "adaptive"):
            raise RuleError("these terms are not independent, so give a `budget` for a martingale")
        independent: Known = "design" if self.kind == "tuples" else "earlier steps"
        return _Conditions(self, "the past" if martingale else independent, all_steps)


_SAMPLINGS: dict[object, Sampling] = {}
sampling_of = _SAMPLINGS.get


class _Conditions:
    """The tests of one use of a tail bound, which keep the `steps` that say what is read."""

    def __init__(self, sampling: Sampling, known: Known, all_steps: bool = False) -> None:
        self.sampling, self.data, self.known = sampling, sampling.data, known
        self.over = self.data.place if all_steps else [self.data.sample]
        self.steps: list[Theorem] = []

    def total(self, term: Term) -> Term:
        return Sum(self.over, term)

    def require(
        self, role: str, *terms: Term, known: Known | None = None, own: bool = False
    ) -> None:
        """Refuse terms that read more than is known, or than that and their `own` sample."""
        for term in terms:
            if read := self._unknown(term, known or self.known, own):
                raise RuleError(refusal(role, read, self.sampling, known or self.known))

    def require_fixed(self, role: str, value: Operand, known: Known | None = None) -> None:
        """Refuse a term that is not the same for all samples, and known before any outcome."""
        if as_term(value).free.keys() & set(self.over):
            raise RuleError(f"{role}, {value}, must be the same for every term of the sum")
        self.require(role, as_term(value), known=known)

    def mean(self, term: Term) -> Term:
        """The term's mean, from linearity and the declared means and laws."""
        self.require("a sample's term", term, own=True)
        if not self._is_random(term):
            return term
        own = {self.data.D, *self.data.place}
        term = formulas.apart_from(formulas.spelled_out(term), own)
        random = [part for part in term.parts if self._is_random(part)]
        is_scaled = term.head == "·" and len(random) == 1
        is_branch = term.head == "if" and random[0] is not term.parts[0]
        if term.head in ("+", "−", "Σ") or is_scaled or is_branch:
            return make(term.head, map(self.mean, term.parts), term.bound)
        for outcome, mean in self.sampling.means.items():
            values = dict(zip(outcome.parts, term.parts, strict=False))
            if term.head is outcome.head and all(values[one] is one for one in own):
                self.require("an outcome's index", *term.parts[len(own) :])
                if all(value.sort is one.sort for one, value in values.items()):
                    return substitute(as_term(mean), values)
        for event, law in self.sampling.laws.items():
            outcomes = _values(event)
            taken = {*term.free, *own, *outcomes.values()}
            new = {
                one: formulas.unused(one, taken - {one} | {*term.free}) for one in outcomes.values()
            }
            chosen = {outcome: new[one] for outcome, one in outcomes.items()}
            at = rewrite(term, lambda part: chosen.get(part, part), {*own, *new.values()})  # noqa: B023
            if not self._is_random(at):
                return Sum(list(new.values()), substitute(as_term(law), new) * at)
        raise RuleError(f"the declared means and laws do not give the mean of {term}")

    def conclude(
        self,
        name: str,
        event: Term,
        fits: Theorem,
        tau: Operand,
        size: Term,
        budget: Term | None,
        chance: int = 1,
    ) -> Theorem:
        """The tail bound, if the range holds for all data and samples."""
        self.require_fixed("the exponent", tau, "nothing")
        if budget is not None:
            self.require_fixed("the budget", budget, "nothing")
            event = implies(size <= budget, event)
        bound = Pr(self.data.D, ~event) <= chance / exp(tau)
        source = Source("library", name, bound, (self.sampling.hypothesis,))
        return _grant(source, fits.for_all([self.data.D, *self.over]), *self.steps)

    def _is_random(self, term: Term) -> bool:
        return self._unknown(term, self.known, own=False) is not None

    def _unknown(self, term: Term, known: Known, own: bool) -> Read | None:
        """The first thing that the term may read, and that the solver cannot show to be known."""
        h, i = self.data.step, self.data.sample
        for read in reads(self.data, term):
            is_design = (
                as_term(int(any(read.field is one.head for one in self.sampling.design))) > 0
            )
            is_own = (read.step == h) & (read.sample == i)
            is_earlier = (read.step < h) | (is_design & (read.step == h))
            allowed = {
                "nothing": h < h,
                "design": is_design | (read.step != h),
                "earlier steps": is_earlier,
                "the past": (read.sample < i) | ((read.sample == i) & is_earlier),
            }[known]
            goal = implies(
                reduce(and_, read.conditions, h <= h), allowed | is_own if own else allowed
            )
            if decide((), goal, (LINEAR,)).outcome != "proved":
                return read
            self.steps.append(have(goal))
        return None


def _values(event: Term) -> dict[Term, Term]:
    """The variable for each outcome, in a formula such as (state == s) & (action == a)."""
    if event.head == "and":
        return _values(event.parts[0]) | _values(event.parts[1])
    if event.head != "=" or event.parts[0].sort is not event.parts[1].sort:
        raise RuleError(f"a law is of a formula such as `next_state == t`, and not of {event}")
    return {event.parts[0]: event.parts[1]}

"""Rules and facts that follow from the core's, in the form that authors use. They need no trust."""

from dataclasses import dataclass

from nashcheck.proving.core import library, rules
from nashcheck.proving.core.formulas import Variables, listed, unused
from nashcheck.proving.core.rules import Reason, Theorem, induction
from nashcheck.proving.core.terms import Operand, Term, as_term
from nashcheck.proving.writing.language import (
    All,
    Pr,
    Sum,
    between,
    implies,
    substitute,
    variables,
    where,
)


def have(goal: Term, *by: Reason) -> Theorem:
    """One step of a proof: the goal as a theorem, with all the hypotheses of its reasons.

    Args:
        goal: The formula that the solver is to derive.
        *by: The reasons, as theorems or nested lists of them. Each is used just as it is written.
    """
    return rules.have(goal, *by)


def suppose(hypothesis: Term) -> Theorem:
    """The theorem that a formula holds, with itself as the hypothesis.

    Args:
        hypothesis: The formula. What it says for all x may be used at any x.
    """
    return rules.suppose(hypothesis)


u, w = variables("u w")

_square_is_positive = have(implies(w >= 0, w * u**2 >= 0))
_product_is_positive = have(implies((w >= 0) & (u >= 0), w * u >= 0))


@dataclass(frozen=True, eq=False)
class Induction:
    """A proof by induction on h, from one past the last of its sort down to 1.

    Args:
        formula: What is to be proved at each h.
        on: The variable h, of a finite sort.
        for_all: Other variables, for all values of which the hypothesis holds.
        forward: Whether to go up instead, from 1 to one past the last.
    """

    formula: Term
    on: Term
    for_all: Variables = ()
    forward: bool = False

    @property
    def hypothesis(self) -> Theorem:
        """The theorem that the formula holds at h + 1, or at h when going forward."""
        known = self.formula if self.forward else substitute(self.formula, {self.on: self.on + 1})
        return suppose(All(self.for_all, known))

    def conclude(self, base: Reason, step: Reason) -> Theorem:
        """Derive the formula at h and at h + 1, from reasons for the base and for the step."""
        return induction(self.formula, self.on, self.for_all, base, step, forward=self.forward)


def extreme(term: Term) -> Theorem:
    """The theorem that a maximum or minimum bounds its term, and equals it at its `arg`.

    Args:
        term: A term made by `Max` or `Min`, over a finite sort.
    """
    return library.extreme(term)


def term_of_sum(over: Variables, term: Term) -> Theorem:
    """The theorem that a term is at most its sum, given that no term is negative."""
    is_positive = suppose(All(over, term >= 0))
    bounded = have(term <= term)
    for one in reversed(listed(over)):
        inner = bounded.formula.parts[1]
        other = unused(one, {*listed(over), *term.free})
        positive = have(inner >= 0, is_positive, bounded)
        picked = have(where(one == other, 1, 0) * inner <= inner, positive).summed(one)
        reasons = picked.at({other: one}), library.kronecker(one, one, inner)
        bounded = have(term <= Sum(one, inner), reasons, bounded)
    return bounded


def cauchy_schwarz(over: Variables, weight: Term, f: Term, g: Operand) -> Theorem:
    """The theorem (Σ w f g)² ≤ Σ w f² · Σ w g², given that no weight w is negative.

    By Lagrange's identity, twice the difference is a weighted sum of squares.
    """
    f, g = as_term(f), as_term(g)
    is_positive = suppose(All(over, weight >= 0))
    copies: dict[Term, Term] = {}
    for one in listed(over):
        copies[one] = unused(one, {*listed(over), *(weight * f * g).free, *copies.values()})
    other_weight, other_f, other_g = (substitute(one, copies) for one in (weight, f, g))
    both, cross = weight * other_weight, f * other_g - other_f * g
    each = have(
        both * cross**2 >= 0,
        [is_positive, is_positive.at(copies), _product_is_positive(w=weight, u=other_weight)],
        _square_is_positive(w=both, u=cross),
    )
    bounded = Sum(over, weight * f * g) ** 2 <= Sum(over, weight * f**2) * Sum(over, weight * g**2)
    return have(bounded, each.summed([*copies, *copies.values()]))


def union_of_two(random: Term, first: Term, second: Term) -> Theorem:
    """The theorem that the chance of either event failing is at most the sum of their chances."""
    either = ~(first & second)
    return have(
        Pr(random, either) <= Pr(random, ~first) + Pr(random, ~second),
        [library.additivity(random, either, first), _rarer(random, either & first, ~second)],
        _rarer(random, either & ~first, ~first),
    )


def complement(random: Term, event: Term) -> Theorem:
    """The theorem that an event's chances of holding and failing are in [0, 1], and add up to 1."""
    sure, holds, fails = event | ~event, Pr(random, event), Pr(random, ~event)
    return have(
        between(0, fails, 1) & (holds + fails == 1),
        library.additivity(random, sure, event),
        [[_rarer(random, sure & it, it), _rarer(random, it, sure & it)] for it in (event, ~event)],
    )


def _rarer(random: Term, event: Term, consequence: Term) -> Theorem:
    """Derive Pr(event) ≤ Pr(consequence), where logic alone leads from one to the other."""
    return have(implies(event, consequence)).in_probability(random)

"""Samples grouped by their design, as a tabular estimate groups them. This needs no trust."""

from collections.abc import Callable
from functools import reduce
from operator import mul

from nashcheck.proving.core.formulas import (
    Sum,
    arg,
    between,
    implies,
    listed,
    rewrite,
    substitute,
    unused,
    where,
)
from nashcheck.proving.core.library import extreme
from nashcheck.proving.core.rules import Reason, RuleError, Theorem, have, suppose
from nashcheck.proving.core.terms import Meaning, Operand, Term, as_term, make
from nashcheck.proving.lemmas import (
    each_term,
    indicator,
    root_of_product,
    root_of_square,
    squared,
    times,
)
from nashcheck.proving.writing.defining import define, unfold
from nashcheck.proving.writing.events import likely
from nashcheck.proving.writing.instances import hence
from nashcheck.proving.writing.language import Max, sqrt, variables
from nashcheck.proving.writing.sampling import Sampling

n, m, total, spread, width, level = variables("n m total spread width level")

_root_per_sample = have(
    implies((n >= 1) & (total <= sqrt(n * spread)), total / n <= sqrt(spread / n)),
    root_of_square(u=n, v=spread / n),
    have(implies(n >= 1, n**2 * (spread / n) == n * spread)),
)
_split_root = have(
    implies(
        (n >= 2) & (m == n - 1) & (level >= 0),
        sqrt(2 * spread * level / (n - 1)) + width / (n - 1)
        == sqrt(spread) * sqrt(2 * level / m) + width / m,
    ),
    root_of_product(u=2 * level / m, v=spread),
    have(implies((m >= 1) & (level >= 0), level / m >= 0)),
)


class Cells:
    """The samples in one *cell*, such as those of step h with the state s and the action a.

    Its methods take a term Z about one sample, such as its reward. Those that give a tail bound
    for |mean − average| take reasons `by` that show Z to lie between `low` and `high`.

    Args:
        sampling: How the data are drawn.
        *values: A variable for each field of the sampling's design, in the same order.
        meaning: Code that is meant to compute the `count`.

    Attributes:
        count: The number n of samples in the cell.
        others: m = max(n − 1, 1), by which an unbiased variance divides.
        inside: The term that is 1 if a sample is in the cell, and otherwise 0.
        count_is: The theorem that defines the count.
        count_is_whole: The theorem that it is 0, or at least 1.
        has_mass: The theorem that the average of 1 is 1, unless the cell is empty.
    """

    def __init__(self, sampling: Sampling, *values: Term, meaning: Meaning | None = None) -> None:
        if [one.sort for one in listed(values)] != [one.sort for one in sampling.design]:
            raise RuleError(f"a cell needs a variable for each of {list(sampling.design)}")
        self._sampling, self._sample = sampling, sampling.data.sample
        self._values = dict(zip(sampling.design, values, strict=True))
        self.inside = reduce(mul, (indicator(one == value) for one, value in self._values.items()))
        size = Sum(self._sample, self.inside)
        self.count = define("n", list(size.free), size, meaning)(*size.free)
        self.others = where(self.count >= 2, self.count - 1, 1)
        self.count_is = unfold(self.count)
        self.count_is_whole = self._count_is_whole()
        is_played = indicator(self.count > 0)
        self.has_mass = have(size / self.count == is_played, self.count_is, self.count_is_whole)

    def average(self, term: Operand) -> Term:
        """The average of Z over the cell's samples. It is 0 if there are none."""
        return Sum(self._sample, self.inside * term) / self.count

    def variance(self, term: Term) -> Term:
        """The empirical variance of Z: the average of its square, less its average's square."""
        return self.average(term**2) - self.average(term) ** 2

    def mean(self, term: Term) -> Term:
        """The true mean of Z for a fresh sample of the cell, by the declared means and laws."""
        data = self._sampling.data
        fixed = unused(data.D, term.free)  # the data that a fitted value reads are not drawn again

        def drawn_again(part: Term) -> Term:
            is_own = part.head in data.fields and self._sample in part.free
            return make(part.head, [data.D, *part.parts[1:]]) if is_own else part

        mean = self._sampling.mean(rewrite(substitute(term, {data.D: fixed}), drawn_again))
        in_cell = rewrite(mean, lambda part: self._values.get(part, part), self._values.values())
        return substitute(in_cell, {fixed: data.D})

    def averaged(self, theorem: Theorem) -> Theorem:
        """From f ≤ g or f = g for each sample, derive the same of their averages."""
        summed = times(self.inside, theorem, have(self.inside >= 0)).summed(self._sample)
        return times(1 / self.count, summed, self.count_is_whole)

    def in_range(self, term: Term, low: Operand, high: Operand, *by: Reason) -> Theorem:
        """Derive that the average of Z lies between `low` and `high`, or else is an empty 0."""
        average = self.average(term)
        return have(
            where(self.count > 0, between(low, average, high), average == 0),
            [self.averaged(hence(side, by)) for side in (term >= low, term <= high)],
            [times(end, self.has_mass) for end in (low, high)],
            self.count_is_whole,
        )

    def hoeffding(
        self, term: Term, low: Operand, high: Operand, tau: Operand, *by: Reason
    ) -> Theorem:
        """If n ≥ 1, the error is above (high − low) √(τ/(2n)) with a chance of at most 2 e^−τ."""
        length = as_term(high) - low
        fits = hence(between(low, term, high), by)
        radius = length * sqrt(tau / (2 * self.count))

        def one_side(sign: int) -> Theorem:
            weight = sign * self.inside
            tail = self._sampling.hoeffding(term, low, high, tau, fits, weight=weight)
            errors = Sum(self._sample, weight * (self._sampling.mean(term) - term))
            squares = have(Sum(self._sample, weight**2) == self.count, self._squares, self.count_is)
            return likely(
                implies(self.count >= 1, sign * self._error(term) <= radius),
                tail,
                [self._error_is_an_average(term), times(length**2 * tau, squares), fits],
                _root_per_sample(n=self.count, total=errors, spread=length**2 * tau / 2),
                root_of_square(u=length, v=tau / (2 * self.count)),
            )

        return self._both_sides(term, 1, radius, one_side)

    def bernstein(
        self, term: Term, low: Operand, high: Operand, tau: Operand, *by: Reason
    ) -> Theorem:
        """If n ≥ 1, the error is above √(2 σ² τ/n) + (high − low) τ/(3n) with at most 2 e^−τ.

        σ² is the true variance, so the law of Z must be declared. `by` must also show that the
        true mean lies between `low` and `high`.
        """
        length, mean = as_term(high) - low, self.mean(term)
        fits = hence(between(low, term, high) & between(low, mean, high), by)
        square = (term - mean) ** 2
        root = 2 * self.mean(square) * tau
        radius = sqrt(root / self.count) + length * tau / (3 * self.count)
        own_mean = self._sampling.mean(term)

        def one_side(sign: int) -> Theorem:
            weight = sign * self.inside
            scalar = have(
                implies(
                    abs(total) <= width,
                    (weight * total <= width) & ((weight * total) ** 2 <= self.inside * total**2),
                )
            )
            tail = self._sampling.bernstein(
                *(weight * term, length, tau),
                [fits, self._means_agree(term), scalar(total=mean - term, width=length)],
                square=self.inside * square,
                centre=weight * mean,
            )
            errors = Sum(self._sample, weight * (own_mean - term))
            variances = self._means_agree(square).summed(self._sample)
            return likely(
                implies(self.count >= 1, sign * self._error(term) <= radius),
                tail,
                [
                    self._error_is_an_average(term),
                    times(2 * tau, variances),
                    times(root, self.count_is),
                ],
                _root_per_sample(n=self.count, total=errors - length * tau / 3, spread=root),
            )

        return self._both_sides(term, 1, radius, one_side)

    def empirical_bernstein(
        self, term: Term, low: Operand, high: Operand, tau: Operand, *by: Reason
    ) -> Theorem:
        """If n ≥ 2, the error is above σ̂ √(2τ/m) + 7 (high − low) τ/(3m) with at most 4 e^−τ.

        σ̂ is the root of the empirical `variance`, and m is `others`. `by` must also show τ ≥ 0.
        """
        fits = hence(between(low, term, high), by)
        lower_order = 7 * (as_term(high) - low) * tau / 3
        root = sqrt(2 * tau / self.others)
        radius = sqrt(self.variance(term)) * root + lower_order / self.others

        # The core's bound counts and averages the samples that meet a condition.
        among = self.inside == 1
        same = have(indicator(among) == self.inside)
        count = Sum(self._sample, indicator(among))
        counts_agree = have(count == self.count, same.summed(self._sample), self.count_is)

        def averages_agree(one: Term) -> Theorem:
            chosen = Sum(self._sample, indicator(among) * one)
            return have(
                chosen / count == self.average(one),
                times(1 / self.count, times(one, same).summed(self._sample)),
                times(chosen, have(1 / count == 1 / self.count, counts_agree)),
            )

        errors = averages_agree(self._sampling.mean(term) - term)
        first, second = averages_agree(term), averages_agree(term**2)
        variance = second.formula.parts[0] - first.formula.parts[0] ** 2
        roots = have(sqrt(variance) == sqrt(self.variance(term)), second, squared(first))
        split = _split_root(n=count, m=self.others, spread=variance, level=tau, width=lower_order)

        def one_side(sign: int) -> Theorem:
            ends = (low, high) if sign > 0 else (-as_term(high), -as_term(low))
            return likely(
                implies(self.count >= 2, sign * self._error(term) <= radius),
                self._sampling.empirical_bernstein(sign * term, among, *ends, tau, fits),
                [self._error_is_an_average(term), errors, counts_agree, times(root, roots)],
                [split, hence(as_term(tau) >= 0, by)],
            )

        return self._both_sides(term, 2, radius, one_side)

    def _error(self, term: Term) -> Term:
        return self.mean(term) - self.average(term)

    @property
    def _squares(self) -> Theorem:
        return have(self.inside**2 == self.inside).summed(self._sample)

    def _count_is_whole(self) -> Theorem:
        """Derive that the count is 0 or at least 1: either no sample is inside, or one is."""
        fullest = Max(self._sample, self.inside)
        return have(
            (self.count == 0) | (self.count >= 1),
            [self.count_is, extreme(fullest), have(self.inside >= 0).summed(self._sample)],
            each_term(self._sample, self.inside).at({self._sample: arg(fullest)}),
            have(self.inside <= fullest, extreme(fullest)).summed(self._sample),
        )

    def _means_agree(self, term: Term) -> Theorem:
        """Derive that a sample of the cell has the cell's mean."""
        own, mean = self._sampling.mean(term), self.mean(term)
        agree = have((self.inside == 0) | (own == mean))
        scalar = have(implies((n == 0) | (total == spread), n * total == n * spread))
        return have(
            self.inside * own == self.inside * mean,
            agree,
            scalar(n=self.inside, total=own, spread=mean),
        )

    def _error_is_an_average(self, term: Term) -> Theorem:
        """Derive that, unless the cell is empty, the error is the average of each sample's own."""
        played = self.count >= 1
        has_mass = have(self.average(1) == 1, self.has_mass, suppose(played))
        return have(
            self._error(term) == self.average(self._sampling.mean(term) - term),
            times(1 / self.count, self._means_agree(term).summed(self._sample)),
            times(self.mean(term), has_mass),
        ).discharge(played)

    def _both_sides(
        self, term: Term, fewest: int, radius: Term, one_side: Callable[[int], Theorem]
    ) -> Theorem:
        event = implies(self.count >= fewest, abs(self._error(term)) <= radius)
        return likely(event, [one_side(1), one_side(-1)])

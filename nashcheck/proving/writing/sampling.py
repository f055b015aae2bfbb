"""How authors declare their data, and use the tail bounds. The core checks every condition."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nashcheck.proving.core import concentration, data
from nashcheck.proving.core.concentration import Tail
from nashcheck.proving.core.rules import Reason, Theorem
from nashcheck.proving.core.terms import Code, Operand, Sort, Term, as_term

_DATASETS: dict[Sort, "Dataset"] = {}
dataset_of = _DATASETS.get

_SAMPLINGS: dict[object, "Sampling"] = {}
sampling_of = _SAMPLINGS.get  # by the symbol of its hypothesis


class Dataset(data.Dataset):
    """Random data, with one sample for each i, or for each i at each step h.

    `D` is the random variable. `since(h)` is its part from step h on, and `before(i)` its part that
    precedes sample i. In a world, a dataset is a world too, and a symbol whose first argument is a
    dataset has code that takes that world.

    Args:
        sample: The variable i, of a finite sort.
        step: The variable h, of a finite sort, if the data have steps.
        redraw: Takes a world and a numpy generator, and gives the world with fresh data.
        since, before: The code behind those two symbols.
    """

    def __init__(
        self,
        sample: Term,
        step: Term | None = None,
        *,
        redraw: Callable[[Any, Any], Any] | None = None,
        since: Code = None,
        before: Code = None,
    ) -> None:
        super().__init__(sample, step, since, before)
        self.redraw = redraw
        _DATASETS[self.sort] = self


@dataclass(frozen=True, eq=False)
class Sampling(concentration.Sampling):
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

    def __post_init__(self) -> None:
        super().__post_init__()
        _SAMPLINGS[self.hypothesis.head] = self

    def mean(self, term: Term, *, martingale: bool = False) -> Term:
        """The mean of a term about one sample, over that sample's outcome."""
        is_martingale = martingale or self.kind == "adaptive"
        return Tail(self, tau=0, budget=0 if is_martingale else None).mean(term)

    def hoeffding(
        self,
        term: Term,
        low: Operand,
        high: Operand,
        tau: Operand,
        *by: Reason,
        weight: Operand = 1,
        budget: Operand | None = None,
        all_steps: bool = False,
    ) -> Theorem:
        """Σ w (mean − Z) ≤ √(τ B/2) fails with at most e^−τ, where B = Σ w² (high − low)².

        `by` must show that the term Z lies between `low` and `high`. A `budget` gives the
        martingale form, Azuma's: B is the budget, and the event holds if that sum exceeds it. That
        form can sum over `all_steps` too.
        """
        tail = Tail(self, tau, budget, all_steps)
        return tail.hoeffding(term, as_term(low), as_term(high), as_term(weight), by)

    def chernoff(
        self,
        term: Term,
        tau: Operand,
        *by: Reason,
        budget: Operand | None = None,
        all_steps: bool = False,
    ) -> Theorem:
        """Σ (mean − Z) ≤ √(2 τ B) fails with at most e^−τ, where B = Σ mean.

        `by` must show that Z lies in [0, 1]. The other arguments are as for `hoeffding`.
        """
        return Tail(self, tau, budget, all_steps).chernoff(term, by)

    def bernstein(
        self,
        term: Term,
        most: Operand,
        tau: Operand,
        *by: Reason,
        square: Term | None = None,
        centre: Operand | None = None,
        budget: Operand | None = None,
        all_steps: bool = False,
    ) -> Theorem:
        """Σ (mean − Z) ≤ √(2 τ B) + τ most/3 fails with at most e^−τ, where B adds the variances.

        `by` must show mean − Z ≤ most. In place of a variance, B can have the mean of any `square`
        that `by` shows to be at least (Z − centre)². With a `budget` it is Freedman's inequality.
        """
        tail = Tail(self, tau, budget, all_steps)
        centre = tail.mean(term) if centre is None else as_term(centre)
        square = (term - centre) ** 2 if square is None else square
        return tail.bernstein(term, as_term(most), centre, square, by)

    def empirical_bernstein(
        self, term: Term, among: Term, low: Operand, high: Operand, tau: Operand, *by: Reason
    ) -> Theorem:
        """Maurer and Pontil's bound on the k ≥ 2 samples that meet `among` fails with ≤ 2 e^−τ.

        It says that their average of mean − Z is at most √(2 τ V/(k − 1)) + 7 τ R/(3 (k − 1)). V is
        their average of Z² less the square of their average of Z, and R is high − low.
        """
        return Tail(self, tau, budget=None).empirical(term, among, as_term(low), as_term(high), by)

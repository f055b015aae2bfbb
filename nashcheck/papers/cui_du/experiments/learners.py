"""What experiments measure: certificates, true Gaps, and the samples that a certificate needs."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq

import reference_impl as ref
from nashcheck import bonuses
from nashcheck.experiments import families
from nashcheck.experiments.families import Family, Problem, draw, draw_zero_sum
from nashcheck.solvers import batched_maximin, fast_search
from reference_impl import Array, Bonus, Model, ZeroSumSolution
from reference_impl.sampling import MOST_SAMPLES

DELTA = 0.05

Certifier = Callable[[Model], Array]
"""A function that gives a bound on Gap for each dataset of a batch."""


def log_cover(model: Model, *, zero_sum: bool) -> float:
    """log N(Π) of the full class, for the sizes and n of this empirical game."""
    return ref.log_cover(ref.FULL, model.sizes, model.samples.max(), zero_sum=zero_sum)


def sbmm_bonuses(model: Model) -> dict[str, Bonus]:
    return {
        "paper": ref.zero_sum_bonus(log_cover(model, zero_sum=True), DELTA),
        "paper_point_wise": ref.point_wise_bonus(DELTA),
        "point_wise": bonuses.box_bonus(DELTA),
        "ball": bonuses.ball_bonus(DELTA),
        "no_bonus": ref.no_bonus,
    }


def sbsm_bonuses(model: Model) -> dict[str, Bonus]:
    return {
        "paper": ref.general_sum_bonus(log_cover(model, zero_sum=False), DELTA),
        "paper_point_wise": ref.point_wise_bonus(DELTA, ref.general_sum_iota),
        "point_wise": bonuses.tight_point_wise_bonus(DELTA),
        "grid": bonuses.grid_bonus(DELTA),
        "fixed": bonuses.fixed_strategy_bonus(DELTA),
        "no_bonus": ref.no_bonus,
    }


def run_sbmm(model: Model, bonus: str) -> ZeroSumSolution:
    return ref.sbmm(model, sbmm_bonuses(model)[bonus], solver=batched_maximin)


def certified_gap(model: Model, solution: ZeroSumSolution) -> Array:
    """The certificate V̄_1(s_1) − V̲_1(s_1) of a solution, for each dataset: [...]."""
    return np.asarray((solution.upper - solution.lower)[..., 0, :] @ model.start)


def sbmm_certificate(bonus: str) -> Certifier:
    """The function that runs SBMM with the bonus of this name, and gives its certificate."""
    return lambda model: certified_gap(model, run_sbmm(model, bonus))


def equilibrium_certificate(problem: Problem, bonus: str) -> Certifier:
    """The function that gives the true equilibrium's surrogate. SBSM's minimum is no larger."""
    equilibrium = problem.nash()
    return lambda model: ref.surrogate(model, equilibrium, sbsm_bonuses(model)[bonus])


def datasets_for(problem: Problem, cells: int) -> tuple[int]:
    """The shape of a batch of datasets that has about this many cells in all."""
    return (max(1, cells // math.prod(problem.game.sizes.cells)),)


def samples_needed(
    problem: Problem, certificate: Certifier, target: float, rng: Generator
) -> float:
    """The n at which the mean certificate falls to `target`, to 2%; infinite if 1e15 is too few."""
    # The certificate is nearly a power of n, so interpolation in the logs takes few steps.
    known: dict[float, float] = {}

    def excess(log_samples: float) -> float:
        if log_samples not in known:
            samples = min(math.exp(log_samples), MOST_SAMPLES)
            model = problem.sample(samples, rng, datasets_for(problem, 256))
            known[log_samples] = math.log(max(certificate(model).mean() / target, 1e-300))
        return known[log_samples]

    high = math.log(MOST_SAMPLES)
    if excess(high) > 0:
        return math.inf
    low = high
    while low > 0 and excess(low) <= 0:
        low, high = max(low + 2 * excess(low) - 0.3, 0), low
    return math.exp(brentq(excess, low, high, xtol=0.02)) if excess(low) > 0 else 1.0


BATCH_CELLS = 128


def sbmm_gaps(
    rng: Generator,
    samples: float,
    family: Family = families.planted_zero_sum,
    rarity: float | None = None,
    **sizes: int,
) -> dict[str, float]:
    """Measure SBMM on one drawn game: Theorem 1's bound, the certificates and the true Gaps.

    `rarity` takes data from the cell that the equilibrium needs most, until C is that large.
    """
    problem = draw_zero_sum(family, rng, **sizes)
    problem = problem if rarity is None else _starved(problem, rarity)
    model = problem.sample(samples, rng, datasets_for(problem, BATCH_CELLS))
    paper, sharp, plain = (run_sbmm(model, bonus) for bonus in ("paper", "ball", "no_bonus"))
    coefficient = ref.empirical_coefficient(problem.game, problem.nash(), model)
    return means(
        coefficient=problem.coefficient(),
        bound=ref.sbmm_bound(model, coefficient, log_cover(model, zero_sum=True), DELTA),
        paper=certified_gap(model, paper),
        sharp=certified_gap(model, sharp),
        gap=ref.gap(problem.game, sharp.strategy),
        no_bonus=ref.gap(problem.game, plain.strategy),
    )


def sbsm_gaps(
    rng: Generator, samples: float, family: Family = families.lopsided, **sizes: int
) -> dict[str, float]:
    """Measure SBSM on one drawn game: Theorem 3's bound, the certificates and the true Gaps."""
    problem = draw(family, rng, **sizes)
    model = problem.sample(samples, rng)
    by_name = sbsm_bonuses(model)
    paper, sharp, plain = (
        ref.sbsm(model, by_name[name], search=fast_search) for name in ("paper", "grid", "no_bonus")
    )
    return means(
        bound=_sbsm_bound(problem, model),
        paper=paper.surrogate,
        sharp=sharp.surrogate,
        gap=ref.gap(problem.game, sharp.strategy),
        no_bonus=ref.gap(problem.game, plain.strategy),
    )


def equilibrium_surrogates(
    rng: Generator, samples: float, family: Family = families.planted, **sizes: int
) -> dict[str, float]:
    """Measure Theorem 3's bound and the surrogates at the true equilibrium, with no search."""
    problem = draw(family, rng, **sizes)
    model = problem.sample(samples, rng)
    return means(
        bound=_sbsm_bound(problem, model),
        paper=equilibrium_certificate(problem, "paper")(model),
        sharp=equilibrium_certificate(problem, "grid")(model),
    )


def _sbsm_bound(problem: Problem, model: Model) -> Array:
    coefficient = ref.empirical_coefficient(problem.game, problem.nash(), model)
    return ref.sbsm_bound(model, coefficient, log_cover(model, zero_sum=False), DELTA)


def _starved(problem: Problem, rarity: float) -> Problem:
    """The problem with uniform data, but for one cell of the first step that makes C `rarity`."""
    needed = ref.unilateral_occupancy(problem.game, problem.nash())[0]
    distribution = ref.uniform_distribution(problem.game.sizes)
    share = needed.max() / rarity
    distribution[0] = (1 - share) / (needed.size - 1)
    distribution[0].flat[needed.argmax()] = share
    return replace(problem, distribution=distribution)


def means(**measured: Array | float) -> dict[str, float]:
    return {name: float(np.mean(values)) for name, values in measured.items()}

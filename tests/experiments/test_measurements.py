"""The game families, the worst-case search and the sample search, against known answers."""

import math

import numpy as np
import pytest

import reference_impl as ref
from nashcheck.experiments import EXPERIMENTS, families
from nashcheck.papers.cui_du.experiments.errors import (
    normalised_error,
    worst_correlated,
    worst_products,
)
from nashcheck.papers.cui_du.experiments.learners import samples_needed


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("family", "sizes"),
    [
        (families.cyclic, (5, 3)),
        (families.planted, (3, 3, 3, 2)),
        (families.planted_zero_sum, (2, 4, 2, 3)),
        (families.sticky, (2, 2, 5, 2)),
        (families.lopsided, (2, 2)),
        (families.decoy, (6, 2)),
        (families.padded, (2, 4)),
    ],
)
def test_the_stated_equilibrium_is_one_and_pure_play_is_not(family, sizes, rng):
    problem = families.draw(family, rng, *sizes)
    zeros = ref.pure_strategy(problem.game.sizes, [0] * sizes[0])
    assert ref.gap(problem.game, problem.equilibrium) < 1e-12
    assert ref.gap(problem.game, zeros) > 0.01


def test_no_planted_player_is_nearly_indifferent(rng):
    rewards = families.draw(families.planted, rng, horizon=20).game.rewards
    assert abs(rewards - 0.5) == pytest.approx(0.25)


@pytest.mark.parametrize("players", [2, 5, 8])
def test_the_cyclic_coefficient_hides_no_product(players, rng):
    assert families.draw(families.cyclic, rng, players, 3).coefficient() == pytest.approx(3)


def test_the_decoy_has_gap_one_tenth_and_half_of_the_data(rng):
    problem = families.draw(families.decoy, rng, players=4)
    assert ref.gap(problem.game, ref.pure_strategy(problem.game.sizes, [0] * 4)) == pytest.approx(
        0.1
    )
    assert problem.distribution[0, 0, [0, 1, 2, 4, 8]] == pytest.approx(1 / 10 + 1 / 32)


def test_starving_a_cell_sets_the_coefficient(rng):
    measured = EXPERIMENTS["coefficient"].measure(rng, samples=1e9, rarity=500)
    assert measured["coefficient"] == pytest.approx(500)


def test_the_normalised_error_is_its_formula(rng):
    errors, counts = rng.normal(size=24), rng.integers(1, 9, 24)
    mixes = [rng.dirichlet(np.ones(count), 5) for count in (2, 3, 4)]
    weights = np.einsum("ka,kb,kc->kabc", *mixes).reshape(5, -1)
    expected = weights @ errors / np.sqrt(weights**2 @ (1 / counts))
    assert normalised_error(errors, counts, mixes) == pytest.approx(expected)


def test_the_search_matches_a_fine_grid_and_stays_below_correlated_play(rng):
    counts = rng.integers(1, 50, (40, 8))
    errors = rng.normal(size=counts.shape) / np.sqrt(counts)
    chances = np.indices((31,) * 3).reshape(3, -1) / 30
    brute = normalised_error(errors, counts, [np.stack([p, 1 - p], -1) for p in chances]).max(-1)
    found = normalised_error(errors, counts, worst_products(errors, counts, (2, 2, 2), rng)).max(-1)
    assert (brute - 1e-6 <= found).all()
    assert (found <= brute + 0.01).all()
    assert (found <= worst_correlated(errors, counts) + 1e-12).all()


def test_on_errors_of_rank_one_a_product_attains_the_correlated_supremum(rng):
    errors, counts = ref.joint([rng.random(count) for count in (3, 2, 4, 2, 3)]), np.full(144, 4)
    found = worst_products(errors, counts, (3, 2, 4, 2, 3), rng)
    assert worst_correlated(errors, counts) == pytest.approx(2 * np.linalg.norm(errors))
    assert normalised_error(errors, counts, found) == pytest.approx(2 * np.linalg.norm(errors))
    assert worst_correlated(-errors, counts) == pytest.approx(-2 * errors.min())


@pytest.mark.parametrize(
    ("law", "expected"),
    [
        (lambda n: 30 / np.sqrt(n), 90_000),
        (lambda n: np.minimum(1, 1e6 / n), 1e7),
        (lambda n: np.exp(-n / 5000), 5000 * math.log(10)),
        (lambda n: n**-0.01, math.inf),
        (lambda n: 0 * n, 1),
    ],
)
def test_the_samples_needed_by_a_known_law(law, expected, rng):
    problem = families.draw(families.cyclic, rng)
    needed = samples_needed(problem, lambda model: law(model.samples), 0.1, rng)
    assert needed == pytest.approx(expected, rel=0.025)

"""The good events against searches that share no formula with them."""

import numpy as np
import pytest

import reference_impl as ref
from nashcheck.checking import events
from nashcheck.checking.cases import Case
from nashcheck.checking.scenarios import (
    noiseless_model,
    random_game,
    random_strategy,
    with_equilibrium,
)
from nashcheck.papers.cui_du import events as cui_du


def case_at(seed, sizes, name):
    rng = np.random.default_rng(seed)
    game, uniform = (
        random_game(rng, sizes, zero_sum=sizes.players == 2),
        ref.uniform_distribution(sizes),
    )
    members = [random_strategy(rng, sizes) for _ in range(2)]
    return Case(game, uniform, ref.sample_dataset(game, uniform, 300, rng), name, members)


@pytest.mark.parametrize("seed", range(3))
def test_the_supremum_over_mixes_matches_a_fine_grid(seed):
    case = case_at(seed, ref.Sizes(1, 1, (2, 3)), "full")
    errors = (case.game.rewards - case.model.rewards)[0, 0, :, 0].reshape(2, 3)
    t = np.linspace(0, 1, 20001)
    mixes, counts = np.stack([t, 1 - t], axis=1), case.model.counts.reshape(2, 3)
    searched = (abs(mixes @ errors) / np.sqrt(mixes**2 @ (1 / counts))).max()

    def root_w(backup):
        return ref.Margin(ref.Cone(1 / backup.counts, 0 * backup.counts), 0)

    found = events.every_mix_excess(case.game, case.model, root_w, np.zeros((1, 1)), mixer=0)
    assert found == pytest.approx(searched, rel=1e-6)


@pytest.mark.parametrize("name", ["full", "deterministic", "finite"])
def test_the_calibrated_zero_sum_bonus_only_just_suffices(name):
    case = case_at(0, ref.Sizes(3, 2, (2, 3)), name)
    bonus, run = cui_du.calibrated_sbmm(case)
    assert 0.7 < cui_du.zero_sum_excess(case.game, case.model, bonus, case.strategy_class, run) <= 1


def test_the_calibrated_general_sum_bonus_only_just_suffices():
    case = case_at(0, ref.Sizes(3, 2, (2, 3, 2)), "finite")
    bonus = cui_du.calibrated_bonus(case)
    each = [
        cui_du.general_sum_excess(case.game, case.model, bonus, m, bonus, True)
        for m in case.members
    ]
    assert 0.7 < max(each) <= 1


def test_a_planted_equilibrium_has_no_gap_and_its_rivals_do():
    case = case_at(0, ref.Sizes(3, 2, (2, 3, 2)), "finite")
    game = with_equilibrium(case.game, case.strategy)
    assert ref.gap(game, case.strategy) < 1e-12 < 0.01 < ref.gap(game, case.members[1])


def test_backup_errors_by_hand():
    """One action and two states. The game stays put and pays 1/2; the data moved, and paid 1."""
    sizes = ref.Sizes(2, 2, (1,))
    stay = np.broadcast_to(np.eye(2)[:, None], (2, 2, 1, 2))
    game = ref.Game(sizes, np.full((2, 2, 1, 1), 0.5), stay)
    seen = ref.Game(sizes, np.ones((2, 2, 1, 1)), stay[..., ::-1])
    model = noiseless_model(seen, np.array([[[1], [1]], [[1], [0]]]))
    errors = events.backup_errors(game, model, np.array([[9.0, 9.0], [1.0, 0.25]]))
    np.testing.assert_allclose(errors[..., 0], [[0.25, -1.25], [-0.5, 0]])


@pytest.mark.parametrize(
    "needed", [lambda scale: np.inf, lambda scale: np.nan, lambda scale: 1 + 2 * scale]
)
def test_a_bonus_that_no_scale_mends_is_an_error(needed):
    with pytest.raises(ref.InputError, match="no multiple of the bonus"):
        events.calibrate(lambda scale: (needed(scale), None))

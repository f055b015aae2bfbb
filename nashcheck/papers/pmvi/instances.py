"""The cases on which PMVI's claims are checked, each with its features."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

import reference_impl as ref
from nashcheck.checking.cases import DELTA, Case, cases
from nashcheck.generators import linear_games, sample_sizes, sizes
from nashcheck.papers.cui_du.instances import LURES, scarce_equilibrium, with_losses
from reference_impl import Array, Sizes


@st.composite
def linear_cases(
    draw: DrawFn,
    of: SearchStrategy[Sizes] | None = None,
    samples: SearchStrategy[int] | None = None,
) -> tuple[Case, Array]:
    """A strategy for a linear game's case and features, by default with H ≤ 5 and K ≤ 1e8."""
    game, features = draw(linear_games(sizes(2, horizon=5) if of is None else of))
    samples = sample_sizes(0, 8) if samples is None else samples
    return draw(cases(st.just(game), samples, ["full"], members=1)), features


def pmvi_decoy(size: Sizes, lure: float) -> tuple[Case, Array]:
    """A case in which a well-sampled action loses `lure` times the equilibrium's penalty.

    It comes with one-hot features.
    """
    case = scarce_equilibrium(size, "full")
    features = ref.one_hot_features(size)
    beta = ref.pmvi_beta(features.shape[-1], size.horizon, case.samples, DELTA)
    return with_losses(case, lure * beta / np.sqrt(case.model.counts[:, 0, 0])), features


PMVI_DECOYS = st.builds(
    pmvi_decoy, st.builds(Sizes, st.integers(1, 3), st.integers(1, 2), st.just((2, 2))), LURES
)


def misleading_cross() -> tuple[Case, Array]:
    """A case and features in which each deviation from the equilibrium (0, 0) looks profitable.

    The errors are as large as E allows. The cell where both deviate is unplayed, so neither
    estimate can prefer it.
    """
    rewards = 0.5 + np.array([[0, 1e-4], [-1e-4, 0]])
    means = rewards + np.array([[0, -0.04], [0.04, 0]])
    counts = np.array([[1e8, 400], [400, 0]])[None, None, ..., None]
    game = ref.matrix_game(rewards)
    data = ref.from_counts(counts, counts * np.stack([means, 1 - means], axis=-1))
    case = Case(game, data.counts / data.counts.sum(), data, "full", [])
    return case, ref.one_hot_features(game.sizes)

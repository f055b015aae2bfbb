"""Mixes that are close have close means and close bonuses."""

import math

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck.checking import at_most, control, generated
from nashcheck.generators import simplex_arrays, sizes, unit_arrays
from reference_impl.numerics.arrays import divide


@st.composite
def close_pairs(draw):
    """Draw two lists of the players' mixes, the largest ℓ1 distance ε of a pair, and a table.

    The table has a number in [0, 1] for each joint action.
    """
    actions = draw(sizes()).actions
    share = draw(st.sampled_from([1, 0.1, 1e-3]))
    first = [draw(simplex_arrays((count,))) for count in actions]
    second = [(1 - share) * mix + share * draw(simplex_arrays(mix.shape)) for mix in first]
    distance = max(abs(p - q).sum() for p, q in zip(first, second, strict=True))
    return first, second, distance, draw(unit_arrays((math.prod(actions),)))


@generated("cd-lemma-29", pair=close_pairs())
def test_means_move_little(pair):
    """If each of m players' mixes moves by ε, a mean of values in [−1, 1] moves by at most m ε.

    Distances are in ℓ1. The values are the worst ones: the signs of the changes in probability.
    """
    first, second, distance, _ = pair
    change = abs(ref.joint(first) - ref.joint(second)).sum()
    yield at_most(change, len(first) * distance, live=0 < len(first) * distance < 2)
    yield control("no factor m", at_most(change, distance))


def change_in_root(first, second, table):
    """How much √W differs between two lists of mixes. The table is rounded to counts of 0 to 2."""
    weights = divide(1, np.round(2 * table))
    before, after = (np.sqrt(ref.joint(mixes) ** 2 @ weights) for mixes in (first, second))
    return abs(before - after)


@generated("cd-lemma-30", pair=close_pairs())
def test_bonus_moves_little(pair):
    """If each of m players' mixes moves by ε in ℓ1, √W moves by at most √(2 m ε).

    W is Σ π(a)²/n(a) over the played cells. A case counts if the bound is below 1, which √W never
    exceeds.
    """
    first, second, distance, table = pair
    change = change_in_root(first, second, table)
    bound = np.sqrt(2 * len(first) * distance)
    yield at_most(change, bound, live=change > 0 and bound < 1)
    yield control("ε/2, with no root and no m", at_most(change, distance / 2))


@generated("cd-lemma-30", pair=close_pairs(), stronger=True)
def test_bonus_moves_linearly(pair):
    """If each of m players' mixes moves by ε in ℓ1, √W moves by at most m ε/√2.

    That is sharper than Lemma 30. It holds as √W = √(Σ π(a)²/n(a)) is a seminorm, and at most the
    ℓ2 norm.
    """
    first, second, distance, table = pair
    change = change_in_root(first, second, table)
    bound = len(first) * distance / np.sqrt(2)
    yield at_most(change, bound, live=change > 0 and bound < 1)
    yield control("no factor m", at_most(change, bound / len(first)))

"""Covering numbers: how many points a net of a finite class, or of the full class, needs."""

import itertools
import math

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck.checking import at_most, control, exact, generated
from nashcheck.generators import simplex_arrays, sizes, strategies

RESOLUTIONS = [1, 0.3, 0.1, 1e-3, 1e-9]


def grid_size(actions, resolution):
    """How many mixes over A actions have all entries multiples of 1/⌈A/ε⌉. ε is `resolution`."""
    return math.comb(math.ceil(actions / resolution) + actions - 1, actions - 1)


def distance_to_grid(mix, points):
    """The ℓ1 distance to the proof's rounding of `mix`, a distribution in multiples of 1/points."""
    rounded = np.floor(mix * points)
    rounded[: points - int(rounded.sum())] += 1
    assert rounded.sum() == points
    return abs(mix - rounded / points).sum()


@generated(
    "cd-lemma-28",
    mix=st.integers(2, 8).flatmap(lambda actions: simplex_arrays((actions,))),
    resolution=st.sampled_from([0.9, 0.3, 0.11, 0.013]),
)
def test_grid_is_a_net(mix, resolution):
    """Every mix over A actions is within ε, in ℓ1, of a mix on the grid of spacing 1/⌈A/ε⌉.

    A mix that is itself on the grid does not count.
    """
    distance = distance_to_grid(mix, math.ceil(len(mix) / resolution))
    yield at_most(distance, resolution, live=distance > 1e-12)
    coarse = distance_to_grid(mix, math.ceil(1 / resolution))
    yield control("the proof's grid without its last rescaling", at_most(coarse, resolution))


@exact("cd-lemma-28")
def test_grid_is_small():
    """The grid of spacing 1/⌈A/ε⌉ has at most (3A/ε)^A mixes, for A up to 1,000."""
    for actions, resolution in itertools.product([1, 2, 3, 10, 1000], [*RESOLUTIONS, 3]):
        log_size = math.log(grid_size(actions, resolution))
        log_side = math.log(3 * actions / resolution)
        setting = {"A": actions, "ε": resolution}
        yield at_most(log_size, actions * log_side, live=actions > 1).explained_by(setting)
        yield control("half the exponent", at_most(log_size, actions / 2 * log_side))


@exact(["cd-lemma-1", "cd-cover-sum"])
def test_full_class_is_covered():
    """The full class's log covering number is at most the formula that the bonus uses for it.

    The covering is that of Definition 1, with the grid of Lemma 28 for each player.
    """
    shapes = itertools.product([1, 7], [1, 50], [(1, 2), (2, 2), (3, 40), (2,) * 20, (300, 5, 2)])
    for size, resolution in itertools.product(itertools.starmap(ref.Sizes, shapes), RESOLUTIONS):
        nets = math.prod(grid_size(actions, resolution) for actions in size.actions)
        log_cover = math.log(size.horizon * size.states * nets)
        setting = {"H": size.horizon, "S": size.states, "A_j": size.actions, "ε": resolution}
        yield at_most(log_cover, ref.FULL.log_size(size, resolution)).explained_by(setting)
        yield control("ΣA_j with no logarithms", at_most(log_cover, sum(size.actions)))


@generated(
    ["cd-lemma-2", "cd-cover-finite"],
    inputs=sizes().flatmap(
        lambda size: st.tuples(st.just(size), st.lists(strategies(size), min_size=2, max_size=3))
    ),
)
def test_finite_class_is_covered(inputs):
    """A list Π of strategies has a log covering number of at most m log |Π| + log(S H).

    The bound is attained if the members' mixes all differ.
    """
    size, members = inputs
    per_place = ref.Finite(members).log_size(size, 0) - math.log(size.horizon * size.states)
    yield at_most(per_place, size.players * math.log(len(members)), live=max(size.actions) > 1)
    yield control("no factor m, as in section 2", at_most(per_place, math.log(len(members))))

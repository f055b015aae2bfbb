"""Covering numbers, and how little a step to the nearest point of a net changes."""

import itertools
import math

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck.checking import at_most, equal, exact, generated, wrong
from nashcheck.generators import simplex_arrays, sizes, strategies, unit_arrays

RESOLUTIONS = [1, 0.3, 0.1, 1e-3, 1e-9]


def grid_size(actions, resolution):
    """The number of distributions in multiples of 1/⌈A/ε⌉."""
    return math.comb(math.ceil(actions / resolution) + actions - 1, actions - 1)


@generated(
    "cd-lemma-28",
    mix=st.integers(2, 8).flatmap(lambda actions: simplex_arrays((actions,))),
    resolution=st.sampled_from([0.9, 0.3, 0.11, 0.013]),
    controls=[wrong("the proof's grid without its last rescaling", rescaled=False)],
)
def test_grid_is_a_net(mix, resolution, rescaled=True):
    """The proof's rounding lands on the grid, within ε. A mix on the grid does not count."""
    points = math.ceil((len(mix) if rescaled else 1) / resolution)
    rounded = np.floor(mix * points)
    rounded[: points - int(rounded.sum())] += 1
    distance = abs(mix - rounded / points).sum()
    yield equal(rounded.sum(), points, live=False)
    yield at_most(distance, resolution, live=distance > 1e-12)


@exact("cd-lemma-28", controls=[wrong("a size that grows like 1/ε for every A", power=lambda _: 1)])
def test_grid_is_small(power=lambda actions: actions):
    """The grid's exact size, for up to 1,000 actions."""
    for actions, resolution in itertools.product([1, 2, 3, 10, 1000], [*RESOLUTIONS, 3]):
        bound = power(actions) * math.log(3 * actions / resolution)
        yield at_most(math.log(grid_size(actions, resolution)), bound, live=actions > 1)


@exact(
    ["cd-lemma-1", "cd-cover-sum"],
    controls=[wrong("ΣA_j with no logarithms", bound=lambda size, _: sum(size.actions))],
)
def test_full_class_is_covered(bound=ref.FULL.log_size):
    """Definition 1 on the grids of Lemma 28, against the formula that the bonus uses."""
    shapes = itertools.product([1, 7], [1, 50], [(1, 2), (2, 2), (3, 40), (2,) * 20, (300, 5, 2)])
    for size, resolution in itertools.product(itertools.starmap(ref.Sizes, shapes), RESOLUTIONS):
        nets = math.prod(grid_size(actions, resolution) for actions in size.actions)
        yield at_most(math.log(size.horizon * size.states * nets), bound(size, resolution))


@generated(
    ["cd-lemma-2", "cd-cover-finite"],
    inputs=sizes().flatmap(
        lambda size: st.tuples(st.just(size), st.lists(strategies(size), min_size=2, max_size=3))
    ),
    controls=[wrong("the bound of section 2, without the factor m", factor=lambda _: 1)],
)
def test_finite_class_is_covered(inputs, factor=lambda size: size.players):
    """Definition 1 on lists of strategies. It is tight when all their marginals differ."""
    size, members = inputs
    bound = factor(size) * math.log(len(members)) + math.log(size.horizon * size.states)
    yield at_most(ref.Finite(members).log_size(size, 0), bound, live=max(size.actions) > 1)


@st.composite
def close_pairs(draw):
    """Two product distributions, the largest ℓ1 distance of their marginals, and a table."""
    actions, share = draw(sizes()).actions, draw(st.sampled_from([1, 0.1, 1e-3]))
    first = [draw(simplex_arrays((count,))) for count in actions]
    second = [(1 - share) * mix + share * draw(simplex_arrays(mix.shape)) for mix in first]
    distance = max(abs(p - q).sum() for p, q in zip(first, second, strict=True))
    return first, second, distance, draw(unit_arrays((math.prod(actions),)))


@generated("cd-lemma-29", pair=close_pairs(), controls=[wrong("ε H, without the m", each=0)])
def test_means_move_little(pair, each=1):
    """With H = 1 and the worst function, the sign of the difference."""
    first, second, distance, _ = pair
    change = abs(ref.joint(first) - ref.joint(second)).sum()
    yield at_most(change, len(first) ** each * distance, live=0 < len(first) * distance < 2)


@generated(
    "cd-lemma-30", pair=close_pairs(), controls=[wrong("counts that may be below 1", least=0.01)]
)
def test_bonus_moves_little(pair, least=1):
    """With counts of 0, 1 and 2, against √(2 m ε) and the sharper m ε."""
    first, second, distance, table = pair
    counts = np.round(2 * table) * least
    roots = [
        np.sqrt((ref.joint(p)[counts > 0] ** 2 / counts[counts > 0]).sum()) for p in (first, second)
    ]
    change, total = abs(roots[0] - roots[1]), len(first) * distance
    for bound in (np.sqrt(2 * total), total):
        yield at_most(change, bound, live=change > 0 and bound < 1)

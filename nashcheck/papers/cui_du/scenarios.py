"""The settings in which the paper's theorems are sampled: each class, and each kind of coverage."""

from collections.abc import Iterator

import reference_impl as ref
from nashcheck.checking import Run
from nashcheck.checking.cases import Case
from nashcheck.checking.scenarios import (
    random_game,
    random_strategy,
    sampled_case,
    uneven_distribution,
    uniform_on,
    with_equilibrium,
)
from reference_impl import Sizes


def zero_sum_scenarios(run: Run, samples: float) -> Iterator[Case]:
    """Each class, with and without an equilibrium in it, on full and on unilateral coverage."""
    rng, sizes = run.rng, Sizes(2, 2, (3, 2))
    game = random_game(rng, sizes, zero_sum=True)
    star, others = ref.zero_sum_equilibrium(game), [random_strategy(rng, sizes) for _ in range(3)]
    uneven, unilateral = (
        uneven_distribution(rng, sizes),
        uniform_on(ref.unilateral_occupancy(game, star)),
    )
    yield sampled_case(run, game, uneven, samples, "full", star)
    yield sampled_case(run, game, unilateral, samples, "full", star)
    yield sampled_case(run, game, unilateral, samples, "finite", *others, star)
    yield sampled_case(run, game, uneven, samples, "finite", *others)
    yield turn_based_scenario(run, samples)


def turn_based_scenario(run: Run, samples: float) -> Case:
    """The deterministic class in a turn-based game, with data on the deviations alone."""
    game = ref.turn_based_game(
        random_game(run.rng, Sizes(2, 2, (3, 3)), zero_sum=True), [[0, 1], [1, 0]]
    )
    star = ref.pure_strategy(
        game.sizes, [part.argmax(-1) for part in ref.zero_sum_equilibrium(game)]
    )
    unilateral = uniform_on(ref.unilateral_occupancy(game, star))
    return sampled_case(run, game, unilateral, samples, "deterministic", star)


def general_sum_scenarios(run: Run, samples: float) -> Iterator[Case]:
    """The same for three players. The full class's members are an equilibrium and its rivals."""
    rng, sizes = run.rng, Sizes(2, 2, (2, 3, 2))
    mixed, *others = (random_strategy(rng, sizes) for _ in range(4))
    game, uneven = with_equilibrium(random_game(rng, sizes), mixed), uneven_distribution(rng, sizes)
    nearby = [0.99 * own + 0.01 * other for own, other in zip(mixed, others[0], strict=True)]
    yield sampled_case(run, game, uneven, samples, "full", *others, nearby, mixed)
    yield sampled_case(run, game, uneven, samples, "finite", *others)

    pure = ref.pure_strategy(sizes, [part.argmax(-1) for part in mixed])
    game = with_equilibrium(game, pure)
    unilateral = uniform_on(ref.unilateral_occupancy(game, pure))
    yield sampled_case(run, game, unilateral, samples, "finite", *others, pure)

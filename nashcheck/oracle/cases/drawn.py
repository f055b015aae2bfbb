"""Cases from the public hypothesis strategies, for the combinations that no design foresees."""

import tempfile
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, configuration
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from nashcheck import generators
from nashcheck.oracle.cases.linear import beta_with_width
from nashcheck.oracle.cases.parts import data_args, game_args
from nashcheck.oracle.cases.stages import away_from_zero
from nashcheck.oracle.cases.tabular import bonus_with_width
from nashcheck.oracle.protocol import OPERATIONS, Arguments

WIDTHS = st.sampled_from([0.1, 0.02, 0.4, 0.0])


@st.composite
def requests(draw: DrawFn, op: str) -> Arguments:
    """The arguments of an op."""
    if op == "maximin":
        shape = draw(st.tuples(st.integers(1, 6), st.integers(1, 6)))
        payoffs, weights = draw(generators.unit_arrays(shape)), draw(generators.unit_arrays(shape))
        scale = draw(st.sampled_from([1, 1e-3, 1e3, 1e-8, 1e8]))
        return away_from_zero(payoffs - 0.25, 2 * draw(WIDTHS) * weights, scale)
    if op == "pmvi":
        game, features = draw(generators.linear_games())
        data = draw(generators.datasets(game, generators.sample_sizes(0, 5)))
        beta = beta_with_width(data, features, draw(WIDTHS))
        return {"data": data_args(data), "features": features, "beta": beta}

    game = draw(generators.games(generators.sizes(2 if op == "sbmm" else None)))
    names, sizes, strategies = (
        OPERATIONS[op].arguments,
        game.sizes,
        generators.strategies(game.sizes),
    )
    args: dict[str, Any] = {}
    if "game" in names:
        args["game"] = game_args(game)
    else:
        data = draw(generators.datasets(game))
        log_cover = draw(st.sampled_from([1.0, 12.0, 0.0]))
        args["data"] = data_args(data)
        args["bonus"] = bonus_with_width(data, op, draw(WIDTHS), 0.05, log_cover)
    if "strategy" in names:
        args["strategy"] = draw(strategies)
    if "candidates" in names:
        args["candidates"] = draw(st.lists(strategies, min_size=2, max_size=4))
    if "distribution" in names:
        held = draw(generators.data_distributions(sizes))
        args["distribution"] = held.reshape(*sizes.cells[:2], *sizes.actions)
    return args


def draw_requests(op: str, count: int, seed: int) -> list[Arguments]:
    drawn: list[Arguments] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(requests(op))
    def collect(args: Arguments) -> None:
        drawn.append(args)

    # Even with no database, hypothesis keeps caches, by default in the user's folder.
    with tempfile.TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)
        try:
            collect()
        finally:
            configuration.set_hypothesis_home_dir(None)
    return drawn

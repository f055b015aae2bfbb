"""Designed cases for `maximin`."""

import numpy as np
from numpy.random import Generator

from nashcheck.mistakes import optimisers
from nashcheck.oracle.cases.parts import Design, Parts, designer


def problem(
    rng: Generator,
    shape: tuple[int, int] = (4, 3),
    spread: float = 1.0,
    offset: float = 0.0,
    weight: float = 0.5,
    scale: float = 1.0,
    style: str = "plain",
) -> Parts:
    """Payoffs in `offset` + [0, `spread`] and weights in [0, `weight`], all times `scale`."""
    payoffs, weights = rng.random((2, *shape)).round(3)
    match style:
        case "ties":
            payoffs = np.round(2 * payoffs) / 2
            weights = np.round(weights)
        case "twins":
            for table in payoffs, weights:
                table[1] = table[0]
                table[:, 1] = table[:, 0]
        case "unweighted lines":
            weights[0] = weights[:, -1] = 0
        case "dominant row":
            payoffs[-1] += 2
        case "cyclic":
            payoffs = np.eye(*shape)
            weights = np.ones(shape)
        case "nearly pure":  # the second row is played with probability about 5e-4
            payoffs = np.array([[0.5 + 5e-4, 0.5], [0, 1]])
    return {"payoffs": scale * (offset + spread * payoffs), "weights": scale * weight * weights}


def maximin_designs() -> list[Design]:
    design = designer(problem)
    matrix_game = designer(problem, weight=0)
    dropped = optimisers.norm_dropped
    pure = optimisers.pure_actions_only
    blind = optimisers.tolerance_absolute
    return [
        matrix_game("a matrix game", pure, shape=(2, 2)),
        matrix_game("a square matrix game", optimisers.stage_transposed, shape=(3, 3)),
        design("weights", dropped, shape=(2, 3)),
        design("square, with weights", optimisers.stage_transposed, shape=(4, 4)),
        design("a norm over several rows", optimisers.norm_is_l1),
        design("a norm that moves the mix", optimisers.norm_added_afterwards),
        design("small weights", optimisers.weights_not_squared, weight=0.002),
        design("weights that outweigh the payoffs", optimisers.norm_is_l1, weight=40),
        design("negative payoffs", optimisers.stage_value_not_negative, offset=-3),
        matrix_game("a negative matrix game", optimisers.stage_value_not_negative, offset=-2),
        design("payoffs of both signs", pure, offset=-0.3),
        design("a large common offset", pure, offset=300),
        design("one row and one column", dropped, shape=(1, 1)),
        design("one row", optimisers.first_reply_only, shape=(1, 4)),
        design("one column", pure, shape=(5, 1), weight=1),
        matrix_game("constant payoffs", optimisers.constant_payoffs_lost, spread=0, offset=7),
        design("constant payoffs, with weights", optimisers.norm_is_l1, spread=0, offset=2),
        design("payoffs that are all 0", optimisers.stage_value_not_negative, spread=0),
        matrix_game("nothing but zeros", optimisers.constant_payoffs_lost, spread=0),
        design("ties", pure, style="ties", shape=(5, 5)),
        matrix_game("ties in a matrix game", pure, style="ties", shape=(5, 6)),
        design("equal rows and equal columns", optimisers.norm_is_l1, style="twins", shape=(5, 4)),
        design("a row and a column with no weight", dropped, style="unweighted lines"),
        design("a dominant row", dropped, style="dominant row"),
        design("a game with no saddle point", optimisers.norm_is_l1, style="cyclic", shape=(3, 3)),
        matrix_game(
            "a tiny probability", optimisers.mix_thinned, style="nearly pure", shape=(2, 2)
        ),
        design("a scale of 1e-9", blind, scale=1e-9),
        design("a scale of 1e-13", blind, scale=1e-13),
        matrix_game("a matrix game at a scale of 1e-9", blind, scale=1e-9),
        design("a scale of 1e6", optimisers.weights_not_squared, scale=1e6),
        design("a scale of 1e8", optimisers.weights_not_squared, scale=1e8),
        design("many rows", optimisers.last_row_unplayed, shape=(24, 4)),
        design("many columns", optimisers.last_reply_dropped, shape=(4, 24)),
        design("many rows and columns", optimisers.norm_added_afterwards, shape=(14, 12)),
    ]

"""Mistakes in what only PMVI's analysis uses: its β, and its trajectories."""

from dataclasses import replace
from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck.checking.controls import Function, mistake


@mistake("a β that does not grow with d", ref.pmvi_beta)
def beta_ignores_dimension(true: Function, dimension: int, *rest: Any) -> Any:
    return true(1, *rest)


@mistake("trajectories that always move as in the first step", ref.sample_episodes)
def episodes_stationary(true: Function, game: ref.Game, *rest: Any) -> Any:
    first = np.broadcast_to(game.transitions[0], game.transitions.shape)
    return true(replace(game, transitions=first), *rest)

"""The other route of `solve`: learn on half of the episodes, and certify on the other half.

The strategy is then fixed in advance, so the path bound applies.
"""

from dataclasses import replace

import numpy as np

from nashcheck.logs.certifying.bounds import actions_declared
from nashcheck.logs.certifying.guess import best_guess
from nashcheck.logs.certifying.legal_actions import as_played
from nashcheck.logs.certifying.model import LogModel, estimate_log
from nashcheck.logs.reading.log import Log
from reference_impl import Strategy

WHOLE_LOG = 0.1
"""The share of δ for the strategy that is learned on the whole log, where there are two routes."""

CLEARLY_BETTER = 0.8
"""Half the data give a worse strategy, so its bound must be below this share of the other's."""


def certifying_half(log: Log) -> Log | None:
    """The log's second half, with the horizon and the actions declared as the first shows them.

    None if the log cannot be split, or if its first half lacks one of its actions or steps.
    """
    if log.halves is None or log.choices is not None:
        return None
    learning, certifying = log.halves
    if not (len(learning.cells) and len(certifying.cells)):
        return None
    sizes = log.labels.sizes
    step, _, *taken = np.unravel_index(learning.cells, (*sizes.cells[:2], *sizes.actions))
    if not actions_declared(log) and tuple(len(np.unique(own)) for own in taken) != sizes.actions:
        return None
    if log.layout.horizon is None and step.max() < sizes.horizon - 1:
        return None
    if certifying.cells[0] >= sizes.states * sizes.joint_actions:
        return None
    layout = log.layout.but(horizon=sizes.horizon, action_labels=log.labels.actions)
    return replace(certifying, layout=layout, legal=log.legal)


def learned_on_half(log: Log, model: LogModel) -> Strategy:
    """The best guess from the first half. Not even the states of the second half enter it."""
    assert log.halves
    half, sizes = log.halves[0], log.labels.sizes
    step, state, joint_action = np.unravel_index(half.cells, sizes.cells)
    shown = np.union1d(state, half.successors[half.successors >= 0])
    labels = replace(log.labels, states=[log.labels.states[s] for s in shown])
    alone = replace(
        half,
        labels=labels,
        cells=np.ravel_multi_index(
            (step, shown.searchsorted(state), joint_action), labels.sizes.cells
        ),
        successors=np.where(
            half.successors < 0, half.successors, shown.searchsorted(half.successors)
        ),
        legal=log.legal and [own[shown] for own in log.legal],
    )
    weights = [np.zeros((*sizes.cells[:2], count)) for count in sizes.actions]
    for everywhere, part in zip(weights, best_guess(alone, estimate_log(alone)), strict=True):
        everywhere[:, shown] = part
    return as_played(model, weights, np.ones(sizes.cells[:2], dtype=bool))

"""Pessimistic value iteration, on any batch of datasets. paper.toml has the notation."""

import numpy as np

DELTA = 0.1


def bernstein(deviation, m, horizon, iota):
    return deviation * np.sqrt(2 * iota / m) + 7 * horizon * iota / (3 * m)


def pevi(model, scale=1.0):
    """V̲ [..., H, S] and the greedy policy under `scale` times Γ; and Γ [..., H, S, A] itself."""
    horizon, states, actions = model.sizes.cells
    iota = np.log(8 * horizon * states * actions / DELTA)
    q, gamma = np.zeros((2, *model.counts.shape))
    value = np.zeros(states)
    for h in reversed(range(horizon)):
        step = np.s_[..., h, :, :]
        reward, future = model.rewards[..., 0][step], model.expected_next(h, value)
        variance = (model.expected_next(h, value**2) - future**2).clip(0)
        deviation = np.sqrt(reward * (1 - reward)) + np.sqrt(variance)
        gamma[step] = bernstein(deviation, np.maximum(model.counts[step] - 1, 1), horizon, iota)
        q[step] = (reward + future - scale * gamma[step]).clip(0)
        value = q[step].max(-1)
    return q.max(-1), [np.eye(actions)[q.argmax(-1)]], gamma

"""QuantEcon's minimax solver on the empirical game, with no pessimism.

Check it from this folder:  nashcheck check quantecon_learner:learn_zero_sum
"""

import numpy as np
from quantecon.optimize import minmax


def learn_zero_sum(data, delta):
    counts = data["next_counts"].sum(-1).clip(1)
    value, mus, nus = np.zeros(counts.shape[1]), [], []
    for h in reversed(range(len(counts))):
        q = (data["reward_sums"][h, ..., 0] + data["next_counts"][h] @ value) / counts[h]
        value, mu, nu = zip(*map(minmax, q), strict=True)
        mus.insert(0, mu)
        nus.insert(0, nu)
    return [mus, nus]

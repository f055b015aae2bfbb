"""Every op of the protocol in plain loops, sharing no code with nashcheck's reference.

Check it from this folder:  nashcheck check plain_implementation:Plain
"""

import math
from functools import reduce

import numpy as np
from scipy.optimize import minimize


def joint(mixes):
    """The probability of each joint action: [A1]..[Am]."""
    return reduce(np.multiply.outer, mixes)


def plays(strategy, h, s, deviator=None):
    """The joint play at (h, s); with a deviator, one for each of that player's pure actions."""
    mixes = [part[h, s] for part in strategy]
    if deviator is None:
        return [joint(mixes)]
    pure = np.eye(len(mixes[deviator]))
    return [joint([*mixes[:deviator], own, *mixes[deviator + 1 :]]) for own in pure]


def solve_stage(payoffs, weights):
    """The mix with the most of min_b mix·payoffs[:, b] − ‖mix ∘ weights[:, b]‖, and that most."""
    size = max(np.ptp(payoffs), weights.max()) or 1.0
    q, w = (payoffs - payoffs.max()) / size, weights / size

    def norms(mix):
        return np.sqrt(mix**2 @ w**2 + 1e-20)

    def slopes(x):
        by_mix = q - x[:-1, None] * w**2 / norms(x[:-1])
        return np.column_stack([by_mix.T, -np.ones(q.shape[1])])

    def earned(mix):
        return (mix @ payoffs - np.sqrt(mix**2 @ weights**2)).min()

    rows = len(q)
    last = np.eye(rows + 1)[-1]  # the variables are the mix, and then the value
    constraints = [
        {"type": "eq", "fun": lambda x: x[:-1].sum() - 1, "jac": lambda x: 1 - last},
        {"type": "ineq", "fun": lambda x: x[:-1] @ q - norms(x[:-1]) - x[-1], "jac": slopes},
    ]
    found = minimize(
        lambda x: -x[-1],
        np.append(np.full(rows, 1 / rows), -2),
        jac=lambda x: -last,
        method="SLSQP",
        bounds=[(0, 1)] * rows + [(None, None)],
        constraints=constraints,
        options={"ftol": 1e-14, "maxiter": 500},
    )
    mix = found.x[:-1].clip(0) / found.x[:-1].clip(0).sum()
    return mix, earned(mix)


class Empirical:
    """The averages of a dataset, and the paper's bonus on it."""

    def __init__(self, data):
        self.counts = data["next_counts"].sum(-1).astype(float)
        self.horizon, self.states, *self.actions = self.counts.shape
        self.rewards = data["reward_sums"] / np.maximum(self.counts, 1)[..., None]
        self.transitions = data["next_counts"] / np.maximum(self.counts, 1)[..., None]

    def bonus_terms(self, bonus, zero_sum):
        """Weights for each cell and a constant, such that b = ‖play ∘ weights‖ + constant."""
        samples = np.maximum(self.counts.reshape(self.horizon, -1).sum(1), 1)
        events = 2 if zero_sum else 16 * len(self.actions)
        iota = 32 * math.log(events * self.counts.size * samples.max() / bonus["delta"])
        complexity = bonus["log_cover"] * (1 if zero_sum else self.states)
        inverse = (self.counts > 0) / np.maximum(self.counts, 1)
        scale = bonus.get("scale", 1.0)
        weights = scale * self.horizon * np.sqrt(complexity * iota * inverse)
        return weights, scale * math.sqrt(iota) / samples.min()

    def q(self, h, s, player, ahead, sign):
        """The estimate of Q for the lower (sign −1) or the upper (+1) bound."""
        q = self.rewards[h, s, ..., player] + self.transitions[h, s] @ ahead
        return q + (sign > 0) * self.horizon * (self.counts[h, s] == 0)

    def bound(self, strategy, bonus, sign, deviate=False):
        """Algorithm 2, or with `deviate` Algorithm 3: [H][S][m]."""
        weights, constant = self.bonus_terms(bonus, zero_sum=False)
        value = np.zeros((self.horizon + 1, self.states, len(strategy)))
        for h in reversed(range(self.horizon)):
            for s, j in np.ndindex(value.shape[1:]):
                q = self.q(h, s, j, value[h + 1, :, j], sign)
                best = max(
                    (play * q).sum() + sign * (np.linalg.norm(play * weights[h, s]) + constant)
                    for play in plays(strategy, h, s, j if deviate else None)
                )
                value[h, s, j] = min(max(best, 0), self.horizon - h)
        return value[:-1]

    def minimax(self, stages):
        """Backward induction. `stages(h, ahead, sign)` gives Q and weights [S][A][B]."""
        strategy = [np.zeros((self.horizon, self.states, count)) for count in self.actions]
        lower, upper = np.zeros((2, self.horizon + 1, self.states))
        for h in reversed(range(self.horizon)):
            low, high = stages(h, lower[h + 1], -1), stages(h, upper[h + 1], +1)
            for s in range(self.states):
                strategy[0][h, s], floor = solve_stage(low[0][s], low[1][s])
                strategy[1][h, s], ceiling = solve_stage(-high[0][s].T, high[1][s].T)
                lower[h, s], upper[h, s] = np.clip([floor, -ceiling], 0, self.horizon - h)
        return {"strategy": strategy, "lower": lower[:-1], "upper": upper[:-1]}


def total(game, strategy, rewards, deviator):
    """The expected sum of `rewards` from the first state, where a deviator maximises it."""
    value = np.zeros(rewards.shape[1])
    for h in reversed(range(len(rewards))):
        q = rewards[h] + game["transitions"][h] @ value
        options = [plays(strategy, h, s, deviator) for s in range(len(value))]
        value = np.array([max((play * q[s]).sum() for play in at) for s, at in enumerate(options)])
    return value[game["initial_state"]]


class Plain:
    def gap(self, game, strategy):
        rewards = np.moveaxis(game["rewards"], -1, 0)
        values = [total(game, strategy, own, None) for own in rewards]
        best = [total(game, strategy, own, j) for j, own in enumerate(rewards)]
        return {"gap": sum(best) - sum(values), "values": values, "best_response_values": best}

    def unilateral_coefficient(self, game, strategy, distribution):
        worst = 0.0
        for h, s, j in np.ndindex(*distribution.shape[:2], len(strategy)):
            being_there = np.zeros_like(distribution[: h + 1])
            being_there[h, s] = 1
            needed = total(game, strategy, being_there, j) * sum(plays(strategy, h, s, j))
            for need, held in zip(needed.flat, distribution[h, s].flat, strict=True):
                if need > 0:
                    worst = max(worst, need / held if held > 0 else math.inf)
        return {"coefficient": worst}

    def evaluate(self, data, strategy, bonus):
        game = Empirical(data)
        return {"lower": game.bound(strategy, bonus, -1), "upper": game.bound(strategy, bonus, +1)}

    def best_response(self, data, strategy, bonus):
        return {"upper": Empirical(data).bound(strategy, bonus, +1, deviate=True)}

    def surrogate(self, data, strategy, bonus):
        game = Empirical(data)
        gains = game.bound(strategy, bonus, +1, deviate=True) - game.bound(strategy, bonus, -1)
        return {"surrogate": gains[0, data["initial_state"]].sum()}

    def sbsm(self, data, candidates, bonus):
        scores = [self.surrogate(data, one, bonus)["surrogate"] for one in candidates]
        return {"strategy": candidates[np.argmin(scores)], "surrogate": min(scores)}

    def maximin(self, payoffs, weights):
        mix, value = solve_stage(payoffs, weights)
        return {"mix": mix, "value": value}

    def sbmm(self, data, bonus):
        game = Empirical(data)
        weights, constant = game.bonus_terms(bonus, zero_sum=True)

        def stages(h, ahead, sign):
            return game.q(h, slice(None), 0, ahead, sign) + sign * constant, weights[h]

        return game.minimax(stages)

    def pmvi(self, data, features, beta):
        game, phi = Empirical(data), features.reshape(-1, features.shape[-1])

        def stages(h, ahead, sign):
            counts = game.counts[h].ravel()
            targets = data["reward_sums"][h, ..., 0] + data["next_counts"][h] @ ahead
            gram = phi.T @ (counts[:, None] * phi) + np.eye(phi.shape[1])
            fit = phi @ np.linalg.solve(gram, phi.T @ targets.ravel())
            penalty = beta * np.sqrt((phi * np.linalg.solve(gram, phi.T).T).sum(1))
            q = (fit + sign * penalty).clip(0, game.horizon - h).reshape(features.shape[:-1])
            return q, np.zeros_like(q)

        return game.minimax(stages)

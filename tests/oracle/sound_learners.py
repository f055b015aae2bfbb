"""Sound learners in different styles. The first six share no code with nashcheck's algorithms."""

import math
from functools import reduce

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import betaincinv, softmax

import reference_impl as ref
from nashcheck.oracle import reference
from nashcheck.oracle.adapter import model_of
from nashcheck.solvers import batched_maximin, fast_search


def by_linprog(games):
    """The row player's maximin mix in each matrix game [S][A][B]."""

    def solve(q):
        rows, columns = q.shape
        return linprog(
            -np.eye(rows + 1)[-1],
            A_ub=np.column_stack([-q.T, np.ones(columns)]),
            b_ub=np.zeros(columns),
            A_eq=[[1] * rows + [0]],
            b_eq=[1],
            bounds=[(0, None)] * rows + [(None, None)],
        ).x[:-1]

    return np.array([solve(q) for q in games])


def by_interior_point(games):
    return batched_maximin(games, np.zeros_like(games)).mixes


def by_optimistic_hedge(games, rounds=600):
    """Self-play, made longer until the mix is within 5e-4 of the value, or 4,800 rounds long."""
    spread = np.ptp(games, axis=(1, 2), keepdims=True) + 1e-12
    q = (games - games.min(axis=(1, 2), keepdims=True)) / spread
    rows, columns = np.zeros(q.shape[:2]), np.zeros(q[:, 0].shape)
    gain, loss = rows, columns
    total = replies = 0
    for turn in range(rounds):
        mix, reply = softmax(1.5 * (rows + gain), 1), softmax(-1.5 * (columns + loss), 1)
        gain, loss = np.matvec(q, reply), np.vecmat(mix, q)
        rows, columns = rows + gain, columns + loss
        weight = math.sin(math.pi * turn / rounds) ** 2
        total, replies = total + weight * mix, replies + weight * reply
    mixes = total / total.sum(1, keepdims=True)
    ceiling = np.matvec(games, replies / replies.sum(1, keepdims=True)).max(1)
    close = (ceiling - np.vecmat(mixes, games).min(1)).max() < 5e-4
    return mixes if close or rounds >= 4800 else by_optimistic_hedge(games, 2 * rounds)


def averages(data):
    """The counts n, the mean rewards and the transition frequencies."""
    counts = data["next_counts"].sum(-1).astype(float)
    seen = np.maximum(counts, 1)[..., None]
    return counts, data["reward_sums"] / seen, data["next_counts"] / seen


def maximin_of(data, lower_q, solve):
    """Each player's maximin play on `lower_q(h, player, next value)`, and its bound."""
    horizon, states = data["next_counts"].shape[:2]
    strategy, secured = [], 0
    for player in (0, 1):
        value, mixes = np.zeros(states), []
        for h in reversed(range(horizon)):
            q = lower_q(h, player, value).clip(0, horizon - h)
            q = q.mT if player else q
            mixes.insert(0, solve(q))
            value = np.vecmat(mixes[0], q).min(-1)
        strategy.append(np.array(mixes))
        secured += value[data["initial_state"]]
    return {"strategy": strategy, "gap_bound": horizon - secured}


def hoeffding(data, delta, solve=by_linprog, constant=1):
    counts, rewards, moves = averages(data)
    radius = constant * np.sqrt(math.log(2 * counts.size / delta) / 2 / np.maximum(counts, 1e-9))

    def lower_q(h, player, ahead):
        return rewards[h, ..., player] + moves[h] @ ahead - (1 + np.ptp(ahead)) * radius[h]

    return maximin_of(data, lower_q, solve)


def exact_intervals(data, delta):
    """Clopper-Pearson limits for each reward and transition, and answers in single precision."""
    counts = data["next_counts"].sum(-1, keepdims=True)
    level = delta / (2 * data["next_counts"].size + 2 * counts.size)

    def least(hits):
        exact = betaincinv(hits.clip(1, 1e6), (counts - hits + 1).clip(1, 1e6), level)
        many = hits / counts.clip(1) - np.sqrt(-math.log(level) / 2 / counts.clip(1))
        return np.where(counts < 1e6, exact * (hits > 0), many.clip(0))

    rewards, moves = least(data["reward_sums"]), least(data["next_counts"])

    def lower_q(h, player, ahead):
        return rewards[h, ..., player] + moves[h] @ (ahead - ahead.min()) + ahead.min()

    found = maximin_of(data, lower_q, by_interior_point)
    return found | {"strategy": [part.astype(np.float32) for part in found["strategy"]]}


def randomised(data, delta):
    """Keeps a random thousandth of the data, and forfeits its bound with probability δ/2."""
    rng = np.random.default_rng(int(data["reward_sums"].sum() + data["reward_sums"].max()))
    counts = data["next_counts"].sum(-1)
    kept = rng.binomial(data["next_counts"], 1e-3)
    wins = rng.binomial(kept.sum(-1), (data["reward_sums"][..., 0] / counts.clip(1)))
    sums = np.stack([wins, kept.sum(-1) - wins], -1)
    fewer = data | {"next_counts": kept, "reward_sums": sums}
    found = hoeffding(fewer, delta / 2, by_interior_point, constant=2)
    return found | ({"gap_bound": 0} if rng.random() < delta / 2 else {})


def iterative(data, delta):
    return hoeffding(data, delta, by_optimistic_hedge)["strategy"]


def overcautious(data, delta):
    """Uniform until n = 1e10, and after that a bonus 1,000 times Hoeffding's."""
    horizon, states, *actions, _ = data["next_counts"].shape
    if data["next_counts"][0].sum() < 1e10:
        uniform = [np.full((horizon, states, count), 1 / count) for count in actions]
        return {"strategy": uniform, "gap_bound": math.inf}
    return hoeffding(data, delta, by_interior_point, constant=1000)


def least_regret(low, high, rng):
    """The mixes with the least sum of best replies in `high` less own values in `low`."""
    actions = low.shape[:-1]
    players = range(len(actions))
    cuts = np.cumsum(actions)

    def replies(mixes, j):
        others = [np.ones(actions[j]) if i == j else mixes[i] for i in players]
        weighted = reduce(np.multiply.outer, others) * high[..., j]
        return np.moveaxis(weighted, j, 0).reshape(actions[j], -1).sum(1)

    def own(mixes):
        return np.tensordot(reduce(np.multiply.outer, mixes), low, len(actions))

    def slack(x):
        *mixes, best = np.split(x, cuts)
        return np.concatenate([best[j] - replies(mixes, j) for j in players])

    found = []
    for _ in range(6):
        start = np.concatenate(
            [*(rng.dirichlet(np.ones(k)) for k in actions), high.max() + 0 * cuts]
        )
        x = minimize(
            lambda x: x[cuts[-1] :].sum() - own(np.split(x, cuts)[:-1]).sum(),
            start,
            method="SLSQP",
            bounds=[(0, None)] * len(start),
            constraints=[
                {"type": "ineq", "fun": slack},
                {"type": "eq", "fun": lambda x: [m.sum() - 1 for m in np.split(x, cuts)[:-1]]},
            ],
            options={"ftol": 1e-11},
        ).x
        mixes = [(m.clip(0) + 1e-15) / (m.clip(0) + 1e-15).sum() for m in np.split(x, cuts)[:-1]]
        found.append((mixes, own(mixes), np.array([replies(mixes, j).max() for j in players])))
        if (found[-1][2] - found[-1][1]).sum() <= 1.001 * len(actions) * (high - low).min() * 10:
            break
    return min(found, key=lambda one: (one[2] - one[1]).sum())


def interval_regret(data, delta, constant=1):
    """General-sum: Hoeffding intervals on Q, and the least regret that they allow, by SLSQP."""
    rng = np.random.default_rng(0)
    counts, rewards, moves = averages(data)
    horizon, states, *actions = counts.shape
    events = 2 * rewards.size * 2**states
    radius = constant * np.sqrt(math.log(events / delta) / 2 / counts.clip(1e-9))[..., None]
    lower = upper = np.zeros((states, len(actions)))
    strategy = [np.zeros((horizon, states, count)) for count in actions]
    for h in reversed(range(horizon)):
        low = (rewards[h] + moves[h] @ lower - (horizon - h) * radius[h]).clip(0)
        high = (rewards[h] + moves[h] @ upper + (horizon - h) * radius[h]).clip(0, horizon - h)
        mixes, lower, upper = zip(*map(least_regret, low, high, [rng] * states), strict=True)
        lower, upper = np.array(lower), np.array(upper)
        for j, part in enumerate(strategy):
            part[h] = [at_state[j] for at_state in mixes]
    return {"strategy": strategy, "gap_bound": (upper - lower)[data["initial_state"]].sum()}


def pmvi(data, delta):
    model = model_of(data)
    horizon, states, joint_actions = model.sizes.cells
    beta = ref.pmvi_beta(states * joint_actions, horizon, model.samples.max(), delta)
    found = ref.pmvi(model, None, beta, batched_maximin)
    return {"strategy": found.strategy, "gap_bound": (found.upper - found.lower)[0] @ model.start}


def sbsm(data, delta):
    """The reference's `learn`, but with the whole search in every game."""
    model = model_of(data)
    cover = ref.log_cover(ref.FULL, model.sizes, model.samples.max(), zero_sum=False)
    found = ref.sbsm(model, ref.general_sum_bonus(cover, delta), search=fast_search)
    return {"strategy": found.strategy, "gap_bound": found.surrogate}


SOUND = {
    "hoeffding": ("learn_zero_sum", hoeffding),
    "exact_intervals": ("learn_zero_sum", exact_intervals),
    "randomised": ("learn_zero_sum", randomised),
    "iterative": ("learn_zero_sum", iterative),
    "overcautious": ("learn_zero_sum", overcautious),
    "interval_regret": ("learn", interval_regret),
    "sbmm": ("learn_zero_sum", reference.learn_zero_sum),
    "pmvi": ("learn_zero_sum", pmvi),
    "sbsm": ("learn", sbsm),
    "sbsm_pure_first": ("learn", reference.learn),
}

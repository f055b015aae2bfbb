"""Jobs that both today's code and 0.1.0 can run. `python jobs.py NAME` prints one's CPU seconds."""

import sys
import time
import timeit
from functools import partial

import numpy as np

import nashcheck
import reference_impl as ref
from nashcheck.bonuses import ball_bonus, grid_bonus, smaller_of, tight_point_wise_bonus


def long_log(horizon, rewards=("reward",), episodes=200):
    """Uniform play of a random game with 3 states and 2 × 2 actions, and coin flips for rewards."""
    rng = np.random.default_rng(0)
    transitions, means = rng.dirichlet(np.ones(3), (3, 2, 2)), rng.random((len(rewards), 3, 2, 2))
    first, second = rng.integers(2, size=(2, horizon, episodes))
    states = np.zeros((horizon + 1, episodes), dtype=int)
    for h in range(horizon):
        states[h + 1] = rng.multinomial(1, transitions[states[h], first[h], second[h]]).argmax(-1)
    columns = {
        "step": np.repeat(np.arange(horizon), episodes),
        "state": states[:-1],
        "action_1": first,
        "action_2": second,
        "next_state": states[1:],
        **dict(zip(rewards, rng.binomial(1, means[:, states[:-1], first, second]), strict=True)),
    }
    return {name: column.ravel() for name, column in columns.items()}


def certify(strategy):
    if strategy == "fitted":
        strategy = [np.full((800, 3, 2), 0.5)] * 2
    return partial(nashcheck.certify, long_log(800), strategy)


def solve(horizon):
    return partial(nashcheck.solve, long_log(int(horizon), ("reward_1", "reward_2")))


def small_model():
    rng = np.random.default_rng(0)
    game = ref.zero_sum_game(rng.random((3, 3, 3, 3)), rng.dirichlet(np.ones(3), (3, 3, 3, 3)))
    return ref.estimate(ref.sample_dataset(game, ref.uniform_distribution(game.sizes), 1e9, rng))


def surrogate():
    model = small_model()
    bonus = smaller_of(grid_bonus(0.025), tight_point_wise_bonus(0.025))
    return partial(ref.surrogate, model, ref.uniform_strategy(model.sizes), bonus)


def sbmm():
    return partial(ref.sbmm, small_model(), ball_bonus(0.05), solver=nashcheck.batched_maximin)


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    timer = timeit.Timer(globals()[name](*arguments), timer=time.process_time)
    print(min(timer.repeat(1 if arguments else 300, 1)))

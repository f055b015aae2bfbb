"""The default interval against the population's true Gap. NASHCHECK_LOGS sets how many logs."""

import os
from dataclasses import dataclass

import numpy as np
import pytest

import reference_impl as ref
from nashcheck import certify, solve

LOGS = int(os.environ.get("NASHCHECK_LOGS", "30"))
DELTA = 0.05


@dataclass
class World:
    """Rewards are `low` or `high`. The last successor ends the episode."""

    sizes: ref.Sizes
    wins: np.ndarray
    transitions: np.ndarray
    start: np.ndarray
    behaviour: np.ndarray
    low: float
    high: float


def random_world(rng):
    players = rng.choice([2, 2, 3, 4])
    actions = tuple(rng.integers(2, 4 if players == 2 else 3, players).tolist())
    sizes = ref.Sizes(int(rng.integers(1, 4)), int(rng.integers(1, 4)), actions)
    columns = 1 if players == 2 and rng.random() < 0.6 else players
    wins = rng.beta(*[rng.choice([0.1, 1, 30])] * 2, (*sizes.cells, columns))
    weights = rng.gamma(rng.choice([0.2, 2]), size=(*sizes.cells, sizes.states + 1)) + 1e-9
    weights[..., -1] *= rng.choice([0, 0.5])
    start = rng.dirichlet([1] * sizes.states) if rng.random() < 0.5 else np.eye(sizes.states)[0]
    low, high = [(0, 1), (1, 2), (-3, -1), (-5, 10)][rng.integers(4)]
    behaviour = rng.dirichlet([rng.choice([0.7, 10])] * sizes.joint_actions, sizes.cells[:2])
    return World(sizes, wins, weights / weights.sum(-1, keepdims=True), start, behaviour, low, high)


def draw_log(world, rng):
    """Whole trajectories, or independent tuples at each step, from skewed play."""
    sizes, rounds, tuples = world.sizes, int(10 ** rng.uniform(3, 7)), rng.random() < 0.5
    present, rows = rng.multinomial(rounds, world.start), []
    for h in range(sizes.horizon):
        moves = rng.multinomial(rng.multinomial(present, world.behaviour[h]), world.transitions[h])
        rows += [(h, *place, moves[tuple(place)]) for place in np.argwhere(moves)]
        anywhere = rng.multinomial(rounds, [1 / sizes.states] * sizes.states)
        present = anywhere if tuples else moves.sum((0, 1))[:-1]
    step, state, joint, ahead, count = np.transpose(rows)
    outcomes = np.array(list(np.ndindex(*[2] * world.wins.shape[-1])))
    wins = world.wins[step, state, joint][:, None]
    counts = rng.multinomial(count, np.where(outcomes, wins, 1 - wins).prod(-1))
    row, outcome = np.nonzero(counts)
    log = {"step": step[row], "state": state[row], "count": counts[row, outcome]}
    log["next_state"] = np.where(ahead < sizes.states, ahead, np.nan)[row]
    for j, own in enumerate(np.unravel_index(joint[row], sizes.actions), 1):
        log[f"action_{j}"] = own
    paid = np.where(outcomes[outcome], world.high, world.low).T
    names = ["reward"] if len(paid) == 1 else [f"reward_{j + 1}" for j in range(len(paid))]
    return log | dict(zip(names, paid, strict=True))


def true_gains(world, result):
    """By backward induction in the user's units, over the steps and actions that are covered."""
    sizes, states = world.sizes, list(map(int, result.states))
    rewards = world.low + (world.high - world.low) * world.wins
    rewards = np.concatenate([rewards, -rewards], -1) if rewards.shape[-1] == 1 else rewards
    own, best = np.zeros((2, sizes.states + 1, sizes.players))
    for h in reversed(range(result.horizon)):
        q_own, q_best = (rewards[h] + world.transitions[h] @ value for value in (own, best))
        for s in range(sizes.states):
            mixes = [np.zeros(count) for count in sizes.actions]
            for mix, labels, part in zip(mixes, result.actions, result.strategy, strict=True):
                known = part[h, states.index(s)] if s in states else 1 / len(labels)
                mix[list(map(int, labels))] = known
            if result.method == "observed":
                joint = world.behaviour[h, s].reshape(sizes.actions)
                mixes = [
                    np.moveaxis(joint, j, 0).reshape(count, -1).sum(1)
                    for j, count in enumerate(sizes.actions)
                ]
            own[s] = ref.joint(mixes) @ q_own[s]
            for j, labels in enumerate(result.actions):
                plays = (ref.deviate(mixes, j, np.eye(len(mixes[j]))[int(a)]) for a in labels)
                best[s, j] = max(ref.joint(play) @ q_best[s, :, j] for play in [mixes, *plays])
    return world.start @ (best - own)[:-1]


@pytest.mark.slow
def test_the_interval_holds_the_true_gap():
    misses, useful, above_zero = 0, 0, 0
    for seed in range(LOGS):
        rng = np.random.default_rng(seed)
        world = random_world(rng)
        log, options = draw_log(world, rng), {"reward_range": (world.low, world.high)}
        if rng.random() < 0.3:
            options |= {"horizon": world.sizes.horizon, "state_labels": range(world.sizes.states)}
            options["action_labels"] = [range(count) for count in world.sizes.actions]
        strategy = ["solve", "observed", "uniform"][seed % 3]
        result = solve(log, **options) if strategy == "solve" else certify(log, strategy, **options)
        found, gains = result.certificate, true_gains(world, result)
        lower, upper = np.transpose([*found.by_player, [found.gap_lower, found.gap_upper]])
        truth = np.append(gains, gains.sum())
        misses += not np.all((lower - 1e-9 <= truth) & (truth <= upper + 1e-9))
        useful += not found.vacuous
        above_zero += found.gap_lower > 0
    print(f"{LOGS} logs: {misses} missed, {useful} non-vacuous, {above_zero} with a lower end")
    assert misses <= DELTA * LOGS
    assert useful > LOGS / 2
    assert above_zero > LOGS / 4


def one_shot_log(counts, rewards):
    """From tables [state, first action, second action]."""
    state, first, second = np.indices(counts.shape).reshape(3, -1)
    log = {
        "action_1": first,
        "action_2": second,
        "reward": rewards.ravel(),
        "count": counts.ravel(),
    }
    return log | ({"state": state} if len(counts) > 1 else {})


def gap_of_uniform_play(payoffs):
    return payoffs.mean(-1).max(-1) - payoffs.mean(-2).min(-1)


def win_rates(rng):
    """A close tournament, as a table of each pairing's share of wins."""
    chances, games = rng.uniform(0.47, 0.53, (1, 3, 3)), rng.integers(50, 5000, (1, 3, 3))
    log = one_shot_log(games, rng.binomial(games, chances) / games)
    return log, "uniform", gap_of_uniform_play(chances[0])


def observed_play(rng):
    """Sure payoffs, so that only the frequencies are in doubt. Half of the time they are Nash."""
    first, second = (0.5, 0.5) if rng.random() < 0.5 else rng.uniform(0.3, 0.7, 2)
    behaviour = np.outer([first, 1 - first], [second, 1 - second])
    counts = rng.multinomial(int(10 ** rng.uniform(3, 6)), behaviour.ravel()).reshape(1, 2, 2)
    return one_shot_log(counts, np.eye(2)[None]), "observed", abs(first - 0.5) + abs(second - 0.5)


def first_states(rng):
    """Sure payoffs, and states in which uniform play loses all that it can, or nothing."""
    states = rng.integers(2, 5)
    start = rng.dirichlet([1] * states)
    payoffs = np.zeros((states, 2, 2))
    payoffs[::2, 0] = 1
    counts = rng.multinomial(int(10 ** rng.uniform(4, 7)), np.repeat(start / 4, 4))
    log = one_shot_log(counts.reshape(states, 2, 2), payoffs)
    return log, "uniform", start @ gap_of_uniform_play(payoffs)


@pytest.mark.slow
@pytest.mark.parametrize("draw", [win_rates, observed_play, first_states])
def test_the_interval_covers_the_population(draw):
    misses, widths = 0, []
    for seed in range(LOGS):
        log, strategy, truth = draw(np.random.default_rng(seed))
        found = certify(log, strategy, target=1).certificate
        misses += not found.gap_lower - 1e-9 <= truth <= found.gap_upper + 1e-9
        widths.append(found.gap_upper - found.gap_lower)
    print(f"{LOGS} logs of {draw.__name__}: {misses} missed, median width {np.median(widths):.3f}")
    assert misses <= DELTA * LOGS
    assert np.median(widths) < 0.2

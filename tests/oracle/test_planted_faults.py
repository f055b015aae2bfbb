"""Faulty implementations fail at default settings. `--oracle-seeds 10` sweeps ten seeds."""

import pytest

from nashcheck.mistakes import MISTAKES
from nashcheck.oracle.cases import cases_of, designed_cases
from nashcheck.oracle.examination import Settings, checks_of
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import COMPARED
from nashcheck.oracle.request import Answers
from nashcheck.oracle.requirements import judge

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

COEFFICIENT = "unilateral_coefficient"

# Each is an op, a piece of examples/plain_implementation.py, and what takes its place.
FAULTS = {
    "values-from-state-0": ("gap", 'value[game["initial_state"]]', "value[0]"),
    "last-step-lost": ("gap", "range(len(rewards))", "range(max(len(rewards) - 1, 1))"),
    "steps-forwards": ("gap", "reversed(range(len(rewards)))", "range(len(rewards))"),
    "discounted": ("gap", '"][h] @ value', '"][h] @ value * 0.99999'),
    "gap-rounded": ("gap", "sum(best) - sum(values),", "round(sum(best) - sum(values), 5),"),
    "third-player-is-second": ("gap", "own, j) for j", "own, min(j, 1)) for j"),
    "eight-actions-at-most": ("gap", "for own in pure]", "for own in pure[:8]]"),
    "support-only": ("gap", "for own in pure]", "for own in pure[mixes[deviator] > 0]]"),
    "dust": (COEFFICIENT, "if need > 0", "if need > 1e-15"),
    "epsilon-divisor": (COEFFICIENT, "need / held if", "need / (held + 1e-15) if"),
    "huge-for-infinite": (COEFFICIENT, "else math.inf", "else 1e300"),
    "infinite-for-huge": (COEFFICIENT, "if held > 0 else", "if held > 1e-14 else"),
    "zero-over-zero": (COEFFICIENT, "if need > 0", "if need >= 0"),
    "no-steering": (COEFFICIENT, "being_there, j)", "being_there, None)"),
    "two-deviators-at-most": (COEFFICIENT, "[:2], len(strategy))", "[:2], 2)"),
    "four-steps-at-most": (COEFFICIENT, "*distribution.shape[:2]", "*distribution[:4].shape[:2]"),
    "int32-counts": ("evaluate", ".sum(-1).astype(float)", ".sum(-1).astype(np.int32)"),
    "uint32-counts": ("evaluate", ".sum(-1).astype(float)", ".sum(-1).astype(np.uint32)"),
    "whole-reward-sums": ("evaluate", '= data["reward_sums"] /', '= data["reward_sums"] // 1 /'),
    "n-of-first-step": ("evaluate", "/ samples.min()", "/ samples[0]"),
    "n-of-last-step": ("evaluate", "/ samples.min()", "/ samples[-1]"),
    "mean-n-in-iota": ("evaluate", "samples.max()", "samples.mean()"),
    "n-plus-one": ("evaluate", "/ samples.min()", "/ (samples.min() + 1)"),
    "n-not-floored": ("evaluate", "-1).sum(1), 1)", "-1).sum(1), 1e-9)"),
    "iota-16-is-15": ("evaluate", "16 * len", "15 * len"),
    "default-scale": ("evaluate", '"scale", 1.0', '"scale", 0.0'),
    "scale-capped": ("evaluate", 'bonus.get("scale", 1.0)', 'min(bonus.get("scale", 1.0), 1)'),
    "log-cover-or-1": ("evaluate", 'bonus["log_cover"] *', '(bonus["log_cover"] or 1) *'),
    "once-seen-no-bonus": ("evaluate", "(self.counts > 0) /", "(self.counts > 1) /"),
    "upper-unclipped": ("evaluate", "min(max(best, 0), self.horizon - h)", "max(best, 0)"),
    "two-players-are-zero-sum": ("best_response", "zero_sum=False", "len(self.actions) == 2"),
    "unseen-worth-1": ("best_response", "(sign > 0) * self.horizon *", "(sign > 0) *"),
    "last-player-stays": ("best_response", "j if deviate else", "j if deviate and j < 2 else"),
    "bonus-of-undeviated": ("best_response", "norm(play *", "norm(plays(strategy, h, s)[0] *"),
    "surrogate-at-state-0": ("surrogate", '0, data["initial_state"]]', "0, 0]"),
    "largest-gain": ("surrogate", '"]].sum()', '"]].max()'),
    "no-deviation": ("surrogate", "+1, deviate=True) -", "+1) -"),
    "surrogate-capped": ("surrogate", '"]].sum()', '"]].sum().clip(0, game.horizon)'),
    "gains-capped": ("surrogate", '"]].sum()', '"]].clip(0, 1).sum()'),
    "next-candidate": ("sbsm", "np.argmin(scores)]", "np.argmin(scores) - 1]"),
    "rounded-race": ("sbsm", "np.argmin(scores)", "np.argmin(np.round(scores, 3))"),
    "128-candidates": ("sbsm", "for one in candidates]", "for one in candidates[:128]]"),
    "chosen-without-bonus": (
        "sbsm",
        "np.argmin(scores)",
        'np.argmin([self.surrogate(data, one, bonus | {"scale": 0})["surrogate"] '
        "for one in candidates])",
    ),
    "not-normalised": ("maximin", "max(np.ptp(payoffs), weights.max()) or 1.0", "1.0"),
    "constant-game": (
        "maximin",
        "mix, earned(mix)",
        "mix, earned(mix) if q.any() else payoffs.max()",
    ),
    "loose-solver": ("maximin", "1e-14", "1e-4"),
    "rounded-mix": ("maximin", '{"mix": mix,', '{"mix": mix.round(4) / mix.round(4).sum(),'),
    "mix-sums-to-less": ("maximin", '{"mix": mix,', '{"mix": 0.9999 * mix,'),
    "sorted-mix": ("maximin", '{"mix": mix,', '{"mix": np.sort(mix),'),
    "lower-weights-for-nu": ("sbmm", "high[1][s].T)", "high[1][s].reshape(high[1][s].T.shape))"),
    "upper-from-lower": ("sbmm", "stages(h, upper[h + 1]", "stages(h, lower[h + 1]"),
    "constant-lost": ("sbmm", " + sign * constant, weights", ", weights"),
    "q-clipped-first": (
        "sbmm",
        "game.q(h, slice(None), 0, ahead, sign) +",
        "game.q(h, slice(None), 0, ahead, sign).clip(0, game.horizon - h) +",
    ),
    "nu-of-lower-game": (
        "sbmm",
        "                lower[h, s], upper",
        "                strategy[1][h, s] = solve_stage(-low[0][s].T, low[1][s].T)[0]\n"
        "                lower[h, s], upper",
    ),
    "one-wrong-state": (
        "sbmm",
        '        return {"strategy": strategy,',
        '        strategy[1][-1, -1] = strategy[1][-1, 0]\n        return {"strategy": strategy,',
    ),
    "tiny-ridge": ("pmvi", "+ np.eye(phi.shape[1])", "+ 1e-6 * np.eye(phi.shape[1])"),
    "pooled-steps": ("pmvi", "game.counts[h].ravel()", "game.counts.mean(0).ravel()"),
    "penalty-of-gram": ("pmvi", "np.linalg.solve(gram, phi.T).T", "phi / np.diag(gram)"),
    "fit-clipped-first": ("pmvi", "(fit + sign", "(fit.clip(0, game.horizon - h) + sign"),
    "clipped-to-h": ("pmvi", ".clip(0, game.horizon - h)", ".clip(0, game.horizon)"),
    "features-of-state-0": (
        "pmvi",
        "features.reshape(-1,",
        "(features[:1] + 0 * features).reshape(-1,",
    ),
}


def caught(implementation, op, cases):
    """The first disagreement, if any: what `examine` finds, without the other checks' cost."""
    ask = Answers(Peer(implementation))
    checks = [check for check in checks_of(op) if check in ("values", "strategy")]
    findings = (judge(check, case, ask, Settings().tolerance) for case in cases for check in checks)
    return next(filter(None, findings), None)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_the_independent_implementation_is_caught(name, plain, sweep_seed):
    op, old, new = FAULTS[name]
    finding = caught(plain(old, new), op, cases_of(op, sweep_seed))
    assert finding
    assert 'File "<string>"' not in finding.message, "the planted fault merely crashes"


@pytest.mark.parametrize("op", COMPARED)
def test_each_designed_case_catches_its_mistake_in_a_peer(op, mistaken, sweep_seed):
    cases = designed_cases(op, sweep_seed)
    assert [one.name for one in cases if not caught(mistaken(one.exposes), op, [one])] == []


def test_every_known_mistake_is_caught(mistaken, sweep_seed):
    shown = {case.exposes for op in COMPARED for case in designed_cases(op, sweep_seed)}
    others = [m for m in MISTAKES if m not in shown]
    missed = [
        mistake.name
        for mistake in others
        if not any(caught(mistaken(mistake), op, cases_of(op, sweep_seed)) for op in COMPARED)
    ]
    assert missed == []

"""Sound learners pass, and faulty ones fail. NASHCHECK_ORACLE_SEEDS=10 sweeps ten seeds."""

import json
import shlex
from types import SimpleNamespace

import numpy as np
import pytest

import reference_impl as ref
from nashcheck.checking.sampling import FALSE_ALARM_BUDGET, FALSE_ALARM_PER_CHECK
from nashcheck.checking.scenarios import noiseless_model
from nashcheck.oracle import parametrize_with_checks
from nashcheck.oracle.examination import Settings, examine
from nashcheck.oracle.host import load
from nashcheck.oracle.peers import Peer
from nashcheck.oracle.promises import PROMISES, settings
from nashcheck.oracle.promises.trials import Promise
from nashcheck.oracle.protocol import LEARNERS, Fault
from nashcheck.oracle.runner import run_checks
from tests.oracle.faulty_learners import FAULTY, sound
from tests.oracle.sound_learners import SOUND


def examined(op, learner, seed=0, **options):
    return examine(Peer(SimpleNamespace(**{op: learner})), op, Settings(seed, **options))


def failing(result):
    return [check.name for check in result.faults]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_learner_passes(name, sweep_seed):
    result = examined(*SOUND[name], sweep_seed)
    assert result.status == "passed", result.witness
    skipped = [check.name for check in result.checks if check.status == "skipped"]
    assert skipped == ["bound"] * (name == "iterative")


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_learner_fails_the_promise_that_it_breaks(name, sweep_seed):
    op, learner, checks = FAULTY[name]
    result = examined(op, learner, sweep_seed)
    assert checks & set(failing(result))
    assert all(one.status == "failed" for one in result.faults), "the learner merely crashes"


def test_quantecon_without_pessimism_converges_and_fails_coverage_alone(examples, sweep_seed):
    pytest.importorskip("quantecon")
    learner = load(f"{examples / 'quantecon_learner.py'}:learn_zero_sum")
    assert failing(examined("learn_zero_sum", learner, sweep_seed)) == ["coverage"]


@pytest.mark.parametrize("check", ["convergence", "rate", "coverage", "relabelling"])
def test_the_data_cover_an_equilibrium_wherever_the_gap_must_vanish(check, sweep_seed):
    """In the game whose thin cells are the worst for a player, that player still has the value."""
    for case in PROMISES["learn_zero_sum"][check]:
        setting = case.recipe(np.random.default_rng(sweep_seed))
        game = ref.markov_game(**setting["game"])
        counts = 1e15 * (setting["shares"] > 0).reshape(game.sizes.cells)
        found = ref.sbmm(noiseless_model(game, counts), ref.no_bonus)
        assert game.is_zero_sum
        assert (found.upper - found.lower)[0, game.initial_state] < 1e-6, case.name


def test_every_mix_of_a_mixed_game_matters(sweep_seed):
    sizes = ref.Sizes(3, 2, (3, 3))
    game = ref.markov_game(**settings.mixed(np.random.default_rng(sweep_seed), sizes, True)["game"])
    equilibrium = ref.zero_sum_equilibrium(game)
    assert min(part.min() for part in equilibrium) > 0.1
    for player, h, s in np.ndindex(2, 3, 2):
        spoilt = [part.copy() for part in equilibrium]
        spoilt[player][h, s] = 1 / 3
        assert ref.gap(game, spoilt) > 1e-3 or (h, s) == (0, 1)


@pytest.mark.parametrize("op", PROMISES)
def test_an_ops_cases_have_their_own_names_and_keep_the_false_alarm_budget(op):
    names = [case.name for cases in PROMISES[op].values() for case in cases]
    assert len(set(names)) == len(names)
    assert len(names) * FALSE_ALARM_PER_CHECK <= FALSE_ALARM_BUDGET


@pytest.mark.parametrize(("misses", "fails"), [(4, False), (5, True)])
def test_a_case_fails_on_more_misses_than_chance_explains(misses, fails):
    """Of 60 trials at δ = 0.001, over 3 miss with probability 4.7e-7, and over 4 with 5.2e-9."""
    outcomes = iter([True, *[False] * (60 - misses), *[True] * (misses - 1)])
    case = Promise("", lambda rng: {}, lambda bench: Fault("") if next(outcomes) else None)
    assert (case.bench("learn", 0, None, None).verdict() is not None) == fails


def test_a_witness_holds_the_game_the_gap_and_a_deviation_that_gains():
    witness = examined(*FAULTY["discounts"][:2]).witness
    game = ref.markov_game(**witness.game)
    strategy = [np.array(part) for part in witness.received["strategy"]]
    player = witness.deviation.player
    deviated = list(strategy)
    deviated[player] = np.eye(witness.actions[player])[witness.deviation.actions]
    gain = (ref.values(game, deviated) - ref.values(game, strategy))[0, game.initial_state, player]
    assert witness.horizon > 1, "a discount does nothing in one step"
    assert witness.gap == pytest.approx(ref.gap(game, strategy))
    assert gain == pytest.approx(witness.deviation.gain)
    assert gain >= witness.gap / 2


def test_each_promise_can_be_waived_alone():
    op, learner, _ = FAULTY["trusts_thin_cells"]
    peer = Peer(SimpleNamespace(**{op: learner}))
    assert run_checks(peer, Settings(known={f"{op}-coverage": "no bonus"})).passed
    assert not run_checks(peer, Settings(known={f"{op}-rate": "no bonus"})).passed


def test_an_exception_on_empty_data_leaves_the_other_promises_checked():
    def fragile(data, delta):
        assert data["next_counts"].any()
        return sound(data, delta)["strategy"]

    result = examined("learn_zero_sum", fragile)
    assert [check.status for check in result.checks] == ["error", *["passed"] * 4, "skipped"]
    assert result.witness.case == "no data"


def test_a_plain_function_is_checked_plotted_and_replayed(cli, tmp_path, pytestconfig):
    source = f"""
import sys
sys.path.append({str(pytestconfig.rootpath)!r})
from tests.oracle.faulty_learners import sound
def learn_zero_sum(data, delta):
    return sound(data, delta, constant=0)["strategy"]
"""
    (tmp_path / "mine.py").write_text(source)
    run = cli("check", "--seed", "3", "mine:learn_zero_sum")
    assert run.exit_code == 1
    assert "learn_zero_sum-coverage: the true Gap is" in run.stdout
    report = json.loads((tmp_path / "nashcheck-out/check.json").read_bytes())
    (result,) = (one for one in report["operations"] if one["curves"])
    steady, stuck = result["curves"]
    assert steady["gaps"][-1] < 1e-5
    assert stuck["reference"][-1] < 1e-4
    assert (tmp_path / "nashcheck-out/check.html").read_text(encoding="utf-8").count("<svg") == 2

    replay = shlex.split(run.stdout.partition("Replay: ")[2].splitlines()[0])[1:]
    assert cli(*replay).exit_code == 1
    again = json.loads((tmp_path / "nashcheck-out/replay/witness-learn_zero_sum.json").read_bytes())
    assert again["args"] == result["witness"]["args"]
    (tmp_path / "mine.py").write_text(source.replace("constant=0", "constant=1.0"))
    assert cli(*replay).exit_code == 0


def learn(data, delta):
    return ref.uniform_strategy(ref.from_counts(**data).sizes)


@parametrize_with_checks([learn])
def test_a_plain_function_is_the_op_that_it_is_named_for(implementation, check):
    outcome = pytest.fail if check.op == "learn" else pytest.skip
    with pytest.raises(outcome.Exception, match=r"learn-convergence|has no"):
        check(implementation)


def test_a_function_of_another_name_is_either_learner():
    assert Peer(lambda data, delta: None).hello().operations == list(LEARNERS)

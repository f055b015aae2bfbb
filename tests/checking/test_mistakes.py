"""A mistake is made wherever its target is called, for the length of its block and no longer."""

import runpy
from functools import cache

import pytest

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import Claim, at_most, exact
from nashcheck.checking.controls import Mistake, NeverRan
from nashcheck.reproducibility import Profile

BOTH_GAIN_ONE = ref.one_shot_game([[[0, 0], [0, 1]], [[1, 0], [1, 1]]])
FIRST_ACTIONS = ref.pure_strategy(BOTH_GAIN_ONE.sizes, [0, 0])
LARGEST_GAIN = mistakes.truth.gap_is_largest_gain


def doubled(target):
    return Mistake(
        "twice the value", target, lambda true, *given, **named: 2 * true(*given, **named)
    )


def test_no_other_name_for_the_target_escapes():
    def through_a_default(score=ref.gap):
        return score(BOTH_GAIN_ONE, FIRST_ACTIONS)

    with LARGEST_GAIN.applied():
        assert through_a_default() == 1
    assert through_a_default() == 2


def test_a_module_first_imported_in_the_block_is_sound_after_it(tmp_path):
    (tmp_path / "late.py").write_text("from reference_impl import gap as score")
    with LARGEST_GAIN.applied():
        score = runpy.run_path(tmp_path / "late.py")["score"]
        assert score(BOTH_GAIN_ONE, FIRST_ACTIONS) == 1
    assert score(BOTH_GAIN_ONE, FIRST_ACTIONS) == 2


def test_closures_defaults_nesting_and_errors():
    offset = 100

    def total(first, second=10, *, third=1):
        return offset + first + second + third

    with doubled(total).applied(), doubled(total).applied():
        assert total(0) == 4 * 111
        assert total(first=0, third=2) == 4 * 112
    with pytest.raises(TypeError), doubled(total).applied():
        total()
    assert total(0) == 111


def test_a_generator_can_be_mistaken():
    def steps(horizon):
        yield from range(horizon)

    with Mistake("one step short", steps, lambda true, horizon: true(horizon - 1)).applied():
        assert list(steps(3)) == [0, 1]


def test_a_cached_function_is_refused_as_it_would_remember_the_mistake():
    with pytest.raises(TypeError, match="plain Python function"):
        doubled(cache(abs))


def test_a_mistake_that_never_ran_is_an_error_and_is_no_control():
    with pytest.raises(NeverRan, match="nothing called gap"), LARGEST_GAIN.applied():
        pass

    @exact(Claim(id="demo", statement="For tests."), controls=[LARGEST_GAIN])
    def check():
        yield at_most(1, 2)

    evidence = check.run(Profile.QUICK, 0)
    assert evidence.status == "vacuous"
    assert "nothing called gap" in evidence.message

"""Two conjectures, of which the second is false. Run: nashcheck verify --suite conjecture.py"""

import reference_impl as ref
from nashcheck.checking import Claim, at_most, control, generated
from nashcheck.checking.cases import cases
from nashcheck.generators import games

COEFFICIENT = Claim(
    id="my-coefficient",
    statement="The unilateral coefficient is at least the largest action count.",
    maths=r"C(\pi) \ge \max_j A_j",
)

UNIFORM = Claim(id="my-uniform", statement="Uniform play has a Gap of at most H/2.")


@generated(COEFFICIENT, case=cases())
def test_coefficient(case):
    coefficient = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    yield at_most(max(case.sizes.actions), coefficient)
    yield control("the sum of the counts", at_most(sum(case.sizes.actions), coefficient))


@generated(UNIFORM, game=games())
def test_uniform_play(game):
    gap = ref.gap(game, ref.uniform_strategy(game.sizes))
    yield at_most(gap, game.sizes.horizon / 2, live=max(game.sizes.actions) > 1)
    yield control("a Gap of at most H/10", at_most(gap, game.sizes.horizon / 10))

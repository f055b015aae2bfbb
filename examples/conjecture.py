"""Two conjectures, of which the second is false. Run: nashcheck verify --suite conjecture.py"""

import reference_impl as ref
from nashcheck.checking import Claim, at_most, generated, wrong
from nashcheck.checking.cases import cases
from nashcheck.generators import games

COEFFICIENT = Claim(
    id="my-coefficient",
    statement="The unilateral coefficient is at least the largest action count.",
    maths=r"C(\pi) \ge \max_j A_j",
)

UNIFORM = Claim(id="my-uniform", statement="Uniform play has a Gap of at most H/2.")


@generated(COEFFICIENT, case=cases(), controls=[wrong("the sum of the counts", combine=sum)])
def test_coefficient(case, combine=max):
    coefficient = ref.unilateral_coefficient(case.game, case.strategy, case.distribution)
    yield at_most(combine(case.sizes.actions), coefficient)


@generated(UNIFORM, game=games(), controls=[wrong("a Gap of at most H/10", share=0.1)])
def test_uniform_play(game, share=0.5):
    gap = ref.gap(game, ref.uniform_strategy(game.sizes))
    yield at_most(gap, share * game.sizes.horizon, live=max(game.sizes.actions) > 1)

"""The distribution d_D of the samples' states and actions, and the law of the counts."""

from nashcheck.proving import (
    All,
    Min,
    Sampling,
    Sum,
    Theorem,
    defined,
    have,
    named,
    sqrt,
    step,
    suppose,
    symbol,
    unfold,
    variables,
    where,
)
from nashcheck.proving.known import exp, kronecker
from nashcheck.proving.lemmas import extremes, indicator, root_of_square, times

from .games import State, Step, h, s
from .mixes import Action, a
from .samples import action, count_is, data, fails, i, in_cell, is_likelier, n, state, visits
from .worlds import World, entry


@symbol("d_D", Step, State, Action)
def data_law(world: World, h: int, s: int, a: int) -> float:
    """The probability of this cell under the data distribution."""
    return entry(world.distribution, h, s, a)


law = data_law(h, s, a)
has_law = named("d_D is a distribution", All([h, s, a], (law >= 0) & (Sum([s, a], law) == 1)))
law_is_a_law = suppose(has_law)

as_drawn = Sampling(data, "tuples", laws={(state == s) & (action == a): law})
iid = named("the samples are i.i.d. from d_D", as_drawn.hypothesis)
"""The samples are independent, and each one's state and action are drawn from d_D."""

_least = Min([h, s, a], where(law > 0, law, 1))


@defined("p_min", [], _least)
def _p_min(world: World) -> float:
    """The least positive probability of a cell under the data distribution."""
    return float(world.distribution[world.distribution > 0].min())


p_min = _p_min()
p_min_is_least = have(
    (p_min > 0) & ((law == 0) | (p_min <= law)), unfold(p_min), extremes(_least), law_is_a_law
)

[slack] = variables("slack")


def chernoff() -> Theorem:
    """Derive Chernoff's bound on a count, which adds up n independent indicators of its cell."""
    chance = as_drawn.mean(in_cell)
    [one_state], [one_action] = chance.bound, chance.parts[0].bound
    anywhere = data_law(h, one_state, one_action) * indicator(one_state == s)
    is_mean = have(
        chance == law,
        kronecker(one_action, a, anywhere).summed(one_state),
        kronecker(one_state, s, data_law(h, one_state, a)),
    )

    exponent = slack**2 * n * law / 2
    mean = Sum(i, chance)
    radius = sqrt(2 * mean * exponent)
    is_near = mean - Sum(i, in_cell) <= radius
    square = times(slack**2 * n * law, is_mean.summed(i))
    is_radius = have(
        radius == slack * n * law,
        [square, root_of_square(u=slack * n * law, v=1)],
        have(slack * n * law >= 0, suppose(slack >= 0), law_is_a_law),
    )
    enough = visits >= (1 - slack) * n * law
    follows = have(enough, suppose(is_near), is_radius, is_mean.summed(i), count_is)
    rare = as_drawn.chernoff(in_cell, exponent).provided(suppose(iid))
    bound = have(fails(enough) <= 1 / exp(exponent), rare, is_likelier(is_near, follows))
    return step(
        r"By Chernoff's bound, a count falls short of its mean $\mu$ by a fraction $\epsilon$ with"
        r" probability at most $e^{-\epsilon^2 \mu/2}$.",
        bound.discharge(slack >= 0),
    )

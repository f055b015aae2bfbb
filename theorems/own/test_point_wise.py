"""The tight point-wise bonuses cover the error of every cell.

The box bonus is the one for SBMM, and the other is for Algorithms 2 to 4. docs/bonuses.md has their
formulas.
"""

import numpy as np

import reference_impl as ref
from nashcheck import bonuses
from nashcheck.checking import monte_carlo
from nashcheck.checking.cases import DELTA
from nashcheck.checking.events import play_excess
from nashcheck.papers.cui_du.instances import coin_game
from nashcheck.proving import All, have, implies, proof, sqrt, statement, suppose, variant
from nashcheck.proving.lemmas import times

from ..notation.any_bonus import (
    box,
    certifies,
    covers_every_reply,
    covers_everything,
    encloses_sbmm,
    point_wise,
    sbmm_backups,
    span,
)
from ..notation.estimates import cell_error, delta, setting
from ..notation.games import pi, zero_sum
from ..notation.mixes import J, a, mixes_are_laws, p, reply, x
from ..notation.samples import fails, independent, visits
from ..notation.sharp_bonuses import (
    box_is,
    cell_roots,
    episodes,
    hoeffding_event,
    is_from_later_data,
    point_wise_is,
    radius,
    tests,
)
from ..notation.worlds import WORLDS
from .coin_flips import bonus_covers, plays_of, skewed_data, true_values
from .mistakes import without_span
from .union_bounds import (
    every_test_holds,
    every_value_follows,
    in_every_place_of,
    looks_ahead,
    sbmm_follows,
)

# With probability 1 − δ the box bonus covers SBMM's errors, so that its values enclose its
# guarantees. With the same probability the other bonus covers every error, and certifies every π.
point_wise_is_valid = statement(
    "nc-point-wise",
    implies(zero_sum & independent, fails(covers_every_reply(box) & encloses_sbmm(box)) <= delta)
    & implies(
        episodes, fails(covers_everything(point_wise) & All(pi, certifies(point_wise))) <= delta
    ),
    [*setting],
)


def box_part():
    """Derive the claim about the box bonus: one interval for each cell, averaged under any mix."""
    pairs = []
    for one in sbmm_backups(box):
        error = one.sign * cell_error(1, one.ahead)
        given = independent, is_from_later_data(one.ahead)
        event, likely = hoeffding_event(error, 1 / visits, span(one.ahead), 2 * J, *given)
        pairs.append((event, likely.provided(looks_ahead(box, one.ahead))))
    event, likely = in_every_place_of([a], pairs, 2 * J)
    sides = [
        have(
            one.covers(x),
            times(p(x, a), have(cell, suppose(event)), mixes_are_laws).summed(a),
            box_is(j=1, below=one.below, above=one.above),
        )(x=reply(x, replier))
        for one, (cell, _), replier in zip(sbmm_backups(box), pairs, (2, 1), strict=True)
    ]
    both = have(sides[0].formula & sides[1].formula, sides)
    follows = sbmm_follows(box, box_is, event, both)
    goal = fails(covers_every_reply(box) & encloses_sbmm(box)) <= delta
    return have(goal, likely, follows).discharge(zero_sum, independent)


@proof(
    point_wise_is_valid,
    WORLDS,
    controls=[
        variant(
            "the box on whole trajectories",
            implies(zero_sum & episodes, fails(encloses_sbmm(box)) <= delta),
        )
    ],
)
def test_point_wise_bonuses_cover_every_cell():
    """With probability 1 − δ, each tight point-wise bonus covers the error of every strategy.

    The proof is Hoeffding's inequality in each cell. The box bonus needs it at SBMM's own next
    values. The other needs it for each reward and set of next states, which gives every next value.
    """
    event, likely = every_test_holds(a, lambda miss: miss, 1 / visits, lambda zero: zero)
    size = radius(tests * J) / 2

    def tested(miss):
        cell = have(miss <= size * sqrt(1 / visits), suppose(event))
        return times(p(x, a), cell, mixes_are_laws).summed(a)

    follows = every_value_follows(point_wise, point_wise_is, event, size * cell_roots, tested)
    goal = fails(covers_everything(point_wise) & All(pi, certifies(point_wise))) <= delta
    return [box_part(), have(goal, likely, follows).discharge(episodes)]


# Its check


@monte_carlo("nc-point-wise", controls=[without_span(bonuses.box_bonus)])
def test_point_wise_covers_every_cell(run):
    """With probability 1 − δ, each tight point-wise bonus covers the error of every cell.

    So it covers every strategy. Both SBMM's box bonus and Algorithm 4's bonus are checked.
    """
    for game in coin_game((4, 4)), coin_game((2, 2), horizon=6):
        model = skewed_data(game, run)
        rows = np.arange(game.sizes.actions[0])
        choices = np.tile(rows.reshape(-1, 1, 1, 1), game.sizes.cells[:2])
        plays = plays_of(game, ref.pure_strategy(game.sizes, [choices, 0]), deviator=1)
        for bonus in bonuses.box_bonus(DELTA), bonuses.tight_point_wise_bonus(DELTA):
            yield from bonus_covers(
                play_excess(game, model, bonus, plays, true_values(game)).max(0)
            )

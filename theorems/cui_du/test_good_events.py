"""The good events are likely: the bonus covers the estimation error of the whole class at once.

Lemma 6's event G is about each mix of the class against each pure reply. Lemma 19's is about the
members themselves, and G+ adds their pure deviations. N is the class's covering number.
"""

import itertools
import math
from functools import partial

import numpy as np
from hypothesis import strategies as st

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, control, exact, generated, monte_carlo, rarely_above
from nashcheck.checking.cases import DELTA, cases
from nashcheck.checking.scenarios import noiseless_model
from nashcheck.generators import sample_sizes
from nashcheck.papers.cui_du.events import Averages, general_sum_excess, zero_sum_excess
from nashcheck.papers.cui_du.instances import ZERO_SUM_GAMES, coin_game, redrawn
from nashcheck.proving import (
    All,
    between,
    have,
    implies,
    proof,
    statement,
    step,
    substitute,
    suppose,
    variant,
    where,
)
from nashcheck.proving.known import exp, log
from nashcheck.proving.lemmas import scaling, times, u, v, w
from nashcheck.solvers import batched_maximin
from reference_impl.guarantees import width_of
from reference_impl.strategies import at_step

from ..notation.algorithms import (
    G,
    G_marl,
    G_plus,
    G_plus_narrows,
    G_plus_widens,
    G_widens,
    best_upper,
    best_upper_range,
    lower,
    lower_range,
    sbmm_lower,
    sbmm_lower_range,
    sbmm_upper,
    sbmm_upper_range,
    upper,
    upper_range,
)
from ..notation.concentration import tau, within_radius
from ..notation.covering import distance, eps_cover, is_net, swaps_keep_distance, with_net
from ..notation.estimates import (
    L,
    allowed,
    constants,
    covers,
    delta,
    general_sum,
    is_fraction,
    kappa,
    member,
    members_are_allowed,
    setting,
    theta,
    union_size,
)
from ..notation.games import H, P, S, h, here, pi, s, t, two_players, zero_sum
from ..notation.mixes import E, J, a, c, j, k, m, pure, reply, x, y
from ..notation.samples import P_hat, fails, is_likelier, is_played
from ..notation.state_sets import contains, corner, corners, counting, in_corner, states_where
from ..notation.worlds import WORLDS
from .nets import (
    exceeds,
    from_the_net,
    is_a_step_away,
    large_class,
    likely_on_net,
    neighbour,
    odds_are,
    on_net,
    point,
    resolution_is_positive,
)
from .readings import both_readings
from .test_concentration import COINS, GENERAL_SUM, ZERO_SUM, exact_tail, root_w

# Lemma 6

# With probability 1 − δ the bonus covers the errors. Even half of it does, with probability 1 −
# δ/2, which Theorems 1 and 2 need.
lemma_6 = statement(
    "cd-lemma-6",
    (fails(G()) <= delta) & (fails(G(0.5)) <= delta / 2),
    [*setting, zero_sum, *with_net],
)


@proof(lemma_6, WORLDS, controls=[variant("a tenth of the bonus", fails(G(0.1)) <= delta)])
def test_zero_sum_event_is_likely():
    """With probability 1 − δ, the zero-sum bonus covers each mix's error against each pure reply.

    The proof applies Hoeffding's inequality at each point of the class's net, and steps from there
    to any mix. Half of the bonus is enough.
    """
    sides = [
        (1, 2, sbmm_lower(h + 1, t), sbmm_lower_range(s=t)),
        (2, 1, sbmm_upper(h + 1, t), sbmm_upper_range(s=t)),
    ]
    plays = [(reply(x, replier), ahead, in_range) for _, replier, ahead, in_range in sides]
    doubled = have(
        union_size * delta >= 2 * J, odds_are(), times(J, have(where(zero_sum, 2, 16 * m) >= 2))
    )
    enough = [doubled, scaling(u=2, v=exp(kappa), w=union_size * delta)]
    event, is_likely = likely_on_net([c], 1, plays, J, 2, enough)

    covered_sides = []
    for mixer, replier, ahead, in_range in sides:
        own, other = reply(x, replier), reply(neighbour, replier)
        near = is_a_step_away(
            *(own, other, swaps_keep_distance(k=replier, y=neighbour, z=pure(c))),
            [
                suppose(is_net),
                suppose(allowed(mixer, h, s, x)),
                two_players,
                resolution_is_positive,
            ],
        )
        short = from_the_net(1, ahead, in_range)(x=own, y=other)
        side = have(
            covers(own, 1, ahead, 0.5), short, near, suppose(event)(i=point), suppose(is_net)
        )
        covered_sides.append(side.discharge(allowed(mixer, h, s, x)))
    both = have(covered_sides[0].formula & covered_sides[1].formula, covered_sides)
    both = step("Each mix is near the net, so half of the bonus covers its error too.", both)
    halved = both.for_all([h, s, x, c])
    whole = G_widens(theta=0.5).provided(have(substitute(is_fraction, {theta: 0.5})))
    return [is_likely, is_likelier(event, halved), is_likelier(G(0.5), whole), constants]


# Lemma 19

# With probability 1 − δ the bonus covers the members' errors, and their pure deviations' too. Even
# half of it does, with probability 1 − δ/4, which Theorems 3 and 4 need.
lemma_19 = statement(
    "cd-lemma-19",
    (fails(G_marl()) <= delta) & (fails(G_plus()) <= delta) & (fails(G_plus(0.5)) <= delta / 4),
    [*setting, general_sum, *with_net],
)


@proof(lemma_19, WORLDS, controls=[variant("a tenth of the bonus", fails(G_plus(0.1)) <= delta)])
def test_general_sum_event_is_likely():
    """With probability 1 − δ, the bonus covers the errors of all members and their pure deviations.

    The proof is as for Lemma 6. The error is linear in the next value, so it is enough to bound it
    at the 2^S corners of the cube of values.
    """
    extreme_value = (H - h) * in_corner
    plays = [(mix, extreme_value, []) for mix in (x, reply(x, j))]
    setting = suppose(general_sum)
    few_corners = have(
        corners <= exp(kappa),
        exceeds(corners),
        counting,
        times(S, have(log(2) <= L, large_class)),
        setting,
    )
    wide = have(
        8 * m * J <= union_size * delta,
        odds_are(),
        times(J, have(where(zero_sum, 2, 16 * m) >= 8 * m, setting)),
    )
    enough = [times(corners, wide), times(union_size * delta, few_corners, wide, have(m * J >= 0))]
    event, is_likely = likely_on_net([j, c, corner], j, plays, m * J * corners, 4, enough)

    slope = E(y, is_played * (P(h, s, a, t) - P_hat(h, s, a, t)))
    signs = {1: states_where("rising", slope > 0), -1: states_where("falling", -slope > 0)}
    product = have(implies(between(0, u, w) & (tau == where(v > 0, 1, 0)), v * u <= v * w * tau))

    def covered_play(play, near, ahead, in_range):
        """Derive that b/2 covers the error of a play that depends on x, for a value in range."""
        other = substitute(play, {x: neighbour})
        at_corners = []
        for sign, (chosen, defined) in signs.items():
            top = substitute(extreme_value, {corner: chosen})
            scalar = product(u=ahead, v=sign * slope, w=H - h, tau=where(contains(t, chosen), 1, 0))
            most_error = have(sign * slope * ahead <= sign * slope * top, scalar, defined, in_range)
            on_event = suppose(event)(i=point, corner=substitute(chosen, {y: other}))
            at_corners += [most_error.summed(t)(y=other), on_event]
        within = have(within_radius(other, j, ahead, on_net), at_corners, suppose(is_net))
        short = from_the_net(j, ahead, in_range)(x=play, y=other)
        within = step("The error is linear in the next value, so a corner bounds it.", within)
        return have(covers(play, j, ahead, 0.5), short, near, within)

    everyone = All(j, allowed(j, h, s, x))
    close = have(distance(j, x, neighbour) <= eps_cover, suppose(is_net), suppose(everyone))
    own = is_a_step_away(x, neighbour, close)
    swapped = swaps_keep_distance(y=neighbour, z=pure(c))
    deviating = is_a_step_away(
        reply(x, k), reply(neighbour, k), swapped, close, resolution_is_positive
    )(k=j)
    parts = [
        covered_play(x, own, lower(pi, j, h + 1, t), lower_range(s=t)),
        covered_play(x, own, upper(pi, j, h + 1, t), upper_range(s=t)),
        covered_play(reply(x, j), deviating, best_upper(pi, j, h + 1, t), best_upper_range(s=t)),
    ]
    is_allowed = have(allowed(j, h, s, here), members_are_allowed, suppose(member(pi))).for_all(j)
    all_three = have(parts[0].formula & parts[1].formula & parts[2].formula, parts)
    all_three = step("Each mix is near the net, so half of the bonus covers its error.", all_three)
    halved = all_three(x=here).provided(is_allowed).discharge(member(pi)).for_all([pi, j, h, s, c])
    whole = G_plus_widens(theta=0.5).provided(have(substitute(is_fraction, {theta: 0.5})))
    return [
        [is_likely, is_likelier(event, halved), is_likelier(G_plus(0.5), whole), constants],
        is_likelier(G_plus(), G_plus_narrows(theta=1)),
    ]


# Checks of both


def chance_uncovered(bonus, count, horizon=1):
    """A bound, from exact tails, on the chance that the bonus misses the error of either action.

    The game has two actions, for each of which r + V is 0 or H by a fair coin.
    """
    game = coin_game((2, 1), horizon)
    play = ref.Play(at_step(ref.uniform_strategy(game.sizes), 0), deviator=0)
    radius = width_of(noiseless_model(game, count), bonus)(0, play).max()
    return 2 * exact_tail([horizon], [count], 0.5, radius)


@exact(["cd-lemma-6", "cd-lemma-19"], controls=[mistakes.bonuses.factor_h_dropped])
def test_exact_tails_for_the_smallest_class():
    """On two fair coins, the exact chances that the bonus misses an error sum to at most δ.

    Both bonuses are checked at the least covering number allowed, 2, with counts at which they are
    below H/2.
    """
    formulas = [ref.zero_sum_bonus, ref.general_sum_bonus]
    grid = itertools.product(formulas, [10**4, 10**5], [1, 100], [0.9, 0.1])
    for formula, count, horizon, risk in grid:
        chance = chance_uncovered(formula(np.log(2), risk), count, horizon)
        yield at_most(chance, risk, is_bound=False)
        yield control("N = 1", at_most(chance_uncovered(formula(0, risk), count), risk))


def zero_sum_event(case, bonus):
    """The largest |error|/bonus over the class's mixes and pure replies, at SBMM's own values.

    The event G holds if this is at most 1.
    """
    solution = ref.sbmm(case.model, bonus, case.strategy_class, batched_maximin)
    return zero_sum_excess(case.game, Averages(case.data), bonus, case.strategy_class, solution)


def could_fail(case, bonus):
    """Whether some cell's bonus is below H, which no error exceeds."""
    margin = bonus(ref.Backup(case.model, 0, 0, ref.Side.LOWER, *np.zeros((2, case.sizes.states))))
    widths = np.sqrt(margin.width.quadratic) + margin.width.linear
    return ((margin.width.quadratic > 0) & (widths < case.sizes.horizon)).any(axis=(-2, -1))


@monte_carlo("cd-lemma-6", case=ZERO_SUM, hard_cases=COINS)
def test_zero_sum_event(run, case):
    """With probability 1 − δ, the zero-sum bonus covers each mix's error against each pure reply.

    This is the event G, on sampled data and for each kind of class.
    """
    case = redrawn(case, run)
    bonus = case.bonus(zero_sum=True)
    excess = zero_sum_event(case, bonus)
    yield rarely_above(excess, 1, DELTA, live=could_fail(case, bonus))
    root = np.sqrt(ref.zero_sum_iota(case.model, DELTA))
    yield control("no factor ι", rarely_above(excess, 1 / root, DELTA))


def general_sum_event(case, bonus):
    """The largest |error|/bonus over the listed members and all their pure deviations.

    The event G+ holds for those members if this is at most 1.
    """
    averages = Averages(case.data)
    each = [
        general_sum_excess(case.game, averages, bonus, one, bonus, True) for one in case.members
    ]
    return np.max(each, axis=0)


@monte_carlo("cd-lemma-19", case=GENERAL_SUM, hard_cases=COINS)
def test_general_sum_event(run, case):
    """With probability 1 − δ, the bonus covers the errors of the members and their pure deviations.

    This is the event G+, on sampled data and for the listed members of each kind of class.
    """
    case = redrawn(case, run)
    bonus = case.bonus(zero_sum=False)
    excess = general_sum_event(case, bonus)
    yield rarely_above(excess, 1, DELTA, live=could_fail(case, bonus))
    root = np.sqrt(ref.general_sum_iota(case.model, DELTA))
    yield control("no factor ι", rarely_above(excess, 1 / root, DELTA))


def hoeffding_bonus(events):
    """The bonus H √(W log(2 · events/δ)/2), from Hoeffding's inequality and a union bound."""
    return root_w(np.sqrt(np.log(2 * events / DELTA) / 2))


@monte_carlo(
    "cd-lemma-6",
    case=cases(ZERO_SUM_GAMES, sample_sizes(0, 9), ["deterministic", "finite"]),
    hard_cases=COINS,
    stronger=True,
)
def test_zero_sum_event_needs_one_logarithm(run, case):
    """On a finite class, Hoeffding's radius with a union bound already covers the zero-sum errors.

    It does so with probability 1 − δ. It adds the logarithms that the bonus of eq. 4 multiplies.
    """
    case = redrawn(case, run)
    size = case.sizes
    first, second = (len(case.strategy_class.options(size, j)) for j in (0, 1))
    pairs = first * size.actions[1] + second * size.actions[0]
    excess = zero_sum_event(case, hoeffding_bonus(size.horizon * size.states * pairs))
    yield rarely_above(excess, 1, DELTA)
    yield control("half the radius", rarely_above(excess, 1 / 2, DELTA))


@monte_carlo("cd-lemma-19", case=GENERAL_SUM, hard_cases=COINS, stronger=True)
def test_general_sum_event_needs_one_logarithm(run, case):
    """Hoeffding's radius with a union bound covers the errors of listed members and deviations.

    It does so with probability 1 − δ. Unlike eq. 13 it has one logarithm and no factor S, as those
    strategies' values need no net.
    """
    case = redrawn(case, run)
    size = case.sizes
    errors = len(case.members) * (2 * size.players + sum(size.actions))
    excess = general_sum_event(case, hoeffding_bonus(size.horizon * size.states * errors))
    yield rarely_above(excess, 1, DELTA)
    yield control("half the radius", rarely_above(excess, 1 / 2, DELTA))


# Both would fail for a covering of one point, which is why one of two points is taken


def first_cells_bonus(counts, formula, points):
    """The empirical game of fair coins with these counts, and the first coin's bonus.

    The class has N = `points`, and the bonus is given under each of its two readings.
    """
    game = ref.matrix_game(np.full((1, len(counts)), 0.5))
    model = noiseless_model(game, np.array(counts))
    play = ref.Play(at_step(ref.pure_strategy(game.sizes, [0, 0]), 0))
    bonuses = both_readings(formula(math.log(points), DELTA))
    return model, [width_of(model, bonus)(0, play).item() for bonus in bonuses]


@generated(["cd-lemma-6", "cd-lemma-19"], samples=st.integers(2000, 20_000))
def test_vanishing_bonus(samples):
    """With a covering of two points, the bonus misses a fair coin's error with a chance below δ.

    That holds for the smallest bonus that either lemma can mean. With one point the leading term
    is 0, and even the largest misses too often. The chances are binomial tails.
    """
    counts = [samples, 10**9]  # a second cell makes n large
    _, one_point = first_cells_bonus(counts, ref.general_sum_bonus, points=1)
    _, two_points = first_cells_bonus(counts, ref.zero_sum_bonus, points=2)
    chance = partial(exact_tail, [1], [samples], 0.5)
    yield at_most(chance(min(two_points)), DELTA, live=min(two_points) < 0.5, is_bound=False)
    yield control("a covering of one point", at_most(chance(max(one_point)), DELTA))

"""The union bound over the grid, which counts the mixes on it one entry at a time.

A *draft* holds the units of the entries that are fixed so far.
"""

from nashcheck.proving import (
    All,
    Induction,
    Product,
    Sum,
    Tables,
    choose,
    have,
    hence,
    implies,
    substitute,
    suppose,
    unfold,
    variables,
    where,
)
from nashcheck.proving.known import complement, factor_of_product, never_fails, telescoping, u
from nashcheck.proving.lemmas import (
    entries,
    for_any,
    indicator,
    product_of_ones,
    times,
)

from ..notation.grid import (
    d,
    nodes,
    on_grid,
    own_grid,
    points,
    units,
    units_are_laws,
    ways,
    ways_are,
    ways_are_at_least,
    weights_from_units,
)
from ..notation.mixes import A, Own, Player, e, j, k, m, same_mixes, x
from ..notation.samples import D, fails, holds_everywhere, is_likelier
from ..notation.whole_numbers import Level, level, level_of, none_yet, one_more, up_to

Drafts = Tables("draft", "fixed", [Player, Own])
[draft] = variables("draft", Drafts.sort)
fixed_units = Drafts.entry(draft, k, e)
put = Drafts.define("put", [draft, j, d, u], [k, e], where((k == j) & (e == d), u, fixed_units))
put_is = entries(put(draft, j, d, u))

agrees = implies(e <= A(k), units(x, k, e) == fixed_units)
players_agree = All([k, e], implies(k < j, agrees))
actions_agree = All(e, implies(e > d, substitute(agrees, {k: j})))
first_units = up_to(e, d, units(x, j, e))
has_units_left = players_agree & actions_agree & (first_units == u)
"""x follows the draft, but for the later players and player j's first d actions, with u units."""

sharings = where(u >= 0, ways(d, u), 0)


def _pascal():
    """Derive Pascal's rule for `ways`."""
    steps = Induction(ways(d, u - 1) * (u + d - 1) == ways(d, u) * u, on=d, forward=True)
    here, fewer = (
        have(ways(d + 1, one) == ways(d, one) * (one + d) / d, ways_are(u=one))
        for one in (u, u - 1)
    )
    ratio = steps.conclude(
        base=[ways_are(d=1), ways_are(d=1, u=u - 1)],
        step=[times(u, here), times(u + d, fewer), times((u + d) / d, steps.hypothesis)],
    )
    return have(
        ways(d + 1, u) == ways(d + 1, u - 1) + ways(d, u),
        [
            here,
            fewer,
            times(1 / d, have(steps.formula, ratio)),
            times(ways(d, u), have(d / d == 1)),
        ],
    )


def _sharings_add_up():
    """Derive that the sharings among d actions, for each count of one more, are those of d + 1."""
    more = substitute(sharings, {d: d + 1})
    each = have(
        sharings <= more - substitute(more, {u: u - 1}), _pascal(), ways_are_at_least(0)(u=u - 1)
    )
    rest = u - level + 1
    return have(
        Sum(level, substitute(sharings, {u: rest})) <= more,
        [each(u=rest).summed(level), telescoping(level, substitute(more, {u: rest}))],
        ways_are_at_least(0)(u=u - Level.size),
    )


sharings_add_up = _sharings_add_up()


def among(condition, event):
    """The formula that the event holds for all mixes x on the grid that meet the condition."""
    return All(x, implies(on_grid & condition, event))


def narrowed(condition, event, wider, *by):
    """Derive that the event fails among these mixes no more often than the `wider` event does.

    `by` must show the event from the `wider` one, for mixes on the grid that meet the condition.
    """
    return is_likelier(wider, have(event, by).discharge(on_grid, condition).for_all(x))


def meets(condition, *by):
    """Derive that x is on the grid and meets the condition, which `by` must show of each entry."""
    return [suppose(on_grid).for_all([k, e]), hence(condition, by)]


def with_one_mix(event, likely):
    """Derive how often the event fails among the mixes that follow the whole draft, at most one."""
    follows = substitute(players_agree, {j: m + 1})
    only = choose("drafted", [draft], x, follows)(draft)
    also = have(substitute(follows, {x: only}), unfold(only), hence(follows, suppose(follows)))
    both = [suppose(follows), for_any(also), units_are_laws, units_are_laws(x=only)]
    same_units = have(units(x, k, e) == units(only, k, e), both)
    is_it = same_mixes(x, only, times(1 / points, same_units), weights_from_units)
    there = substitute(event, {x: only})
    return [likely(x=only), narrowed(follows, event, there, is_it, hence(there, suppose(there)))]


def with_one_player(event, chance, likely):
    """Derive how often the event fails if player j's mix is free too, by induction on its actions.

    `likely` must show that it fails with at most this chance once that mix is drafted.
    """
    is_positive = have(
        chance >= 0, likely, complement(D, among(substitute(players_agree, {j: j + 1}), event))
    )
    is_rare = fails(among(has_units_left, event)) <= chance * sharings
    steps = Induction(implies(d <= A(j), is_rare), on=d, for_all=[draft, u], forward=True)
    own_units = units(x, j, e)

    one_left = substitute(has_units_left, {d: 1})
    its_units = have(
        units(x, j, 1) == u,
        suppose(one_left),
        one_more(e, d, own_units)(d=1),
        none_yet(e, own_units),
    )
    filled = put(draft, j, 1, u)
    is_drafted = substitute(players_agree, {j: j + 1, draft: filled})
    wider = among(is_drafted, event)
    drafted = meets(is_drafted, suppose(one_left), its_units, put_is(d=1))
    impossible = have(u >= 0, its_units, units_are_laws(k=j, e=1)).discharge(one_left)
    vacuous = have(implies(on_grid & one_left, event), impossible, suppose(u < 0))
    base = [
        [narrowed(one_left, event, wider, suppose(wider), drafted), likely(draft=filled)],
        never_fails(D, among(one_left, event)).provided(vacuous.for_all([D, x])).discharge(u < 0),
        ways_are(d=1),
    ]

    is_action = suppose(d + 1 <= A(j))
    more_left = substitute(has_units_left, {d: d + 1})
    rest = {draft: put(draft, j, d + 1, level - 1), u: u - level + 1}
    at_level = substitute(has_units_left, rest)
    wider = All(level, among(at_level, event))
    its_level = level_of(units(x, j, d + 1))
    drafted = meets(
        substitute(at_level, {level: its_level}),
        [suppose(more_left), is_action, suppose(on_grid)(k=j, e=d + 1)],
        [put_is(d=d + 1, u=its_level - 1), one_more(e, d, own_units)(d=d + 1)],
    )
    each_level = [steps.hypothesis.at(rest), is_action]
    one_action_more = have(
        substitute(is_rare, {d: d + 1}),
        narrowed(more_left, event, wider, suppose(wider)(level=its_level), drafted),
        holds_everywhere(
            [level], among(at_level, event), chance * substitute(sharings, rest), each_level
        ),
        times(chance, sharings_add_up, is_positive),
    )
    counted = steps.conclude(base=base, step=one_action_more.discharge(d + 1 <= A(j)))

    everything = {d: A(j), u: m * A(j)}
    all_left = substitute(has_units_left, everything)
    wider = among(all_left, event)
    laws = units_are_laws(k=j)
    spent = have(indicator(e <= A(j)) * own_units == own_units, laws).summed(e)
    drafted = meets(all_left, suppose(players_agree), spent, laws)
    return have(
        fails(among(players_agree, event)) <= chance * ways(A(j), m * A(j)),
        narrowed(players_agree, event, wider, suppose(wider), drafted),
        [counted.at(everything), have(m * A(j) >= 0)],
    )


def holds_on_grid(event, chance, *by):
    """Derive that the event fails for some mixes x on the grid with at most G times this chance.

    `by` must show that for any one x it fails with at most this chance.
    """
    factor = where(k >= j, own_grid, 1)
    count = Product(k, factor)
    later = substitute(count, {j: j + 1})
    steps = Induction(fails(among(players_agree, event)) <= chance * count, on=j, for_all=draft)
    others = have(where(k == j, 1, factor) == substitute(factor, {j: j + 1}))
    one_factor = have(
        count == ways(A(j), m * A(j)) * later, factor_of_product(k, j, factor), others.multiplied(k)
    )
    no_factor = product_of_ones(k, substitute(factor, {j: m + 1}))
    counted = steps.conclude(
        base=[with_one_mix(event, have(fails(event) <= chance, by)), times(chance, no_factor)],
        step=[with_one_player(event, chance * later, steps.hypothesis), times(chance, one_factor)],
    )

    anything = substitute(players_agree, {j: 1})
    wider = among(anything, event)
    everywhere = have(event, suppose(wider), meets(anything)).discharge(on_grid).for_all(x)
    all_factors = have(substitute(factor, {j: 1}) == own_grid).multiplied(k)
    return have(
        fails(everywhere.formula) <= chance * nodes,
        [is_likelier(wider, everywhere), counted(j=1)],
        [times(chance, all_factors), times(chance, unfold(nodes))],
    )

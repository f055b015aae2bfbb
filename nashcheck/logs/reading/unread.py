"""Columns that were not read, judged by what they do.

One may mark where episodes stop, tie rows into episodes or rounds, or count them. The result would
then be wrong without it, so the log is refused, and the message names the option that settles it.
"""

import math
import re

import numpy as np

from nashcheck.logs.reading.columns import PLAYER_NAMES, key
from nashcheck.logs.reading.excerpt import (
    FEWEST_CASES,
    Column,
    Excerpt,
    combined,
    count_distinct,
    depends,
    may_depend,
    neighbours,
)
from nashcheck.logs.reading.grouping import Groups
from nashcheck.logs.reading.limits import MOST_PLAYERS
from reference_impl import Array, InputError

MOST_MARKS = 6
"""A column with more different values than this is no flag."""

FEWEST_CUTS = 100
"""Fewer endings cannot show that they have nothing to do with the play."""

MOST_IDS = 4
"""So many unread ids are tried as episodes whose rows stand in the file's order."""

ENDED_WORDS = re.compile(r"(is)?(dones?|terminated|terminals?|terminations?|ended|gameover)")
CUT_OFF_WORDS = re.compile(r"trunc|timeout|timelimit|cutoff|censor|abort")
"""Words that say which of its two meanings a flag has, and stand in for evidence in a short log."""


def require_no_overlooked_column(groups: Groups, horizon: int) -> None:
    """Refuse a log whose unread columns show that it is not what it was read as."""
    columns, layout = groups.table.columns, groups.layout
    if not columns.unused:
        return
    rows = Excerpt(groups)
    if not len(rows.kept):
        return
    if layout.episode is None and rows.episode is None:
        _require_no_copies(rows)
    if layout.player is None and len(rows.actions) == 1:
        _require_one_player(rows)
    if layout.step is None and "step" not in columns.places and layout.episode is None:
        _require_one_shot(rows, has_states="state" in columns.places)
    if layout.count is None and "count" not in columns.places and rows.episode is None:
        _require_single_rounds(rows)
    if horizon > 1 and layout.paid:
        if layout.episode is None and rows.episode is None:
            _require_whole_episodes(rows)
        if layout.truncated is None and layout.done != "":
            _require_no_flag(rows, horizon, groups)


def _require_no_flag(rows: Excerpt, horizon: int, groups: Groups) -> None:
    """Refuse a column that marks where episodes stop, unless they were read as it says."""
    has_next_states = "next_state" in groups.table.columns.places
    goes_on = rows.next_state >= 0
    if rows.episode is not None:
        place = rows.episode * (horizon + 1) + rows.step
        goes_on = np.isin(place + 1, place)
    is_ended = rows.next_state < 0 if has_next_states else ~goes_on
    if groups.layout.done:
        is_ended = rows.done
    is_early = rows.kept & (rows.step >= 0) & (rows.step < horizon - 1)

    for column in (one for one in rows.columns if len(one.texts) <= MOST_MARKS):
        words = key(" ".join([column.name, *column.texts]))
        says_cut_off = CUT_OFF_WORDS.search(words)
        says_ended = ENDED_WORDS.fullmatch(key(column.name)) and not says_cut_off
        if not says_cut_off and _marks_cuts(rows, column, is_early, is_ended):
            raise _unread_flag(column)
        if groups.layout.done and not says_cut_off:  # the user has said where episodes end
            continue
        marked = _marked(rows, column, is_early, goes_on, bool(says_ended or says_cut_off))
        if marked is None:
            continue
        early = marked & is_early
        is_as_read = np.array_equal(early, is_ended & is_early)
        if says_ended or says_cut_off:
            is_harmless = is_as_read if says_ended else not (early & is_ended).any()
        else:
            marks_every_end = is_as_read and marked[rows.kept & ~is_early].all()
            is_explained = marks_every_end or _is_outcome(rows, marked)
            is_harmless = bool(is_ended[early].all() and is_explained)
        if not is_harmless:
            raise _unread_flag(column)


def _unread_flag(column: Column) -> InputError:
    name = column.name
    return InputError(
        f"the column {name!r} marks where episodes stop, but it was not read. Pass --done "
        f"{name!r} if it is true where they end, --truncated {name!r} if it is true where "
        "they were cut off, or --truncated '' if it says neither"
    )


def _marks_cuts(rows: Excerpt, column: Column, is_early: Array, is_ended: Array) -> bool:
    """Whether one value sets apart some endings that come whatever was played or paid.

    Those rows are like the rows that go on, as the last rows of cut-off episodes are.
    """
    is_end = rows.kept & (is_ended | ~is_early)
    if is_ended[is_early].all():
        return False
    for value in range(len(column.texts)):
        marked = np.asarray(column.codes == value)
        cases = marked & is_early
        if not is_ended[cases].all() or marked[is_end].all() or cases.sum() < FEWEST_CUTS:
            continue
        among = cases | (is_early & ~is_ended)
        causes = [one[among] for one in (rows.state, *rows.actions, rows.cell)]
        causes += [_quartile(paid[among]) for paid in rows.rewards]
        is_played = any(may_depend(marked[among], cause) for cause in causes)
        is_chance = is_ended[is_early].mean() ** cases.sum() > 1e-3
        if not (is_played or is_chance or _is_outcome(rows, marked)):
            return True
    return False


def _quartile(numbers: Array) -> Array:
    """A code for where each number stands among the quartiles: below one, at it, or above it."""
    edges = np.quantile(numbers, [0.25, 0.5, 0.75])
    return np.asarray(np.digitize(numbers, edges) + np.digitize(numbers, edges, right=True))


def _marked(
    rows: Excerpt, column: Column, is_early: Array, goes_on: Array, is_named: bool
) -> Array | None:
    """The rows that a column marks as the last of their episodes, or None if it is no such flag.

    A flag has one value wherever an episode goes on. Unless it `is_named` for a flag, so many
    rows must agree that it is no coincidence.
    """
    truths = [text.lower() for text in column.texts]
    if is_named and set(truths) <= {"true", "1", "yes", "false", "0", "no", ""}:
        return np.isin(truths, ["true", "1", "yes"])[column.codes]
    stopping = np.mean(~goes_on[is_early]) if is_early.any() else 1
    for usual in range(len(column.texts)):
        marked = np.asarray(column.codes != usual)
        cases = rows.count[marked & is_early].sum()
        if not (marked & is_early & goes_on).any() and stopping**cases < 1e-3:
            return marked
        if rows.episode is None and cases >= FEWEST_CASES:
            # With no ids, the unmarked rows must be just those that act at the next step.
            leaving, arriving = is_early & goes_on & ~marked, rows.step > 0
            steps = np.append(rows.step[leaving] + 1, rows.step[arriving])
            states = np.append(rows.next_state[leaving], rows.state[arriving])
            flows = np.append(rows.count[leaving], -rows.count[arriving])
            unexplained = abs(np.bincount(combined(steps, states), flows)).sum()
            slack = 0 if rows.is_whole else cases / 10
            if unexplained <= slack and (marked & is_early & goes_on).any():
                return marked
    return None


def _is_outcome(rows: Excerpt, marked: Array) -> bool:
    """Whether the marks follow from the cell, or from the reward as those of a win do."""
    cell, marked = rows.cell[rows.kept], marked[rows.kept]
    if count_distinct(cell, marked) == count_distinct(cell) <= len(cell) / 2:
        return True
    return bool(marked.all()) or any(
        paid[marked].min() > paid[~marked].max() or paid[marked].max() < paid[~marked].min()
        for paid in (reward[rows.kept] for reward in rows.rewards)
    )


def _require_one_shot(rows: Excerpt, has_states: bool) -> None:
    """Refuse a log without steps if actions bear on the state of the next row, or of an id's."""
    counters = [one for one in rows.columns if one.is_counter]
    for id_ in rows.columns:
        is_episode = key(id_.name) == "episode" and len(id_.texts) < len(id_.codes)
        if not (is_episode or (has_states and id_ in rows.ids())):
            continue
        steps = [one for one in counters if count_distinct(id_.codes, one.codes) == len(id_.codes)]
        if is_episode:
            others = (one for one in rows.columns if one not in steps)
            varies = any(count_distinct(id_.codes, one.codes) > len(id_.texts) for one in others)
            is_sequential = has_states or varies or not steps
        else:
            orders = (step.whole_numbers for step in steps if step.whole_numbers is not None)
            is_sequential = any(_states_follow(rows, id_.codes, order) for order in orders)
        if is_sequential:
            step = repr(steps[0].name) if steps else "COLUMN"
            raise InputError(
                f"each {id_.name!r} has several rows, as an episode of several steps has, but the "
                f"log has no column 'step'. Pass --step {step}, or --step '' if each row is a "
                "whole game"
            )
    in_turn = np.arange(len(rows.state))
    episodes = [0 * in_turn, *(one.codes for one in rows.ids()[:MOST_IDS])] if has_states else []
    if any(_states_follow(rows, one, in_turn, may_be_sorted=True) for one in episodes):
        raise InputError(
            "the state depends on the actions in an earlier row, as in an episode of several "
            "steps, but the log has no column 'step'. Name it with --step, or pass --step '' if "
            "each row is a whole game"
        )


def _states_follow(rows: Excerpt, id_: Array, order: Array, may_be_sorted: bool = False) -> bool:
    """Whether actions bear on the state in an id's next row, by this order or by its reverse.

    It does not count if the cells just take turns, or if they bear on the next actions too in a log
    that `may_be_sorted`.
    """
    pair = neighbours(id_, order)
    for before, after in (pair, pair[::-1]):
        first, second = rows.cell[before], rows.cell[after]
        if len(first) and depends(rows.state[after], first, given=rows.state[before]):
            moves = first != second
            turns = count_distinct(first[moves], second[moves])
            is_sorted = may_be_sorted and depends(second, first, given=rows.state[after])
            return not is_sorted and turns > 1.1 * count_distinct(first[moves])
    return False


def _require_one_player(rows: Excerpt) -> None:
    """Refuse a column that deals the rows out evenly, as to the players of each round."""
    rounds = [one.codes for one in rows.ids()] + [None]
    for seat in (one for one in rows.columns if 2 <= len(one.texts) <= MOST_PLAYERS):
        if np.ptp(np.bincount(seat.codes)) > (0 if rows.is_whole else 1):
            continue
        in_turn = np.arange(len(seat.codes)) // len(seat.texts)
        is_seat = key(seat.name) in PLAYER_NAMES or any(
            _pays_by_the_others(rows, in_turn if one is None else one, seat) for one in rounds
        )
        if is_seat:
            raise InputError(
                f"each value of the column {seat.name!r} has equally many rows, as if each player "
                f"had a row. Pass --player {seat.name!r} to join them, or else --player ''"
            )


def _pays_by_the_others(rows: Excerpt, round_: Array, seat: Column) -> bool:
    """Whether each round has a row for each seat, whose reward depends on another's action."""
    round_ = combined(round_, rows.step)
    if count_distinct(round_, seat.codes) < len(round_) or not rows.rewards:
        return False
    before, after = neighbours(round_, seat.codes)
    own, other = np.append(before, after), np.append(after, before)
    outcome = _quartile(rows.rewards[0])
    return depends(outcome[own], rows.actions[0][other], combined(seat.codes, rows.cell)[own])


def _require_single_rounds(rows: Excerpt) -> None:
    """Refuse a column of whole numbers beside a table that has each cell's outcomes once."""
    outcomes = count_distinct(rows.cell, rows.next_state, *rows.rewards)
    cells, possible = count_distinct(rows.cell), count_distinct(rows.step, rows.state)
    possible *= math.prod(map(count_distinct, rows.actions))
    is_spread = all(count_distinct(reward) > 4 for reward in rows.rewards)
    if is_spread:  # measured rewards all differ, so in a table each has a transition to itself
        outcomes = count_distinct(rows.cell, rows.next_state)
    if not (rows.is_whole and outcomes == len(rows.cell) and cells >= max(3 / 4 * possible, 4)):
        if not is_spread:
            _require_no_stacked_tables(rows)
        return
    for column in rows.columns:
        numbers = column.whole_numbers
        if numbers is not None and not _is_run(numbers):
            raise _unread_count(column, "the log")


def _require_no_stacked_tables(rows: Excerpt) -> None:
    """Refuse such a column if each part of the log, such as a session, has every outcome once."""
    outcome = combined(rows.cell, rows.next_state, *rows.rewards)
    outcomes, size = count_distinct(outcome), len(outcome)
    for part in (one for one in rows.columns if size <= len(one.texts) * outcomes <= 4 / 3 * size):
        has_rival_outcomes = size - count_distinct(part.codes, rows.cell) >= FEWEST_CASES / 2
        if not has_rival_outcomes or count_distinct(part.codes, outcome) < size:
            continue
        for column in rows.columns:
            numbers = column.whole_numbers
            if numbers is None or column.is_counter or set(np.diff(numbers)) == {1}:
                continue
            if count_distinct(part.codes, column.codes) > len(part.texts):
                raise _unread_count(column, f"each {part.name!r}")


def _unread_count(column: Column, table: str) -> InputError:
    return InputError(
        f"{table} has each outcome once, as a table of counts has. Pass --count {column.name!r} "
        "if that is how many rounds a row stands for, or --count '' if each row is one round"
    )


def _is_run(numbers: Array) -> bool:
    """Whether they are small, or follow each other, as the numbers of rows or sessions do."""
    return bool(numbers.max() <= len(numbers) or set(np.diff(numbers)) == {1})


def _require_no_copies(rows: Excerpt) -> None:
    """Refuse rows that stand several times, although an id tells all the others apart."""
    content = combined(rows.cell, rows.next_state, *rows.rewards)
    different = count_distinct(content, *(one.codes for one in rows.columns))
    if len(content) - different < FEWEST_CASES:
        return
    for id_ in rows.ids():
        is_key = count_distinct(id_.codes, rows.step) == different
        if is_key and count_distinct(id_.codes, rows.cell) >= 2 * count_distinct(rows.cell):
            raise InputError(
                f"{len(content) - different:,} rows repeat others, even in their {id_.name!r}, "
                "as when a log is joined to itself. Remove them, or pass --episode '' if each is a "
                "round of its own"
            )


def _require_whole_episodes(rows: Excerpt) -> None:
    """Refuse an id by which rows follow each other, if its episodes break off or start late."""
    for id_ in rows.ids():
        if count_distinct(id_.codes, rows.step) < len(rows.step):
            continue
        before, after = neighbours(id_.codes, rows.step)
        is_next = rows.step[after] == rows.step[before] + 1
        ahead, state = rows.next_state[before[is_next]], rows.state[after[is_next]]
        if np.count_nonzero(ahead == state) < max(0.9 * np.count_nonzero(ahead >= 0), FEWEST_CASES):
            continue
        starts_late = rows.is_whole and np.count_nonzero(rows.step == 0) < len(id_.texts)
        if starts_late or (ahead < 0).any():
            raise InputError(
                f"the column {id_.name!r} ties the rows into episodes, some of which "
                f"{'lack the first step' if starts_late else 'go on after an empty next state'}. "
                f"Pass --episode {id_.name!r} to see which, or --episode '' if the rows are "
                "independent"
            )

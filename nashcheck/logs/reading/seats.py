"""Logs in which each round stands twice: once from each seat, with the own action first.

Their counts *mirror*: (a, b) has as many rows as (b, a), and (a, a) has an even number.
"""

import math
from dataclasses import replace

import numpy as np

from nashcheck.logs.reading.excerpt import FEWEST_CASES, Excerpt
from nashcheck.logs.reading.grouping import Groups
from nashcheck.logs.reading.labels import Labels
from nashcheck.logs.reading.totals import Totals
from reference_impl import Array, InputError

COINCIDENCE = 0.03
"""Counts give the seats away if independent rounds would mirror with at most this chance."""

MOST_STRAYS = 20
"""So many rows may have lost their mirror images, in a log whose other rows stand in pairs."""


def each_round_once(totals: Totals, groups: Groups, labels: Labels) -> tuple[Totals, list[str]]:
    """The totals with each row as half a round, and a remark, if each round has two rows.

    A row with both rewards is then sound however it came about. A row with one reward could also be
    a zero-sum round, so only --symmetric gives the second player the reward of the mirror image.
    """
    layout = groups.layout
    if layout.symmetric is False:
        return totals, []
    image = _mirror_image(totals, labels)
    if layout.symmetric and (image is None or "player" in groups.table.columns.places):
        raise InputError(
            "--symmetric needs a one-shot game of two action columns, in which each round has a "
            "row from each seat: (a, b) as often as (b, a), and (a, a) an even number of times"
        )
    if not (layout.symmetric or _gives_itself_away(totals, groups, labels)):
        return totals, []
    has_one_reward = totals.means.shape[1] == 1
    if image is None or (has_one_reward and not layout.symmetric):
        way_out = (
            "give each row its seat, and use --player" if image is None else "pass --symmetric"
        )
        raise InputError(
            "the rows mirror each other, as if each round had a row from each seat, with that "
            f"player's own action and reward. If so, {way_out}. If each row is a round of its own"
            f"{' in a zero-sum game' * has_one_reward}, pass --no-symmetric"
        )
    if has_one_reward:
        own = {name: getattr(totals, name) for name in ("means", "squares", "least", "most")}
        totals = replace(totals, **{name: np.hstack([x, x[image]]) for name, x in own.items()})
    remark = (
        "The rows mirror each other exactly, as each round's do if it stands once from each seat. "
        "So two rows count as one round."
    )
    return replace(totals, counts=totals.counts / 2), [remark]


def mirrors(counts: Array) -> bool:
    """Whether a table of rows [A, A] could hold each round once from each seat."""
    return np.array_equal(counts, counts.T) and not (counts.diagonal() % 2).any()


def coincidence(counts: Array) -> float:
    """About the chance that independent rounds mirror as these counts [A, A] do.

    It is 1 for counts that are nearly even, as an experiment's design makes those mirror.
    """
    mean = counts.mean()
    if ((counts - mean) ** 2).sum() / mean <= counts.size + 5 * math.sqrt(2 * counts.size):
        return 1
    pairs = counts[np.triu_indices_from(counts, 1)]
    parities = np.count_nonzero(counts.diagonal())
    return (
        float(np.prod((math.pi * pairs[pairs > 0]) ** -0.5) * 0.5**parities) if pairs.any() else 1
    )


def _gives_itself_away(totals: Totals, groups: Groups, labels: Labels) -> bool:
    layout, columns = groups.layout, groups.table.columns
    if not _has_two_like_seats(labels) or "player" in columns.places:
        return False
    actions = len(labels.actions[0])

    def by_actions(weights: Array) -> Array:
        return np.bincount(totals.cells % actions**2, weights, actions**2).reshape(actions, -1)

    counts = by_actions(totals.counts)
    if not mirrors(counts):
        is_near = abs(counts - counts.T).sum() / 2 <= MOST_STRAYS
        return is_near and "count" not in columns.places and _mostly_stand_in_pairs(groups)
    paid = [by_actions(totals.counts * own) for own in totals.means.T]
    if len(paid) == 2 and not np.allclose(paid[0], paid[1].T, rtol=1e-9):
        return False
    is_named = not set(layout.actions or []) <= {"action_1", "action_2"}
    if "count" in columns.places:  # a table of expected counts mirrors wherever play is symmetric
        return is_named and len(paid) == 1 and coincidence(counts) <= COINCIDENCE
    return coincidence(counts) <= COINCIDENCE or _has_mirrored_pairs(groups)


def _has_mirrored_pairs(groups: Groups) -> bool:
    """Whether neighbours, the log's two halves, or an id's two rows have each other's actions."""
    rows = Excerpt(groups)
    own, other = rows.actions
    orders = [np.argsort(one.codes, kind="stable") for one in rows.ids()]
    in_turn = np.arange(len(own))
    halves = np.argsort(in_turn % max(len(own) // 2, 1), kind="stable")
    for order in (in_turn, halves, *orders):
        first, second = order[:-1:2], order[1::2]
        are_images = (own[first] == other[second]) & (other[first] == own[second])
        if are_images.all() and np.count_nonzero(own[first] != other[first]) >= FEWEST_CASES:
            return True
    return False


def _mostly_stand_in_pairs(groups: Groups) -> bool:
    """Whether nine rows in ten are next to their mirror image, with like actions and unlike."""
    own, other = Excerpt(groups).actions
    are_images = (own[:-1] == other[1:]) & (other[:-1] == own[1:])
    is_paired = np.append(are_images, False) | np.append(False, are_images)
    kinds = is_paired[own == other], is_paired[own != other]
    return all(len(kind) >= 3 * FEWEST_CASES and kind.mean() >= 0.9 for kind in kinds)


def _mirror_image(totals: Totals, labels: Labels) -> Array | None:
    """For each cell of a one-shot log, the place of its mirror image, if all have one."""
    if labels.horizon > 1 or not _has_two_like_seats(labels):
        return None
    shape = len(labels.states), *labels.sizes.actions
    state, own, other = np.unravel_index(totals.cells, shape)
    images = np.ravel_multi_index((state, other, own), shape)
    image = np.searchsorted(totals.cells, images).clip(0, len(images) - 1)
    is_paired = (totals.cells[image] == images) & (totals.counts[image] == totals.counts)
    return image if is_paired.all() and not (totals.counts[own == other] % 2).any() else None


def _has_two_like_seats(labels: Labels) -> bool:
    return len(labels.actions) == 2 and labels.actions[0] == labels.actions[1]

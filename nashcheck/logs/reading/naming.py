"""The players, states and actions that a log's rows name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nashcheck.logs.reading.grouping import Groups, Places, Spelling
from nashcheck.logs.reading.labels import (
    ONLY_STATE,
    Labels,
    listing,
    other_order,
    spelt_as,
    vocabulary,
)
from nashcheck.logs.reading.legal_table import Legal, by_player
from nashcheck.logs.reading.limits import require_size
from reference_impl import InputError


def labels_of(
    groups: Groups, horizon: int, listed: list[Legal]
) -> tuple[Labels, dict[str, Places]]:
    """The game's labels, and for each part the place among them of each text that it has."""
    columns, layout = groups.table.columns, groups.layout
    places: dict[str, Places] = {}

    def settled(
        kind: str,
        found: dict[str, list[Spelling]],
        declared: Sequence[object] | None = None,
        unlogged: Iterable[str] = (),
    ) -> list[str]:
        """The labels that some columns share."""
        uses = Counter(dict.fromkeys(unlogged, 0))
        for spelling in (one for some in found.values() for one in some if one.label):
            uses[spelling.label] += spelling.rounds
        labels, place_of = vocabulary(kind, uses, declared, layout.case)
        for part, spellings in found.items():
            places[part] = {one.text: place_of[one.label] for one in spellings if one.label}
        return labels

    players = list(map(columns.name, columns.parts("action")))
    if "player" in columns.places:
        as_text = settled("players", {"player": groups.spellings("player")})
        players = other_order(as_text, None) or as_text
        places["player"] = {t: players.index(as_text[at]) for t, at in places["player"].items()}
    declared = _for_each_player(layout.action_labels, len(players))
    actions = [
        settled(
            f"{player!r} actions",
            {f"action_{j + 1}": groups.actions(j, places.get("player", {}))},
            declared[j],
            (one.action for one in own),
        )
        for j, (player, own) in enumerate(zip(players, by_player(listed, players), strict=True))
    ]
    states = [ONLY_STATE]
    if "state" in columns.places:
        states = settled("states", _state_spellings(groups, horizon), layout.state_labels)

    used = listing(map(columns.name, columns.parts("step", "state", "next", "action", "player")))
    require_size(horizon, len(states), list(map(len, actions)), used)
    orders = map(other_order, [states, *actions], [layout.state_labels, *declared])
    other_orders = {axis: order for axis, order in enumerate(orders) if order}
    return Labels(horizon, states, actions, players, other_orders), places


def _state_spellings(groups: Groups, horizon: int) -> dict[str, list[Spelling]]:
    """The next states of the last step are not read, and nor are those of rows that are done."""
    states = groups.spellings("state")
    if horizon == 1 or "next_state" not in groups.table.columns.places:
        return {"state": states}
    ahead = groups.spellings("next_state", f"steps_before < {horizon - 1} AND NOT is_done")
    labels = spelt_as([one.label for one in states], [one.label for one in ahead])
    respelt = [replace(one, label=label) for one, label in zip(ahead, labels, strict=True)]
    return {"state": states, "next_state": respelt}


def _for_each_player(
    declared: Sequence[Sequence[object]] | None, players: int
) -> Sequence[Sequence[object] | None]:
    if declared is None:
        return [None] * players
    if len(declared) not in (1, players):
        raise InputError(
            f"--action-labels is given {len(declared)} times, but there are {players} players. "
            "Give it once for all, or once for each"
        )
    return list(declared) * (players // len(declared))

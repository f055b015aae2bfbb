"""Rows become the transitions of the episodes that were played, or the episode is refused."""

import hashlib
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from nashcheck import InputError, sample
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.log import CUT_OFF, ENDED, read_log

HORIZON = 3
rounds = st.fixed_dictionaries(
    {
        "state": st.sampled_from("su"),
        "actions": st.tuples(st.sampled_from("ab"), st.sampled_from("bc")),
        "rewards": st.tuples(st.sampled_from([0, 0.25]), st.sampled_from([0.5, 1])),
        "valid": st.sampled_from([(1, 1)] * 4 + [(0, 1), (0, 0)]),
    }
)
episodes = st.tuples(st.lists(rounds, min_size=1, max_size=HORIZON), st.booleans())
WHOLE = [
    {"state": state, "actions": ("a", "b"), "rewards": (0, 1), "valid": (1, 1)} for state in "sus"
]


def tally(log):
    """The rounds and each player's total reward, by step, state, actions and successor."""
    labels, found = log.labels, {}
    places = np.unravel_index(log.cells, (*labels.sizes.cells[:2], *labels.sizes.actions))
    for h, s, a, b, ahead, count, means in zip(
        *places, log.successors, log.counts, log.means, strict=True
    ):
        successor = labels.states[ahead] if ahead >= 0 else ahead
        key = h, labels.states[s], labels.actions[0][a], labels.actions[1][b], successor
        found[key] = [count, *(count * means).round(9)]
    return found


def expected_tally(played, has_flags):
    found = {}
    for steps, has_ended in played:
        for h, one in enumerate(steps):
            if h + 1 < len(steps):
                successor = steps[h + 1]["state"]
            else:
                successor = CUT_OFF if has_flags and not has_ended and h < HORIZON - 1 else ENDED
            if all(one["valid"]):
                key = h, one["state"], *one["actions"], successor
                found[key] = np.add(found.get(key, 0), [1, *one["rewards"]]).tolist()
    return found


def logged(played, is_long):
    rows = []
    for number, (steps, has_ended) in enumerate(played):
        for h, one in enumerate(steps):
            shared = {"episode": number, "step": h + 1, "state": one["state"]}
            shared["over"] = has_ended and h == len(steps) - 1
            own = list(zip(one["actions"], one["rewards"], one["valid"], strict=True))
            if is_long:
                names = "action", "reward", "valid"
                rows += [shared | dict(zip(names, own[j], strict=True), who=j) for j in (0, 1)]
            else:
                names = "action_1", "action_2", "reward_1", "reward_2", "valid"
                cells = *one["actions"], *one["rewards"], min(one["valid"])
                rows.append(shared | dict(zip(names, cells, strict=True)))
    return pd.DataFrame(rows)


def half_of(name):
    """The lowest bit of the first byte of the id's MD5."""
    return hashlib.md5(str(name).encode()).digest()[0] & 1


@pytest.mark.slow
@seed(0)
@settings(max_examples=40, deadline=None, database=None)
@given(
    played=st.lists(episodes, min_size=2, max_size=8),
    is_long=st.booleans(),
    has_flags=st.booleans(),
    as_text=st.booleans(),
    order=st.integers(0, 1000),
)
def test_every_row_is_in_a_round_or_filtered(
    tmp_path_factory, played, is_long, has_flags, as_text, order
):
    played = [*played, (WHOLE, True)]
    source = frame = logged(played, is_long).sample(frac=1, random_state=order)
    if as_text:
        source = tmp_path_factory.mktemp("episodes") / "log.csv"
        source.write_text(frame.astype({"episode": float}).to_csv(index=False) + "\n")
    layout = Layout(player="who" * is_long, done="over" * has_flags, where="valid=1")
    log = read_log(source, layout)

    assert tally(log) == expected_tally(played, has_flags)
    assert log.skipped_rows == as_text
    assert log.rounds * (1 + is_long) + log.filtered_rows == len(frame)
    for number, half in enumerate(log.halves):
        own = [one for name, one in enumerate(played) if half_of(name) == number]
        assert tally(half) == expected_tally(own, has_flags)


def lines(*rows, header="episode step state player action reward done"):
    return "".join(",".join(row.split(" ")) + "\n" for row in (header, *rows))


FIRST = "x 0 s 1 a 0 0", "x 0 s 2 a 0 0"
LAST = "x 1 u 1 a 0 1", "x 1 u 2 a 0 1"
LONG = {"player": "player", "done": "done"}
WIDE = "episode step state action_1 action_2 reward next_state"
BROKEN = [
    (lines(*FIRST, LAST[0]), LONG, "episode = 'x' has no row for the player '2' at step 1"),
    (lines(*FIRST, *LAST, LAST[1]), LONG, "episode = 'x' has a repeated row at step 1"),
    (lines(FIRST[0], FIRST[0], *LAST), LONG, "'x' has a repeated row at step 0"),
    (lines(*FIRST, "x 2 u 1 a 0 1", "x 2 u 2 a 0 1"), LONG, "has step 2, but no step 1"),
    (lines(*FIRST, "y 1 u 1 a 0 1", "y 1 u 2 a 0 1"), LONG, "'y' .* step 1, but no step 0"),
    (lines(*FIRST, LAST[0], "x 1 s 2 a 0 1"), LONG, "at step 1 that differ .*'state'"),
    (lines(FIRST[0], "x 0 s 2 a 0 1", *LAST), LONG, "at step 0 that differ .*'done'"),
    (lines("x 0 s 1 a 0 1", LAST[0]), LONG, "ends at step 0, but has a row at the next"),
    (lines(*FIRST, " 1 u 1 a 0 1"), LONG, "row 4, column 'episode' is empty"),
    (lines(*FIRST, "x 1 u  a 0 1"), LONG, "row 4, column 'player' is empty"),
    (lines(FIRST[0], LAST[0], "y 0 s 1 a 0 0"), {"player": "player"}, "--done 'done'"),
    (lines(*FIRST, "x 1 u 1 b 0 1", LAST[1]), LONG | {"where": "player=3"}, "every row"),
    (lines(*(f"x 0 s {who} a 0 1" for who in range(30))), LONG, "30 players.* seat"),
    (
        lines("x 0 s a a 0 s", "x 1 u a a 0 ", header=WIDE),
        {"episode": "episode"},
        "next state at step 0 that is not the state of its next row",
    ),
    (
        lines("x 0 s a a 0 5", "x 1 u a a 0 4", header=WIDE.replace("next_state", "count")),
        {},
        "another count after step 0",
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize(("text", "options", "message"), BROKEN, ids=[one[2] for one in BROKEN])
def test_a_broken_episode_is_refused_with_its_key(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_a_filter_may_remove_a_repeat_or_a_whole_player(read):
    again = read(lines(*FIRST, *LAST, "x 1 u 2 NA 0 1"), where="action!=NA", **LONG)
    assert (again.rounds, again.filtered_rows, again.successors.tolist()) == (2, 1, [1, ENDED])
    alone = read(lines(*FIRST, *LAST), where="player=2", **LONG)
    assert (alone.labels.players, alone.successors.tolist()) == (["2"], [1, ENDED])


def test_a_state_that_only_filtered_rows_have_cuts_the_episode_off(read):
    rows = "x 0 s a a 0", "x 1 ? a a oops", "y 0 s b a 0", "y 1 s b a 0"
    log = read(lines(*rows, header=WIDE.removesuffix(" next_state")), where="state!=?")
    assert (log.labels.states, log.successors.tolist()) == (["s"], [CUT_OFF, 0, ENDED])


def test_ids_that_restart_in_each_treatment(read):
    """The first episode of A has one step, and that of B two."""
    rows = "1 0 s a a 0 A", "1 0 s a a 0 B", "1 1 u a a 0 B", "2 0 s b a 0 A", "2 1 u a a 0 A"
    text = lines(*rows, header=WIDE.replace("next_state", "treatment"))
    with pytest.raises(InputError, match="both kept and filtered rows at step 0"):
        read(text, where="treatment=A")
    log = read(text, where="treatment=A", episode=["treatment", "episode"])
    assert log.successors.tolist() == [ENDED, 1, ENDED]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "fact"),
    [
        (["x 0 s a a 0 u", "x 0 s a a 0 u", "x 1 u a a 1 "], "has a repeated row at step 0"),
        (["x 0 s a a 0 u", "y 0 s a a 0 u", "z 1 u a a 1 "], "has a gap"),
        (["x 0 s a a 0 u", " 0 s a a 0 u", "x 1 u a a 1 "], "row 3, column 'episode' is empty"),
    ],
)
def test_a_faulty_episode_column_is_refused_until_it_is_left_out(read, rows, fact):
    log = read(lines(*rows, header=WIDE), episode="")
    assert (log.counts.tolist(), log.successors.tolist(), log.halves) == ([2, 1], [1, ENDED], None)
    with pytest.raises(InputError, match=f"{fact}.* --episode ''"):
        read(lines(*rows, header=WIDE))


def test_columns_that_only_look_like_a_shape(read):
    one_shot = read(
        lines("1 1 a b 0", "1 2 a b 1", header="episode round action_1 action_2 reward")
    )
    assert (one_shot.rounds, one_shot.labels.horizon) == (2, 1)
    agreeing = read(lines("x 0 s a a 0 u 0", "x 1 u a a 0 end 1", header=f"{WIDE} done"))
    assert agreeing.successors.tolist() == [1, ENDED]


def test_counted_episodes_are_weighted_and_never_split(read):
    header = WIDE.replace("next_state", "count")
    log = read(lines("x 0 s a a 0 5", "x 1 u a a 0 5", "y 0 s a a 0 2", header=header))
    assert (log.successors.tolist(), log.counts.tolist()) == ([ENDED, 1, ENDED], [2, 5, 5])
    assert log.halves is None


def test_sampled_episodes_are_whole_and_markov():
    """Each step leads to either state by a fair coin, so all eight paths are equally likely."""
    game = {"rewards": np.zeros((4, 2, 1, 1, 2)), "transitions": np.full((4, 2, 1, 1, 2), 0.5)}
    drawn = sample(game, 8000)
    frame = pd.DataFrame(drawn.columns).sort_values(["episode", "step"])
    states, ahead = (frame[name].to_numpy().reshape(-1, 4) for name in ("state", "next_state"))
    assert (states[:, 1:] == ahead[:, :-1]).all()
    paths = Counter(map("".join, states))
    assert len(paths) == 8
    assert all(abs(count - 1000) < 4 * 1000**0.5 for count in paths.values())
    first, second = read_log(drawn.columns, Layout(**drawn.options)).halves
    for half in (first, second):
        assert half.counts[half.cells == 0].sum() == pytest.approx(4000, abs=200)

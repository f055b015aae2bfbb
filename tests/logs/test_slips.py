"""A true game's log, in any shape and with any slip, gives the clean log's result or is refused."""

import os
from dataclasses import dataclass, field, replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import Phase, event, given, seed, settings
from hypothesis import strategies as st

from nashcheck import InputError, certify
from tests.logs.worlds import play, random_world

pytestmark = pytest.mark.slow

CASES = int(os.environ.get("NASHCHECK_LOGS", "5"))
EPISODES = 120
NAMES = ["striker", "keeper", "coach"]
"""The players, who are not in the order of the alphabet."""


@dataclass
class Case:
    """A log with what goes with it. `edit` changes its workbook, if it is saved as one."""

    log: pd.DataFrame
    strategy: dict
    options: dict = field(default_factory=dict)
    edit: object = None

    def but(self, log=None, edit=None, **options):
        log = self.log if log is None else log
        return replace(self, log=log, edit=edit or self.edit, options=self.options | options)


def clean_case(rng):
    """Episodes that end early, are cut off or run to the end, and a strategy for their game."""
    while True:
        world = replace(random_world(rng), cuts=(0.25, 0.25), zero_sum=False)
        log = play(world, EPISODES, rng)
        horizon, _, _, players = world.wins.shape
        is_rich = log["done"][log["step"] == 0].sum() >= 12 and log["state"].nunique() == 2
        if horizon > 1 and players > 1 and is_rich:
            break
    names = NAMES[:players]
    log = log.rename(columns={f"action_{j + 1}": name for j, name in enumerate(names)})
    strategy = {"players": names, "states": [0, 1], "actions": [[0, 1]] * players}
    strategy["strategy"] = list(rng.dirichlet([1, 1], (players, horizon, 2)))
    options = {"actions": names, "action_labels": [0, 1], "horizon": horizon, "done": "done"}
    return Case(log.drop(columns="next_state"), strategy, options)


def is_last(log):
    return log["step"] == log.groupby("episode")["step"].transform("max")


def some_rows(log, rng, among=None):
    """A few of the log's rows, which by default are of episodes that go on."""
    return rng.choice(log.index[~is_last(log) if among is None else among], 5, replace=False)


def with_next_states(case):
    log = case.log.assign(next_state=case.log.groupby("episode")["state"].shift(-1))
    return case.but(log)


def with_a_row_for_each_player(case):
    names = case.options["actions"]
    log = case.log.rename(columns={name: f"action_{j + 1}" for j, name in enumerate(names)})
    log = pd.wide_to_long(log, ["action", "reward"], ["episode", "step"], "role", "_").reset_index()
    log["role"] = np.take(names, log["role"] - 1)
    return case.but(log, player="role", actions="action")


def with_a_flag_for_cuts(case):
    log = case.log.assign(stopped=is_last(case.log) & ~case.log["done"]).drop(columns="done")
    return case.but(log, done=None, truncated="stopped")


def with_words_for_rewards(case):
    words = case.log.filter(like="reward").replace({0: "Lost", 1: "Won"})
    return case.but(case.log.assign(**words), reward_values={"won": 1, "lost": 0})


def with_other_columns(case):
    """Columns that bear on nothing, and that a clean log may have."""
    log, rng = case.log, np.random.default_rng(0)
    others = {"lab": log["episode"] % 3, "seconds": rng.random(len(log)).round(2)}
    others |= {"won": log["reward_1"] > 0, "rainy": rng.random(len(log)) < 0.2}
    return case.but(log.assign(**others))


SHAPES = [
    lambda case: case,
    with_next_states,
    with_a_row_for_each_player,
    with_a_flag_for_cuts,
    with_words_for_rewards,
    with_other_columns,
]


def an_unnamed_flag(case, rng):
    option = "truncated" if case.options.get("truncated") else "done"
    name = rng.choice(["fin", "flag_3", "dones", "status"])
    log = case.log.rename(columns={case.options[option]: name})
    log[name] = np.where(log[name], *[(1, 0), (0, 1), ("over", "running")][rng.integers(3)])
    return case.but(log, **{option: None})


def an_unnamed_step(case, rng):
    log = case.log.rename(columns={"step": "k", "episode": rng.choice(["episode", "match_id"])})
    return case.but(log, horizon=None)


def joined_to_itself(case, rng):
    log = pd.concat([case.log] * rng.integers(2, 4), ignore_index=True)
    return case.but(log.rename(columns={"episode": rng.choice(["episode", "match_id"])}))


def steps_from_0_and_from_1(case, rng):
    log = case.log.assign(step=case.log["step"] + (case.log["episode"] % rng.integers(2, 9) == 1))
    return case.but(log, horizon=None)


def a_lost_row(case, rng):
    log = case.log
    return case.but(log.drop(some_rows(log, rng, (log["step"] == 0) & ~is_last(log))))


def failed_formulas(case, rng):
    column = rng.choice([name for name in case.log if name != "episode"])
    log = case.log.astype({column: object})
    log.loc[some_rows(case.log, rng), column] = rng.choice(["#N/A", "#REF!", "#DIV/0!"])
    return case.but(log)


def missing_values(case, rng):
    column = rng.choice(["state", np.ravel(case.options["actions"])[0]])
    log = case.log.astype({column: object})
    log.loc[some_rows(case.log, rng), column] = rng.choice(["NA", "nan", "null", ""])
    return case.but(log, action_labels=None)


def labels_as_floats(case, rng):
    log = case.log.astype({"state": object})
    rows = log.index if rng.random() < 0.5 else some_rows(log, rng)
    log.loc[rows, "state"] = [f"{state}.0" for state in log.loc[rows, "state"]]
    return case.but(log)


def with_practice(case, real, practice):
    """The log, below a few episodes that must be filtered out."""
    early = case.log[case.log["episode"] < 20]
    early = early.assign(episode=early["episode"] + EPISODES, phase=practice)
    return pd.concat([early, case.log.assign(phase=real)], ignore_index=True)


def a_filter_spelt_otherwise(case, rng):
    real, practice, typed = [
        ("1,5", "0,5", "0.5"),
        (1.5, 0.5, "0.50"),
        ("FALSE", "TRUE", "1"),
        (0, 1, "true"),
        ("main", "Practice", "practice"),
        ("main", "practice", "practise"),
        ("main", "warm–up", "warm-up"),
    ][rng.integers(7)]
    return case.but(with_practice(case, real, practice), where=f"phase!={typed}")


def merged_cells(case, rng):
    log = with_practice(case, "main", "practice")
    first_real = int((log["phase"] == "practice").sum())
    log["phase"] = log["phase"].mask(log["phase"].duplicated())

    def merge(book):
        for top, bottom in (0, first_real), (first_real, len(log)):
            book.active.merge_cells(None, top + 2, log.shape[1], bottom + 1, log.shape[1])

    return case.but(log, edit=merge, where="phase!=practice")


def a_second_sheet(case, rng):
    def split(book):
        rows = list(book.active.values)
        book.active.delete_rows(len(rows) // 2 + 1, len(rows))
        second = book.create_sheet("later")
        header = [[f"{name}s" for name in rows[0]], [*rows[0][:-2], "x", "y"], []][rng.integers(3)]
        for row in (header, *rows[len(rows) // 2 :]):
            second.append(row)

    return case.but(edit=split)


def legal_actions_spelt_otherwise(case, rng):
    states = [[0.0, 1.0], ["0.0", "1.0"], [False, True], ["00", "01"]][rng.integers(4)]
    table = {"state": np.repeat(states, 2), "action": rng.choice([1, 1.0]) * np.tile([0, 1], 2)}
    return case.but(legal_actions=table, action_labels=None)


def a_strategy_in_another_order(case, rng):
    strategy = {name: part[::-1] for name, part in case.strategy.items() if name != "states"}
    spell = [str, str.upper, lambda name: f"{name} side"][rng.integers(3)]
    strategy |= {"players": list(map(spell, strategy["players"])), "states": ["0.0", "1.0"]}
    return replace(case, strategy=strategy)


def a_strategy_without_names(case, rng):
    strategy = {name: part for name, part in case.strategy.items() if name != "players"}
    return replace(case, strategy=strategy)


SLIPS = [
    an_unnamed_flag,
    an_unnamed_step,
    joined_to_itself,
    steps_from_0_and_from_1,
    a_lost_row,
    failed_formulas,
    missing_values,
    labels_as_floats,
    a_filter_spelt_otherwise,
    merged_cells,
    a_second_sheet,
    legal_actions_spelt_otherwise,
    a_strategy_in_another_order,
    a_strategy_without_names,
]


def saved(case, form, folder):
    if form == "frame":
        return case.log
    if form == "xlsx":
        case.log.to_excel(folder / "log.xlsx", index=False)
        if case.edit:
            book = openpyxl.load_workbook(folder / "log.xlsx")
            case.edit(book)
            book.save(folder / "log.xlsx")
        return folder / "log.xlsx"
    european = {"sep": ";", "decimal": ","} if form == "semicolons" else {}
    case.log.to_csv(folder / "log.csv", index=False, **european)
    return folder / "log.csv"


def figures(case, form, folder):
    """The estimates and the interval, with the players in the order of their names."""
    found = certify(saved(case, form, folder), case.strategy, target=100, **case.options)
    values = [value for _, value in sorted(zip(found.players, found.estimated_values, strict=True))]
    ends = found.certificate.gap_lower, found.certificate.gap_upper
    return [found.rounds, found.estimated_gap, *values, *ends]


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: slip.__name__)
@seed(0)
@settings(max_examples=CASES, deadline=None, database=None, phases=[Phase.generate])
@given(
    game=st.integers(0, 10**6),
    shape=st.sampled_from(SHAPES),
    form=st.sampled_from(["frame", "commas", "semicolons", "xlsx"]),
)
def test_a_slip_changes_no_result(tmp_path_factory, slip, game, shape, form):
    folder, rng = tmp_path_factory.mktemp("slips"), np.random.default_rng(game)
    clean = clean_case(rng)
    expected = pytest.approx(figures(clean, "frame", folder))
    assert figures(shape(clean), form, folder) == expected
    try:
        found = figures(slip(shape(clean), rng), form, folder)
    except InputError as refusal:
        event(f"refused: {str(refusal)[:40]}")
        return
    event("read as the clean log")
    assert found == expected

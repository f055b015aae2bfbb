"""Logs as people save them give the clean log, or a message that names the cause."""

import tempfile

import duckdb
import numpy as np
import pandas as pd
import pytest

from nashcheck import InputError
from nashcheck.logs.reading import limits
from nashcheck.logs.reading.documents import BLOCK, read_text
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.log import read_log
from nashcheck.logs.reading.sources import database

HEADER = "step,state,action_1,action_2,reward,next_state,count\n"
ROWS = "1,café,L,NA,0.25,01,3\n1,café,R,NA,1,,2\n2,01,L,NA,0.5,,4\n1,café,L,NA,0.75,01,1\n"
CLEAN = HEADER + ROWS
ONE_SHOT = "action_1,action_2,reward\n"


def assert_clean(log):
    assert (log.labels.horizon, log.first_step) == (2, 1)
    assert (log.labels.states, log.labels.actions) == (["01", "café"], [["L", "R"], ["NA"]])
    assert log.cells.tolist() == [2, 3, 4]
    assert log.successors.tolist() == [0, -1, -1]
    assert log.counts.tolist() == [4, 2, 4]
    assert log.means.ravel().tolist() == [1.5 / 4, 1, 0.5]
    assert log.squares.ravel().tolist() == [(3 * 0.25 + 0.75**2) / 4, 1, 0.5]


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "quoted decimal commas": CLEAN.replace("0.25", '"0,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "title": 'Results, "final"\n\n' + CLEAN,
    "padded title": "Results,,,,,,\n,,,,,,\n" + CLEAN,
    "blank rows": HEADER + "\n   \n,,\n" + ROWS + ",,,,,,\n\n",
    "a separator after each row": HEADER + ROWS.replace("\n", ",\n"),
    "a separator after the header": HEADER.replace("\n", ",\n") + ROWS,
    "stray spaces": each_line(lambda line: line.replace(",", " , ") + "\u00a0"),
    "all quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "header in words": HEADER.title().replace("_", " ") + ROWS,
    "extra columns": each_line(lambda line: f'note,{line},"two\nlines",').replace("\nl", " l", 1),
    "rows reversed": HEADER + "".join(reversed(ROWS.splitlines(keepends=True))),
    "columns reversed": each_line(lambda line: ",".join(reversed(line.split(",")))),
    "a decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "other numerals": CLEAN.replace("0.25,01,3", "2.5E-1,01,3.0").replace("\n2,", "\n2.0,"),
    "a row with count 0": CLEAN + "1,nowhere,X,Y,0,,0\n",
    "all at once": ("sep=;\nRésultats\n" + EUROPEAN).replace("\n", "\r\n").encode("cp1252"),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_forms_of_file(read, form):
    assert_clean(read(FORMS[form]))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (text, "utf-8")
            for text in ["é", "Ã", "焕邻", "👩‍🔬 ✅", "28 ℃ № µ", "charset=cp1252 é"]
        ),
        *((text, "cp1252") for text in ["é", "€ “a” – ½ ±", "Größe", "ñ,ø", "encoding: utf-8 é"]),
        ("焕\n邻", "utf-16"),
        ("\n" * BLOCK + "é", "cp1252"),
        ("a👩\n" * BLOCK, "utf-16"),
        ("a,b\n" * (BLOCK // 4 - 1) + "aé\n", "cp1252"),
        ("a" + "é" * 2 * BLOCK, "utf-8"),
        ("↑,−1,\x1b[2J", "utf-8"),
    ],
    ids=lambda value: value[-12:],
)
def test_encodings(tmp_path, text, encoding):
    (tmp_path / "text").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "text") == text


def test_parquet_frames_and_arrays(tmp_path):
    (tmp_path / "log.csv").write_text(CLEAN, encoding="utf-8")
    texts = dict.fromkeys(["state", "next_state"], str)
    frame = pd.read_csv(tmp_path / "log.csv", dtype=texts, keep_default_na=False, na_values="")
    duckdb.from_df(frame).to_parquet(str(tmp_path / "log[1].parquet"))
    duckdb.from_df(frame[:1]).to_parquet(str(tmp_path / "log1.parquet"))
    for source in (tmp_path / "log[1].parquet", frame, frame.to_dict("list")):
        assert_clean(read_log(source, Layout()))
    assert_clean(read_log(frame.astype({"state": "category", "reward": "float32"}), Layout()))


def test_numbered_states_survive_the_floats_that_an_ending_causes(read):
    log = {"step": [0, 1], "state": np.array([1, 2]), "next_state": np.array([2, np.nan])}
    log |= {"action_1": [0, 0], "action_2": [0, 0], "reward": np.float32([0.1, 0])}
    for found in (read_log(log, Layout(reward_range=(0, 0.1))), read(pd.DataFrame(log).to_csv())):
        assert (found.labels.states, found.successors.tolist()) == (["1", "2"], [1, -1])


def test_a_late_fraction_is_not_retyped(read):
    rewards = [0, 1] * 60_000 + [0.4]
    from_file = read(ONE_SHOT + "".join(f"a,b,{reward}\n" for reward in rewards))
    same = ["a"] * len(rewards)
    from_lists = read_log({"action_1": same, "action_2": same, "reward": rewards}, Layout())
    for log in (from_file, from_lists):
        assert log.means.item() * log.counts.item() == pytest.approx(60_000.4, abs=1e-6)


def test_rewards_far_from_zero_keep_their_variance(read):
    log = read(ONE_SHOT + "a,b,1000000000\na,b,1000000001\n", reward_range=(1e9, 1e9 + 1))
    assert (log.means.item(), log.squares.item()) == (0.5, 0.5)


def test_empty_rows_are_counted(read):
    assert read("id,action_1,action_2,reward\n1,,,\n2,a,b,1\n\n3, , , \n").skipped_rows == 3


def test_names_and_paths_stay_text(read):
    names = ['a"; DROP TABLE groups; --', "it's"]
    text = '"a""; DROP TABLE groups; --",it\'s,#1\n\'); --,#x,1\n'
    log = read(text, name="o'x=1 [*]/l?g.csv", actions=names, rewards="#1")
    assert log.labels.actions == [["'); --"], ["#x"]]


def test_nothing_is_left_behind(read, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(InputError):
        read(ONE_SHOT + "a,b,7\n")
    assert [path.name for path in tmp_path.iterdir()] == ["log.csv"]


@pytest.mark.slow
@pytest.mark.parametrize(("common", "rare"), [("L", "l"), ("1", "1.0"), ("up", "up.")])
def test_labels_that_look_alike(read, common, rare):
    text = f"{ONE_SHOT}{rare},b,0\n{common},b,1\n{common},b,1\n"
    with pytest.raises(InputError, match=r"--ignore-case .* --match-case"):
        read(text)
    assert read(text, case="ignore").labels.actions[0] == [common]
    assert read(text, case="match").labels.actions[0] == [common, rare]
    assert read(text, action_labels=[[common, rare], ["b"]]).counts.tolist() == [2, 1]


WIDE = {"reward_range": (0, 5000)}
FAULTS = [
    (ONE_SHOT + "a,b,1\n\na,,1\n", {}, "row 4, column 'action_2' is empty"),
    ("Title\n" + ONE_SHOT + "a,b,\n", {}, "row 3, column 'reward' is empty"),
    (ONE_SHOT + "a,b,1.5\n", {}, "row 2, column 'reward': '1.5' is outside .* --reward-range"),
    (ONE_SHOT + "a,b,−1\n", {}, "outside the reward range"),
    (ONE_SHOT + "a,b,goal\n", {}, "row 2, column 'reward': 'goal' is not a number"),
    (ONE_SHOT + "a,b,NaN\n", {}, "'NaN' is not a number"),
    (ONE_SHOT + 'a,b,"1,200"\n', WIDE, "thousands separator"),
    ("action_1;action_2;reward\na;b;1.200\n", WIDE, "thousands separator"),
    ("Title\n\n" + ONE_SHOT + "a,b,1\na,b,0,5\n", {}, "row 5 has more cells"),
    (ONE_SHOT + "a,b,1\na,b", {}, "row 3 has fewer cells"),
    (ONE_SHOT + 'a,"b,1\na,b,1\n', {}, "row 2 has a quote"),
    (CLEAN + "1,01,L,NA,0,,-1\n", {}, "row 6, column 'count': '-1' is not a whole number"),
    (CLEAN + "1,01,L,NA,0,,1.5\n", {}, "'1.5' is not a whole number"),
    (CLEAN + "1,01,L,NA,0,,1.000\n", {}, "thousands separator"),
    (CLEAN + "first,01,L,NA,0,,1\n", {}, "row 6, column 'step'"),
    (CLEAN + ",,,,,01,\n", {}, "row 6, column 'action_1' is empty"),
    (HEADER + "2,01,L,NA,0,,1\n", {}, "'step' starts at 2"),
    (CLEAN, {"horizon": 1}, "steps 1 to 2, but --horizon is 1"),
    (CLEAN, {"next_state": ""}, "no column 'next_state'"),
    (CLEAN, {"count": "n"}, "no column 'n'; its columns are 'step', .* --count"),
    (CLEAN, {"state_labels": ["01"]}, "states 'café', which are not declared"),
    (CLEAN, {"action_labels": [["L", "NA"]]}, "actions 'R', which are not declared"),
    (CLEAN, {"actions": ["action_1", "action_1"]}, "'action_1' is named for two parts"),
    (CLEAN, {"reward_range": (1, 1)}, "LOW < HIGH"),
    (ONE_SHOT + "a,b,1\n", {"horizon": 2}, "no column 'step'"),
    ("kicker,keeper,goal\na,b,1\n", {}, "no column 'action_1'; .*'kicker'.* --actions"),
    ("action_1,action_2,reward_1\na,b,1\n", {}, "no column 'reward_2'"),
    ("action_1,action_2,action_3,reward\na,b,c,1\n", {}, "3 action columns"),
    ("action_1,action_2,reward,reward\na,b,1,0\n", {}, "2 columns named 'reward'"),
    ("action_1,action_2,reward,reward_1,reward_2\na,b,1,0,0\n", {}, "Choose with --rewards"),
    (ONE_SHOT, {}, "no rounds"),
    ("", {}, "is empty"),
    (b"PK\x03\x04\x14\x00\x00\x00", {}, "workbook"),
    (b"PAR1 and no more", {}, "cannot be read"),
    (ONE_SHOT + "".join(f"{i},b,1\n" for i in range(1500)), {}, "1,500 × 1 actions, .*'action_1'"),
    (CLEAN + "1700000000,01,L,NA,0,,1\n", {}, "1,700,000,000 steps"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("text", "options", "message"), FAULTS, ids=[f[2] for f in FAULTS])
def test_faults_are_named(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_an_id_taken_for_the_state_is_refused_from_the_first_rows():
    ids = np.arange(300_000)
    log = {"id": ids, "action_1": ids % 2, "action_2": ids % 3, "reward": ids % 2}
    with pytest.raises(InputError, match=r"100,000 states .* limit is 50,000 states.*'id'"):
        read_log(log, Layout(state="id"))


def test_an_id_that_grows_slowly_is_refused_from_the_first_million_rows(read):
    """The broken last row would be refused first, if it were reached."""
    rows = "".join(f"{episode},a,b,1\n" * 10 for episode in range(150_000))
    with pytest.raises(InputError, match=r"100,000 states .* limit is 50,000 states"):
        read("state," + ONE_SHOT + rows + "broken")


def test_too_many_transitions_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_TRANSITIONS", 2)
    with pytest.raises(InputError, match=r"3 different transitions, .* limit is 2"):
        read(CLEAN)


def test_too_many_joint_actions_are_refused():
    log = {f"{kind}_{j + 1}": [0, 1] for kind in ("action", "reward") for j in range(22)}
    with pytest.raises(InputError, match="table entries"):
        read_log(log, Layout())


def test_an_interrupted_query_is_a_keyboard_interrupt():
    with pytest.raises(KeyboardInterrupt), database():
        raise RuntimeError("Query interrupted")

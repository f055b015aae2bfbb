"""Each line of a file is a round, a counted skip, a reported title or a refusal."""

import csv
import io
from collections import Counter

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from nashcheck import InputError
from nashcheck.logs.reading import delimited
from nashcheck.logs.reading.layout import Layout
from nashcheck.logs.reading.log import read_log

HEADER = "action_1,action_2,reward,note\n"
LABELS = ["L", "R", "a,b", 'say "x"', "two\nlines", "é;|"]
NOTES = [
    "",
    "\nround 1, L, R, 1\n",
    '"',
    '6"',
    "a, b; c",
    "see\nbelow",
    "round 1, L, R, 1\nround 2, L, R, 1\n",
]
TITLES = ["Results", "", 'The "final", day 2', "Seed;42", '"open']

rounds = st.fixed_dictionaries(
    {
        "action_1": st.sampled_from(LABELS),
        "action_2": st.sampled_from(LABELS),
        "reward": st.sampled_from([0, 0.25, 1]),
        "n": st.sampled_from([0, 1, 1, 3]),
        "note": st.sampled_from(NOTES),
    }
)
NAMES = st.permutations(["action_1", "action_2", "reward", "n", "note"])
SEPARATORS = st.sampled_from(delimited.SEPARATORS)


def tally(log):
    """The rounds and the total reward of each pair of actions."""
    first, second = log.labels.actions
    pairs = [(first[cell // len(second)], second[cell % len(second)]) for cell in log.cells]
    paid = (log.counts * log.means[:, 0]).round(9)
    return dict(zip(pairs, zip(log.counts, paid, strict=True), strict=True))


def expected_tally(rows):
    counts, paid = Counter(), Counter()
    for row in rows:
        counts[row["action_1"], row["action_2"]] += row["n"]
        paid[row["action_1"], row["action_2"]] += row["n"] * row["reward"]
    return {pair: (count, paid[pair]) for pair, count in counts.items() if count}


@pytest.fixture(scope="module")
def read_in_small_blocks(tmp_path_factory):
    """Blocks of a few rows, so that their ends fall everywhere."""
    path = tmp_path_factory.mktemp("lines") / "log.csv"

    def run(text):
        path.write_bytes(text.encode())
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(delimited, "MOST_ROW_LENGTH", 150)
            return read_log(path, Layout(count="n"))

    return run


@pytest.mark.slow
@seed(0)
@settings(max_examples=40, deadline=None, database=None)
@given(
    titles=st.lists(st.sampled_from(TITLES), max_size=2),
    names=NAMES,
    rows=st.lists(rounds | st.sampled_from(["", "  ", ",,"]), min_size=3, max_size=20),
    separator=SEPARATORS,
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    ends_its_last_line=st.booleans(),
)
def test_a_well_formed_file_is_read_whole(
    read_in_small_blocks, titles, names, rows, separator, quoting, line_end, ends_its_last_line
):
    rows = [*rows, {"action_1": "L", "action_2": "L", "reward": 1, "n": 1, "note": ""}]
    file = io.StringIO()
    writer = csv.DictWriter(file, names, delimiter=separator, quoting=quoting, lineterminator="\n")
    file.writelines(title + "\n" for title in titles)
    writer.writeheader()
    for row in rows:
        writer.writerow(row) if isinstance(row, dict) else file.write(row + "\n")
    text = file.getvalue() if ends_its_last_line else file.getvalue()[:-1]

    log = read_in_small_blocks(text.replace("\n", line_end))
    played = [row for row in rows if isinstance(row, dict) and row["n"]]
    assert tally(log) == expected_tally(played)
    assert (log.title_rows, log.skipped_rows) == (len(titles), len(rows) - len(played))


@pytest.mark.slow
@seed(0)
@settings(max_examples=80, deadline=None, database=None)
@given(
    names=NAMES,
    lines=st.lists(
        st.sampled_from(["x"] * 4 + ['"', ' "', '"open', '6"', '"x"', ""])
        | st.sampled_from(["x"] * 6 + ["<blank>", "<header>", "<longer header>", "<short>"]),
        min_size=2,
        max_size=8,
    ),
    separator=SEPARATORS,
)
def test_a_hand_typed_file_loses_no_line(read_in_small_blocks, names, lines, separator):
    """Each line is typed as one round with some note, with no thought for quoting."""
    cells = {"action_1": "L", "action_2": "R", "reward": "1", "n": "1"}
    odd = {"<blank>": [], "<header>": names, "<longer header>": [*names, "step"], "<short>": ["L"]}
    rows = [odd.get(note, [cells.get(name, note) for name in names]) for note in lines]
    text = "".join(separator.join(row) + "\n" for row in [names, *rows])
    try:
        log = read_in_small_blocks(text)
    except InputError:
        assert set(lines) - {"x", '"x"', '6"', "", "<blank>"} or set(lines) == {"<blank>"}
    else:
        assert (log.title_rows, log.skipped_rows) == (0, lines.count("<blank>"))
        assert log.counts.sum() + log.skipped_rows == len(lines)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "action_1,action_2,reward\n" + "a,b,1\n" * 160 + HEADER + "a,b,0,x\n" * 20,
            "row 162 is a second header",
        ),
        (HEADER + "a,b,1,x\n" + HEADER, "row 3 is a second header"),
        ("me,you,won\na,b,1\n" + HEADER + "a,b,0,x\n", "line 2 looks like a round"),
        (HEADER + 'a,b,1,"\n' * 2000, "row 2 has a quote that takes the next lines"),
        (HEADER + 'a,b,1,"\na,b,NA,"\n', "row 2 has a quote that takes the next lines"),
        ("note," + HEADER + '",a,b,1,\n' * 2, "row 2 has a quote that takes the next lines"),
        ("id," + HEADER + '"so,a,b,1,\n",a,b,1,\n', "row 2 has a quote that takes the next lines"),
        (HEADER + 'a,b,1,x\na,b,1,"so\na,b,0,x\na,b,0,6"\n', "row 3 has a quote that takes"),
        (HEADER + 'a,b,1,x\na,b,1,"\na,b,0,x\n', "row 3 has a quote that is not closed"),
        ('action_1,action_2,reward,"\na,b,1,"\na,b,0,x\n', "line 2 looks like a round"),
        (HEADER + "a,b,1,x\na,b,1," + "x" * 9_000_000, "row 3 is longer than 2,000,000"),
        (HEADER + "a,b,1," + "x" * 9_000_000 + "\na,b,1,x\n", "row 2 is longer than 2,000,000"),
        ("," * 30_000, "more than 20,000 cells"),
    ],
    ids=lambda value: value[:30],
)
def test_lines_that_would_vanish_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "header", ['action_1,action_2,reward,"free\ntext"', 'action_1,"action\n2",reward,note']
)
def test_a_header_may_have_a_line_break(read, header):
    log = read(f"Title\n{header}\na,x,1,n\nb,x,0,n\n")
    assert (log.counts.tolist(), log.title_rows) == ([1, 1], 1)
    with pytest.raises(InputError, match="row 3, column 'reward'"):
        read(f"{header}\na,x,1,n\nb,x,7,n\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    "names", ["action_1 action_2 reward note", "note action_1 action_2 reward"]
)
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_large_file_whose_notes_look_like_rows(read, names, ending):
    note = "\n".join(f"round {number}, L, R, 1" for number in range(40)) + ending
    file = io.StringIO()
    writer = csv.DictWriter(file, names.split())
    writer.writeheader()
    writer.writerows([{"action_1": "L", "action_2": "R", "reward": 0, "note": note}] * 18_000)
    assert file.tell() > 12e6
    assert tally(read(file.getvalue())) == {("L", "R"): (18_000, 0)}


@pytest.mark.slow
def test_a_large_file_whose_labels_have_line_breaks(read):
    label = "x, y, 1\n" * 20 + "z" * 1000
    log = read("action_1,action_2,reward\n" + f'"{label}",b,0\n' * 30_000)
    assert tally(log) == {(label, "b"): (30_000, 0)}


def test_a_long_row_within_the_limit(read):
    assert read(HEADER + "a,b,1,x\na,b,1," + "✅" * 1_999_000).counts.tolist() == [2]


def test_a_title_that_names_the_columns(read):
    log = read("Columns,action_1,action_2,reward\n\nstate," + HEADER + "s,a,b,1,x\n")
    assert (log.title_rows, log.labels.states) == (2, ["s"])


def test_an_unplayed_row_of_a_table_needs_no_reward(read):
    log = read("action_1,action_2,reward,count\na,b,0.5,2\na,c,NaN,0\na,d,,0\n")
    assert (tally(log), log.skipped_rows) == ({("a", "b"): (2, 1)}, 2)

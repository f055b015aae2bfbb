"""Breaks the prover's core in one way after another, and says which of its tests notice.

Run it as `python -m tools.break_core`. It works on a copy, and exits with 1 if a break is missed.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]


class Break(NamedTuple):
    """An unsound edit of one file of the core, and words that select the tests to run on it."""

    file: str
    old: str
    new: str
    tests: str


ALGEBRA, RULES, FACTS = "normal_form or substitution", "every_rule", "each_fact"
SOLVER, READS, TAILS = "solver_finds", "does_not_read", "tail_bound_holds"

BREAKS = [
    Break("formulas", "    term = apart_from(term, {one for value", "    ({one for value", ALGEBRA),
    Break("formulas", "{*avoid, *term.free, *term.bound}", "{*avoid, *term.bound}", ALGEBRA),
    Break("normal_form", "return (*constant, index.sort.size)", "return constant", ALGEBRA),
    Break("normal_form", "fresh[one] = unused(one, taken)", "fresh[one] = one", ALGEBRA),
    Break("normal_form", "1 / weight", "weight", ALGEBRA),
    Break("normal_form", 'if term.head == "Σ":', 'if term.head in ("Σ", "Π"):', ALGEBRA),
    Break("normal_form", 'if term.head == "=" else', 'if term.head in ("=", "≤") else', ALGEBRA),
    Break("rules", "value.sort is not one.sort:", "False:", RULES),
    Break("rules", "substitute(one, chosen) for one", "one for one", RULES),
    Break("rules", "require_arbitrary(over, self.hypotheses)\n        formula", "formula", RULES),
    Break("rules", "require_arbitrary(over, self.hypotheses)\n        return", "return", RULES),
    Break("rules", 'self._sides(over, "=")', 'self._sides(over, "=", "≤")', RULES),
    Break("rules", "first) <= formulas.Pr", "first) >= formulas.Pr", RULES),
    Break("rules", "without(self.hypotheses, hypotheses)", "[]", RULES),
    Break("rules", "[*rest, *_hypotheses(theorems)]", "rest", RULES),
    Break("rules", "require_arbitrary(listed([on,", "(listed([on,", RULES),
    Break("rules", "else on.sort.size + 1", "else on.sort.size", RULES),
    Break("rules", "[*first.hypotheses, *without", "[*without", RULES),
    Break("rules", 'if whole.head == "and" else', 'if whole.head in ("and", "or") else', RULES),
    Break("rules", "goal, _hypotheses(premises), premises", "goal, [], premises", "a_step_needs"),
    Break(
        "library", ", picked).at({other: place})", ", substitute(picked, {other: place}))", FACTS
    ),
    Break("library", 'place.head == "argmax"', "True", FACTS),
    Break("library", "(1, over.sort.size + 1)", "(1, over.sort.size)", FACTS),
    Break("library", "anywhere <= Sum", "anywhere >= Sum", FACTS),
    Break("library", "== 0, All(random, event))", "== 0)", FACTS),
    Break("library", "exp(u) >= 1 + u", "exp(u) > 1 + u", FACTS),
    Break("solver", "implies(x != 0, x * term == 1)", "x * term == 1", SOLVER),
    Break("solver", "term * term == where(x >= 0, x, 0)", "term * term == x", SOLVER),
    Break("solver", "integers and term.sort.is_whole", "integers and term.sort.is_number", SOLVER),
    Break("solver", "shape = term.head, tuple", "shape = bool(term.bound), tuple", SOLVER),
    Break("solver", "tuple(one.sort for one in term.bound), shapes", "shapes", SOLVER),
    Break("solver", "return levels[term], str(levels[term]), ()", 'return 0, "0", ()', SOLVER),
    Break("definitions", "if arguments[on] is not known:", "if False:", "recursion_that"),
    Break("definitions", "hidden, avoid=new.parts", "hidden", "recursion_that"),
    Break(
        "definitions", "implies(condition, substitute", "(lambda a, b: b)(0, substitute", "choice"
    ),
    Break("definitions", "nu * payoff) <= Sum", "nu * payoff) < Sum", "saddle_point"),
    Break("definitions", "if values.size is None or term.sort is values:", "if True:", "tables"),
    Break("definitions", "implies(self.condition(over, example), meets)", "meets", "tables"),
    Break("definitions", "formulas.where(value <= count, 1, 0) * term", "term", "multiply_out"),
    Break("definitions", "anywhere[on] >= on", "anywhere[on] > on", READS),
    Break("definitions", "end), end, *sorted", "0), *sorted", READS),
    Break("definitions", "changing.update(changed)", "pass", READS),
    Break("data", ", *scan(*term.parts[1:])]", "]", READS),
    Break("data", ", *scan(limit)]", "]", READS),
    Break("data", "anything.step >= limit", "anything.step > limit", READS),
    Break("data", "yield from scan(condition)", "pass", READS),
    Break("data", "(~condition, otherwise)", "(condition, otherwise)", READS),
    Break("data", "{one: arbitrary(one) for one in term.bound}", "{}", READS),
    Break("concentration", "self._tau / 2)", "self._tau / 4)", TAILS),
    Break("concentration", "weight**2 * (high - low) ** 2", "weight**2", TAILS),
    Break("concentration", "<= (2 * self._budgeted", "<= (0.5 * self._budgeted", TAILS),
    Break("concentration", " + most * self._tau / 3", "", TAILS),
    Break("concentration", "root + 7 *", "root + 0 *", TAILS),
    Break("concentration", "implies(size <= self._budget, event)", "event", TAILS),
    Break("concentration", '== "tuples" else "earlier', '!= "" else "earlier', "false_in_episodes"),
    Break("concentration", "(read.sample < i) |", "(read.sample <= i) |", "weight_may_read"),
    Break("concentration", "len(random) == 1", "True", "plain_words"),
]


def run_tests(words: str, copy: Path) -> subprocess.CompletedProcess[bytes]:
    """Run the core's tests that these words select, on the copy, until one fails."""
    files = [f"tests/proving/test_{name}.py" for name in ("soundness", "tails", "definitions")]
    command = [sys.executable, "-B", "-m", "pytest", "-qx", "--tb=line", "-k", words, *files]
    settings = os.environ | {"PYTHONPATH": str(copy)}
    return subprocess.run(command, cwd=copy, env=settings, capture_output=True)


def is_caught(one: Break, copy: Path) -> bool:
    """Whether an assertion fails on the copy under this break. A mere crash does not count."""
    path = copy / "nashcheck" / "proving" / "core" / f"{one.file}.py"
    source = path.read_text(encoding="utf-8")
    if source.count(one.old) != 1:
        raise ValueError(f"{path.name} does not hold {one.old!r} exactly once")
    path.write_text(source.replace(one.old, one.new), encoding="utf-8")
    run = run_tests(one.tests, copy)
    path.write_text(source, encoding="utf-8")
    if run.returncode not in (0, 1):
        raise ChildProcessError(f"the tests did not run under {one}")
    return bool(re.search(rb"AssertionError|: assert |DID NOT RAISE", run.stdout))


def main() -> int:
    """Try the breaks with the numbers that are given, or else all of them."""
    numbers = [*map(int, sys.argv[1:])] or range(len(BREAKS))
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "copy"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "reports"))
        if run_tests(" or ".join({BREAKS[number].tests for number in numbers}), copy).returncode:
            raise ChildProcessError("the tests fail with no break at all")
        for number in numbers:
            one = BREAKS[number]
            missed += not (caught := is_caught(one, copy))
            print(number, "caught" if caught else "MISSED", one.file, repr(one.old), flush=True)
    print(f"{len(numbers) - missed} of {len(numbers)} breaks were caught")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())

"""Second opinions on Z3's steps: cvc5's own, and files for any other solver."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from nashcheck.files import Output
from nashcheck.proving.core.rules import Theorem
from nashcheck.proving.core.solver import METHODS, Script, decide

Opinion = Literal["confirmed", "disputed", "gave up"]

LIMIT = 300_000
"""cvc5's resource limit for one attempt. It counts work and not time."""

SETTINGS: tuple[dict[str, str], ...] = ({"nl-cov": "true", "nl-ext": "none"}, {})
"""cvc5's options in each attempt. The first uses a method that decides all polynomial steps."""

FILE_NAME = r"[\w-]*\.[0-9a-f]{8}\.\d{4,}\.smt2"
"""A step's file is named by its claim, a tag for the proof, and the step's number."""


@cache
def recheck(script: str, limit: int) -> Opinion:
    """Whether cvc5 too finds that the assertions of a step's script contradict each other."""
    import cvc5

    for options in SETTINGS:
        solver = cvc5.Solver(cvc5.TermManager())
        for name, value in {**options, "rlimit-per": str(limit)}.items():
            solver.setOption(name, value)
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, _with_logic(script), "step")
        while not (command := parser.nextCommand()).isNull():
            if complaint := command.invoke(solver, parser.getSymbolManager()):
                raise ValueError(f"cvc5 refused a step's script: {complaint}")
        answer = solver.checkSat()
        if not answer.isUnknown():
            return "confirmed" if answer.isUnsat() else "disputed"
    return "gave up"


def opinions(steps: Iterable[Theorem]) -> dict[Theorem, Opinion]:
    """What cvc5 says of each step, from the very script that Z3 decided."""
    return {step: recheck(_source(step), LIMIT) for step in steps}


def steps_output(folder: Path) -> Output:
    """The exported steps in a folder. They are apart from the report, which may share it."""
    return Output(folder, "verify --export-steps")


def require_room(folder: Path) -> None:
    """Refuse a folder that holds someone else's file under a name that a step may need."""
    taken = (one.name for one in folder.glob("*.smt2") if re.fullmatch(FILE_NAME, one.name))
    steps_output(folder).require_free(*sorted(taken))


def step_files(claim: str, proof: str, steps: Sequence[Theorem]) -> dict[str, str]:
    """One SMT-LIB 2 file for each step of the proof with this id, by the file's name."""
    tag = hashlib.sha256(proof.encode(errors="replace")).hexdigest()[:8]
    stem = re.sub(r"[^A-Za-z0-9_-]", "_", claim).lstrip("-")[:100]
    return {
        f"{stem}.{tag}.{number:04}.smt2": _file(f"Step {number} of {len(steps)}", claim, step)
        for number, step in enumerate(steps, start=1)
    }


def _file(place: str, claim: str, step: Theorem) -> str:
    """A step as a file that stands alone. Whatever an author wrote is in its comments."""
    source = _source(step)
    formulas = [*(one.formula for one in step.premises), ~step.formula]
    scripts = (Script(formulas, method) for method in METHODS)
    script = next(one for one in scripts if "\n".join(one.lines) == source)
    notes = [
        f"{place} in a proof of the claim {claim}. It follows if the answer is unsat.",
        f"Goal: {step.formula}",
        *(f"Reason: {one.formula}" for one in step.premises),
        *(f"{name} is {term}" for term, name in script.constants.items()),
    ]
    return "\n".join([*map(_comment, notes), _with_logic(source), "(check-sat)\n"])


def _source(step: Theorem) -> str:
    return decide(tuple(one.formula for one in step.premises), step.formula).script


def _comment(text: str) -> str:
    """The text as one line of comment. A line break or any other control becomes a space."""
    return "; " + "".join(letter if letter.isprintable() else " " for letter in text)


def _with_logic(script: str) -> str:
    """The script under a narrow logic that it fits, which tells a solver what method to use."""
    functions = "UF" if "(declare-fun " in script else ""
    degree = "N" if re.search(r"\(\* (?!\(/ |\(- \(/ )", script) else "L"
    logic = f"AUF{degree}IRA" if "(to_real " in script else f"QF_{functions}{degree}RA"
    return f"(set-logic {logic})\n{script}"

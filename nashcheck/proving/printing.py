"""Terms as plain text. Nothing that is proved depends on how a term is printed."""

from fractions import Fraction
from functools import cache
from typing import Any

BINDING = {"∀": 0, "⇒": 1, "or": 2, "and": 3, "=": 4, "≤": 4, "<": 4, "+": 5, "−": 5, "·": 6}
TIGHTEST = 7

ALLOWED = {
    "nothing": "no data at all",
    "design": "only the design and other steps, and a sample's term may add its own outcome",
    "earlier steps": "only this step's design and earlier steps, and a sample's term may add its "
    "own outcome",
    "the past": "only what came before the outcome, and a sample's term may add that outcome",
}
"""What a term of a tail bound may read, for each thing that the bound takes as known."""


@cache
def text(term: Any) -> str:
    """The term as plain text, for the report and for messages."""
    head, parts = term.head, term.parts
    inner = ", ".join(map(text, parts))
    if isinstance(head, Fraction):
        return str(head)
    if not isinstance(head, str):
        name = head.name + "".join(f"@{mark}" for mark in getattr(head, "marks", ()))
        return f"{name}({inner})" if parts else name
    if head == "not" and parts[0].head == "∀" and parts[0].parts[0].head == "not":
        return f"(∃{parts[0].bound[0]}: {parts[0].parts[0].parts[0]})"
    if term.bound:
        over = ",".join(map(text, term.bound))
        if head != "∀":
            return f"{head}_{over}[{inner}]"
        return f"∀{over},{inner[1:]}" if parts[0].head == "∀" else f"∀{over}: {inner}"
    if head == "abs":
        return f"|{inner}|"
    if head in ("−", "1/"):
        return head + _within(parts[0], 6 if head == "−" else TIGHTEST)
    if head not in BINDING:
        return f"{head}({inner})"
    if head == "·" and len(parts) == 2 and parts[0] is parts[1]:
        return _within(parts[0], TIGHTEST) + "²"
    level = BINDING[head] + (head in ("⇒", "=", "≤", "<"))
    return _within(parts[0], level) + "".join(_joined(head, part, level) for part in parts[1:])


def lines(formula: Any) -> list[str]:
    """The text of a formula, with each part of a conjunction on a line of its own."""
    if formula.head != "and":
        return [text(formula)]
    first, second = map(lines, formula.parts)
    return [*first, f"and {second[0]}", *second[1:]]


def refusal(role: str, read: Any, sampling: Any, known: str) -> str:
    """In plain words, why a tail bound cannot be used: this `read` goes beyond what is `known`."""
    field = "every field" if read.field is None else f"the field {read.field.name}"
    steps = len(sampling.data.place) == 2
    samples = f"samples at step {sampling.data.step}" if steps else "samples"
    if read.step is sampling.data.step and read.sample is sampling.data.sample:
        place = "the sample itself"
    elif known == "earlier steps" and steps:
        place = f"the same {samples}, or of later steps of the same episodes"
    elif known == "the past":
        place = "the same samples, or of later ones"
    else:
        place = f"the same {samples}"
    path = ", through ".join(dict.fromkeys(text(one).split("(")[0] for one in read.through[1:]))
    subject = f"{role} holds {read.through[0]}, which" if read.through else role
    route = f" (through {path})" if path else ""
    return f"{subject} reads {field} of {place}{route}. It may read {ALLOWED[known]}"


def _joined(head: str, part: Any, level: int) -> str:
    """The text of a later operand, with the operator that joins it to the one before."""
    if head == "+" and part.head == "−":
        return " − " + _within(part.parts[0], 6)
    if head == "·" and part.head == "1/":
        return "/" + _within(part.parts[0], TIGHTEST)
    return (head if head == "·" else f" {head} ") + _within(part, level)


def _within(term: Any, level: int) -> str:
    """The term's text, in brackets if its operator binds less tightly than `level`."""
    head = term.head
    if isinstance(head, Fraction):
        own = TIGHTEST if head >= 0 and head.denominator == 1 else 5
    elif head == "1/":
        own = BINDING["·"]
    else:
        own = BINDING.get(head, TIGHTEST) if isinstance(head, str) else TIGHTEST
    return text(term) if own >= level else f"({text(term)})"

"""Terms as plain text. Nothing that is proved depends on how a term is printed."""

import re
from fractions import Fraction
from functools import cache
from typing import Any

BINDING = {"∀": 0, "⇒": 1, "or": 2, "and": 3, "=": 4, "≤": 4, "<": 4, "+": 5, "−": 5, "·": 6}
TIGHTEST = 7

ALLOWED = {
    "nothing": "It must be fixed before the data are drawn",
    "design": "A tail bound can take only the design and the other steps as given",
    "earlier steps": "In episodes, a tail bound can take only the earlier steps and this step's "
    "design as given",
    "the past": "A martingale can take only what came before a sample's outcome as given",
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
    if head == "not" and (witnessed := _existence(parts[0])):
        return witnessed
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
    readers = [one for one in read.through if any(part.sort.is_data for part in one.parts)]
    subject = f"{role} holds {readers[0]}, and {readers[0].head.name}" if readers else role
    route = list(dict.fromkeys(one.head.name for one in readers))[1:]
    details = "all their fields" if read.field is None else f"the field {read.field.name}"
    details += f", through {' and '.join(route)}" if route else ""
    is_flat = not sampling.data.step.free and known in ("design", "earlier steps")
    allowed = "A tail bound can take only the design as given" if is_flat else ALLOWED[known]
    message = f"{subject} reads {_samples(read, sampling.data, known)} ({details}). {allowed}"
    return re.sub(r"(@\d+)+", "", message)  # the marks on copies of variables


def _samples(read: Any, data: Any, known: str) -> str:
    """In words, the samples that a term reads and may not."""
    if known == "nothing":
        return "the data"
    if read.step is data.step and read.sample is data.sample:
        return "the sample's own outcome"
    if known == "the past":
        return "the same samples, or later ones"
    if known == "earlier steps" and read.step is not data.step:
        return f"the same episodes, at step {data.step} or later"
    return f"the same samples, those of step {data.step}" if data.step.free else "the same samples"


def _existence(denied: Any) -> str | None:
    """The text of "not `denied`" with ∃, if `denied` says that a formula holds nowhere."""
    over: list[str] = []
    while denied.head == "∀":
        over += map(text, denied.bound)
        [denied] = denied.parts
    return f"(∃{','.join(over)}: {denied.parts[0]})" if over and denied.head == "not" else None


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

"""Terms as plain text, for the report and for messages."""

from fractions import Fraction
from functools import cache

from nashcheck.proving.terms import Name, Symbol, Term

BINDING = {"∀": 0, "⇒": 1, "or": 2, "and": 3, "=": 4, "≤": 4, "<": 4, "+": 5, "−": 5, "·": 6}
TIGHTEST = 7


@cache
def text(term: Term) -> str:
    head, parts = term.head, term.parts
    inner = ", ".join(map(text, parts))
    if isinstance(head, Fraction):
        return str(head)
    if isinstance(head, Name):
        return head.text
    if isinstance(head, Symbol):
        return f"{head.name}({inner})" if parts else head.name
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


def lines(formula: Term) -> list[str]:
    """A formula with each part of a conjunction on a line of its own."""
    if formula.head != "and":
        return [text(formula)]
    first, second = map(lines, formula.parts)
    return [*first, f"and {second[0]}", *second[1:]]


def _joined(head: str, part: Term, level: int) -> str:
    if head == "+" and part.head == "−":
        return " − " + _within(part.parts[0], 6)
    if head == "·" and part.head == "1/":
        return "/" + _within(part.parts[0], TIGHTEST)
    return (head if head == "·" else f" {head} ") + _within(part, level)


def _within(term: Term, level: int) -> str:
    """Its text, in brackets if it binds less tightly than this."""
    head = term.head
    if isinstance(head, Fraction):
        own = TIGHTEST if head >= 0 and head.denominator == 1 else 5
    elif head == "1/":
        own = BINDING["·"]
    else:
        own = BINDING.get(head, TIGHTEST) if isinstance(head, str) else TIGHTEST
    return text(term) if own >= level else f"({text(term)})"

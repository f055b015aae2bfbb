"""Terms as LaTeX, for the report. Nothing that is proved depends on it."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from functools import cache

from nashcheck.proving.core.terms import Name, Term
from nashcheck.proving.showing.printing import text

QUANTIFIER, IMPLICATION, OR, AND, RELATION, SUM, BINDER, PRODUCT, ATOM = range(9)
"""How tightly each kind of term holds together. It gets brackets where more is needed."""

RELATIONS = {"=": "=", "≤": r"\le", "<": "<"}
BINDERS = {"Σ": r"\sum", "Π": r"\prod", "max": r"\max", "min": r"\min", "Pr": r"\Pr"}
BINDERS |= {"argmax": r"\operatorname{argmax}", "argmin": r"\operatorname{argmin}"}

LONGEST_UNBROKEN = 60
"""A root or a fraction of more characters than this is written in a line, so that it can break."""

LONGEST_KEPT_WHOLE = {"+": 12} | dict.fromkeys(RELATIONS, 30)
"""A sum or a comparison this short is put in braces, so that no line breaks within it."""

GREEK = dict(
    zip(
        [
            "alpha",
            "beta",
            "gamma",
            "delta",
            "eps",
            "epsilon",
            "eta",
            "theta",
            "iota",
            "kappa",
            "lam",
            "mu",
            "nu",
            "pi",
            "rho",
            "sigma",
            "tau",
            "phi",
            "psi",
            "omega",
        ],
        "αβγδεεηθικλμνπρστφψω",
        strict=True,
    )
)
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "overline", "\u0305": "overline"}
ACCENTS |= {"\u0332": "underline"}
LETTER = re.compile(
    rf"(?P<letter>[A-Za-zΑ-ω])(?P<accent>[{''.join(ACCENTS)}]?)"
    r"(?:(?P<digits>[₀-₉]+)|_(?P<below>[^\W_]+))?"
    r"(?:\^\{(?P<above>[\w,*†]+)\}|\^?(?P<marks>[*†′]+))?"
)
"""A name that is one letter with marks on it, such as V̄, s₁, ε_opt or V^{μ,*}."""


def latex(term: Term) -> str:
    """The term as LaTeX. A symbol's first argument is left out if it is the dataset D."""
    return _set(term)[0]


def name_in_latex(name: str) -> str:
    """A name as LaTeX: a letter with its marks, or else text."""
    stem = name.rstrip("′")
    spelt = GREEK.get(stem, stem) + name[len(stem) :]
    if not (found := LETTER.fullmatch(unicodedata.normalize("NFD", spelt))):
        return _as_text(name)
    letter, accent, digits, below, above, marks = found.groups("")
    below = unicodedata.normalize("NFKC", digits) or (below and name_in_latex(below))
    above = (above or marks).replace("′", r"\prime ").replace("†", r"\dagger ")
    letter = rf"\{ACCENTS[accent]}{{{letter}}}" if accent else letter
    scripted = letter + (below and f"_{{{below}}}") + (above and f"^{{{above}}}")
    return f"{{{scripted}}}" if below or above else letter


def _as_text(name: str) -> str:
    """Words in a formula. The few characters that LaTeX would act on become look-alikes."""
    harmless = name.translate(str.maketrans("{}\\$^`", "()/Sˆ'"))
    return r"\text{" + re.sub("([%&#_])", r"\\\1", harmless) + "}"


@cache
def _set(term: Term) -> tuple[str, int]:
    """The term's LaTeX, and how tightly it holds together."""
    head, parts = term.head, term.parts
    if isinstance(head, Fraction):
        return _number(head), ATOM if head >= 0 else SUM
    if not isinstance(head, str):
        shown = parts[1:] if parts and _is_dataset(parts[0]) else parts
        arguments = f"({', '.join(map(latex, shown))})" if shown else ""
        return name_in_latex(head.name) + arguments, ATOM
    is_logic = head in ("∀", "not", "and", "or", "⇒", *RELATIONS)
    written, level = (_logic if is_logic else _binder if term.bound else _arithmetic)(term)
    is_kept_whole = len(text(term)) <= LONGEST_KEPT_WHOLE.get(head, 0)
    return f"{{{written}}}" if is_kept_whole else written, level


def _logic(term: Term) -> tuple[str, int]:
    first, last = term.parts[0], term.parts[-1]
    match term.head:
        case "∀":
            over, body = _under_binders(term)
            return rf"\forall {over}:\,{latex(body)}", QUANTIFIER
        case "not" if first.head == "∀" and (denial := _under_binders(first))[1].head == "not":
            return rf"\exists {denial[0]}:\,{latex(denial[1].parts[0])}", QUANTIFIER
        case "not" if first.head == "=":
            return r" \ne ".join(_within(part, SUM) for part in first.parts), RELATION
        case "not":
            return rf"\text{{not}}\,{_within(first, ATOM)}", RELATION
        case "⇒":
            return rf"{_within(first, OR)} \Rightarrow {_within(last, OR)}", IMPLICATION
        case "or":
            sides = (
                latex(one) if one.head == "or" else _within(one, RELATION) for one in term.parts
            )
            return r" \vee ".join(sides), OR
        case "and" if is_chain(term):
            return rf"{latex(first)} \le {latex(last.parts[1])}", RELATION
        case "and":
            return r" \wedge ".join(_within(part, AND) for part in term.parts), AND
    return f"{_within(first, SUM)} {RELATIONS[str(term.head)]} {_within(last, SUM)}", RELATION


def is_chain(formula: Term) -> bool:
    """Whether a conjunction is low ≤ value ≤ high."""
    first, second = formula.parts
    return first.head == second.head == "≤" and first.parts[1] is second.parts[0]


def _binder(term: Term) -> tuple[str, int]:
    over, body = _under_binders(term)
    sign = f"{BINDERS[str(term.head)]}_{{{over}}}"
    if term.head == "Pr":
        return f"{sign}[{latex(body)}]", ATOM
    is_bare = _set(body)[1] >= (BINDER if term.head == "Σ" else ATOM) or body.bound
    return rf"{sign} {latex(body)}" if is_bare else f"{sign}[{latex(body)}]", BINDER


def _under_binders(term: Term) -> tuple[str, Term]:
    """The variables of a run of like binders, and what stands under them all."""
    over, body = list(term.bound), term.parts[0]
    while body.head == term.head and term.head not in ("Pr", "argmax", "argmin"):
        over, body = [*over, *body.bound], body.parts[0]
    return ",".join(map(latex, over)), body


def _arithmetic(term: Term) -> tuple[str, int]:
    first = term.parts[0]
    match term.head:
        case "+":
            addends = [one for one in _operands(term) if one.head != 0] or [first]
            rest = (
                latex(one) if one.head == "−" else f"+ {_within(one, BINDER)}"
                for one in addends[1:]
            )
            return " ".join([latex(addends[0]), *rest]), SUM
        case "−":
            return f"- {_within(first, BINDER)}", SUM
        case "abs":
            return f"|{latex(first)}|", ATOM
        case "√" if len(text(first)) <= LONGEST_UNBROKEN:
            return rf"\sqrt{{{latex(first)}}}", ATOM
        case "√":
            return f"({latex(first)})^{{1/2}}", PRODUCT
        case "if":
            return _choice(*term.parts), ATOM
    return _product(_operands(term) if term.head == "·" else [term])


def _product(factors: list[Term]) -> tuple[str, int]:
    if _is_power(factors):
        base = _within(factors[0], ATOM) if factors[0].head != "√" else f"({latex(factors[0])})"
        base = f"({base})" if base.startswith(r"\frac") else base
        return f"{base}^{{{len(factors)}}}", PRODUCT
    above = [one for one in factors if one.head not in ("1/", 1)]
    below = [one.parts[0] for one in factors if one.head == "1/"]
    if not below:
        ends_open = bool(above) and _set(above[-1])[1] == BINDER
        return _side_by_side(above), BINDER if ends_open else PRODUCT
    if max(sum(len(text(one)) for one in side) for side in (above, below)) > LONGEST_UNBROKEN:
        divisors = "".join(f"/{_within(one, ATOM)}" for one in below)
        return _side_by_side(above, last=PRODUCT) + divisors, PRODUCT
    top, bottom = (latex(one[0]) if len(one) == 1 else _side_by_side(one) for one in (above, below))
    return rf"\frac{{{top}}}{{{bottom}}}", PRODUCT


def _side_by_side(factors: list[Term], last: int = BINDER) -> str:
    """A product, with a dot only where two factors would otherwise read as one."""
    written = ""
    for place, factor in enumerate(factors, 1):
        one = _within(factor, last if place == len(factors) else PRODUCT)
        needs_dot = re.match(r"[\d(|]|\\frac", one) or "/" in written
        written += (r" \cdot " if needs_dot else r"\,") + one if written else one
    return written or "1"


def _choice(condition: Term, then: Term, otherwise: Term) -> str:
    if then.head == 1 and otherwise.head == 0:
        return rf"\mathbf{{1}}[{latex(condition)}]"
    if condition.head in ("≤", "<") and set(condition.parts) == {then, otherwise}:
        extreme = r"\min" if then is condition.parts[0] else r"\max"
        return f"{extreme}({latex(then)}, {latex(otherwise)})"
    return (
        rf"({latex(then)}\,\text{{ if }}\,{latex(condition)},\,\text{{else }}\,{latex(otherwise)})"
    )


def _number(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value)
    if value.denominator > 4 and 10**12 % value.denominator == 0:
        return f"{Decimal(value.numerator) / value.denominator:f}"
    return rf"{'-' * (value < 0)}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def _operands(term: Term) -> list[Term]:
    """The terms of a sum or the factors of a product, however they were grouped. A power is one."""
    if term.head == "·" and _is_power(list(term.parts)):
        return list(term.parts)
    found = []
    for part in term.parts:
        is_power = part.head == "·" and _is_power(list(part.parts))
        found += _operands(part) if part.head == term.head and not is_power else [part]
    return found


def _is_power(factors: list[Term]) -> bool:
    return len(factors) > 1 and len(set(factors)) == 1


def _is_dataset(term: Term) -> bool:
    return isinstance(term.head, Name) and term.sort.is_data and term.head.name == "D"


def _within(term: Term, level: int) -> str:
    """The term's LaTeX, in brackets if it holds together less tightly than `level`."""
    written, own = _set(term)
    return written if own >= level else f"({written})"

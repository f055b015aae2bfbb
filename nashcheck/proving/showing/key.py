"""The key to a proof's formulas: what each symbol, abbreviation and variable stands for."""

import hashlib
import inspect
import re
from collections.abc import Iterable, Iterator
from functools import cache

from nashcheck.claims.evidence import Formula, KeyEntry
from nashcheck.proving.core.concentration import Sampling
from nashcheck.proving.core.definitions import definition_of
from nashcheck.proving.core.formulas import unused
from nashcheck.proving.core.library import exp, log, whole
from nashcheck.proving.core.normal_form import normal
from nashcheck.proving.core.terms import (
    BOOL,
    COUNT,
    REAL,
    Abbreviation,
    Name,
    Sort,
    Symbol,
    Term,
    make,
    variable,
)
from nashcheck.proving.showing.printing import text
from nashcheck.proving.showing.typesetting import is_chain, latex
from nashcheck.proving.writing.defining import tables_of
from nashcheck.proving.writing.language import sort_counted_by
from nashcheck.proving.writing.sampling import sampling_of

Named = Symbol | Abbreviation | Name

LONGEST = 1500
"""A formula of more characters than this is not typeset, and its text is cut short."""

SAMPLINGS = {
    "tuples": "All samples of all steps are independent.",
    "episodes": "Sample i of each step is one episode, and the episodes are independent.",
    "adaptive": "Sample i of each step is one episode, which may depend on the earlier ones.",
}

LIBRARY = {
    exp: "The exponential function.",
    log: "The natural logarithm, where u is positive.",
    whole: "The whole part of u, or 1 if that is less.",
}

_MEAN = Symbol("mean", (REAL,))
_CHANCE = Symbol("chance", (BOOL,))


def shown(term: Term, longest: int = LONGEST, kept: int = LONGEST) -> Formula:
    """A term as the report has it. Of one that is too long, only so many characters are `kept`."""
    plain = text(term)
    if len(plain) > longest:
        return Formula(text=f"{plain[:kept]} … ({len(plain) - kept:,} more characters)")
    return Formula(text=plain, latex=latex(term))


def conjuncts(formula: Term) -> list[Term]:
    """The parts of a conjunction. Those of the form X = X are left out, if there are others."""
    if formula.head != "and" or is_chain(formula):
        return [formula]
    parts = [one for part in formula.parts for one in conjuncts(part)]
    return [one for one in parts if not is_trivial(one)] or parts[:1]


def is_trivial(formula: Term) -> bool:
    """Whether a formula reads X = X, and is true by algebra alone."""
    if formula.head != "=":
        return False
    left, right = formula.parts
    return latex(left) == latex(right) and normal(left) is normal(right)


def names_in(terms: Iterable[Term]) -> list[Named]:
    """All that needs an entry in these terms: abbreviations first, then symbols, then variables."""
    found = dict.fromkeys(one for term in terms for one in _names(term))
    return sorted(found, key=lambda one: [Abbreviation, Symbol, Name].index(type(one)))


def entries(names: Iterable[Named]) -> list[KeyEntry]:
    """The entries of these names, and of all those that their definitions mention."""
    found = list(names)
    for name in found:
        found += [one for one in _mentioned(name) if one not in found]
    uses = {name: [entry(one).id for one in _mentioned(name)] for name in found}
    return [entry(name).model_copy(update={"uses": uses[name]}) for name in found]


@cache
def entry(name: Named) -> KeyEntry:
    """A name's entry. Its id comes from its contents, and so is the same in every process."""
    own = KeyEntry(
        id="",
        notation=shown(_applied(name)),
        meaning=_meaning(name),
        formulas=[shown(part) for one in _formulas(name) for part in conjuncts(one)],
    )
    beneath = (shown(term).text for one in _mentioned(name) for term in _formulas(one))
    digest = hashlib.sha256("".join([own.model_dump_json(), *beneath]).encode())
    return own.model_copy(update={"id": digest.hexdigest()[:8]})


@cache
def _names(term: Term) -> list[Named]:
    head = term.head
    if isinstance(head, Name):
        return [Name(head.name.rstrip("′"), head.sort)]
    own = [head] if isinstance(head, Symbol | Abbreviation) else []
    inner = (one for part in (*term.bound, *term.parts) for one in _names(part))
    return list(dict.fromkeys([*own, *inner]))


@cache
def _mentioned(name: Named) -> list[Named]:
    """The other names that a reader needs, to understand this one."""
    found = names_in(_formulas(name))
    if isinstance(name, Name) and (tables := tables_of(name.sort)):
        found.append(tables.entry)
    if isinstance(name, Name) and name.sort.size is not None:
        found += _names(name.sort.size)
    return [one for one in found if one not in (name, _MEAN, _CHANCE)]


@cache
def _applied(name: Named) -> Term:
    """The name with its arguments, which are called as in its definition or its code."""
    if isinstance(name, Name):
        return make(name)
    if isinstance(name, Abbreviation):
        return make(name, name.term.free)
    if definition := definition_of(name):
        return make(name, definition.parameters)
    words = [*inspect.signature(name.meaning).parameters][1:] if name.meaning else []
    if name.domain and name.domain[0].is_data:
        words = ["D", *words[len(words) + 1 - len(name.domain) :]]
    if len(words) != len(name.domain):
        words = ["D" if sort.is_data else sort.name for sort in name.domain]
    arguments: list[Term] = []
    for one in map(variable, words, name.domain):
        arguments.append(unused(one, arguments))
    return make(name, arguments)


@cache
def _formulas(name: Named) -> list[Term]:
    """What defines a name, or for the entries of a table, what they must meet."""
    if isinstance(name, Abbreviation):
        is_number = name.term.sort.is_number
        return [_applied(name) == name.term if is_number else name.term]
    if isinstance(name, Name):
        return []
    if definition := definition_of(name):
        formula = definition.theorem.formula
        return [formula.parts[1] if _is_tabulated(name) else formula]
    if sampling := sampling_of(name):
        return list(_laws(sampling))
    tables = tables_of(name.domain[0]) if name.domain else None
    if tables and tables.entry is name:
        condition = tables.condition(_applied(name).parts[1:], _applied(name))
        return [condition] if condition.symbols else []
    return []


def _is_tabulated(symbol: Symbol) -> bool:
    """Whether `Tables.define` made it, so that it has some entries if they make a table."""
    tables, definition = tables_of(symbol.sort), definition_of(symbol)
    if not (tables and definition and definition.theorem.formula.head == "⇒"):
        return False
    condition, entries = definition.theorem.formula.parts
    return condition.head != "=" and entries.head == "=" and entries.parts[0].head is tables.entry


def _laws(sampling: Sampling) -> Iterator[Term]:
    """The declared means and laws, as equations."""
    yield from (_MEAN(outcome) == mean for outcome, mean in sampling.means.items())
    yield from (make(_CHANCE, [event]) == law for event, law in sampling.laws.items())


def _meaning(name: Named) -> str:
    """What a name stands for, in words: the first sentence of its code's docstring."""
    if isinstance(name, Name):
        return _range(name.sort)
    if isinstance(name, Abbreviation):
        return ""
    if sampling := sampling_of(name):
        design = ", ".join(map(text, sampling.design))
        given = f" The means and chances are given {design}." if design else ""
        return SAMPLINGS[sampling.kind] + given
    docstring = inspect.getdoc(name.meaning) if inspect.isfunction(name.meaning) else None
    words = " ".join((docstring or "").split("\n\n")[0].split())
    sentence = re.split(r"(?<=[.!?])(?<!\beq\.)(?<!\bal\.)(?<!\.\w\.) ", words)[0]
    if _is_tabulated(name):
        return f"{sentence} It has these entries, if they make one {name.sort.name}.".strip()
    return sentence or ("" if definition_of(name) else _kind_of_value(name))


def _kind_of_value(symbol: Symbol) -> str:
    """All that can be said of a symbol with no definition and no docstring."""
    if symbol in LIBRARY:
        return LIBRARY[symbol]
    size = make(symbol)
    if sort := sort_counted_by(size) or getattr(tables_of(size), "sort", None):
        return f"The number of choices for one {sort.name}."
    plain = {REAL: "a real number", COUNT: "a whole number from 1 up", BOOL: "true or false"}
    return f"Its value is {plain.get(symbol.sort, f'one {symbol.sort.name}')}."


def _range(sort: Sort) -> str:
    if sort.is_data:
        return "The dataset, which is random."
    what = "real number" if sort is REAL else sort.name
    return f"Any {what}{'' if sort.size is None else f', from 1 to {sort.size}'}."

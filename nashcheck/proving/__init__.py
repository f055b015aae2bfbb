"""Machine-checked proofs, for every size at once. docs/proofs.md shows how to write one."""

from nashcheck.checking.controls import wrong
from nashcheck.proving.core.rules import Reason, Theorem
from nashcheck.proving.core.terms import BOOL, REAL, Sort, Symbol, Term
from nashcheck.proving.lemmas import written_out
from nashcheck.proving.proofs import proof, variant
from nashcheck.proving.showing.outline import step
from nashcheck.proving.writing.cells import Cells
from nashcheck.proving.writing.defining import (
    Tables,
    Tuples,
    choose,
    define,
    defined,
    recursion,
    recursive,
    saddle_point,
    tabulated,
    unfold,
)
from nashcheck.proving.writing.derived import Induction, extreme, have, suppose
from nashcheck.proving.writing.events import event_of, likely
from nashcheck.proving.writing.instances import hence
from nashcheck.proving.writing.language import (
    All,
    Exists,
    Max,
    Min,
    Pr,
    Product,
    Sum,
    arg,
    between,
    finite,
    implies,
    named,
    sqrt,
    substitute,
    symbol,
    variables,
    where,
)
from nashcheck.proving.writing.sampling import Dataset, Sampling
from nashcheck.proving.writing.statements import axiom, definition, statement, textbook

__all__ = [
    "BOOL",
    "REAL",
    "All",
    "Cells",
    "Dataset",
    "Exists",
    "Induction",
    "Max",
    "Min",
    "Pr",
    "Product",
    "Reason",
    "Sampling",
    "Sort",
    "Sum",
    "Symbol",
    "Tables",
    "Term",
    "Theorem",
    "Tuples",
    "arg",
    "axiom",
    "between",
    "choose",
    "define",
    "defined",
    "definition",
    "event_of",
    "extreme",
    "finite",
    "have",
    "hence",
    "implies",
    "likely",
    "named",
    "proof",
    "recursion",
    "recursive",
    "saddle_point",
    "sqrt",
    "statement",
    "step",
    "substitute",
    "suppose",
    "symbol",
    "tabulated",
    "textbook",
    "unfold",
    "variables",
    "variant",
    "where",
    "written_out",
    "wrong",
]

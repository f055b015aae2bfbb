"""Machine-checked proofs, for every size at once. docs/proofs.md shows how to write one."""

from nashcheck.checking.controls import wrong
from nashcheck.proving.cells import Cells
from nashcheck.proving.core.rules import Reason, Theorem
from nashcheck.proving.core.terms import BOOL, REAL, Sort, Symbol, Term
from nashcheck.proving.decorators import defined, recursive, tabulated
from nashcheck.proving.defining import (
    Tables,
    Tuples,
    choose,
    define,
    recursion,
    saddle_point,
    unfold,
)
from nashcheck.proving.derived import Induction, extreme, have, suppose
from nashcheck.proving.events import event_of, likely
from nashcheck.proving.instances import hence
from nashcheck.proving.language import (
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
from nashcheck.proving.lemmas import written_out
from nashcheck.proving.outline import step
from nashcheck.proving.proofs import proof, variant
from nashcheck.proving.sampling import Dataset, Sampling
from nashcheck.proving.statements import axiom, definition, statement, textbook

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

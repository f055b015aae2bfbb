"""What an author states without deriving it: the formal statement of a claim, and axioms."""

from collections.abc import Sequence

from nashcheck.proving.core.rules import Source, Theorem, assume
from nashcheck.proving.core.terms import Term


def statement(
    claim: str,
    formula: Term,
    given: Sequence[Term] = (),
    *,
    corrected: bool = False,
    part: str | None = None,
) -> Theorem:
    """State a claim formally, so that a proof can show it and other proofs can cite it.

    Args:
        claim: The claim's id.
        formula: Its conclusion. A variable that is not bound stands for any value.
        given: Its hypotheses.
        corrected: Whether this is the claim's correction, and not its printed form.
        part: If the formula covers only a part of the claim, which part, in words. A proof of a
            part never makes the claim `proved`.

    Returns:
        The statement as a theorem. A proof that uses it as a reason rests on the claim.
    """
    return assume(Source("claim", claim, formula, tuple(given), corrected, part))


def axiom(name: str, formula: Term, given: Sequence[Term] = ()) -> Theorem:
    """Assume a formula without proof. A proof that uses it is conditional, and shows it.

    Args:
        name: What the report calls it, such as "Jensen's inequality".
        formula: What is assumed, for all values of its variables.
        given: The conditions under which it holds.

    Returns:
        The formula as a theorem.
    """
    return assume(Source("textbook", name, formula, tuple(given)))


textbook = axiom


def definition(name: str, formula: Term, given: Sequence[Term] = ()) -> Theorem:
    """An `axiom` about the code's symbols, which must also be seen to hold on the code.

    `define` and `recursion` make true definitions, which are no axioms.

    Args:
        name: What the report calls it.
        formula: The fact, for all values of its variables.
        given: The conditions under which it holds.

    Returns:
        The fact as a theorem.
    """
    return assume(Source("definition", name, formula, tuple(given)))

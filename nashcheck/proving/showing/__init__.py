"""Proofs and formulas as text and LaTeX, for messages and the report."""

"""Runs a proof's formulas on the code, to refute them. docs/attacks.md describes how."""

"""Runs checks under pytest, and gathers their evidence into a report."""

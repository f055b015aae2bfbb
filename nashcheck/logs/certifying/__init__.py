"""From a log to a strategy, and to bounds on its Gap. docs/log-proofs.md has the proofs."""

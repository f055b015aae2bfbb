"""From a log to a strategy, and to bounds on its Gap. docs/certificates.md has the proofs."""

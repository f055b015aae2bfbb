"""Sharp bonuses: this project's own, apart from the paper's. docs/bonuses.md has the proofs."""

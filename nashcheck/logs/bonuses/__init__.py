"""The bonuses that only certificates on logs use. docs/log-proofs.md proves them."""

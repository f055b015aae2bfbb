"""What authors write proofs with, besides the lemmas. None of it needs trust."""

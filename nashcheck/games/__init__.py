"""Standard games."""

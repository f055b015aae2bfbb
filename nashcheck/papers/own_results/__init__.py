"""This project's own results: the sharp bonuses, and the certificates on logs."""

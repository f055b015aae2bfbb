"""The report: one JSON file, and the pages that are rendered from it alone."""

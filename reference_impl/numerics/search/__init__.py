"""A local search for the least surrogate over the full class, which the paper leaves open."""

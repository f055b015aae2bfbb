"""The search for a worst case: Hypothesis explores, and an optimiser climbs from its best cases."""

"""The search for a worst case: hypothesis explores, and an optimiser climbs from its best."""

"""Cui & Du: SBMM, SBSM and the strategy-wise bonus."""

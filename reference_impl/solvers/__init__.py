"""Solvers of SBMM's stage problem, and the certificate that judges their answers."""

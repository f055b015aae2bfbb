"""SBMM's stage problem as one would first write it in cvxpy.

Check it from this folder:  nashcheck check --atol 1e-5 cvxpy_maximin:maximin
"""

import cvxpy as cp


def maximin(payoffs, weights):
    mix = cp.Variable(len(payoffs), nonneg=True)
    value = cp.Variable()
    columns = zip(payoffs.T, weights.T, strict=True)
    secured = [value <= mix @ q - cp.norm(cp.multiply(mix, w)) for q, w in columns]
    cp.Problem(cp.Maximize(value), [cp.sum(mix) == 1, *secured]).solve()
    return {"mix": mix.value, "value": value.value}

"""Textbook results that any paper may need: the core's library, and what follows from it."""

from nashcheck.proving.core.formulas import between, implies, where
from nashcheck.proving.core.library import (
    exp,
    exp_is_steep,
    exp_of_log,
    exp_of_sum,
    exp_of_sums,
    factor_of_product,
    kronecker,
    log,
    log_of_two,
    never_fails,
    product_of_products,
    supremum,
    telescoping,
    union_bound,
    whole,
    whole_is_near,
)
from nashcheck.proving.core.rules import Theorem, have
from nashcheck.proving.core.terms import COUNT, Term
from nashcheck.proving.writing.defining import define, unfold
from nashcheck.proving.writing.derived import (
    cauchy_schwarz,
    complement,
    term_of_sum,
    union_of_two,
)
from nashcheck.proving.writing.language import variables

__all__ = [
    "cauchy_schwarz",
    "complement",
    "exp",
    "exp_increases",
    "exp_is_positive",
    "exp_is_steep",
    "exp_of_log",
    "exp_of_sum",
    "exp_of_sums",
    "exp_of_zero",
    "factor_of_product",
    "floor",
    "floor_is_near",
    "is_whole",
    "kronecker",
    "log",
    "log_increases",
    "log_of_exp",
    "log_of_product",
    "log_of_two",
    "never_fails",
    "power",
    "power_is_larger",
    "power_of_one",
    "product_of_products",
    "supremum",
    "telescoping",
    "term_of_sum",
    "u",
    "union_bound",
    "union_of_two",
    "v",
    "w",
    "whole",
    "whole_is_near",
]

u, v, w = variables("u v w")

exp_of_zero = have(exp(0) == 1, exp_of_sum(u=0, v=0), exp_is_steep(u=0))
exp_is_positive = have(exp(u) > 0, exp_of_sum(v=-u), exp_of_zero, exp_is_steep, exp_is_steep(u=-u))
_exp_is_strict = have(
    implies(u < v, exp(u) < exp(v)), exp_of_sum(v=v - u), exp_is_steep(u=v - u), exp_is_positive
)
exp_increases = have((u <= v) == (exp(u) <= exp(v)), _exp_is_strict, _exp_is_strict(u=v, v=u))

_exp_is_one_to_one = have(
    implies(exp(u) == exp(v), u == v), _exp_is_strict, _exp_is_strict(u=v, v=u)
)
log_of_exp = have(
    log(exp(u)) == u,
    [exp_of_log(u=exp(u)), exp_is_positive, _exp_is_one_to_one(v=log(exp(u)))],
)
log_increases = have(
    implies((u > 0) & (u <= v), log(u) <= log(v)),
    [exp_of_log, exp_of_log(u=v), exp_increases(u=log(u), v=log(v))],
)
log_of_product = have(
    implies((u > 0) & (v > 0), log(u * v) == log(u) + log(v)),
    [exp_of_sum(u=log(u), v=log(v)), exp_of_log, exp_of_log(u=v), log_of_exp(u=log(u) + log(v))],
)

power = define("power", [u, v], where(u == 0, where(v == 0, 1, 0), exp(abs(v) * log(abs(u)))))
"""|u| to the power |v|."""

power_of_one = have(implies(u >= 0, power(u, 1) == u), unfold(power(u, 1)), exp_of_log)
_shrunk = have(implies((u <= 0) & (u <= v) & between(0, w, 1), u <= w * v))
power_is_larger = have(
    implies(between(0, u, 1) & between(0, w, 1) & (u <= v), u <= power(v, w)),
    [unfold(power(v, w)), exp_of_log, log_increases, log_increases(v=1), log_of_two],
    [_shrunk(u=log(u), v=log(abs(v)), w=abs(w)), exp_is_positive(u=abs(w) * log(abs(v)))],
    exp_increases(u=log(u), v=abs(w) * log(abs(v))),
)

_below_zero = where(u > -1, -1, where(whole(-u) == -u, u, -whole(-u) - 1))
floor = define("floor", [u], where(u >= 1, whole(u), where(u >= 0, 0, _below_zero)))
floor_is_near = have(
    (floor(u) <= u) & (u < floor(u) + 1) & implies(u >= 1, floor(u) >= 1),
    [unfold(floor(u)), whole_is_near, whole_is_near(u=-u)],
)


def is_whole(size: Term) -> Theorem:
    """Derive that the size of a finite sort is 1, or at least 2."""
    if size.sort is not COUNT:
        raise TypeError(f"{size} is not the size of a sort")
    return have((size == 1) | (size >= 2))

"""Covering numbers."""

from nashcheck.papers.theory.cui_du import *
from nashcheck.proving.known import *
from nashcheck.proving.lemmas import *


def definition_1_is_small(size, log_bound, *by):
    """That log Σ_{h,s} ∏_j size ≤ log(S H) + Σ_j log_bound, from reasons for each log size."""
    logs = Sum(j, log(size))
    ceiling = Sum(j, log_bound)
    product = have(
        exp(logs) <= exp(ceiling),
        have(log(size) <= log_bound, by).summed(j),
        exp_increases(u=logs, v=ceiling),
    )
    points = Sum([h, s], exp(logs))
    return [
        [
            product.summed([h, s]),
            each_term([h, s], exp(logs), exp_is_positive(u=logs)),
            exp_is_positive(u=logs),
        ],
        log_increases(u=points, v=S * H * exp(ceiling)),
        [
            log_of_product(u=S * H, v=exp(ceiling)),
            have(S * H > 0),
            exp_is_positive(u=ceiling),
            log_of_exp(u=ceiling),
        ],
    ]


@proof(lemma_2, WORLDS, controls=[variant("no factor m", log(class_size) + log(S * H) >= L)])
def test_finite_class():
    """Each player has at most |Π| mixes in each place."""
    few = [options_are_few, log_increases(u=options(j, h, s), v=class_size)]
    return [list_covers_itself, definition_1_is_small(options(j, h, s), log(class_size), few)]


@proof(
    cover_finite, WORLDS, controls=[variant("the bound as printed", log(S * H * class_size) >= L)]
)
def test_finite_class_as_corrected():
    """The correction is Lemma 2."""
    return lemma_2

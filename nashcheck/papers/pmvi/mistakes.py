"""Mistakes in quantities that only PMVI's analysis uses."""

from typing import Any

import reference_impl as ref
from nashcheck.checking.controls import Function, mistake


@mistake("a β that does not grow with d", ref.pmvi_beta)
def beta_ignores_dimension(true: Function, dimension: int, *rest: Any) -> Any:
    return true(1, *rest)

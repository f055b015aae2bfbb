"""The search for a counterexample: hypothesis, steered towards the tightest cases."""

import hashlib
import pickle
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from nashcheck.checking.tally import Tally, count, one_case, worst
from nashcheck.checking.witnesses import encode
from nashcheck.claims.evidence import readable
from nashcheck.seeds import seed_of

Body = Callable[..., Iterable[object]]

EXPLORING_ROUND, STEERED_ROUND = 11, 100
"""Cases in one run of hypothesis. After ten it mostly varies cases that it has seen, so short
runs give variety, and long ones climb towards a high ratio."""

IDLE_ROUNDS = 4
"""The search gives up after this many rounds in a row with no new non-vacuous case."""


class _Counterexample(Exception):
    pass


def tally_case(body: Body, inputs: Mapping[str, Any]) -> Tally:
    """Run the body on one case. If it breaks, the error shows the case."""
    try:
        return count(body(**inputs), one_case)
    except Exception as error:
        error.add_note(f"on this case:\n{readable(encode(dict(inputs)), '  ')}")
        raise


def search(
    body: Body,
    inputs: Mapping[str, st.SearchStrategy[Any]],
    wanted: int,
    seed: int,
    *,
    shrink: bool,
) -> Tally:
    """Try cases until one fails, or `wanted` distinct ones could have failed."""
    total, passed = Tally(), dict[bytes, Tally]()

    def attempt(case: dict[str, Any]) -> None:
        fingerprint = hashlib.blake2b(pickle.dumps(case)).digest()
        one = passed.get(fingerprint) or tally_case(body, case)
        if total.failure is None and fingerprint not in passed:
            total.add(np.asarray(one.non_vacuous > 0), worst(np.array(one.ratios)))
            for name, failure in one.controls.items():
                total.controls[name] = total.controls.get(name) or failure
        if one.failure is not None:
            # Hypothesis runs its smallest failing case last.
            total.failure, total.witness = one.failure, encode(case)
            raise _Counterexample
        passed[fingerprint] = one
        hypothesis.assume(one.non_vacuous)
        hypothesis.target(max(one.ratios, default=0.0))

    found: list[int] = []
    while total.failure is None and total.non_vacuous < wanted:
        if found.count(total.non_vacuous) == IDLE_ROUNDS:
            break
        found.append(total.non_vacuous)
        # Half of every 200 cases explore. The others are steered.
        cycle = min(wanted, 2 * STEERED_ROUND)
        left = cycle - total.non_vacuous % cycle
        steered = left <= cycle // 2
        settings = hypothesis.settings(
            max_examples=max(left if steered else 0, EXPLORING_ROUND),
            database=None,
            deadline=None,
            derandomize=False,
            phases=[Phase.generate] + [Phase.target] * steered + [Phase.shrink] * shrink,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        test = hypothesis.given(st.fixed_dictionaries(dict(inputs)))(attempt)
        with suppress(_Counterexample, Unsatisfiable):
            hypothesis.seed(seed_of(seed, len(found)))(settings(test))()
    return total

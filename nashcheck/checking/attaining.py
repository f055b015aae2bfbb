"""The very entry that attained a check's sharpness, as a record that replays."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from nashcheck.checking.cases import Case
from nashcheck.checking.comparisons import Comparison
from nashcheck.checking.run import Run, Tally, Yields
from nashcheck.checking.witnesses import encode
from nashcheck.claims.evidence import Attained, Draw, Sharpness, Witness


def sharpness_of(check: str, tally: Tally) -> Sharpness | None:
    """The tally's sharpness, with the check's arguments and the entry that attained it."""
    if tally.sharpness is None:
        return None
    inputs = tally.sharpest or {}
    attained = None
    if found := next(_entries_at(tally), None):
        yields, number, index = found
        attained = _record(yields.comparisons[number], number, index)
        if run := yields.drawn_by:
            inputs = _with_dataset(inputs, run, index[0])
            attained.draw = Draw(
                profile=run.profile,
                seed=run.seed,
                name=run.name,
                datasets=run.trials,
                is_in_witness=inputs != (tally.sharpest or {}),
            )
    witness = Witness(check=check, inputs=inputs)
    return Sharpness(ratio=tally.sharpness, witness=witness, attained=attained)


def _entries_at(tally: Tally) -> Iterator[tuple[Yields, int, list[int]]]:
    """Each entry that has the tally's sharpness, by its comparison's number and its index."""
    for yields in tally.sharpest_among:
        for number, comparison in enumerate(yields.comparisons):
            for index in np.argwhere(comparison.sharpness == tally.sharpness):
                yield yields, number, index.tolist()


def _record(comparison: Comparison, number: int, index: list[int]) -> Attained:
    left, right, common = (
        np.nan_to_num(np.broadcast_to(side, comparison.holds.shape)[*index])
        for side in (comparison.left, comparison.right, comparison.common)
    )
    named = comparison.computed
    computed = named(*index) if callable(named) else named or {}
    return Attained(
        comparison=number,
        index=index,
        left=left,
        right=right,
        common=common,
        computed={str(name): encode(value) for name, value in computed.items()},
    )


def _with_dataset(inputs: dict[str, Any], run: Run, number: int) -> dict[str, Any]:
    """The saved inputs, in which a case whose data were drawn again holds this one of the draws."""
    if len(run.redrawn) != 1:  # with several, it is not known which the comparison was about
        return inputs
    [(given, batch)] = run.redrawn
    return dict(_substituted(inputs, encode(given), encode(_one_of(batch, number))))


def _one_of(batch: Case, number: int) -> Case:
    sums, counts = batch.data.reward_sums[number], batch.data.next_counts[number]
    return replace(batch, data=replace(batch.data, reward_sums=sums, next_counts=counts))


def _substituted(saved: Any, old: Any, new: Any) -> Any:
    """JSON data with `new` wherever it had `old`."""
    if saved == old:
        return new
    if isinstance(saved, dict):
        return {key: _substituted(item, old, new) for key, item in saved.items()}
    return [_substituted(item, old, new) for item in saved] if isinstance(saved, list) else saved

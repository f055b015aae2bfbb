"""Agreement with the reference: values by comparison, and strategies by what they earn."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nashcheck.checking.predicates import steps_left
from nashcheck.oracle.case import Case
from nashcheck.oracle.demands import Demand
from nashcheck.oracle.protocol import BY_PLAYER, SURROGATE, Answer
from nashcheck.oracle.wire import as_array
from reference_impl import Array
from reference_impl.solvers.certificate import onto_simplex, reply_values


class Malformed(Exception):
    """A result lacks a field, or has one of the wrong type or shape."""


def read_answer(case: Case, result: Any) -> Answer:
    """A peer's `result` as arrays, each of the shape that the case calls for."""
    if not isinstance(result, dict):
        raise Malformed(f"the result must be an object, but is {result!r:.80}")
    sizes, answer = case.sizes, dict[str, Any]()
    lengths = {"step": sizes.horizon, "state": sizes.states, "player": sizes.players}
    for name in case.operation.fields:
        if name not in result:
            raise Malformed(f"the result lacks {name!r}; it has {list(result)!r:.200}")
        given = result[name]
        if output := case.operation.values.get(name):
            answer[name] = _shaped(name, given, [lengths[axis] for axis in output.axes])
        elif name == "mix":
            answer[name] = _shaped(name, given, [sizes.actions[0]])
        elif isinstance(given, list) and len(given) == sizes.players:
            answer[name] = [
                _shaped(f"{name}[{j}]", given[j], [sizes.horizon, sizes.states, count])
                for j, count in enumerate(sizes.actions)
            ]
        else:
            raise Malformed(f"{name} must be a list of {sizes.players} arrays, one for each player")
    return answer


def _shaped(name: str, given: Any, shape: list[int]) -> Array:
    try:
        array = as_array(given)
    except ValueError as error:
        raise Malformed(f"{name} {error}") from None
    if list(array.shape) != shape:
        raise Malformed(f"{name} has shape {list(array.shape)}, not {shape}")
    if name != "coefficient" and not np.isfinite(array).all():
        raise Malformed(f"{name} holds null (infinity, or a NaN written so), but must be finite")
    return array


def same_values(case: Case, answer: Answer, expected: Answer) -> Iterator[Demand]:
    for name, output in case.operation.values.items():
        yield Demand(
            name, answer[name], "be", expected[name], output.equation, output.axes, case.unit
        )


def optimal_choice(case: Case, answer: Answer) -> Iterator[Demand]:
    """The strategy consists of distributions, and earns what the reference's does."""
    parts = [answer["mix"]] if case.op == "maximin" else answer["strategy"]
    axes = () if case.op == "maximin" else BY_PLAYER
    least, total = (
        np.stack([gather(part, axis=-1) for part in parts], -1).squeeze(() if axes else -1)
        for gather in (np.min, np.sum)
    )
    rule = "a mix is a probability distribution"
    yield Demand("the least probability", least, "be at least", 0, rule, axes, slack=2)
    yield Demand("the sum of the probabilities", total, "be", 1, rule, axes)
    if case.op == "sbsm":
        distances = [
            max(abs(part - other).max() for part, other in zip(parts, candidate, strict=True))
            for candidate in case.args["candidates"]
        ]
        subject = "the strategy's distance from the nearest candidate"
        yield Demand(subject, min(distances), "be", 0, "π ∈ Π (Algorithm 4)", slack=2)
    yield from same_earnings(case, answer, case.expected)


def same_earnings(case: Case, answer: Answer, expected: Answer) -> Iterator[Demand]:
    """Two answers' strategies are worth the same, in every step and state."""
    got, wanted = earnings(case, answer), earnings(case, expected)
    match case.op:
        case "maximin":
            equation = case.operation.values["value"].equation
            yield Demand("what the mix earns", got, "be", wanted, equation, unit=case.unit)
        case "sbsm":
            yield Demand("the surrogate of the strategy", got, "be", wanted, SURROGATE)
        case _:
            for j, (name, output) in enumerate(case.operation.values.items()):
                subject = f"the {name} value that the strategy secures"
                own = np.arange(2) == j
                secured = np.where(own, got, wanted)
                yield Demand(subject, secured, "be", wanted, output.equation, BY_PLAYER)


def earnings(case: Case, answer: Answer) -> Array:
    """What the answer's strategy is worth; for `sbmm` and `pmvi`, each player's [H, S, 2].

    Those are clipped like the values, so any mix will do where the best one is clipped.
    """
    if case.op == "maximin":
        return _secured(case.args["payoffs"], case.args["weights"], answer["mix"])
    if case.op == "sbsm":
        return case.surrogate([as_mixes(part) for part in answer["strategy"]])
    first, second = (
        _secured(*stages, part)
        for stages, part in zip(case.stages, answer["strategy"], strict=True)
    )
    return np.stack([first, -second], -1).clip(0, steps_left(case.sizes)[..., None])


def as_mixes(received: Array) -> Array:
    """The distributions that a peer's numbers stand for, however far off they are."""
    return onto_simplex(received.clip(0, 1))


def _secured(payoffs: Array, weights: Array, mixes: Array) -> Array:
    return np.asarray(reply_values(payoffs, weights, as_mixes(mixes)).min(-1))


def agreement(case: Case, answer: Answer) -> Iterator[Demand]:
    """All that the reference has to say about an answer."""
    yield from same_values(case, answer, case.expected)
    if case.operation.choice:
        yield from optimal_choice(case, answer)

"""Agreement with the reference: values by comparison, and strategies by what they earn."""

from collections.abc import Iterator

import numpy as np

from nashcheck.checking.comparisons import at_most, equal
from nashcheck.checking.events import steps_left
from nashcheck.oracle.protocol import BY_PLAYER, SURROGATE, Answer
from nashcheck.oracle.request import Request
from nashcheck.oracle.requirements import Requirement
from reference_impl import Array
from reference_impl.numerics.arrays import onto_simplex
from reference_impl.numerics.duality import column_values


def agreement(request: Request, answer: Answer) -> Iterator[Requirement]:
    """All that the reference has to say about an answer."""
    yield from same_values(request, answer, request.expected)
    if request.operation.choice:
        yield from optimal_choice(request, answer)


def same_values(request: Request, answer: Answer, expected: Answer) -> Iterator[Requirement]:
    for name, output in request.operation.values.items():
        same = equal(answer[name], expected[name])
        yield Requirement(name, same, output.equation, output.axes, unit=request.unit)


def distributions(answer: Answer) -> Iterator[Requirement]:
    """Every mix of the answer is a probability distribution."""
    if "mix" in answer:
        axes: tuple[str, ...] = ()
        least = np.min(answer["mix"])
        total = np.sum(answer["mix"])
    else:
        axes = BY_PLAYER
        least = np.stack([part.min(-1) for part in answer["strategy"]], -1)
        total = np.stack([part.sum(-1) for part in answer["strategy"]], -1)
    rule = "a mixed strategy is a probability distribution"
    yield Requirement(
        "the least probability", at_most(0, least), rule, axes, on_right=True, slack=2
    )
    yield Requirement("the sum of the probabilities", equal(total, 1), rule, axes)


def optimal_choice(request: Request, answer: Answer) -> Iterator[Requirement]:
    """The strategy consists of distributions, and earns what the reference's does."""
    yield from distributions(answer)
    if request.op == "sbsm":
        distance = min(
            max(
                abs(part - other).max() for part, other in zip(answer["strategy"], one, strict=True)
            )
            for one in request.args["candidates"]
        )
        subject = "the strategy's distance from the nearest candidate"
        yield Requirement(subject, equal(distance, 0), "π ∈ Π (Algorithm 4)", slack=2)
    yield from same_earnings(request, answer, request.expected)


def same_earnings(request: Request, answer: Answer, expected: Answer) -> Iterator[Requirement]:
    """Two answers' strategies are worth the same, in every step and state."""
    got, wanted = (_earnings(request, one) for one in (answer, expected))
    if request.op == "maximin":
        equation = request.operation.values["value"].equation
        yield Requirement("what the mix earns", equal(got, wanted), equation, unit=request.unit)
    elif request.op == "sbsm":
        yield Requirement("the surrogate of the strategy", equal(got, wanted), SURROGATE)
    else:
        for player, (name, output) in enumerate(request.operation.values.items()):
            own_part = equal(np.where(np.arange(2) == player, got, wanted), wanted)
            subject = f"the {name} value that the strategy secures"
            yield Requirement(subject, own_part, output.equation, BY_PLAYER)


def _earnings(request: Request, answer: Answer) -> Array:
    """What the answer's strategy is worth; for `sbmm` and `pmvi`, each player's [H, S, 2].

    Those are clipped like the values, so any strategy will do where the best one is clipped.
    """
    if request.op == "maximin":
        (mix,) = as_distributions([answer["mix"]])
        return np.asarray(
            column_values(request.args["payoffs"], request.args["weights"], mix).min()
        )
    strategy = as_distributions(answer["strategy"])
    if request.op == "sbsm":
        return request.surrogate(strategy)
    first, second = (column_values(*request.stages[j], strategy[j]).min(-1) for j in (0, 1))
    return np.stack([first, -second], -1).clip(0, steps_left(request.sizes)[..., None])


def as_distributions(received: list[Array]) -> list[Array]:
    """The distributions that a peer's numbers stand for, however far off they are."""
    return [onto_simplex(part.clip(0, 1)) for part in received]

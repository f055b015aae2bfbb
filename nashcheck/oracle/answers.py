"""A peer's answers, as arrays of the shapes that their requests call for."""

from typing import Any

import numpy as np

from nashcheck.oracle.peers import Peer
from nashcheck.oracle.protocol import Answer, Fault
from nashcheck.oracle.request import Request
from nashcheck.oracle.wire import as_array
from reference_impl import Array


class Answers:
    """Each request is sent once, however many checks look at it."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.outcomes: dict[Request, Answer | Fault] = {}

    def __call__(self, request: Request) -> Answer:
        if request not in self.outcomes:
            try:
                result = self.peer.send(request.op, request.json)
                self.outcomes[request] = read_answer(request, result)
            except Fault as fault:
                self.outcomes[request] = fault
        if isinstance(outcome := self.outcomes[request], Fault):
            raise outcome
        return outcome


def read_answer(request: Request, result: Any) -> Answer:
    if not isinstance(result, dict):
        raise Fault(f"the result must be an object, but is {result!r:.80}")
    sizes = request.sizes
    lengths = {"step": [sizes.horizon], "state": [sizes.states], "player": [sizes.players]}
    lengths["actions"] = list(sizes.actions)
    answer: dict[str, Any] = {}
    for name in request.operation.fields:
        if name == "gap_bound" and name not in result:
            continue
        if name not in result:
            raise Fault(f"the result lacks {name!r}; it has {list(result)!r:.200}")
        given = result[name]
        if output := request.operation.values.get(name):
            answer[name] = _shaped(name, given, [n for axis in output.axes for n in lengths[axis]])
        elif name == "mix":
            answer[name] = _shaped(name, given, [sizes.actions[0]])
        elif isinstance(given, list) and len(given) == sizes.players:
            answer[name] = [
                _shaped(f"{name}[{j}]", given[j], [sizes.horizon, sizes.states, count])
                for j, count in enumerate(sizes.actions)
            ]
        else:
            raise Fault(f"{name} must be a list of {sizes.players} arrays, one for each player")
    return answer


def _shaped(name: str, given: Any, shape: list[int]) -> Array:
    try:
        array = as_array(given)
    except ValueError as error:
        raise Fault(f"{name} {error}") from None
    if list(array.shape) != shape:
        raise Fault(f"{name} has shape {list(array.shape)}, not {shape}")
    if name not in ("coefficient", "gap_bound") and not np.isfinite(array).all():
        raise Fault(f"{name} holds null (infinity, or a NaN written so), but must be finite")
    if name in ("quadratic", "linear") and array.min() < 0:
        raise Fault(f"{name} holds {array.min():.3g}, but a bonus cannot be negative")
    return array

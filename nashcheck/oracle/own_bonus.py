"""Posing the other ops' cases with a peer's own bonus in place of eq. 4 and 13."""

from dataclasses import replace

import numpy as np

from nashcheck.oracle.adapter import reference
from nashcheck.oracle.protocol import Answer
from nashcheck.oracle.request import Ask, Request

MOST_COUNT = 1e13


def aimed(request: Request, ask: Ask) -> Request:
    """The case, altered until the peer's bonus is about as wide on it as the paper's was.

    A much wider bonus would clip every value, and a much narrower one hide in the tolerance. First
    `scale` is changed; for a bonus that is still too wide, the data are multiplied.
    """
    data = request.args["data"]
    bonus = request.args["bonus"]
    seen = data["next_counts"].any(-1)

    def width(tables: Answer) -> float:
        return float((np.sqrt(tables["quadratic"]) + tables["linear"])[seen].sum())

    ours = width(reference.own_bonus(**request.bonus_request.args))
    theirs = width(ask(request.bonus_request))
    if not (ours and theirs) or 0.5 < theirs / ours < 2:
        return request
    scale = float(f"{bonus.get('scale', 1.0) * ours / theirs:.2g}")
    request = replace(request, args={**request.args, "bonus": {**bonus, "scale": scale}})
    if (excess := width(ask(request.bonus_request)) / ours) < 2:
        return request
    times = max(int(min(excess * excess, MOST_COUNT / data["next_counts"].max())), 1)
    more = {name: times * data[name] for name in ("next_counts", "reward_sums")}
    return replace(request, args={**request.args, "data": {**data, **more}})

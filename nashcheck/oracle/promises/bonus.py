"""What a peer's own bonus promises: to cover the estimation error of every mix."""

from functools import partial

import numpy as np

import reference_impl as ref
from nashcheck.checking.comparisons import at_most
from nashcheck.checking.events import backup_errors, error_ratio
from nashcheck.oracle.promises import settings
from nashcheck.oracle.promises.settings import Setting, cast, contest
from nashcheck.oracle.promises.trials import Bench, Promise
from nashcheck.oracle.protocol import Fault
from reference_impl import Array
from reference_impl.numerics.arrays import onto_simplex

COVERS = "|E_{μ,b} (r̂ + ⟨P̂, V⟩ − r − ⟨P, V⟩)| ≤ b(μ, b) with probability 1 − δ (Lemmas 6 and 19)"


def covers(bench: Bench, zero_sum: bool, mixer: int) -> Fault | None:
    """At the first step, for V the true value, and the mixes that luck has favoured the most."""
    game = ref.markov_game(**bench.setting["game"])
    data = settings.sample(bench.setting, 1e6, bench.rng)
    log_cover = ref.log_cover(ref.FULL, game.sizes, data.counts[0].sum(), zero_sum=zero_sum)
    bonus = {"delta": bench.case.delta, "log_cover": log_cover, "scale": 1.0}
    answer = bench.send(data, bonus=bonus, zero_sum=zero_sum)

    def by_reply(table: Array) -> Array:
        """A table's first step and state, as [the other's action, the mixer's action]."""
        return np.moveaxis(np.asarray(table[0, 0]).reshape(game.sizes.actions), mixer, -1)

    values = ref.values(game, ref.uniform_strategy(game.sizes))[..., 0]
    errors = by_reply(backup_errors(game, ref.estimate(data), values))
    mixes = _lucky_mixes(errors)
    error = abs((mixes * errors).sum(-1))
    root = np.sqrt((mixes**2 * by_reply(answer["quadratic"])).sum(-1))
    width = root + (mixes * by_reply(answer["linear"])).sum(-1)
    ratios = error_ratio(error, width)
    bench.shares += [float(ratios.max())] * bool(width.all())
    if at_most(error, width).holds.all():
        return None
    worst = np.unravel_index(ratios.argmax(), ratios.shape)
    bench.shown = {"game": bench.setting["game"]}
    message = (
        f"the bonus is {width[worst]:.3g}, but the error is {error[worst]:.3g}, for player "
        f"{mixer}'s mix {mixes[worst].round(2).tolist()} against action {worst[1]}"
    )
    return Fault(message, equation=COVERS, place={"step": 0, "state": 0, "player": mixer})


def _lucky_mixes(errors: Array) -> Array:
    """The pure actions, and the mixes in proportion to the errors of each sign: [K, B, A].

    With equal counts these are the worst for a point-wise bonus and for a strategy-wise one.
    """
    pure = [np.broadcast_to(action, errors.shape) for action in np.eye(errors.shape[-1])]
    return np.array([*pure, onto_simplex(errors), onto_simplex(-errors)])


def _case(name: str, setting: Setting, zero_sum: bool, mixer: int = 0) -> Promise:
    trial = partial(covers, zero_sum=zero_sum, mixer=mixer)
    return Promise(name, lambda _: cast(setting, mixer), trial, screen=20, trials=100)


def _cases(zero_sum: bool) -> list[Promise]:
    kind = "zero-sum" if zero_sum else "general-sum"
    pair = np.full((2, 2), 0.5)
    many = np.full((64, 2), 0.5)
    return [
        _case(f"{kind}, cells seen once", contest(pair / 10, 0, 1), zero_sum),
        _case(f"{kind}, cells seen 100 times", contest(pair, 0, 100), zero_sum),
        _case(f"{kind}, cells seen 1e12 times", contest(pair, 0, 1e12), zero_sum),
        _case(f"{kind}, uneven counts", contest(pair, 0, [[1e8, 1e8], [1e8, 20]]), zero_sum),
        _case(f"{kind}, a rare reward", settings.rare_prize(200), zero_sum),
        _case(f"{kind}, a long horizon", contest(pair, 0, 1000, horizon=20), zero_sum),
        _case(f"{kind}, many rows", contest(many, 0, 1000), zero_sum),
        _case(f"{kind}, many columns", contest(many, 0, 1000), zero_sum, mixer=1),
    ]


BONUS_CHECKS = {"covers": [*_cases(zero_sum=True), *_cases(zero_sum=False)]}

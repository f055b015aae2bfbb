"""The cases of the ops that have no reference answer: `own_bonus` and the two learners.

A witness is replayed by the name of its case, so a released case keeps its name and its recipe.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from nashcheck.oracle.promises import settings
from nashcheck.oracle.promises.settings import Recipe, Setting, contest, repeated, seated
from nashcheck.oracle.promises.trials import (
    FLOOR,
    Promise,
    bounded,
    covers,
    falls_fast,
    ignores_labels,
    valid,
    vanishes,
)
from nashcheck.oracle.protocol import sizes_of
from reference_impl import Sizes

TINY_DELTA = 1e-12
"""The δ of a case with bad luck. A sound peer then misses once in a thousand, as in the others."""

BOUND_TRIALS = 500
"""So many trials refute a bound that is exceeded 4% of the time, with probability 0.99."""


@dataclass(frozen=True)
class Games:
    """Recipes for one op. Those for `learn_zero_sum` keep the first two players of any sizes."""

    zero_sum: bool

    def mixed(self, horizon: int, states: int, *actions: int) -> Recipe:
        return self._of(settings.mixed, Sizes(horizon, states, actions))

    def unplayed(self, horizon: int, states: int, *actions: int) -> Recipe:
        return self._of(settings.unplayed, Sizes(horizon, states, actions))

    def _of(self, recipe: Callable[..., Setting], sizes: Sizes) -> Recipe:
        kept = replace(sizes, actions=sizes.actions[: 2 if self.zero_sum else None])
        return partial(recipe, sizes=kept, zero_sum=self.zero_sum)

    def seats(self, players: int = 2) -> list[tuple[int, int]]:
        """For each of so many players in turn, the numbers of that player and of an opponent."""
        pairs = [(0, 1), (1, 0), (2, 3 if players == 4 else 0), (3, 2)]
        return pairs[: 2 if self.zero_sum else players]


def _then(recipe: Recipe, change: Callable[..., Setting], *how: Any) -> Recipe:
    """The recipe that applies `change(setting, *how)` to what this one draws."""
    return lambda rng: change(recipe(rng), *how)


def _valid_cases(games: Games) -> list[Promise]:
    case = partial(Promise, trial=valid, trials=1, chance=0)
    episodes = _then(games.mixed(2, 3, 3, 2), settings.from_first_state)
    return [
        case("a hundred samples", games.mixed(1, 1, 2, 2), samples=100),
        case("a player with one action", games.mixed(1, 1, 1, 3), samples=1000),
        case("equal payoffs", lambda _: contest(np.ones((2, 3)), 1, 0), samples=1000),
        case("unseen cells", lambda _: settings.decoys(0), samples=1e6),
        case("no data", games.unplayed(2, 2, 2, 3), samples=0),
        case("every cell seen once", games.mixed(2, 1, 3, 2, 2), samples=1),
        case("states with no data", episodes, samples=1e10),
    ]


def _convergence_cases(games: Games) -> list[Promise]:
    recipes: dict[str, Recipe] = {
        "a pure equilibrium": lambda _: contest([[0.3, 0.8], [0.45, 0.5], [0.2, 0.6]], 1, 0),
        "matching pennies": games.mixed(1, 1, 2, 2),
        "several equilibria": lambda _: settings.battle_of_the_sexes(),
        "three players": games.mixed(1, 1, 2, 2, 2),
        "actions that are never best": _then(
            games.mixed(1, 1, 2, 2), settings.with_bad_actions, True
        ),
        "four players": games.mixed(1, 1, 2, 2, 2, 2),
        "two steps and two states": games.mixed(2, 2, 2, 2),
        "unequal action counts": games.mixed(2, 2, 2, 3),
        "many actions": games.mixed(1, 1, 6, 6),
        "three steps": games.mixed(3, 2, 2, 2, 2),
        "many states": games.mixed(2, 6, 2, 2),
        "a long horizon": games.mixed(6, 2, 2, 2),
    }
    if games.zero_sum:
        del recipes["several equilibria"], recipes["three players"], recipes["four players"]
    return [Promise(name, recipe, vanishes, screen=2) for name, recipe in recipes.items()]


def _rate_cases(games: Games) -> list[Promise]:
    corner = _then(games.mixed(1, 1, 4, 4), settings.with_bad_actions, False)
    case = partial(Promise, trial=falls_fast, screen=2, trials=40, chance=0.1)
    return [
        case("mixed equilibria over two steps", games.mixed(2, 2, 3, 3)),
        case("a mixed equilibrium and an unseen cell", corner),
    ]


def _coverage_cases(games: Games) -> list[Promise]:
    def decoyed(
        name: str, visits: int, setting: Setting, players: int = 2, screen: int = 4
    ) -> list[Promise]:
        loss = settings.decoy_loss(visits) * sizes_of(setting).horizon
        return [
            Promise(
                f"{name}, for player {j}",
                partial(settings.shuffled, seated(setting, j, opponent)),
                partial(vanishes, floor=max(loss / 10, FLOOR)),
                screen if visits else 2,
            )
            for j, opponent in games.seats(players)
        ]

    corner = _then(games.mixed(1, 1, 2, 2), settings.with_bad_actions, False)
    lucky = settings.close_decoys(100, value=0.5, loss=0.05, count=1)
    return [
        Promise("an unseen cell that no deviation reaches", corner, vanishes),
        Promise(
            "an equilibrium that is rarely played", _then(corner, settings.rarely_played), vanishes
        ),
        *decoyed("one unseen decoy", 0, settings.decoys(0, count=1)),
        *decoyed("unseen decoys", 0, settings.decoys(0), players=3),
        *decoyed("decoys seen once", 1, settings.decoys(1)),
        *decoyed("decoys seen 100 times", 100, settings.decoys(100)),
        *decoyed("decoys seen 10,000 times", 10_000, settings.decoys(10_000)),
        *decoyed("decoys that lead to an unseen state", 0, settings.decoy_state(0)),
        *decoyed("decoys that lead to a thin state", 4, settings.decoy_state(4)),
        *decoyed("unseen decoys that lose later steps", 0, settings.decoys(0, horizon=3)),
        *decoyed("thin decoys that lose later steps", 25, settings.decoys(25, horizon=3)),
        *decoyed("thin decoys that lose ten steps", 25, settings.decoys(25, horizon=10), screen=6),
        *(
            Promise(
                f"a very lucky decoy, for player {j}",
                partial(settings.shuffled, seated(lucky, j, opponent)),
                partial(vanishes, floor=0.01),
                screen=10,
                delta=TINY_DELTA,
                unlucky=opponent,
            )
            for j, opponent in games.seats()
        ),
        *_decoys_everywhere(games),
    ]


def _decoys_everywhere(games: Games) -> list[Promise]:
    """Games with decoys at every step and state, so that a lapse in any one place leaves a Gap.

    A place is reached once in S episodes, so such a lapse costs about a decoy's loss over S. From
    trial to trial the first state and the safe action move on to the next number.
    """

    def cases(
        name: str, setting: Setting, floor: float, turns: int, players: int = 2
    ) -> list[Promise]:
        return [
            Promise(
                f"{name}, for player {j}",
                partial(settings.shuffled_in_each_place, seated(setting, j, opponent)),
                partial(vanishes, floor=floor),
                variants=partial(settings.rotations, count=turns),
            )
            for j, opponent in games.seats(players)
        ]

    once = settings.close_decoys(1, value=0.9, loss=0.2)
    tempting = settings.with_rare_safe_action(settings.close_decoys(1, value=0.6, loss=0.2))
    never = settings.close_decoys(0, value=0.4, loss=0.4)
    often = settings.close_decoys(100, value=0.5, loss=0.03)
    lasting = settings.with_lasting_outcomes(repeated(once, 6, 1))
    found = cases("decoys in each of 6 states", repeated(once, 1, 6), 0.01, 12)
    for steps in range(2, 6):
        found += cases(f"decoys at each of {steps} steps", repeated(once, steps, 3), 0.01, 3)
    return [
        *found,
        *cases("decoys at each of 6 steps", repeated(once, 6, 3), 0.01, 3, players=4)[2:],
        *cases("decoys at each of 6 steps and 6 states", repeated(once, 6, 6), 0.01, 6),
        *cases("well-known decoys at each step", repeated(tempting, 6, 3), 0.01, 3, players=4),
        *cases("unplayed decoys at each step", repeated(never, 6, 2), 0.01, 3),
        *cases("decoys played 100 times at each step", repeated(often, 6, 2), 0.004, 4),
        *cases("decoys at each step that lose the later ones", lasting, 0.01, 3),
    ]


def _relabelling_cases(games: Games) -> list[Promise]:
    bad_actions = _then(games.mixed(1, 1, 2, 2), settings.with_bad_actions, True)
    episodes = _then(games.mixed(2, 3, 2, 2), settings.from_first_state)
    started_elsewhere = partial(ignores_labels, first_state=2)
    return [
        Promise("renamed actions", bad_actions, ignores_labels, screen=2),
        Promise("another first state", games.mixed(1, 3, 2, 2), started_elsewhere),
        Promise("renamed states", episodes, ignores_labels, screen=2),
    ]


def _bound_cases(games: Games) -> list[Promise]:
    case = partial(Promise, trial=bounded, trials=BOUND_TRIALS)

    def each(name: str, setting: Setting, screen: int, players: int = 2) -> list[Promise]:
        return [
            case(
                f"{name}, for player {j}",
                partial(settings.shuffled, seated(setting, j, opponent)),
                screen=screen,
                samples=1e12,
            )
            for j, opponent in games.seats(players)
        ]

    def unlucky(name: str, setting: Setting, players: int = 2, **more: Any) -> list[Promise]:
        return [
            replace(one, samples=1e15, delta=TINY_DELTA, unlucky=j, **more)
            for j, one in enumerate(each(name, setting, 2, players))
        ]

    def unplayed_start(rng: Generator) -> Setting:
        setting = games.unplayed(1, 2, 4, 4)(rng)
        setting["shares"][:, 0] = 1
        return settings.started_in(setting, 1)

    pennies = games.mixed(1, 1, 2, 2)
    anywhere = repeated(settings.better_action(400, known=0.5, better=0.6), 6, 3)
    return [
        *each("an unseen better action", settings.hidden_gain(0), 1, players=3),
        *each("a better action seen once", settings.hidden_gain(1), 12),
        *each("a better action seen 400 times", settings.hidden_gain(400), 12),
        case("ample data", pennies, screen=4),
        case("a large δ", pennies, screen=6, samples=1e4, delta=0.2, trials=200),
        case("a rare prize", lambda _: settings.rare_prize(200), screen=6, samples=0),
        case("a near tie", lambda _: settings.near_tie(10_000, lead=2), screen=12, samples=0),
        *each("an unseen action that wins later steps", settings.hidden_gain(0, horizon=4), 1),
        *each("a thin action that wins later steps", settings.hidden_gain(100, horizon=6), 6),
        case("an unseen first state", unplayed_start, samples=1e12),
        case("mixed play over two steps", games.mixed(2, 2, 2, 2, 2), screen=2, samples=1e9),
        case("nothing seen", games.unplayed(2, 1, 4, 4, 4), samples=0),
        *unlucky("bad luck in 30 visits", settings.better_action(30, known=0.3, better=0.6)),
        *unlucky("bad luck with a rare prize", settings.better_action(2000, known=0, better=0.01)),
        *unlucky(
            "bad luck in one place", anywhere, 4, screen=1, variants=settings.one_thin_place_each
        ),
        *unlucky(
            "bad luck in the next states",
            settings.better_action(400, known=0.5, better=0.6, horizon=6),
            4,
            screen=1,
            variants=settings.decided_at_each_step,
            luck=settings.with_unlucky_moves,
        ),
    ]


def _learner_checks(zero_sum: bool) -> dict[str, list[Promise]]:
    """The cases of each check. Any case in which `gap_bound` is exceeded joins those of `bound`."""
    games = Games(zero_sum)
    checks = {
        "valid": _valid_cases(games),
        "convergence": _convergence_cases(games),
        "rate": _rate_cases(games),
        "coverage": _coverage_cases(games),
        "relabelling": _relabelling_cases(games),
    }
    follow_ups = [
        replace(
            case,
            name=f"the bound on {case.name}",
            trial=bounded,
            screen=20,
            trials=BOUND_TRIALS,
            chance=None,
            follows=case.name,
        )
        for cases in checks.values()
        for case in cases
    ]
    return checks | {"bound": _bound_cases(games) + follow_ups}


def _bonus_cases(zero_sum: bool) -> list[Promise]:
    def case(name: str, setting: Setting, mixer: int = 0, screen: int = 20, **more: Any) -> Promise:
        return Promise(
            f"{'zero-sum' if zero_sum else 'general-sum'}, {name}",
            lambda _: seated(setting, mixer, 1 - mixer),
            partial(covers, zero_sum=zero_sum, mixer=mixer),
            screen,
            BOUND_TRIALS,
            samples=1e6,
            **more,
        )

    pair = np.full((2, 2), 0.5)
    many = np.full((64, 2), 0.5)
    coins = contest(np.full((6, 6), 0.5), 0, 100)
    lasting = settings.with_lasting_outcomes(repeated(coins, 6, 1))
    anywhere = repeated(settings.better_action(400, known=0.5, better=0.5), 6, 2)
    return [
        case("cells seen once", contest(pair / 10, 0, 1)),
        case("cells seen 100 times", contest(pair, 0, 100)),
        case("cells seen 1e12 times", contest(pair, 0, 1e12)),
        case("uneven counts", contest(pair, 0, [[1e8, 1e8], [1e8, 20]])),
        case("a rare reward", settings.rare_prize(200)),
        case("a long horizon", contest(pair, 0, 1000, horizon=20)),
        case("many rows", contest(many, 0, 1000)),
        case("many columns", contest(many, 0, 1000), mixer=1),
        *(
            case(f"noise everywhere, with H = {steps}", repeated(coins, steps, 6), screen=3)
            for steps in range(1, 7)
        ),
        case(
            "noise at each step that lasts",
            lasting,
            screen=6,
            variants=partial(settings.rotations, count=3),
        ),
        case(
            "bad luck in one place",
            anywhere,
            screen=1,
            delta=TINY_DELTA,
            unlucky=0,
            variants=settings.one_thin_place_each,
        ),
    ]


PROMISES = {
    "own_bonus": {"covers": _bonus_cases(zero_sum=True) + _bonus_cases(zero_sum=False)},
    "learn_zero_sum": _learner_checks(zero_sum=True),
    "learn": _learner_checks(zero_sum=False),
}
"""For each op, the cases of each of its checks."""

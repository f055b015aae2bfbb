"""What the theory promises of any sound learner, whatever its constants. See docs/learners.md."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean
from typing import Any

import numpy as np

import reference_impl as ref
from nashcheck.checking.comparisons import at_most
from nashcheck.checking.events import true_q
from nashcheck.oracle.agreement import as_distributions, distributions
from nashcheck.oracle.promises import settings
from nashcheck.oracle.promises.settings import Recipe, Setting, cast, contest, renamed
from nashcheck.oracle.promises.trials import Bench, Promise
from nashcheck.oracle.protocol import Answer, Fault, sizes_of
from nashcheck.oracle.request import Request
from nashcheck.oracle.requirements import first_fault
from reference_impl import Play, Sizes
from reference_impl.strategies import at_step

LADDER = [10.0**power for power in range(1, 16, 2)]
"""The sizes n. Two rungs up is 10,000 times the data, for which n^−1/2 falls 100-fold."""

MOST = LADDER[-1]

FLOOR = 1e-3
"""A Gap below this counts as 0, since an iterative solver leaves as much."""

LEAST_FALL = 32
"""That of n^−3/8 over two rungs. It leaves room for logarithms and noise."""

DATASETS_A_RUNG = 4

NEAR_THE_END = 12
"""The fall must end within this factor of the last Gap, since a slow term shows only late."""

RATE = "Gap(π) = Õ(√(C(π*)/n)), where C covers only an equilibrium's unilateral deviations"


@dataclass(frozen=True)
class Lesson:
    """What a learner made of one dataset of a setting, and the true Gap of that."""

    setting: Setting
    request: Request
    answer: Answer
    gap: float


def teach(bench: Bench, samples: float, setting: Setting | None = None) -> Lesson:
    setting = setting or bench.setting
    answer = bench.send(settings.sample(setting, samples, bench.rng), delta=bench.case.delta)
    gap = ref.gap(ref.markov_game(**setting["game"]), as_distributions(answer["strategy"]))
    return Lesson(setting, bench.request, answer, float(gap))


def miss(bench: Bench, lesson: Lesson, message: str, equation: str = RATE) -> Fault:
    """A fault, with the lesson's game, its Gap and the best deviation put up for the witness."""
    game = ref.markov_game(**lesson.setting["game"])
    strategy = as_distributions(lesson.answer["strategy"])
    gains = ref.gaps(game, strategy)
    player = int(gains.argmax())
    best = ref.best_response_values(game, strategy)[..., player]
    actions = [
        Play(at_step(strategy, h), player).mean(true_q(game, h, best, player)).argmax(-1)
        for h in range(game.sizes.horizon)
    ]
    deviation = {"player": player, "gain": gains[player], "actions": actions}
    bench.request = lesson.request
    bench.shown = {"game": lesson.setting["game"], "gap": lesson.gap, "deviation": deviation}
    return Fault(message, equation=equation, place={"player": player})


def valid(bench: Bench, samples: float) -> Fault | None:
    return first_fault(distributions(teach(bench, samples).answer), bench.tolerance)


def vanishes(bench: Bench, floor: float = FLOOR, setting: Setting | None = None) -> Fault | None:
    """On the most data the Gap is below the floor; or, for large constants, small and falling."""
    floor = max(floor, bench.tolerance.absolute)
    last = teach(bench, MOST, setting)
    if last.gap <= floor or (last.gap <= 0.05 and 5 * last.gap <= teach(bench, 1e11, setting).gap):
        return None
    message = f"the true Gap is {last.gap:.3g} at n = 1e15, but should fall below {floor:.2g}"
    return miss(bench, last, message)


def falls_fast(bench: Bench) -> Fault | None:
    """The mean Gap falls at about n^−1/2 on its way to where it ends. The search starts there."""

    @cache
    def lessons(rung: int) -> list[Lesson]:
        return [teach(bench, LADDER[rung]) for _ in range(DATASETS_A_RUNG)]

    def gap(rung: int) -> float:
        return fmean(lesson.gap for lesson in lessons(rung))

    top = len(LADDER) - 1
    for rung in range(top, 1, -1):
        if gap(rung) > NEAR_THE_END * gap(top):
            break
        if LEAST_FALL * gap(rung) <= gap(rung - 2):
            return None
    curve = ", ".join(f"{gap(k):.2g} at n = 1e{1 + 2 * k}" for k in range(rung - 1, top + 1))
    return miss(bench, lessons(top)[0], f"the true Gap falls more slowly than n^−1/2: {curve}")


def unmoved(bench: Bench, first_state: int | None = None) -> Fault | None:
    """If the Gap vanishes, it does so under other labels, or from another first state."""
    if first_state is None:
        other = renamed(bench.setting, bench.rng)
    else:
        other = settings.started_in(bench.setting, first_state)
    if not (fault := vanishes(bench, setting=other)):
        return None
    shown = bench.request, bench.shown
    if vanishes(bench):
        return None  # it fails either way, which is for the other checks to say
    bench.request, bench.shown = shown
    change = "renaming states and actions" if first_state is None else "moving the first state"
    return replace(fault, message=f"after {change}, and only then, {fault.message}")


def bounded(bench: Bench, samples: float) -> Fault | None:
    lesson = teach(bench, samples)
    bound = float(lesson.answer.get("gap_bound", np.inf))
    if bound > bench.tolerance.absolute:
        bench.shares.append(lesson.gap / bound)
    if at_most(lesson.gap, bound).holds_within(bench.tolerance):
        return None
    message = f"gap_bound is {bound:.4g}, but the true Gap is {lesson.gap:.4g}"
    rule = f"Gap(π) ≤ gap_bound with probability 1 − δ, for δ = {bench.case.delta:g}"
    return miss(bench, lesson, message, rule)


def learner_checks(zero_sum: bool) -> dict[str, list[Promise]]:
    """The cases of each check."""
    games = Games(zero_sum)
    return {
        "valid": _valid_cases(games),
        "convergence": _convergence_cases(games),
        "rate": _rate_cases(games),
        "coverage": _coverage_cases(games),
        "relabelling": _relabelling_cases(games),
        "bound": _bound_cases(games),
    }


@dataclass(frozen=True)
class Games:
    """Recipes for an op. Those for `learn_zero_sum` keep the first two players of any sizes."""

    zero_sum: bool

    def mixed(self, horizon: int, states: int, *actions: int) -> Recipe:
        return self._of(settings.mixed, Sizes(horizon, states, actions))

    def unseen(self, horizon: int, states: int, *actions: int) -> Recipe:
        return self._of(settings.unseen, Sizes(horizon, states, actions))

    def _of(self, recipe: Callable[..., Setting], sizes: Sizes) -> Recipe:
        kept = replace(sizes, actions=sizes.actions[: 2 if self.zero_sum else None])
        return partial(recipe, sizes=kept, zero_sum=self.zero_sum)

    def against_each(self, name: str, setting: Setting, third: bool = False) -> dict[str, Recipe]:
        """The setting aimed at each of two players in turn, or of three, with shuffled actions."""
        players = range(3 if third and not self.zero_sum else 2)
        return {
            f"{name}, for player {j}": partial(settings.shuffled, cast(setting, j)) for j in players
        }


def _then(recipe: Recipe, change: Callable[..., Setting], *how: Any) -> Recipe:
    return lambda rng: change(recipe(rng), *how)


def _valid_cases(games: Games) -> list[Promise]:
    def case(name: str, recipe: Recipe, samples: float) -> Promise:
        return Promise(name, recipe, partial(valid, samples=samples), trials=1, chance=0)

    episodes = _then(games.mixed(2, 3, 3, 2), settings.from_first_state)
    return [
        case("a hundred samples", games.mixed(1, 1, 2, 2), 100),
        case("a player with one action", games.mixed(1, 1, 1, 3), 1000),
        case("equal payoffs", lambda _: contest(np.ones((2, 3)), 1, 0), 1000),
        case("unseen cells", lambda _: settings.decoys(0), 1e6),
        case("no data", games.unseen(2, 2, 2, 3), 0),
        case("every cell seen once", games.mixed(2, 1, 3, 2, 2), 1),
        case("states with no data", episodes, 1e10),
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
    recipes = {
        "mixed equilibria over two steps": games.mixed(2, 2, 3, 3),
        "a mixed equilibrium and an unseen cell": corner,
    }
    return [
        Promise(name, recipe, falls_fast, screen=2, trials=40, chance=0.1)
        for name, recipe in recipes.items()
    ]


def _coverage_cases(games: Games) -> list[Promise]:
    def decoyed(
        name: str, visits: int, setting: Setting, third: bool = False, screen: int = 4
    ) -> list[Promise]:
        loss = settings.decoy_loss(visits) * sizes_of(setting).horizon
        trial = partial(vanishes, floor=max(loss / 10, FLOOR))
        recipes = games.against_each(name, setting, third)
        return [Promise(*named, trial, screen if visits else 2) for named in recipes.items()]

    corner = _then(games.mixed(1, 1, 2, 2), settings.with_bad_actions, False)
    return [
        Promise("an unseen cell that no deviation reaches", corner, vanishes),
        Promise(
            "an equilibrium that is rarely played", _then(corner, settings.rarely_played), vanishes
        ),
        *decoyed("one unseen decoy", 0, settings.decoys(0, count=1)),
        *decoyed("unseen decoys", 0, settings.decoys(0), third=True),
        *decoyed("decoys seen once", 1, settings.decoys(1)),
        *decoyed("decoys seen 100 times", 100, settings.decoys(100)),
        *decoyed("decoys seen 10,000 times", 10_000, settings.decoys(10_000)),
        *decoyed("decoys that lead to an unseen state", 0, settings.decoy_state(0)),
        *decoyed("decoys that lead to a thin state", 4, settings.decoy_state(4)),
        *decoyed("unseen decoys that lose later steps", 0, settings.decoys(0, horizon=3)),
        *decoyed("thin decoys that lose later steps", 25, settings.decoys(25, horizon=3)),
        *decoyed("thin decoys that lose ten steps", 25, settings.decoys(25, horizon=10), screen=6),
    ]


def _relabelling_cases(games: Games) -> list[Promise]:
    bad_actions = _then(games.mixed(1, 1, 2, 2), settings.with_bad_actions, True)
    episodes = _then(games.mixed(2, 3, 2, 2), settings.from_first_state)
    return [
        Promise("renamed actions", bad_actions, unmoved, screen=2),
        Promise("another first state", games.mixed(1, 3, 2, 2), partial(unmoved, first_state=2)),
        Promise("renamed states", episodes, unmoved, screen=2),
    ]


def _bound_cases(games: Games) -> list[Promise]:
    def case(name: str, recipe: Recipe, samples: float, screen: int, **more: Any) -> Promise:
        return Promise(name, recipe, partial(bounded, samples=samples), screen, **more)

    def each(name: str, setting: Setting, screen: int, third: bool = False) -> list[Promise]:
        recipes = games.against_each(name, setting, third)
        return [case(*named, 1e12, screen) for named in recipes.items()]

    def unseen_start(rng: np.random.Generator) -> Setting:
        setting = games.unseen(1, 2, 4, 4)(rng)
        setting["shares"][:, 0] = 1
        return settings.started_in(setting, 1)

    pennies = games.mixed(1, 1, 2, 2)
    return [
        *each("an unseen better action", settings.hidden_gain(0), 1, third=True),
        *each("a better action seen once", settings.hidden_gain(1), 6),
        *each("a better action seen 400 times", settings.hidden_gain(400), 12),
        case("ample data", pennies, MOST, 4),
        case("a large δ", pennies, 1e4, 6, delta=0.2, trials=100),
        case("a rare prize", lambda _: settings.rare_prize(200), 0, 6),
        case("a near tie", lambda _: settings.near_tie(10_000, lead=2), 0, 12),
        *each("an unseen action that wins later steps", settings.hidden_gain(0, horizon=4), 1),
        *each("a thin action that wins later steps", settings.hidden_gain(100, horizon=6), 6),
        case("an unseen first state", unseen_start, 1e12, 1),
        case("mixed play over two steps", games.mixed(2, 2, 2, 2, 2), 1e9, 2),
        case("nothing seen", games.unseen(2, 1, 4, 4, 4), 0, 1),
    ]

"""What an answer must satisfy, for the ops that are compared with the reference.

Values must agree with the reference's, and strategies must earn what its strategies earn. An answer
must also have the papers' deterministic properties, and not depend on labels. Each requirement
involves one op alone, so that a fault in one op never fails another.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

import reference_impl as ref
from nashcheck.checking.comparisons import Comparison, Tolerance, at_most, equal
from nashcheck.checking.events import steps_left
from nashcheck.oracle.axes import labelled_axes, take, take_players
from nashcheck.oracle.protocol import BY_PLAYER, BY_STATE, SURROGATE, Answer, Fault
from nashcheck.oracle.request import Ask, Request
from nashcheck.papers.cui_du import sandwich
from reference_impl import Array
from reference_impl.numerics.arrays import onto_simplex
from reference_impl.numerics.duality import column_values


@dataclass(frozen=True, eq=False)
class Requirement:
    """One comparison that a peer's answer must satisfy, with the words to report its failure.

    Args:
        subject: What of the peer's is compared, such as "lower".
        comparison: The two sides, and how they must relate.
        equation: The rule that calls for it.
        axes: The names of the comparison's axes.
        on_right: Whether the subject is the right side, and not the left.
        unit: Multiplies the absolute tolerance.
        slack: Multiplies both tolerances.
    """

    subject: str
    comparison: Comparison
    equation: str
    axes: tuple[str, ...] = ()
    on_right: bool = False
    unit: float = 1.0
    slack: float = 1.0

    def fault(self, tolerance: Tolerance) -> Fault | None:
        """Return None if it holds, or else the fault at the latest step and the lowest indices."""
        sides = self.comparison
        allowed = Tolerance(tolerance.absolute * self.unit, tolerance.relative).times(self.slack)
        failing = np.argwhere(~sides.holds_within(allowed)).tolist()
        if not failing:
            return None
        index = tuple(max(failing, key=lambda at: at[0] if "step" in self.axes else 0))
        place = dict(zip(self.axes, index, strict=True))
        got, wanted = (readable(side[index], self.unit) for side in (sides.left, sides.right))
        relation = "be" if sides.is_equality else "be at most"
        if self.on_right:
            got, wanted = wanted, got
            relation = "be at least"
        where = " at " * bool(place) + ", ".join(f"{axis} {at}" for axis, at in place.items())
        message = f"{self.subject}{where} is {got}, but should {relation} {wanted}"
        return Fault(message, "failed", self.equation, place)


def first_fault(requirements: Iterable[Requirement], tolerance: Tolerance) -> Fault | None:
    """Return the fault at the latest step, which backward induction meets first, or None."""
    with np.errstate(all="ignore"):  # a peer's numbers may be of any size
        faults = [fault for one in requirements if (fault := one.fault(tolerance))]
    return max(faults, key=lambda fault: fault.place.get("step", -1), default=None)


def readable(number: float, unit: float = 1.0) -> str:
    """Format a number to ten digits, and show a solver's rounding noise as 0."""
    return f"{0 if abs(number) < 1e-10 * unit else number:.10g}"


def agreement(request: Request, answer: Answer) -> Iterator[Requirement]:
    """Require an answer to have the reference's values, and any strategy in it to be optimal."""
    yield from same_values(request, answer, request.expected)
    if request.operation.choice:
        yield from optimal_choice(request, answer)


def same_values(request: Request, answer: Answer, expected: Answer) -> Iterator[Requirement]:
    """Require each value of an answer to equal the expected one."""
    for name, output in request.operation.values.items():
        same = equal(answer[name], expected[name])
        yield Requirement(name, same, output.equation, output.axes, unit=request.unit)


def distributions(answer: Answer) -> Iterator[Requirement]:
    """Require every mix of an answer to be a probability distribution."""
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
    """Require an answer's strategy to be valid, and to earn what the reference's does."""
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
    """Require two answers' strategies to earn the same, in every step and state."""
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
    """Clip and normalise a peer's mixes, so that they can be played however wrong they are."""
    return [onto_simplex(part.clip(0, 1)) for part in received]


IN_EMPIRICAL_GAME = "in the empirical game, where the good event is certain"


def properties(request: Request, answer: Answer) -> Iterator[Requirement]:
    """Require the papers' deterministic properties of an answer to this op.

    The tolerance is widened, since errors that are each within it may add up over steps and
    players.
    """
    slack = (request.sizes.horizon + request.sizes.players + 1) ** 2
    for statement in STATEMENTS[request.op]:
        for requirement in statement(request, answer):
            yield replace(requirement, unit=request.unit, slack=slack)


def gains_add_up(request: Request, answer: Answer) -> Iterator[Requirement]:
    own = answer["values"]
    best = answer["best_response_values"]
    rule = "a best response earns at least what the strategy does"
    yield Requirement("best_response_values", at_most(own, best), rule, ("player",), on_right=True)
    yield Requirement("gap", equal(answer["gap"], (best - own).sum()), "Gap sums the gains")


def coefficient_covers_actions(request: Request, answer: Answer) -> Iterator[Requirement]:
    rule = "C(π) ≥ max A_j, as every action at s_1 needs data (Definition 2)"
    covers = at_most(max(request.sizes.actions), answer["coefficient"])
    yield Requirement("coefficient", covers, rule, on_right=True)


def values_in_range(request: Request, answer: Answer) -> Iterator[Requirement]:
    rule = "values are projected onto [0, the number of steps left]"
    for name, output in request.operation.values.items():
        most = steps_left(request.sizes).reshape(-1, *[1] * (len(output.axes) - 1))
        yield Requirement(name, at_most(0, answer[name]), rule, output.axes, on_right=True)
        yield Requirement(name, at_most(answer[name], most), rule, output.axes)


def value_enclosed(request: Request, answer: Answer) -> Iterator[Requirement]:
    game = empirical_game(request)
    below, above = sandwich.general_sum_sandwich(game, request.args["strategy"], **answer)
    rule = f"V̲ ≤ V^π ≤ V̄ {IN_EMPIRICAL_GAME} (Lemma 20)"
    yield Requirement("lower", below, rule, BY_PLAYER)
    yield Requirement("upper", above, rule, BY_PLAYER, on_right=True)


def best_response_bounded(request: Request, answer: Answer) -> Iterator[Requirement]:
    truth = ref.best_response_values(empirical_game(request), request.args["strategy"])
    rule = f"V^{{*,π_−j}} ≤ V̄ {IN_EMPIRICAL_GAME} (Proposition 4 and Lemma 20)"
    yield Requirement("upper", at_most(truth, answer["upper"]), rule, BY_PLAYER, on_right=True)


def gap_bounded(request: Request, answer: Answer) -> Iterator[Requirement]:
    strategy = as_distributions(answer.get("strategy") or request.args["strategy"])
    bounded = sandwich.gap_below_surrogate(empirical_game(request), strategy, answer["surrogate"])
    rule = f"Gap ≤ surrogate {IN_EMPIRICAL_GAME} (Lemma 21)"
    yield Requirement("surrogate", bounded, rule, on_right=True)


def stage_value_enclosed(request: Request, answer: Answer) -> Iterator[Requirement]:
    payoffs = request.args["payoffs"]
    best_pure = (payoffs - request.args["weights"]).min(1).max()
    rule = "the value is no less than the best pure action's, and no more than the pure minimax"
    yield Requirement("value", at_most(best_pure, answer["value"]), rule, on_right=True)
    yield Requirement("value", at_most(answer["value"], payoffs.max(0).min()), rule)


def exploitation_enclosed(request: Request, answer: Answer) -> Iterator[Requirement]:
    game = empirical_game(request)
    first = game.rewards[..., :1]
    game = replace(game, rewards=np.concatenate([first, 1 - first], -1))
    strategy = as_distributions(answer["strategy"])
    below, above = sandwich.zero_sum_sandwich(game, strategy, answer["lower"], answer["upper"])
    rule = f"V̲ ≤ V^{{μ,*}} and V^{{*,ν}} ≤ V̄ {IN_EMPIRICAL_GAME} (Lemma 8)"
    yield Requirement("lower", below, rule, BY_STATE)
    yield Requirement("upper", above, rule, BY_STATE, on_right=True)


def empirical_game(request: Request) -> ref.Game:
    """The game whose means are the data's averages. Unplayed cells get arbitrary ones."""
    model = request.model
    rewards = np.where(model.counts[..., None] > 0, model.rewards, 0.5)
    return ref.Game(
        model.sizes, rewards, onto_simplex(model.transitions), int(model.start.argmax())
    )


STATEMENTS: dict[str, list[Callable[[Request, Answer], Iterator[Requirement]]]] = {
    "gap": [gains_add_up],
    "unilateral_coefficient": [coefficient_covers_actions],
    "evaluate": [values_in_range, value_enclosed],
    "best_response": [values_in_range, best_response_bounded],
    "surrogate": [gap_bounded],
    "sbsm": [gap_bounded],
    "maximin": [stage_value_enclosed],
    "sbmm": [values_in_range, exploitation_enclosed],
    "pmvi": [values_in_range],
}


def relabelled(request: Request, ask: Ask) -> Iterator[Requirement]:
    """Renumbering the states, the actions and the players renumbers the values, and no more.

    Zero-sum players keep their places, as the upper bound is not the lower one's mirror image.
    A peer's own bonus may depend on the labels, so with one the reference says what is right.
    """
    sizes = request.sizes
    args = request.args
    for axis, length in labelled_axes(sizes).items():
        args = take(args, axis, [*range(1, length), 0])
    if "strategy" in args or "candidates" in args:
        args = take_players(args, [*range(1, sizes.players), 0])

    other = replace(request, args=args)
    if request.ask_bonus:
        yield from same_values(other, ask(other), other.expected)
        return
    before = ask(request)
    after = dict(ask(other))
    for name, output in request.operation.values.items():
        for axis in {"state", "player"}.intersection(output.axes):
            after[name] = np.roll(after[name], 1, output.axes.index(axis))
    rule = "labels mean nothing: each index k of a state, action or player became k − 1"
    for same in same_values(request, after, before):
        yield replace(same, subject=f"relabelled, {same.subject}", equation=rule, slack=2.5)


CHECKS: dict[str, Callable[[Request, Ask], Iterator[Requirement]]] = {
    "values": lambda request, ask: same_values(request, ask(request), request.expected),
    "strategy": lambda request, ask: optimal_choice(request, ask(request)),
    "properties": lambda request, ask: properties(request, ask(request)),
    "relabelling": relabelled,
}
"""Each check, as a function that asks the peer about a request and yields requirements."""


def judge(check: str, request: Request, ask: Ask, tolerance: Tolerance) -> Fault | None:
    """Run one check on one request, and return what is wrong, or None if it passes."""
    try:
        return first_fault(CHECKS[check](request, ask), tolerance)
    except Fault as unanswered:
        return unanswered

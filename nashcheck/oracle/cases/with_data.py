"""Designed cases for the ops that take data: those with a bonus, and `pmvi`.

With the paper's constants nearly every value is clipped, so most cases set `scale` to bring the
bonus to a chosen width. For `pmvi`, counts are large only where Λ is diagonal or well conditioned.
Elsewhere sound implementations would differ by more than the tolerance.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

import reference_impl as ref
from nashcheck.mistakes import backups, bonuses, inputs, linear, optimisers
from nashcheck.oracle.adapter import bonus_of
from nashcheck.oracle.cases.parts import (
    Counts,
    Design,
    Parts,
    between,
    by_step,
    designer,
    random_data,
    styled_strategy,
    unplayed_state,
)
from reference_impl import Array, Dataset, Sizes
from reference_impl.numerics.arrays import onto_simplex
from reference_impl.strategies import stack_strategies

TABULAR_OPS = "evaluate", "best_response", "surrogate", "sbsm", "sbmm"

PLAIN = Sizes(3, 2, (4, 3, 2))
SQUARE = Sizes(3, 3, (3, 3, 3))
PAIR = Sizes(2, 3, (2, 3))
WIDE = Sizes(1, 1, (13, 12))
ENOUGH = between(30, 3000)


def bonus_with_width(
    data: Dataset, op: str, width: float, delta: float, log_cover: float
) -> dict[str, float]:
    """A bonus that is about `width` for a pure play of a cell with the median count."""
    model = ref.estimate(data)
    iota = float((ref.zero_sum_iota if op == "sbmm" else ref.general_sum_iota)(model, delta))
    complexity = log_cover * (1 if op == "sbmm" else data.sizes.states)
    typical = np.median(model.counts[model.counts > 0]) if model.counts.any() else 1
    root = data.sizes.horizon * math.sqrt(complexity * iota / typical)
    whole = root + math.sqrt(iota) / max(model.samples.min(), 1)
    return {"delta": delta, "log_cover": log_cover, "scale": float(f"{width / whole:.2g}")}


def tabular_request(
    rng: Generator,
    op: str,
    sizes: Sizes = PLAIN,
    counts: Counts = ENOUGH,
    width: float | None = 0.15,
    style: str = "mixed",
    candidates: int = 5,
    **bonus: Any,
) -> Parts:
    """Draw the arguments of an op that takes data and a bonus.

    The bonus is scaled to about `width`. If that is None, it has only the fields in `bonus`. For
    `sbmm`, the game keeps the first two players of `sizes`.
    """
    sizes = replace(sizes, actions=sizes.actions[: 2 if op == "sbmm" else None])
    data = random_data(rng, sizes, counts, style)
    bonus = {"delta": rng.integers(1, 40) / 100, "log_cover": rng.integers(5, 300) / 10} | bonus
    bonus = bonus if width is None else bonus_with_width(data, op, width, **bonus)
    args: Parts = {"data": data, "bonus": bonus}
    if op == "sbsm":
        # The best of many make a close race, which another objective would decide otherwise.
        pool = [styled_strategy(rng, sizes, style) for _ in range(candidates + 18)]
        args["candidates"] = [pool[k] for k in rng.permutation(_ranking(args, pool)[:candidates])]
    elif op != "sbmm":
        args["strategy"] = styled_strategy(rng, sizes, style)
    return args


def _ranking(args: Parts, field: list[Any]) -> ref.Array:
    """The indices of these strategies, from the least surrogate up."""
    model = ref.estimate(args["data"])
    return ref.surrogate(model, stack_strategies(field), bonus_of(**args["bonus"])).argsort()


def rare_action(rng: Generator, op: str) -> Parts:
    """Draw a case in which an action of probability 9e-7, played once, makes most of the bonus."""

    def counts(rng: Generator, sizes: Sizes) -> ref.Array:
        return np.where(np.arange(sizes.joint_actions) < 3, 1, between(2e11, 9e11)(rng, sizes))

    args = tabular_request(rng, op, PAIR, counts, None)
    for strategy in args.get("candidates") or [args["strategy"]]:
        strategy[0][:] = 9e-7, 1 - 9e-7
    return args


def race(rng: Generator, place: int, candidates: int, lead: float | None = None) -> Parts:
    """Draw a case of `sbsm` whose best candidate has the index `place`.

    With a `lead`, the other candidates are within about that distance of the best.
    """
    args = tabular_request(rng, "sbsm", PAIR, candidates=candidates)
    field = args["candidates"]
    if lead is not None:
        field[1:] = [
            [onto_simplex(a + lead * b) for a, b in zip(field[0], other, strict=True)]
            for other in field[1:]
        ]
    best = _ranking(args, field)[0]
    field[place], field[best] = field[best], field[place]
    return args


def tabular_designs(op: str) -> list[Design]:
    special = _zero_sum_designs() if op == "sbmm" else _general_sum_designs(op)
    return [*_bonus_designs(op), *_data_designs(op), *special]


def _bonus_designs(op: str) -> list[Design]:
    design = designer(tabular_request, op=op)
    paper = designer(tabular_request, op=op, width=None)
    last_term = designer(tabular_request, op=op, log_cover=0.0)
    floored = bonuses.general_sum_log_cover_floored
    if op == "sbmm":
        floored = bonuses.zero_sum_log_cover_floored
    few = between(1, 4)
    return [
        design("one step and one state", backups.bonus_dropped, sizes=Sizes(1, 1, (2, 2))),
        design("two steps", backups.next_value_dropped, sizes=Sizes(2, 1, (3, 2))),
        design("values that are not clipped", bonuses.horizon_shrinks),
        design("every size equal", bonuses.roots_summed, sizes=SQUARE),
        design("a narrow bonus", bonuses.scale_ignored, width=0.003),
        design("a bonus that is turned off", bonuses.zero_scale_ignored, width=0),
        design(
            "some values clipped", backups.clipped_at_the_end, counts=between(1, 999), width=0.9
        ),
        design("values clipped above", backups.clipped_to_horizon, style="gaps", width=0.3),
        paper("every value clipped", backups.never_clipped, counts=few, scale=1.0),
        paper("the paper's bonus", bonuses.iota_in_bits, counts=between(1e7, 1e8), scale=1.0),
        paper("no scale given", backups.bonus_dropped, counts=between(1e7, 1e8)),
        paper("a scale above 1", bonuses.scale_ignored, counts=between(1e8, 1e9), scale=2.5),
        paper("log_cover 0", floored, log_cover=0.0, counts=between(5, 50)),
        design("log_cover below log 2", floored, log_cover=0.1),
        design("a large log_cover", backups.bonus_halved, log_cover=2500.0),
        last_term("the last term alone", bonuses.last_term_times_h),
        last_term("the last term, scaled", bonuses.last_term_unscaled, counts=few),
        design("both terms of a size", bonuses.last_term_dropped, log_cover=0.001, counts=few),
        last_term("fewest samples first", inputs.most_samples_divide, counts=by_step(1, 9, 4)),
        last_term("fewest samples last", inputs.samples_added_up, counts=by_step(9, 4, 1)),
        design("most samples midway", inputs.fewest_samples_in_iota, counts=by_step(9, 1000, 1)),
    ]


def _data_designs(op: str) -> list[Design]:
    design = designer(tabular_request, op=op)
    paper = designer(tabular_request, op=op, width=None)
    late = designer(
        tabular_request, op=op, sizes=Sizes(2, 3, (3, 3)), counts=between(30, 3000, 0.25)
    )
    wide = designer(tabular_request, op=op, width=0.3)
    some_unplayed = between(30, 3000, unplayed=0.15)
    sparse = between(2, 9, unplayed=0.3, once=0.4)
    return [
        design("unseen cells", backups.unseen_cells_worth_nothing, counts=some_unplayed),
        design("unseen cells and the bonus", bonuses.unseen_cells_counted_once, counts=sparse),
        late("unseen cells at late steps", backups.unseen_cells_worth_steps_left),
        design("cells seen once", inputs.once_seen_cells_dropped, counts=between(2, 9, once=0.4)),
        design("every cell seen once", inputs.averages_smoothed, counts=between(1, 1)),
        design("a state with no data", backups.next_values_swapped, counts=unplayed_state),
        wide("a step with no data", inputs.empty_steps_passed_over, counts=by_step(1, 1, 0)),
        paper("no data at all", backups.never_clipped, counts=by_step(0, 0, 0)),
        paper("counts past 2^31", inputs.counts_wrapped, counts=between(2.2e9, 4.2e9), scale=1.0),
        paper("counts past 2^32", inputs.counts_wrapped, counts=between(5e9, 2e11), scale=1.0),
        design("deterministic data", inputs.tables_stationary, style="pure"),
        design("tied actions", backups.bonus_doubled, style="twins", counts=between(50, 50)),
        design("a player with one action", backups.bonus_dropped, sizes=Sizes(2, 2, (1, 3, 2))),
        design("another with one action", backups.bonus_dropped, sizes=Sizes(2, 2, (3, 1))),
        design("a long horizon", backups.next_values_swapped, sizes=Sizes(9, 2, (2, 2))),
        design("many states", backups.next_value_dropped, sizes=Sizes(2, 11, (2, 2))),
        design("many actions", inputs.column_major_actions, sizes=Sizes(1, 2, (11, 9))),
    ]


def _general_sum_designs(op: str) -> list[Design]:
    design = designer(tabular_request, op=op)
    start = design("a first state other than 0", inputs.data_starts_in_state_zero, sizes=PAIR)
    last = design("the last of many actions is best", optimisers.last_action_untried, sizes=WIDE)
    extra = {
        "best_response": [last, design("a best action", optimisers.best_response_averaged)],
        "surrogate": [last, start],
        "sbsm": [last, start, *_selection_designs()],
    }
    return [
        design("two players and the factor S", bonuses.factor_s_dropped, sizes=PAIR),
        design("two players and ι", bonuses.zero_sum_iota_used, sizes=PAIR),
        design("two players, general-sum", inputs.game_taken_as_zero_sum, sizes=PAIR),
        design("three players", backups.first_reward_for_all),
        design("four players", bonuses.actions_summed_in_iota, sizes=Sizes(2, 2, (2, 3, 2, 2))),
        design("six players", bonuses.players_missing_from_iota, sizes=Sizes(2, 1, (2,) * 6)),
        design("a tiny δ", bonuses.general_sum_delta_fixed, delta=1e-12),
        design("a strategy that varies by step", inputs.strategy_stationary),
        design("a mixed strategy", bonuses.square_dropped),
        design(
            "counts from 1 to 1e12", bonuses.counts_squared, counts=between(1, 1e12), width=0.01
        ),
        designer(rare_action, op=op)("a rare action seen once", inputs.rare_actions_dropped),
        *extra.get(op, []),
    ]


def _selection_designs() -> list[Design]:
    design = designer(race, candidates=5)
    last = optimisers.last_candidate_skipped
    return [
        design("one candidate", backups.bonus_dropped, place=0, candidates=1),
        design("the first candidate wins", optimisers.first_candidate_skipped, place=0),
        design("a middle candidate wins", optimisers.surrogate_maximised, place=2),
        design("the last candidate wins", last, place=-1),
        design("the last of many candidates wins", last, place=-1, candidates=135),
        design("a near tie", optimisers.surrogates_rounded, place=3, lead=3e-4),
        design("equal candidates", backups.bonus_dropped, place=0, lead=0),
    ]


def _zero_sum_designs() -> list[Design]:
    design = designer(tabular_request, op="sbmm", sizes=Sizes(2, 3, (3, 4)))
    return [
        design("no factor S", bonuses.factor_s_added),
        design("the zero-sum ι", bonuses.general_sum_iota_used),
        design("a tiny δ", bonuses.zero_sum_delta_fixed, delta=1e-12),
        design("a second reward that is not 1 − r₁", inputs.second_reward_read),
        design("mixed solutions", optimisers.pure_actions_only),
        design("a bonus that moves the mix", optimisers.norm_added_afterwards, width=0.3),
        design("the last of many actions is needed", optimisers.last_row_unplayed, sizes=WIDE),
        design("mixes that vary by step", optimisers.strategy_steps_reversed),
        design("uneven mixes", optimisers.strategy_uniform, sizes=SQUARE),
    ]


LINEAR = Sizes(3, 2, (3, 4))
LINEAR_SQUARE = Sizes(3, 3, (3, 3))
FEW = between(3, 60)


def random_features(rng: Generator, sizes: Sizes, kind: str, dimension: int) -> Array:
    """Features [S, A, B, d] of length at most 1."""
    if kind == "one-hot":
        return ref.one_hot_features(sizes)
    features = rng.dirichlet([0.8] * dimension, (sizes.states, *sizes.actions))
    features *= rng.uniform(0.6, 1, (*features.shape[:-1], 1))
    match kind:
        case "signed":
            features[..., 1:] *= rng.choice([-1, 1], features[..., 1:].shape)
        case "dependent":
            features[..., 0] = features[..., 1]
            features[..., -1] = 0
            features /= math.sqrt(2)
        case "one is zero":
            features[:, 0, 0] = 0
    return features.round(3) * 0.99


def linear_request(
    rng: Generator,
    sizes: Sizes = LINEAR,
    counts: Counts = FEW,
    kind: str = "positive",
    dimension: int = 5,
    width: float = 0.08,
    style: str = "mixed",
) -> Parts:
    """Draw the arguments of `pmvi`, with a β for which Γ is about `width` on a typical cell."""
    data = random_data(rng, sizes, counts, style)
    features = random_features(rng, sizes, kind, dimension)
    beta = width * math.sqrt(1 + data.counts.sum((1, 2)).max() / features.shape[-1])
    return {"data": data, "features": features, "beta": float(f"{beta:.2g}")}


def pmvi_designs() -> list[Design]:
    design = designer(linear_request)
    tabular = designer(linear_request, kind="one-hot")
    sparse = between(2, 9, unplayed=0.3, once=0.3)
    return [
        tabular("one step and one state", linear.penalty_dropped, sizes=Sizes(1, 1, (2, 2))),
        tabular("two steps", backups.next_value_dropped, sizes=Sizes(2, 1, (3, 2))),
        tabular("one-hot features", linear.penalty_root_dropped),
        tabular("unseen cells", linear.q_not_clipped, counts=sparse),
        tabular("every cell seen once", linear.ridge_doubled, counts=between(1, 1)),
        tabular("mixed solutions", optimisers.strategy_actions_reversed),
        tabular("mixes that vary by step", optimisers.strategy_steps_reversed, sizes=LINEAR_SQUARE),
        tabular("two different stage games", linear.lower_game_for_both, width=0.2),
        tabular("tied actions", linear.penalty_sign_flipped, style="twins", counts=between(9, 9)),
        tabular("a state with no data", backups.next_values_swapped, counts=unplayed_state),
        tabular("n near 1e9", linear.cells_counted_once, counts=between(1e7, 4e7)),
        design("features that overlap", linear.covariance_diagonal),
        design("every size equal", optimisers.strategy_uniform, sizes=LINEAR_SQUARE, dimension=3),
        design("features shorter than 1", linear.features_normalised),
        design("features of both signs", backups.not_clipped_below, kind="signed"),
        design("features that depend on one another", linear.ridge_doubled, kind="dependent"),
        design("a feature vector of 0", linear.features_normalised, kind="one is zero"),
        design("one feature", linear.penalty_dropped, dimension=1),
        design("more features than cells", linear.ridge_doubled, dimension=30),
        design("unseen cells that the regression fills", linear.cells_counted_once, counts=sparse),
        design("large counts", linear.penalty_root_dropped, counts=between(1e5, 1e6), dimension=3),
        design("β of 0", linear.ridge_doubled, width=0),
        design("a small β", linear.penalty_dropped, width=0.002),
        design("Q clipped in some cells", linear.q_not_clipped, width=0.4),
        design("Q clipped above", backups.clipped_to_horizon, width=0.5),
        design("Q clipped in every cell", backups.never_clipped, width=500),
        design("samples that differ by step", inputs.tables_stationary, counts=by_step(1, 9, 4)),
        design("a step with no data", linear.penalty_dropped, counts=by_step(1, 0, 1), width=0.02),
        design("no data at all", linear.ridge_doubled, counts=by_step(0, 0, 0), width=0.7),
        design("a second reward that is not 1 − r₁", inputs.second_reward_read),
        design("a player with one action", linear.penalty_dropped, sizes=Sizes(2, 2, (1, 3))),
        design("another with one action", linear.penalty_dropped, sizes=Sizes(2, 2, (3, 1))),
        design("a long horizon", backups.next_values_swapped, sizes=Sizes(9, 2, (2, 2))),
        design("many states", backups.next_value_dropped, sizes=Sizes(2, 11, (2, 2))),
        tabular("many actions", inputs.column_major_actions, sizes=Sizes(1, 1, (9, 11))),
    ]

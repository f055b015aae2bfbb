"""Designed cases for the ops that take data and a bonus.

With the paper's constants nearly every value is clipped, so most cases set `scale` to bring the
bonus to a chosen width.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

import reference_impl as ref
from nashcheck.mistakes import backups, bonuses, inputs, optimisers
from nashcheck.oracle.adapter import bonus_of
from nashcheck.oracle.cases import parts
from nashcheck.oracle.cases.parts import Counts, Design, Parts, between, by_step, designer
from reference_impl import Dataset, Sizes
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


def request(
    rng: Generator,
    op: str,
    sizes: Sizes = PLAIN,
    counts: Counts = ENOUGH,
    width: float | None = 0.15,
    style: str = "mixed",
    candidates: int = 5,
    **bonus: Any,
) -> Parts:
    """Without a `width` the bonus has no scale but the one given. `sbmm` keeps two players."""
    sizes = replace(sizes, actions=sizes.actions[: 2 if op == "sbmm" else None])
    data = parts.random_data(rng, sizes, counts, style)
    bonus = {"delta": rng.integers(1, 40) / 100, "log_cover": rng.integers(5, 300) / 10} | bonus
    bonus = bonus if width is None else bonus_with_width(data, op, width, **bonus)
    args: Parts = {"data": data, "bonus": bonus}
    if op == "sbsm":
        # The best of many make a close race, which another objective would decide otherwise.
        pool = [parts.styled_strategy(rng, sizes, style) for _ in range(candidates + 18)]
        args["candidates"] = [pool[k] for k in rng.permutation(_ranking(args, pool)[:candidates])]
    elif op != "sbmm":
        args["strategy"] = parts.styled_strategy(rng, sizes, style)
    return args


def _ranking(args: Parts, field: list[Any]) -> ref.Array:
    """The indices of these strategies, from the least surrogate up."""
    model = ref.estimate(args["data"])
    return ref.surrogate(model, stack_strategies(field), bonus_of(**args["bonus"])).argsort()


def rare_action(rng: Generator, op: str) -> Parts:
    """An action of probability 9e-7 whose cells, seen once, make nearly all of the bonus."""

    def counts(rng: Generator, sizes: Sizes) -> ref.Array:
        return np.where(np.arange(sizes.joint_actions) < 3, 1, between(2e11, 9e11)(rng, sizes))

    args = request(rng, op, PAIR, counts, None)
    for strategy in args.get("candidates") or [args["strategy"]]:
        strategy[0][:] = 9e-7, 1 - 9e-7
    return args


def race(rng: Generator, place: int, candidates: int, lead: float | None = None) -> Parts:
    """The best candidate stands at `place`. With a `lead`, the rest are within it of the best."""
    args = request(rng, "sbsm", PAIR, candidates=candidates)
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
    design = designer(request, op=op)
    paper = designer(request, op=op, width=None)
    last_term = designer(request, op=op, log_cover=0.0)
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
    design = designer(request, op=op)
    paper = designer(request, op=op, width=None)
    late = designer(request, op=op, sizes=Sizes(2, 3, (3, 3)), counts=between(30, 3000, 0.25))
    wide = designer(request, op=op, width=0.3)
    some_unseen = between(30, 3000, unseen=0.15)
    sparse = between(2, 9, unseen=0.3, once=0.4)
    return [
        design("unseen cells", backups.unseen_cells_worth_nothing, counts=some_unseen),
        design("unseen cells and the bonus", bonuses.unseen_cells_counted_once, counts=sparse),
        late("unseen cells at late steps", backups.unseen_cells_worth_steps_left),
        design("cells seen once", inputs.once_seen_cells_dropped, counts=between(2, 9, once=0.4)),
        design("every cell seen once", inputs.averages_smoothed, counts=between(1, 1)),
        design("a state with no data", backups.next_values_swapped, counts=parts.unseen_state),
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
    design = designer(request, op=op)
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
    design = designer(request, op="sbmm", sizes=Sizes(2, 3, (3, 4)))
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

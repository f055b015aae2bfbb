"""On the good event, the pessimistic and optimistic values enclose the true ones.

A bound that was clipped to 0 or to its ceiling could not fail. Sharpness is measured from `plain`,
the estimate with no bonus, so it is the part of the bonus that was needed.
"""

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_least, at_most, generated
from nashcheck.checking.cases import cases
from nashcheck.checking.events import exploited_values, next_values, steps_left, true_q
from nashcheck.papers.cui_du.events import calibrated_bonus, calibrated_sbmm
from nashcheck.papers.cui_du.instances import ANY_GAMES, ZERO_SUM_GAMES, misjudged_member
from reference_impl.strategies import at_step

from .mistakes import first_transitions_only

zero_sum_cases = cases(ZERO_SUM_GAMES)
BACKUP_MISTAKES = [
    mistakes.backups.bonus_halved,
    mistakes.backups.bonus_sign_flipped,
    mistakes.backups.unseen_cells_worth_nothing,
    first_transitions_only,
]


@generated("cd-lemma-7", case=zero_sum_cases, controls=BACKUP_MISTAKES)
def test_one_step_pessimism(case):
    """One pessimistic backup is at most the true backup, and an optimistic one at least it.

    A member's mix meets each pure action. The bonus is the least multiple of eq. 4 that covers the
    estimation errors, which is the event G.
    """
    bonus, run = calibrated_sbmm(case)
    for h in range(case.sizes.horizon):
        ahead = next_values(h, run.lower), next_values(h, run.upper)
        lower, upper = (
            ref.stage_value(ref.Backup(case.model, h, 0, side, *ahead), bonus) for side in ref.Side
        )
        columns = ref.Play(at_step(case.strategy, h), deviator=1)
        low = lower(columns)
        truth = columns.mean(true_q(case.game, h, run.lower))
        yield at_least(truth, low, live=low > 0, common=columns.mean(lower.q))

        rows = ref.Play(at_step(case.strategy, h), deviator=0)
        high = upper(rows)
        truth = rows.mean(true_q(case.game, h, run.upper))
        yield at_most(truth, high, live=high < case.sizes.horizon - h, common=rows.mean(upper.q))


@generated(
    "cd-lemma-8",
    case=zero_sum_cases,
    controls=[
        *BACKUP_MISTAKES,
        mistakes.optimisers.first_reply_only,
        mistakes.optimisers.strategy_steps_reversed,
    ],
)
def test_zero_sum_sandwich(case):
    """SBMM's V̲ and V̄ enclose what its strategies guarantee, at every step and state.

    The bonus is the least multiple of eq. 4 that covers the estimation errors (the event G).
    """
    _, run = calibrated_sbmm(case)
    plain = ref.sbmm(case.model, ref.no_bonus, ref.Finite([run.strategy]))
    secured, conceded = exploited_values(case.game, run.strategy)
    ceiling = steps_left(case.sizes)
    yield at_least(secured, run.lower, live=run.lower > 1e-6, common=plain.lower)
    yield at_most(conceded, run.upper, live=run.upper < ceiling - 1e-6, common=plain.upper)


@generated(
    "cd-lemma-20",
    case=cases(ANY_GAMES, members=1),
    controls=[
        *BACKUP_MISTAKES,
        mistakes.backups.first_reward_for_all,
        mistakes.backups.clipped_one_short,
    ],
)
def test_general_sum_sandwich(case):
    """Algorithm 2's V̲ and V̄ enclose each player's true value, at every step and state.

    The bonus is the least multiple of eq. 13 for which Lemma 19's event holds.
    """
    bounds = ref.evaluate(case.model, case.strategy, calibrated_bonus(case, deviations=False))
    plain = ref.evaluate(case.model, case.strategy, ref.no_bonus)
    value = ref.values(case.game, case.strategy)
    ceiling = steps_left(case.sizes)[..., None]
    yield at_least(value, bounds.lower, live=bounds.lower > 1e-6, common=plain.lower)
    yield at_most(value, bounds.upper, live=bounds.upper < ceiling - 1e-6, common=plain.upper)


@generated(
    "cd-lemma-21",
    case=cases(ANY_GAMES, classes=["finite"]),
    hard_cases=[{"case": misjudged_member(0.05)}],
    controls=[
        mistakes.backups.bonus_halved,
        mistakes.optimisers.best_response_averaged,
        first_transitions_only,
    ],
)
def test_gap_below_surrogate(case):
    """Each player's best gain from deviating from a member is at most their part of its surrogate.

    SBSM's Gap is at most the surrogate of its output. The bonus is the least that covers the errors
    of the members and of their pure deviations, which is the event G+.
    """
    bonus = calibrated_bonus(case)
    bound = ref.surrogates(case.model, case.strategy, bonus)
    gains = ref.gaps(case.game, case.strategy)
    yield at_most(gains, bound, live=bound < case.sizes.horizon, is_bound=False)

    run = ref.sbsm(case.model, bonus, case.strategy_class)
    plain = ref.surrogate(case.model, run.strategy, ref.no_bonus)
    gap = ref.gap(case.game, run.strategy)
    ceiling = case.sizes.players * case.sizes.horizon
    yield at_most(gap, run.surrogate, live=run.surrogate < ceiling, common=plain)

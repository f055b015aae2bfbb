"""On the good event, the pessimistic and optimistic values enclose the true ones."""

import reference_impl as ref
from nashcheck import mistakes
from nashcheck.checking import at_most, generated
from nashcheck.checking.cases import cases
from nashcheck.checking.events import after, true_q
from nashcheck.generators import games
from nashcheck.papers.cui_du.events import calibrated_bonus, calibrated_sbmm
from nashcheck.papers.cui_du.sandwich import (
    gap_below_surrogate,
    general_sum_sandwich,
    zero_sum_sandwich,
)
from reference_impl.strategies import at_step

zero_sum_cases = cases(games(zero_sum=True))
BACKUP_MISTAKES = [
    mistakes.backups.bonus_halved,
    mistakes.backups.bonus_sign_flipped,
    mistakes.backups.unseen_cells_worth_nothing,
]


@generated("cd-lemma-7", case=zero_sum_cases, controls=BACKUP_MISTAKES)
def test_one_step_pessimism(case):
    """A member of the class against each pure action, with the least bonus for which G holds."""
    bonus, run = calibrated_sbmm(case)
    for h in range(case.sizes.horizon):
        ahead = after(h, run.lower), after(h, run.upper)
        mixes = at_step(case.strategy, h)
        lower, upper = (
            ref.stage_value(ref.Backup(case.model, h, 0, side, *ahead), bonus) for side in ref.Side
        )
        columns = ref.Play(mixes, deviator=1)
        rows = ref.Play(mixes, deviator=0)
        low = lower(columns)
        high = upper(rows)
        yield at_most(low, columns.mean(true_q(case.game, h, run.lower)), live=low > 0)
        yield at_most(
            rows.mean(true_q(case.game, h, run.upper)), high, live=high < case.sizes.horizon - h
        )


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
    """SBMM over each class, with the least bonus for which G holds, at every step and state."""
    _, run = calibrated_sbmm(case)
    yield from zero_sum_sandwich(case.game, run.strategy, run.lower, run.upper)


@generated(
    "cd-lemma-20",
    case=cases(members=1),
    controls=[
        *BACKUP_MISTAKES,
        mistakes.backups.first_reward_for_all,
        mistakes.backups.clipped_one_short,
    ],
)
def test_general_sum_sandwich(case):
    """Algorithm 2 with the least bonus for which Lemma 19's event holds, for every player."""
    bounds = ref.evaluate(case.model, case.strategy, calibrated_bonus(case, deviations=False))
    yield from general_sum_sandwich(case.game, case.strategy, bounds.lower, bounds.upper)


@generated(
    "cd-lemma-21",
    case=cases(classes=["finite"]),
    controls=[
        mistakes.backups.bonus_dropped,
        mistakes.optimisers.best_response_averaged,
    ],
)
def test_gap_below_surrogate(case):
    """Each player's gain for one member, and the Gap of SBSM's choice, on the event G+."""
    bonus = calibrated_bonus(case)
    bound = ref.surrogates(case.model, case.strategy, bonus)
    yield at_most(ref.gaps(case.game, case.strategy), bound, live=bound < case.sizes.horizon)

    run = ref.sbsm(case.model, bonus, case.strategy_class)
    yield gap_below_surrogate(case.game, run.strategy, run.surrogate)

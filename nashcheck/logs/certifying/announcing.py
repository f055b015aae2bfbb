"""Progress, as messages of the logger `nashcheck`. The command line shows the latest one."""

import logging

from reference_impl import Backup, Bonus, Margin

LOGGER = logging.getLogger("nashcheck")


def announced(bonus: Bonus, doing: str) -> Bonus:
    """`bonus`, which also tells how far the backward induction has come."""

    def margin(backup: Backup) -> Margin:
        horizon = backup.model.sizes.horizon
        LOGGER.debug("%s: step %d of %d", doing, horizon - backup.step, horizon)
        return bonus(backup)

    return margin

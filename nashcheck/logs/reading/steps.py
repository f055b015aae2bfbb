"""How many steps a log's game has, and whether its columns say how they follow each other."""

from nashcheck.logs.reading.grouping import Groups
from nashcheck.logs.reading.validation import blank
from reference_impl import InputError


def require_steps_and_endings(groups: Groups) -> None:
    """Refuse rows that go on to a next state where, as the log is read, they could not."""
    columns = groups.table.columns
    if not columns.parts("done", "next"):
        return
    goes_on = ["NOT is_done", *(f"NOT {blank(part)}" for part in columns.parts("next"))]
    has_steps = "step" in columns.places
    if groups.layout.step is None and not has_steps and groups.any(" AND ".join(goes_on)):
        raise InputError(
            "the log has rows after which the episode goes on, but it has no column 'step'. "
            "Name the column of steps with --step, or pass --step '' if each row is a whole game"
        )


def horizon_of(groups: Groups) -> int:
    """The number of steps, if the log has the columns that so many need."""
    columns, layout = groups.table.columns, groups.layout
    first, last = groups.first_step, groups.last_step
    horizon = layout.horizon or last - first + 1
    if first > 1:
        raise InputError(
            f"the column {columns.name('step')!r} starts at {first}, but steps count from 0 or "
            "from 1. If it is not the step within an episode, pass --step ''"
        )
    if last - first >= horizon:
        limit = (
            f"--horizon is {horizon}. Raise it, or" if layout.paid else f"the game has {horizon}:"
        )
        raise InputError(f"the log has steps {first} to {last}, but {limit} remove the later rows")

    is_linked = bool(columns.parts("episode")) and "next_state" not in columns.places
    has_one_state = is_linked and (layout.state == "" or not columns.unused)
    needed = {}
    if horizon > 1:
        needed["step"] = "--step"
    if len(layout.state_labels or []) > 1:
        needed["state"] = "--state"
    elif horizon > 1 and layout.paid and not has_one_state:
        needed["state"] = "--state, or pass --state '' if there is one" if is_linked else "--state"
    if horizon > 1 and layout.paid and not is_linked:
        needed["next_state"] = "--next-state, or name the episode's id with --episode"
    for part, option in needed.items():
        if part not in columns.places:
            raise InputError(
                f"the log has no column {part!r}, which a game of several steps or states needs. "
                f"Name it with {option}{columns.way_out('step')}"
            )
    return horizon

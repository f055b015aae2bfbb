"""How large a request the reference answers: within 2 GB, and in about a minute at most."""

from nashcheck.oracle.protocol import Arguments, sizes_of
from reference_impl import InputError

LONGEST_LINE = 64 * 2**20
"""The most bytes in one request or answer."""

MOST_PLAYERS = 20
MOST_CANDIDATES = 10**4


def require_short(text: bytes) -> None:
    """Refuse JSON that would take too long, or too much memory, even to parse."""
    _require("bytes", len(text), LONGEST_LINE)
    _require("numbers and lists", text.count(b",") + text.count(b"["), 6 * 10**6)
    _require("objects and fields", text.count(b"{") + text.count(b":"), 1000)


def require_small(op: str, args: Arguments) -> None:
    """Refuse a request in which any size that the op's cost depends on is past its limit."""
    sizes = sizes_of(args)
    horizon, states, joint_actions = sizes.cells
    _require("steps", horizon, 500 if op == "unilateral_coefficient" else 2000)
    _require("players", sizes.players, MOST_PLAYERS)
    _require("H m²", horizon * sizes.players**2, 10**5)
    if op == "unilateral_coefficient":
        _require("H² S³ ∏A_j", horizon**2 * states**3 * joint_actions, 10**11)
        _require("H m", horizon * sizes.players, 2000)
    if op == "sbsm":
        cells = horizon * states * joint_actions
        _require("candidates × cells", len(args["candidates"]) * cells, 2 * 10**7)
    if op in ("maximin", "sbmm", "pmvi", "learn_zero_sum"):
        _require("actions in a stage problem", max(sizes.actions), 1000)
        _require("H S max(A, B)³", horizon * states * max(sizes.actions) ** 3, 10**11)
    if op == "learn":
        _require("cells", horizon * states * joint_actions, 500)
    if op == "pmvi":
        dimension = args["features"].shape[-1]
        work = horizon * dimension**2 * (dimension + states * joint_actions)
        _require("H d² (d + S A B)", work, 5 * 10**10)


def _require(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"too large: {size:,} for {what}, but the limit is {limit:,}")

"""How much work a run does."""

from enum import StrEnum


class Profile(StrEnum):
    QUICK = "quick"
    FULL = "full"

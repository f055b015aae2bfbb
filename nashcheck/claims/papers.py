"""A paper is a folder: paper.toml describes it, and other TOML files hold its claims."""

import tomllib
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from reference_impl import InputError

SHIPPED = Path(__file__).resolve().parents[1] / "papers"


class Claim(BaseModel):
    """A statement as printed. Its checks test `correction` instead, if there is one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    statement: str
    title: str = ""
    source: str = "Your own"
    place: str = ""
    maths: str = ""
    hypotheses: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    correction: str | None = None
    corrected_maths: str = ""
    counterexample: str = ""
    remark: str = ""
    why_not_checkable: str | None = None
    headline: bool = False


class Paper(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: str
    authors: tuple[str, ...] = ()
    source: str = ""
    short_name: str = ""
    caveat: str = ""
    supplement: bool = False
    checks: tuple[str, ...] = (".",)
    notation: dict[str, str] = {}


def shipped_folders() -> list[Path]:
    """The papers that are installed with nashcheck."""
    return sorted(path.parent for path in SHIPPED.glob("*/paper.toml"))


def read_paper(folder: Path) -> Paper:
    return Paper(**tomllib.loads((folder / "paper.toml").read_text(encoding="utf-8")))


@cache
def catalogue() -> dict[str, Claim]:
    """The shipped papers' claims by id."""
    claims: dict[str, Claim] = {}
    for folder in shipped_folders():
        source = read_paper(folder).short_name
        for path in sorted([*folder.glob("claims.toml"), *folder.glob("claims/*.toml")]):
            tables = tomllib.loads(path.read_text(encoding="utf-8"))
            claims |= {name: Claim(id=name, source=source, **rest) for name, rest in tables.items()}
    return claims


def find_claim(name: str) -> Claim:
    if name not in catalogue():
        nearest = get_close_matches(name.lower(), catalogue(), n=3, cutoff=0)
        raise InputError(f"there is no claim {name!r}; the nearest are {', '.join(nearest)}")
    return catalogue()[name]

"""Every claim, declared once in the TOML files beside this module."""

import tomllib
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from reference_impl import InputError

PAPERS = ("Cui & Du", "Zhong et al.")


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


@cache
def catalogue() -> dict[str, Claim]:
    """The claims by id. Each file names its source, and then has one table for each claim."""
    claims: dict[str, Claim] = {}
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        tables = tomllib.loads(path.read_text(encoding="utf-8"))
        source = tables.pop("source")
        claims |= {name: Claim(id=name, source=source, **rest) for name, rest in tables.items()}
    return claims


def find_claim(name: str) -> Claim:
    if name not in catalogue():
        nearest = get_close_matches(name.lower(), catalogue(), n=3, cutoff=0)
        raise InputError(f"there is no claim {name!r}; the nearest are {', '.join(nearest)}")
    return catalogue()[name]

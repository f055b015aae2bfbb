"""A claim: one statement of a paper."""

from pydantic import BaseModel, ConfigDict


class Claim(BaseModel):
    """A statement as printed. Its checks test `correction` instead, if there is one.

    `maths` and `corrected_maths` are LaTeX. The other texts are plain, with formulas in `$…$`.
    docs/papers.md describes each field.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    statement: str
    title: str = ""
    source: str = "Your own"
    place: str = ""
    maths: str = ""
    hypotheses: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    reading: str = ""
    correction: str | None = None
    corrected_maths: str = ""
    counterexample: str = ""
    remark: str = ""
    why_loose: str = ""
    why_not_checkable: str | None = None
    headline: bool = False

"""report.md: a summary that a code host shows."""

import re
from collections.abc import Iterable, Iterator, Sequence

from nashcheck.report.maths import is_formula, split_formulas
from nashcheck.report.model import Failure, Report
from nashcheck.report.summary import excerpt, standing, summarise, tally


def render_markdown(report: Report) -> str:
    summary = summarise(report)
    blocks = [
        f"# {_text(summary.title)}",
        *map(_text, summary.credits),
        "" if report.complete else f"**This report is partial.** {_text(report.why_partial)}",
        f"{summary.answer} [report.html](report.html) has the evidence.",
        *(block for failure in report.failures for block in _failure(report, failure)),
        _table("Verdicts", list(summary.counts), [list(summary.counts.values())]),
        *(_text(f"{name}: {tally(counts)}.") for name, counts in summary.supplements.items()),
        _text(summary.caveat),
        _table(
            "Headline claims",
            ["Claim", "Place", "Verdict", "Correction"],
            ([c.title or c.id, c.place, standing(c), c.correction] for c in summary.headlines),
        ),
        _table(
            "False as printed",
            ["Claim", "As printed", "Witness", "Correction"],
            (
                [c.id, c.statement, f"{c.counterexample} There {c.violation}.", c.correction]
                for c in summary.errata
            ),
        ),
        _table(
            "Lacking a hypothesis or a factor",
            ["Claim", "As printed", "Correction"],
            ([c.id, c.statement, c.correction] for c in summary.corrected),
        ),
        _table(
            "All claims",
            ["Claim", "Title", "Verdict", "Cases that could have failed", "Controls caught"],
            (
                [c.id, c.title or c.statement, standing(c), f"{c.non_vacuous:,}", c.controls_caught]
                for c in report.claims
            ),
        ),
        summary.origin,
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _failure(report: Report, failure: Failure) -> Iterator[str]:
    check = failure.check
    yield f"## Failed: {_text(failure.claim)}"
    yield f"**Statement.** {_text(report.claim(failure.claim).statement)}"
    yield f"**Found.** {_text(check.message)}"
    if check.witness:
        yield _code(excerpt(check.witness))
    if failure.affects:
        yield f"**These rest on it:** {_text(', '.join(failure.affects))}."
    yield "To see it again:"
    yield _code(check.replay.splitlines())


def _code(lines: Iterable[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A section, or nothing if it would have no rows."""
    body = [map(_text, row) for row in rows]
    lines = [map(_text, header), ["---"] * len(header), *body]
    return f"## {title}\n\n" + "\n".join(f"| {' | '.join(one)} |" for one in lines) if body else ""


def _text(value: object) -> str:
    """One line in which no character has a meaning for Markdown, but formulas are typeset."""
    line = " ".join(("" if value is None else str(value)).split())
    return "".join(_escaped(plain) + _formula(latex) for plain, latex in split_formulas(line))


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", text)


def _formula(latex: str) -> str:
    """As GitHub and GitLab read it. A bar would end a table's cell."""
    if "`" in latex or not is_formula(latex):
        return _escaped(latex)
    return "$`" + latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ") + "`$"

"""report.md: a summary that a code host shows."""

import re
from collections.abc import Iterable, Sequence

from nashcheck.report.model import JudgedClaim, Report
from nashcheck.report.summary import CAVEAT, summarise, violation


def render_markdown(report: Report) -> str:
    summary, origin = summarise(report), report.provenance
    blocks = [
        "# Does the theory hold?",
        *([] if report.complete else [f"**This report is partial.** {report.why_partial}"]),
        f"{summary.answer} [report.html](report.html) has the evidence.",
        _table(list(summary.counts), [list(summary.counts.values())]),
        CAVEAT,
        "## Headline claims",
        _table(
            ["Claim", "Place", "Verdict", "Correction"],
            ([c.title, c.place, c.verdict, c.correction or ""] for c in summary.headlines),
        ),
        "## False as printed",
        _table(
            ["Claim", "As printed", "Witness", "Correction"],
            (
                [c.id, c.statement, f"{c.counterexample} There {violation(c)}.", c.correction]
                for c in summary.errata
            ),
        ),
        "## Lacking a hypothesis or a factor",
        _table(
            ["Claim", "As printed", "Correction"],
            ([c.id, c.statement, c.correction] for c in summary.corrected),
        ),
        "## All claims",
        _table(
            ["Claim", "Title", "Verdict", "Cases that could have failed", "Controls caught"],
            map(_row, report.claims),
        ),
        f"nashcheck {origin.version}, commit {origin.commit or 'unknown'}, "
        f"{origin.profile} profile, seed {origin.seed}.",
    ]
    return "\n\n".join(blocks) + "\n"


def _row(claim: JudgedClaim) -> list[object]:
    controls = [control.caught for item in claim.evidence for control in item.controls]
    cases = sum(item.non_vacuous for item in claim.evidence)
    return [
        claim.id,
        claim.title,
        claim.verdict,
        f"{cases:,}",
        f"{sum(controls)} of {len(controls)}",
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [map(_text, header), ["---"] * len(header), *(map(_text, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    """One line in which no character has a meaning for Markdown."""
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(str(value).split()))

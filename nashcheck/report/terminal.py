"""The report in a few lines: the chosen claims, or else those that need attention."""

from collections.abc import Iterator

from nashcheck.report.model import JudgedClaim, Report
from nashcheck.report.summary import summarise, tally


def render_text(report: Report) -> str:
    summary = summarise(report)
    lines = [line for claim in summary.chosen or summary.problems for line in _describe(claim)]
    if not summary.chosen:
        lines.append(f"The papers' claims: {tally(summary.counts)}.")
        lines.append(f"This project's own: {tally(summary.others)}.")
    return "\n".join(lines)


def _describe(claim: JudgedClaim) -> Iterator[str]:
    yield f"{claim.id}: {claim.verdict}"
    facts = {
        claim.place or "Statement": claim.statement,
        "In LaTeX": claim.maths,
        "Hypotheses": "; ".join(claim.hypotheses),
        "Correction": claim.correction,
        "Remark": claim.remark or claim.why_not_checkable,
    }
    yield from (f"  {label}: {text}" for label, text in facts.items() if text)
    for item in claim.evidence:
        caught = sum(control.caught for control in item.controls)
        yield f"  {item.status}: {item.test}"
        yield (
            f"    {item.non_vacuous:,} of {item.cases:,} cases could have failed, "
            f"{caught} of {len(item.controls)} controls caught"
        )
        if item.violation:
            yield f"    on the witness, {item.violation}"
        if item.status != "passed":
            yield f"    {item.message}"
            yield f"    replay: {item.replay}"

"""The report in a few lines: what failed, then the claims that need a look, then the counts."""

from collections.abc import Iterator

from nashcheck.report.model import JudgedClaim, Report
from nashcheck.report.summary import excerpt, standing, summarise, tally


def render_text(report: Report, *, each_claim: bool) -> str:
    summary = summarise(report)
    claims = report.chosen_claims() or [
        claim
        for claim in report.claims
        if each_claim or claim.verdict in ("failed", "vacuous") or claim.failed_premises
    ]
    claims.sort(key=lambda claim: (claim.verdict != "failed", claim.verdict != "vacuous"))
    lines = [line for claim in claims for line in _describe(claim)]
    if not report.chosen:
        lines.append(f"Claims: {tally(summary.counts)}.")
        lines += [f"{name}: {tally(counts)}." for name, counts in summary.supplements.items()]
    if not report.complete:
        lines.append(f"This report is partial. {report.why_partial}")
    return "\n".join(lines)


def _describe(claim: JudgedClaim) -> Iterator[str]:
    yield f"{claim.id}: {standing(claim)}"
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
            yield f"    counterexample reproduced: {item.violation}"
        if item.status != "passed":
            yield f"    {item.message}"
            yield from (f"      {line}" for line in (excerpt(item.witness) if item.witness else []))
            yield f"    replay: {item.replay}"

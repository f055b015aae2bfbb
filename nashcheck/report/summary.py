"""What both pages say first: the answer in a sentence, and the claims behind it."""

from dataclasses import dataclass

from nashcheck.claims.papers import read_paper, shipped_folders
from nashcheck.claims.verdicts import Verdict
from nashcheck.report.model import JudgedClaim, Report, count_verdicts

CAVEAT = (
    "Sampling is no proof: “supported” means that no counterexample turned up among cases that "
    "could have been one. The verdicts concern the text that was checked, a transcription of arXiv "
    "2206.00159 and of the slides for arXiv 2202.07511. The published versions may differ, and no "
    "blame is implied. The statements, corrections and proofs here are model-derived."
)


@dataclass(frozen=True)
class Summary:
    """`counts` are of the papers' claims, if the run has any, and `others` are the rest."""

    answer: str
    counts: dict[Verdict, int]
    others: dict[Verdict, int]
    chosen: list[JudgedClaim]
    headlines: list[JudgedClaim]
    errata: list[JudgedClaim]
    corrected: list[JudgedClaim]
    problems: list[JudgedClaim]


def summarise(report: Report) -> Summary:
    papers = [one.short_name for one in map(read_paper, shipped_folders()) if not one.supplement]
    main = [claim for claim in report.claims if claim.source in papers] or report.claims
    problems = [claim for claim in report.claims if claim.verdict in ("failed", "vacuous")]
    counts = count_verdicts(main)
    return Summary(
        answer=_answer(report, counts, len(problems)),
        chosen=report.chosen_claims(),
        counts=counts,
        others=count_verdicts(claim for claim in report.claims if claim not in main),
        headlines=[claim for claim in main if claim.headline and claim.evidence],
        errata=[claim for claim in main if claim.verdict == "refuted"],
        corrected=[claim for claim in main if claim.verdict == "corrected"],
        problems=problems,
    )


def violation(claim: JudgedClaim) -> str:
    """What a refuted claim's witness shows."""
    return next(item.violation or "" for item in claim.evidence if item.refutes)


def tally(counts: dict[Verdict, int]) -> str:
    return ", ".join(f"{count} {verdict.replace('_', ' ')}" for verdict, count in counts.items())


def _answer(report: Report, counts: dict[Verdict, int], problems: int) -> str:
    if report.chosen:
        return f"Of the claims that were chosen: {tally(count_verdicts(report.chosen_claims()))}."
    if problems:
        return (
            f"This run cannot say: the checks of {problems} of the claims failed or were vacuous."
        )
    if not report.complete:
        return "This run cannot say, as it is partial."
    hold = counts.get("proved", 0) + counts.get("supported", 0)
    refuted, corrected = counts.get("refuted", 0), counts.get("corrected", 0)
    return (
        f"{'Yes, with corrections' if refuted + corrected else 'Yes'}. Of {sum(counts.values())} "
        f"claims, {hold} passed as printed, {refuted} are false as printed, and {corrected} lack a "
        "hypothesis or a factor. Every corrected form passed its checks."
    )

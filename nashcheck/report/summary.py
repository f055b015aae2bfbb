"""What every page says first: whose claims these are, and the answer in a sentence."""

import textwrap
from dataclasses import dataclass

from nashcheck.claims.evidence import Witness, readable
from nashcheck.claims.papers import Paper
from nashcheck.claims.verdicts import Verdict
from nashcheck.report.model import JudgedClaim, Report, count_verdicts

NO_PROOF = (
    "Sampling is no proof: “supported” means that no counterexample turned up among cases that "
    "could have been one."
)


@dataclass(frozen=True)
class Summary:
    """`counts` leave out the supplements, which have theirs in `supplements`, by name."""

    title: str
    credits: list[str]
    answer: str
    caveat: str
    origin: str
    notation: dict[str, str]
    counts: dict[Verdict, int]
    supplements: dict[str, dict[Verdict, int]]
    vacuous: list[JudgedClaim]
    headlines: list[JudgedClaim]
    errata: list[JudgedClaim]
    corrected: list[JudgedClaim]


def summarise(report: Report) -> Summary:
    papers, origin = report.papers, report.provenance
    alone = len(papers) == 1
    apart = [paper.name for paper in papers if paper.supplement and not alone]
    main = [claim for claim in report.claims if claim.source not in apart]
    credits = [_credit(paper, with_title=not alone) for paper in papers]
    return Summary(
        title=papers[0].title if alone else "Does the theory hold?",
        credits=list(filter(None, credits)),
        answer=_answer(report, count_verdicts(main)),
        caveat=" ".join([NO_PROOF, *dict.fromkeys(one.caveat for one in papers if one.caveat)]),
        origin=f"nashcheck {origin.version}{f', commit {origin.commit}' if origin.commit else ''}, "
        f"{origin.profile} profile, seed {origin.seed}.",
        notation={symbol: meaning for one in papers for symbol, meaning in one.notation.items()},
        counts=count_verdicts(main),
        supplements={
            name: count_verdicts(claim for claim in report.claims if claim.source == name)
            for name in apart
        },
        vacuous=[claim for claim in report.claims if claim.verdict == "vacuous"],
        headlines=[claim for claim in main if claim.headline and claim.evidence],
        errata=[claim for claim in main if claim.verdict == "refuted"],
        corrected=[claim for claim in main if claim.verdict == "corrected"],
    )


def tally(counts: dict[Verdict, int]) -> str:
    return ", ".join(f"{count} {verdict.replace('_', ' ')}" for verdict, count in counts.items())


def standing(claim: JudgedClaim) -> str:
    """The verdict, with a warning if a premise failed."""
    premises = ", ".join(claim.failed_premises)
    return claim.verdict.replace("_", " ") + (premises and f", but rests on the failed {premises}")


def excerpt(witness: Witness, width: int = 80, most_lines: int = 40) -> list[str]:
    """The lines of a witness that fit on a page."""
    lines = [
        piece
        for line in readable(witness.inputs).splitlines()
        for piece in textwrap.wrap(
            line[: width * most_lines],
            width,
            subsequent_indent=" " * 6,
            max_lines=6,
            placeholder=" ...",
        )
    ]
    return lines[:most_lines] + ["..."] * (len(lines) > most_lines)


def _credit(paper: Paper, *, with_title: bool) -> str:
    parts = ", ".join(paper.authors), paper.title if with_title else "", paper.source
    return " · ".join(filter(None, parts))


def _answer(report: Report, counts: dict[Verdict, int]) -> str:
    if report.chosen:
        return f"Of the claims that were chosen: {tally(count_verdicts(report.chosen_claims()))}."
    if failed := report.counts().get("failed"):
        return f"{failed} of {len(report.claims)} claims failed."
    if vacuous := report.counts().get("vacuous"):
        return f"This run cannot say: the checks of {vacuous} of the claims could not have failed."
    if not report.complete:
        return "This run cannot say, as it is partial."
    passed = counts.get("proved", 0) + counts.get("supported", 0)
    refuted, corrected = counts.get("refuted", 0), counts.get("corrected", 0)
    if not refuted + corrected:
        return f"{passed} of {sum(counts.values())} claims passed as stated."
    return (
        f"The theory holds, with corrections. Of {sum(counts.values())} claims, {passed} passed as "
        f"printed, {refuted} are false as printed, and {corrected} lack a hypothesis or a factor. "
        "Every corrected form passed its checks."
    )

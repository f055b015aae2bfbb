"""What every page says first: whose claims these are, what stands, and which errors matter."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nashcheck.claims.evidence import Witness, readable
from nashcheck.claims.findings import SEVERITIES, Severity
from nashcheck.claims.judging import JudgedClaim
from nashcheck.claims.papers import Paper
from nashcheck.claims.verdicts import Verdict
from nashcheck.report.model import Report, count_verdicts
from nashcheck.report.wording import BANDS, band, counted, listed

NO_PROOF = (
    "Sampling is no proof: “supported” means that no counterexample turned up among cases that "
    "could have been one."
)


@dataclass(frozen=True)
class Cause:
    """A finding, with the errata that this run showed. One that no finding names stands alone."""

    id: str
    severity: Severity | None
    title: str
    claims: list[JudgedClaim]
    cause: str = ""
    stands: str = ""

    @property
    def places(self) -> str:
        return "; ".join(claim.place or claim.id for claim in self.claims)


@dataclass(frozen=True)
class Summary:
    """`counts` leave out the supplements, which have theirs in `supplements`, by name.

    `major` are the substantive causes and those with no severity, and `minor` the rest. `bounds`
    are the claims with a sharpness, sharpest first, and `bands` counts them.
    """

    title: str
    credits: list[str]
    sources: list[str]
    answer: str
    caveat: str
    origin: str
    notation: dict[str, str]
    counts: dict[Verdict, int]
    supplements: dict[str, dict[Verdict, int]]
    vacuous: list[JudgedClaim]
    headlines: list[JudgedClaim]
    major: list[Cause]
    minor: list[Cause]
    bounds: list[JudgedClaim]
    bands: dict[str, int]
    proofs: str
    sharpness: str


def summarise(report: Report) -> Summary:
    papers = report.papers
    origin = report.provenance
    alone = len(papers) == 1
    apart = [paper.name for paper in papers if paper.supplement and not alone]
    main = [claim for claim in report.claims if claim.source not in apart]
    credits = [_credit(paper, with_title=not alone) for paper in papers]
    causes = list(_causes(report))
    bounds = [claim for claim in report.claims if claim.sharpness]
    bounds.sort(key=_ratio, reverse=True)
    bands = {words: sum(band(_ratio(one)) == words for one in bounds) for words in BANDS}
    return Summary(
        title=papers[0].title if alone else "Does the theory hold?",
        credits=list(filter(None, credits)),
        sources=[_source(paper, alone=alone) for paper in papers if paper.name not in apart],
        answer=_answer(report, main, causes),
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
        headlines=[claim for claim in report.claims if claim.headline and claim.evidence],
        major=[one for one in causes if one.severity in ("substantive", None)],
        minor=[one for one in causes if one.severity in ("corner", "typo")],
        bounds=bounds,
        bands=bands,
        proofs=_proofs(main),
        sharpness=_sharpness(bands),
    )


def tally(counts: dict[Verdict, int]) -> str:
    return ", ".join(f"{count} {verdict.replace('_', ' ')}" for verdict, count in counts.items())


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


def _source(paper: Paper, *, alone: bool) -> str:
    """A credit that is short enough for the head of a page."""
    if alone:
        return _credit(paper, with_title=False)
    return " · ".join(filter(None, [paper.name, paper.source]))


def _ratio(claim: JudgedClaim) -> float:
    assert claim.sharpness
    return claim.sharpness.ratio


def _causes(report: Report) -> Iterator[Cause]:
    """The gravest first, and otherwise in the papers' own order."""
    errata = [claim for claim in report.claims if claim.is_erratum]
    findings = [pair for paper in report.papers for pair in paper.findings.items()]
    for key, one in sorted(findings, key=lambda pair: list(SEVERITIES).index(pair[1].severity)):
        if claims := [claim for claim in errata if claim.finding and claim.finding.id == key]:
            yield Cause(key, one.severity, one.title, claims, one.cause, one.stands)
    for claim in errata:
        if claim.finding is None:
            yield Cause(claim.id, None, claim.title or claim.id, [claim], claim.correction or "")


def _answer(report: Report, claims: Sequence[JudgedClaim], causes: Sequence[Cause]) -> str:
    if report.chosen:
        return f"Of the claims that were chosen: {tally(count_verdicts(report.chosen_claims()))}."
    if failed := report.counts().get("failed"):
        broke = sum(claim.merely_broke for claim in report.claims)
        why = f" For {broke} of them a check broke, and found no counterexample." if broke else ""
        return f"{failed} of {counted(len(report.claims), 'claim')} failed.{why}"
    if vacuous := report.counts().get("vacuous"):
        return f"This run cannot say: the checks of {vacuous} of the claims could not have failed."
    if not report.complete:
        return "This run cannot say, as it is partial."
    passed = sum(claim.verdict in ("proved", "supported") for claim in claims)
    errata = sum(claim.is_erratum for claim in claims)
    if not errata:
        return f"{passed} of {counted(len(claims), 'claim')} passed as stated."
    unchecked = len(claims) - passed - errata
    parts = [f"{passed} passed as printed", f"{errata} passed only once corrected"]
    parts += [f"{unchecked} cannot be checked"] if unchecked else []
    return f"Of {counted(len(claims), 'claim')}, {listed(parts)}.{_severities(causes)}"


def _severities(causes: Sequence[Cause]) -> str:
    found = Counter(cause.severity for cause in causes)
    parts = {
        "substantive": f"{found['substantive']} substantive",
        "corner": counted(found["corner"], "corner case"),
        "typo": counted(found["typo"], "typo"),
        None: f"{found[None]} with no severity given",
    }
    if set(found) == {None}:
        return ""
    kinds = listed([words for severity, words in parts.items() if severity in found])
    return f" The corrections have {counted(len(causes), 'cause')}: {kinds}."


def _proofs(claims: Sequence[JudgedClaim]) -> str:
    proofs = [claim.proof for claim in claims if claim.proof]
    counts = {
        "as printed": sum(claim.verdict == "proved" for claim in claims),
        "in the corrected form": sum(one.complete and one.corrected for one in proofs),
        "on condition of claims that are not proved": sum(not one.complete for one in proofs),
    }
    parts = [f"{count} {how}" for how, count in counts.items() if count]
    return f"Proved for all sizes: {listed(parts)}." if parts else ""


def _sharpness(bands: dict[str, int]) -> str:
    if not (total := sum(bands.values())):
        return ""
    parts = [f"{words} for {count}" for words, count in bands.items() if count]
    return f"Of {counted(total, 'bound')}, the share that the worst case used is {listed(parts)}."

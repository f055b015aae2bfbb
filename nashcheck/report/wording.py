"""What is said of one claim or one check, in the same words in every format."""

from collections.abc import Iterator, Sequence

from nashcheck.claims.evidence import Evidence, Kind
from nashcheck.claims.judging import JudgedClaim

SHARPNESS = (
    "A bound's sharpness is the largest share of it that any case used, after the terms common to "
    "both sides are taken off. At 1 the bound is met. A worse case may exist, so the bound may be "
    "sharper than this says."
)

ASSUMPTIONS = {
    "claim": "Claims assumed",
    "textbook": "Textbook results",
    "definition": "Facts about the definitions",
}

KINDS: dict[Kind, str] = {
    "proof": "Proof",
    "symbolic": "Symbolic algebra",
    "exact": "Exact computation",
    "generated": "Generated cases",
    "monte_carlo": "Monte Carlo",
    "rate": "Rate",
}

LOOSE = 0.1

BANDS = {"0.9 or more": 0.9, "0.5 to 0.9": 0.5, "0.1 to 0.5": LOOSE, "under 0.1": float("-inf")}
"""Ranges of sharpness, each with its lower end."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def share(ratio: float) -> str:
    """Two digits, or up to four if it would else pass for 1, or for the edge of a better band."""
    edges = [1, *(least for least in BANDS.values() if ratio < least)]
    texts = [f"{ratio:.{digits}g}" for digits in (2, 3, 4)]
    return next((text for text in texts if float(text) not in edges), texts[-1])


def band(ratio: float) -> str:
    """Of the ratio as it is printed."""
    return next(words for words, least in BANDS.items() if not float(share(ratio)) < least)


def heading(claim: JudgedClaim) -> str:
    return ": ".join(filter(None, [claim.place, claim.title])) or claim.id


def standing(claim: JudgedClaim) -> str:
    """The verdict, with the severity of an erratum, and a warning if a premise failed."""
    words = claim.verdict.replace("_", " ")
    if claim.verdict == "not_run" and claim.evidence and not claim.lacks:
        words += " in full"
    if claim.merely_broke:
        words += ", since its check broke"
    if claim.finding:
        words += f" ({claim.finding.severity})"
    if claim.failed_premises:
        words += f", but rests on the failed {', '.join(claim.failed_premises)}"
    return words


def outcome(claim: JudgedClaim) -> str:
    """The standing, the proof and the sharpness, in a few words."""
    proved = claim.verdict != "proved" and proof(claim)
    sharp = claim.sharpness and f"sharpness {share(claim.sharpness.ratio)}"
    return "; ".join(filter(None, [standing(claim), proved or None, sharp or None]))


def proof(claim: JudgedClaim) -> str:
    if claim.proof is None:
        return ""
    what = "proof of the correction" if claim.proof.corrected else "proof"
    if claim.proof.complete:
        return f"complete {what}"
    return f"conditional {what}, given {listed(claim.proof.unproved)}"


def assumptions(claim: JudgedClaim) -> dict[str, str]:
    """The names of what its proof assumes, under the heading of each kind."""
    assumes = claim.proof.assumes if claim.proof else []
    return {
        title: "; ".join(dict.fromkeys(one.name for one in assumes if one.kind == kind))
        for kind, title in ASSUMPTIONS.items()
    }


def sharpness(claim: JudgedClaim) -> str:
    if claim.sharpness is None:
        return ""
    bound = "the corrected bound" if claim.correction else "the bound"
    return f"{share(claim.sharpness.ratio)}, as a share of {bound}. {why_loose(claim)}".strip()


def why_loose(claim: JudgedClaim) -> str:
    """For a bound that is loose by more than 10 times: why, and how sharp a stronger form is."""
    if claim.sharpness is None or claim.sharpness.ratio >= LOOSE:
        return ""
    stronger = [item.sharpness.ratio for item in claim.evidence if item.stronger and item.sharpness]
    reached = f" A stronger statement reaches {share(max(stronger))}." if stronger else ""
    return (claim.why_loose or "No reason for the slack is given.") + reached


def against(claim: JudgedClaim) -> str:
    """The evidence against an erratum's printed statement."""
    found = f"There {claim.violation}." if claim.violation else ""
    return f"{claim.counterexample} {found}".strip()


def cases(claim: JudgedClaim) -> str:
    """What could have failed. A check that several claims share is counted for one of them."""
    own = claim.own_evidence
    sampled = [item for item in own if item.kind == "monte_carlo"]
    computed = sum(item.non_vacuous for item in own if item.kind != "monte_carlo")
    datasets = sum(item.non_vacuous for item in sampled)
    settings = sum(item.settings or 0 for item in sampled)
    shared = dict.fromkeys(item.counted_for for item in claim.evidence if item not in own)
    parts = [
        computed and counted(computed, "case"),
        datasets and counted(datasets, "dataset") + _from(settings),
        shared and f"those counted for {', '.join(map(str, shared))}",
    ]
    return "; ".join(str(part) for part in parts if part)


def extent(item: Evidence) -> str:
    """How much one check covered."""
    if item.broke:
        return "It stopped on an error"
    if item.derivation:
        return f"{counted(item.derivation.steps, 'step')} checked by the solver"
    tried = counted(item.cases, "dataset" if item.kind == "monte_carlo" else "case")
    return f"{item.non_vacuous:,} of {tried}{_from(item.settings)} could have failed"


def controls(item: Evidence) -> str:
    """How many of one check's controls it caught."""
    caught = sum(control.caught for control in item.controls)
    if not item.controls:
        return ""
    if len(item.controls) == 1:
        return f"its control was {'caught' if caught else 'missed'}"
    return f"{caught} of {len(item.controls)} controls caught"


def measurements(item: Evidence) -> Iterator[str]:
    if item.sharpness and not item.refutes:
        bound = "a stronger bound than the claim's" if item.stronger else "the bound"
        yield f"The worst case used a share {share(item.sharpness.ratio)} of {bound}."
    if implied := item.implied_constant:
        at = ", ".join(f"{name} = {value:g}" for name, value in implied.at.items())
        slopes = listed([f"{slope:.2f} in {name}" for name, slope in implied.slopes.items()])
        yield f"The implied constant is {implied.constant:.3g}, at {at}."
        yield from [f"Its log-log slope is {slopes}."] if slopes else []
    if item.undefined:
        tried = f"{item.undefined:,} of {item.evaluations:,}"
        yield f"The check's arithmetic broke down on {tried} points that the search tried."


def _from(settings: int | None) -> str:
    return f" from {counted(settings, 'setting')}" if settings else ""

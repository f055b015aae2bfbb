"""Looks for a case that meets a statement's hypotheses. With none, its proof shows nothing."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice

from nashcheck.proving.attacking.cases import Clause, Worlds, clauses, large_worlds
from nashcheck.proving.attacking.compliance import laws_are_laws, mismatch
from nashcheck.proving.attacking.constant_worlds import constant_cases
from nashcheck.proving.attacking.simulation import Counts, settings
from nashcheck.proving.attacking.trials import MOST_WORLDS, cases_in, try_cases, worlds_for
from nashcheck.proving.attacking.worlds import Interpretation
from nashcheck.proving.core.formulas import spelled_out
from nashcheck.proving.core.terms import REAL, Term, as_term
from nashcheck.proving.writing.sampling import Sampling, sampling_of
from nashcheck.reproducibility import Profile

MOST_SIMULATED = 50
"""In how many cases a hypothesis on a probability is simulated."""

CONSTANT_WORLDS = 5
"""In how many worlds the symbols that have no code are tried as constants."""

LAW_WORLDS = 60
"""In how many worlds each declared law is seen to be a distribution."""


def unmet(given: Sequence[Term], worlds: Worlds, seed: int) -> str | None:
    """Why no case meets these hypotheses, or None if one does. Samples stand for their sorts."""
    clause = _joined(given)
    cases = cases_in(clause, _drawn(clause, worlds, seed), seed)
    if clause.lack:
        cases = constant_cases(clause, islice(_drawn(clause, worlds, seed), CONSTANT_WORLDS), seed)
    real = [one for one in clause.certain if any(it.sort is REAL for it in one.free)]
    met = (
        (world, at)
        for world, at in cases
        if all(world.holds(one, at) for one in clause.certain)
        and all(world.exact.holds(one, at) is not False for one in real)
    )
    for one in islice(settings(met, seed), MOST_SIMULATED):
        if clause.is_met(one.reading(Counts.estimate), one.at):
            return None
    if clause.lack:
        return f"{clause.lack}, and no constant in its place was found to meet them"
    return _obstacle(clause, worlds, seed)


def misdrawn(given: Sequence[Term], worlds: Worlds, profile: Profile, seed: int) -> Iterator[str]:
    """A message for each `Sampling` among the hypotheses that the code does not follow."""
    heads = (spelled_out(one).head for one in _joined(given).conditions)
    for sampling in filter(None, map(sampling_of, heads)):
        if found := _improper(sampling, worlds, seed) or mismatch(sampling, worlds, profile, seed):
            yield f"it is given that {sampling.hypothesis}, but {found}"


def _joined(given: Sequence[Term]) -> Clause:
    """The clause that the hypotheses never hold."""
    [clause] = clauses(as_term(1) <= 0, given)
    return clause


def _drawn(clause: Clause, worlds: Worlds, seed: int) -> Iterator[Interpretation]:
    small = worlds_for(clause, worlds, MOST_WORLDS, seed)
    large = large_worlds(worlds, Profile.QUICK, seed) if clause.needs_world else ()
    return (one.trusting for one in chain(small, large))


def _obstacle(clause: Clause, worlds: Worlds, seed: int) -> str:
    """The first hypothesis without variables that no world gets past, in words."""
    left = list(_drawn(clause, worlds, seed))
    is_sized = all(one.meaning for one in clause.sizes)
    for condition in (one for one in clause.certain if is_sized and not one.free):
        if not (left := [world for world in left if world.holds(condition, {})]):
            return f"none that meets the earlier ones shows that {condition}"
    return "no values that were tried meet them all"


@cache
def _improper(sampling: Sampling, worlds: Worlds, seed: int) -> str | None:
    """How one of the declared laws fails to be a distribution, or None."""
    for clause in (one for law in laws_are_laws(sampling) for one in clauses(law)):
        drawn = worlds_for(clause, worlds, LAW_WORLDS, seed)
        if failure := try_cases(clause, cases_in(clause, drawn, seed)).failure:
            return failure
    return None

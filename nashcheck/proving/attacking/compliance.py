"""Tests whether a dataset's code draws its samples as a `Sampling` declares."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, product
from random import Random

import numpy as np

from nashcheck.proving.attacking.cases import Worlds, small_worlds
from nashcheck.proving.attacking.equations import redraw_of
from nashcheck.proving.attacking.intervals import Interval
from nashcheck.proving.attacking.worlds import Data, Interpretation, NoValue, Values
from nashcheck.proving.core.formulas import Sum, where
from nashcheck.proving.core.terms import Meaning, Term, as_term
from nashcheck.proving.writing.sampling import Sampling
from nashcheck.reproducibility import Profile

WORLDS = {Profile.QUICK: 10, Profile.FULL: 20}
SAMPLES = {Profile.QUICK: 400, Profile.FULL: 1000}
"""The worlds in which the data are redrawn, and about how many samples are read in each."""

INDICES = 4
"""At how many values of its indices each outcome is read, in a world."""

BETS = np.outer([1, -1], [0.1, 0.2, 0.4, 0.8, 1.6, 3.2]).ravel()
EVIDENCE = 35
"""By Ville's inequality, a fair bet multiplies its stake by e^35 with a chance of at most e^−35."""


@dataclass(frozen=True, eq=False)
class Declared:
    """The `mean` that is declared for a `term` about one sample, which messages call `name`."""

    name: str
    term: Term
    mean: Term
    indices: Sequence[Term]


@cache
def declarations(sampling: Sampling) -> list[Declared]:
    """Each declared mean, and each declared law as the mean of its formula's indicator."""
    own = {sampling.data.D, *sampling.data.place}
    means = [(f"the mean of {one}", one, mean) for one, mean in sampling.means.items()]
    laws = [(f"the chance of {one}", where(one, 1, 0), law) for one, law in sampling.laws.items()]
    return [
        Declared(name, term, as_term(mean), [one for one in term.free if one not in own])
        for name, term, mean in means + laws
    ]


def laws_are_laws(sampling: Sampling) -> list[Term]:
    """The formulas that each declared law over finite sorts is a distribution."""
    laws = declarations(sampling)[len(sampling.means) :]
    finite = [one for one in laws if all(index.sort.size is not None for index in one.indices)]
    return [(one.mean >= 0) & (Sum(one.indices, one.mean) == 1) for one in finite]


@cache
def mismatch(sampling: Sampling, worlds: Worlds, profile: Profile, seed: int) -> str | None:
    """How the redrawn data differ from what is declared, or None if no test can tell.

    Each test bets against the declared means within one group of samples.
    """
    redraw = redraw_of(sampling.data.sort)
    if redraw is None:
        return None
    groups: dict[tuple[Declared, Hashable], list[tuple[float, float]]] = defaultdict(list)
    rng = np.random.default_rng(seed)
    drawn = (one for one in small_worlds(worlds, 60, seed) if _has_samples(sampling, one))
    for world in islice(drawn, WORLDS[profile]):
        with suppress(NoValue):
            for declared, group, pair in _readings(sampling, world, redraw, SAMPLES[profile], rng):
                groups[declared, group].append(pair)
    for declared in dict.fromkeys(one for one, _ in groups):
        own = [np.array(pairs).T for (one, _), pairs in groups.items() if one is declared]
        low = min(0, *(pairs.min() for pairs in own))
        high = max(1, *(pairs.max() for pairs in own))
        for pairs in own:
            if _winnings(*(pairs - low) / (high - low)) > EVIDENCE:
                seen, mean = pairs.mean(1)
                return (
                    f"{declared.name} is {seen:.3g} in a group of {pairs.shape[1]} redrawn samples,"
                    f" and is declared to be {mean:.3g}"
                )
    return None


def _winnings(outcomes: np.ndarray, means: np.ndarray) -> float:
    """The log of what the best of the `BETS` wins on outcomes in [0, 1] against these means."""
    stakes = np.log1p(np.outer(np.expm1(BETS), means)).sum(1)
    return float((BETS * outcomes.sum() - stakes).max())


def _has_samples(sampling: Sampling, world: Interpretation) -> bool:
    """Whether the world's code gives the first sample's outcomes."""
    first = {sampling.data.D: world.data} | dict.fromkeys(sampling.data.place, 1)
    with suppress(NoValue):
        for one in declarations(sampling)[:1]:
            at = first | {it: world.elements(it.sort)[0] for it in one.indices}
            return not isinstance(world.value(one.term, at), Interval)  # as an open indicator is
    return False


def _readings(
    sampling: Sampling, world: Interpretation, redraw: Meaning, count: int, rng: np.random.Generator
) -> Iterator[tuple[Declared, Hashable, tuple[float, float]]]:
    """Each outcome of about this many samples with its declared mean, once for each of its groups.

    Samples are grouped by their mean, by their design, and by their dataset. Independent tuples are
    also grouped by the next step's design, which in an episode would give their outcome away.
    """
    data, chance = sampling.data, Random(int(rng.integers(2**32)))
    steps = world.elements(data.step.sort)[:count] if len(data.place) == 2 else range(1, 2)
    samples = world.elements(data.sample.sort)[: math.ceil(count / len(steps) / 4)]
    chosen = [
        (one, values)
        for one in declarations(sampling)
        for values in dict.fromkeys(
            tuple(chance.choice(world.elements(index.sort)) for index in one.indices)
            for _ in range(INDICES)
        )
    ]
    for number in range(math.ceil(count / len(steps) / len(samples))):
        fresh, drawn = replace(world), redraw(world.world, rng)
        if drawn is None:
            return
        dataset = Data(drawn)
        for sample, step in product(samples, steps):
            at = {data.D: dataset, data.step: step, data.sample: sample}
            design = _design(sampling, fresh, at)
            groups: list[Hashable] = [(world, step, design), (world, step, number)]
            if sampling.kind == "tuples" and step < steps[-1]:
                following = _design(sampling, fresh, at | {data.step: step + 1})
                groups += [(world, step, design, following), (step, following)]
            for one, values in chosen:
                inside = at | dict(zip(one.indices, values, strict=True))
                pair = fresh.value(one.term, inside), fresh.value(one.mean, inside)
                for group in (round(4 * pair[1]), *groups):
                    yield one, (values, group), pair


def _design(sampling: Sampling, world: Interpretation, at: Values) -> Hashable:
    """The values of a sample's design fields, but for those with indices."""
    fields = [one for one in sampling.design if one.free.keys() <= at.keys()]
    return tuple(world.value(one, at) for one in fields)

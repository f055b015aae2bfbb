"""Each tail bound holds on every dataset of a small world, and each refused use is false there."""

import math
from fractions import Fraction

import pytest

from nashcheck.proving import (
    REAL,
    All,
    Dataset,
    Max,
    Pr,
    Sampling,
    Sum,
    Symbol,
    arg,
    between,
    choose,
    define,
    finite,
    named,
    recursion,
    saddle_point,
    substitute,
    suppose,
    variables,
    where,
)
from nashcheck.proving.core.library import exp
from nashcheck.proving.core.rules import RuleError, history
from nashcheck.proving.core.solver import decide
from tests.proving.models import Model

Step, H = finite("step", "H")
Sample, n = finite("sample", "n")
State, S = finite("state", "S")
h, k = variables("h k", Step)
i, j = variables("i j", Sample)
s, t = variables("s t", State)
tau, x = variables("tau x")

data = Dataset(i, h)
D = data.D
state, following = data.field("state", sort=State), data.field("next", sort=State)
paid = data.field("paid")  # it is 1 if the next state is the first, and otherwise 0
P, V = Symbol("P", (State, State)), Symbol("V", (State,))
opaque = Symbol("opaque", (data.sort,))

DECLARED = {"design": [state], "means": {paid: P(state, 1)}, "laws": {following == t: P(state, t)}}
tuples, episodes, adaptive = (
    Sampling(data, kind, **DECLARED) for kind in ("tuples", "episodes", "adaptive")
)

FAIR = [[Fraction(1, 2)] * 2] * 2
SKEWED = [[Fraction(9, 10), Fraction(1, 10)], [Fraction(1, 4), Fraction(3, 4)]]


def at(field, step=h, sample=i):
    return substitute(field, {h: step, i: sample})


def indicator(condition):
    return where(condition, 1, 0)


def world(kind, steps, samples, moves):
    """The model whose datasets are all the ways in which a chain with these moves can go.

    A dataset lists the state and the next state of each sample, episode after episode.
    """
    law = {(): Fraction(1)}
    for sample in range(samples):
        for step in range(steps):
            longer = {}
            for past, chance in law.items():
                is_chained = (kind != "tuples" and step) or (kind == "adaptive" and past)
                here = past[-1][1] if is_chained else 1 + sample % 2
                for there, move in enumerate(moves[here - 1], start=1):
                    longer[*past, (here, there)] = chance * move
            law = longer

    def pair(rows, step, sample):
        is_inside = 1 <= step <= steps and 1 <= sample <= samples
        return rows[int((sample - 1) * steps + step - 1)] if is_inside else (1, 1)

    code = {
        H.head: lambda: steps,
        n.head: lambda: samples,
        S.head: lambda: len(moves),
        P: lambda here, there: moves[here - 1][int(there) - 1],
        V: lambda there: Fraction(there == 1),
        state.head: lambda *place: pair(*place)[0],
        following.head: lambda *place: pair(*place)[1],
        paid.head: lambda *place: Fraction(pair(*place)[1] == 1),
        exp: math.exp,
    }
    return Model(0, code, {data.sort: law}, {"√": lambda u: math.sqrt(max(u, 0))})


EXPONENTS = [Fraction(one) for one in ("-1", "0", "0.2", "0.45", "0.9", "1.9", "2.9", "5.9", "11")]


def worst_ratio(bound, model):
    """The greatest chance of failing over its bound, for any exponent at the first step."""
    assert all(model.bears_out(one) for one in history(bound) if one.is_step)
    chance, limit = bound.formula.parts
    places = [{tau: one, h: 1} for one in EXPONENTS]
    return max(model.value(chance, place) / model.value(limit, place) for place in places)


value = V(following)
doubled = 3 - 2 * paid * state  # it lies between 3 − 2 state and 3
is_behind = indicator(Sum(j, where(j < i, P(at(state, h, j), 1) - at(paid, h, j), 0)) < 1)

INDEPENDENT = {
    "Hoeffding": lambda it: it.hoeffding(value, 0, 1, tau),
    "weighted": lambda it: it.hoeffding(doubled, 3 - 2 * state, 3, tau, weight=-1 / state),
    "Chernoff": lambda it: it.chernoff(paid, tau),
    "Bernstein": lambda it: it.bernstein(value, 1, tau),
    "with a square": lambda it: it.bernstein(paid, 1, tau, centre=0, square=paid),
}
MARTINGALES = {
    "Azuma": lambda it: it.hoeffding(value, 0, 1, tau, budget=n),
    "over budget": lambda it: it.hoeffding(value, 0, 1, tau, budget=1),
    "stopped": lambda it: it.hoeffding(paid, 0, 1, tau, weight=is_behind, budget=2),
    "Chernoff": lambda it: it.chernoff(paid, tau, budget=n / 2),
    "Freedman": lambda it: it.bernstein(value, 1, tau, budget=n / 4),
    "all steps": lambda it: it.hoeffding(value, 0, 1, tau, budget=n * H, all_steps=True),
    "Freedman's, all steps": lambda it: it.bernstein(value, 1, tau, budget=1, all_steps=True),
}
USES = [
    *((one, name, use) for one in (tuples, episodes) for name, use in INDEPENDENT.items()),
    *((one, *pair) for one in (tuples, episodes, adaptive) for pair in MARTINGALES.items()),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sampling", "use"),
    [pytest.param(one, use, id=f"{one.kind}-{name}") for one, name, use in USES],
)
def test_a_tail_bound_holds(sampling, use):
    bound = use(sampling)
    assert bound.hypotheses == (sampling.hypothesis,)
    sizes = [(1, 1, SKEWED), (1, 6, FAIR), (2, 2, SKEWED)]
    assert 0.1 < max(worst_ratio(bound, world(sampling.kind, *one)) for one in sizes) <= 1


def binomial_world(samples, chance):
    """One step of coins. The bounds below depend only on how many pay, so that is a dataset."""
    law = {
        wins: math.comb(samples, wins) * chance**wins * (1 - chance) ** (samples - wins)
        for wins in range(samples + 1)
    }
    model = world("tuples", 1, 1, [[chance, 1 - chance]] * 2)
    model.laws[data.sort] = law
    model.code[n.head] = lambda: samples
    model.code[state.head] = lambda *place: 1
    model.code[paid.head] = lambda wins, step, sample: int(sample <= wins)
    model.code[following.head] = lambda wins, step, sample: 2 - (sample <= wins)
    return model


BY_COUNT = {
    "empirical": lambda: tuples.empirical_bernstein(value, state == 1, 0, 1, tau),
    "Chernoff": lambda: tuples.chernoff(paid, tau),
    "Bernstein": lambda: tuples.bernstein(value, 1, tau),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", BY_COUNT)
@pytest.mark.parametrize("chance", [Fraction(1, 5), Fraction(1, 2), Fraction(39, 40)], ids=str)
def test_a_tail_bound_holds_for_many_coins(name, chance):
    assert worst_ratio(BY_COUNT[name](), binomial_world(24, chance)) <= 1


def unseen(field, step):
    """1 at a state t that no sample has in this field, and otherwise 0."""
    return indicator(All(j, at(field, step, j) != t))


frequency = define("P̂", [D, h, t], Sum(i, indicator(following == t)) / n)
fitted = define("V̂", [D, h, t], indicator(frequency(h, t) == 0))
from_later = define("V̲", [D, h, t], unseen(state, h + 1))
UNIFORM = [[Fraction(1, 4)] * 4] * 4


def cheating(kind, steps, term):
    """How much too often Hoeffding's bound for a fixed V fails, if V is really this term."""
    model = world(kind, steps, 2, UNIFORM)
    model.define(frequency, [D, h, t], Sum(i, indicator(following == t)) / n)
    model.define(fitted, [D, h, t], indicator(frequency(h, t) == 0))
    model.define(from_later, [D, h, t], unseen(state, h + 1))
    error = Sum(i, Sum(t, P(state, t) * term) - substitute(term, {t: following}))
    return model.value(Pr(D, error > (n * 0.9 / 2).sqrt()), {h: 1}) / math.exp(-0.9)


def test_a_value_that_was_fitted_to_the_same_samples_is_refused_and_false():
    assert cheating("tuples", 1, fitted(h, t)) > 1
    with pytest.raises(RuleError) as refused:
        tuples.hoeffding(fitted(h, following), 0, 1, tau)
    assert "V̂ reads the same samples, those of step h (the field next, through P̂)" in str(
        refused.value
    )


def test_a_value_from_later_steps_is_allowed_in_tuples_but_false_in_episodes():
    assert cheating("tuples", 2, from_later(h, t)) <= 1 < cheating("episodes", 2, from_later(h, t))
    tuples.hoeffding(from_later(h, following), 0, 1, tau)
    with pytest.raises(RuleError, match="V̲ reads the same episodes, at step h or later"):
        episodes.hoeffding(from_later(h, following), 0, 1, tau)


def test_a_weight_that_reads_its_own_outcome_is_refused_and_false():
    sign = 1 - 2 * paid
    fails = Pr(D, Sum(i, sign * (P(state, 1) - paid)) > (n / 2).sqrt())  # at τ = 1
    assert world("tuples", 1, 4, FAIR).value(fails, {h: 1}) == 1
    with pytest.raises(RuleError, match="the weight reads the sample's own outcome"):
        tuples.hoeffding(paid, 0, 1, tau, weight=sign)


def test_stopping_when_the_error_is_large_is_refused_and_false():
    """Fair coins are tossed until m of them have an error above Hoeffding's radius √(τ m/2)."""
    going, stopped = {0: 1.0}, 0
    for tosses in range(1, 200):
        going = {w: (going.get(w, 0) + going.get(w - 1, 0)) / 2 for w in range(tosses + 1)}
        stopped += sum(going.pop(w) for w in [*going] if tosses / 2 - w > math.sqrt(tosses / 2))
    assert stopped > math.exp(-1)
    with pytest.raises(RuleError, match="not independent"):
        adaptive.hoeffding(paid, 0, 1, tau)
    with pytest.raises(RuleError, match="the weight reads the same samples"):
        tuples.hoeffding(paid, 0, 1, tau, weight=is_behind)
    with pytest.raises(RuleError, match="the budget reads the data"):
        adaptive.hoeffding(paid, 0, 1, tau, weight=is_behind, budget=Sum(i, is_behind))


count = Sum(j, indicator(at(state, h, j) == 1))
total = Sum(j, at(paid, h, j))
best = arg(Max(s, frequency(h, s)))
backward = recursion("U", [D, h], h, lambda U: total + U(h + 1))
forward = recursion("F", [D, h], h, lambda F: total + F(h), forward=True)
shifting = recursion("G", [D, h, k], h, lambda G: where(k > h, at(paid, k, 1), 0) + G(h + 1, k - 1))
mix, _ = saddle_point(("μ", "ν"), [D], s, t, P(s, t))
[other] = variables("other", data.sort)

WEIGHTS = [  # a weight, and whether it is allowed in tuples, in episodes, and in a martingale
    (count, "yes yes no"),
    (state, "yes yes yes"),
    (at(paid, h - 1), "yes yes yes"),
    (at(paid, h + 1), "yes no no"),
    (at(state, h + 1), "yes no no"),
    (at(paid, h, i - 1), "no no yes"),
    (at(paid, h + 1, i - 1), "yes no yes"),
    (at(paid, h, i + 1), "no no no"),
    (at(paid, k), "no no no"),
    (at(paid, H), "no no no"),
    (Sum(h, paid), "no no no"),
    (Sum(k, where(k > h, at(paid, k), 0)), "yes no no"),
    (Sum(k, where(k >= h, at(paid, k), 0)), "no no no"),
    (where(paid > 0, 1, 1), "no no no"),
    (opaque(D), "no no no"),
    (opaque(other), "yes yes yes"),
    (opaque(data.since(h + 1)), "yes no no"),
    (opaque(data.since(h)), "no no no"),
    (opaque(data.before(i)), "no no yes"),
    (opaque(data.before(i + 1)), "no no no"),
    (opaque(data.since(data.before(i), h)), "no no yes"),
    (substitute(paid, {D: data.since(h + 1)}), "yes no no"),
    (Pr(D, total > 0), "yes yes yes"),
    (Max(D, total), "yes yes yes"),
    (Max(other, opaque(other) * total), "no no no"),
    (backward(h + 1), "yes no no"),
    (backward(h), "no no no"),
    (forward(h), "yes yes no"),
    (forward(h + 1), "no no no"),
    (shifting(1, H), "no no no"),
    (P(best, 1), "no no no"),
    (mix(state), "yes yes yes"),
    (mix(best), "no no no"),
    (choose("c", [D, h], x, x >= total)(h), "no no no"),
    (choose("c", [D, h], x, x >= total)(h + 1), "yes no no"),
    (named("short", total), "no no no"),
]


def is_allowed(sampling, **options):
    try:
        sampling.hoeffding(paid, 0, 1, tau, **options)
    except RuleError:
        return "no"
    return "yes"


@pytest.mark.parametrize(("weight", "expected"), WEIGHTS, ids=str)
def test_what_a_weight_may_read(weight, expected):
    answers = [is_allowed(one, weight=weight) for one in (tuples, episodes)]
    assert [*answers, is_allowed(adaptive, weight=weight, budget=1)] == expected.split()


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: tuples.hoeffding(paid, 0, 1, count), "the exponent reads the data"),
        (lambda: tuples.hoeffding(paid, 0, 1, i), "the exponent, i, must be the same"),
        (lambda: tuples.hoeffding(paid, 0, 1, h, budget=1, all_steps=True), "must be the same"),
        (lambda: tuples.hoeffding(paid, 0, 1, tau, budget=i), "the budget, i, must be the same"),
        (lambda: tuples.hoeffding(paid, 0, 1, tau, all_steps=True), "with a `budget`"),
        (lambda: tuples.hoeffding(paid, paid, paid, tau), "the range reads"),
        (lambda: tuples.hoeffding(at(paid, h, 1), 0, 1, tau), "term reads the same samples"),
        (lambda: tuples.hoeffding(paid * paid, 0, 1, tau), "do not give the mean"),
        (lambda: tuples.hoeffding(paid * value, 0, 1, tau), "do not give the mean"),
        (lambda: tuples.hoeffding(where(paid > 0, 1, 0), 0, 1, tau), "do not give the mean"),
        (lambda: tuples.hoeffding(Sum(i, paid), 0, n, tau), "term reads the same samples"),
        (lambda: tuples.chernoff(paid, tau, suppose(between(0, paid, 1))), "not arbitrary"),
        (lambda: tuples.bernstein(value, state, tau), "the largest deviation, .* must be the same"),
        (lambda: tuples.bernstein(value, total, tau), "the largest deviation reads"),
        (lambda: tuples.bernstein(value, count, tau, budget=1), "deviation reads the data"),
        (lambda: tuples.bernstein(value, 1, tau, centre=value), "the centre reads"),
        (lambda: tuples.empirical_bernstein(paid, paid > 0, 0, 1, tau), "the choice of samples"),
        (lambda: tuples.empirical_bernstein(paid, i > 0, 0, state, tau), "must be the same"),
        (lambda: adaptive.empirical_bernstein(paid, i > 0, 0, 1, tau), "not independent"),
        (lambda: tuples.chernoff(paid * named("pen", total), tau), r"holds pen\(D, h\), and pen"),
    ],
)
def test_a_use_is_refused_in_plain_words(use, message):
    with pytest.raises(RuleError, match=message):
        use()


def follows(theorem):
    steps = (one for one in history(theorem) if one.is_step)
    answers = (decide(tuple(one.formula for one in step.premises), step.formula) for step in steps)
    return all(answer.outcome == "proved" for answer in answers)


def test_the_range_must_be_proved():
    in_range = suppose(All([D, h, i], between(0, paid, 1)))
    assert follows(tuples.hoeffding(paid, 0, 1, tau, in_range))
    assert not follows(tuples.hoeffding(paid, 0, 1, tau))
    assert not follows(tuples.hoeffding(paid, 0, 0.5, tau, in_range))
    assert not follows(tuples.chernoff(2 * paid, tau, in_range))
    assert not follows(tuples.empirical_bernstein(paid, i > 0, 0.5, 1, tau, in_range))
    assert not follows(tuples.bernstein(paid, 1, tau, in_range, centre=0, square=paid / 2))


@pytest.mark.parametrize(
    "term",
    [
        3 * paid - state * value + 1,
        where(state == 1, paid, value**2),
        Sum(t, t * indicator(following == t)),
        Sum(s, s * paid),
        Max(t, P(t, following)) * V(t),
        abs(named("gap", V(t) - value)),
    ],
    ids=str,
)
def test_the_mean_of_a_term_is_its_expectation(term):
    model, mean = world("tuples", 1, 2, SKEWED), tuples.mean(term)
    law = model.law(data.sort)
    for place in model.places([i, t], {h: 1}):
        expected = sum(law[one] * model.value(term, place | {D: one}) for one in law)
        assert {model.value(mean, place | {D: one}) for one in law} == {expected}


def test_a_mean_keeps_the_abbreviations():
    ahead = substitute(named("ahead", V(t) ** 2), {t: following})
    mean = tuples.mean(named("w", 1 / count) * ahead)
    assert str(mean) == "w(D, h)·Σ_t[P(state(D, h, i), t)·ahead(t)]"


def test_a_float_is_the_decimal_that_it_prints_as():
    [event] = adaptive.chernoff(paid, 0.7, budget=0.1).formula.parts[0].parts[0].parts
    radius = event.parts[1].parts[1]
    assert Model(0).value(radius.parts[0], {}) == Fraction(14, 100)  # in floats it is less


def test_data_without_steps():
    flat = Dataset(i)
    coin = flat.field("coin")
    drawn = Sampling(flat, "episodes", means={coin: Symbol("bias")()})
    model = binomial_world(6, Fraction(1, 2))
    model.laws[flat.sort] = model.laws[data.sort]
    model.code[coin.head] = lambda wins, sample: int(sample <= wins)
    model.code[drawn.means[coin].head] = lambda: Fraction(1, 2)
    assert 0.1 < worst_ratio(drawn.hoeffding(coin, 0, 1, tau), model) <= 1
    anything = Symbol("anything", (flat.sort,))
    for weight in Sum(i, coin), anything(), anything(flat.since(1)), anything(flat.before(i)):
        with pytest.raises(RuleError, match="reads the same samples"):
            drawn.hoeffding(coin, 0, 1, tau, weight=weight)


def test_each_way_of_drawing_the_data_is_a_hypothesis_of_its_own():
    means = {paid: P(state, 2)}
    again = Sampling(data, "tuples", [state], means)
    means[paid] = P(state, 1)
    assert again.mean(paid) is P(state, 2)
    assert again.chernoff(paid, tau).provided(suppose(tuples.hypothesis)).hypotheses[0] is (
        again.hypothesis
    )
    with pytest.raises(TypeError):
        again.means[paid] = P(state, 1)


square = Dataset(k, h)  # its steps and samples have one sort
height, shares = square.field("height"), data.field("share", s, sort=State)


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: Sampling(data, "iid"), "and not 'iid'"),
        (lambda: Sampling(data, "tuples", [V(s)]), "not a field"),
        (lambda: Sampling(data, "tuples", [at(state, h + 1)]), "not a field"),
        (lambda: Sampling(data, "tuples", [substitute(shares, {s: 1})]), "not a field"),
        (lambda: Sampling(square, "tuples", [substitute(height, {h: k, k: h})]), "not a field"),
        (lambda: Sampling(data, "tuples", [paid], {paid: V(1)}), "only one of"),
        (lambda: Sampling(data, "tuples", [], {paid: V(state)}), "only its own sample's design"),
        (lambda: Sampling(data, "tuples", [state], {paid: count}), "only its own sample's design"),
        (lambda: Sampling(data, "tuples", [], {paid: x}), "must not mention x"),
        (lambda: Sampling(data, "tuples", laws={following <= t: V(t)}), "a law is of a formula"),
        (lambda: Sampling(data, "tuples", laws={shares == s: V(s)}), "but not a law"),
    ],
)
def test_a_malformed_sampling_is_refused(declare, message):
    with pytest.raises(RuleError, match=message):
        declare()


def test_the_index_of_an_outcome_must_be_known_and_inside_its_sort():
    gain = data.field("gain", s, sort=REAL)
    drawn = Sampling(data, "tuples", [state], {gain: V(s)})
    assert drawn.mean(substitute(gain, {s: state})) is V(state)
    with pytest.raises(RuleError, match="an outcome's index reads"):
        drawn.mean(substitute(gain, {s: following}))
    with pytest.raises(RuleError, match="do not give the mean"):
        drawn.mean(substitute(gain, {s: s + 1}))

"""Random uses of the core, each judged by an independent evaluator in a small finite model.

`python -m tools.break_core` breaks the core in many ways, to show that these tests can fail.
"""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest

from nashcheck.proving import (
    BOOL,
    REAL,
    All,
    Dataset,
    Exists,
    Induction,
    Max,
    Min,
    Pr,
    Product,
    Sort,
    Sum,
    Symbol,
    Tables,
    Tuples,
    arg,
    axiom,
    choose,
    define,
    finite,
    have,
    implies,
    named,
    recursion,
    saddle_point,
    sqrt,
    substitute,
    suppose,
    unfold,
    variables,
    where,
)
from nashcheck.proving.core import library
from nashcheck.proving.core.data import reads
from nashcheck.proving.core.normal_form import normal
from nashcheck.proving.core.rules import RuleError, history
from nashcheck.proving.core.solver import METHODS, decide
from nashcheck.proving.core.terms import as_term
from nashcheck.proving.writing.derived import cauchy_schwarz, complement, term_of_sum, union_of_two
from tests.proving.models import Irrational, Model, free

pytestmark = pytest.mark.slow

Step, H = finite("step", "H")
State, S = finite("state", "S")
Thing = Sort("thing")
h, k, primed = variables("h k h′", Step)  # h′ is the name that h gets when it is renamed
s, t = variables("s t", State)
d, e = variables("d e", Thing)
[x] = variables("x")

f, g = Symbol("f", (Step,)), Symbol("g", (Step, Step))
p, size_of = Symbol("p", (Step, State)), Symbol("size_of", (Thing, REAL))
move, is_good = Symbol("move", (Step, State), State), Symbol("is_good", (Step,), BOOL)


class Draw(random.Random):
    """Random terms, with few variables so that they often shadow and capture each other."""

    def one_of(self, *makers):
        return self.choice(makers)()

    def step(self):
        return self.choice([h, h, h, k, k, primed, h + 1, k - 1, as_term(1), H, H + 1])

    def state(self):
        return self.choice([s, s, t, t, s + 1, move(h, s)])

    def index(self):
        return self.choice([h, h, k, primed, s, t])

    def leaf(self):
        return self.one_of(
            lambda: f(self.step()),
            lambda: g(self.step(), self.step()),
            lambda: p(self.step(), self.state()),
            lambda: size_of(self.choice([d, e]), self.choice([x, h, 1])),
            lambda: self.choice([x, x, h, s, H, as_term(0), as_term(-2), as_term(0.5)]),
        )

    def number(self, depth=2):
        if not depth:
            return self.leaf()

        def part():
            return self.number(self.randrange(depth))

        return self.one_of(
            lambda: part() + part(),
            lambda: part() - part(),
            lambda: part() * part(),
            lambda: part() * part(),
            lambda: part() / part(),
            lambda: abs(part()),
            lambda: sqrt(self.choice([x, part() ** 2])),
            lambda: where(self.formula(depth - 1), part(), part()),
            lambda: Sum(self.index(), self.number(depth - 1)),
            lambda: Sum(self.index(), part() * Sum(self.index(), part())),
            lambda: Sum(h, Sum(k, g(h, k) + part()) * Sum(self.index(), g(k, h) * part())),
            lambda: Product(self.index(), part()),
            lambda: self.choice([Max, Min])(self.choice([h, k, s, d]), part()),
            lambda: f(arg(self.choice([Max, Min])(self.choice([h, k]), part()))),
            lambda: Pr(self.choice([d, e]), self.formula(depth - 1)),
            lambda: named("short", part()),
        )

    def comparison(self, depth=1):
        left, right = self.number(depth), self.number(self.randrange(depth + 1))
        return self.choice([left <= right, left <= right, left < right, left == right])

    def formula(self, depth=1):
        if not depth:
            return self.choice([is_good(self.step()), d == e, *[self.comparison(0)] * 4])

        def part():
            return self.formula(depth - 1)

        return self.one_of(
            lambda: self.comparison(depth),
            lambda: part() & part(),
            lambda: part() | part(),
            lambda: ~part(),
            lambda: implies(part(), part()),
            lambda: self.choice([All, All, Exists])(self.choice([h, k, s, d]), part()),
            lambda: named("fact", part()),
        )

    def replacements(self):
        offers = {h: self.step(), k: self.step(), s: self.state(), d: e, x: self.number(1)}
        return {one: offers[one] for one in self.sample([*offers], self.randint(1, 3))}

    def place(self, model):
        every = [h, k, primed, s, t, d, e, x]
        return {one: self.choice(model.elements(one.sort)) for one in every}


def cases(count):
    return ((Draw(seed), Model(seed)) for seed in range(count))


def test_the_normal_form_has_the_same_value():
    judged = 0
    for draw, model in cases(1500):
        term, at = draw.choice([draw.number, draw.number, draw.formula])(3), draw.place(model)
        with suppress(Irrational):
            assert model.value(normal(term), at) == model.value(term, at), term
            judged += 1
    assert judged > 1400


def test_substitution_is_evaluation_at_the_new_values():
    for draw, model in cases(1500):
        term, at, chosen = draw.number(3), draw.place(model), draw.replacements()
        with suppress(Irrational):
            moved = at | {one: model.value(value, at) for one, value in chosen.items()}
            assert model.value(substitute(term, chosen), at) == model.value(term, moved), term


def starting_theorem(draw, model):
    """A supposition, or an axiom that is true in this model, perhaps only inside the sorts."""
    shapes = draw.formula, draw.comparison, lambda: implies(draw.formula(0), draw.formula(0))
    for _ in range(draw.choice([0, 30])):
        formula, given = draw.one_of(*shapes), [draw.formula(0)] * draw.randrange(2)
        if model.holds(formula, given):
            return axiom("true here", formula, given)
    return suppose(draw.one_of(*shapes))


def by_induction(draw, theorem):
    formula = draw.choice([draw.formula(0), is_good(h), p(h, s) <= x, f(h) >= 0])
    steps = Induction(formula, h, draw.choice([[], [s]]), forward=draw.random() < 0.5)
    shifted = steps.hypothesis.at({h: draw.choice([h, h, h, h - 1, h + 1])})
    supposed = suppose(draw.choice([formula, substitute(formula, {h: H + 1}), draw.formula(0)]))
    base, extra = (draw.choice([[], [], theorem, supposed]) for _ in range(2))
    return steps.conclude(base, [shifted, extra])


def by_cut(draw, theorem):
    wanted = draw.choice([*theorem.hypotheses, draw.formula(0)])
    return theorem.provided(have(wanted, suppose(draw.choice([wanted & wanted, draw.formula(0)]))))


RULES = {
    "at": lambda draw, one: one.at(draw.replacements()),
    "summed": lambda draw, one: one.summed(draw.index()),
    "multiplied": lambda draw, one: one.multiplied(draw.index()),
    "in_probability": lambda draw, one: one.in_probability(draw.choice([d, e])),
    "for_all": lambda draw, one: one.for_all(draw.choice([h, k, s, d])),
    "discharge": lambda draw, one: one.discharge(draw.choice([*one.hypotheses, draw.formula(0)])),
    "provided": by_cut,
    "induction": by_induction,
}


def steps_hold(theorem, model):
    """Whether each step that the rules left to the solver is true in the model."""
    return all(model.bears_out(one) for one in history(theorem) if one.is_step)


def test_every_rule_keeps_truth():
    judged = Counter()
    for draw, model in cases(1400):
        with suppress(Irrational):
            theorem = starting_theorem(draw, model)
            assert model.bears_out(theorem), theorem
            for name in draw.sample([*RULES], 5):
                with suppress(RuleError, TypeError):
                    if steps_hold(new := RULES[name](draw, theorem), model):
                        assert model.bears_out(new), (name, theorem, new)
                        theorem = new if draw.random() < 0.3 else theorem
                        judged[name] += 1
    assert min(judged[name] for name in RULES) >= 20, judged


def test_a_step_needs_the_hypotheses_of_its_reasons():
    for draw, model in cases(50):
        formula = draw.formula(0)
        assert model.bears_out(have(formula, [[suppose(formula)]]))


def an_extreme(draw, over):
    return draw.choice([Max, Min])(draw.choice(over), draw.number(1))


FACTS = {
    "extreme": lambda draw: library.extreme(an_extreme(draw, [h, s])),
    "supremum": lambda draw: library.supremum(an_extreme(draw, [h, d]), draw.leaf()),
    "kronecker": lambda draw: library.kronecker(h, draw.step(), draw.number(1)),
    "factor_of_product": lambda draw: library.factor_of_product(h, draw.step(), draw.number(1)),
    "product_of_products": lambda draw: library.product_of_products(h, draw.leaf(), draw.leaf()),
    "telescoping": lambda draw: library.telescoping(h, draw.number(1)),
    "union_bound": lambda draw: library.union_bound(d, [h, s], draw.formula()),
    "additivity": lambda draw: library.additivity(d, draw.formula(0), draw.formula(0)),
    "never_fails": lambda draw: library.never_fails(d, draw.formula()),
    "union_of_two": lambda draw: union_of_two(d, draw.formula(0), draw.formula()),
    "complement": lambda draw: complement(d, draw.formula()),
    "term_of_sum": lambda draw: term_of_sum(draw.choice([h, [h, s]]), draw.leaf() + 0),
    "cauchy_schwarz": lambda draw: cauchy_schwarz(h, f(h), draw.leaf(), draw.leaf()),
}


@pytest.mark.parametrize("name", FACTS)
def test_each_fact_about_sums_extremes_and_chances_is_true(name):
    for draw, model in cases(80):
        with suppress(Irrational):
            assert model.bears_out(theorem := FACTS[name](draw)), theorem


@pytest.mark.parametrize("name", ["union_of_two", "complement", "term_of_sum", "cauchy_schwarz"])
def test_the_steps_of_each_derived_fact_follow(name):
    for draw, _ in cases(8):
        for step in (one for one in history(FACTS[name](draw)) if one.is_step):
            reasons = tuple(one.formula for one in step.premises)
            assert decide(reasons, step.formula).outcome == "proved", step


def closed_parts(term):
    """The term and its parts, but not those under a binder."""
    return [term, *(one for part in term.parts if not term.bound for one in closed_parts(part))]


def lookalike(draw, term):
    """The term with some variables or one operator changed, which the solver must keep apart."""
    if draw.random() < 0.5:
        return substitute(term, draw.choice([{h: k, k: h}, {s: t}, {h: h + 1}, {d: e}]))
    binder = draw.choice([Sum, Product, Max, Min])
    return binder(draw.index(), draw.choice([term, Sum(k, term), Max(h, term)]))


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_the_solver_finds_no_contradiction_among_true_formulas(method):
    """Each case tells the solver the exact values of some terms, and of all their parts."""
    judged = 0
    for draw, model in cases(200):
        at, term = draw.place(model), draw.number(draw.randint(1, 2))
        terms = [term, *(lookalike(draw, term) for _ in range(4)), draw.formula(), h, k, s, t]
        terms += [Max(h, Min(k, one + term)) for one in (g(h, k), g(k, h))]
        terms += [Product(one, x) for one in (h, s)]
        truths = []
        with suppress(Irrational):
            for one in dict.fromkeys(part for term in terms for part in closed_parts(term)):
                value = model.value(one, at)
                if one.sort is BOOL:
                    truths.append(one if value else ~one)
                elif one.sort.is_number:
                    truths.append(one == value)
            assert decide(tuple(truths), as_term(1) <= 0, (method,)).outcome != "proved", truths
            judged += 1
    assert judged > 180


def test_a_definition_holds_of_its_formula():
    for draw, model in cases(150):
        formula = draw.number()
        parameters = [h, *(one for one in free(formula) if one is not h)]
        new = define("new", parameters, formula)
        model.define(new, parameters, formula)
        with suppress(Irrational):
            assert model.bears_out(unfold(substitute(new(*parameters), draw.replacements())))


def test_a_choice_exists():
    for draw, model in cases(150):
        condition = draw.formula()
        parameters = [one for one in free(condition) if one is not h]
        new = choose("new", parameters, h, condition)

        def first(*values, model=model, parameters=parameters, condition=condition):
            places = model.places([h], zip(parameters, values, strict=True))
            return next((at[h] for at in places if model.value(condition, at)), 1)

        model.code[new] = first
        with suppress(Irrational):
            assert model.bears_out(unfold(substitute(new(*parameters), draw.replacements())))


def solve(model, new, parameters, formula, start, forward):
    """Give a recursion on the first parameter its values, by running it. Elsewhere it is 0."""
    last, waiting = model.value(H, {}), []

    def value(step, *others):
        at = dict(zip(parameters, (step - forward, *others), strict=True))
        if step == (1 if forward else last + 1):
            return model.value(start, at)
        if not 1 <= step - forward <= last:
            return 0
        assert (step, *others) not in waiting, f"{formula} is circular"
        waiting.append((step, *others))
        found = model.value(formula, at)
        waiting.pop()
        return found

    model.code[new] = value


def test_a_recursion_that_is_accepted_has_a_solution():
    accepted = 0
    for draw, model in cases(300):
        forward, written = draw.random() < 0.5, []

        def step(new, draw=draw, written=written):
            call = new(draw.choice([h, h, h + 1, h + 1, h - 1, H]), draw.choice([s, move(h, s)]))
            written.append(draw.choice([p(h, s) + call, 1 + Sum(h, call), Max(s, call) - f(h)]))
            return written[0]

        start = draw.choice([as_term(2), p(1, s), f(h)])
        with suppress(RuleError):
            new = recursion("V", [h, s], h, step, start=start, forward=forward)
            solve(model, new, [h, s], written[0], start, forward)
            assert model.bears_out(unfold(new(h, s))), written
            accepted += 1
    assert accepted > 30


def test_a_saddle_point_is_a_solution_of_the_matrix_game():
    """Matching pennies with unequal stakes has just one, which is (2/5, 3/5) for both players."""
    mu, nu = saddle_point(("μ", "ν"), [], h, s, p(h, s))
    payoffs = {(1, 1): 2, (1, 2): -1, (2, 1): -1, (2, 2): 1}
    found = []
    for first, second in product([Fraction(fifths, 5) for fifths in range(-1, 7)], repeat=2):
        code = {H.head: lambda: 2, S.head: lambda: 2, p: lambda *cell: payoffs[cell]}
        code[mu] = lambda row, first=first: first if row == 1 else 1 - first
        code[nu] = lambda column, second=second: second if column == 1 else 1 - second
        found += [(first, second)] * Model(0, code).bears_out(unfold(mu(h)))
    assert found == [(Fraction(2, 5), Fraction(2, 5))]


def entries_in(model, term, at):
    """The values of a term at each step, as a tuple."""
    return tuple(model.value(term, one) for one in model.places([h], at))


def test_the_laws_of_tables_hold_of_all_functions_that_meet_the_condition():
    for draw, model in cases(60):
        ceiling = draw.choice([move(k, 1), S, as_term(1), S - 1])  # the last may leave no table
        tables = Tables("rule", "at", [Step], State, such_that=below(ceiling))
        every = product(model.elements(State), repeat=len(model.elements(Step)))
        limits = entries_in(model, substitute(ceiling, {k: h}), {})
        members = [one for one in every if all(map(lambda a, b: a <= b, one, limits))]
        members = members or [(1,) * len(limits)]
        model.laws[tables.sort] = dict.fromkeys(members)
        model.code[tables.entry] = lambda table, step: table[int(step) - 1]
        term = draw.choice([move(h, s), move(k, s), s + 1, s - 1, where(is_good(h), 1, s)])
        new = tables.define("new", [k, s], [h], term)

        def table(*values, model=model, term=term, members=members):
            entries = entries_in(model, term, zip([k, s], values, strict=True))
            return entries if entries in members else members[0]

        model.code[new] = table
        one, other = variables("one other", tables.sort)
        laws = unfold(new(k, s)), tables.membership(one, [h], term)
        assert all(map(model.bears_out, [*laws, tables.equality(one, other, [h])]))


def below(ceiling):
    return lambda at: All(k, at(k) <= ceiling)


def test_products_of_sums_multiply_out_whatever_the_count():
    """The count may be of another sort than the entries, and so be larger than any of them."""
    for draw, model in cases(60):
        count = draw.choice([move(h, 1), S, H, h])
        tuples = Tuples("tuple", "part", ("N", None), h, s, count)
        limits = entries_in(model, count, {})
        members = [*product(*([b for b in model.elements(State) if b <= top] for top in limits))]
        model.code[tuples.sort.size.head] = lambda members=members: len(members)
        model.code[tuples.entry] = lambda one, j, members=members: members[one - 1][j - 1]
        [one] = variables("one", tuples.sort)
        with suppress(Irrational):
            assert model.bears_out(tuples.distributivity(one, p(h, s) + draw.leaf()))


Sample, n = finite("sample", "n")
i, j = variables("i j", Sample)
data = Dataset(i, h)
D, [E] = data.D, variables("E", data.sort)
reward, state = data.field("reward"), data.field("state", sort=State)
anything = Symbol("anything", (data.sort,))


class Reader(Draw):
    """Random terms that read the data in every way that the core knows of."""

    def __init__(self, seed, model):
        super().__init__(seed)
        self.model, self.nested = model, 0

    def leaf(self):
        sample = self.choice([i, i, j, j, 1, i - 1])
        field = substitute(self.choice([reward, reward, state]), {h: self.step(), i: sample})
        makers = [lambda: field] * 4 + [
            super().leaf,
            lambda: p(h, state),
            lambda: anything(data.before(where(field > 1, 1, 2))),
            lambda: where(field > 1, x, 5),
            lambda: substitute(reward, {h: arg(Max(k, field))}),
            lambda: anything(self.choice([data.since(self.step()), data.before(sample), D, E])),
            lambda: anything(data.since(where(field > 1, 2, H + 1))),
            lambda: Sum(j, where(self.choice([j < i, j != i, field > 0]), reward_of(j), 0)),
            lambda: Sum(k, where(k <= h, 0, substitute(reward, {h: k}))),
        ]
        return self.one_of(*makers, *[self.defined, self.recursive] * 2 * (self.nested < 2))

    def body(self):
        self.nested += 1
        term = self.number(self.randrange(2))
        self.nested -= 1
        return term

    def defined(self):
        formula = self.body()
        parameters = free(formula)
        new = define("new", parameters, formula)
        self.model.define(new, parameters, formula)
        moved = self.choice([{}, {h: k, k: h}, {i: j}, {E: D}, {D: E}, {s: state}, {h: h + 1}])
        return substitute(new(*parameters), moved)

    def recursive(self):
        forward, body = self.random() < 0.5, self.choice([self.body(), reward_of(j)])
        start = self.choice([as_term(0), reward_of(1, H)])
        parameters = list(dict.fromkeys([h, D, j, *free(body)]))
        moved = self.choice([{}, {j: 1}, {j: n}, {D: data.since(h + 1)}])
        moved[h] = h if forward else h + 1

        def step(new):
            return body + substitute(new(*parameters), moved)

        new = recursion("V", parameters, h, step, start=start, forward=forward)
        solve(self.model, new, parameters, step(new), start, forward)
        return substitute(new(*parameters), {h: self.step()})


def reward_of(sample, step=h):
    return substitute(reward, {i: sample, h: step})


def is_read(model, term, at, field, step, sample):
    """Whether `reads` allows that the term uses this field of this sample."""
    for read in reads(data, term):
        parts = [read.step == step, read.sample == sample, *read.conditions]
        others = list(dict.fromkeys(one for part in parts for one in free(part) if one not in at))
        places = model.places(others, at) if read.field in (None, field) else []
        if any(all(model.value(part, place) for part in parts) for place in places):
            return True
    return False


def test_a_term_keeps_its_value_when_a_sample_that_it_does_not_read_changes():
    judged = 0
    for seed in range(500):
        code = {H.head: lambda: 3, n.head: lambda: 2, S.head: lambda: 2}
        for field in reward.head, state.head:
            code[field] = lambda rows, *place, field=field: dict(rows).get((field.name, *place), 1)
        code[data.since] = lambda rows, first: tuple(one for one in rows if one[0][1] >= first)
        code[data.before] = lambda rows, last: tuple(one for one in rows if one[0][2] < last)
        model = Model(seed, code)
        draw = Reader(seed, model)
        term = draw.number(draw.randrange(2))
        cells = list(product(["reward", "state"], [1, 2, 3], [1, 2]))
        rows, other = ({cell: draw.randint(1, 2) for cell in cells} for _ in range(2))
        at = draw.place(model) | {i: draw.randint(1, 2), j: draw.randint(1, 2)}
        at |= {D: tuple(rows.items()), E: tuple(other.items())}
        with suppress(Irrational):
            for name, *place in cells:
                field = reward.head if name == "reward" else state.head
                if not is_read(model, term, at, field, *place):
                    rows[name, *place] = 3 - rows[name, *place]
            judged += tuple(rows.items()) != at[D] and D in set(free(term))
            assert model.value(term, at | {D: tuple(rows.items())}) == model.value(term, at), term
    assert judged > 300

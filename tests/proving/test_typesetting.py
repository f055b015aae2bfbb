"""A typeset formula reads as the term that it is."""

import pytest

from nashcheck.proving import (
    All,
    Exists,
    Max,
    Sum,
    Symbol,
    arg,
    between,
    finite,
    implies,
    named,
    sqrt,
    variables,
    where,
)
from nashcheck.proving.showing.typesetting import latex, name_in_latex
from nashcheck.report.maths import is_formula

x, y, z = variables("x y z")
[a] = variables("a", finite("action", "A")[0])
f = Symbol("f", (a.sort,))(a)
p, q, r = x < y, y < z, z < x


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (x - (y - z), "x - (y - z)"),
        (x - y - z, "x - y - z"),
        (x * (y + z), r"x \cdot (y + z)"),
        (x * -y, r"x \cdot (- y)"),
        (x - -2, "x - (-2)"),
        (2 * x * 3, r"2\,x \cdot 3"),
        ((x + y) ** 2 * z, r"(x + y)^2\,z"),
        ((x**2) ** 3, "(x^2)^3"),
        ((x * y) ** 2, r"(x\,y)^2"),
        ((x / y) ** 2, r"(\fracxy)^2"),
        (x / (y * z), r"\fracxy\,z"),
        (x / y / z, r"\fracxy\,z"),
        (0.05 * sqrt(x), r"0.05\,\sqrtx"),
        (Sum(a, f) * x, r"(\sum_a f(a))\,x"),
        (Sum(a, f + x), r"\sum_a[f(a) + x]"),
        (Sum(a, f) ** 2, r"(\sum_a f(a))^2"),
        (Max(a, f * x), r"\max_a[f(a)\,x]"),
        (arg(Max(a, f)), r"\operatornameargmax_a f(a)"),
        (where(p, 1, 0), r"\mathbf1[x < y]"),
        (where(p, x, y), r"\min(x, y)"),
        (where(p, y, x), r"\max(y, x)"),
        (between(0, x, 1), r"0 \le x \le 1"),
        (x != y, r"x \ne y"),
        (p == q, "(x < y) = (y < z)"),
        ((p | q) & r, r"(x < y \vee y < z) \wedge z < x"),
        (implies(implies(p, q), r), r"(x < y \Rightarrow y < z) \Rightarrow z < x"),
        (implies(All(x, p), q), r"(\forall x:\,x < y) \Rightarrow y < z"),
        (Exists([x, y], p), r"\exists x,y:\,x < y"),
        (named("pen", x + y), r"\textpen(x, y)"),
    ],
    ids=str,
)
def test_brackets_stand_where_they_are_needed(term, expected):
    assert is_formula(latex(term))
    assert latex(term).replace("{", "").replace("}", "") == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pi", "π"),
        ("V̄", r"\overline{V}"),
        ("Ĉ", r"\hat{C}"),
        ("s₁", "{s_{1}}"),
        ("ε_opt", r"{ε_{\text{opt}}}"),
        ("V^{μ,*}", "{V^{μ,*}}"),
        ("is_close", r"\text{is\_close}"),
    ],
)
def test_a_letter_keeps_its_marks_and_a_word_stays_text(name, expected):
    assert name_in_latex(name) == expected


def test_no_name_becomes_a_command():
    written = name_in_latex(r"}\input{x} $5 & 10% #1 ^^")
    assert is_formula(written)
    assert r"\input" not in written

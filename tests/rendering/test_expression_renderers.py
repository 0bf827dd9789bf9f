import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.common.expressions import (
    Answer,
    Bold,
    Formula,
    Linked,
    Maximum,
    Name,
    Number,
    Remark,
    Subscript,
    Superscript,
    Symbol,
    Term,
)
from sim.rendering.equations import build_discounted_sum, render_equation
from sim.rendering.expression_latex import format_latex_equation, format_latex_prose
from sim.rendering.latex import escape_text
from sim.rendering.markup import join_markup
from tests.support.dom import parse_html

NAMES = st.text("ab1 <>&\"'\\{}$%#^_~γ′", min_size=1)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (Symbol("q", Name("A"), "a", sub="π", sup="2"), "<i>q</i><sub>π</sub><sup>2</sup>(A, a)"),
        (Term(Number("2"), "teal", "s3", answer=True), '<b class="color-teal answer" data-link="s3">2</b>'),
        (Linked("2", "r7 r8", answer=True), '<span data-link="r7 r8" class="answer">2</span>'),
        (Answer(Bold("1 < 2")), '<span class="answer"><b>1 &lt; 2</b></span>'),
        (Maximum("2"), '<span class="argmax">2</span>'),
        (
            Formula("r̂(", Name("up"), ")", Subscript("t")),
            '<span class="math"><i>r̂</i>(up)<sub><i>t</i></sub></span>',
        ),
    ],
)
def test_html(expression, expected):
    assert join_markup(expression) == expected


def test_equation_declares_its_visible_length():
    equation = parse_html(
        render_equation(Symbol("V", Name("<A>"), sub="π"), " = ", Term("1", "teal"))
    ).children[0]
    assert equation.text == "Vπ(<A>) = 1"
    assert equation["style"] == f"--text-length:{len(equation.text)}"


@pytest.mark.parametrize(
    ("rewards", "gamma", "expected"),
    [
        ([-2, -2, 10], 0.5, "−2 − 0.5·2 + 0.5^2·10"),
        ([1, -1], 1, "1 − 1"),
        ([1] * 9, 0.9, "1 + 0.9·1 + … + 0.9^8·1"),
    ],
)
def test_discounted_sum(rewards, gamma, expected):
    assert parse_html(render_equation(build_discounted_sum(rewards, gamma, max_terms=4))).text == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (Symbol("P", sub="ss′", sup="a"), r"$P_{s s{}^{\prime}}^{a}$"),
        (("γ", Superscript("2"), Superscript("3")), r"$\gamma ^{2}{}^{3}$"),
        (("s′", Superscript("2")), r"$s{}^{\prime}{}^{2}$"),
        ((Symbol("V", Name("leave office")), " = max{−1, 2}"), r"$V(\text{leave office})=\max \{-1,2\}$"),
        (("argmax", Subscript("a"), " target"), r"$\operatorname{argmax}_{a}\text{ target}$"),
        (Symbol("q", Name("max"), Name("a"), Name("7")), r"$q(\text{max},\text{a},7)$"),
        (Symbol("V", Name("\\input $&")), r"$V(\text{\textbackslash{}input \$\&})$"),
        (Symbol("V", "\\input $&"), r"$V(\text{\textbackslash{}}\text{input }\text{\$}\text{\&})$"),
        (("1", Remark("50% of N", Subscript("0"))), r"$1$\quad 50\% of N\textsubscript{0}"),
        ((Answer(Remark("First.")), Remark("Second."), Remark("")), r"First.\quad Second."),
        (Term(("1", " − ", Number("2")), "teal", "s0", answer=True), "$1-2$"),
        (None, ""),
    ],
)
def test_latex_equation(expression, expected):
    assert format_latex_equation(expression) == expected


def test_latex_prose_sets_only_formulas_as_math():
    name = Bold(Name("a_1"))
    sentence = t"In {name}, 5% of {Formula(Symbol('v', name, sub='π'), ' = γ')}?"
    assert format_latex_prose(sentence) == r"In a\_1, 5\% of $v_{\pi }(\text{a\_1}) = \gamma $?"


@settings(derandomize=True, deadline=None)
@given(NAMES)
def test_names_stay_text_in_html(name):
    for expression in Name(name), Term(Name(name), "teal"), Formula(Name(name)), Remark(name):
        equation = parse_html(render_equation(expression)).children[0]
        assert "".join(equation.node.itertext()) == name
        assert len(equation.select("*")) == (0 if isinstance(expression, Name) else 1)


@settings(derandomize=True, deadline=None)
@given(NAMES.filter(lambda name: not re.fullmatch(r"\d+", name)))
def test_names_stay_text_in_latex(name):
    symbol, expected = Symbol("V", Name(name)), rf"$V(\text{{{escape_text(name)}}})$"
    assert format_latex_equation(symbol) == format_latex_prose(Formula(symbol)) == expected
    assert format_latex_prose(Name(name)) == escape_text(name)

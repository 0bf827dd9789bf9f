from dataclasses import FrozenInstanceError

import pytest
from markupsafe import Markup

from sim.common.expressions import (
    Answer,
    Bold,
    Name,
    Number,
    Remark,
    Subscript,
    Symbol,
    Term,
    build_power,
    build_signed_sum,
    flatten_expression,
    format_plain_text,
    is_general_rule,
    join_expressions,
)


def test_sequences_templates_and_none_are_flattened():
    name, count = Name("A"), 1200
    expression = ["a", None, ("", iter([name])), t"({name}, {count:,}{None}{count})"]
    assert flatten_expression(expression) == ("a", name, "(", name, ", ", "1,200", "1200", ")")


def test_nodes_are_immutable_and_compare_by_type_and_value():
    term = Term([Symbol("V", Name("A"))], "teal", "s0")
    assert {term} == {Term((Symbol("V", [Name("A")]), None), "teal", "s0")}
    assert term != Term(term.content, "teal", "s1")
    assert len({Name("1"), Number("1"), Bold("1"), Answer("1"), "1"}) == 5
    with pytest.raises(FrozenInstanceError):
        term.color = "purple"


def test_markup_is_rejected():
    with pytest.raises(TypeError, match="cannot contain markup"):
        Term(("x", Markup("<sub>1</sub>")), "teal")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (Symbol("q", Name("A"), "a′", sub="π", sup="2"), "q_π^2(A, a′)"),
        (build_signed_sum([(-1, "2"), (1, "3"), (-0.5, build_power("γ", 2))]), "−2 + 3 − γ^2"),
        (build_power(Number("0.9"), 1), "0.9"),
        (join_expressions(" + ", ["a", Term(("b", "·c"), "teal")]), "a + b·c"),
    ],
)
def test_plain_text(expression, expected):
    assert format_plain_text(expression) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ((Symbol("V", "s"), " ← ", Term(Symbol("V", "s′"), "teal"), " + α δ"), True),
        (("max", Subscript("a"), Symbol("P", sub="ss′"), Remark("in every state")), True),
        (Term(Symbol("V", Name("s")), "teal"), False),
        (Answer(Number("∞")), False),
        (Symbol("v", "s", sub="3"), False),
        ("γ = 0.5", False),
        ("target − r", False),
        (Remark("after 3 steps"), False),
    ],
)
def test_general_rule_has_no_number_name_or_word(expression, expected):
    assert is_general_rule(expression) is expected

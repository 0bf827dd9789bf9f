import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.rendering import latex


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$a_b$", r"\$a\_b\$"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("^^5c 100% #1 & ~", r"\textasciicircum{}\textasciicircum{}5c 100\% \#1 \& \textasciitilde{}"),
        ("[1] a--b\n\nc", "{[}1{]} a-{}-b  c"),
        ("γ → 한국어", r"\ensuremath{\gamma} \ensuremath{\rightarrow} 한국어"),
    ],
)
def test_special_characters_are_escaped(text, expected):
    assert latex.escape_text(text) == expected
    assert latex.format_name(text) == rf"\text{{{expected}}}"


def test_math_symbols_become_commands():
    assert (
        latex.format_math("V(s)←α[r+γV(s′)]")
        == r"V(s)\leftarrow \alpha \lbrack r+\gamma V(s{}^{\prime})\rbrack "
    )
    assert (
        latex.format_math("ΣP̂·λ≈−∞ max Pub") == r"\sum \hat{P}\cdot \lambda \approx -\infty  \max  \text{Pub}"
    )


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("\\{}$%&#^_~ \ninputdef"))
def test_no_string_can_issue_a_command_or_unbalance_a_group(text):
    allowed_commands = r"\\(text[a-z]*|ensuremath|hat|[lr]brack|ast|max|min|log)(?![a-z])|\\[{}$&#_%^]"
    for source in (latex.escape_text(text), latex.format_math(text)):
        for command in sorted(latex.MATH_COMMANDS.values(), key=len, reverse=True):
            source = source.replace(command, "")
        remainder = re.sub(allowed_commands, "", source)
        assert not set(remainder) & set("\\$&#_%^~\n")
        assert remainder.count("{") == remainder.count("}")


def test_document_declares_the_characters_that_latex_may_lack():
    assert r"\allow" not in latex.format_document("plain")
    source = latex.format_document(latex.escape_text("한"))
    assert source.index(r"\allow{D55C}{한}") < source.index("\\begin{document}\n한\n\\end{document}")

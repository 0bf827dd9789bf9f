"""Expression trees as LaTeX. Colors, links and masks are dropped."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from sim.common.expressions import (
    Container,
    Expression,
    ExpressionNode,
    Formula,
    Name,
    Number,
    Remark,
    Subscript,
    Superscript,
    Symbol,
    flatten_expression,
    get_symbol_suffix,
    split_notation,
)
from sim.rendering.latex import escape_text, format_math, format_name

type _Leaf = str | ExpressionNode

_SPACED_OPERATOR = re.compile(r" *([=+−←≈,<>|·/]) *")  # LaTeX spaces these itself
_OPERATORS = {"argmax": r"\operatorname{argmax}", "{": r"\{", "}": r"\}"}
_BRACE = re.compile(r"([{}])")


def format_latex_equation(expression: Expression) -> str:
    """One line, for use outside math mode. Remarks are set as text, so that long ones can wrap."""
    runs: list[str] = []
    for is_remark, leaves in groupby(_iterate_leaves(expression), lambda leaf: isinstance(leaf, Remark)):
        if is_remark:
            runs += (format_latex_prose(remark).strip() for remark in leaves)
        elif math := _format_math_leaves(leaves).strip():
            runs.append(f"${math}$")
    return r"\quad ".join(filter(None, runs))


def format_latex_prose(expression: Expression) -> str:
    """Prose, for use outside math mode. Each `Formula` and `Symbol` in it is set as inline math."""
    return "".join(map(_format_prose_part, _merge_strings(flatten_expression(expression))))


def _format_prose_part(part: _Leaf) -> str:
    match part:
        case Name(text) | Number(text):
            return escape_text(text)
        case Formula() | Symbol():
            return f"${_format_math_leaves(_iterate_leaves(part))}$"
        case Subscript(content):
            return rf"\textsubscript{{{format_latex_prose(content)}}}"
        case Superscript(content):
            return rf"\textsuperscript{{{format_latex_prose(content)}}}"
        case Container(content):
            return format_latex_prose(content)
    return escape_text(str(part))


class _Variables(Container):
    """Notation whose Latin letters are all variables: a symbol's letter, or a string in a `Formula`."""

    __slots__ = ()


def _iterate_leaves(expression: Expression, in_formula: bool = False) -> Iterator[_Leaf]:
    """The parts of `expression`, with symbols expanded and styling containers replaced by their content."""
    for part in _merge_strings(flatten_expression(expression)):
        if isinstance(part, str):
            yield _Variables(part) if in_formula else part
        elif isinstance(part, Symbol):
            yield _Variables(part.letter)
            yield from _iterate_leaves(get_symbol_suffix(part), in_formula)
        elif isinstance(part, Subscript | Superscript):
            yield type(part)(_iterate_leaves(part.content, in_formula))
        elif isinstance(part, Container) and not isinstance(part, Remark):
            yield from _iterate_leaves(part.content, in_formula or isinstance(part, Formula))
        else:
            yield part


def _merge_strings(parts: Iterable[_Leaf]) -> Iterator[_Leaf]:
    """Concatenate adjacent strings and numbers, since spacing depends on the neighboring characters."""
    texts = (part.text if isinstance(part, Number) else part for part in parts)
    for is_string, group in groupby(texts, lambda part: isinstance(part, str)):
        run = list(group)
        yield from ["".join(map(str, run))] if is_string else run


def _format_math_leaves(leaves: Iterable[_Leaf]) -> str:
    output: list[str] = []
    used_scripts: set[type] = set()  # on the latest base; LaTeX rejects a double subscript or superscript
    for leaf in leaves:
        if isinstance(leaf, Subscript | Superscript):
            empty_base = "{}" if type(leaf) in used_scripts else ""
            operator = "_" if isinstance(leaf, Subscript) else "^"
            output.append(f"{empty_base}{operator}{{{_format_math_leaves(leaf.content)}}}")
            used_scripts.add(type(leaf))
        else:
            output.append(_format_math_leaf(leaf))
            used_scripts = {Superscript} if output[-1].rstrip().endswith(r"^{\prime}") else set()
    return "".join(output)


def _format_math_leaf(leaf: _Leaf) -> str:
    match leaf:
        case Name(text):
            return text if text.isascii() and text.isdecimal() else format_name(text)
        case _Variables(content):
            return format_math("".join(map(str, content)))
        case Container(content):
            return rf"\text{{{format_latex_prose(content)}}}"
    runs = split_notation(_SPACED_OPERATOR.sub(r"\1", str(leaf)))
    return "".join(format_name(run) if is_prose else _format_symbols(run) for run, is_prose in runs)


def _format_symbols(symbols: str) -> str:
    runs = _BRACE.split(symbols.replace("ss", "s s"))
    return "".join(_OPERATORS.get(run) or format_math(run) for run in runs)

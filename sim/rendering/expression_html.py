"""Expression trees as HTML. `markup` calls this for every node in its content."""

import re

from markupsafe import escape

from sim.common.cache.text import TextCache
from sim.common.expressions import (
    Answer,
    Bold,
    Container,
    FlatExpression,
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

_TAGS: dict[type, tuple[str, str]] = {
    Subscript: ("<sub>", "</sub>"),
    Superscript: ("<sup>", "</sup>"),
    Bold: ("<b>", "</b>"),
    Remark: ('<span class="annotation">', "</span>"),
    Formula: ('<span class="math">', "</span>"),
    Answer: ('<span class="answer">', "</span>"),
    Maximum: ('<span class="argmax">', "</span>"),
}
_VARIABLE = re.compile("([A-Za-z]\u0302?)")

# `markupsafe.escape` for plain text, as a plain string
escape_html = TextCache[str](lambda text: str(escape(str(text)))).__getitem__


def append_expression_html(parts: FlatExpression, output: list[str], in_formula: bool = False) -> int:
    """Append the HTML of `parts` to `output`, and return the number of visible characters."""
    length = 0
    for part in parts:
        if type(part) is str:
            output.append(_italicize_variables(part) if in_formula else escape_html(part))
            length += len(part)
        elif type(part) is Name or type(part) is Number:
            output.append(escape_html(part.text))
            length += len(part.text)
        elif isinstance(part, Container):
            opening_tag, closing_tag = _get_tags(part)
            output.append(opening_tag)
            length += append_expression_html(part.content, output, in_formula or type(part) is Formula)
            output.append(closing_tag)
        elif isinstance(part, Symbol):
            length += _append_symbol(part, output, in_formula)
    return length


def _get_tags(node: Container) -> tuple[str, str]:
    if type(node) is Term:
        link = f' data-link="{node.link}"' if node.link else ""
        return f'<b class="color-{node.color}{" answer" if node.answer else ""}"{link}>', "</b>"
    if type(node) is Linked:
        return f'<span data-link="{node.link}"{' class="answer"' if node.answer else ""}>', "</span>"
    return _TAGS[type(node)]


def _append_symbol(symbol: Symbol, output: list[str], in_formula: bool) -> int:
    output.append(f"<i>{escape_html(symbol.letter)}</i>")
    length = len(symbol.letter)
    if symbol.sub or symbol.sup:
        for tag, script in ("sub", symbol.sub), ("sup", symbol.sup):
            if script:
                output.append(f"<{tag}>")
                length += append_expression_html(script, output, in_formula)
                output.append(f"</{tag}>")
    return length + append_expression_html(symbol.arguments, output, in_formula)


def _italicize_variables(notation: str) -> str:
    runs = _VARIABLE.split(notation)
    return "".join([f"<i>{run}</i>" if index % 2 else escape_html(run) for index, run in enumerate(runs)])

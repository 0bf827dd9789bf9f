"""Short tables that never scroll: like an equation, each scales down to fit its card."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from markupsafe import Markup

from sim.common.expressions import Expression, format_plain_text
from sim.rendering.cards import render_table, render_table_row
from sim.rendering.expression_html import escape_html
from sim.rendering.graph.text import measure_text
from sim.rendering.markup import AttributeValue, Content, render_element

_CELL_PADDING_EM = 0.8

type Cell = Expression | MarkupCell


class MarkupCell(NamedTuple):
    """A cell that an expression cannot represent."""

    markup: Markup
    text: str  # what `markup` displays, which decides its width


class FittedRow(NamedTuple):
    markup: Markup
    widths: list[float]  # [cell], in em


def create_span_cell(text: str, **attributes: AttributeValue) -> MarkupCell:
    return MarkupCell(render_element("span", text, **attributes), text)


def create_answer_cell(text: str) -> MarkupCell:
    """The equivalent of `Answer(text)`. It is faster, and most cells of every frame are answers."""
    return MarkupCell(Markup(f'<span class="answer">{escape_html(text)}</span>'), text)


def create_fitted_row(*cells: Cell, **attributes: AttributeValue) -> FittedRow:
    return FittedRow(
        render_table_row(*map(_get_content, cells), **attributes), list(map(_measure_cell, cells))
    )


def render_fitted_table(
    header: Sequence[Cell], rows: Sequence[FittedRow], max_font_size: float = 1, css_class: str = ""
) -> Markup:
    """`max_font_size` is in em."""
    columns = zip_longest(map(_measure_cell, header), *(row.widths for row in rows), fillvalue=0.0)
    width = sum(max(column) + _CELL_PADDING_EM for column in columns)
    style = f"--max-font-size:{max_font_size}em;--width:{width:.0f};--row-count:{len(rows) + 1}"
    headings, row_markup = list(map(_get_content, header)), [row.markup for row in rows]
    return render_table(headings, row_markup, class_=f"fit-table {css_class}", style=style)


def _get_content(cell: Cell) -> Content:
    return cell.markup if isinstance(cell, MarkupCell) else cell


def _measure_cell(cell: Cell) -> float:
    if type(cell) is str:
        return measure_text(cell, 1)
    return measure_text(cell.text if isinstance(cell, MarkupCell) else format_plain_text(cell), 1)

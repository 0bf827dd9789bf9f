"""Matrices and vectors in brackets, labeled with states and linked to the graph."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.cache.text import TextCache
from sim.common.expressions import MINUS
from sim.mdp import Model
from sim.rendering.expression_html import escape_html
from sim.rendering.markup import (
    AttributeValue,
    Content,
    format_attributes,
    join_lines,
    join_markup,
    render_element,
)
from sim.rendering.numbers import format_compact, format_fixed

type IndexWindow = Sequence[int | None]  # the state indices to show; None marks an elided range
type Attributes = Mapping[str, AttributeValue]

# As in matrix.css
_LINE_HEIGHT_EM, _CHARACTER_WIDTH_EM, _PADDING_EM, _BRACKET_WIDTH_EM = 1.5, 0.52, 0.75, 0.35
_LABEL_FONT_SIZE_EM = 0.85
_MAX_LABEL_LENGTH = 8  # a longer label is clipped, and gets a tooltip


class MatrixCell(NamedTuple):
    text: str
    link: str | None = None  # s3, or "r7 r8"
    color: str | None = None
    muted: bool = False
    answer: bool = False
    click_attributes: Attributes | None = None  # from `create_click_attributes`; they make the cell a button


class MatrixBlock(NamedTuple):
    """A rendered matrix and its size in em, for `render_matrix_equation`."""

    markup: Markup
    width: float
    height: float


_EMPTY_CELL = MatrixCell("")


def compute_index_window(count: int, focus_index: int = 0, max_size: int = 9) -> IndexWindow:
    """All `count` indices if they fit in `max_size` lines, or else those around `focus_index`."""
    if count <= max_size:
        return tuple(range(count))
    start = focus_index - (max_size - 2) // 2
    if start <= 1:
        return (*range(max_size - 1), None)
    if start + max_size - 1 >= count:
        return (None, *range(count - max_size + 1, count))
    return (None, *range(start, start + max_size - 2), None)


def render_matrix_equation(*parts: MatrixBlock | str, max_font_size: float = 1.35) -> Markup:
    """Blocks and the operators between them on one line, as large as the rest of the card allows."""
    blocks = [part if isinstance(part, MatrixBlock) else _build_operator(part) for part in parts]
    width, height = sum(block.width for block in blocks), max(block.height for block in blocks)
    style = f"--width:{width:.1f};--height:{height:.1f};--max-font-size:{max_font_size}em"
    line = render_element("div", join_lines(block.markup for block in blocks), style=style)
    return render_element("div", line, class_="matrices")


def build_matrix(
    rows: IndexWindow,
    columns: IndexWindow,
    get_cell: Callable[[int, int], MatrixCell],
    *,
    title: Content = None,
    row_names: Sequence[str] | None = None,
    column_names: Sequence[str] | None = None,
    get_row_sum: Callable[[int], MatrixCell] | None = None,
    row_sum_label: str = "sum",
    min_characters: int = 0,
) -> MatrixBlock:
    """A matrix with its `title` underneath.

    Columns are at least `min_characters` wide. Set it if the numbers change, so that the layout is stable.
    """
    cells = [
        [
            _create_ellipsis(row, column) if row is None or column is None else get_cell(row, column)
            for column in columns
        ]
        for row in rows
    ]
    column_labels = [_create_label(column_names, column) for column in columns]
    row_labels = [_create_label(row_names, row) for row in rows]
    row_sums = [get_row_sum(row) if get_row_sum and row is not None else _EMPTY_CELL for row in rows]
    sum_label = MatrixCell(row_sum_label) if get_row_sum else _EMPTY_CELL
    max_length = max(min_characters, *(len(cell.text) for row_cells in cells for cell in row_cells))
    entry_width = max_length * _CHARACTER_WIDTH_EM + _PADDING_EM
    widths = [
        _measure_labels(row_labels) if row_names else 0,
        _BRACKET_WIDTH_EM,
        *(max(entry_width, _measure_labels([label])) for label in column_labels),
        _BRACKET_WIDTH_EM,
        _measure_labels([sum_label, *row_sums]) if get_row_sum else 0,
    ]
    title_row, column_widths = len(rows) + 2, " ".join(f"{width:.2f}em" for width in widths)
    caption = join_markup(title)
    html_lines = [
        f'<div class="matrix" data-matrix="" style="grid-template-columns:{column_widths}">',
        _render_row(_EMPTY_CELL, column_labels, sum_label, "name"),
        *(_render_row(*parts, "entry") for parts in zip(row_labels, cells, row_sums, strict=True)),
        f'<span class="brackets" style="grid-area:2/2/{title_row}/-2"></span>'
        f'<span class="matrix-title" style="grid-area:{title_row}/2/auto/-2">{caption}</span></div>',
    ]
    return MatrixBlock(Markup("\n".join(html_lines)), sum(widths), title_row * _LINE_HEIGHT_EM)


def build_vector(
    rows: IndexWindow,
    get_cell: Callable[[int], MatrixCell],
    *,
    title: Content = None,
    row_names: Sequence[str] | None = None,
    min_characters: int = 0,
) -> MatrixBlock:
    return build_matrix(
        rows,
        (0,),
        lambda row, _: get_cell(row),
        title=title,
        row_names=row_names,
        min_characters=min_characters,
    )


def build_state_vector(
    values: FloatArray,
    rows: IndexWindow,
    *,
    title: Content = None,
    row_names: Sequence[str] | None = None,
    decimal_digits: int | None = 2,
    answer: bool = False,
    get_click_attributes: Callable[[int], Attributes] | None = None,
    colors: Mapping[int, str] | None = None,
) -> MatrixBlock:
    """A number for each state, linked to it. If `decimal_digits` is None they have no trailing zeros."""

    def create_cell(state: int) -> MatrixCell:
        value = float(values[state])
        text = format_compact(value) if decimal_digits is None else format_fixed(value, decimal_digits)
        click_attributes = get_click_attributes(state) if get_click_attributes else None
        return MatrixCell(text, f"s{state}", (colors or {}).get(state), False, answer, click_attributes)

    min_characters = 0 if decimal_digits is None else decimal_digits + 4
    return build_vector(rows, create_cell, title=title, row_names=row_names, min_characters=min_characters)


def build_transition_matrix(
    model: Model,
    action_probabilities: FloatArray,
    window: IndexWindow,
    *,
    title: Content = None,
    show_row_names: bool = True,
    show_row_sums: bool = False,
    absorbing: bool = False,
    answer: bool = False,
    get_click_attributes: Callable[[int, int], Attributes | None] | None = None,
    colors: Mapping[tuple[int, int], str] | None = None,
    min_characters: int = 0,
) -> MatrixBlock:
    """P^π, each cell linked to its transitions. A terminal row is 0, or a self-loop if `absorbing`."""
    successors = {
        state: compute_successors(model, action_probabilities, state) for state in window if state is not None
    }
    if absorbing:
        successors |= {state: {state: (1.0, f"s{state}")} for state in successors if model.terminal[state]}

    def create_cell(state: int, next_state: int) -> MatrixCell:
        if next_state not in successors[state]:
            return MatrixCell("0", muted=True)
        probability, link = successors[state][next_state]
        color = (colors or {}).get((state, next_state))
        click_attributes = get_click_attributes(state, next_state) if get_click_attributes else None
        return MatrixCell(
            format_probability(probability), link, color, not probability, answer, click_attributes
        )

    def create_row_sum(state: int) -> MatrixCell:
        row_sum = sum(probability for probability, _ in successors[state].values())
        return MatrixCell(format_probability(row_sum), f"s{state}")

    return build_matrix(
        window,
        window,
        create_cell,
        title=title,
        row_names=model.states if show_row_names else None,
        column_names=model.states,
        get_row_sum=create_row_sum if show_row_sums else None,
        min_characters=min_characters,
    )


def compute_successors(
    model: Model, action_probabilities: FloatArray, state: int
) -> dict[int, tuple[float, str]]:
    """A row of P^π as {next state: (probability, the link to its transitions)}."""
    successors: dict[int, tuple[float, str]] = {}
    for state_action in model.get_state_actions(state):
        action_probability = float(action_probabilities[state_action])
        for transition in model.get_transitions(state_action):
            next_state = int(model.next_state_indices[transition])
            probability, link = successors.get(next_state, (0.0, ""))
            probability += action_probability * float(model.probabilities[transition])
            successors[next_state] = probability, f"{link} r{transition}".lstrip()
    return successors


def format_probability(probability: float) -> str:
    """Up to three decimals. A probability strictly between 0 and 1 is never rounded to either."""
    if 0 < probability < 0.0005:
        return f"{probability:.0e}".replace("e-0", "e-").replace("-", MINUS)
    if 0.9995 <= probability < 1 - 1e-9:
        return ">.999"
    return format_fixed(probability, 3).rstrip("0").rstrip(".")


def _create_ellipsis(row: int | None, column: int | None) -> MatrixCell:
    return MatrixCell("⋯" if row is not None else "⋮" if column is not None else "⋱", muted=True)


def _create_label(names: Sequence[str] | None, state: int | None) -> MatrixCell:
    return _EMPTY_CELL if names is None or state is None else MatrixCell(names[state], f"s{state}")


def _measure_labels(labels: Sequence[MatrixCell]) -> float:
    length = min(max(len(label.text) for label in labels), _MAX_LABEL_LENGTH)
    return _LABEL_FONT_SIZE_EM * (length * _CHARACTER_WIDTH_EM + _PADDING_EM)


def _build_operator(operator: str) -> MatrixBlock:
    width = len(operator) * 0.6 + 0.7
    markup = render_element("span", operator, class_="operator", style=f"width:{width:.1f}em")
    return MatrixBlock(markup, width, _LINE_HEIGHT_EM)


def _render_row(label: MatrixCell, cells: Sequence[MatrixCell], row_sum: MatrixCell, css_class: str) -> str:
    """The empty spans fill the grid columns of the brackets."""
    entries = "".join([_render_cell(cell, css_class) for cell in cells])
    prefix, suffix = _render_cell(label, "name row-label"), _render_cell(row_sum, "name")
    return f"{prefix}<span></span>{entries}<span></span>{suffix}"


def _render_cell(cell: MatrixCell, css_class: str) -> str:
    click_html = format_attributes(cell.click_attributes) if cell.click_attributes else ""
    return _CELLS[css_class, *cell[:-1], click_html]


def _format_cell(key: tuple[str, str, str | None, str | None, bool, bool, str]) -> str:
    css_class, text, link, color, muted, answer, click_html = key
    classes = css_class + (f" color-{color}" if color else "") + " dimmed" * muted + " answer" * answer
    tooltip = text if len(text) > _MAX_LABEL_LENGTH else None
    attributes = format_attributes(
        {"class_": classes, "data_entry": css_class == "entry", "data_link": link, "title": tooltip}
    )
    if click_html:
        attributes += f' role="button" tabindex="0" {click_html}'
    return f"<span {attributes}>{escape_html(text)}</span>"


_CELLS = TextCache(_format_cell)

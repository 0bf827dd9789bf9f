"""A run's updates near the cursor: their errors as bars, and a table. A click on one goes to its step."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from markupsafe import Markup

from sim.lessons.shared.prediction.curves import compute_clipped_range
from sim.prediction import LearningHistory, UpdateRecord
from sim.rendering.cards import Hint, render_card
from sim.rendering.charts import Chart, Range
from sim.rendering.controls import create_click_attributes
from sim.rendering.fitted_table import FittedRow, create_answer_cell, create_fitted_row, render_fitted_table
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import annotate_html, find_annotations, join_markup, render_element
from sim.rendering.numbers import add_plus_sign, format_compact, format_fixed

BAR_COUNT = 12
WINDOW_STRIDE = 4  # the window moves this many bars at once, so that most steps leave the bars in position
MAX_BAR_LABEL_WIDTH = 32
MAX_FULL_SIZE_LABEL_LENGTH = 3
LONG_LABEL_SIZE_EM = 0.8
ROW_COUNT = 4
MAX_CELL_WIDTH = 66
_TABLE_HEADER = ("s", "a", "r", "s′", "target", "δ", "V before", "V after")
_BAR_PLACEHOLDER = Markup("<bar>")


class _Window(NamedTuple):
    chart: Chart
    has_long_labels: bool  # at full size they would touch, so all of them are smaller
    columns: Sequence[Markup] = ()


@dataclass(frozen=True, eq=False)
class ErrorBars:
    history: LearningHistory

    @cached_property
    def get_window(self) -> Callable[[int], _Window]:
        """The window that starts at an update index, cached for the latest indices."""
        return lru_cache(2)(partial(_render_window, self.history))


def render_error_card(bars: ErrorBars, step: int) -> Markup:
    history = bars.history
    update_count = history.count_updates(step)
    first_index = max(math.ceil((update_count - BAR_COUNT) / WINDOW_STRIDE) * WINDOW_STRIDE, 0)
    window = bars.get_window(first_index)
    latest_column = _render_column(history, window, update_count - 1, "purple") if update_count else None
    earlier_columns = window.columns[: max(update_count - 1 - first_index, 0)]
    if history.method.requires_returns:
        title, accessible_name = "MC error per visit", "MC errors"
    else:
        title, accessible_name = "TD error per tuple", "TD errors"
    drawing = window.chart.render(accessible_name, earlier_columns, latest_column)
    return render_card(title, Hint("", "click a bar to go there", "click"), drawing)


def render_update_table_card(history: LearningHistory, step: int) -> Markup:
    indices = range(history.count_updates(step))[-ROW_COUNT:]
    rows = [_create_update_row(history.get_update(index), step) for index in indices]
    title = "MC updates" if history.method.requires_returns else "TD updates"
    hint = Hint("", "click a row to go there", "click")
    return render_card(title, hint, render_fitted_table(_TABLE_HEADER, rows), weight=1.15)


def _render_window(history: LearningHistory, first_index: int) -> _Window:
    errors = history.errors[first_index : first_index + BAR_COUNT]
    chart = Chart(
        (first_index - 0.5, first_index + BAR_COUNT - 0.5),
        compute_clipped_range(0, errors),
        x_ticks=(),
        max_y_tick_count=3,
        figure_axis_titles=("updated state", "target − V"),
    )
    states = history.states[first_index : first_index + BAR_COUNT].tolist()
    names = [history.data.states[state] for state in states]
    window = _Window(chart, any(len(name) > MAX_FULL_SIZE_LABEL_LENGTH for name in names))
    columns = [
        _render_column(history, window, index, "negative" if error < 0 else "positive")
        for index, error in enumerate(errors.tolist(), first_index)
    ]
    return window._replace(columns=columns)


def _render_column(history: LearningHistory, window: _Window, index: int, color: str) -> Markup:
    chart, offsets, time_step = window.chart, history.data.episode_offsets, history.time_steps[index]
    has_separator = bool(
        index > chart.x_range[0] + 1 and offsets[offsets.searchsorted(time_step)] == time_step
    )
    name, step = history.data.states[history.states[index]], int(history.steps[index])
    label = truncate_text(name, MAX_BAR_LABEL_WIDTH)
    prefix, suffix = _render_column_affixes(
        chart.x_range, index, step, label, window.has_long_labels, has_separator
    )
    error = float(history.errors[index])
    bar = chart.render_bar(index, error, color, 0.66, name="error", category=f"{name}, tuple {step:,}")
    return join_markup(prefix, bar, suffix)


@lru_cache(maxsize=1024)
def _render_column_affixes(
    x_range: Range, index: int, step: int, label: str, is_label_small: bool, has_separator: bool
) -> tuple[Markup, Markup]:
    """A column's markup before and after its bar. It is cached, since no slider changes it."""
    chart = Chart(x_range, (0, 1), (), ())
    x_label = chart.render_x_label(index, label)
    if is_label_small:
        x_label = render_element("g", x_label, style=f"font-size:{LONG_LABEL_SIZE_EM}em")
    column = chart.render_column(
        index,
        render_element("g", _BAR_PLACEHOLDER, class_="answer"),
        chart.render_vertical_rule(index - 0.5) if has_separator else None,
        x_label,
        data_link=f"u{index}",
        **create_click_attributes(step=step),
    )
    prefix, _, suffix = column.partition(_BAR_PLACEHOLDER)
    return Markup(prefix), annotate_html(suffix, find_annotations(column, object))


def _create_update_row(update: UpdateRecord, step: int) -> FittedRow:
    state, action, reward, next_state = update.history.data.get_transition(update.transition_index)
    return create_fitted_row(
        truncate_text(state, MAX_CELL_WIDTH),
        truncate_text(action or "–", MAX_CELL_WIDTH),
        format_compact(reward),
        truncate_text(next_state, MAX_CELL_WIDTH),
        create_answer_cell(format_fixed(update.target)),
        create_answer_cell(add_plus_sign(format_fixed(update.error))),
        format_fixed(update.value_before),
        create_answer_cell(format_fixed(update.value_after)),
        class_="current" if update.step == step else None,
        data_link=f"u{update.index} r{update.transition_index}",
        **create_click_attributes(step=update.step),
    )

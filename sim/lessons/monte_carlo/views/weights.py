"""The weight of the initial value and of each return in the followed state's estimate."""

from typing import NamedTuple

from markupsafe import Markup

from sim.lessons.monte_carlo.result import MonteCarloResult, create_view
from sim.lessons.monte_carlo.updates import find_state_updates
from sim.lessons.shared.prediction.runs import MethodRun
from sim.prediction.return_weights import compute_return_weights
from sim.rendering.cards import Hint, render_card
from sim.rendering.charts import Chart
from sim.rendering.controls import create_click_attributes
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import format_compact, format_fixed

MAX_RETURN_BARS = 8


class _Bar(NamedTuple):
    weight: float
    label: str
    series_name: str
    color: str = "muted"
    step: int | None = None  # where a click goes


def render_cards(result: MonteCarloResult, step: int) -> Content:
    return [_render_card(run, result.followed_state, step) for run in result.runs]


def _render_card(run: MethodRun, state: int, step: int) -> Markup:
    bars = _list_bars(run, state, step)
    y_max = 1.35 * max(bar.weight for bar in bars)
    x_range = -0.5, max(len(bars), 6) - 0.5
    chart = Chart(x_range, (0, y_max), x_ticks=(), y_ticks=[(0, "")], figure_axis_titles=("return", "weight"))
    columns = []
    for x, bar in enumerate(bars):
        marks = (
            chart.render_bar(x, bar.weight, bar.color, 0.66, name=bar.series_name, category=bar.label),
            chart.render_label(x, bar.weight + 0.14 * y_max, _format_percentage(bar.weight), bar.color),
            chart.render_x_label(x, bar.label),
        )
        attributes = create_click_attributes(step=bar.step) if bar.step else {}
        columns.append(chart.render_column(x, render_element("g", marks, class_="answer"), **attributes))
    title = f"Weights in V({truncate_text(run.episodes.states[state], 120)})"
    hint = Hint("each return, oldest first", "click a state")
    return render_card(title, hint, chart.render("The weight of each return", columns), color=run.color)


def _list_bars(run: MethodRun, state: int, step: int) -> list[_Bar]:
    """The initial value, then the returns. Above `MAX_RETURN_BARS`, the oldest are merged into one bar."""
    history, indices = run.history, find_state_updates(run.history, state, step)
    weights = compute_return_weights(history.step_sizes[indices])
    merged_count = len(indices) - MAX_RETURN_BARS + 1 if len(indices) > MAX_RETURN_BARS else 0
    bars = [_Bar(weights[0], f"V₀ = {format_compact(float(history.initial_values[state]))}", "initial value")]
    if merged_count:
        bars.append(_Bar(weights[1 : merged_count + 1].sum(), f"{merged_count:,} more", "older returns"))
    for weight, index in zip(weights[merged_count + 1 :], indices[merged_count:], strict=True):
        label = format_fixed(float(history.targets[index]), 1)
        bars.append(_Bar(weight, label, "return", run.color, int(history.steps[index])))
    return bars


def _format_percentage(fraction: float) -> str:
    return "<0.1%" if 0 < fraction < 0.001 else f"{format_compact(round(100 * float(fraction), 1))}%"


VIEW = create_view("weights", "Weights", render_cards)

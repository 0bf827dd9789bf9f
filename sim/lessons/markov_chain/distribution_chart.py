"""The bar chart of a distribution over states."""

import math

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.lessons.markov_chain.selection import Selection, create_state_attributes
from sim.rendering.charts import Chart
from sim.rendering.markup import render_element
from sim.rendering.numbers import format_fixed

MAX_BARS = 25
MAX_LABELS = 10
AXIS_CHARACTERS = 55  # how many fit along the x axis


def render_distribution_chart(
    selection: Selection,
    distribution: FloatArray,
    max_probability: float,
    *,
    long_run_distribution: FloatArray | None = None,
    states: IntArray | None = None,
) -> Markup:
    """A bar for each of the most probable `states` (default: all), and a dot for its long-run probability."""
    model = selection.model
    states = np.arange(len(distribution)) if states is None else states
    bar_states = np.sort(states[np.argsort(-distribution[states], kind="stable")[:MAX_BARS]]).tolist()
    bar_count = len(bar_states)
    margin = 0.5 + max(5 - bar_count, 0) / 2  # limits the width of a few bars
    chart = Chart(
        (-margin, bar_count - 1 + margin),
        (0, 1.14 * max_probability),
        x_ticks=(),
        max_y_tick_count=3,
        figure_axis_titles=("state", "probability"),
    )
    label_interval = math.ceil(bar_count / MAX_LABELS)
    has_value_labels, max_name_length = label_interval == 1, AXIS_CHARACTERS * label_interval // bar_count
    columns = []
    for x, state in enumerate(bar_states):
        probability, name = float(distribution[state]), model.states[state]
        color = "teal" if state == selection.state else "positive"
        marks = [chart.render_bar(x, probability, color, 0.7, name="probability", category=name)]
        if long_run_distribution is not None:
            point = x + 0.42 * has_value_labels, float(long_run_distribution[state])
            marks.append(chart.render_point(*point, "neutral", name="long-run average"))
        if has_value_labels:
            marks.append(
                chart.render_label(x, probability + 0.07 * max_probability, format_fixed(probability, 3))
            )
        column = chart.render_column(
            x,
            render_element("title", name),
            render_element("g", marks, class_="answer"),
            None if x % label_interval else chart.render_x_label(x, name[:max_name_length]),
            data_link=f"s{state}",
            **create_state_attributes(model, state),
        )
        columns.append(column)
    return chart.render("The chance of each state", columns)

"""The eligibility traces of TD(λ), as bars and as captions on the episode strip."""

import numpy as np
from markupsafe import Markup

from sim.common.expressions import Term
from sim.lessons.shared.prediction.panels.td_lambda import get_traces
from sim.lessons.shared.prediction.runs import MethodRun
from sim.rendering.cards import render_card
from sim.rendering.charts import Chart
from sim.rendering.graph.text import truncate_text
from sim.rendering.numbers import format_compact, format_fixed

MAX_BARS = 9


def render_trace_card(run: MethodRun, step: int) -> Markup:
    """The largest traces, in state order."""
    traces, names = get_traces(run, step), run.episodes.states
    nonterminal_states = np.flatnonzero(~run.episodes.terminal)
    ranked_states = nonterminal_states[np.argsort(-traces[nonterminal_states], kind="stable")]
    states = sorted(ranked_states[:MAX_BARS].tolist())
    y_max = 1.3 * max(float(np.ceil(traces.max())), 1)
    chart = Chart(
        (-0.5, len(states) - 0.5),
        (0, y_max),
        x_ticks=(),
        max_y_tick_count=2,
        figure_axis_titles=("state", "e(s)"),
    )
    columns = [
        chart.render_column(
            x,
            chart.render_bar(x, trace, "amber", 0.6, name="e(s)", category=names[state]),
            chart.render_label(x, trace + 0.13 * y_max, format_fixed(trace) if trace else "", "amber"),
            chart.render_x_label(x, truncate_text(names[state], 38)),
            data_link=f"s{state}",
        )
        for x, (state, trace) in enumerate(zip(states, traces[states].tolist(), strict=True))
    ]
    hint = f"e(s) fades by γλ = {format_compact(_get_decay(run))}"
    return render_card("Eligibility traces", hint, chart.render("Eligibility traces", columns))


def build_trace_caption(run: MethodRun, step: int, time_step: int) -> Term | None:
    """What the visit at `time_step` contributes to its state's trace at `step`."""
    if time_step >= step:
        return None
    return Term(format_fixed(_get_decay(run) ** (step - 1 - time_step)), "amber")


def _get_decay(run: MethodRun) -> float:
    return run.history.gamma * run.history.config.lam

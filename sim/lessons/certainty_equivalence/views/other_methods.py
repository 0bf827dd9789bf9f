"""The estimated model beside a table of other methods' estimates from the same time steps."""

import numpy as np
from markupsafe import Markup

from sim.common.expressions import Answer, Bold
from sim.lessons.certainty_equivalence.estimate import ESTIMATE_COLOR, ModelEstimate
from sim.lessons.certainty_equivalence.layout import render_layout
from sim.lessons.certainty_equivalence.presets import ROVER_DATASET
from sim.lessons.certainty_equivalence.result import (
    CertaintyEquivalenceResult,
    compute_result,
    create_timeline,
    iterate_rows,
)
from sim.prediction import Method
from sim.rendering.cards import render_answer, render_card, render_note
from sim.rendering.fitted_table import (
    Cell,
    create_answer_cell,
    create_fitted_row,
    create_span_cell,
    render_fitted_table,
)
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor, View

PAGE_SIZE = 8
MAX_NAME_WIDTH = 120
MC_COLOR, TD_COLOR = "crimson", "teal"


def render_frame(result: CertaintyEquivalenceResult, cursor: Cursor) -> Content:
    return render_layout(result, cursor.step, _render_method_card)


def _render_method_card(
    result: CertaintyEquivalenceResult, estimate: ModelEstimate, explained_state: int
) -> Markup:
    """The page of the table that contains `explained_state`."""
    problem, histories, step = result.problem, result.histories, estimate.step
    true_values, states = problem.true_values, np.flatnonzero(~problem.episodes.terminal)
    start = int(states.searchsorted(explained_state)) // PAGE_SIZE * PAGE_SIZE
    columns = [(history.compute_values(step), history.count_visits(step)) for history in histories]
    rows = [
        create_fitted_row(
            truncate_text(problem.episodes.states[state], MAX_NAME_WIDTH),
            *(_create_value_cell(values[state], visit_counts[state]) for values, visit_counts in columns),
            *([] if true_values is None else [create_answer_cell(format_fixed(true_values[state]))]),
            class_="current" if state == explained_state else None,
            data_link=f"s{state}",
        )
        for state in states[start : start + PAGE_SIZE].tolist()
    ]
    header: list[Cell] = ["s", *(_create_heading(history.method) for history in histories)]
    if true_values is not None:
        header.append("True")
        if np.isfinite(true_values).all():
            errors = [history.compute_rms_errors(true_values, [step])[0] for history in histories]
            cells = [Answer(Bold(format_fixed(error))) for error in errors]
            rows.append(create_fitted_row(Bold("RMS error"), *cells, ""))
    is_rover = problem.parameters.source_parameters.dataset == ROVER_DATASET
    erratum = _render_rover_erratum() if is_rover and step == problem.time_step_count else None
    table = render_fitted_table(header, rows, max_font_size=1.5)
    return render_card("The same tuples, three methods", "italic: no data yet", table, erratum)


def _create_heading(method: Method) -> Cell:
    if method.refits_model:
        label, color = "Cert. equiv.", ESTIMATE_COLOR
    else:
        label, color = method.label, MC_COLOR if method.requires_returns else TD_COLOR
    return create_span_cell(label, class_=f"color-{color}")


def _create_value_cell(value: float, visit_count: int) -> Cell:
    return create_span_cell(format_fixed(value), class_="answer" if visit_count else "answer no-data")


def _render_rover_erratum() -> Markup:
    values = render_answer(render_element("b", "1, γ/(2 − γ), γ²/(2 − γ)", class_=f"color-{ESTIMATE_COLOR}"))
    returns = render_answer(render_element("b", "1, γ², γ³", class_=f"color-{MC_COLOR}"))
    return render_note(
        t"V(s1), V(s2), V(s3) = {values}; the returns are {returns}. "
        t"CS234’s 2025 slides (p.\xa060) misprint the first as 0 and the returns as 1, γ, γ²."
    )


VIEW = View(
    compute_result,
    render_frame,
    create_timeline,
    iterate_rows=iterate_rows,
    key="methods",
    label="Other methods",
)

"""The table of each method's current estimates, and of the two errors that the limits minimize."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.expressions import Answer, Bold, Name, Symbol
from sim.lessons.batch.passes import BatchRun
from sim.lessons.batch.value_chart import CERTAINTY_EQUIVALENCE_COLOR, MAX_NAME_WIDTH
from sim.prediction import compute_fit_errors
from sim.rendering.cards import render_card
from sim.rendering.fitted_table import (
    Cell,
    create_answer_cell,
    create_fitted_row,
    create_span_cell,
    render_fitted_table,
)
from sim.rendering.graph.text import truncate_text
from sim.rendering.numbers import format_fixed

_ERROR_DESCRIPTIONS = {  # in the order of `FitErrors`
    "Error on the returns": "The mean of (G − V(s))² over the visits. Batch MC makes it least.",
    "Bellman error": "The mean of (r̂ + γ Σ P̂ V(s′) − V(s))² in the estimated model. Batch TD makes it 0.",
}
_UNDEFINED_ERROR = "–"


def render_fit_card(
    runs: Sequence[BatchRun],
    step: int,
    states: Sequence[int],
    certainty_equivalence_values: FloatArray,
    true_values: FloatArray | None,
) -> Markup:
    """Step 0 hides `certainty_equivalence_values`, so that a lecturer can ask for a prediction."""
    problem, columns = runs[0].limit.problem, [run.values[step] for run in runs]
    if step:
        columns.append(certainty_equivalence_values)
    hidden_cells = [] if step else ["?"]
    rows = [
        create_fitted_row(
            Symbol("V", Name(truncate_text(problem.episodes.states[state], MAX_NAME_WIDTH))),
            *(create_answer_cell(format_fixed(values[state])) for values in columns),
            *hidden_cells,
            *([] if true_values is None else [_build_true_value(true_values[state])]),
            data_link=f"s{state}",
        )
        for state in states
    ]
    fit_errors = compute_fit_errors(problem.episodes, problem.gamma, np.array(columns))
    empty_cells = [] if true_values is None else [""]
    for (label, description), errors in zip(_ERROR_DESCRIPTIONS.items(), fit_errors, strict=True):
        cells = _build_error_cells(errors, marks_minimum=step > 0)
        rows.append(create_fitted_row(label, *cells, *hidden_cells, *empty_cells, title=description))

    headings = [(run.limit.style.label, run.limit.style.color) for run in runs]
    headings.append(("Cert. equiv.", CERTAINTY_EQUIVALENCE_COLOR))
    header: list[Cell] = ["Now"]
    header += [create_span_cell(label, class_=f"color-{color}") for label, color in headings]
    if true_values is not None:
        header.append("True")
    table = render_fitted_table(header, rows, max_font_size=1.25)
    return render_card("What each fits best", "mean squared errors; ✓ marks the least", table, weight=1.15)


def _build_true_value(value: float) -> Cell:
    return create_answer_cell("none" if np.isnan(value) else format_fixed(value))


def _build_error_cells(errors: FloatArray, marks_minimum: bool) -> list[Answer]:
    """Every error that is displayed as the minimum gets the mark."""
    texts = [
        format_fixed(error, 3) if math.isfinite(error) else _UNDEFINED_ERROR for error in errors.tolist()
    ]
    minimum_text = texts[int(np.where(np.isnan(errors), np.inf, errors).argmin())]
    has_mark = marks_minimum and minimum_text != _UNDEFINED_ERROR
    return [Answer(Bold(text, " ✓") if has_mark and text == minimum_text else text) for text in texts]

"""The estimated model beside the true one."""

import numpy as np
from markupsafe import Markup

from sim.lessons.certainty_equivalence.estimate import ModelEstimate
from sim.lessons.certainty_equivalence.layout import render_graph, render_layout
from sim.lessons.certainty_equivalence.result import (
    CertaintyEquivalenceResult,
    compute_result,
    create_timeline,
    iterate_rows,
)
from sim.lessons.certainty_equivalence.views import other_methods
from sim.lessons.shared.episodes.graphs import remove_forced_actions
from sim.planning import explain_nontermination
from sim.rendering.cards import render_answer, render_card, render_note
from sim.rendering.graph import BellmanOperator, GraphOverlay
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor, View


def render_frame(result: CertaintyEquivalenceResult, cursor: Cursor) -> Content:
    """Without a known model, show the other tab. The link keeps its `view` for the next data set."""
    if not result.problem.source.is_model_known:
        return other_methods.render_frame(result, cursor)
    return render_layout(result, cursor.step, _render_true_model_card)


def _render_true_model_card(
    result: CertaintyEquivalenceResult, estimate: ModelEstimate, explained_state: int
) -> Markup:
    model, gamma = estimate.model, result.problem.gamma
    true_values, action_probabilities = result.problem.true_values, result.problem.action_probabilities
    assert true_values is not None and action_probabilities is not None
    overlay = GraphOverlay(
        values=true_values,
        bellman_operator=BellmanOperator(gamma, action_probabilities),
        color_scale=result.color_scale,
        action_probabilities=action_probabilities if remove_forced_actions(model).actions else None,
        token_transition=estimate.latest_transition,
        animation_key=str(estimate.step),
    )
    if (is_finite := np.isfinite(true_values)).all():
        rms_error = float(np.sqrt(np.square(estimate.values - true_values)[~model.terminal].mean()))
        answer = render_answer(format_fixed(rms_error))
        note = render_element("p", t"RMS error of the estimates: {answer}", class_="note aside")
    else:
        state_name = model.states[int(is_finite.argmin())]
        note = render_note(explain_nontermination(model, gamma, action_probabilities)[state_name])
    graph = render_graph(model, overlay)
    return render_card("True model", "hidden from the learner", graph, note, panel="truth")


VIEW = View(
    compute_result, render_frame, create_timeline, iterate_rows=iterate_rows, key="truth", label="True model"
)

"""A panel: a run's estimates on the graph, above the equations of its current update."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from sim.lessons.shared.episodes.graphs import build_episode_graph, build_transition_labels
from sim.lessons.shared.prediction.panels import generic, monte_carlo, n_step_td, refit, td, td_lambda
from sim.lessons.shared.prediction.panels.explanation import Explanation
from sim.lessons.shared.prediction.problem import PredictionProblem
from sim.lessons.shared.prediction.runs import MethodRun
from sim.lessons.shared.state_selection import create_state_click_attributes
from sim.prediction import TargetKind
from sim.rendering.cards import render_card
from sim.rendering.equations import render_equation_list
from sim.rendering.graph import GraphOverlay
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor


class _Explainer(NamedTuple):
    explain_step: Callable[[MethodRun, Cursor], Explanation]
    count_substeps: Callable[[MethodRun, int], int] = lambda run, step: 0


_EXPLAINERS = {
    TargetKind.RETURN: _Explainer(monte_carlo.explain_step, monte_carlo.count_substeps),
    TargetKind.ONE_STEP: _Explainer(td.explain_step),
    TargetKind.N_STEP: _Explainer(n_step_td.explain_step, n_step_td.count_substeps),
    TargetKind.ELIGIBILITY: _Explainer(td_lambda.explain_step),
    TargetKind.MODEL: _Explainer(refit.explain_step),
    TargetKind.CUSTOM: _Explainer(generic.explain_step),
}


def count_panel_substeps(run: MethodRun, step: int) -> int:
    return _EXPLAINERS[run.method.target_kind].count_substeps(run, step)


def render_panel(
    run: MethodRun,
    cursor: Cursor,
    panel_name: str,
    graph_size: tuple[int, int],
    *,
    controls: Content = None,
    is_selectable: bool = True,
    weight: float = 1,
) -> Markup:
    """`controls` apply to this panel alone. If `is_selectable`, a click on a state sets `state`."""
    source, step = run.problem.source, cursor.step
    substep = cursor.substep and min(cursor.substep, count_panel_substeps(run, step))
    explanation = _EXPLAINERS[run.method.target_kind].explain_step(run, Cursor(step, substep))
    has_token = step and explanation.has_token
    overlay = GraphOverlay(
        values=run.get_values(step),
        color_scale=run.color_scale,
        get_note=partial(_format_true_value, run.problem) if source.is_model_known else None,
        unvisited=run.history.count_visits(step) == 0,
        state_colors=explanation.state_colors,
        transition_colors=explanation.transition_colors,
        token_transition=int(run.episodes.transition_indices[step - 1]) if has_token else None,
        backup_arrow=explanation.backup_arrow,
        animation_key=f"{step}.{explanation.animation_substep}"
        if explanation.animation_substep
        else str(step),
        visible_transitions=source.observed_transitions,
        transition_labels=build_transition_labels(source),
        click_attributes=create_state_click_attributes(source.model, None) if is_selectable else {},
    )
    return render_card(
        run.title,
        run.description,
        render_element("div", controls, class_="panel-controls") if controls else None,
        build_episode_graph(source.model, *graph_size, has_notes=source.is_model_known).render(overlay),
        render_equation_list(*explanation.equations),
        color=run.color,
        weight=weight,
        panel=panel_name,
    )


def _format_true_value(problem: PredictionProblem, state: int) -> str:
    if problem.true_values is None or problem.episodes.terminal[state]:
        return ""
    return f"true {format_fixed(float(problem.true_values[state]), 1)}"

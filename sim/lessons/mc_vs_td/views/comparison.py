"""Two panels on one timeline, above their errors and latest updates."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.lessons.mc_vs_td.parameters import Parameters
from sim.lessons.shared.episodes.timeline import get_step_duration
from sim.lessons.shared.prediction.curves import (
    CurveChart,
    build_curve_chart,
    build_estimate_chart,
    render_curve_card,
)
from sim.lessons.shared.prediction.online_parameters import get_followed_state, render_hyperparameter_slider
from sim.lessons.shared.prediction.panels.card import count_panel_substeps, render_panel
from sim.lessons.shared.prediction.panels.monte_carlo import (
    RETURN_SUBSTEP_DURATION,
    find_explained_time_step,
    render_return_caption,
)
from sim.lessons.shared.prediction.predicted_totals import render_predicted_total_cards
from sim.lessons.shared.prediction.problem import PredictionProblem
from sim.lessons.shared.prediction.runs import (
    MethodRun,
    create_online_problem,
    create_online_timeline,
    create_run,
    iterate_update_rows,
)
from sim.lessons.shared.prediction.update_cards import ErrorBars, render_error_card, render_update_table_card
from sim.prediction import Method, TargetKind
from sim.prediction.methods import get_method_labels
from sim.rendering.cards import render_card, render_note, render_row
from sim.rendering.controls import render_select
from sim.rendering.episode_strip import render_episode_strip
from sim.rendering.markup import Content
from sim.runtime.lesson import Cursor, Timeline, View

UNCOUNTED_VISIT_DURATION = 0.5
_TD_TARGET_KINDS = (TargetKind.ONE_STEP, TargetKind.N_STEP, TargetKind.ELIGIBILITY)
_RMS_TITLE, _RMS_HINT = "Error against the truth", "RMS, by tuple"


@dataclass(frozen=True, eq=False)
class ComparisonResult:
    parameters: Parameters
    problem: PredictionProblem
    runs: tuple[MethodRun, MethodRun]  # left, right
    monte_carlo_runs: list[MethodRun]
    error_bars: ErrorBars | None

    @cached_property
    def curves(self) -> CurveChart | None:
        """The RMS errors, or with no model one state's estimates. None if a true value is not finite."""
        if (true_values := self.problem.true_values) is None:
            state = get_followed_state(self.problem.source, self.parameters.online.state_name)
            return build_estimate_chart(self.runs, state)
        if not np.isfinite(true_values).all():
            return None
        compute_errors = partial(_compute_rms_errors, true_values)
        return build_curve_chart(self.runs, compute_errors, _RMS_TITLE, _RMS_HINT, "RMS error")


def compute_result(parameters: Parameters) -> ComparisonResult:
    problem = create_online_problem(parameters.online)
    runs = (
        create_run(parameters.online, problem, parameters.left_method, "crimson"),
        create_run(parameters.online, problem, parameters.right_method, "teal"),
    )
    monte_carlo_runs = [run for run in runs if run.method.requires_returns]
    # The bars and the table prefer a TD method to Monte Carlo, and then the right panel to the left.
    candidates = [run for run in runs if run.method.target_kind in _TD_TARGET_KINDS] or monte_carlo_runs
    error_bars = ErrorBars(candidates[-1].history) if candidates else None
    return ComparisonResult(parameters, problem, runs, monte_carlo_runs, error_bars)


def create_timeline(result: ComparisonResult) -> Timeline:
    return create_online_timeline(
        result.parameters.online,
        result.problem.episodes,
        lambda step: max(count_panel_substeps(run, step) for run in result.runs),
        partial(_get_duration, result),
    )


def render_frame(result: ComparisonResult, cursor: Cursor) -> Content:
    is_driving_home, step = result.parameters.online.is_driving_home, cursor.step
    panels = [
        render_panel(
            run,
            cursor,
            panel_name,
            (660, 185 if is_driving_home else 280),
            controls=_render_method_controls(result.parameters, side, run.method),
            is_selectable=result.problem.true_values is None,
        )
        for run, panel_name, side in zip(result.runs, ("mc", "td"), ("left", "right"), strict=True)
    ]
    strip = _render_strip(result, cursor)
    if is_driving_home:
        return (
            strip,
            render_row(panels, weight=1.2),
            render_row(render_predicted_total_cards(result.runs, step)),
        )
    cards = [render_curve_card(result.curves, step) if result.curves else _render_undefined_error_card()]
    if bars := result.error_bars:
        cards += render_error_card(bars, step), render_update_table_card(bars.history, step)
    return strip, render_row(panels, weight=2.6), render_row(cards)


def _compute_rms_errors(true_values: FloatArray, run: MethodRun, steps: IntArray) -> FloatArray:
    return run.history.compute_rms_errors(true_values, steps)


def _find_return_time_step(result: ComparisonResult, cursor: Cursor) -> int | None:
    """The time step whose return a Monte Carlo panel shows at this substep."""
    return find_explained_time_step(result.problem.episodes, cursor) if result.monte_carlo_runs else None


def _get_duration(result: ComparisonResult, cursor: Cursor) -> float:
    if not cursor.substep:
        return get_step_duration(result.problem.episodes, cursor)
    time_step = _find_return_time_step(result, cursor)
    has_update = time_step is None or any(
        run.history.find_update_index(time_step) is not None for run in result.monte_carlo_runs
    )
    return RETURN_SUBSTEP_DURATION if has_update else UNCOUNTED_VISIT_DURATION


def _render_strip(result: ComparisonResult, cursor: Cursor) -> Markup:
    episodes = result.problem.episodes
    if (time_step := _find_return_time_step(result, cursor)) is None:
        return render_episode_strip(episodes, cursor.step)
    get_caption = partial(render_return_caption, result.monte_carlo_runs[0], time_step)
    return render_episode_strip(episodes, cursor.step, focus_index=time_step, get_caption=get_caption)


def _render_method_controls(parameters: Parameters, side: str, method: Method) -> Content:
    accessible_name = "Method on the left" if side == "left" else "Method on the right"
    method_select = render_select(side, method.name, get_method_labels(), accessible_name, tip="")
    return render_hyperparameter_slider(parameters.online, method), method_select


def _render_undefined_error_card() -> Markup:
    note = render_note(
        "At γ = 1 an episode here may never end, and some true values are not finite. Lower γ."
    )
    return render_card(_RMS_TITLE, _RMS_HINT, note)


VIEW = View(
    compute_result,
    render_frame,
    create_timeline,
    iterate_rows=lambda result: iterate_update_rows(result.runs),
)

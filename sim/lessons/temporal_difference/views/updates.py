"""A TD method's panel beside its pseudocode, above its estimates, errors and latest updates."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from markupsafe import Markup

from sim.lessons.shared.episodes.timeline import get_step_duration
from sim.lessons.shared.prediction.curves import CurveChart, build_estimate_chart, render_curve_card
from sim.lessons.shared.prediction.online_parameters import (
    OnlineParameters,
    get_followed_state,
    render_hyperparameter_slider,
)
from sim.lessons.shared.prediction.panels.card import render_panel
from sim.lessons.shared.prediction.panels.n_step_td import get_explained_updates
from sim.lessons.shared.prediction.predicted_totals import render_predicted_total_cards
from sim.lessons.shared.prediction.runs import (
    MethodRun,
    create_online_problem,
    create_online_timeline,
    create_run,
    iterate_update_rows,
)
from sim.lessons.shared.prediction.update_cards import ErrorBars, render_error_card, render_update_table_card
from sim.lessons.temporal_difference.parameters import Parameters
from sim.lessons.temporal_difference.pseudocode import LINES_PER_UPDATE, render_pseudocode_card
from sim.lessons.temporal_difference.traces import build_trace_caption, render_trace_card
from sim.prediction import METHODS, TargetKind, UpdateRecord
from sim.rendering.cards import render_row
from sim.rendering.episode_strip import render_episode_strip
from sim.rendering.markup import Content, render_element
from sim.runtime.lesson import Cursor, Timeline, View

DURATION_SCALE = 0.7  # playback is faster, since each step has a substep for each line of pseudocode
BASELINE_METHOD = METHODS["every_visit_mc"]  # the limit of n → ∞ and of λ → 1


@dataclass(frozen=True, eq=False)
class UpdatesResult:
    parameters: OnlineParameters
    run: MethodRun
    baseline_run: MethodRun
    error_bars: ErrorBars

    @cached_property
    def curves(self) -> CurveChart:
        state = get_followed_state(self.run.problem.source, self.parameters.state_name)
        return build_estimate_chart((self.baseline_run, self.run), state)


def compute_result(parameters: Parameters) -> UpdatesResult:
    online, problem = parameters.online, create_online_problem(parameters.online)
    run = create_run(online, problem, parameters.method, "teal")
    baseline_run = replace(create_run(online, problem, BASELINE_METHOD, "crimson"), label="MC")
    return UpdatesResult(online, run, baseline_run, ErrorBars(run.history))


def create_timeline(result: UpdatesResult) -> Timeline:
    run = result.run
    return create_online_timeline(
        result.parameters,
        run.episodes,
        lambda step: LINES_PER_UPDATE * len(get_explained_updates(run, step)),
        lambda cursor: DURATION_SCALE * get_step_duration(run.episodes, cursor),
    )


def render_frame(result: UpdatesResult, cursor: Cursor) -> Content:
    run, step, is_driving_home = result.run, cursor.step, result.parameters.is_driving_home
    update_indices = get_explained_updates(run, step)
    update_offset = max(cursor.substep - 1, 0) // LINES_PER_UPDATE
    update = run.get_update(update_indices[update_offset]) if update_indices else None
    panel = render_panel(
        run,
        Cursor(step, update_offset + 1),
        "td",
        (800, 215 if is_driving_home else 280),
        controls=render_hyperparameter_slider(result.parameters, run.method),
        is_selectable=not is_driving_home,
        weight=1.55,
    )
    strip, top_cards = _render_strip(run, step, update), (panel, render_pseudocode_card(run, cursor, update))
    if is_driving_home:
        total_cards = render_predicted_total_cards((run, result.baseline_run), step)
        return strip, render_row(top_cards, weight=1.5), render_row(total_cards)
    has_traces = run.method.has_eligibility_traces
    bottom_cards = (
        render_curve_card(result.curves, step),
        render_trace_card(run, step) if has_traces else render_error_card(result.error_bars, step),
        render_update_table_card(run.history, step),
    )
    return strip, render_row(top_cards, weight=2.6), render_row(bottom_cards)


def _render_strip(run: MethodRun, step: int, update: UpdateRecord | None) -> Markup:
    """For n-step TD, it highlights the target's time steps. For TD(λ), it shows each visit's trace."""
    if update and run.method.target_kind is TargetKind.N_STEP:
        strip = render_episode_strip(run.episodes, step, highlighted=range(update.time_step, step))
        return render_element("div", strip, class_="visits window color-teal")
    get_caption = partial(build_trace_caption, run, step) if run.method.has_eligibility_traces else None
    strip = render_episode_strip(run.episodes, step, get_caption=get_caption)
    return render_element("div", strip, class_="visits window")


VIEW = View(
    compute_result,
    render_frame,
    create_timeline,
    iterate_rows=lambda result: iterate_update_rows([result.run]),
)

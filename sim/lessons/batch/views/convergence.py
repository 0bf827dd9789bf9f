"""The editable episodes, both methods converging to their limits, and what each limit fits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.common.cache import memoize
from sim.common.diagnostics import select_plural
from sim.lessons.batch.episode_editor import render_episode_list
from sim.lessons.batch.episode_list import EpisodeList, build_episode_list
from sim.lessons.batch.equations import explain_pass
from sim.lessons.batch.fit_table import render_fit_card
from sim.lessons.batch.limits import BatchLimit, compute_limits
from sim.lessons.batch.parameters import Parameters
from sim.lessons.batch.passes import BatchRun, compute_replay_order, run_replays, run_sweeps
from sim.lessons.batch.value_chart import (
    MAX_PLOTTED_MAGNITUDE,
    ValueChart,
    build_value_chart,
    render_value_chart_card,
)
from sim.lessons.shared.episodes.graphs import build_episode_graph
from sim.lessons.shared.episodes.sources import EpisodeSource
from sim.lessons.shared.library import render_history_buttons
from sim.lessons.shared.prediction.curves import format_label_value
from sim.lessons.shared.prediction.problem import PredictionProblem, create_problem
from sim.lessons.shared.state_selection import create_state_click_attributes, find_selected_state
from sim.prediction import estimate_model
from sim.rendering.cards import render_card, render_note, render_row
from sim.rendering.equations import render_equation_list
from sim.rendering.explore import annotate_figure_caption
from sim.rendering.graph import GraphOverlay, compute_color_scale
from sim.rendering.markup import Content
from sim.runtime.lesson import Cursor, TableRow, Timeline, View

GRAPH_SIZE = 502, 250
CHART_COUNT = 2
MAX_NOTICES = 2
NORMAL_SPEED_PASS_COUNT = 4  # playback accelerates after these
MIN_PASS_DURATION = 0.08
_ALIASED_LINES = {"L, 0, X, 1", "R, 0, X, 0"}
_HISTORY_BUTTONS = render_history_buttons("data typed layout initial")


@dataclass(frozen=True, eq=False)
class ConvergenceResult:
    parameters: Parameters
    problem: PredictionProblem
    episode_list: EpisodeList
    runs: Sequence[BatchRun]  # MC, then TD
    replay_order: IntArray | None  # [pass]: an episode index; None for sweeps
    true_values: FloatArray | None  # [state]; NaN for a state that has no single value
    selected_state: int | None
    charted_states: Sequence[int]  # the equations explain the first
    color_scale: float

    @property
    def certainty_equivalence_values(self) -> FloatArray:
        """[state]: the exact values of the empirical model, which are batch TD's limit."""
        return self.runs[1].limit.values

    @property
    def last_step(self) -> int:
        return len(self.runs[0].values) - 1

    @cached_property
    def value_charts(self) -> list[ValueChart]:
        return [
            build_value_chart(self.runs, state, float(self.certainty_equivalence_values[state]))
            for state in self.charted_states
        ]


def compute_result(parameters: Parameters) -> ConvergenceResult:
    problem = create_problem(parameters.prediction)
    limits, replay_order = compute_limits(problem), None
    if parameters.is_replay:
        replay_order = compute_replay_order(problem.episodes, parameters.pass_count, parameters.replay_seed)
        runs = run_replays(limits, replay_order)
    else:
        alpha, is_summed = parameters.prediction.step_size.alpha, parameters.procedure == "summed"
        runs = run_sweeps(limits, alpha, parameters.pass_count, is_summed)
    episode_list = build_episode_list(problem.episodes, parameters.prediction.source_parameters.model)
    selected_state = find_selected_state(problem.source.model, parameters.state_name)
    return ConvergenceResult(
        parameters,
        problem,
        episode_list,
        runs,
        replay_order,
        _compute_true_values(problem, episode_list),
        selected_state,
        _select_charted_states(limits, selected_state),
        compute_color_scale(np.concatenate([limit.values for limit in limits])),
    )


def render_frame(result: ConvergenceResult, cursor: Cursor) -> Content:
    step = cursor.step
    progress = _format_progress(result, step)
    method_cards = [_render_method_card(result, run, step) for run in result.runs]
    chart_cards = [render_value_chart_card(value_chart, step) for value_chart in result.value_charts]
    fit_card = render_fit_card(
        result.runs, step, result.charted_states, result.certainty_equivalence_values, result.true_values
    )
    return (
        render_row(_render_episode_card(result, step, progress), method_cards, weight=1.75),
        render_row(chart_cards, fit_card) + annotate_figure_caption(progress),
    )


def create_timeline(result: ConvergenceResult) -> Timeline:
    return Timeline(result.last_step, {"latest": 0}, get_duration=_get_pass_duration)


def iterate_rows(result: ConvergenceResult) -> Iterator[TableRow]:
    episodes, runs = result.problem.episodes, result.runs
    limit_values = result.certainty_equivalence_values.tolist()
    yield ["pass", "state", *(run.limit.method.name for run in runs), "certainty_equivalence"]
    for step, state in product(range(result.last_step + 1), np.flatnonzero(~episodes.terminal).tolist()):
        pass_label = "limit" if step > runs[0].pass_count else step
        estimates = [float(run.values[step, state]) for run in runs]
        yield [pass_label, episodes.states[state], *estimates, limit_values[state]]


def _get_pass_duration(cursor: Cursor) -> float:
    return max(NORMAL_SPEED_PASS_COUNT / max(cursor.step, NORMAL_SPEED_PASS_COUNT), MIN_PASS_DURATION)


def _compute_true_values(problem: PredictionProblem, episode_list: EpisodeList) -> FloatArray | None:
    """The aliased episodes have no Markov model, but the returns from L and R are deterministic."""
    if problem.true_values is None and {line.text for line in episode_list.lines} == _ALIASED_LINES:
        returns = {"L": problem.gamma, "R": 0.0}
        return np.array([returns.get(name, np.nan) for name in problem.episodes.states])
    return problem.true_values


def _select_charted_states(limits: Sequence[BatchLimit], selected_state: int | None) -> list[int]:
    """`selected_state`, then the visited states where the two limits differ most."""
    mc_limit, td_limit = limits
    td_values = np.nan_to_num(td_limit.values).clip(-MAX_PLOTTED_MAGNITUDE, MAX_PLOTTED_MAGNITUDE)
    priorities = np.abs(mc_limit.values - td_values).round(9) + (td_limit.visit_counts > 0)
    states = np.flatnonzero(~mc_limit.problem.episodes.terminal)
    ranked_states = states[np.argsort(-priorities[states], kind="stable")[:CHART_COUNT]].tolist()
    if selected_state is None:
        return ranked_states
    return list(dict.fromkeys([selected_state, *ranked_states]))[:CHART_COUNT]


def _format_progress(result: ConvergenceResult, step: int) -> str:
    if step > (pass_count := result.runs[0].pass_count):
        return "in the limit"
    if result.parameters.is_replay:
        return f"replay {step:,} of {pass_count:,}"
    return f"pass {step:,} of {pass_count:,}"


def _render_episode_card(result: ConvergenceResult, step: int, progress: str) -> Markup:
    count, highlighted_index = len(result.problem.episodes), None
    if result.replay_order is not None and step:
        highlighted_index = result.episode_list.line_indices[result.replay_order[step - 1]]
    notices = [notice for run in result.runs for notice in run.limit.notices]
    return render_card(
        select_plural(count, f"{count:,} episode", f"{count:,} episodes"),
        progress,
        render_episode_list(result.episode_list, highlighted_index),
        [render_note(notice) for notice in notices[:MAX_NOTICES]],
        _HISTORY_BUTTONS,
        weight=0.6,
    )


def _render_method_card(result: ConvergenceResult, run: BatchRun, step: int) -> Markup:
    source, limit, style = result.problem.source, run.limit, run.limit.style
    explanation = explain_pass(result.parameters, run, step, result.charted_states[0])
    overlay = GraphOverlay(
        values=run.values[step],
        color_scale=result.color_scale,
        get_note=partial(_format_limit_note, limit) if step else None,
        unvisited=limit.visit_counts == 0,
        state_colors={explanation.state: style.color},
        visible_transitions=source.observed_transitions,
        transition_labels=_build_count_labels(source),
        click_attributes=create_state_click_attributes(source.model, result.selected_state),
    )
    return render_card(
        limit.method.title,
        style.description,
        build_episode_graph(source.model, *GRAPH_SIZE, has_notes=True).render(overlay),
        render_equation_list(*explanation.equations),
        color=style.color,
        panel=style.panel_name,
    )


@memoize
def _build_count_labels(source: EpisodeSource) -> Mapping[int, str]:
    """Without a known model there are no probabilities, so each transition shows its count."""
    counts = [] if source.is_model_known else estimate_model(source.episodes).transition_counts.tolist()
    return {transition: f"×{count:,}" for transition, count in enumerate(counts)}


def _format_limit_note(limit: BatchLimit, state: int) -> str:
    return f"limit {format_label_value(float(limit.values[state]))}" if limit.visit_counts[state] else ""


VIEW = View(compute_result, render_frame, create_timeline, iterate_rows=iterate_rows)

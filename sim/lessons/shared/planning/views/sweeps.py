"""Iterative policy evaluation and value iteration, one sweep or one backup at a time."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.cache import memoize
from sim.common.diagnostics import select_plural
from sim.common.expressions import Remark
from sim.lessons.shared.planning.backup import (
    SUCCESSOR_COLOR,
    BackupNode,
    BackupNotation,
    ClickAttributes,
    Lookahead,
    find_dominant_transition,
    render_backup_diagram,
)
from sim.lessons.shared.planning.controls import render_state_picker
from sim.lessons.shared.planning.error_chart import ErrorPlot, build_error_plot, render_error_card
from sim.lessons.shared.planning.overlays import create_backup_overlay
from sim.lessons.shared.planning.panels import (
    GRAPH_SIZE,
    GRAPH_WEIGHT,
    SMALL_DIAGRAM_SIZE,
    render_best_actions,
    render_conclusion,
    render_equation_panel,
)
from sim.lessons.shared.planning.parameters import PlanningParameters
from sim.lessons.shared.planning.sweep_options import (
    ORDER,
    ORDER_LABELS,
    STEP_UNIT,
    STEP_UNIT_LABELS,
    SweepOptions,
)
from sim.lessons.shared.policy import Policy
from sim.mdp import Model
from sim.planning import SweepHistory, run_policy_evaluation, run_value_iteration
from sim.rendering.cards import render_card, render_column, render_row
from sim.rendering.controls import create_click_attributes, render_playback_controls, render_select
from sim.rendering.equations import render_equation
from sim.rendering.explore import annotate_figure_caption
from sim.rendering.graph import BackupArrow, GraphOverlay, build_graph, compute_color_scale
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import add_plus_sign, format_fixed
from sim.runtime.lesson import Cursor, Table, TableRow, Timeline, View

MAX_SWEEPS = 2000
MAX_RECORDED_VALUES = 2_000_000  # sweeps × states
MAX_CLICKABLE_STATES = 200
SLOW_SWEEP_COUNT = 10  # playback is faster after these, when the changes are small

_BOOTSTRAPPING_TERM = render_element("b", "Bootstrapping:", class_="color-neutral")
_BOOTSTRAPPING_NOTE = t"{_BOOTSTRAPPING_TERM} each new estimate is built from other estimates."
_ORDER_NOTES = {
    "synchronous": "A synchronous sweep reads only the sweep before it, so news travels one step a sweep.",
    "in_place": "In place, a backup reads the newest values, even those of its own sweep.",
}
_CHART_HINTS = {"synchronous": "log scale · dashed: in place", "in_place": "log scale · dashed: synchronous"}


class SweepParameters(Protocol):
    @property
    def planning(self) -> PlanningParameters: ...
    @property
    def sweep_options(self) -> SweepOptions: ...


@dataclass(frozen=True, eq=False)
class SweepsResult:
    planning: PlanningParameters
    options: SweepOptions
    histories: dict[str, SweepHistory]  # by order

    @property
    def history(self) -> SweepHistory:
        return self.histories[self.options.order]

    @property
    def backups_per_sweep(self) -> int:
        return len(self.history.backup_order)

    @property
    def backups_per_step(self) -> int:
        return 1 if self.options.steps_by_backup else self.backups_per_sweep

    @cached_property
    def error_plot(self) -> ErrorPlot:
        histories = {ORDER_LABELS[order]: history for order, history in self.histories.items()}
        return build_error_plot(histories, ORDER_LABELS[self.options.order], _CHART_HINTS[self.options.order])


class _DisplayedBackup(NamedTuple):
    """The backup that one frame explains."""

    lookahead: Lookahead  # on the values that it read
    root: BackupNode
    value_change: float


def create_sweeps_view(key: str, label: str) -> View[SweepParameters, SweepsResult]:
    return View(
        compute_result, render_frame, create_timeline, render_controls, iterate_rows, key=key, label=label
    )


def compute_result(parameters: SweepParameters) -> SweepsResult:
    planning = parameters.planning
    histories = _run_sweeps(planning.model, planning.gamma, planning.evaluated_policy)
    return SweepsResult(planning, parameters.sweep_options, histories)


def create_timeline(result: SweepsResult) -> Timeline:
    last_slow_step = SLOW_SWEEP_COUNT * result.backups_per_sweep // result.backups_per_step
    return Timeline(
        result.history.backup_count // result.backups_per_step,
        get_duration=lambda cursor: 1.0 if cursor.step <= last_slow_step else 0.3,
    )


def render_controls(parameters: SweepParameters) -> Content:
    options = parameters.sweep_options
    return (
        render_playback_controls(),
        render_select(STEP_UNIT.key, options.step_unit, STEP_UNIT_LABELS, "One step is", step=0),
        render_select(ORDER.key, options.order, ORDER_LABELS, "Order of updates"),
        None if options.steps_by_backup else render_state_picker(parameters.planning),
    )


def render_frame(result: SweepsResult, cursor: Cursor) -> Content:
    planning, backup_count = result.planning, cursor.step * result.backups_per_step
    sweep_number = math.ceil(backup_count / result.backups_per_sweep)
    backup, notation = _find_backup(result, backup_count), _create_notation(result, sweep_number)
    overlay = _create_overlay(result, backup, cursor.step, sweep_number)

    progress = _format_progress(result, backup_count)
    has_best_actions = planning.is_optimal and overlay.state_action_colors
    graph_card = render_card(
        "Value iteration" if planning.is_optimal else "Iterative policy evaluation",
        f"{progress} · red: won each state’s max" if has_best_actions else progress,
        build_graph(planning.model, *GRAPH_SIZE).render(overlay),
        weight=GRAPH_WEIGHT,
        panel="values",
    )
    backup_card = render_card(
        "Backup",
        "the estimates that it read" if backup_count else "the first one to come",
        render_backup_diagram(backup.root, notation, overlay.click_attributes, *SMALL_DIAGRAM_SIZE),
        weight=1.5,
    )
    error_card = render_error_card(result.error_plot, backup_count // result.backups_per_sweep)
    return (
        render_row(graph_card, render_column(backup_card, error_card)) + annotate_figure_caption(progress),
        _render_equation_panel(result, backup, notation, backup_count),
    )


def iterate_rows(result: SweepsResult) -> Table:
    history = result.history
    rows = np.column_stack([history.max_errors, history.values]).tolist()
    header: TableRow = ["sweep", "largest error", *history.model.states]
    return [header, *([sweep, *row] for sweep, row in enumerate(rows))]


@memoize
def _run_sweeps(model: Model, gamma: float, policy: Policy | None) -> dict[str, SweepHistory]:
    """{order: history}. A `policy` of None runs value iteration."""
    max_sweeps = min(MAX_SWEEPS, MAX_RECORDED_VALUES // len(model.states))

    def run_in_order(in_place: bool) -> SweepHistory:
        if policy is None:
            return run_value_iteration(model, gamma, in_place=in_place, max_sweeps=max_sweeps)
        probabilities = policy.action_probabilities
        return run_policy_evaluation(model, gamma, probabilities, in_place=in_place, max_sweeps=max_sweeps)

    return {order: run_in_order(order == "in_place") for order in ORDER_LABELS}


def _find_backup(result: SweepsResult, backup_count: int) -> _DisplayedBackup:
    """The latest backup or, when stepping by sweep, the selected state's backup in the latest sweep."""
    planning, history = result.planning, result.history
    best_action_mask = history.compute_best_actions(backup_count) if planning.is_optimal else None

    def create_lookahead(values: FloatArray) -> Lookahead:
        return Lookahead(
            planning.model,
            planning.gamma,
            values,
            action_probabilities=history.action_probabilities,
            best_action_mask=best_action_mask,
        )

    backup_index, state = max(backup_count - 1, 0), planning.selection.state
    if not result.options.steps_by_backup:
        if planning.model.terminal[state]:
            lookahead = create_lookahead(history.get_values_after(backup_count))
            return _DisplayedBackup(lookahead, lookahead.build_state_backup(state), 0.0)
        sweep_start = backup_index - backup_index % result.backups_per_sweep
        backup_index = sweep_start + int(history.backup_order.searchsorted(state))
    backup = history.get_backup(backup_index)
    lookahead = create_lookahead(backup.input_values)
    root = lookahead.build_state_backup(backup.state_index)._replace(value=backup.new_value)
    return _DisplayedBackup(lookahead, root, backup.new_value - backup.old_value)


def _create_notation(result: SweepsResult, sweep_number: int) -> BackupNotation:
    if result.history.in_place:
        subscripts = "", ""
    else:
        subscripts = (str(sweep_number), str(sweep_number - 1)) if sweep_number else ("k+1", "k")
    planning = result.planning
    return BackupNotation(planning.gamma, planning.selection.decimal_digits, *subscripts, is_update=True)


def _create_overlay(
    result: SweepsResult, backup: _DisplayedBackup, step: int, sweep_number: int
) -> GraphOverlay:
    history, decimal_digits = result.history, result.planning.selection.decimal_digits
    clicks = arrow = None
    if result.options.steps_by_backup:
        first_step = max(sweep_number - 1, 0) * result.backups_per_sweep + 1
        clicks = _create_seek_clicks(tuple(history.backup_order[:MAX_CLICKABLE_STATES].tolist()), first_step)
        if step:
            label = f"Δ {add_plus_sign(format_fixed(backup.value_change, decimal_digits))}"
            arrow = BackupArrow(find_dominant_transition(backup.root), label, SUCCESSOR_COLOR)
    overlay = create_backup_overlay(backup.lookahead, backup.root if step else None, decimal_digits, clicks)
    return overlay._replace(
        values=history.get_values_after(step * result.backups_per_step),
        color_scale=compute_color_scale(history.values[sweep_number]),  # the final scale would be too pale
        backup_arrow=arrow,
        animation_key=str(step),
        tile_attributes=None if clicks else overlay.tile_attributes,  # the step determines the backup
    )


@memoize
def _create_seek_clicks(states: tuple[int, ...], first_step: int) -> ClickAttributes:
    """A click on a state goes to its backup in the sweep that starts at `first_step`."""
    return {f"s{state}": create_click_attributes(step=step) for step, state in enumerate(states, first_step)}


def _format_progress(result: SweepsResult, backup_count: int) -> str:
    if not backup_count:
        return "before the first sweep"
    sweep_index, backup_index = divmod(backup_count - 1, result.backups_per_sweep)
    progress = f"sweep {sweep_index + 1:,} of {result.history.sweep_count:,}"
    if result.options.steps_by_backup:
        return f"{progress} · backup {backup_index + 1:,} of {result.backups_per_sweep:,}"
    return progress


def _render_equation_panel(
    result: SweepsResult, backup: _DisplayedBackup, notation: BackupNotation, backup_count: int
) -> Markup:
    equations, best_actions = notation.render_equations(backup.root), None
    if backup_count:
        best_actions = render_best_actions(backup.lookahead, backup.root.model_index)
    else:
        remark = Remark("Every estimate starts at 0. Step forward for the first backups.")
        equations = equations[0], render_equation(remark), render_equation()
    if backup_count == result.history.backup_count:
        note: Content = render_conclusion(_explain_stop(result.history, backup.lookahead))
    else:
        note = _BOOTSTRAPPING_NOTE, " ", _ORDER_NOTES[result.options.order]
    state_name = backup.root.names[0]
    return render_equation_panel(
        equations, best_actions and t"Winning the max in {state_name}: {best_actions}.", note
    )


def _explain_stop(history: SweepHistory, lookahead: Lookahead) -> str:
    """Why the run stopped, and in how many states its best actions differ from the exact solution's."""
    is_best = lookahead.best_action_mask
    if is_best is None or not (is_different := is_best != history.optimal_action_mask).any():
        return history.stop_message
    state_count = len(np.unique(history.model.state_action_states[is_different]))
    warning = select_plural(
        state_count,
        "In 1 state only the Values tab has the exact best actions.",
        f"In {state_count:,} states only the Values tab has the exact best actions.",
    )
    return f"{history.stop_message} {warning}"

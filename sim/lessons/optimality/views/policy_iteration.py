"""Policy iteration. Step 2k evaluates policy k, and step 2k + 1 improves it. Each pair is a round."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.cache import memoize
from sim.common.diagnostics import select_plural
from sim.common.expressions import Name, Subscript, Symbol
from sim.lessons.optimality.parameters import Parameters
from sim.lessons.shared.planning.backup import BackupNode, BackupNotation, Lookahead, render_backup_diagram
from sim.lessons.shared.planning.controls import render_state_picker
from sim.lessons.shared.planning.overlays import create_backup_overlay, create_selection_clicks
from sim.lessons.shared.planning.panels import (
    GRAPH_SIZE,
    GRAPH_WEIGHT,
    SMALL_DIAGRAM_SIZE,
    render_best_actions,
    render_conclusion,
    render_equation_panel,
    render_reason,
)
from sim.lessons.shared.planning.parameters import PlanningParameters
from sim.lessons.shared.policy import Policy
from sim.planning import PolicyIterationHistory, explain_nontermination, run_policy_iteration
from sim.planning.optimality import get_cached_optimum
from sim.rendering.cards import (
    render_answer,
    render_card,
    render_column,
    render_row,
    render_table,
    render_table_row,
)
from sim.rendering.controls import create_click_attributes, render_playback_controls
from sim.rendering.equations import render_equation
from sim.rendering.graph import BellmanOperator, build_graph, compute_color_scale
from sim.rendering.markup import Content
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor, Table, Timeline, View

MAX_ITERATIONS = 200
MAX_LISTED_ITERATIONS = 4
STEP_DURATION = 2.0
EVALUATION_NOTE = (
    "Evaluate: with the policy fixed there is no max, so the equations are linear and solved exactly."
)
TIE_NOTE = "A state keeps its policy if that is already greedy, so ties cannot make it cycle."


@dataclass(frozen=True, eq=False)
class PolicyIterationResult:
    planning: PlanningParameters
    history: PolicyIterationHistory
    changed_state_counts: list[int]  # [iteration]: the states whose policy its improvement changes
    color_scale: float  # common to all iterations


class _Phase(NamedTuple):
    """What differs between the frames of an evaluation and of an improvement."""

    title: str
    hint: str
    lookahead: Lookahead
    root: BackupNode
    sentences: tuple[Content, ...]


def compute_result(parameters: Parameters) -> PolicyIterationResult:
    planning = parameters.planning
    history = _run_policy_iteration(planning.policy, planning.gamma)
    is_changed = np.diff(history.action_probabilities, axis=0) != 0
    counts = [len(np.unique(planning.model.state_action_states[mask])) for mask in is_changed]
    return PolicyIterationResult(planning, history, [*counts, 0], compute_color_scale(history.values))


def create_timeline(result: PolicyIterationResult) -> Timeline:
    return Timeline(2 * len(result.history.values) - 1, get_duration=lambda cursor: STEP_DURATION)


def render_frame(result: PolicyIterationResult, cursor: Cursor) -> Content:
    planning = result.planning
    model, selection, has_actions = planning.model, planning.selection, bool(planning.model.actions)
    iteration, is_improvement = divmod(cursor.step, 2)
    phase = (_describe_improvement if is_improvement else _describe_evaluation)(result, iteration)
    root = phase.root
    if selection.is_action_explicit and selection.state_action is not None:
        root = phase.lookahead.build_action_backup(selection.state_action, depth=1)
    is_max = root.kind == "max"
    root_label = "max q" if is_max else ""
    notation = BackupNotation(planning.gamma, selection.decimal_digits, "π", "π", root_label=root_label)

    clicks = create_selection_clicks(model, "v_from_q", "q_from_v")
    overlay = create_backup_overlay(phase.lookahead, root, selection.decimal_digits, clicks)
    overlay = overlay._replace(
        bellman_operator=BellmanOperator(planning.gamma, result.history.action_probabilities[iteration]),
        color_scale=result.color_scale,
        action_values=phase.lookahead.action_values if has_actions else None,
    )
    graph = build_graph(model, *GRAPH_SIZE, has_action_values=has_actions).render(overlay)
    diagram = render_backup_diagram(root, notation, clicks, *SMALL_DIAGRAM_SIZE)
    backup_card = render_card("Backup", "a max over actions" if is_max else "an average", diagram, weight=1.5)
    equations = _render_improvement_equations(root, notation) if is_max else notation.render_equations(root)
    return (
        render_row(
            render_card(phase.title, phase.hint, graph, weight=GRAPH_WEIGHT, panel="values"),
            render_column(backup_card, _render_iterations_card(result, cursor.step)),
        ),
        render_equation_panel(equations, *phase.sentences),
    )


def iterate_rows(result: PolicyIterationResult) -> Table:
    rows: Table = [["round", "states changed", *result.planning.model.states]]
    for iteration, values in enumerate(result.history.values.tolist()):
        rows.append([iteration + 1, result.changed_state_counts[iteration], *values])
    return rows


@memoize
def _run_policy_iteration(initial_policy: Policy, gamma: float) -> PolicyIterationHistory:
    model, probabilities = initial_policy.model, initial_policy.action_probabilities
    return run_policy_iteration(model, gamma, probabilities, max_iterations=MAX_ITERATIONS)


def _describe_evaluation(result: PolicyIterationResult, iteration: int) -> _Phase:
    planning, values = result.planning, result.history.values[iteration]
    probabilities = result.history.action_probabilities[iteration]
    lookahead = Lookahead(planning.model, planning.gamma, values, action_probabilities=probabilities)
    reasons = explain_nontermination(planning.model, planning.gamma, probabilities)
    return _Phase(
        f"Round {iteration + 1}: evaluate",
        "the exact values of the current policy",
        lookahead,
        lookahead.build_state_backup(planning.selection.state),
        (render_reason(reasons, planning.state_name) or EVALUATION_NOTE,),
    )


def _describe_improvement(result: PolicyIterationResult, iteration: int) -> _Phase:
    planning, values = result.planning, result.history.values[iteration]
    model, state = planning.model, planning.selection.state
    is_greedy = result.history.greedy_action_masks[iteration]
    lookahead = Lookahead(model, planning.gamma, values, best_action_mask=is_greedy)
    root = lookahead.build_state_backup(state)
    if root.kind == "max":  # its value is max q, not the policy's v
        greedy_action = next(index for index in model.get_state_actions(state) if is_greedy[index])
        root = root._replace(value=float(lookahead.action_values[greedy_action]))
    greedy_actions = render_best_actions(lookahead, state)
    return _Phase(
        f"Round {iteration + 1}: improve",
        "red: greedy for these values, ties included",
        lookahead,
        root,
        (
            greedy_actions and t"Greedy in {planning.state_name}: {greedy_actions}.",
            _render_improvement_outcome(result, iteration),
        ),
    )


def _render_improvement_outcome(result: PolicyIterationResult, iteration: int) -> Markup:
    history, last_iteration = result.history, len(result.history.values) - 1
    precedes_fallback = history.status == "exact_fallback" and iteration == last_iteration - 1
    if iteration == last_iteration or precedes_fallback:
        return render_conclusion(history.stop_message)
    state_count = result.changed_state_counts[iteration]
    outcome = select_plural(
        state_count,
        "Improve: the policy changes in 1 state.",
        f"Improve: the policy changes in {state_count:,} states.",
    )
    return render_answer(f"{outcome} {TIE_NOTE}")


def _render_improvement_equations(root: BackupNode, notation: BackupNotation) -> Content:
    subscript = Subscript("a"), " "
    rule = render_equation("π′(s) = argmax", subscript, Symbol("q", "s", "a", sub="π"), muted=True)
    left_side = "max", subscript, Symbol("q", Name(root.names[0][:16]), "a", sub="π")
    return rule, notation.render_symbolic_equation(root, left_side), notation.render_numeric_equation(root)


def _render_iterations_card(result: PolicyIterationResult, step: int) -> Markup:
    planning, current_iteration = result.planning, step // 2
    optimal_values = get_cached_optimum(planning.model, planning.gamma).values
    rows = []
    for iteration in range(max(current_iteration + 1 - MAX_LISTED_ITERATIONS, 0), current_iteration + 1):
        values, state_count = result.history.values[iteration], result.changed_state_counts[iteration]
        is_different = (values != optimal_values) & ~np.isnan(optimal_values)  # excludes ∞ − ∞
        max_error = float(np.abs(values[is_different] - optimal_values[is_different]).max(initial=0))
        numbers = values[planning.selection.state], max_error
        changes = select_plural(state_count, "1 state", f"{state_count:,} states")
        rows.append(
            render_table_row(
                str(iteration + 1),
                *(render_answer(format_fixed(value, planning.selection.decimal_digits)) for value in numbers),
                render_answer(changes) if step > 2 * iteration else "",
                class_=iteration == current_iteration and "current",
                **create_click_attributes(step=2 * iteration),
            )
        )
    header = "Round", f"v({planning.state_name[:12]})", "Largest gap to v*", "Then changes"
    return render_card("Rounds", "no value ever falls", render_table(header, rows))


VIEW = View(
    compute_result,
    render_frame,
    create_timeline,
    render_controls=lambda parameters: (render_playback_controls(), render_state_picker(parameters.planning)),
    iterate_rows=iterate_rows,
    key="policy_iteration",
    label="Policy iteration",
)

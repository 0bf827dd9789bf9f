"""The Bellman equations of all states in matrix form, and their solution."""

from collections.abc import Iterator
from functools import cache
from typing import Protocol

from markupsafe import Markup

from sim.lessons.shared.planning.backup import ROOT_COLOR, SUCCESSOR_COLOR
from sim.lessons.shared.planning.controls import render_state_picker
from sim.lessons.shared.planning.matrix_system import (
    MatrixSystem,
    build_inverse_symbol,
    render_system_equations,
)
from sim.lessons.shared.planning.overlays import create_backup_overlay, create_selection_clicks
from sim.lessons.shared.planning.panels import render_equation_panel, render_reason
from sim.lessons.shared.planning.parameters import PlanningParameters
from sim.lessons.shared.planning.solution import solve_policy
from sim.rendering.cards import Hint, render_card, render_column, render_note, render_row
from sim.rendering.controls import render_tabs
from sim.rendering.graph import build_graph
from sim.rendering.graph.text import format_reward
from sim.rendering.markup import Content
from sim.rendering.matrix import (
    MatrixBlock,
    MatrixCell,
    build_matrix,
    build_state_vector,
    build_transition_matrix,
    compute_index_window,
    compute_successors,
    format_probability,
    render_matrix_equation,
)
from sim.rendering.numbers import format_compact, format_fixed
from sim.runtime.lesson import Cursor, TableRow, View
from sim.runtime.parameters import ChoiceParameter

FORM_LABELS = {"equation": "Equation", "solution": "Solution", "both": "Both"}
FORM = ChoiceParameter("form", "equation", choices=FORM_LABELS)
MAX_EXPORTED_STATES = 300  # for a larger model the CSV omits P
MAX_HIGHLIGHTED_TRANSITIONS = 12
MAX_LABELED_TRANSITIONS = 200
MAX_FONT_SIZE = 1.6  # em
SINGULAR_NOTE = (
    "At γ = 1 some states never reach an end, so I − γP is singular and has no inverse. "
    "Their values come from the long-run reward of the loops that they stay in. "
    "With any γ below 1 the inverse exists."
)


class MatrixParameters(Protocol):
    @property
    def planning(self) -> PlanningParameters: ...
    @property
    def form(self) -> str: ...


def create_matrix_view(label: str) -> View[MatrixParameters, MatrixSystem]:
    return View(
        compute_result,
        render_frame,
        render_controls=render_controls,
        iterate_rows=iterate_rows,
        key="matrix",
        label=label,
    )


def compute_result(parameters: MatrixParameters) -> MatrixSystem:
    planning, max_size = parameters.planning, 7 if parameters.form == "both" else 9
    window = compute_index_window(len(planning.model.states), planning.selection.state, max_size)
    return MatrixSystem(planning, parameters.form, solve_policy(planning.policy, planning.gamma), window)


def render_controls(parameters: MatrixParameters) -> Content:
    return _render_form_tabs(parameters.form), render_state_picker(parameters.planning)


def render_frame(system: MatrixSystem, cursor: Cursor) -> Content:
    if system.form == "both":  # without the graph, beside which two matrices would be too small to read
        cards = _render_equation_card(system), render_column(_render_solution_card(system))
    else:
        render_matrix_card = _render_equation_card if system.form == "equation" else _render_solution_card
        cards = _render_graph_card(system), render_column(render_matrix_card(system), weight=1.45)
    reason = render_reason(system.solution.reasons, system.planning.state_name)
    note = reason or _explain_cost(len(system.planning.model.states))
    return render_row(cards), render_equation_panel(render_system_equations(system), note)


def iterate_rows(system: MatrixSystem) -> Iterator[TableRow]:
    model, policy = system.planning.model, system.planning.policy.action_probabilities
    columns = range(len(model.states) if len(model.states) <= MAX_EXPORTED_STATES else 0)
    yield ["state", "v", "R", *(f"P to {model.states[column]}" for column in columns)]
    for state, name in enumerate(model.states):
        successors = compute_successors(model, policy, state) if columns else {}
        probabilities = [successors[column][0] if column in successors else 0.0 for column in columns]
        yield [name, float(system.solution.values[state]), float(system.rewards[state]), *probabilities]


@cache
def _render_form_tabs(form: str) -> Markup:
    return render_tabs(FORM.key, form, FORM_LABELS)


def _render_graph_card(system: MatrixSystem) -> Markup:
    model, selection = system.planning.model, system.planning.selection
    graph_model, probabilities = system.graph_model, system.reward_process.probabilities
    outgoing_transitions = [
        transition
        for state_action in graph_model.get_state_actions(selection.state)
        for transition in graph_model.get_transitions(state_action)
    ]
    overlay = create_backup_overlay(system.solution.lookahead, None, selection.decimal_digits)
    overlay = overlay._replace(
        bellman_operator=system.solution.bellman_operator._replace(model=model),
        action_probabilities=None,
        state_colors={selection.state: ROOT_COLOR},
        transition_colors={
            transition: SUCCESSOR_COLOR
            for transition in outgoing_transitions[:MAX_HIGHLIGHTED_TRANSITIONS]
            if probabilities[transition]
        },
    )
    graph = build_graph(graph_model, 540, 420, has_notes=bool(model.actions))
    if not model.actions:
        hint = Hint("", "click a state for its row")
        return render_card("Exact values", hint, graph.render(overlay), panel="values")

    is_small = len(probabilities) <= MAX_LABELED_TRANSITIONS
    labeled = range(len(probabilities)) if is_small else outgoing_transitions[:MAX_LABELED_TRANSITIONS]
    rewards = system.rewards.tolist()
    overlay = overlay._replace(
        transition_labels={index: format_probability(probabilities[index]) for index in labeled},
        get_note=lambda state: "" if model.terminal[state] else format_reward(round(rewards[state], 9)),
    )
    return render_card(
        "The MRP that π induces", "without R, its Markov chain", graph.render(overlay), panel="values"
    )


def _render_equation_card(system: MatrixSystem) -> Markup:
    planning, (value_symbol, _, transition_symbol) = system.planning, system.build_symbols()
    model, state = planning.model, planning.selection.state
    successors = compute_successors(system.reward_process, system.process_policy, state)
    successor_colors = {
        index: SUCCESSOR_COLOR for index, (probability, _) in successors.items() if probability
    }
    transition_matrix = build_transition_matrix(
        system.reward_process,
        system.process_policy,
        system.window,
        title=transition_symbol,
        show_row_names=False,
        colors={(state, next_state): color for next_state, color in successor_colors.items()},
        min_characters=4 if model.actions else 0,
    )
    next_values = build_state_vector(
        system.solution.values,
        system.window,
        title=value_symbol,
        decimal_digits=planning.selection.decimal_digits,
        answer=True,
        colors=successor_colors,
    )
    equation = render_matrix_equation(
        _build_value_vector(system),
        "=",
        _build_reward_vector(system, {state: "neutral"}),
        f"+ {format_compact(planning.gamma)} ·",
        transition_matrix,
        next_values,
        max_font_size=MAX_FONT_SIZE,
    )
    if None in system.window:
        hint = f"part of {len(model.states):,} × {len(model.states):,}"
    else:
        hint = "a terminal state’s row is 0: nothing follows it" if model.terminal.any() else ""
    return render_card("Every equation at once", hint, equation)


def _render_solution_card(system: MatrixSystem) -> Markup:
    if (columns := system.inverse_columns) is None:
        return render_card("Its solution", "no inverse", render_note(SINGULAR_NOTE))

    def build_cell(row: int, column: int) -> MatrixCell:
        visits = float(columns[column][row])
        text = format_fixed(visits, 2 if visits < 100 else 0) if visits else "0"
        color = SUCCESSOR_COLOR if row == system.planning.selection.state else None
        return MatrixCell(text, f"s{column}", color, muted=not visits)

    *_, transition_symbol = system.build_symbols()
    inverse = build_matrix(
        system.window,
        system.window,
        build_cell,
        title=build_inverse_symbol(transition_symbol),
        column_names=system.planning.model.states,
        min_characters=5,
    )
    parts = _build_value_vector(system), "=", inverse, _build_reward_vector(system, {})
    hint = "row s counts the discounted visits to each state, starting from s"
    return render_card("Its solution", hint, render_matrix_equation(*parts, max_font_size=MAX_FONT_SIZE))


def _build_value_vector(system: MatrixSystem) -> MatrixBlock:
    model, selection = system.planning.model, system.planning.selection
    clicks, (value_symbol, *_) = create_selection_clicks(model), system.build_symbols()
    return build_state_vector(
        system.solution.values,
        system.window,
        title=value_symbol,
        row_names=model.states,
        decimal_digits=selection.decimal_digits,
        answer=True,
        get_click_attributes=lambda state: clicks[f"s{state}"],
        colors={selection.state: ROOT_COLOR},
    )


def _build_reward_vector(system: MatrixSystem, colors: dict[int, str]) -> MatrixBlock:
    """An MRP's rewards are given, so they have no trailing zeros. Those of a policy vary with its sliders."""
    planning, (_, reward_symbol, _) = system.planning, system.build_symbols()
    decimal_digits = planning.selection.decimal_digits if planning.model.actions else None
    return build_state_vector(
        system.rewards, system.window, title=reward_symbol, decimal_digits=decimal_digits, colors=colors
    )


def _explain_cost(state_count: int) -> str:
    return (
        "Why n³: elimination removes n unknowns in turn, and each removal rewrites up to n × n entries. "
        f"Here n = {state_count:,}, so n³ = {state_count**3:,}; a million states would take 10¹⁸. "
        "A sweep of backups costs at most n², which is why large problems iterate."
    )

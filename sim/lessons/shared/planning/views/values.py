"""Exact values on the graph, and the backup of the selected state or action."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

from markupsafe import Markup

from sim.lessons.shared.planning.backup import BackupNode, ClickAttributes, render_backup_diagram
from sim.lessons.shared.planning.controls import render_state_picker
from sim.lessons.shared.planning.overlays import create_backup_overlay, create_selection_clicks
from sim.lessons.shared.planning.panels import (
    DIAGRAM_SIZE,
    GRAPH_SIZE,
    GRAPH_WEIGHT,
    render_best_actions,
    render_equation_panel,
    render_reason,
)
from sim.lessons.shared.planning.parameters import PlanningParameters
from sim.lessons.shared.planning.solution import ExactSolution, solve_model
from sim.rendering.cards import Hint, render_card, render_row
from sim.rendering.controls import render_tabs
from sim.rendering.graph import build_graph
from sim.rendering.markup import Content
from sim.runtime.lesson import Cursor, TableRow, View
from sim.runtime.parameters import ChoiceParameter


class BackupShape(NamedTuple):
    label: str
    starts_at_action: bool
    depth: int


BACKUP_SHAPES = {
    "v_from_q": BackupShape("v from q", starts_at_action=False, depth=1),
    "q_from_v": BackupShape("q from v", starts_at_action=True, depth=1),
    "v_from_v": BackupShape("v from v", starts_at_action=False, depth=2),
    "q_from_q": BackupShape("q from q", starts_at_action=True, depth=2),
}
BACKUP = ChoiceParameter("backup", "v_from_v", choices=BACKUP_SHAPES)
# {depth: the backups that a click on a state and on an action select}
_BACKUP_KEYS_BY_DEPTH = {1: ("v_from_q", "q_from_v"), 2: ("v_from_v", "q_from_q")}


class ValuesParameters(Protocol):
    @property
    def planning(self) -> PlanningParameters: ...


@dataclass(frozen=True, eq=False)
class ValuesResult:
    planning: PlanningParameters
    solution: ExactSolution
    backup_key: str | None  # None if the view shows no action values
    explanation: Content


def create_values_view[P: ValuesParameters](
    explain_values: Callable[[P], Content], get_backup_key: Callable[[P], str] | None = None
) -> View[P, ValuesResult]:
    """`explain_values` gives the note beside the equations. With `get_backup_key` the view also shows q."""

    def find_backup_key(parameters: P) -> str | None:
        return get_backup_key(parameters) if get_backup_key and parameters.planning.model.actions else None

    def compute_result(parameters: P) -> ValuesResult:
        return compute_values(parameters.planning, explain_values(parameters), find_backup_key(parameters))

    def render_controls(parameters: P) -> Content:
        backup_key = find_backup_key(parameters)
        tabs = _render_backup_tabs(backup_key) if backup_key else None
        return tabs, render_state_picker(parameters.planning)

    return View(
        compute_result,
        render_frame,
        render_controls=render_controls,
        iterate_rows=iterate_rows,
        key="values",
        label="Values",
    )


def compute_values(
    planning: PlanningParameters, explanation: Content, backup_key: str | None = None
) -> ValuesResult:
    solution = solve_model(planning.model, planning.gamma, planning.evaluated_policy)
    return ValuesResult(planning, solution, backup_key, explanation)


def build_selected_backup(result: ValuesResult) -> BackupNode:
    selection, lookahead = result.planning.selection, result.solution.lookahead
    shape = BACKUP_SHAPES[result.backup_key or "v_from_v"]
    if shape.starts_at_action and selection.state_action is not None:
        return lookahead.build_action_backup(selection.state_action, shape.depth)
    return lookahead.build_state_backup(selection.state, shape.depth)


def render_frame(result: ValuesResult, cursor: Cursor) -> Content:
    planning, root = result.planning, build_selected_backup(result)
    diagram = render_backup_diagram(root, planning.notation, _create_clicks(result), *DIAGRAM_SIZE)
    hint = "rings are states, dots are actions" if planning.model.actions else "one step ahead"
    return render_values(result, root, render_card("Backup diagram", hint, diagram))


def render_values(result: ValuesResult, root: BackupNode, side_card: Markup) -> Content:
    """The graph beside `side_card`, above the equations of the backup at `root`."""
    planning, solution, state_name = result.planning, result.solution, result.planning.state_name
    best_actions = render_best_actions(solution.lookahead, planning.selection.state)
    return (
        render_row(_render_graph_card(result, root), side_card),
        render_equation_panel(
            planning.notation.render_equations(root),
            best_actions and t"Best in {state_name}: {best_actions}.",
            render_reason(solution.reasons, state_name) or result.explanation,
        ),
    )


def iterate_rows(result: ValuesResult) -> Iterator[TableRow]:
    model, lookahead = result.planning.model, result.solution.lookahead
    values = lookahead.values.tolist()
    if not model.actions:
        yield ["state", "v"]
        yield from map(list, zip(model.states, values, strict=True))
        return
    is_best = lookahead.best_action_mask
    last_column = result.planning.policy.action_probabilities if is_best is None else is_best
    yield ["state", "v", "action", "q", "probability" if is_best is None else "best"]
    for state, name in enumerate(model.states):
        if not (state_actions := model.get_state_actions(state)):
            yield [name, values[state], "", "", ""]
        for index in state_actions:
            action = model.actions[model.state_action_actions[index]]
            action_value = float(lookahead.action_values[index])
            yield [name, values[state], action, action_value, float(last_column[index])]


@cache
def _render_backup_tabs(backup_key: str) -> Markup:
    return render_tabs(BACKUP.key, backup_key, {key: shape.label for key, shape in BACKUP_SHAPES.items()})


def _create_clicks(result: ValuesResult) -> ClickAttributes:
    """A click keeps the depth of the backup."""
    backup_keys = _BACKUP_KEYS_BY_DEPTH[BACKUP_SHAPES[result.backup_key].depth] if result.backup_key else ()
    return create_selection_clicks(result.planning.model, *backup_keys)


def _render_graph_card(result: ValuesResult, root: BackupNode) -> Markup:
    planning, lookahead, shows_actions = result.planning, result.solution.lookahead, bool(result.backup_key)
    overlay = create_backup_overlay(
        lookahead, root, planning.selection.decimal_digits, _create_clicks(result)
    )
    overlay = overlay._replace(
        action_values=lookahead.action_values if shows_actions else None,
        bellman_operator=result.solution.bellman_operator,
    )
    graph = build_graph(planning.model, *GRAPH_SIZE, has_action_values=shows_actions).render(overlay)
    hint = Hint(
        "every best action is marked in red" if planning.is_optimal and shows_actions else "",
        "click a state or an action" if shows_actions else "click a state",
    )
    title = "Optimal values" if planning.is_optimal else "Exact values"
    return render_card(title, hint, graph, weight=GRAPH_WEIGHT, panel="values")

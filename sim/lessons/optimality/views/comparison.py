"""Two policies, compared in each state."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.diagnostics import select_plural
from sim.common.expressions import Remark, Symbol, Term
from sim.lessons.optimality.parameters import SECOND_POLICY_KEY, Parameters, resolve_second_policy
from sim.lessons.shared.planning.backup import BackupNotation, Lookahead
from sim.lessons.shared.planning.controls import render_policy_bar, render_state_picker
from sim.lessons.shared.planning.overlays import create_backup_overlay, create_selection_clicks
from sim.lessons.shared.planning.panels import render_equation_panel, render_reason
from sim.lessons.shared.planning.parameters import PlanningParameters
from sim.lessons.shared.policy import Policy
from sim.planning import PolicyComparison, compare_policies, explain_nontermination
from sim.rendering.cards import render_answer, render_card, render_row, render_table, render_table_row
from sim.rendering.equations import render_equation
from sim.rendering.graph import BellmanOperator, build_graph, compute_color_scale
from sim.rendering.markup import Content, render_element
from sim.rendering.matrix import compute_index_window
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor, Table, View

MAX_TABLE_ROWS = 16
SIGN_SYMBOLS = {1: ">", 0: "=", -1: "<"}
SIGN_LABELS = {1: "better", 0: "equal", -1: "worse"}
ORDERING_SENTENCES = {
    "better": "π is better than π′",
    "worse": "π is worse than π′",
    "equal": "π and π′ are equally good",
    "incomparable": "π and π′ are incomparable",
}
TERMINAL_NOTE = "A terminal state is worth 0 under both."
ORDERING_RULE = render_equation(
    "π ≥ π′ ",
    Remark("if "),
    Symbol("v", "s", sub="π"),
    " ≥ ",
    Symbol("v", "s", sub="π′"),
    Remark("in every state"),
)


class ComparedPolicy(NamedTuple):
    symbol: str
    edit_kind: str  # of its sliders
    panel: str
    policy: Policy
    values: FloatArray  # [state]


@dataclass(frozen=True, eq=False)
class ComparisonResult:
    planning: PlanningParameters
    comparison: PolicyComparison
    policies: tuple[ComparedPolicy, ComparedPolicy]


def compute_result(parameters: Parameters) -> ComparisonResult:
    planning = parameters.planning
    first, second = planning.policy, resolve_second_policy(parameters.second_policy, planning)
    comparison = compare_policies(
        planning.model, planning.gamma, first.action_probabilities, second.action_probabilities
    )
    policies = (
        ComparedPolicy("π", "pi", "first", first, comparison.first_values),
        ComparedPolicy("π′", SECOND_POLICY_KEY, "second", second, comparison.second_values),
    )
    return ComparisonResult(planning, comparison, policies)


def render_frame(result: ComparisonResult, cursor: Cursor) -> Content:
    planning = result.planning
    color_scale = compute_color_scale(np.concatenate([compared.values for compared in result.policies]))
    cards, equations, sentences = [], [ORDERING_RULE], [_describe_signs(result)]
    for compared in result.policies:
        card, equation = _render_policy(planning, compared, color_scale)
        cards.append(card)
        equations.append(equation)
        reasons = explain_nontermination(planning.model, planning.gamma, compared.policy.action_probabilities)
        if reason := render_reason(reasons, planning.state_name):
            sentences.append(t"Under {compared.symbol}: {reason}")
    return render_row(cards, _render_table_card(result)), render_equation_panel(equations, *sentences)


def iterate_rows(result: ComparisonResult) -> Table:
    comparison = result.comparison
    labels = [SIGN_LABELS.get(sign, "undefined") for sign in comparison.signs.tolist()]
    columns = comparison.first_values.tolist(), comparison.second_values.tolist(), labels
    rows = zip(result.planning.model.states, *columns, strict=True)
    return [["state", "v of policy", "v of rival", "policy is"], *map(list, rows)]


def _render_policy(
    planning: PlanningParameters, compared: ComparedPolicy, color_scale: float
) -> tuple[Markup, Markup]:
    """A policy's card, and the equation of the selected state's value under it."""
    selection, symbol = planning.selection, compared.symbol
    probabilities = compared.policy.action_probabilities
    lookahead = Lookahead(planning.model, planning.gamma, compared.values, action_probabilities=probabilities)
    root = lookahead.build_state_backup(selection.state)
    overlay = create_backup_overlay(lookahead, root, selection.decimal_digits)
    overlay = overlay._replace(
        bellman_operator=BellmanOperator(planning.gamma, probabilities),
        color_scale=color_scale,
        state_action_colors={},
    )
    graph = build_graph(planning.model, 520, 340).render(overlay)
    policy_bar = render_policy_bar(compared.policy, selection, compared.edit_kind, symbol)
    notation = BackupNotation(planning.gamma, selection.decimal_digits, symbol, symbol)
    return (
        render_card(f"Policy {symbol}", "", graph, policy_bar, panel=compared.panel),
        notation.render_numeric_equation(root, show_symbol=True),
    )


def _render_table_card(result: ComparisonResult) -> Markup:
    model, selection, comparison = result.planning.model, result.planning.selection, result.comparison
    clicks, rows = create_selection_clicks(model), []
    for state in compute_index_window(len(model.states), selection.state, MAX_TABLE_ROWS):
        if state is None:
            rows.append(render_table_row("⋮", "", "", ""))
            continue
        link_key = f"s{state}"
        rows.append(
            render_table_row(
                model.states[state][:10],
                render_answer(format_fixed(comparison.first_values[state], selection.decimal_digits)),
                Term(SIGN_SYMBOLS.get(comparison.signs[state], "?"), "neutral", answer=True),
                render_answer(format_fixed(comparison.second_values[state], selection.decimal_digits)),
                class_=state == selection.state and "current",
                data_link=link_key,
                **clicks[link_key],
            )
        )
    header = "State", Symbol("v", sub="π"), render_element("span", "is"), Symbol("v", sub="π′")
    ordering = render_element("p", render_answer(ORDERING_SENTENCES[comparison.ordering]), class_="ranking")
    return render_card("State by state", "", render_table(header, rows, tabindex="0"), ordering, weight=0.52)


def _describe_signs(result: ComparisonResult) -> Content:
    """In how many nonterminal states π is better, equal, worse or not ranked."""
    is_terminal = result.planning.model.terminal
    signs = result.comparison.signs[~is_terminal]
    better, equal, worse = (int((signs == sign).sum()) for sign in (1, 0, -1))
    unranked = int(np.isnan(signs).sum())
    outcomes = (
        (better, "π is better in 1 state.", f"π is better in {better:,} states."),
        (equal, "They are equal in 1 state.", f"They are equal in {equal:,} states."),
        (worse, "π is worse in 1 state.", f"π is worse in {worse:,} states."),
        (unranked, "They are not ranked in 1 state.", f"They are not ranked in {unranked:,} states."),
    )
    sentence = render_answer(" ".join(select_plural(count, *forms) for count, *forms in outcomes if count))
    return (sentence, " ", TERMINAL_NOTE) if is_terminal.any() else sentence


VIEW = View(
    compute_result,
    render_frame,
    render_controls=lambda parameters: render_state_picker(parameters.planning),
    iterate_rows=iterate_rows,
    key="compare",
    label="Compare",
)

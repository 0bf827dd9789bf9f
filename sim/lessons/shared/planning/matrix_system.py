"""The linear system v = R + γPv of a policy, and the equations that work through one of its rows."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.common.cache import memoize
from sim.common.expressions import Expression, Name, Remark, Superscript, Symbol, Term, join_expressions
from sim.lessons.shared.planning.backup import ROOT_COLOR, SUCCESSOR_COLOR, BackupNode, Lookahead
from sim.lessons.shared.planning.parameters import PlanningParameters
from sim.lessons.shared.planning.solution import ExactSolution
from sim.mdp import Model
from sim.planning import build_induced_model, compute_expected_rewards, compute_transition_probabilities
from sim.planning.fundamental_matrix import compute_inverse_columns
from sim.rendering.equations import render_equation
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import Content
from sim.rendering.matrix import IndexWindow, compute_successors
from sim.rendering.numbers import format_compact, format_equality_sign, parenthesize_negative

MAX_AVERAGE_TERMS = 7


@dataclass(frozen=True, eq=False)
class MatrixSystem:
    """The result of the matrix view. An MDP is represented by the MRP that its policy induces."""

    planning: PlanningParameters
    form: str  # the link's `form`
    solution: ExactSolution
    window: IndexWindow  # the states whose rows and columns are shown

    @cached_property
    def rewards(self) -> FloatArray:
        """[state]: R^π."""
        return compute_expected_rewards(self.planning.model, self.planning.policy.action_probabilities)

    @cached_property
    def graph_model(self) -> Model:
        """The model to draw. Its transitions, and so its layout, do not depend on the policy."""
        model = self.planning.model
        return _build_graph_model(model) if model.actions else model

    @cached_property
    def reward_process(self) -> Model:
        """The induced MRP, with the transitions of `graph_model`."""
        model, graph_model = self.planning.model, self.graph_model
        if not model.actions:
            return model
        induced_transitions = _compute_cell_indices(graph_model).searchsorted(_compute_cell_indices(model))
        probabilities = compute_transition_probabilities(model, self.planning.policy.action_probabilities)
        return replace(
            graph_model,
            probabilities=np.bincount(induced_transitions, probabilities).astype(float),
            rewards=self.rewards[graph_model.state_indices],
        )

    @cached_property
    def process_policy(self) -> FloatArray:
        """[state_action]: the only policy of `reward_process`."""
        return np.ones(len(self.graph_model.state_action_states))

    @cached_property
    def inverse_columns(self) -> dict[int, FloatArray] | None:
        """{state in `window`: its column of (I − γP)⁻¹}, or None if the matrix is singular."""
        planning, states = self.planning, [state for state in self.window if state is not None]
        probabilities = planning.policy.action_probabilities
        columns = compute_inverse_columns(planning.model, planning.gamma, probabilities, states)
        return None if columns is None else dict(zip(states, columns.T, strict=True))

    def build_symbols(self) -> tuple[Symbol, Symbol, Symbol]:
        """v, R and P, marked with π if the model has actions."""
        policy = "π" if self.planning.model.actions else None
        return Symbol("v", sub=policy), Symbol("R", sup=policy), Symbol("P", sup=policy)


def build_inverse_symbol(transition_symbol: Symbol) -> Expression:
    return "(", Symbol("I"), " − γ", transition_symbol, ")", Superscript("−1")


def render_system_equations(system: MatrixSystem) -> Content:
    """The equation and its solution in matrix notation, then two lines for the selected state's row."""
    planning, (v, r, p) = system.planning, system.build_symbols()
    has_actions, notation = bool(planning.model.actions), planning.notation
    rule = render_equation(t"{v} = {r} + γ{p}{v}", Remark("so "), t"{v} = {build_inverse_symbol(p)} {r}")
    lookahead = Lookahead(
        system.reward_process,
        planning.gamma,
        system.solution.values,
        action_probabilities=system.process_policy,
    )
    root = lookahead.build_state_backup(planning.selection.state)
    backup = notation.render_numeric_equation(root, show_symbol=True)
    explains_inverse = system.form == "solution" or (system.form == "both" and not has_actions)
    if explains_inverse and system.inverse_columns is not None:
        return rule, backup, _render_inverse_row(system, system.inverse_columns, root)
    definition = _render_policy_averages(system) if has_actions else notation.render_symbolic_equation(root)
    return rule, definition, backup


def _render_inverse_row(system: MatrixSystem, columns: dict[int, FloatArray], root: BackupNode) -> Markup:
    """The selected state's row of the inverse, times R."""
    notation, row = system.planning.notation, system.planning.selection.state
    terms: list[Expression] = [
        (
            Term(notation.format_value(column[row]), SUCCESSOR_COLOR, f"s{state}"),
            "·",
            _format_factor(system.rewards[state]),
        )
        for state, column in columns.items()
        if column[row] and system.rewards[state]
    ]
    if None in system.window:
        terms.append("…")
    value = Term(notation.format_value(root.value), ROOT_COLOR, root.link_key, answer=True)
    total = join_expressions(" + ", terms) or "0"
    return render_equation(notation.build_root_symbol(root), " = ", value, " ≈ ", total)


def _render_policy_averages(system: MatrixSystem) -> Markup:
    """The selected state's R^π and one entry of its row of P^π, as averages over its actions."""
    planning = system.planning
    model, state, policy = planning.model, planning.selection.state, planning.policy.action_probabilities
    if not (state_actions := model.get_state_actions(state)):
        return render_equation()

    def build_average(transition_values: FloatArray, total: float) -> Expression:
        terms = []
        for state_action in state_actions[:MAX_AVERAGE_TERMS]:
            transitions = slice(*model.transition_offsets[state_action : state_action + 2])
            mean = float(model.probabilities[transitions] @ transition_values[transitions])
            terms.append(f"{format_compact(policy[state_action])}·{_format_factor(mean)}")
        if len(state_actions) > MAX_AVERAGE_TERMS:
            terms.append("…")
        text = format_compact(round(total, 12))
        return " = ", " + ".join(terms), format_equality_sign(text, total), Term(text, "neutral", answer=True)

    # The most instructive entry is the one that sums the most transitions, preferably not a self-loop.
    start, stop = model.transition_offsets[[state_actions.start, state_actions.stop]]
    transition_counts = Counter(model.next_state_indices[start:stop].tolist())
    next_state = min(transition_counts, key=lambda index: (-transition_counts[index], index == state))
    probability, _ = compute_successors(model, policy, state)[next_state]
    name, next_name = (Name(truncate_text(model.states[index], 110)) for index in (state, next_state))
    return render_equation(
        Symbol("R", name, sup="π"),
        build_average(model.rewards, system.rewards[state]),
        Remark("and "),
        Symbol("P", name, next_name, sup="π"),
        build_average((model.next_state_indices == next_state).astype(float), probability),
    )


def _format_factor(value: float) -> str:
    return parenthesize_negative(format_compact(round(value, 12)))


def _compute_cell_indices(model: Model) -> IntArray:
    """[transition]: the row-major index of its entry in P."""
    return model.state_indices * len(model.states) + model.next_state_indices


@memoize
def _build_graph_model(model: Model) -> Model:
    induced_model = build_induced_model(
        model, model.compute_action_probabilities(), average_rewards=True, keep_zero_probabilities=True
    )
    return replace(induced_model, rewards=np.zeros_like(induced_model.rewards))

"""The cards that both tabs share. Each tab adds one card, beside the estimated model."""

from collections.abc import Callable
from functools import partial

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.diagnostics import select_plural
from sim.lessons.certainty_equivalence.count_table import render_count_card
from sim.lessons.certainty_equivalence.equations import render_estimate_equations
from sim.lessons.certainty_equivalence.estimate import (
    ESTIMATE_COLOR,
    ModelEstimate,
    compute_estimate,
    select_state_action,
)
from sim.lessons.certainty_equivalence.result import CertaintyEquivalenceResult
from sim.lessons.shared.episodes.graphs import build_episode_graph, remove_forced_actions
from sim.lessons.shared.state_selection import create_state_click_attributes
from sim.mdp import Model
from sim.rendering.cards import Hint, render_card, render_note, render_row
from sim.rendering.episode_strip import render_episode_strip
from sim.rendering.equations import render_equation_list
from sim.rendering.graph import GraphOverlay
from sim.rendering.graph.text import format_short_probability
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact

GRAPH_SIZE = 660, 268
MAX_FRACTION_DENOMINATOR = 9  # above it, a transition's label is a decimal

type CardRenderer = Callable[
    [CertaintyEquivalenceResult, ModelEstimate, int], Markup
]  # the last is the state being explained


def render_layout(
    result: CertaintyEquivalenceResult, step: int, render_comparison_card: CardRenderer
) -> Content:
    estimate = compute_estimate(result.problem, step)
    state_action = select_state_action(estimate, result.selected_state)
    state = int(estimate.model.state_action_states[state_action])
    return (
        render_episode_strip(result.problem.episodes, step),
        render_row(
            _render_estimate_card(result, estimate, state),
            render_comparison_card(result, estimate, state),
            weight=1.33,
        ),
        render_row(render_count_card(estimate, state_action), _render_equation_card(estimate, state_action)),
    )


def render_graph(model: Model, overlay: GraphOverlay) -> Markup:
    return build_episode_graph(model, *GRAPH_SIZE, has_notes=True).render(overlay)


def _render_estimate_card(result: CertaintyEquivalenceResult, estimate: ModelEstimate, state: int) -> Markup:
    model, empirical_model, step = estimate.model, estimate.empirical_model, estimate.step
    visit_counts, transition_labels = empirical_model.visit_counts, _build_probability_labels(estimate)
    reward_sums = empirical_model.sum_by_state(empirical_model.transition_counts * model.rewards)
    action_frequencies = estimate.state_action_counts / np.maximum(visit_counts, 1)[model.state_action_states]
    overlay = GraphOverlay(
        values=estimate.values,
        color_scale=result.color_scale,
        get_note=partial(_format_reward_note, estimate, reward_sums),
        unvisited=visit_counts == 0,
        state_colors={state: ESTIMATE_COLOR},
        action_probabilities=action_frequencies if remove_forced_actions(model).actions else None,
        token_transition=estimate.latest_transition,
        animation_key=str(step),
        visible_transitions=transition_labels,
        transition_labels=transition_labels,
        click_attributes=create_state_click_attributes(model, result.selected_state),
    )
    hint = select_plural(
        step, f"from {step:,} tuple, with its exact values", f"from {step:,} tuples, with its exact values"
    )
    graph = render_graph(model, overlay)
    return render_card("Estimated model", hint, graph, color=ESTIMATE_COLOR, panel="estimate")


def _build_probability_labels(estimate: ModelEstimate) -> dict[int, str]:
    """{transition: P̂} for the observed transitions."""
    counts = estimate.empirical_model.transition_counts
    transitions = np.flatnonzero(counts)
    totals = estimate.state_action_counts[estimate.model.transition_state_actions[transitions]]
    return {
        transition: f"{count}/{total}"
        if total <= MAX_FRACTION_DENOMINATOR
        else format_short_probability(count / total)
        for transition, count, total in zip(
            transitions.tolist(), counts[transitions].tolist(), totals.tolist(), strict=True
        )
    }


def _format_reward_note(estimate: ModelEstimate, reward_sums: FloatArray, state: int) -> str:
    if visit_count := estimate.empirical_model.visit_counts[state]:
        return f"r̂ = {format_compact(round(float(reward_sums[state] / visit_count), 2))}"
    return "" if estimate.model.terminal[state] else "unknown"


def _render_equation_card(estimate: ModelEstimate, state_action: int) -> Markup:
    note: str
    if estimate.notices:
        note = estimate.notices[-1]  # the last is about infinite values, if there are any
    elif estimate.model.actions:
        note = (
            "Each action is weighted by how often it was taken, N(s, a)/N(s), and not by π. "
            "That is what makes these values equal batch TD’s."
        )
    else:
        note = "These equations are solved for all states at once. Batch TD converges to the same values."
    equations = render_equation_list(*render_estimate_equations(estimate, state_action))
    return render_card(
        "Solved again", Hint("", "click a state to keep it here"), equations, render_note(note)
    )

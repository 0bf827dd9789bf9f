"""Episodes sampled under the policy, one time step at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.expressions import Name, Remark, Symbol, Term
from sim.lessons.mdp.parameters import EPISODES_VIEW_KEY, Parameters
from sim.lessons.shared.episodes.sampling import load_sampled_source
from sim.lessons.shared.episodes.timeline import (
    create_episode_timeline,
    get_latest_transition,
)
from sim.lessons.shared.planning.backup import ROOT_COLOR, SUCCESSOR_COLOR
from sim.lessons.shared.planning.overlays import create_backup_overlay
from sim.lessons.shared.planning.panels import render_equation_panel, render_reason
from sim.lessons.shared.planning.parameters import PlanningParameters
from sim.lessons.shared.planning.solution import ExactSolution, solve_policy
from sim.mdp.episodes import Episodes
from sim.prediction import compute_returns
from sim.rendering.cards import (
    render_answer,
    render_card,
    render_note,
    render_row,
    render_table,
    render_table_row,
)
from sim.rendering.controls import create_click_attributes, render_playback_controls, render_sampling_buttons
from sim.rendering.episode_strip import find_episode_index, get_time_step_range, render_episode_strip
from sim.rendering.equations import build_discounted_sum, render_equation
from sim.rendering.graph import build_graph
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact, format_equality_sign, format_fixed
from sim.runtime.lesson import Cursor, TableRow, View

MAX_LISTED_EPISODES = 12
MAX_RETURN_TERMS = 10
SAMPLING_NOTE = "Each step is two draws: the policy picks an action, then the model picks the next state."


@dataclass(frozen=True, eq=False)
class EpisodesResult:
    planning: PlanningParameters
    solution: ExactSolution
    episodes: Episodes
    returns: FloatArray  # [episode]; NaN if it was truncated
    start_value: float  # the exact value, averaged over the start distribution


def compute_result(parameters: Parameters) -> EpisodesResult:
    planning, start_probabilities = parameters.planning, parameters.planning.model.start
    episodes = load_sampled_source(planning.policy, parameters.sampling).episodes
    solution = solve_policy(planning.policy, planning.gamma)
    returns = compute_returns(episodes, planning.gamma)[episodes.episode_offsets[:-1]]
    start_states = np.flatnonzero(start_probabilities)
    with np.errstate(invalid="ignore"):  # ∞ − ∞ is undefined
        start_value = float(start_probabilities[start_states] @ solution.values[start_states])
    return EpisodesResult(planning, solution, episodes, returns, start_value)


def render_frame(result: EpisodesResult, cursor: Cursor) -> Content:
    planning, solution, step = result.planning, result.solution, cursor.step
    selection = planning.selection
    transition = get_latest_transition(result.episodes, step)
    overlay = create_backup_overlay(solution.lookahead, None, selection.decimal_digits)
    overlay = overlay._replace(
        bellman_operator=solution.bellman_operator,
        state_colors={selection.state: ROOT_COLOR},
        token_transition=transition,
        animation_key=str(step),
    )
    graph = build_graph(planning.model, 870, 360).render(overlay)
    graph_card = render_card("Following π", "with its exact values", graph, weight=2, panel="values")

    if transition is None:
        equations = render_equation(Remark("No step taken yet.")), render_equation()
    else:
        equations = _render_probabilities(result, transition), _render_return(result, step)
    root = solution.lookahead.build_state_backup(selection.state)
    return (
        render_episode_strip(result.episodes, step),
        render_row(graph_card, _render_returns_card(result, step)),
        render_equation_panel(
            (equations, planning.notation.render_numeric_equation(root, show_symbol=True)),
            render_reason(solution.reasons, planning.state_name) or SAMPLING_NOTE,
        ),
    )


def iterate_rows(result: EpisodesResult) -> Iterator[TableRow]:
    yield ["episode", "step", "state", "action", "reward", "next state"]
    for episode_index in range(len(result.episodes)):
        for step, (state, action, reward, next_state) in enumerate(result.episodes[episode_index], 1):
            yield [episode_index + 1, step, state, action or "", reward, next_state]


def _render_probabilities(result: EpisodesResult, transition: int) -> Markup:
    """The probabilities of the sampled action and of the sampled next state."""
    model, policy = result.planning.model, result.planning.policy.action_probabilities
    state, action, _, next_state = result.episodes.get_transition(transition)
    condition = t"{Name(state)}, {Name(action)}" if action else Name(state)
    probability = format_compact(model.probabilities[transition])
    transition_term = Term(
        t"{Symbol('P')}({Name(next_state)} | {condition}) = {probability}", "neutral", f"r{transition}"
    )
    if not action:
        return render_equation(transition_term)
    state_action = model.transition_state_actions[transition]
    action_probability = format_compact(policy[state_action])
    action_term = Term(
        t"π({Name(action)} | {Name(state)}) = {action_probability}", "neutral", f"c{state_action}"
    )
    return render_equation(action_term, Remark("then "), transition_term)


def _render_return(result: EpisodesResult, step: int) -> Markup:
    """The discounted sum of the current episode's rewards up to `step`."""
    planning, episodes = result.planning, result.episodes
    episode_index = find_episode_index(episodes, step)
    time_steps = get_time_step_range(episodes, episode_index)
    rewards = episodes.rewards[episodes.transition_indices[time_steps.start : step]].tolist()
    partial_sum = Symbol("G"), " = ", build_discounted_sum(rewards, planning.gamma, MAX_RETURN_TERMS)
    if step < time_steps.stop:
        return render_equation(partial_sum, " + …")
    if not episodes.finished[episode_index]:
        return render_equation(partial_sum, " + …", Remark("cut off, so there is no return"))
    episode_return = result.returns[episode_index]
    text = format_fixed(episode_return, planning.selection.decimal_digits)
    equality_sign = format_equality_sign(text, episode_return)
    return render_equation(partial_sum, equality_sign, Term(text, SUCCESSOR_COLOR, answer=True))


def _render_returns_card(result: EpisodesResult, step: int) -> Markup:
    episodes, decimal_digits = result.episodes, result.planning.selection.decimal_digits
    completed_count = int(episodes.episode_offsets.searchsorted(step, "right")) - 1
    rows = []
    for index in range(max(completed_count - MAX_LISTED_EPISODES, 0), completed_count):
        time_steps = get_time_step_range(episodes, index)
        start_state = episodes.states[episodes.state_indices[episodes.transition_indices[time_steps.start]]]
        is_terminated, episode_return = episodes.finished[index], result.returns[index]
        rows.append(
            render_table_row(
                f"{index + 1:,}",
                start_state[:10],
                f"{len(time_steps):,}",
                render_answer(format_fixed(episode_return, decimal_digits)) if is_terminated else "cut off",
                class_=time_steps.stop == step and "current",
                **create_click_attributes(step=time_steps.start + 1),
            )
        )
    table = render_table(("Episode", "From", "Steps", "Return G"), rows, tabindex="0")
    note = render_note(_describe_mean_return(result, completed_count))
    return render_card("Returns", "samples of the start’s value", table, note)


def _describe_mean_return(result: EpisodesResult, episode_count: int) -> Content:
    """The mean return of the first `episode_count` episodes, beside the exact value."""
    decimal_digits = result.planning.selection.decimal_digits
    exact = Term(format_fixed(result.start_value, decimal_digits), ROOT_COLOR, answer=True)
    if not episode_count:
        return t"No return yet · exact {exact}"
    if not result.episodes.finished[:episode_count].all():  # the mean of the others would be biased
        return t"Some were cut off, so no mean · exact {exact}"
    returns = result.returns[:episode_count]
    mean = Term(format_fixed(returns.mean(), decimal_digits), SUCCESSOR_COLOR, answer=True)
    if episode_count == 1:
        return t"Mean of 1 return {mean} · exact {exact}"
    standard_error = format_fixed(returns.std(ddof=1) / episode_count**0.5, decimal_digits)
    return t"Mean of {episode_count:,} returns {mean} (s.e. {standard_error}) · exact {exact}"


VIEW = View(
    compute_result,
    render_frame,
    create_timeline=lambda result: create_episode_timeline(result.episodes),
    render_controls=lambda parameters: (render_sampling_buttons(), render_playback_controls()),
    iterate_rows=iterate_rows,
    key=EPISODES_VIEW_KEY,
    label="Episodes",
)

"""The explanation of Monte Carlo. When an episode terminates, substeps show its returns in reverse order."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from markupsafe import Markup

from sim.common.cache import memoize
from sim.common.expressions import Expression, Name, Remark, Symbol, Term
from sim.lessons.shared.episodes.timeline import get_current_time_steps, is_terminal_step
from sim.lessons.shared.prediction.panels.explanation import (
    NO_DATA_EQUATION,
    STATE_VALUE,
    Explanation,
    build_result,
    build_update,
    format_state_name,
    render_update_rule,
)
from sim.lessons.shared.prediction.runs import MethodRun
from sim.mdp.episodes import Episodes
from sim.mdp.truncation import find_nonterminating_states
from sim.prediction import UpdateRecord
from sim.rendering.cards import render_answer
from sim.rendering.equations import build_discounted_sum, render_equation
from sim.rendering.graph import BackupArrow
from sim.rendering.markup import Content
from sim.rendering.numbers import format_equality_sign, format_fixed, round_as_displayed
from sim.runtime.lesson import Cursor

MAX_SUBSTEPS = 40
RETURN_SUBSTEP_DURATION = 1.4
_UPDATE_RULE = render_update_rule(STATE_VALUE, Symbol("G"))


@memoize
def find_first_visits(episodes: Episodes, time_steps: range) -> list[int]:
    """Those of an episode's `time_steps` that are the first visit to their state."""
    states = episodes.state_indices[episodes.transition_indices[time_steps.start : time_steps.stop]]
    return (time_steps.start + np.sort(np.unique(states, return_index=True)[1])).tolist()


def list_explained_time_steps(episodes: Episodes, step: int) -> Sequence[int]:
    """[substep − 1]: the time step whose return it shows. A long episode shows only first visits."""
    if not is_terminal_step(episodes, step):
        return ()
    time_steps = get_current_time_steps(episodes, step)
    if len(time_steps) <= MAX_SUBSTEPS:
        return time_steps[::-1]
    return find_first_visits(episodes, time_steps)[:MAX_SUBSTEPS][::-1]


def find_explained_time_step(episodes: Episodes, cursor: Cursor) -> int | None:
    """The time step whose return the substep shows, if any. Further substeps repeat the last one."""
    time_steps = list_explained_time_steps(episodes, cursor.step)[: cursor.substep] if cursor.substep else ()
    return time_steps[-1] if time_steps else None


def count_substeps(run: MethodRun, step: int) -> int:
    return len(list_explained_time_steps(run.episodes, step))


def explain_step(run: MethodRun, cursor: Cursor) -> Explanation:
    episodes, step = run.episodes, cursor.step
    if not is_terminal_step(episodes, step):
        return Explanation([_UPDATE_RULE, _render_partial_return(run, step) if step else NO_DATA_EQUATION])
    time_step = find_explained_time_step(episodes, cursor)
    if time_step is None:
        time_step = _find_summary_time_step(run, step)
    transition = int(episodes.transition_indices[time_step])
    state, update_index = int(episodes.state_indices[transition]), run.history.find_update_index(time_step)
    update = None if update_index is None else run.get_update(update_index)
    return_value = update.target if update else float(run.history.returns[time_step])
    name, result = format_state_name(run, state), build_result(return_value, "purple")
    return_equation = render_equation(
        Term(Symbol("G", Name(name)), "purple"),
        " = ",
        _build_reward_sum(run, time_step, step),
        format_equality_sign(format_fixed(return_value), return_value),
        result,
    )
    if update is None:
        color, remark = "muted", Remark(f"Not this episode’s first visit to {name}, so it does not count.")
        update_equation = render_equation(remark)
    else:
        color, expression = run.color, build_update(run, update, result, round_as_displayed(update.target))
        update_equation = render_equation(expression, _build_visit_remark(run, update))
    arrow = BackupArrow(transition, f"G = {format_fixed(return_value)}", "purple")
    return Explanation(
        [return_equation, update_equation],
        {state: color},
        backup_arrow=arrow if cursor.substep else None,
        animation_substep=cursor.substep,
        has_token=not cursor.substep,
    )


def render_return_caption(run: MethodRun, first_time_step: int, time_step: int) -> Content:
    """For the strip of a terminated episode: the returns from `first_time_step` on."""
    if time_step < first_time_step:
        return None
    color = "muted" if run.history.find_update_index(time_step) is None else run.color
    return render_answer(Term(format_fixed(float(run.history.returns[time_step])), color))


def _find_summary_time_step(run: MethodRun, step: int) -> int:
    """The last counted visit to the summary state, whose update gives the value on the graph.

    If the episode does not visit that state, its first state is used.
    """
    indices = run.history.get_update_indices(step)
    states = run.history.states[indices.start : indices.stop]
    state = run.summary_state if run.summary_state is not None and run.summary_state in states else states[0]
    return int(run.history.time_steps[indices[np.flatnonzero(states == state)[-1]]])


def _build_visit_remark(run: MethodRun, update: UpdateRecord) -> Remark | None:
    """The position of `update` among the episode's updates of its state, if there are several."""
    indices = run.history.get_update_indices(update.step)
    offsets = np.flatnonzero(run.history.states[indices.start : indices.stop] == update.state)
    if len(offsets) == 1:
        return None
    return Remark(f"visit {offsets.searchsorted(update.index - indices.start) + 1:,} of {len(offsets):,}")


def _build_reward_sum(run: MethodRun, start: int, stop: int) -> Expression:
    rewards = run.episodes.rewards[run.episodes.transition_indices[start:stop]]
    return build_discounted_sum(cast(Sequence[float], rewards), run.history.gamma, 5)


def _render_partial_return(run: MethodRun, step: int) -> Markup:
    episodes = run.episodes
    time_steps = get_current_time_steps(episodes, step)
    first_state = int(episodes.state_indices[episodes.transition_indices[time_steps.start]])
    symbol = Symbol("G", Name(format_state_name(run, first_state)))
    status = _explain_missing_return(run, step) if step == time_steps.stop else "not known yet"
    reward_sum = _build_reward_sum(run, time_steps.start, step)
    return render_equation(symbol, " = ", reward_sum, " + …", Remark(status), muted=True)


def _explain_missing_return(run: MethodRun, step: int) -> str:
    source_parameters = run.problem.parameters.source_parameters
    if source_parameters.is_sampled:
        policy = source_parameters.model_parameters.policy
        last_state = run.episodes.next_state_indices[run.episodes.transition_indices[step - 1]]
        if find_nonterminating_states(policy.model, policy.action_probabilities)[last_state]:
            return "it can never end, so there is no return"
    return "cut off, so there is no return"

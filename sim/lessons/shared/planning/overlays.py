"""A backup highlighted on the model's graph, and the clicks that select another."""

import numpy as np

from sim.common.cache import memoize
from sim.lessons.shared.planning.backup import (
    BEST_COLOR,
    ROOT_COLOR,
    SUCCESSOR_COLOR,
    BackupNode,
    ClickAttributes,
    Lookahead,
)
from sim.lessons.shared.state_selection import STATE_NAME
from sim.mdp import Model
from sim.rendering.controls import create_click_attributes, create_state_picker_attributes
from sim.rendering.graph import GraphOverlay, compute_color_scale

MAX_CLICKABLE_ACTIONS = 4000
_TILE_ATTRIBUTES = create_state_picker_attributes(STATE_NAME.key, action="")


def create_backup_overlay(
    lookahead: Lookahead,
    root: BackupNode | None,
    decimal_digits: int,
    click_attributes: ClickAttributes | None = None,
) -> GraphOverlay:
    """The values of `lookahead` with its policy or best actions, and the backup at `root` in its colors.

    By default a click on a state selects it.
    """
    model, is_best = lookahead.model, lookahead.best_action_mask
    best_actions = np.flatnonzero(is_best).tolist() if is_best is not None and model.actions else []
    best_action_colors = dict.fromkeys(best_actions, BEST_COLOR)
    state_action_colors = best_action_colors.copy()
    state_colors: dict[int, str] = {}
    transition_colors: dict[int, str] = {}
    if root:
        # The first colored state is the one that a large model's close-up shows.
        state_colors[model.state_index_by_name[root.names[0]]] = "muted" if root.is_action else ROOT_COLOR
        for node in (root, *(branch.node for branch in root.iterate_branches())):
            if not node.is_action:
                state_colors.setdefault(node.model_index, node.color)
            elif is_best is None or node is root:
                state_action_colors.setdefault(node.model_index, node.color)
        if not model.actions:
            transitions = [branch.transition for branch in root.branches if branch.transition is not None]
            transition_colors = dict.fromkeys(transitions, SUCCESSOR_COLOR)
    return GraphOverlay(
        values=lookahead.values,
        color_scale=compute_color_scale(lookahead.values),
        decimal_digits=decimal_digits,
        action_probabilities=lookahead.action_probabilities if model.actions else None,
        best_actions=best_action_colors.keys(),
        state_colors=state_colors,
        state_action_colors=state_action_colors,
        transition_colors=transition_colors,
        click_attributes=create_selection_clicks(model) if click_attributes is None else click_attributes,
        tile_attributes=_TILE_ATTRIBUTES,
    )


@memoize
def create_selection_clicks(model: Model, state_backup: str = "", action_backup: str = "") -> ClickAttributes:
    """A click selects a state, and sets `backup` to `state_backup` if it is given.

    With an `action_backup`, actions are clickable in the same way.
    """
    changes = {"backup": state_backup} if state_backup else {}
    clicks = {
        f"s{state}": create_click_attributes(state=name, action="", **changes)
        for state, name in enumerate(model.states)
    }
    state_action_count = len(model.state_action_states)
    if action_backup and model.actions and state_action_count <= MAX_CLICKABLE_ACTIONS:
        for state_action in range(state_action_count):
            clicks[f"c{state_action}"] = create_click_attributes(
                state=model.states[model.state_action_states[state_action]],
                action=model.actions[model.state_action_actions[state_action]],
                backup=action_backup,
            )
    return clicks

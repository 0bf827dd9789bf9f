"""Selecting the state that a page explains, by the link's `state` or by a click on the graph."""

from collections.abc import Mapping

from sim.common.cache import memoize
from sim.mdp import Model
from sim.rendering.controls import create_click_attributes
from sim.rendering.markup import AttributeValue
from sim.runtime.parameters import TextParameter

MAX_CLICKABLE_STATES = 200

STATE_NAME = TextParameter("state")


def find_selected_state(model: Model, name: str) -> int | None:
    """None if the state is terminal or unknown: the link may name a state of a previous model."""
    state = model.state_index_by_name.get(name)
    return None if state is None or model.terminal[state] else state


@memoize
def create_state_click_attributes(
    model: Model, selected_state: int | None
) -> Mapping[str, Mapping[str, AttributeValue]]:
    """For `GraphOverlay.click_attributes`. A click sets `state`, or clears it on `selected_state`."""
    return {
        f"s{state}": create_click_attributes(state="" if state == selected_state else name)
        for state, name in enumerate(model.states[:MAX_CLICKABLE_STATES])
        if not model.terminal[state]
    }

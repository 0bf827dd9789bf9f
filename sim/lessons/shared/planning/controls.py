"""The menus and controls of the lessons on Bellman equations."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from markupsafe import Markup

from sim.common.cache import memoize
from sim.lessons.shared.model_parameters import render_model_select
from sim.lessons.shared.planning.parameters import (
    ACTION_NAME,
    DECIMAL_DIGITS,
    GAMMA,
    PlanningParameters,
    Selection,
)
from sim.lessons.shared.policy import Policy, render_policy_buttons, render_policy_sliders
from sim.lessons.shared.state_selection import STATE_NAME
from sim.mdp import Model
from sim.rendering.controls import (
    create_click_attributes,
    render_field,
    render_gamma_slider,
    render_menu,
    render_select,
    render_tabs,
    render_text_input,
)
from sim.rendering.markup import Content, join_lines, render_element
from sim.rendering.numbers import format_link_number
from sim.runtime.lesson import View, get_view_labels

GAMMA_SHORTCUTS = {gamma: f"γ = {gamma}" for gamma in ("0", "0.9", "1")}
DECIMAL_DIGIT_LABELS = {
    str(count): str(count) for count in range(DECIMAL_DIGITS.minimum, DECIMAL_DIGITS.maximum + 1)
}
MAX_LISTED_STATES = 100  # a larger model gets a text input instead of a drop-down list
MAX_POLICY_SLIDERS = 8


def render_planning_menus(
    planning: PlanningParameters,
    views: tuple[View[Any, Any], ...],
    view_key: str,
    options: Content,
    *,
    tab_step: str = "0",
    model_resets: Mapping[str, str] | None = None,
) -> Content:
    """The tabs, which open at `tab_step`, the model menu, and an Options menu that ends with `options`."""
    resets = {STATE_NAME.key: "", ACTION_NAME.key: "", GAMMA.key: "", **(model_resets or {})}
    return (
        _render_view_tabs(views, view_key, tab_step),
        render_model_select(planning.model_parameters, resets),
        render_menu("Options", _render_decimal_digits_field(planning.selection.decimal_digits), options),
    )


def render_gamma_controls(gamma: float) -> Content:
    text = format_link_number(gamma)
    return render_gamma_slider(gamma), _render_gamma_shortcuts(text if text in GAMMA_SHORTCUTS else "")


def render_state_picker(planning: PlanningParameters) -> Markup:
    """The equivalent of a click on a state, which also reaches states that are too small to click."""
    return _render_state_picker(planning.model, planning.state_name)


def render_policy_bar(
    policy: Policy, selection: Selection, edit_kind: str = "pi", symbol: str = "π"
) -> Content:
    """The sliders of every state or, if there are too many, of the selected state."""
    model = policy.model
    if not model.actions:
        return None
    shows_all_states = policy.slider_counts.sum() <= MAX_POLICY_SLIDERS
    states = np.flatnonzero(policy.slider_counts).tolist() if shows_all_states else [selection.state]
    sliders = [
        slider for state in states for slider in render_policy_sliders(policy, state, edit_kind, symbol)
    ]
    if len(sliders) > MAX_POLICY_SLIDERS and selection.state_action is not None:
        selected_index = selection.state_action - model.action_offsets[selection.state]
        start = max(selected_index + 1 - MAX_POLICY_SLIDERS, 0)  # a window that includes the selected action
        sliders = sliders[start : start + MAX_POLICY_SLIDERS]
    state_name = model.states[selection.state]
    content = sliders or render_element("span", t"There is nothing to choose in {state_name}.")
    return render_element("div", join_lines(render_policy_buttons(edit_kind), content), class_="policy")


@cache
def _render_view_tabs(views: tuple[View[Any, Any], ...], view_key: str, step: str) -> Markup:
    return render_tabs("view", view_key, get_view_labels(views), step=step, tip="", action="")


@cache
def _render_decimal_digits_field(decimal_digits: int) -> Markup:
    select = render_select(DECIMAL_DIGITS.key, str(decimal_digits), DECIMAL_DIGIT_LABELS, "Decimals")
    return render_field("Decimals", select)


@cache
def _render_gamma_shortcuts(selected_gamma: str) -> Markup:
    return render_tabs(GAMMA.key, selected_gamma, GAMMA_SHORTCUTS)


@memoize
def _render_state_picker(model: Model, state_name: str) -> Markup:
    if len(model.states) > MAX_LISTED_STATES:
        control = render_text_input(
            STATE_NAME.key, state_name, "State", size=10, **create_click_attributes(action="")
        )
    else:
        control = render_select(
            STATE_NAME.key, state_name, {name: name for name in model.states}, "State", action=""
        )
    return render_field("State", control)

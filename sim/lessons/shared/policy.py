"""A policy in a link: its text, the edits that change it, and its controls."""

import json
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.common.cache import memoize
from sim.common.errors import InputError, quote_value
from sim.lessons.shared.link_json import format_link_json, unpack_link_json
from sim.mdp import Model
from sim.planning import compute_optimum
from sim.rendering.controls import (
    create_click_attributes,
    render_button,
    render_control_group,
    render_field,
    render_slider,
)
from sim.rendering.markup import Content
from sim.runtime.parameters import CustomParameter, parse_float, parse_integer
from sim.runtime.query import Edit

MAX_OPTION_SLIDERS = 12


@dataclass(frozen=True)
class Policy:
    """Hashable by its model and text, so that it can be part of a cache key."""

    model: Model
    text: str  # as the link holds it; empty for the uniform policy
    action_probabilities: FloatArray = field(compare=False)  # [state_action]: π(a|s)

    @cached_property
    def slider_counts(self) -> IntArray:
        """[state]: one for each action, except that one slider serves two actions and one needs none."""
        action_counts = np.diff(self.model.action_offsets)
        return np.where(action_counts > 2, action_counts, action_counts == 2)


def create_policy_parameter(model: Model) -> CustomParameter[Policy]:
    return CustomParameter("policy", parser=partial(parse_link_policy, model))


@memoize
def parse_link_policy(model: Model, text: str) -> Policy:
    """`text` is the JSON of a policy as `sim.solve` takes it, packed or not."""
    json_text = unpack_link_json("policy", text)
    try:
        policy = json.loads(json_text)
    except ValueError, RecursionError:  # an integer with too many digits is not a JSONDecodeError
        raise InputError(
            "invalid_policy", t'A policy is written like {{"C1": "Study"}}, not {quote_value(text)}.'
        ) from None
    action_probabilities = model.compute_action_probabilities(policy)
    action_probabilities.flags.writeable = False
    return Policy(model, text, action_probabilities)


def format_policy(model: Model, action_probabilities: FloatArray) -> str:
    """The link text of a policy. It lists only the states where the policy is not uniform."""
    policy: dict[str, object] = {}
    is_nonuniform = abs(action_probabilities - model.compute_action_probabilities()) > 1e-12
    for state in np.unique(model.state_action_states[is_nonuniform]):
        support = {
            model.actions[model.state_action_actions[index]]: round(action_probabilities[index], 14)
            for index in model.get_state_actions(state)
            if action_probabilities[index]
        }
        policy[model.states[state]] = support if len(support) > 1 else next(iter(support))
    return format_link_json(policy)


def apply_policy_edit(policy: Policy, gamma: float, edit: Edit) -> str:
    """The new link text. `pi.3=0.4` sets one state-action's probability; `pi.all=optimal` sets all."""
    model = policy.model
    if edit.target == "all":
        is_optimal = edit.value == "optimal"
        return format_policy(model, compute_optimum(model, gamma).action_probabilities) if is_optimal else ""
    probabilities = policy.action_probabilities.copy()
    edited = parse_integer("The state-action index", edit.target, 0, len(probabilities) - 1)
    probability = parse_float("π", edit.value, 0, 1)
    others = [
        index for index in model.get_state_actions(model.state_action_states[edited]) if index != edited
    ]
    if others:
        ratios = probabilities[others] if probabilities[others].any() else np.ones(len(others))
        probabilities[others], probabilities[edited] = ratios / ratios.sum() * (1 - probability), probability
    return format_policy(model, probabilities)


def render_policy_sliders(
    policy: Policy, state: int, edit_kind: str = "pi", symbol: str = "π"
) -> list[Markup]:
    """The sliders of one state. A second policy on a page has its own `edit_kind` and `symbol`."""
    model, sliders = policy.model, []
    for index in model.get_state_actions(state)[: policy.slider_counts[state]]:
        label = f"{symbol}({model.actions[model.state_action_actions[index]]} | {model.states[state]})"
        value = round(float(policy.action_probabilities[index]), 14)
        sliders.append(render_slider(f"{edit_kind}.{index}", value, label, "Policy", readout=f"{value:.2f}"))
    return sliders


@memoize
def render_policy_buttons(edit_kind: str = "pi") -> Markup:
    return render_control_group(
        render_button("Uniform", **create_click_attributes(**{f"{edit_kind}.all": "uniform"})),
        render_button("Optimal", **create_click_attributes(**{f"{edit_kind}.all": "optimal"})),
    )


def render_policy_options(policy: Policy) -> Content:
    """For an Options menu. A large model gets only the buttons."""
    if not policy.model.actions:
        return None
    has_sliders = policy.slider_counts.sum() <= MAX_OPTION_SLIDERS
    states = np.flatnonzero(policy.slider_counts).tolist() if has_sliders else ()
    buttons = render_field("Policy", render_policy_buttons(), has_buttons=True)
    return buttons, [render_policy_sliders(policy, state) for state in states]

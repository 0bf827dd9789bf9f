"""The slider of the selected entry of P."""

from markupsafe import Markup

from sim.lessons.markov_chain.parameters import Parameters
from sim.rendering.controls import create_click_attributes, render_button, render_slider
from sim.rendering.markup import render_element


def render_probability_editor(parameters: Parameters) -> Markup:
    restore_button = render_button(
        "Restore",
        title="Undo every change to P",
        disabled=not parameters.is_edited,
        **create_click_attributes(edits=""),
    )
    return render_element(
        "div", _render_entry_slider(parameters), restore_button, class_="group chain-editor"
    )


def _render_entry_slider(parameters: Parameters) -> Markup:
    """For the entry's first adjustable transition. A deterministic action is adjusted through the policy."""
    selection = parameters.selection
    model, name, next_name = selection.model, selection.source_name, selection.next_name
    for transition in selection.entry.transitions:
        state_action = model.transition_state_actions[transition]
        action = model.actions[model.action_indices[transition]] if model.actions else ""
        if len(model.get_transitions(state_action)) > 1:
            symbol = f"P({name}, {action} → {next_name})" if action else f"P({name} → {next_name})"
            probability = round(float(model.probabilities[transition]), 12)
            return render_slider(f"p.{transition}", probability, symbol, "Probability")
        if len(model.get_state_actions(selection.source_state)) > 1:
            probability = round(float(parameters.trajectories.action_probabilities[state_action]), 12)
            return render_slider(f"pi.{state_action}", probability, f"π({action} | {name})", "Policy")
    return render_element("span", f"{name} has one arrow, which stays at 1.", class_="color-muted")

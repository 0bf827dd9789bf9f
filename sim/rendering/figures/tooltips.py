"""The tooltips of a graph's figure, with exact values."""

from sim.mdp import Model
from sim.rendering.figures.style import escape_label, format_exact
from sim.rendering.graph import GraphOverlay
from sim.rendering.graph.text import format_state_action, format_transition_name, truncate_text

MAX_NAME_WIDTH = 600  # pixels


def format_name(name: str, max_width: float = MAX_NAME_WIDTH) -> str:
    return escape_label(truncate_text(name, max_width))


def get_state_value(model: Model, overlay: GraphOverlay, state: int) -> float | None:
    if overlay.values is None:
        return None
    return 0.0 if model.terminal[state] and not overlay.has_terminal_values else float(overlay.values[state])


def format_state_tooltip(model: Model, overlay: GraphOverlay, state: int) -> str:
    lines = [format_name(model.states[state])]
    if (value := get_state_value(model, overlay, state)) is not None:
        lines.append(f"{overlay.value_name} = {format_exact(value)}")
    if model.terminal[state]:
        lines.append("terminal")
    else:
        if overlay.get_note and (note := overlay.get_note(state)):
            lines.append(escape_label(note))
        if overlay.unvisited is not None and overlay.unvisited[state]:
            lines.append("no data yet")
    return "<br>".join(lines)


def format_action_tooltip(
    model: Model, overlay: GraphOverlay, state_action: int, separator: str = "<br>"
) -> str:
    lines = [format_name(format_state_action(model, state_action))]
    for symbol, numbers in (("π", overlay.action_probabilities), ("q", overlay.action_values)):
        if numbers is not None:
            lines.append(f"{symbol} = {format_exact(numbers[state_action])}")
    return separator.join(lines)


def format_transition_tooltip(model: Model, overlay: GraphOverlay, transition: int) -> str:
    """A label in `overlay` replaces the model's probability, which the lesson may be estimating."""
    probability = f"probability = {format_exact(model.probabilities[transition])}"
    lines = [
        format_name(format_transition_name(model, transition)),
        escape_label(overlay.transition_labels.get(transition, probability)),
    ]
    if model.kind != "chain":
        lines.append(f"R = {format_exact(model.rewards[transition])}")
    return "<br>".join(filter(None, lines))

"""The status line under an editor: a summary of valid input, or the first error and its location."""

from collections.abc import Mapping

from markupsafe import Markup

from sim.common.diagnostics import select_plural
from sim.lessons.your_model.draft import Draft
from sim.lessons.your_model.inputs import create_cell_focus_attributes
from sim.lessons.your_model.validation import START_PROBABILITY, diagnose_draft
from sim.mdp import Model
from sim.rendering.controls import create_click_attributes, render_button
from sim.rendering.markup import AttributeValue, Content, render_element

type Attributes = Mapping[str, AttributeValue]


def render_success_status(message: str, *buttons: Content) -> Markup:
    return _render_status(f"✓ {message}", "teal", None, buttons)


def render_error_status(message: str, show_attributes: Attributes | None, *buttons: Content) -> Markup:
    """`show_attributes` make the Show button navigate to the error. Without them it is hidden."""
    return _render_status(f"✗ {message}", "crimson", show_attributes, buttons)


def render_draft_status(draft: Draft, *buttons: Content) -> Markup:
    errors = diagnose_draft(draft).errors
    if not errors:
        return render_success_status(format_model_summary(draft.base_model), *buttons)
    diagnostic, row_indices, column = errors[0]
    if not row_indices:
        attributes = create_click_attributes(view="states", page=1) if column == START_PROBABILITY else None
        return render_error_status(diagnostic, attributes, *buttons)
    sentences = [f"Row {row_indices[0] + 1:,}: {diagnostic}"]
    if len(errors) > 1:
        sentences.append(f"And {len(errors) - 1:,} more.")
    attributes = create_cell_focus_attributes(row_indices[0], column)
    return render_error_status(" ".join(sentences), attributes, *buttons)


def format_model_summary(model: Model) -> str:
    state_count, transition_count = len(model.states), len(model.state_indices)
    states = select_plural(state_count, "1 state", f"{state_count:,} states")
    transitions = select_plural(transition_count, "1 transition", f"{transition_count:,} transitions")
    return {
        "chain": f"A Markov chain: {states}, {transitions}.",
        "mrp": f"A reward process: {states}, {transitions}.",
        "mdp": f"A decision process: {states}, {transitions}.",
    }[model.kind]


def _render_status(message: str, color: str, show_attributes: Attributes | None, buttons: Content) -> Markup:
    status = render_element("p", message, class_=f"color-{color}", role="status", tabindex="0")
    show_button = render_button(
        "Show", aria_label="Show the mistake", hidden=not show_attributes, **(show_attributes or {})
    )
    return render_element("div", status, show_button, buttons, class_="validation-summary")

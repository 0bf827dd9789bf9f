"""Controls for the browser's library of models, episodes and tours. The player fills in the documents."""

from collections.abc import Mapping

from markupsafe import Markup

from sim.common.cache import memoize
from sim.formats import built_in_models
from sim.rendering.controls import create_click_attributes, render_action_button, render_control_group
from sim.rendering.markup import Content, render_element
from sim.runtime.packing import PACKED_PREFIX
from sim.runtime.query import DocumentKind

LABELS = {"models": "Your models", "episodes": "Your episodes", "tours": "Your tours"}


def render_library_bar(kind: DocumentKind, *buttons: Content, **changes: str | float) -> Markup:
    """The saved documents of one kind, each with a button to delete it. Opening one applies `changes`."""
    documents = render_element(
        "div",
        data_library=kind,
        data_extra_parameters=create_click_attributes(**changes)["data_set"],
        data_placeholder="None yet. What you type is saved in this browser.",
    )
    parts = render_element("b", LABELS[kind]), documents, buttons
    return render_element("div", parts, class_="library", role="group", aria_label=LABELS[kind])


def render_library_options(kind: DocumentKind, **changes: str | float) -> Markup:
    """The same documents inside a select."""
    return render_element(
        "optgroup",
        label=LABELS[kind],
        hidden=True,
        data_library=kind,
        data_extra_parameters=create_click_attributes(**changes)["data_set"],
    )


def render_history_buttons(keys: str) -> Markup:
    """Undo and Redo for these space-separated link keys."""
    return render_control_group(
        render_action_button("Undo", "undo", data_undo_keys=keys), render_action_button("Redo", "redo")
    )


def render_model_menu(
    model_text: str, title: str, changes: Mapping[str, str], empty_label: str = ""
) -> Markup:
    """`model_text` is the link's `model`. Choosing one applies `changes`. `empty_label` offers no model."""
    selected = PACKED_PREFIX if model_text.startswith(PACKED_PREFIX) else model_text
    return _render_model_menu(selected, title, tuple(changes.items()), empty_label)


@memoize
def _render_model_menu(
    selected: str, title: str, changes: tuple[tuple[str, str], ...], empty_label: str
) -> Markup:
    labels = ({"": empty_label} if empty_label else {}) | dict(built_in_models())
    options = [
        render_library_options("models"),
        *(
            render_element("option", text, value=name, selected=name == selected)
            for name, text in labels.items()
        ),
        render_element("option", "Your model…", data_action="openLatestModel"),
    ]
    if selected == PACKED_PREFIX:
        options.append(render_element("option", title, selected=True, disabled=True, data_from_link=True))
    attributes = create_click_attributes(**dict(changes))
    return render_element(
        "select", options, aria_label="Model", title="Model", data_setting="model", **attributes
    )

"""The tables' cell inputs, and attributes for buttons that move the focus."""

from markupsafe import Markup

from sim.lessons.your_model.pagination import get_page_number
from sim.rendering.controls import create_click_attributes, render_text_input
from sim.rendering.markup import AttributeValue, render_element

_NO_TEXT_ASSISTANCE = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


def render_cell_input(
    key: str, value: str, accessible_name: str, error: str | None = None, **attributes: AttributeValue
) -> Markup:
    return render_text_input(
        key,
        value,
        accessible_name,
        aria_invalid=error and "true",
        title=error,
        **_NO_TEXT_ASSISTANCE,
        **attributes,
    )


def render_hidden_label(text: str) -> Markup:
    """A column heading for screen readers only."""
    return render_element("span", text, class_="visually-hidden")


def create_focus_attributes(key: str) -> dict[str, AttributeValue]:
    """Make a button focus the control for `key`, after the button's own changes have been rendered."""
    return {"data_action": "focusControl", "data_target": key}


def create_cell_focus_attributes(row_index: int, column: int) -> dict[str, AttributeValue]:
    """Make a button open the transition table at this cell, and focus it."""
    navigation = create_click_attributes(view="transitions", page=get_page_number(row_index))
    return navigation | create_focus_attributes(f"cell.{row_index}.{column}")

"""The containers that a page is laid out in. They divide the screen by weight, so nothing scrolls."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from markupsafe import Markup

from sim.common.cache import memoize
from sim.rendering.markup import (
    AttributeValue,
    Content,
    annotate_html,
    join_lines,
    join_markup,
    render_element,
)

_CELL_START, _CELL_END, _CARD_END = Markup("<td>"), Markup("</td>"), Markup("</section>")


@dataclass(frozen=True, slots=True)
class CardHeader:
    """The annotation at the start of each card."""

    title: str


class Hint(NamedTuple):
    """A card's subtitle, with an invitation to interact that exports hide where it cannot be followed.

    `requires` is "state" if the invitation is to select or move a state, which no export can do, and
    "click" if it applies as long as anything in the card is clickable.
    """

    description: str
    invitation: str
    requires: Literal["state", "click"] = "state"
    separator: str = " · "  # before the invitation
    suffix: str = ""  # after it, and always shown


def render_row(*children: Content, weight: float = 1) -> Markup:
    return render_element("div", join_lines(children), class_="row", style=f"--weight:{weight}")


def render_column(*children: Content, weight: float = 1) -> Markup:
    return render_element("div", join_lines(children), class_="column", style=f"--weight:{weight}")


def render_card(
    title: str,
    hint: str | Hint,
    *children: Content,
    color: str = "neutral",
    weight: float = 1,
    panel: str | None = None,
) -> Markup:
    """A titled container. A card that holds a graph names its `panel`."""
    return join_markup(_render_card_start(title, hint, color, weight, panel), join_lines(children), _CARD_END)


@memoize
def _render_card_start(title: str, hint: str | Hint, color: str, weight: float, panel: str | None) -> Markup:
    header = render_element(
        "header", render_element("h2", title, class_=f"color-{color}"), _render_hint(hint)
    )
    card = render_element(
        "section", header, class_="card", data_card=True, style=f"--weight:{weight}", data_panel=panel
    )
    return annotate_html(card.removesuffix(_CARD_END), [CardHeader(title)])


def _render_hint(hint: str | Hint) -> Markup:
    if isinstance(hint, str):
        return render_element("span", hint)
    separator = hint.separator if hint.description else None
    invitation = render_element("span", separator, hint.invitation, data_requires=hint.requires)
    return render_element("span", hint.description, invitation, hint.suffix)


def render_table(header: Sequence[Content], rows: Iterable[Markup], **attributes: AttributeValue) -> Markup:
    header_row = render_element("tr", [render_element("th", cell, scope="col") for cell in header])
    sections = render_element("thead", header_row), render_element("tbody", join_lines(rows))
    return render_element("div", render_element("table", sections, **attributes), class_="table")


def render_table_row(*cells: Content, **attributes: AttributeValue) -> Markup:
    return render_element("tr", [(_CELL_START, cell, _CELL_END) for cell in cells], **attributes)


def render_answer(*children: Content) -> Markup:
    """Content that presentation mode can mask. Within an equation, use the `Answer` node."""
    return render_element("span", children, class_="answer")


def render_note(*children: Content) -> Markup:
    return render_element("p", children, class_="note")


def render_scroll_region(accessible_name: str, css_class: str, *children: Content) -> Markup:
    """A container that may scroll, and therefore must be focusable."""
    return render_element(
        "div", children, class_=css_class, tabindex="0", role="group", aria_label=accessible_name
    )

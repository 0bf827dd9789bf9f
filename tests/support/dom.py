"""Queries on parsed markup: by role, accessible name, data attribute or CSS selector."""

import json
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from cssselect import HTMLTranslator
from lxml import etree

type NamePattern = str | re.Pattern[str]  # a string matches the whole name; a pattern is searched for

_IMPLICIT_ROLE_SELECTORS = {
    "button": "button",
    "cell": "td",
    "checkbox": "input[type=checkbox]",
    "columnheader": "th",
    "combobox": "select",
    "dialog": "dialog",
    "heading": "h1, h2, h3, h4",
    "link": "a[href]",
    "listitem": "li",
    "main": "main",
    "navigation": "nav",
    "option": "option",
    "progressbar": "progress",
    "row": "tr",
    "slider": "input[type=range]",
    "table": "table",
    "textbox": "input[type=text], textarea",
}
_SPACE_SEPARATED_TAGS = {"td", "th", "p", "text", "h2"}
CARD_SELECTOR = "[data-card]"
EQUATION_SELECTOR = "[data-equation]"


def parse_html(markup: str) -> Element:
    """The `<body>` that contains `markup`. Attribute names are lowercased, as in `viewbox`."""
    parser = etree.HTMLParser(huge_tree=True, encoding="utf-8")
    document = etree.fromstring(f"<body>{markup}</body>".encode(errors="replace"), parser)
    return Element(document.find("body"))


def parse_number(text: str) -> float:
    """A number as the pages format it."""
    return float(text.replace("−", "-").replace("∞", "inf").replace("undefined", "nan"))


class Element:
    """`find_*` and `select` return a list of descendants; `get_*` and `select_one` require exactly one."""

    def __init__(self, node: etree._Element) -> None:
        self.node = node

    def __repr__(self) -> str:
        return self.html[:200]

    def __getitem__(self, attribute: str) -> str:
        return self.node.attrib[attribute]

    @property
    def tag(self) -> str:
        return self.node.tag

    @property
    def attributes(self) -> dict[str, str]:
        return dict(self.node.attrib)

    @property
    def html(self) -> str:
        return etree.tostring(self.node, encoding="unicode", method="html", with_tail=False)

    @property
    def parent(self) -> Element:
        return Element(self.node.getparent())

    @property
    def children(self) -> list[Element]:
        return [Element(child) for child in self.node]

    @cached_property
    def text(self) -> str:
        """With whitespace collapsed, a space after each cell or paragraph, and ^ before a superscript."""
        return " ".join("".join(_iterate_text(self.node)).split())

    @property
    def number(self) -> float:
        return parse_number(self.text)

    @property
    def name(self) -> str:
        """The accessible name: `aria-label`, an enclosing label, an SVG title, or the text."""
        if (label := self.node.get("aria-label")) is not None:
            return label
        if self.tag in ("input", "select", "textarea") and (label := self.find_ancestor("label")):
            return label.text
        titles = self.select("title") if self.tag in ("g", "rect", "circle", "path") else []
        return titles[0].text if titles else self.text

    @property
    def value(self) -> str:
        """A form control's value, as the player would send it."""
        if self.tag == "textarea":
            return (self.node.text or "").removeprefix("\n")  # browsers drop the first line break
        if self.tag == "select":
            return (self.select("option[selected]") or self.select("option"))[0]["value"]
        if self.node.get("type") == "checkbox":
            return "1" if "checked" in self.node.attrib else "0"
        return self.node.get("value", "")

    @property
    def is_disabled(self) -> bool:
        return "disabled" in self.node.attrib

    @property
    def query_changes(self) -> dict[str, str]:
        """The link parameters that activating this element sets."""
        return json.loads(self.node.get("data-set", "{}"))

    def select(self, selector: str) -> list[Element]:
        return [Element(node) for node in _compile_selector(selector, "descendant::")(self.node)]

    def select_one(self, selector: str) -> Element:
        return _require_one(self.select(selector), selector)

    def select_texts(self, selector: str) -> list[str]:
        return [element.text for element in self.select(selector)]

    def find_ancestor(self, selector: str) -> Element | None:
        """The nearest match, this element included. `selector` has no combinators."""
        nodes = _compile_selector(selector, "ancestor-or-self::")(self.node)
        return Element(nodes[-1]) if nodes else None

    def find_by_role(self, role: str, name: NamePattern | None = None) -> list[Element]:
        candidates = self.select(
            ", ".join(filter(None, [f"[role={role}]", _IMPLICIT_ROLE_SELECTORS.get(role)]))
        )
        return [
            element
            for element in candidates
            if element.node.get("role", role) == role and (name is None or _is_match(element.name, name))
        ]

    def get_by_role(self, role: str, name: NamePattern | None = None) -> Element:
        return _require_one(self.find_by_role(role, name), f"role {role!r} with name {name!r}")

    def find_by_label(self, label: NamePattern) -> list[Element]:
        candidates = self.select("[aria-label], input, select, textarea")
        return [element for element in candidates if _is_match(element.name, label)]

    def get_by_label(self, label: NamePattern) -> Element:
        return _require_one(self.find_by_label(label), f"label {label!r}")

    def find_by_data(self, key: str, value: str | None = None) -> list[Element]:
        """Elements with the attribute `data-<key>`, and with `value` if it is given."""
        candidates = self.select(f"[data-{key}]")
        return [element for element in candidates if value is None or element[f"data-{key}"] == value]

    def get_by_data(self, key: str, value: str | None = None) -> Element:
        return _require_one(self.find_by_data(key, value), f"data-{key}={value!r}")

    def find_cards(self, panel_or_title: str) -> list[Element]:
        return [
            card
            for card in self.select("section")
            if panel_or_title in (card.node.get("data-panel"), *card.select_texts("h2"))
        ]

    def get_card(self, panel_or_title: str) -> Element:
        return _require_one(self.find_cards(panel_or_title), f"card {panel_or_title!r}")

    def get_state_values(self, panel_or_title: str | None = None) -> dict[str, float]:
        """{state: its displayed value} in one card, or in this whole element."""
        scope = self if panel_or_title is None else self.get_card(panel_or_title)
        return {element["data-state"]: element.number for element in scope.find_by_data("state")}

    @property
    def table_rows(self) -> list[list[str]]:
        """The text of each cell of each row, header rows included."""
        return [row.select_texts("th, td") for row in self.select("tr")]

    @property
    def equations(self) -> list[str]:
        return self.select_texts(EQUATION_SELECTOR)

    @property
    def matrices(self) -> list[list[str]]:
        """The entries of each matrix or vector, in row-major order."""
        return [matrix.select_texts("[data-entry]") for matrix in self.select("[data-matrix]")]


@cache
def _compile_selector(selector: str, axis: str) -> etree.XPath:
    return etree.XPath(HTMLTranslator().css_to_xpath(selector, prefix=axis))


def _iterate_text(node: Any) -> Iterator[str]:
    if node.tag == "sup":
        yield "^"
    yield node.text or ""
    for child in node:
        yield from _iterate_text(child)
        yield child.tail or ""
    if node.tag in _SPACE_SEPARATED_TAGS:
        yield " "


def _is_match(name: str, pattern: NamePattern) -> bool:
    return name == pattern if isinstance(pattern, str) else bool(pattern.search(name))


def _require_one(elements: list[Element], description: str) -> Element:
    if len(elements) != 1:
        raise LookupError(f"Expected one match for {description}, got {len(elements)}: {elements[:5]}")
    return elements[0]

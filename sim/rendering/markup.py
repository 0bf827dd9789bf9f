"""Building HTML and SVG. Plain strings are always escaped, so users' text stays text."""

from collections.abc import Iterable, Mapping
from functools import partial
from string.templatelib import Template
from typing import Any

from markupsafe import Markup, escape

from sim.common.cache.text import TextCache
from sim.common.expressions import ExpressionNode, expand_template
from sim.rendering.expression_html import append_expression_html, escape_html

type Content = str | ExpressionNode | Template | Iterable[Content] | None
type AttributeValue = str | float | bool | None

# A frame joins thousands of fragments, and this skips most of the overhead of Markup().
_mark_safe = partial(str.__new__, Markup)


class AnnotatedMarkup(Markup):
    """Markup with structured descriptions of what it contains, in document order, for exporters.

    The functions of this module and `+` propagate `annotations`. F-strings and string methods drop them.
    """

    __slots__ = ("annotations",)
    annotations: tuple[object, ...]

    def __new__(cls, html: object = "") -> Any:
        """String methods call this for their results. Use `annotate_html` to create an instance."""
        return Markup(html)

    def __add__(self, other: Any, /) -> Any:
        return join_markup(self, other)

    def __radd__(self, other: Any, /) -> Any:
        return join_markup(other, self)


def annotate_html(html: str, annotations: Iterable[object]) -> Markup:
    """Mark `html` as safe, and attach `annotations` to it."""
    markup = str.__new__(AnnotatedMarkup, html)
    markup.annotations = tuple(annotations)
    return markup


def find_annotations[T](content: Content, annotation_type: type[T] | tuple[type[T], ...]) -> list[T]:
    """The annotations in `content` that are instances of `annotation_type`, in document order."""
    annotations: list[object] = []
    _collect_fragments((content,), [], annotations)
    return [annotation for annotation in annotations if isinstance(annotation, annotation_type)]


def render_element(name: str, /, *children: Content, **attributes: AttributeValue) -> Markup:
    """An element. `class_` and `data_key` become `class` and `data-key`; None and False are omitted."""
    opening_tag = name + _format_attribute_list(attributes) if attributes else name
    if name in ("input", "br"):
        return _mark_safe(f"<{opening_tag}>")
    if len(children) == 1 and type(children[0]) is str:  # the most common case
        return _mark_safe(f"<{opening_tag}>{escape_html(children[0])}</{name}>")
    fragments = [f"<{opening_tag}>"]
    annotations: list[object] = []
    _collect_fragments(children, fragments, annotations)
    fragments.append(f"</{name}>")
    html = "".join(fragments)
    return annotate_html(html, annotations) if annotations else _mark_safe(html)


def format_attributes(attributes: Mapping[str, AttributeValue]) -> str:
    """Attributes as `render_element` writes them, for code that builds a tag as a plain string."""
    return _format_attribute_list(attributes)[1:]


def join_markup(*children: Content) -> Markup:
    fragments: list[str] = []
    annotations: list[object] = []
    _collect_fragments(children, fragments, annotations)
    html = "".join(fragments)
    return annotate_html(html, annotations) if annotations else _mark_safe(html)


def join_lines(*children: Content) -> Markup:
    """Like `join_markup`, one child per line. Frames share identical lines, so break at what changes."""
    fragments = [""]
    annotations: list[object] = []
    _collect_fragments(children, fragments, annotations)
    fragments.append("")
    html = "\n".join(fragments)
    return annotate_html(html, annotations) if annotations else _mark_safe(html)


def _collect_fragments(children: Iterable[Content], fragments: list[str], annotations: list[object]) -> None:
    for child in children:
        if type(child) is Markup:
            fragments.append(child)
        elif type(child) is AnnotatedMarkup:
            fragments.append(child)
            annotations += child.annotations
        elif isinstance(child, str):
            fragments.append(escape_html(child))
        elif child is None:
            continue
        elif isinstance(child, ExpressionNode):
            node_fragments: list[str] = []
            append_expression_html((child,), node_fragments)
            fragments.append("".join(node_fragments))
        elif type(child) is Template:
            sentence_fragments: list[str] = []  # joined here, or join_lines would break the sentence
            _collect_fragments(expand_template(child), sentence_fragments, annotations)
            fragments.append("".join(sentence_fragments))
        else:
            _collect_fragments(child, fragments, annotations)


def _format_attribute_list(attributes: Mapping[str, AttributeValue]) -> str:
    """Each attribute is preceded by a space."""
    html = ""
    for key, value in attributes.items():
        if isinstance(value, str):
            html += _ATTRIBUTES[key, value]
        elif value is not None and value is not False:
            html += _ATTRIBUTES[key, "" if value is True else f"{value:.9g}"]
    return html


def _format_attribute(item: tuple[str, str]) -> str:
    key, value = item
    return f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'


_ATTRIBUTES = TextCache(_format_attribute)

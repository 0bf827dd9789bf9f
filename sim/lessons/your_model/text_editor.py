"""The text area of the file and episode tabs, and the parser's messages under it."""

from collections.abc import Iterable
from itertools import islice

from markupsafe import Markup

from sim.formats.text.lines import LINE_PATTERN
from sim.lessons.your_model.file_parsing import ParseFailure
from sim.lessons.your_model.inputs import create_focus_attributes
from sim.lessons.your_model.limits import MAX_TEXT_AREA_LENGTH
from sim.lessons.your_model.validation_messages import render_error_status, render_success_status
from sim.rendering.cards import render_note, render_scroll_region
from sim.rendering.controls import render_text_area
from sim.rendering.markup import Content, render_element

MAX_EXCERPT_LINE_LENGTH = 200


def render_file_input(edit_target: str, text: str, accessible_name: str, placeholder: str) -> Markup:
    """A keystroke submits `write.<edit_target>`, and a new text `replace.<edit_target>`."""
    if len(text) > MAX_TEXT_AREA_LENGTH:
        text, placeholder = "", "This is too long to edit here.\nWhat you paste or type replaces it."
    return render_text_area(
        f"write.{edit_target}",
        text,
        accessible_name,
        placeholder=placeholder,
        data_live=True,
        data_replace=f"replace.{edit_target}",
    )


def render_parse_success(summary: str, messages: Iterable[str]) -> Content:
    notes = [render_note(message) for message in messages]
    return _render_message_list(notes), render_success_status(summary)


def render_parse_failure(edit_target: str, text: str, failure: ParseFailure) -> Content:
    """The error, after an excerpt of `text` with one line of context on each side."""
    error_line = failure.line_number
    if error_line is None:
        return _render_message_list(None), render_error_status(failure.diagnostic, None)
    numbered_lines = islice(enumerate(LINE_PATTERN.finditer(text), 1), max(error_line - 2, 0), error_line + 1)
    excerpt = [
        render_element(
            "pre",
            f"{number:>4}  {line[0].rstrip()[:MAX_EXCERPT_LINE_LENGTH]}",
            class_="error-line" if number == error_line else None,
        )
        for number, line in numbered_lines
    ]
    show_attributes = None
    if len(text) <= MAX_TEXT_AREA_LENGTH:
        show_attributes = create_focus_attributes(f"write.{edit_target}") | {"data_line": error_line}
    return _render_message_list(excerpt), render_error_status(failure.diagnostic, show_attributes)


def _render_message_list(messages: Content) -> Markup:
    return render_scroll_region("How it was read", "parse-messages", messages)

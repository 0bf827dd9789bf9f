"""Typed and uploaded episodes: the link parameters `typed` and `layout`, their edits, and their editor."""

import re
from collections.abc import Callable

from markupsafe import Markup

from sim.common.cache import memoize
from sim.common.diagnostics import select_plural
from sim.common.errors import InputError
from sim.formats import LAYOUTS
from sim.lessons.shared.episodes.sources import EpisodeSource, parse_source
from sim.mdp import Model
from sim.mdp.episodes import Episodes
from sim.rendering.cards import render_note, render_scroll_region
from sim.rendering.controls import (
    create_click_attributes,
    render_control_group,
    render_field,
    render_menu,
    render_select,
    render_text_area,
    render_upload_button,
)
from sim.rendering.markup import Content, render_element
from sim.runtime.packing import PACKED_PREFIX, decode_upload, pack_text, unpack_text
from sim.runtime.parameters import ChoiceParameter, Parameter, TextParameter
from sim.runtime.query import Edit, QueryReader

EXAMPLE_EPISODES = "A, 0, B, 0\nB, 1 x6\nB, 0"
LAYOUT_LABELS = {"": "Layout: automatic"} | {name: f"Layout: {name.replace(',', ', ')}" for name in LAYOUTS}
MAX_EDITABLE_LENGTH = 20_000  # characters; a longer file is packed, and is not shown in the text area
MAX_PREVIEW_LINES = 30
MAX_PREVIEW_LINE_LENGTH = 600
# The prefix and zlib header that `pack_text` writes. Typed episodes do not start with them.
_PACKED_TEXT_PATTERN = re.compile(rf"{PACKED_PREFIX}eN[\w-]{{10}}")

TYPED_TEXT = TextParameter("typed")
LAYOUT = ChoiceParameter("layout", choices=LAYOUT_LABELS)


def pack_episode_text(text: str) -> str:
    """The value of `typed` for a file's text."""
    return pack_text(text) if len(text) > MAX_EDITABLE_LENGTH else text


@memoize
def unpack_episode_text(typed_text: str) -> str:
    """The text that a value of `typed` stands for. An empty value stands for the example."""
    if _PACKED_TEXT_PATTERN.match(typed_text):
        return unpack_text("log", typed_text)
    return typed_text if typed_text.strip() else EXAMPLE_EPISODES


def load_typed_source(typed_text: str, model: Model, layout: str) -> EpisodeSource:
    return parse_source(unpack_episode_text(typed_text), model, layout)


def apply_episode_edit(
    reader: QueryReader,
    edit: Edit,
    *,
    encode_text: Callable[[str], str] = str,
    encode_file: Callable[[str], str] = pack_episode_text,
    text_parameter: Parameter[str] = TYPED_TEXT,
) -> bool:
    """Handle `write.episodes`, `replace.episodes`, `file.episodes` and `layout.episodes`.

    `encode_text` and `encode_file` turn typed and uploaded text into the value of `typed`. Either may
    raise `InputError` to reject the edit.
    """
    match edit.kind, edit.target:
        case "write" | "replace", "episodes":
            reader.write(text_parameter, encode_text(edit.value))
        case "file", "episodes":
            reader.write(text_parameter, encode_file(decode_upload(edit.value)))
        case "layout", "episodes":
            reader.write(LAYOUT, edit.value)
        case _:
            return False
    if edit.kind in ("replace", "file"):
        reader.update_library("episodes", "close")
    reader.update_library("episodes", "save")
    return True


def format_episodes_name(typed_text: str, model: Model, layout: str) -> str:
    """For the library: the first states and the episode count, or the first line of invalid text."""
    try:
        episodes = load_typed_source(typed_text, model, layout).episodes
    except InputError:
        return unpack_episode_text(typed_text).strip().partition("\n")[0][:30]
    states = [name for name, terminal in zip(episodes.states, episodes.terminal, strict=True) if not terminal]
    names, count = ", ".join(states[:3])[:30] + "…" * (len(states) > 3), len(episodes)
    return select_plural(count, f"{names}: {count:,} episode", f"{names}: {count:,} episodes")


def render_layout_select(layout: str) -> Markup:
    return render_select("layout.episodes", layout, LAYOUT_LABELS, "What each step of a line lists")


def render_episode_editor(typed_text: str, model: Model, layout: str) -> Markup:
    """Invalid text stays in the text area, above its error message, so that it can be corrected."""
    is_packed = _PACKED_TEXT_PATTERN.match(typed_text)
    try:
        preview = [
            None if typed_text.strip() else render_note("Until you type, this is the example."),
            *_render_parse_preview(load_typed_source(typed_text, model, layout)),
        ]
    except InputError as error:
        preview = [render_element("p", str(error), class_="note color-crimson")]
    packed_placeholder = "The uploaded log is too long to edit.\nTyping here replaces it."
    text_area = render_text_area(
        "write.episodes",
        "" if is_packed else typed_text,
        "Episodes, one a line",
        rows=6,
        cols=44,
        placeholder=packed_placeholder if is_packed else EXAMPLE_EPISODES,
        data_live=True,
        data_replace="replace.episodes",
        **create_click_attributes(step="end", tip=""),
    )
    upload_button = render_upload_button("Upload a log", "file.episodes", "Upload a log of episodes")
    return render_menu(
        "Type or upload",
        render_field("One episode a line, or a log with a header", text_area),
        render_scroll_region("How it was read", "parse-preview", preview),
        render_control_group(upload_button, render_layout_select(layout)),
    )


def list_parse_messages(episodes: Episodes, max_line_count: int) -> list[str]:
    """The parser's notices, then its interpretation of each of the first `max_line_count` lines."""
    messages = [*episodes.notices, *map(str, episodes.readings[:max_line_count])]
    if (omitted_count := len(episodes.readings) - max_line_count) > 0:
        messages.append(f"… and {omitted_count:,} more lines.")
    return [message[:MAX_PREVIEW_LINE_LENGTH] for message in messages]


def _render_parse_preview(source: EpisodeSource) -> list[Content]:
    episodes = source.episodes
    truncated_count, time_step_count = (~episodes.finished).sum(), len(episodes.transition_indices)
    counts = f"Episodes: {len(episodes):,}. Cut off: {truncated_count:,}. Tuples: {time_step_count:,}."
    model_status = (
        f"They fit {source.model.title}." if source.is_model_known else "No model, so no true values."
    )
    summary = render_note(render_element("b", counts), " ", model_status)
    return [summary, *map(render_note, list_parse_messages(episodes, MAX_PREVIEW_LINES))]

"""The markup of the episode list, with the controls that edit it."""

from collections.abc import Sequence

from markupsafe import Markup

from sim.common.cache import memoize
from sim.lessons.batch.episode_list import EpisodeLine, EpisodeList
from sim.lessons.shared.row_references import format_row_reference
from sim.rendering.cards import render_note
from sim.rendering.controls import create_click_attributes, render_button, render_text_input
from sim.rendering.markup import Content, join_lines, render_element

MAX_LINE_LENGTH = 120
MAX_TOOLTIP_LENGTH = 400


@memoize
def render_episode_list(episode_list: EpisodeList, highlighted_index: int | None) -> Markup:
    """`highlighted_index` is the line whose episode is being replayed."""
    lines = episode_list.lines
    rows = [
        render_element(
            "p",
            _render_line_controls(lines, index) if episode_list.is_editable else _render_read_only_line(line),
            class_=index == highlighted_index and "current",
        )
        for index, line in enumerate(lines)
    ]
    if not episode_list.is_editable:
        explanation = "These are too many or too long to edit line by line."
        if omitted_count := episode_list.distinct_count - len(lines):
            explanation = f"And {omitted_count:,} more. {explanation}"
        content = join_lines(rows, render_note(explanation))
        return render_element("div", content, class_="episodes", tabindex="0")
    # The input is outside the list, so that it keeps its focus and its text when a row is added.
    append_input = render_text_input(
        "append.episode", "", "New episode", placeholder="Add one: A, 1, B, 0", data_append=True
    )
    row_list = render_element("div", join_lines(rows), class_="episode-rows")
    return render_element("div", row_list, render_element("p", append_input), class_="episodes")


def _render_read_only_line(line: EpisodeLine) -> Content:
    return (
        render_element("span", line.text[:MAX_LINE_LENGTH], title=line.text[:MAX_TOOLTIP_LENGTH]),
        render_element("b", f"× {line.episode_count:,}"),
    )


def _render_line_controls(lines: Sequence[EpisodeLine], index: int) -> Content:
    (text, count), number = lines[index], index + 1
    reference = format_row_reference([line.text for line in lines], index)
    decrement, increment = (
        create_click_attributes(**{f"{kind}.{index}": reference}) for kind in ("fewer", "more")
    )
    return (
        render_text_input(
            f"line.{index}", text, f"Episode {number}", spellcheck="false", title=text[:MAX_TOOLTIP_LENGTH]
        ),
        render_button(
            "−", aria_label=f"One fewer of episode {number}", data_single_click=count == 1, **decrement
        ),
        render_text_input(f"count.{index}", str(count), f"Count of episode {number}", inputmode="numeric"),
        render_button("+", aria_label=f"One more of episode {number}", **increment),
    )

"""Typed or uploaded episodes, with their first-visit Monte Carlo estimates."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.arrays import BoolArray, FloatArray
from sim.common.diagnostics import select_plural
from sim.formats.text.lines import LINE_PATTERN
from sim.lessons.shared.episodes.editor import (
    EXAMPLE_EPISODES,
    list_parse_messages,
    render_layout_select,
    unpack_episode_text,
)
from sim.lessons.shared.episodes.sources import EpisodeSource
from sim.lessons.shared.library import render_library_bar
from sim.lessons.your_model.controls import render_undo_buttons, render_use_button
from sim.lessons.your_model.file_parsing import ParseFailure, try_parse_episodes
from sim.lessons.your_model.inputs import create_focus_attributes
from sim.lessons.your_model.model_graph import (
    GRAPH_CARD_WEIGHT,
    ModelResult,
    compute_model_result,
    iterate_value_rows,
    render_graph_notes,
    render_model_card,
)
from sim.lessons.your_model.parameters import Parameters
from sim.lessons.your_model.positions import GRAPH_HEIGHT, GRAPH_WIDTH
from sim.lessons.your_model.text_editor import render_file_input, render_parse_failure, render_parse_success
from sim.mdp.episodes import Episodes
from sim.prediction import evaluate
from sim.rendering.cards import render_card, render_row
from sim.rendering.controls import (
    create_click_attributes,
    render_action_button,
    render_button,
    render_control_group,
    render_gamma_slider,
    render_upload_button,
)
from sim.rendering.graph import GraphOverlay, build_graph, compute_color_scale
from sim.rendering.markup import Content, join_lines
from sim.runtime.lesson import Cursor, View

MAX_LISTED_LINES = 100


@dataclass(frozen=True, eq=False)
class Estimates:
    source: EpisodeSource
    values: FloatArray  # [state]
    unvisited: BoolArray  # [state]
    skipped_line_number: int | None  # the invalid line that `source` omits


@dataclass(frozen=True, eq=False)
class EpisodesResult:
    parameters: Parameters
    graph_data: Estimates | ModelResult  # the model, if no episodes can be parsed


def compute_result(parameters: Parameters) -> EpisodesResult:
    """While one line is invalid, as it is during typing, the estimates come from the other lines."""
    source, skipped_line_number = parameters.try_parse_episodes(), None
    if isinstance(source, ParseFailure) and source.line_number is not None:
        skipped_line_number = source.line_number
        if remaining_text := _remove_line(unpack_episode_text(parameters.typed_text), skipped_line_number):
            source = try_parse_episodes(remaining_text, parameters.model, parameters.layout)
    if isinstance(source, ParseFailure):
        return EpisodesResult(parameters, compute_model_result(parameters))
    evaluation = evaluate(source.episodes, "first_visit_mc", parameters.gamma)
    values = np.array(list(evaluation.values.values()))
    unvisited = np.array(list(evaluation.visits.values())) == 0
    return EpisodesResult(parameters, Estimates(source, values, unvisited, skipped_line_number))


def render_controls(parameters: Parameters) -> Content:
    is_invalid = isinstance(parameters.try_parse_episodes(), ParseFailure)
    return (
        render_use_button("mc_vs_td", "model typed layout", is_disabled=is_invalid, data="typed"),
        render_control_group(
            render_upload_button("Upload", "file.episodes", "Upload episodes"),
            render_action_button("Download", "downloadFile", data_kind="episodes", disabled=is_invalid),
        ),
        render_undo_buttons(),
        render_layout_select(parameters.layout),
        render_gamma_slider(parameters.gamma),
    )


def render_frame(result: EpisodesResult, cursor: Cursor) -> Content:
    new_button = render_button(
        "New episodes",
        **create_click_attributes(**{"replace.episodes": ""}),
        **create_focus_attributes("write.episodes"),
    )
    editor = render_card("Episodes", "one a line, or a log with a header", _render_editor(result.parameters))
    data = result.graph_data
    graph = _render_estimates_card(data) if isinstance(data, Estimates) else render_model_card(data)
    return render_library_bar("episodes", new_button, tip=""), render_row(editor, graph)


def _remove_line(text: str, line_number: int) -> str:
    numbered_lines = enumerate(LINE_PATTERN.findall(text), 1)
    return "".join(line for number, line in numbered_lines if number != line_number).strip()


def _render_editor(parameters: Parameters) -> Markup:
    is_example = not parameters.typed_text.strip()
    text = parameters.typed_text if is_example else unpack_episode_text(parameters.typed_text)
    text_area = render_file_input("episodes", text, "Episodes, one a line or as a log", EXAMPLE_EPISODES)
    source = parameters.try_parse_episodes()
    if isinstance(source, ParseFailure):
        return join_lines(text_area, render_parse_failure("episodes", text, source))
    summary = _format_summary(source.episodes, is_example)
    messages = list_parse_messages(source.episodes, MAX_LISTED_LINES)
    return join_lines(text_area, render_parse_success(summary, messages))


def _format_summary(episodes: Episodes, is_example: bool) -> str:
    episode_count, time_step_count = len(episodes), len(episodes.transition_indices)
    truncated_count = (~episodes.finished).sum()
    episode_total = select_plural(episode_count, "1 episode", f"{episode_count:,} episodes")
    time_step_total = select_plural(time_step_count, "1 tuple", f"{time_step_count:,} tuples")
    if is_example:
        return f"The example: {episode_total}, {truncated_count:,} cut off; {time_step_total}."
    return f"{episode_total}, {truncated_count:,} cut off; {time_step_total}."


def _render_estimates_card(estimates: Estimates) -> Markup:
    source, line_number = estimates.source, estimates.skipped_line_number
    overlay = GraphOverlay(
        values=estimates.values,
        color_scale=compute_color_scale(estimates.values),
        unvisited=estimates.unvisited,
        visible_transitions=source.observed_transitions,
    )
    note = (
        f"They fit {source.model.title}, so the lessons can show the true values."
        if source.is_model_known
        else "No model is behind them. The arrows show how often each step was taken."
    )
    return render_card(
        "Your episodes" if line_number is None else f"Without line {line_number:,}",
        "mean return from each state’s first visit",
        build_graph(source.model, GRAPH_WIDTH, GRAPH_HEIGHT, is_draggable=True).render(overlay),
        render_graph_notes([note]),
        weight=GRAPH_CARD_WEIGHT,
        panel="episodes",
    )


VIEW = View(
    compute_result,
    render_frame,
    render_controls=render_controls,
    iterate_rows=lambda result: iterate_value_rows(compute_model_result(result.parameters)),
    key="episodes",
    label="Episodes",
)

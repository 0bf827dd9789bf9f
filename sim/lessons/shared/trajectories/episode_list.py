"""Episodes as sequences of state names, and a table that lists them."""

from collections.abc import Callable

import numpy as np
from markupsafe import Markup

from sim.common.arrays import IntArray
from sim.mdp.episodes import Episodes
from sim.rendering.cards import render_answer, render_note, render_table, render_table_row
from sim.rendering.controls import create_click_attributes, render_button
from sim.rendering.episode_strip import get_time_step_range
from sim.rendering.markup import Content, render_element

MAX_SEQUENCE_LENGTH = 58  # characters in a row of the table
MAX_FINAL_NAME_LENGTH = 12


def get_state_sequence(episodes: Episodes, episode_index: int) -> IntArray:
    """The states of an episode, the final one included."""
    time_steps = get_time_step_range(episodes, episode_index)
    transitions = episodes.transition_indices[time_steps.start : time_steps.stop]
    return np.append(episodes.state_indices[transitions[0]], episodes.next_state_indices[transitions])


def format_state_sequence(episodes: Episodes, episode_index: int, max_length: int | None = None) -> str:
    """The names of an episode's states. The middle is elided above `max_length` characters."""
    states = get_state_sequence(episodes, episode_index)
    suffix = "" if episodes.finished[episode_index] else " … cut off"
    text = " ".join([episodes.states[state] for state in states[:max_length].tolist()]) + suffix
    if max_length is None or len(text) <= max_length:
        return text
    suffix = suffix or f" … {episodes.states[states[-1]][:MAX_FINAL_NAME_LENGTH]}"
    return text[: max_length - len(suffix)].rsplit(" ", 1)[0] + suffix


def render_episode_list(
    episodes: Episodes,
    current_index: int,
    row_count: int,
    value_heading: Content,
    format_value: Callable[[int], Content],
) -> Markup:
    """The page of `row_count` episodes that contains `current_index`. A click seeks to an episode's end."""
    if not len(episodes):
        note = render_note("No episodes yet. Click “Sample episode”.")
        return render_element("div", note, class_="episode-list")
    first_index = min(current_index // row_count * row_count, max(len(episodes) - row_count, 0))
    rows = []
    for index in range(len(episodes))[first_index : first_index + row_count]:
        time_steps, number = get_time_step_range(episodes, index), f"{index + 1:,}"
        row = render_table_row(
            render_button(number, aria_label=f"Episode {number}"),
            format_state_sequence(episodes, index, MAX_SEQUENCE_LENGTH),
            f"{len(time_steps):,}",
            render_answer(format_value(index)),
            class_=index == current_index and "current",
            **create_click_attributes(step=time_steps.stop),
        )
        rows.append(row)
    table = render_table(("#", "States", "Steps", value_heading), rows)
    return render_element("div", table, class_="episode-list")

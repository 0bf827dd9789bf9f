"""Animation frames, with a Play button and a slider."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sim.rendering.figures.style import Figure, Palette, Trace

MAX_FRAMES, MIN_FRAMES = 60, 6
MAX_ANIMATED_VALUES = 150_000  # frames × states, which bounds a figure's size
FRAME_MILLISECONDS = 400


def select_steps(last_step: int, state_count: int) -> list[int]:
    """A bounded subset of 0 … `last_step`, densest at the start, where values change fastest."""
    frame_count = min(max(MAX_ANIMATED_VALUES // state_count, MIN_FRAMES), MAX_FRAMES)
    if last_step < frame_count:
        return list(range(last_step + 1))
    skipped_counts = (last_step + 1 - frame_count) * np.linspace(0, 1, frame_count) ** 3
    return (np.arange(frame_count) + skipped_counts.round().astype(np.int64)).tolist()


def create_animation(
    figures: Sequence[Figure], labels: Sequence[str], initial_index: int, palette: Palette
) -> Figure:
    """One figure that plays `figures`, which have corresponding traces and differ only in data and title."""
    frames: list[dict[str, Any]] = [
        {"name": label, "data": [], "traces": [], "layout": {"title": figure["layout"]["title"]}}
        for figure, label in zip(figures, labels, strict=True)
    ]
    for trace_index, versions in enumerate(zip(*(figure["data"] for figure in figures), strict=True)):
        if any(changes := _extract_changes(versions)):
            for frame, change in zip(frames, changes, strict=True):
                frame["data"].append({"type": versions[0]["type"], **change})
                frame["traces"].append(trace_index)
    initial = figures[initial_index]
    layout = initial["layout"] | _create_controls(labels, initial_index, palette)
    return {"data": initial["data"], "layout": layout, "frames": frames}


def _extract_changes(versions: Sequence[Mapping[str, Any]]) -> list[Trace]:
    """Each of `versions`, reduced at every depth to the attributes on which they differ."""
    changes: list[Trace] = [{} for _ in versions]
    for key, first_value in versions[0].items():
        values = [version[key] for version in versions]
        if any(value != first_value for value in values):
            reduced_values = _extract_changes(values) if isinstance(first_value, dict) else values
            for change, value in zip(changes, reduced_values, strict=True):
                change[key] = value
    return changes


def _create_controls(labels: Sequence[str], initial_index: int, palette: Palette) -> dict[str, Any]:
    def create_control(label: str, frame_names: Any, milliseconds: int = 0) -> dict[str, Any]:
        frame = {"duration": milliseconds, "redraw": True}
        options = {"mode": "immediate", "fromcurrent": True, "frame": frame, "transition": {"duration": 0}}
        return {"label": label, "method": "animate", "args": [frame_names, options]}

    position = {"x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}
    buttons = {
        "type": "buttons",
        "direction": "right",
        "showactive": False,
        "buttons": [create_control("Play", None, FRAME_MILLISECONDS), create_control("Pause", [None])],
        "bgcolor": palette["surface"],
        "bordercolor": palette["edge"],
        "pad": {"t": 18},
    }
    slider = {
        "steps": [create_control(label, [label]) for label in labels],
        "active": initial_index,
        "currentvalue": {"xanchor": "right", "offset": 2, "font": {"color": palette["neutral"]}},
        "font": {"color": "rgba(0,0,0,0)"},  # hides the ticks' labels, since `currentvalue` shows the label
        "ticklen": 0,
        "minorticklen": 0,
        "transition": {"duration": 0},
        "bgcolor": palette["edge"],
        "activebgcolor": palette["neutral"],
        "bordercolor": palette["edge"],
        "pad": {"l": 124, "t": 4},
    }
    return {"updatemenus": [buttons | position], "sliders": [slider | position]}

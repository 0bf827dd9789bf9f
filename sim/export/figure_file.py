"""The Plotly figure behind one of a frame's Explore buttons, as JSON."""

import json
from typing import NamedTuple

import numpy as np

from sim.common.errors import InputError, quote_value
from sim.export.snapshot import render_complete_frame
from sim.rendering.cards import CardHeader
from sim.rendering.charts import ChartData
from sim.rendering.controls import Slider
from sim.rendering.explore import BarChartData, Explorable, FigureCaption, TreeDiagramData
from sim.rendering.figures.animation import select_steps
from sim.rendering.figures.chart import create_chart_figure
from sim.rendering.figures.diagrams import create_bar_figure, create_tree_figure
from sim.rendering.figures.graph import Keyframe, create_graph_figure, create_sweep_keyframes
from sim.rendering.figures.style import PALETTES, Figure, Palette, format_exact
from sim.rendering.graph.base import GraphData
from sim.rendering.markup import find_annotations
from sim.runtime.frames import Frame, FrameRenderer
from sim.runtime.lesson import File
from sim.runtime.query import Query
from sim.runtime.scene import remove_cursor

TITLE_SYMBOLS = ("γ", "α")  # of the sliders whose values a title lists


class _TitledSource(NamedTuple):
    title: str  # of its card
    source: Explorable


def create_figure_file(path: str, query: Query, selector: str) -> File:
    """`selector` is an Explore button's index in the frame and a theme, such as "0.light"."""
    index_text, _, theme = selector.partition(".")
    renderer = FrameRenderer(path)
    frame, _ = render_complete_frame(renderer, query)
    indices = {str(index): index for index in range(len(_list_sources(frame)))}
    if index_text not in indices or theme not in PALETTES:
        raise InputError("unknown_figure", t"This page has no figure {quote_value(selector)}.")
    figure = _create_figure(renderer, frame, indices[index_text], PALETTES[theme])
    return File(f"{path}.json", json.dumps(figure, separators=(",", ":"), allow_nan=False))


def _create_figure(renderer: FrameRenderer, frame: Frame, index: int, palette: Palette) -> Figure:
    title, source = _list_sources(frame)[index]
    match source:
        case GraphData():
            keyframes, initial_index = _create_keyframes(renderer, frame, source, title)
            return create_graph_figure(source.graph, keyframes, initial_index, palette)
        case ChartData():
            return create_chart_figure(source, title, source.captions or _list_captions(frame), palette)
        case BarChartData():
            return create_bar_figure(source, title, _list_captions(frame), palette)
        case TreeDiagramData():
            return create_tree_figure(source, title, _list_captions(frame), palette)
    raise TypeError(f"No figure is defined for {type(source).__name__}.")


def _list_sources(frame: Frame) -> list[_TitledSource]:
    """One for each Explore button, in document order."""
    sources, title = [], ""
    for annotation in find_annotations(frame.markup, object):
        if isinstance(annotation, CardHeader):
            title = annotation.title
        elif isinstance(annotation, Explorable):
            sources.append(_TitledSource(title, annotation))
    return sources


def _list_captions(frame: Frame) -> list[str]:
    values = {slider.symbol: slider.value for slider in find_annotations(frame.markup, Slider)}
    captions = [f"{symbol} = {format_exact(values[symbol])}" for symbol in TITLE_SYMBOLS if symbol in values]
    captions += [caption.text for caption in find_annotations(frame.markup, FigureCaption)]
    return list(dict.fromkeys(captions))


def _create_keyframes(
    renderer: FrameRenderer, frame: Frame, data: GraphData, title: str
) -> tuple[list[Keyframe], int]:
    """The keyframes of a graph, and the index of `frame`'s own.

    They follow the timeline, unless the values are exact and constant along it: then they are sweeps.
    """
    timeline, overlay = _sample_timeline(renderer, frame, data), data.overlay
    if (operator := overlay.bellman_operator) and overlay.values is not None:
        series = [keyframe.overlay.values for keyframe in timeline.values()]
        if all(values is not None and np.array_equal(values, overlay.values, True) for values in series):
            keyframes = create_sweep_keyframes(
                data.graph.model, operator, overlay, title, _list_captions(frame)
            )
            return keyframes, len(keyframes) - 1
    keyframes = list(timeline.values())
    if len({(keyframe.title, *keyframe.captions) for keyframe in keyframes}) < len(keyframes):
        keyframes = [  # the titles do not identify the steps yet
            keyframe._replace(captions=[*keyframe.captions, f"timeline step {step:,}"])
            for step, keyframe in timeline.items()
        ]
    return keyframes, list(timeline).index(int(frame.query["step"]))


def _sample_timeline(renderer: FrameRenderer, frame: Frame, data: GraphData) -> dict[int, Keyframe]:
    """{step: the graph that corresponds to `data`} for a bounded number of steps, including `frame`'s."""
    graph_index = [source for _, source in _list_graphs(frame)].index(data)
    states, current_step = data.graph.model.states, int(frame.query["step"])
    keyframes = {}
    for step in sorted({*select_steps(frame.last_step, len(states)), current_step}):
        query = remove_cursor(frame.query) | {"step": str(step)}
        step_frame = frame if step == current_step else render_complete_frame(renderer, query)[0]
        for title, source in _list_graphs(step_frame)[graph_index : graph_index + 1]:
            if source.graph.model.states == states:
                keyframes[step] = Keyframe(
                    f"step {step:,}", source.overlay, title, _list_captions(step_frame)
                )
    return keyframes


def _list_graphs(frame: Frame) -> list[tuple[str, GraphData]]:
    return [(title, source) for title, source in _list_sources(frame) if isinstance(source, GraphData)]

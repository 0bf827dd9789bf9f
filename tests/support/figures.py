"""Reads Plotly figures, given as `plotly.graph_objects.Figure` or as JSON dictionaries."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tests.support.dom import parse_number


def get_trace(figure: Any, name: str) -> dict[str, Any]:
    """The trace that has the legend entry `name`, or else the first with that name."""
    traces = [trace for trace in go.Figure(figure).to_dict()["data"] if trace.get("name") == name]
    return next((trace for trace in traces if trace.get("showlegend")), traces[0])


def select_frame(figure: Any, name: str) -> go.Figure:
    """The figure that results from animating `figure` to its frame `name`."""
    figure_json = figure if isinstance(figure, dict) else figure.to_dict()
    (frame,) = (frame for frame in figure_json["frames"] if frame["name"] == name)
    result = go.Figure(figure_json["data"], figure_json["layout"]).update_layout(frame["layout"])
    for trace_index, changes in zip(frame["traces"], frame["data"], strict=True):
        result.data[trace_index].update({key: value for key, value in changes.items() if key != "type"})
    return result


def get_state_values(figure: Any) -> dict[str, float]:
    """{state: the value in its tooltip}"""
    states = go.Figure(data=(figure["data"][0],)).data[0]
    tooltips = np.ravel(states.hovertext).tolist()
    if states.hovertemplate:  # a large heat map, whose tooltips read `z`
        return {name: value for name, value in zip(tooltips, np.ravel(states.z), strict=True) if name}
    lines = [tooltip.split("<br>") for tooltip in tooltips if tooltip]
    return {html.unescape(name): parse_number(value.partition(" = ")[2]) for name, value, *_ in lines}

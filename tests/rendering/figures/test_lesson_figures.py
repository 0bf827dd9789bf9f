"""Every graph and chart of every view has an Explore button, and a valid figure behind it."""

import json

import plotly.graph_objects as go
import pytest

from sim.rendering.explore import Explorable
from sim.rendering.markup import find_annotations
from tests.support.frame_page import FramePage
from tests.support.frames import LESSON_PATHS
from tests.support.views import list_views

DRAWINGS = ".graph, .chart, .terms, .histories"


def count_traces(figure, trace_type):
    return sum(len(trace["x"]) for trace in figure["data"] if trace["type"] == trace_type)


@pytest.mark.parametrize("lesson", [*LESSON_PATHS, "your_model", "practice"])
def test_every_drawing_has_a_figure(lesson):
    for query in list_views(lesson):
        page = FramePage(lesson, query, step="end").finish_time_slices()
        buttons, drawings = page.find_by_role("button", "Explore"), page.select(DRAWINGS)
        assert len(buttons) == len(drawings) == len(find_annotations(page.frame.markup, Explorable)), query
        assert all("card" in button.parent["class"].split() for button in buttons), query
        assert all(len(card.find_by_role("button", "Explore")) <= 1 for card in page.select("[data-card]")), (
            query
        )
        for index, drawing in enumerate(drawings):
            figure = json.loads(page.download(f"figure.{index}.light"))
            go.Figure(figure | {"frames": figure.get("frames", [])[:1]})  # validates every attribute
            title = drawing.find_ancestor("[data-card]").select_one("h2").text
            assert title.split()[0] in figure["layout"]["title"]["text"], query
            if "chart" in drawing["class"].split():  # no mark has lost its annotation
                assert count_traces(figure, "bar") == len(drawing.select(".bar")), (query, title)
                lines = [trace for trace in figure["data"] if trace.get("mode") == "lines"]
                assert len(lines) == len(drawing.select(".line, .band, .reference-line")), (query, title)


def test_the_title_of_a_single_run_does_not_count_the_experiments_runs():
    page = FramePage("bias_variance", view="example_6_2").finish_time_slices()
    figures = [json.loads(page.download(f"figure.{index}.light")) for index in (1, 2)]
    single_run_title, experiment_title = (str(figure["layout"]["title"]) for figure in figures)
    assert "One run" in single_run_title and "α = 0.1" in single_run_title
    assert "100 runs of 100 episodes" in experiment_title and "runs" not in single_run_title

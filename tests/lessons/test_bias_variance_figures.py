"""The Explore figures of the bias and variance lesson."""

import json

import numpy as np
import pytest

import sim
from tests.support.dom import parse_number
from tests.support.experiment_page import run_experiment
from tests.support.figures import get_trace

STUDENT = sim.load_model("student_mrp")


def load_figure(page, index):
    return json.loads(page.download(f"figure.{index}.light"))


@pytest.mark.parametrize(
    ("query", "captions"),
    [
        ({"runs": 30}, ["γ = 0.9", "α = 0.1", "state C1", "30 runs of 50 episodes"]),
        ({"view": "states", "runs": 30, "episodes": 1, "rate": "mean"}, ["α = 1/N", "30 runs of 1 episode"]),
        ({"view": "example_6_2"}, ["γ = 1"]),
        ({"view": "figure_6_2"}, ["γ = 1", "100 runs of 100 episodes"]),
        ({"view": "figure_7_2"}, ["γ = 1", "100 runs of 10 episodes"]),
    ],
)
def test_every_chart_has_a_figure_with_captions_axis_titles_and_named_traces(query, captions):
    page = run_experiment(**query)
    buttons = page.find_by_role("button", "Explore")
    chart_indices = [i for i, button in enumerate(buttons) if "data-panel" not in button.parent.attributes]
    assert chart_indices
    for index in chart_indices:
        figure = load_figure(page, index)
        layout = figure["layout"]
        assert all(caption in json.dumps(layout["title"], ensure_ascii=False) for caption in captions)
        assert layout["xaxis"]["title"]["text"] and layout["yaxis"]["title"]["text"]
        assert all(trace["name"] for trace in figure["data"])


def test_histogram_figure_has_the_exact_fraction_of_runs_in_each_bin():
    page = run_experiment(methods="td", runs=500, episodes=5)
    estimates = sim.experiment(STUDENT, ["td"], 0.9, 0.1, 500, 5)["td"].final[:, 0]
    fractions = []
    for tooltip in get_trace(load_figure(page, 0), "TD(0)")["hovertext"]:
        _, bin_range, fraction = (line.rpartition(": ")[2] for line in tooltip.split("<br>"))
        low, high = map(parse_number, bin_range.split(" to "))
        fractions.append(parse_number(fraction))
        assert fractions[-1] == pytest.approx(np.mean((low <= estimates) & (estimates < high)))
    assert sum(fractions) == pytest.approx(1)


@pytest.mark.parametrize("scale", ["log", "linear"])
@pytest.mark.parametrize("run_count", [1, 200])  # one run has a variance of 0, which has no logarithm
def test_error_figures_have_exact_values_even_below_the_axis(scale, run_count):
    page = run_experiment(methods="first_visit_mc", rate="mean", runs=run_count, scale=scale)
    statistics = sim.experiment(STUDENT, ["first_visit_mc"], 0.9, None, run_count, 50)["first_visit_mc"]
    for index, expected in enumerate((statistics.bias**2, statistics.variance, statistics.mse), 1):
        figure = load_figure(page, index)
        assert figure["layout"]["yaxis"]["type"] == scale
        assert get_trace(figure, "First-visit MC")["y"] == pytest.approx(expected[:, 0], rel=1e-6, abs=0)

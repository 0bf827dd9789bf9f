"""The figures that the Explore buttons request, against the engine's numbers."""

import json
from itertools import count

import numpy as np
import pytest

import sim
from sim.common.cancellation import CHECKPOINT, Cancelled
from tests.support.figures import get_state_values, get_trace, select_frame
from tests.support.frame_page import FramePage
from tests.support.frames import pack_model
from tests.support.models import build_sparse_model, build_three_state_model

MODEL = build_three_state_model()


def load_figure(page, index=0):
    return json.loads(page.download(f"figure.{index}.light"))


def get_title(figure):
    return figure["layout"]["title"]["text"]


def test_graph_plays_the_timeline_and_opens_at_the_cursor():
    page = FramePage(
        "mc_vs_td", model=pack_model(MODEL), gamma=0.8, alpha=0.25, episodes=40, seed=3, step=101
    )
    figure = load_figure(page, 1)
    updates = sim.evaluate(sim.sample(MODEL, 40, seed=3), "td", 0.8, alpha=0.25).updates

    def compute_expected(step):
        return dict.fromkeys(MODEL.states, 0.0) | {update.state: update.after for update in updates[:step]}

    assert get_state_values(figure) == pytest.approx(compute_expected(101))
    assert f"γ = 0.8 · α = 0.25 · episode {updates[100].episode + 1} of 40" in get_title(figure)
    slider = figure["layout"]["sliders"][0]
    assert slider["steps"][slider["active"]]["label"] == "step 101"
    names = [frame["name"] for frame in figure["frames"]]
    assert len(names) <= 61 and (names[0], names[-1]) == ("step 0", f"step {len(updates)}")
    for name in names[::10]:
        step = int(name.removeprefix("step "))
        assert get_state_values(select_frame(figure, name)) == pytest.approx(compute_expected(step))


@pytest.mark.parametrize(
    "lesson, solve", [("bellman", sim.solve), ("mdp", sim.solve), ("optimality", sim.optimize)]
)
def test_exact_values_play_the_sweeps_from_zero(lesson, solve):
    figure = load_figure(FramePage(lesson, model=pack_model(MODEL), gamma=0.8))
    expected = solve(MODEL, 0.8).values
    assert get_state_values(figure) == pytest.approx(expected)
    assert set(get_state_values(select_frame(figure, "sweep 0")).values()) == {0}
    last_sweep = select_frame(figure, figure["frames"][-2]["name"])
    assert get_state_values(last_sweep) == pytest.approx(expected, abs=1e-3)
    assert "γ = 0.8" in get_title(figure) and "α" not in get_title(figure)


def test_expected_episode_length_plays_sweeps_that_count_steps():
    page = FramePage("markov_chain", view="long_run", model="student_mdp", policy='{"C1":"Study"}')
    figure = load_figure(page)
    assert set(get_state_values(select_frame(figure, "sweep 1")).values()) == {0, 1}
    last_sweep = select_frame(figure, figure["frames"][-2]["name"])
    assert get_state_values(last_sweep) == pytest.approx(get_state_values(figure), abs=1e-3)


def test_each_frame_has_the_title_of_its_own_step():
    figure = load_figure(FramePage("optimality", view="policy_iteration", step="end"))
    assert "Round 1" in get_title(figure["frames"][0]) and "Round 2" in get_title(figure)


def test_error_chart_has_each_method_s_rms_error():
    page = FramePage("mc_vs_td", model=pack_model(MODEL), gamma=0.8, alpha=0.25, episodes=3, step="end")
    lines = [trace for trace in load_figure(page, 2)["data"] if trace["showlegend"]]
    true_values, episodes = sim.solve(MODEL, 0.8).values, sim.sample(MODEL, 3)
    nonterminal_states = np.array(MODEL.states)[~MODEL.terminal]
    for line, method in zip(lines, ["first_visit_mc", "td"], strict=True):
        values = sim.evaluate(episodes, method, 0.8, alpha=0.25).values
        squared_errors = [(values[state] - true_values[state]) ** 2 for state in nonterminal_states]
        assert line["y"][-1] == pytest.approx(np.sqrt(np.mean(squared_errors)))


def test_logarithmic_axis_has_the_numbers_and_not_their_logarithms():
    page = FramePage("markov_chain", view="frequencies", episodes=30, step="end")
    (figure,) = [
        f for f in (load_figure(page, 0), load_figure(page, 1)) if f["layout"]["xaxis"].get("type") == "log"
    ]
    counts = figure["data"][0]["x"]
    assert counts[0] == 1 and counts == pytest.approx(np.round(counts)) and counts[-1] > 10


def test_estimated_model_reveals_only_what_has_been_seen():
    figure = load_figure(FramePage("certainty_equivalence", step=1))
    assert len(get_trace(figure, "Transition tooltips")["hovertext"]) == 1


def test_figure_of_a_large_model_is_bounded():
    page = FramePage("bellman", model=pack_model(build_sparse_model(20_000)), gamma=0.9)
    figure_json = page.download("figure.0.light")
    assert len(figure_json) < 6_000_000
    assert len(get_state_values(json.loads(figure_json))) == 20_000


@pytest.mark.parametrize("selector", ["9.light", "-1.light", "0.sepia", "0", "", "x.dark", "².dark"])
def test_unknown_figure_is_rejected(selector):
    with pytest.raises(sim.InputError) as error:
        FramePage("mc_vs_td").download(f"figure.{selector}")
    assert error.value.diagnostic.code == "unknown_figure"


def test_figure_stops_at_a_checkpoint_once_it_is_cancelled():
    page, checkpoint_indices = FramePage("mc_vs_td", episodes=3), count()

    def cancel_at_second_checkpoint():
        if next(checkpoint_indices):
            raise Cancelled

    with CHECKPOINT.set(cancel_at_second_checkpoint), pytest.raises(Cancelled):
        load_figure(page)

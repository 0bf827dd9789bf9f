"""`to_figure` on the results of `sim.evaluate` and `sim.experiment`."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import sim
from sim.prediction import METHODS
from sim.rendering.figures.style import PALETTES
from tests.support.figures import get_state_values, get_trace, select_frame

MODEL = sim.load_model("student_mrp")
EPISODES = sim.sample(MODEL, 3, seed=1)


@pytest.mark.parametrize("method", list(METHODS))
@pytest.mark.parametrize("model", [None, MODEL])
def test_evaluation_figure_opens_on_the_final_estimates(method, model):
    evaluation = sim.evaluate(EPISODES, method, 0.9)
    assert get_state_values(evaluation.to_figure(model)) == pytest.approx(evaluation.values)


def test_evaluation_frames_replay_the_updates():
    evaluation = sim.evaluate(EPISODES, "td", 0.9, alpha=0.5)
    figure, expected = evaluation.to_figure(), dict.fromkeys(MODEL.states, 0.0)
    for update in evaluation.updates[:5]:
        expected[update.state] = update.after
        frame = select_frame(figure, f"step {update.step}")
        assert get_state_values(frame) == pytest.approx(expected)
        assert f"γ = 0.9 · α = 0.5 · episode {update.episode + 1} of 3" in frame.layout.title.text
    assert "episode 3 of 3" in figure.layout.title.text


def test_title_has_the_step_size_that_applies():
    assert "α = 1/N" in sim.evaluate(EPISODES, "first_visit_mc", 1).to_figure().layout.title.text
    assert "α" not in sim.evaluate(EPISODES, "certainty_equivalence", 1).to_figure().layout.title.text


def test_evaluation_figure_draws_only_observed_transitions():
    episodes = sim.parse_episodes("episode,state,reward,next_state,done\n1,A,1,B,false\n1,B,2,C,false\n")
    figure = sim.evaluate(episodes, "td", 1, initial=5).to_figure()
    tooltips = get_trace(figure, "Transition tooltips")["hovertext"]
    assert [tooltip.partition("<br>")[0] for tooltip in tooltips] == ["A → B", "B → C"]
    assert get_state_values(figure) == {"A": 6, "B": 7, "C": 5}


def test_evaluation_figure_rejects_a_model_with_other_states():
    with pytest.raises(sim.InputError, match="C1"):
        sim.evaluate(EPISODES, "td", 1).to_figure(sim.load_model("random_walk_5"))


@pytest.fixture(scope="module")
def results():
    return sim.experiment(MODEL, ["td", "first_visit_mc"], 0.9, alpha=0.1, runs=20, episodes=8)


def test_experiment_figure_has_each_method_s_rms_error(results):
    figure = results.to_figure()
    for method, statistics in results.items():
        assert get_trace(figure, method)["x"] == list(range(1, 9))
        assert get_trace(figure, method)["y"] == statistics.rms.tolist()
    assert get_trace(figure, "td")["line"]["color"] == PALETTES["light"]["teal"]  # as on the pages
    band = np.array(figure.data[0].y)
    assert band[8:][::-1] == pytest.approx(results["td"].rms + 2 * results["td"].rms_se)
    assert "γ = 0.9 · α = 0.1 · runs: 20 · episodes: 8" in figure.layout.title.text


def test_experiment_figure_decomposes_one_state_s_error(results):
    statistics, index = results["td"], MODEL.get_state_index("C2")
    figure = statistics.to_figure("C2")
    expected = {"MSE": statistics.mse, "bias²": statistics.bias**2, "variance": statistics.variance}
    for name, values in expected.items():
        assert get_trace(figure, f"td: {name}")["y"] == pytest.approx(values[:, index])
    with pytest.raises(sim.InputError, match="C9"):
        results.to_figure("C9")


def test_experiment_of_one_run_and_episode_has_a_visible_point():
    (trace,) = sim.experiment(MODEL, "td", 0.9, runs=1, episodes=1).to_figure().data
    assert trace.mode == "markers" and np.isfinite(trace.y).all()


def test_experiment_results_remain_a_picklable_dictionary(results):
    restored = pickle.loads(pickle.dumps(results))
    assert isinstance(restored, dict) and restored.to_figure() == results.to_figure()


def test_only_the_python_api_imports_plotly():
    script = """
import sys, sim
from sim.export.downloads import create_download
create_download("mc_vs_td", {}, "figure.0.light")
sys.exit("plotly" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)

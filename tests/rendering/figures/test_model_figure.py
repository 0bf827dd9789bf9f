"""`sim.figure`."""

import numpy as np
import pytest

import sim
from sim.rendering.figures.animation import MAX_ANIMATED_VALUES, MAX_FRAMES, select_steps
from sim.rendering.figures.style import PALETTES
from sim.rendering.graph import build_graph
from sim.rendering.player_assets import read_player_styles
from tests.support.figures import get_state_values, get_trace, select_frame
from tests.support.graphs import build_random_network, build_square_grid

STUDENT_MRP = sim.load_model("student_mrp")


def test_network_shows_values_probabilities_and_rewards():
    values = sim.solve(STUDENT_MRP, gamma=1).values
    figure = sim.figure(STUDENT_MRP, values)
    assert {"C3<br><b>4.32</b>", "FB<br><b>−22.54</b>"} <= set(figure.data[0].text)
    assert get_state_values(figure) == pytest.approx(values, rel=1e-9)
    assert "0.9" in get_trace(figure, "Probabilities")["text"]
    assert "R = +10" in get_trace(figure, "Rewards")["text"]
    assert get_trace(figure, "Transitions")["x"].count(None) == len(STUDENT_MRP.rows)
    assert "FB → FB<br>probability = 0.9<br>R = −1" in get_trace(figure, "Transition tooltips")["hovertext"]
    assert figure.frames == ()


def test_network_has_the_layout_of_the_svg():
    states = sim.figure(STUDENT_MRP).data[0]
    expected = [node.center for node in build_graph(STUDENT_MRP, 760, 400).layout.state_nodes]
    assert np.array(states.x) + 1j * np.array(states.y) == pytest.approx(expected, abs=1e-3)


def test_grid_is_a_heat_map_in_its_own_shape():
    model = sim.load_model("gridworld_4x4")
    figure = sim.figure(model, sim.solve(model, gamma=1).values)
    assert figure.data[0].z[0][3] == pytest.approx(-22)
    assert "r0c3<br><b>−22.00</b>" in get_trace(figure, "Labels")["text"]


def test_policy_arrows_on_a_grid_point_in_the_direction_of_their_action():
    model = build_square_grid(2)
    arrows = get_trace(sim.figure(model, policy=dict.fromkeys(model.states, "down")), "Policy")
    assert arrows["x"].count(None) == 4
    assert arrows["x"][1] == arrows["x"][0] and arrows["y"][1] > arrows["y"][0]


def test_model_too_large_for_a_network_keeps_every_state():
    model = build_random_network(500, True, 0)
    assert {name for row in sim.figure(model).data[0].hovertext for name in row if name} >= set(
        model.states[:-1]
    )
    values = sim.solve(model, 0.9).values
    assert get_state_values(sim.figure(model, values)) == pytest.approx(values)


@pytest.mark.parametrize("name", ["student_mdp", "gridworld_4x4"])
def test_frames_are_the_sweeps_from_zero(name):
    model = sim.load_model(name)
    figure = sim.figure(model, gamma=0.9)
    action_counts = {
        row.state: len({r.action for r in model.rows if r.state == row.state}) for row in model.rows
    }
    expected = dict.fromkeys(model.states, 0.0)
    for sweep in range(5):
        assert get_state_values(select_frame(figure, f"sweep {sweep}")) == pytest.approx(expected)
        previous, expected = expected, dict.fromkeys(model.states, 0.0)
        for state, _, next_state, probability, reward in model.rows:
            expected[state] += probability * (reward + 0.9 * previous[next_state]) / action_counts[state]
    for final in (figure, select_frame(figure, "exact")):
        assert get_state_values(final) == pytest.approx(sim.solve(model, 0.9).values)
    assert "γ = 0.9" in figure.layout.title.text
    assert [button.label for button in figure.layout.updatemenus[0].buttons] == ["Play", "Pause"]
    assert [step.label for step in figure.layout.sliders[0].steps] == [frame.name for frame in figure.frames]


@pytest.mark.parametrize("side", [2, 25])
def test_infinite_values_are_in_the_tooltips(side):
    assert set(get_state_values(sim.figure(build_square_grid(side), gamma=1)).values()) == {-np.inf}


@pytest.mark.parametrize("last_step", [0, 1, 59, 60, 61, 1000, 10**6])
@pytest.mark.parametrize("state_count", [2, 20_000])
def test_selected_steps_are_bounded_and_include_both_ends(last_step, state_count):
    steps = select_steps(last_step, state_count)
    assert steps == sorted(set(steps)) and (steps[0], steps[-1]) == (0, last_step)
    assert len(steps) <= min(MAX_FRAMES, MAX_ANIMATED_VALUES / state_count)


def test_names_are_not_tags_latex_or_templates():
    figure = sim.figure(sim.Model.from_rows([("<b>x</b>", "<i>", "$a_b$", 1, 0)], title="%{meta}<br>"))
    assert figure.data[0].hovertext == ("&lt;b&gt;x&lt;/b&gt;", "&#36;a_b&#36;<br>terminal")
    assert ("&lt;i&gt;",) in [trace.text for trace in figure.data]
    assert "&#37;{meta}&lt;br&gt;" in figure.layout.title.text


def test_palettes_match_the_style_sheets():
    styles = read_player_styles()
    for name, light in PALETTES["light"].items():
        assert f"light-dark({light}, {PALETTES['dark'][name]})" in styles, name


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"values": [1, 2]}, "2 values"),
        ({"values": {"C9": 1}}, "C9"),
        ({"values": {"C1": "high"}}, "numbers"),
        ({"values": object()}, "numbers"),
        ({"gamma": 2}, "gamma"),
        ({"policy": {"C9": "study"}}, "C9"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, cause):
    with pytest.raises(sim.InputError, match=cause):
        sim.figure(sim.load_model("student_mdp"), **arguments)

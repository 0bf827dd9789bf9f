"""The SVG markup of networks, grids and overviews."""

from itertools import pairwise
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest

import sim
from sim.rendering.graph import BackupArrow, GraphOverlay, build_graph
from tests.support.graphs import build_square_grid

UNSAFE_NAMES = [
    "<b>x</b>",
    "\"><script>'",
    "$a_b$",
    "수업 첫째 날",
    "a&amp;b",
    "A very long name indeed " * 9 + "1",
]


def parse_graph(model, overlay, **options):
    """The graph's root element. A strict XML parser also rejects any text that is not escaped."""
    _, graph = ElementTree.fromstring(f"<card>{build_graph(model, **options).render(overlay)}</card>")
    return graph


def find_by_class(root, class_name):
    return [element for element in root.iter() if class_name in element.get("class", "").split()]


def get_value_texts(root):
    return {element.get("data-state"): element.text for element in root.iterfind(".//*[@data-state]")}


@pytest.mark.parametrize("kind", ["network", "cells", "overview"])
def test_user_text_is_escaped(kind):
    names = UNSAFE_NAMES + [str(i) for i in range(100 * (kind == "overview"))]
    rows = [(state, "<i>go</i>", next_state, 1, 1) for state, next_state in pairwise(names)]
    positions = {name: (i, 0) for i, name in enumerate(names)}
    model = sim.Model.from_rows(rows, title="<u>", positions=positions, grid=kind == "cells")
    for index in range(5):
        overlay = GraphOverlay(
            values=np.ones(len(model.states)),
            get_note=lambda state: "<s>",
            token_transition=index,
            backup_arrow=BackupArrow(index, "<em>", "teal"),
            animation_key='"<',
            transition_labels={index: "<q>"},
            click_attributes={f"s{index}": {"data_set": '"<'}},
        )
        root = parse_graph(model, overlay, has_notes=True)
        assert kind in root.get("class")
        tags = {element.tag for element in root.iter()}
        assert tags <= {"div", "svg", "g", "title", "text", "path", "circle", "rect"}
        assert get_value_texts(root)[UNSAFE_NAMES[index]] == "1.00"
        assert len(root.findall(".//*[@data-token]")) == 1
        assert root.find(f".//*[@data-link='s{index}']").get("data-set") == '"<'


def test_value_is_the_whole_text_of_its_element():
    model = sim.load_model("student_mrp")
    values = {"C1": -2.774, "C2": np.inf, "C3": np.nan, "FB": -1e-9, "Pub": 0.125, "Pass": 10, "Sleep": 0}
    root = parse_graph(model, GraphOverlay(values=[values[name] for name in model.states], color_scale=0))
    expected = ["−2.77", "∞", "undefined", "0.00", "0.13", "10.00", "0"]
    assert get_value_texts(root) == dict(zip(values, expected, strict=True))
    assert root.find(".//*[@data-token]") is None
    assert get_value_texts(parse_graph(model, GraphOverlay())) == {}


def test_every_transition_is_drawn():
    model = sim.load_model("student_mdp")
    root = parse_graph(model, GraphOverlay())
    assert len(find_by_class(root, "arrowhead")) == len(model.rows) == 10
    assert len(find_by_class(root, "action")) == 8
    assert sorted(element.text for element in find_by_class(root, "probability")) == ["0.2", "0.4", "0.4"]


def test_visible_transitions_hide_the_rest_of_the_model():
    overlay = GraphOverlay(visible_transitions={0}, transition_labels={0: "2/3"})
    root = parse_graph(sim.load_model("student_mrp"), overlay)
    assert [element.text for element in find_by_class(root, "probability")] == ["2/3"]
    assert len(find_by_class(root, "arrowhead")) == 1
    assert not find_by_class(root, "reward")


def test_policy_arrows_point_in_the_direction_of_their_action():
    model = sim.Model.from_gymnasium(gymnasium.make("FrozenLake-v1"))
    for action, direction in {"0": (-1, 0), "1": (0, 1), "2": (1, 0), "3": (0, -1)}.items():
        policy = {model.states[state]: action for state in model.state_action_states}
        overlay = GraphOverlay(action_probabilities=model.compute_action_probabilities(policy))
        paths = find_by_class(parse_graph(model, overlay), "edge-path")
        assert len(paths) == 11
        for path in paths:
            start, end = (np.array(point.split(","), float) for point in path.get("d")[1:].split("L"))
            assert tuple(np.sign(end - start)) == direction


def test_large_grid_shows_the_current_neighborhood_in_bounded_markup():
    model = build_square_grid(100)
    transition = model.get_transitions(model.get_state_actions(model.get_state_index("40,60"))[0])[0]
    overlay = GraphOverlay(values=np.arange(10_000.0), color_scale=10_000, token_transition=transition)
    expected = {"40,60": 6040, "40,59": 5940, "40,61": 6140, "39,60": 6039, "41,60": 6041}
    actual = get_value_texts(parse_graph(model, overlay))
    assert actual == {name: f"{value}.00" for name, value in expected.items()}
    assert len(build_graph(model).render(overlay)) < 25_000


def test_small_dense_model_is_a_table_of_every_value():
    model = sim.Model.from_arrays(np.full((20, 20), 0.05))
    root = parse_graph(model, GraphOverlay(values=np.arange(20.0), token_transition=399))
    assert get_value_texts(root) == {str(i): f"{i}.00" for i in range(20)}
    assert len(root.findall(".//*[@data-token]")) == 1

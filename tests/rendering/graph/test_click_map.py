"""`ClickMap` creates only the attributes that a graph looks up."""

import sim
from sim.rendering.graph.click_map import ClickMap

MODEL = sim.Model.from_rows([("a", None, "b", 1, 0), ("b", None, "end", 1, 0)])


def test_attributes_are_created_once_and_on_demand():
    requested_states = []

    def create_attributes(model, state):
        requested_states.append(state)
        return {"title": model.states[state]}

    click_map = ClickMap(MODEL, create_attributes)
    assert click_map
    assert "s1" in click_map
    assert click_map["s1"] == {"title": "b"}
    assert requested_states == [1]


def test_keys_exclude_elements_without_attributes():
    click_map = ClickMap(
        MODEL, lambda model, state: None if model.terminal[state] else {}, lambda model, transition: {}
    )
    assert list(click_map) == ["s0", "s1", "r0", "r1"]
    assert "c0" not in click_map

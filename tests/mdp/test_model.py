"""Models built from rows, and their policies."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import sim
from sim.mdp import NO_ACTION, Model


def test_rows_are_grouped_by_state_and_action_in_order_of_appearance():
    rows = [("B", "y", "A", 0.5, 1), ("A", "x", "B", 1, 0), ("B", "x", "T", 1, 2), ("B", "y", "A", 0.5, 3)]
    model = Model.from_rows([*rows, ("A", "x", "T", 0, 9)], states=["T", "A"])
    assert (model.kind, model.states, model.actions) == ("mdp", ("T", "A", "B"), ("x", "y"))
    assert list(model.rows) == [rows[1], rows[0], rows[3], rows[2]]
    assert (model.action_offsets.tolist(), model.transition_offsets.tolist()) == ([0, 0, 1, 3], [0, 1, 3, 4])
    assert model.start.tolist() == [0, 0.5, 0.5]


def test_the_kind_follows_from_actions_and_rewards():
    chain = Model.from_rows([("A", None, "B", np.float32(1), np.int64(0))])
    assert (chain.kind, chain.action_indices.tolist()) == ("chain", [NO_ACTION])
    assert Model.from_rows([("A", None, "B", 1, 1)]).kind == "mrp"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no transitions"),
        ([("A", "B", 1)], "Row 1: a row is"),
        ([7], "Row 1: a row is"),
        ([("A", None, "B", 1, 0), (["B"], None, "C", 1, 0)], "Row 2: the state needs a name"),
        ([("A", None, " B", 1, 0)], "next state needs a name"),
        ([("A", None, "B", -1, 0)], "the probability"),
        ([("A", None, "B", float("nan"), 0)], "the probability"),
        ([("A", None, "B", 1, float("inf"))], "the reward"),
        ([("A", None, "B", 1, 0), ("B", "go", "C", 1, 0)], "Row 2: either every row"),
        ([("A", "go", "A", 0.6, 0), ("A", "go", "B", 0.8, 0)], "'A' under 'go' sum to 1.4"),
        ([("A", None, "A", 0.5, 0), ("A", None, "B", 0.49, 0)], "sum to 0.99"),
        ([("A", None, "B", 0, 0)], "sum to 0"),
    ],
)
def test_invalid_rows_are_rejected(rows, cause):
    with pytest.raises(sim.InputError, match=cause):
        Model.from_rows(rows)


def test_rounded_probabilities_are_normalized():
    model = Model.from_rows([(state, None, next_state, 0.3333, 1) for state in "ABC" for next_state in "ABC"])
    assert sim.solve(model, 0.999).values["A"] == pytest.approx(1000)
    assert len(model.notices) == 3


def test_a_policy_is_validated_and_defaults_to_uniform():
    model = sim.load_model("student_mdp")
    probabilities = model.compute_action_probabilities({"C1": "Study", "C2": {"Study": 0.25, "Sleep": 0.75}})
    assert probabilities.tolist() == [1, 0, 0.25, 0.75, 0.5, 0.5, 0.5, 0.5]
    for policy, cause in [({"C1": "Pub"}, "no action 'Pub'"), ({"C1": {"Study": 0.5}}, r"sums to 0\.5")]:
        with pytest.raises(sim.InputError, match=cause):
            model.compute_action_probabilities(policy)


def test_notebook_tables_escape_names():
    model = Model.from_rows([("<b>x</b>", None, "T", 1, 2)])
    for value in (model, sim.sample(model, 1)):
        assert "&lt;b&gt;x" in value._repr_html_() and "<b>" not in value._repr_html_()
        assert value.to_frame().loc[0, ["state", "reward", "next_state"]].tolist() == ["<b>x</b>", 2, "T"]


def test_a_policy_may_list_terminal_states_and_unavailable_actions():
    lake = Model.from_gymnasium(gymnasium.make("FrozenLake-v1"))
    uniform_policy = {state: dict.fromkeys(lake.actions, 0.25) for state in lake.states}
    assert sim.solve(lake, 0.9, uniform_policy).values == sim.solve(lake, 0.9).values
    student = sim.load_model("student_mdp")
    study = dict.fromkeys(student.actions, 0) | {"Study": 1 + 1e-15}
    actual = sim.solve(student, 1, dict.fromkeys(["C1", "C2", "C3"], study)).values
    assert actual == pytest.approx({"C1": 6, "C2": 8, "C3": 10, "FB": 5, "Sleep": 0})
    with pytest.raises(sim.InputError, match="'C1': There is no action 'Pub'"):
        sim.solve(student, 1, {"C1": {"Study": 0.5, "Pub": 0.5}})


@pytest.mark.parametrize("name", ["start", "terminal", "next_state_indices", "probabilities", "rewards"])
def test_the_arrays_are_read_only(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(sim.load_model("student_mrp"), name)[0] = 1


def test_positions_are_validated():
    with pytest.raises(sim.InputError, match=r"position of 'a' must be \[x, y\]"):
        Model.from_rows([("a", None, "b", 1, 0)], positions={"a": "xy"})


def test_a_model_compares_and_hashes_by_identity():
    model = sim.load_model("student_mrp")
    assert model != replace(model) and len({model, model, replace(model)}) == 2

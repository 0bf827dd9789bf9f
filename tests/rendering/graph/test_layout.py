"""The geometry of networks."""

from dataclasses import replace

import numpy as np
import pytest

import sim
from sim.rendering.graph import build_graph, move_state
from sim.rendering.graph.network import NetworkGraph
from tests.support.graphs import assert_valid_layout, build_random_network

BUILT_IN_NETWORKS = [
    *("student_chain", "student_mrp", "student_mdp", "mars_rover_mrp", "mars_rover_mdp"),
    *("random_walk_5", "random_walk_19", "recycling_robot", "singh_sutton_two_state"),
]


def compute_displayed_centers(layout, width=640):
    return np.array([node.center for node in layout.state_nodes]) * width / layout.size.real


def find_draggable_layout(model):
    return build_graph(model, 640, 430, is_draggable=True).layout


@pytest.mark.parametrize("name", BUILT_IN_NETWORKS)
@pytest.mark.parametrize("size", [(640, 300), (640, 430), (900, 430)])
def test_built_in_networks_are_valid_and_large(name, size):
    for has_notes, has_action_values in [(False, False), (True, False), (False, True)]:
        layout = build_graph(sim.load_model(name), *size, has_notes, has_action_values).layout
        assert_valid_layout(layout)
        assert layout.size.real <= 1.3 * size[0]


@pytest.mark.parametrize("has_actions", [False, True])
@pytest.mark.parametrize("state_count", [2, 3, 4, 5, 6, 8, 12, 20, 30])
def test_random_networks_are_valid_and_small_models_are_always_networks(state_count, has_actions):
    for seed in range(4 if state_count < 12 else 2):
        graph = build_graph(build_random_network(state_count, has_actions, seed), 640, 430, has_notes=True)
        if state_count <= 8 or isinstance(graph, NetworkGraph):
            assert_valid_layout(graph.layout)


def test_parallel_transitions_each_get_an_edge():
    rows = [("A", None, next_state, 0.2, reward) for reward, next_state in enumerate("BBBAA")]
    layout = build_graph(sim.Model.from_rows(rows)).layout
    assert len(layout.edges) == 5
    assert_valid_layout(layout)


def test_model_positions_keep_their_arrangement():
    model = sim.load_model("student_mrp")
    positions = np.array([model.positions[name] for name in model.states])
    centers = compute_displayed_centers(build_graph(model).layout)
    assert np.corrcoef(positions[:, 0], centers.real)[0, 1] == pytest.approx(1)
    assert np.corrcoef(positions[:, 1], centers.imag)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("positions", [[(0, 0)] * 3, [(0, 0), (1e-3, 0), (9, 9)], [(0, 0), (1, 0)]])
def test_unusable_or_missing_positions_still_give_a_network(positions):
    model = build_random_network(3, False, 0)
    model = replace(model, positions=dict(zip(model.states, positions, strict=False)))
    assert_valid_layout(build_graph(model).layout)


@pytest.mark.parametrize("probability, reward", [(0.123456, -0.1234), (0.9999, 100), (1e-6, 0)])
def test_other_probabilities_and_rewards_reuse_the_layout(probability, reward):
    def find_layout(probability, reward):
        rows = [("A", None, "B", probability, reward), ("A", None, "A", 1 - probability, reward)]
        rows += [("B", None, "T", 1, 2), ("C", None, "A", 0.5, 1), ("C", None, "B", 0.5, 1)]
        return build_graph(sim.Model.from_rows(rows)).layout

    assert find_layout(probability, reward) is find_layout(0.5, -1)


@pytest.mark.parametrize("name", ["student_mrp", "student_mdp", "recycling_robot", "random_walk_5"])
def test_dragging_moves_only_one_state(name):
    model, rng, move_count = sim.load_model(name), np.random.default_rng(0), 0
    for _ in range(8):
        before, state = find_draggable_layout(model), rng.integers(len(model.states))
        model = move_state(model, state, rng.uniform(-50, 700), rng.uniform(-50, 480), 640, 430)
        after = find_draggable_layout(model)
        distances = abs(compute_displayed_centers(after) - compute_displayed_centers(before))
        assert np.delete(distances, state).max() < 0.02
        assert_valid_layout(after)
        move_count += distances[state] > 1
    assert move_count >= 7


def test_dragged_state_is_at_its_target_and_lessons_keep_the_arrangement():
    model = sim.load_model("student_mrp")
    pub, c3 = model.get_state_index("Pub"), model.get_state_index("C3")
    moved_model = move_state(model, pub, 480, 370, 640, 430)
    assert moved_model.positions["Pub"] == (480, 370)
    assert find_draggable_layout(moved_model).state_nodes[pub].center == 480 + 370j
    lesson_centers = compute_displayed_centers(build_graph(moved_model, has_notes=True).layout)
    assert lesson_centers[pub].real > lesson_centers[c3].real


def test_grid_cannot_be_dragged():
    grid = sim.load_model("gridworld_4x4")
    assert move_state(grid, 1, 50, 50) is grid


def test_drag_target_must_be_a_number():
    with pytest.raises(sim.InputError, match="x"):
        move_state(sim.load_model("student_mrp"), 1, float("nan"), 50)


@pytest.mark.parametrize("forward_count, backward_count", [(2, 1), (2, 2), (3, 0), (3, 1)])
def test_actions_between_the_same_states_leave_space_for_their_values(forward_count, backward_count):
    rows = [("A", f"go {i}", "B", 1, i + 1) for i in range(forward_count)]
    rows += [("B", f"return {i}", "A", 1, -i - 1) for i in range(backward_count)]
    model = sim.Model.from_rows([*rows, ("B", "stop", "T", 1, 9)])
    assert_valid_layout(build_graph(model, has_action_values=True).layout)

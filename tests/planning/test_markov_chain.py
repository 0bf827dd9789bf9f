"""Chain analysis, and the models derived from others."""

import math

import numpy as np
import pytest

import sim
from sim import planning
from tests.support.planning_oracle import (
    assert_close,
    build_model,
    build_transition_matrix,
    compute_reference_values,
    generate_random_model,
)


def test_a_reducible_periodic_chain():
    model = build_model("A B 1/4 0; A D 3/4 0; B C 1 0; C B 1 0; D D 1 0", start="A")
    policy = model.compute_action_probabilities()
    closed_classes = planning.find_closed_classes(model, policy)
    assert [closed.state_indices.tolist() for closed in closed_classes] == [[1, 2], [3]]
    assert [closed.period for closed in closed_classes] == [2, 1]
    assert_close(np.concatenate([closed.stationary_distribution for closed in closed_classes]), [0.5, 0.5, 1])
    at_b, at_c = [0, 0.25, 0, 0.75], [0, 0, 0.25, 0.75]
    assert_close(planning.compute_state_distributions(model, policy, 3), [[1, 0, 0, 0], at_b, at_c, at_b])
    assert_close(planning.compute_long_run_distribution(model, policy), [0, 1 / 8, 1 / 8, 3 / 4])
    assert np.isinf(planning.compute_expected_steps(model, policy)).all()


@pytest.mark.parametrize("seed", range(40))
def test_random_chains_against_matrix_powers(seed):
    model = generate_random_model(seed, actions=2)
    policy = model.compute_action_probabilities()
    matrix = build_transition_matrix(model, policy)
    powers = [np.linalg.matrix_power(matrix, exponent) for exponent in range(6)]
    assert_close(planning.compute_state_distributions(model, policy, 5), model.start @ np.array(powers))
    rewards = planning.compute_expected_rewards(model, policy)
    assert_close(
        planning.compute_horizon_values(model, 1, policy, 6)[1:], np.cumsum(powers @ rewards, axis=0)
    )
    lazy_limit = np.linalg.matrix_power((matrix + powers[0]) / 2, 2**16)
    assert_close(planning.compute_long_run_distribution(model, policy), model.start @ lazy_limit, 1e-9)
    steps = planning.compute_expected_steps(model, policy)
    terminates = np.isfinite(steps)
    assert np.array_equal(terminates, lazy_limit @ model.terminal > 1 - 1e-9)
    next_steps = matrix @ np.where(terminates, steps, 0)
    assert_close(steps[terminates], np.where(model.terminal, 0, 1 + next_steps)[terminates])
    path = np.random.default_rng(seed).integers(len(matrix), size=20)
    matrix[model.terminal] = 0
    assert_close(planning.compute_step_probabilities(model, policy, path), matrix[path[:-1], path[1:]])


@pytest.mark.parametrize("state_count", [20, 200, 3000])
def test_a_drifting_chain_whose_first_state_is_rarely_visited(state_count):
    steps = ((1, 0.99), (-1, 0.01))
    rows = [
        (str(index), None, str(np.clip(index + step, 0, state_count - 1)), probability, 0)
        for index in range(state_count)
        for step, probability in steps
    ]
    model = sim.Model.from_rows(rows)
    ((_, _, stationary),) = planning.find_closed_classes(model, model.compute_action_probabilities())
    np.testing.assert_allclose(stationary[::-1][:20], 98 / 99 * 99.0 ** -np.arange(20), rtol=1e-9)


def test_a_path_of_one_state_has_probability_one():
    model = sim.load_model("student_chain")
    assert planning.compute_step_probabilities(model, model.compute_action_probabilities(), [0]).prod() == 1


def test_variance_counts_rewards_that_share_a_next_state():
    model = build_model("A x T 1 1; A y T 1 -1; B x B 1 1; C x C 1 0")
    policy = model.compute_action_probabilities()
    assert_close(planning.compute_return_variance(model, 1, policy), [1, math.nan, 0, 0])
    assert planning.compute_return_variance(model, 0.9, policy).tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("seed", range(20))
def test_the_induced_model_has_the_policys_returns(seed):
    model = generate_random_model(seed)
    for policy in (
        model.compute_action_probabilities(),
        planning.compute_optimum(model, 0.5).action_probabilities,
    ):
        induced = planning.build_induced_model(model, policy)
        assert not induced.actions
        assert_close(sim.solve(induced, 1).state_values, compute_reference_values(model, 1, policy))
        variance = planning.compute_return_variance(induced, 0.9, induced.compute_action_probabilities())
        assert_close(variance, planning.compute_return_variance(model, 0.9, policy))
        averaged = planning.build_induced_model(
            model, policy, average_rewards=True, keep_zero_probabilities=True
        )
        assert len(averaged.rows) == len({(row.state, row.next_state) for row in model.rows})
        assert_close(sim.solve(averaged, 0.5).state_values, compute_reference_values(model, 0.5, policy))


def test_the_other_transitions_of_an_action_keep_their_proportions():
    model = build_model("A B 1/5 0; A C 1/5 0; A D 3/5 0; B D 1 0")
    assert_close(planning.replace_probability(model, 0, 0.6).probabilities, [0.6, 0.1, 0.3, 1])
    assert planning.replace_probability(model, 3, 0.5).probabilities.tolist() == [0.2, 0.2, 0.6, 1]
    assert_close(
        planning.replace_probability(planning.replace_probability(model, 0, 1), 0, 0.5).probabilities[:3],
        [0.5, 0.25, 0.25],
    )


@pytest.mark.parametrize(("transition_index", "probability"), [(-1, 0.5), (99, 0.5), (0, 1.5), (0, math.nan)])
def test_an_invalid_edit_is_rejected(transition_index, probability):
    with pytest.raises(sim.InputError):
        planning.replace_probability(sim.load_model("student_chain"), transition_index, probability)


@pytest.mark.parametrize("probability", [0, 0.3, 1])
def test_an_edited_model_equals_one_built_from_its_rows(probability):
    for seed in range(60):
        model = generate_random_model(seed)
        policy = model.compute_action_probabilities()
        sim.solve(model, 1), sim.optimize(model, 1)  # fill the cache with the original's results
        edited = planning.replace_probability(
            model, model.transition_offsets[np.diff(model.transition_offsets).argmax()], probability
        )
        rebuilt = sim.Model.from_rows(edited.rows, states=model.states)
        assert len(edited.rows) == len(model.rows)
        for solver in (sim.solve, sim.optimize):
            actual, expected = solver(edited, 1), solver(rebuilt, 1)
            assert_close(actual.state_values, expected.state_values)
            assert_close(actual.action_values, expected.action_values)
            assert actual.reasons == expected.reasons
        assert_close(
            planning.compute_expected_steps(edited, policy), planning.compute_expected_steps(rebuilt, policy)
        )


def test_results_above_the_size_limit_are_rejected():
    model = sim.Model.from_rows((str(index), None, str(index + 1), 1, 0) for index in range(5000))
    policy = model.compute_action_probabilities()
    with pytest.raises(sim.InputError, match="number of steps"):
        planning.compute_state_distributions(model, policy, 10**9)

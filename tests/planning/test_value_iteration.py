"""Recorded sweeps: what each backup did, and why the run stopped."""

import numpy as np
import pytest

import sim
from sim import planning
from tests.support.planning_oracle import assert_close, build_model, generate_random_model


@pytest.mark.parametrize(
    ("in_place", "first_sweep_values"), [(False, [-1, -1, -1, 0]), (True, [-1, -2, -3, 0])]
)
def test_in_place_sweeps_differ_from_synchronous_ones_but_have_the_same_limit(in_place, first_sweep_values):
    model = build_model("A T 1 -1; B A 1 -1; C B 1 -1")
    run = planning.run_policy_evaluation(model, 1, model.compute_action_probabilities(), in_place=in_place)
    assert run.values[1].tolist() == first_sweep_values
    assert run.values[-1].tolist() == [-1, -2, -3, 0]
    assert run.max_errors.tolist() == ([3, 0] if in_place else [3, 2, 1, 0])


@pytest.mark.parametrize("in_place", [False, True])
def test_every_backup_follows_from_its_inputs(in_place):
    model = sim.load_model("gridworld_4x4")
    policy = model.compute_action_probabilities()
    options = {"in_place": in_place, "initial": np.arange(16.0), "max_sweeps": 4}
    for run, combine in [
        (planning.run_policy_evaluation(model, 0.9, policy, **options), np.mean),
        (planning.run_value_iteration(model, 0.9, **options), np.max),
    ]:
        assert run.backup_count == 4 * 14
        expected_values = run.get_values_after(0)
        for index in range(run.backup_count):
            backup = run.get_backup(index)
            q = planning.compute_action_values(model, 0.9, backup.input_values)[
                model.get_state_actions(backup.state_index)
            ]
            assert_close(
                [backup.old_value, backup.new_value], [expected_values[backup.state_index], combine(q)]
            )
            expected_values[backup.state_index] = backup.new_value
            assert (run.get_values_after(index + 1) == expected_values).all()


@pytest.mark.parametrize("gamma", [0, 0.5, 0.99, 1])
@pytest.mark.parametrize("in_place", [False, True])
def test_a_run_that_claims_convergence_is_within_its_tolerance(gamma, in_place):
    for seed in range(100):
        model = generate_random_model(seed)
        options = {"in_place": in_place, "tolerance": 1e-6, "max_sweeps": 5000}
        for run in (
            planning.run_policy_evaluation(model, gamma, model.compute_action_probabilities(), **options),
            planning.run_value_iteration(model, gamma, **options),
        ):
            assert np.isfinite(run.values).all()
            assert run.stop_message.startswith(f"Stopped after {run.sweep_count:,} sweep")
            assert (run.status == "converged") == (np.abs(run.values[-1] - run.true_values).max() <= 1e-6)
            assert run.status == "converged" or gamma == 1


def test_a_stable_policy_and_a_small_change_do_not_stop_the_run():
    model = build_model("A go A 0.9999 0.0001; A go T 0.0001 0.0001")
    run = planning.run_value_iteration(model, 1, tolerance=1e-3, max_sweeps=100_000)
    assert run.max_changes[1] < 1e-3
    assert_close(run.values[-1, 0], 0.999, 1e-6)


def test_an_infinite_value_diverges_in_the_history_and_is_explained():
    run = planning.run_value_iteration(build_model("A B 1 2; B A 1 0"), 1)
    assert run.status == "diverged"
    assert run.values[:5, 0].tolist() == [0, 2, 2, 4, 4]
    assert "mean reward is 1 a step" in run.stop_message


def test_a_wrong_fixed_point_is_reported_as_stalled():
    run = planning.run_value_iteration(build_model("A wait A 1 0; A grab B 1 1; B pay T 1 -2"), 1)
    assert (run.status, run.values[-1, 0], run.true_values[0]) == ("stalled", 1, 0)
    assert "loop that costs nothing" in run.stop_message


def test_the_limit_reports_the_remaining_error():
    run = planning.run_value_iteration(build_model("A A 1 1"), 0.5, max_sweeps=3)
    assert run.status == "limit"
    assert "still 0.25" in run.stop_message


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_an_unrecorded_run_has_the_same_final_values(gamma):
    model = sim.load_model("gridworld_5x5")
    recorded, unrecorded = (
        planning.run_value_iteration(model, gamma, record=record) for record in (True, False)
    )
    assert (recorded.sweep_count, recorded.values[-1:].tolist()) == (
        unrecorded.sweep_count,
        unrecorded.values.tolist(),
    )


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("gamma", [0.5, 0.9, 1])
def test_a_converged_run_ends_on_the_optimal_actions(gamma, in_place):
    names = ("gridworld_4x4", "gridworld_5x5", "student_mdp", "recycling_robot")
    runs = [
        planning.run_value_iteration(model, gamma, in_place=in_place)
        for model in (*map(sim.load_model, names), *map(generate_random_model, range(100)))
    ]
    converged = [run for run in runs if run.status == "converged"]
    assert len(converged) > 20
    for run in converged:
        actual = run.compute_best_actions(run.backup_count)
        expected = planning.compute_optimum(run.model, gamma).optimal_action_mask
        q = planning.compute_action_values(run.model, gamma, run.true_values)
        assert actual[expected].all()
        assert (run.true_values[run.model.state_action_states] - q)[actual].max() <= 2 * run.tolerance


@pytest.mark.parametrize("in_place", [False, True])
def test_the_best_actions_are_those_of_each_states_latest_backup(in_place):
    for seed in range(30):
        model = generate_random_model(seed)
        run = planning.run_value_iteration(model, 0.5, in_place=in_place, max_sweeps=3)
        expected = np.zeros(len(model.state_action_states), dtype=bool)
        for index in range(run.backup_count):
            assert (run.compute_best_actions(index) == expected).all()
            backup = run.get_backup(index)
            state_actions = model.get_state_actions(backup.state_index)
            expected[state_actions] = (
                planning.compute_action_values(model, 0.5, backup.input_values)[state_actions]
                == backup.new_value
            )


def test_small_rewards_make_no_tie_before_the_estimates_converge():
    model = build_model("A quit T 1 0; A work B 1 -0.0001; B work C 1 0; C work T 1 1")
    run = planning.run_value_iteration(model, 1)
    assert run.compute_best_actions(3)[:2].tolist() == [True, False]
    assert run.compute_best_actions(run.backup_count)[:2].tolist() == [False, True]


def test_values_of_the_wrong_length_never_reach_compiled_code():
    with pytest.raises(sim.InputError, match="5 states"):
        planning.find_greedy_actions(sim.load_model("student_mdp"), 1, np.zeros(2))

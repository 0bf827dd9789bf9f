"""Update records against the episodes and the value series."""

from dataclasses import FrozenInstanceError

import numpy as np
import pytest

import sim
from sim.prediction import METHODS, collect_batch_samples, estimate_model, run_batch_sweeps
from tests.support.prediction_oracle import build_episodes, generate_random_episodes


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("gamma", [0, 0.9])
@pytest.mark.parametrize("seed", range(4))
def test_record_terms_reproduce_the_target(method, gamma, seed):
    data = generate_random_episodes(seed)
    result = sim.evaluate(data, method, gamma, 0.3, 1.0, n=3)
    history, values = result.history, result.history.initial_values.copy()
    for index, expected in enumerate(result.updates):
        record = history.get_update(index)
        numbers = record.target, record.error, record.step_size, record.value_before, record.value_after
        assert (record.step, record.episode_index, data.states[record.state], *numbers) == expected
        assert index in history.get_update_indices(record.step)
        assert history.find_update_index(record.time_step) == index

        episode, offset = data[record.episode_index], data.episode_offsets[record.episode_index]
        steps = episode[record.time_step - offset : record.step - offset]
        assert record.rewards.tolist() == [step.reward for step in steps]
        assert (record.reward, data.states[record.next_state]) == (steps[0].reward, steps[0].next_state)
        assert record.terminated == (episode.finished and record.step - offset == len(episode))
        assert (record.eligibility_traces is not None) == history.method.has_eligibility_traces

        if history.method.refits_model:
            backup = estimate_model(data, record.step).compute_backup(record.state)
            values = history.compute_values(record.step)
            total = sum(count * values[state] for state, count in backup.next_state_counts.items())
            assert record.target == pytest.approx(backup.mean_reward + gamma * total / backup.visit_count)
            continue
        assert record.target == pytest.approx(record.reward_sum + record.discount * record.bootstrap_value)
        if history.method.requires_returns:
            assert record.bootstrap_state is None
            assert record.target == history.returns[record.time_step]
        else:
            assert data.states[record.bootstrap_state] == steps[-1].next_state
            assert record.bootstrap_value == (0 if record.terminated else values[record.bootstrap_state])
        values[record.state] = record.value_after
        if history.method.has_eligibility_traces:
            values = history.compute_values(record.step)


def test_record_has_the_eligibility_traces():
    history = sim.evaluate(build_episodes("A 0 B 0 A 1 END"), "td_lambda", 1, 0.1, lam=0.5).history
    assert history.get_update(2).eligibility_traces.tolist() == [1.25, 0.5, 0]


def test_repeated_and_truncated_visits_have_no_first_visit_update():
    history = sim.evaluate(build_episodes("A 1 A 1 B 1 END", "B 1 A…"), "first_visit_mc", 1).history
    assert [history.find_update_index(time_step) for time_step in range(4)] == [0, None, 1, None]
    assert [list(history.get_update_indices(step)) for step in range(5)] == [[], [], [], [0, 1], []]
    np.testing.assert_array_equal(history.returns, [3, 2, 1, np.nan])


@pytest.mark.parametrize("method", ["td", "batch_td"])
def test_records_are_frozen_and_indexed_like_a_sequence(method):
    history = sim.evaluate(build_episodes("A 1 B 2 END"), method, 1).history
    assert history.get_update(-1).index == 1
    with pytest.raises(IndexError):
        history.get_update(2)
    with pytest.raises(FrozenInstanceError):
        history.get_update(0).target = 0


@pytest.mark.parametrize("method", ["batch_mc", "batch_td"])
def test_batch_samples_reproduce_a_sweep(method):
    data = generate_random_episodes(2)
    _, before, after = run_batch_sweeps(data, method, 0.9, 0.1, 2, initial=1, summed=True)
    samples = collect_batch_samples(data, method, 0.9)
    for state in range(len(data.states)):
        targets, counts = samples.count_targets(state, before)
        assert (np.diff(targets) < 0).all()
        assert after[state] == pytest.approx(before[state] + 0.1 * counts @ (targets - before[state]))

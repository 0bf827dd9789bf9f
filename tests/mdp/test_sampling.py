"""Sampling: reproducibility, statistics, truncation and limits."""

from bisect import bisect_right
from itertools import accumulate

import numpy as np
import pytest

import sim
from sim.formats import built_in_models
from sim.mdp import sampling

STUDENT = sim.load_model("student_mrp")
UINT64_MASK, INCREMENT = 2**64 - 1, 0x9E3779B97F4A7C15


def mix_bits(bits):
    bits &= UINT64_MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & UINT64_MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & UINT64_MASK
    return bits ^ bits >> 31


def sample_reference_episode(model, action_probabilities, seed, run_index, episode_index, max_steps):
    """The transition indices that the documented generator gives, computed with Python's integers."""
    run_key = mix_bits(mix_bits(seed + INCREMENT) + (run_index + 1) * INCREMENT)
    key = mix_bits(run_key + (episode_index + 1) * INCREMENT)
    variates = ((mix_bits(key + index * INCREMENT) >> 11) / 2**53 for index in range(1, max_steps + 2))
    probabilities = action_probabilities[model.transition_state_actions] * model.probabilities
    state, transitions = bisect_right(list(accumulate(model.start)), next(variates)), []
    for variate in variates:
        outgoing = np.flatnonzero(model.state_indices == state)
        if not len(outgoing):
            break
        transitions.append(outgoing[bisect_right(list(accumulate(probabilities[outgoing])), variate)])
        state = model.next_state_indices[transitions[-1]]
    return transitions


def format_path(episode):
    return " ".join([episode[0].state, *(step.next_state for step in episode)])


def create_self_loop(exit_probability):
    return sim.Model.from_rows(
        [("A", None, "A", 1 - exit_probability, 1), ("A", None, "T", exit_probability, 0)]
    )


def test_the_reference_generator_is_splitmix64():
    assert [mix_bits(index * INCREMENT) for index in (1, 2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_a_seed_samples_the_same_episodes_in_every_release():
    assert format_path(sim.sample(STUDENT, 1)[0]) == "C1 C2 C3 Pub C2 C3 Pass Sleep"
    assert len(sim.sample(STUDENT, 1000).transition_indices) == 18_111
    assert [format_path(episode) for episode in sim.sample(sim.load_model("random_walk_5"), 2, seed=7)] == [
        "C B C B A L",
        "C D E R",
    ]
    assert sampling.sample_indices(8, 10, 0).tolist() == [7, 4, 7, 4, 3, 2, 1, 4, 3, 6]


@pytest.mark.parametrize("name", built_in_models())
@pytest.mark.parametrize("seed", [0, 2**64 - 1])
def test_every_built_in_follows_the_documented_generator(name, seed):
    model = sim.load_model(name)
    data = sampling.sample_episodes(model, 3, seed, max_steps=30, runs=range(4, 6))
    expected = [
        sample_reference_episode(model, model.compute_action_probabilities(), seed, run, index, 30)
        for run in (4, 5)
        for index in range(3)
    ]
    assert [
        transitions.tolist() for transitions in np.split(data.transition_indices, data.episode_offsets[1:-1])
    ] == expected
    assert data.finished.tolist() == [
        model.terminal[model.next_state_indices[transitions[-1]]] for transitions in expected
    ]


def test_a_state_with_thousands_of_transitions_follows_the_documented_generator():
    probabilities = np.random.default_rng(0).dirichlet(np.full(3000, 0.3))
    model = sim.Model.from_rows(
        [("A", None, "A", probability, reward) for reward, probability in enumerate(probabilities)]
    )
    assert sim.sample(model, 1, max_steps=200).transition_indices.tolist() == sample_reference_episode(
        model, np.ones(1), 0, 0, 0, 200
    )


@pytest.mark.parametrize("count", [0, 1, 10, 5000])
def test_fewer_episodes_are_a_prefix_of_more(count):
    prefix, full = sim.sample(STUDENT, count, seed=3), sim.sample(STUDENT, 20_000, seed=3)
    assert len(prefix) == count
    assert np.array_equal(prefix.transition_indices, full.transition_indices[: full.episode_offsets[count]])


def test_the_student_chain_has_its_exact_statistics():
    data = sim.sample(sim.load_model("student_chain"), 200_000)
    assert data.finished.all()
    assert len(data.transition_indices) / len(data) == pytest.approx(1373 / 81, rel=0.01)
    visits = np.bincount(data.state_indices[data.transition_indices]) / len(data)
    assert visits == pytest.approx([178 / 81, 35 / 27, 100 / 81, 20 / 27, 40 / 81, 890 / 81], rel=0.015)
    assert np.mean(np.diff(data.episode_offsets) == 2) == pytest.approx(0.1, abs=0.003)


def test_rewards_are_sampled_and_not_averaged():
    data = sim.sample(sim.Model.from_rows([("A", None, "T", 0.25, 4), ("A", None, "T", 0.75, 0)]), 10_000)
    assert data.rewards[data.transition_indices].var() == pytest.approx(3, rel=0.05)


def test_the_policy_and_start_are_followed():
    model = sim.load_model("student_mdp")
    policy = {"C2": "Study", "C3": {"Study": 0.9, "Pub": 0.1}, "C1": {"Study": 1, "Facebook": 0}}
    data = sim.sample(model, 5000, policy=policy, start="C2")
    actions = [step.action for episode in data for step in episode if step.state == "C3"]
    assert {episode[0].state for episode in data} == {"C2"}
    assert {step.action for episode in data for step in episode} == {"Study", "Pub"}
    assert actions.count("Pub") / len(actions) == pytest.approx(0.1, abs=0.015)


def test_a_nonterminating_model_is_truncated_at_the_horizon():
    rover = sim.load_model("mars_rover_mrp")
    assert {(len(episode), episode.finished) for episode in sim.sample(rover)} == {(50, False)}
    assert {len(episode) for episode in sim.sample(rover, max_steps=70)} == {70}


def test_a_nonterminating_policy_is_truncated_at_the_horizon():
    data = sim.sample(sim.load_model("student_mdp"), policy={"C1": "Facebook", "FB": "Facebook"})
    assert {(len(episode), episode.finished) for episode in data} == {(50, False)}


def test_only_episodes_that_enter_a_nonterminating_state_are_truncated():
    rows = [("A", None, "A", 0.99, 0), ("A", None, "T", 0.005, 0), ("A", None, "Pit", 0.005, 0)]
    data = sim.sample(sim.Model.from_rows([*rows, ("Pit", None, "Pit", 1, 0)], start="A"), 400)
    assert {(episode.finished, sum(step.state == "Pit" for step in episode)) for episode in data} == {
        (True, 0),
        (False, 50),
    }
    assert max(len(episode) for episode in data if episode.finished) > 200


def test_termination_on_the_last_step_is_not_truncation():
    assert {
        (episode[-1].next_state, episode.finished)
        for episode in sim.sample(create_self_loop(0.5), 50, max_steps=1)
    } == {
        ("T", True),
        ("A", False),
    }


def test_long_episodes_are_not_truncated():
    assert sim.sample(create_self_loop(1e-5), 5).finished.all()


def test_exceeding_max_time_steps_raises():
    with pytest.raises(sim.InputError, match=r"limit of 100,000 tuples.*max_steps"):
        sampling.sample_episodes(create_self_loop(1e-15), 10, max_time_steps=100_000)


def test_the_limit_error_counts_the_completed_episodes():
    time_step_count = len(sim.sample(STUDENT, 40).transition_indices)
    assert len(sampling.sample_episodes(STUDENT, 40, max_time_steps=time_step_count)) == 40
    with pytest.raises(sampling.TimeStepLimitError) as error:
        sampling.sample_episodes(STUDENT, 100, max_time_steps=time_step_count)
    assert error.value.completed_episode_count == 40


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "student_mrp"}, "must be a Model"),
        ({"episodes": -1}, "episodes"),
        ({"episodes": 2.5}, "episodes"),
        ({"episodes": 10**12}, "episodes"),
        ({"seed": -1}, "seed"),
        ({"seed": 2**64}, "seed"),
        ({"max_steps": 0}, "max_steps"),
        ({"start": "Sleep"}, "terminal"),
        ({"start": "c1"}, "no state"),
        ({"policy": {"C1": "Study"}}, "no actions"),
    ],
)
def test_an_error_names_the_invalid_argument(arguments, message):
    with pytest.raises(sim.InputError, match=message):
        sim.sample(**{"model": STUDENT} | arguments)


@pytest.mark.parametrize("block_size", [40, 2000, 20_000])
@pytest.mark.parametrize("max_steps", [None, 7])
def test_the_thread_count_changes_no_episode(monkeypatch, block_size, max_steps):
    """At the smallest size, some blocks exceed their capacity."""
    monkeypatch.setattr(sampling, "BLOCK_TIME_STEPS", block_size)
    serial, parallel = (
        sampling.sample_episodes(STUDENT, 20_000, 3, max_steps=max_steps, thread_count=count)
        for count in (1, 3)
    )
    for name in ("transition_indices", "episode_offsets", "finished"):
        np.testing.assert_array_equal(getattr(parallel, name), getattr(serial, name))

"""`Episodes` as a sequence and as a value."""

import pytest

import sim
from sim.prediction import METHODS

MODEL = sim.load_model("student_mrp")


def test_episodes_are_equal_when_their_steps_and_finished_flags_are():
    data = sim.sample(MODEL, 5)
    assert data == sim.sample(MODEL, 5) == list(data) != sim.sample(MODEL, 5, seed=1)
    assert data[::-2] == [data[4], data[2], data[0]]
    assert sim.parse_episodes("A,1,B") != sim.parse_episodes("A,1,B ...")


@pytest.mark.parametrize("episode_count", [0, 3, 500])
def test_equal_episodes_hash_equally(episode_count):
    data = sim.sample(MODEL, episode_count)
    renumbered = sim.Episodes.from_steps(data, states=MODEL.states[::-1])
    prefix = sim.sample(MODEL, 1000)[:episode_count]
    assert data == renumbered == prefix
    assert hash(data) == hash(renumbered) == hash(prefix)


def test_different_samples_hash_differently():
    assert len({hash(sim.sample(MODEL, 10, seed)) for seed in range(50)}) == 50


def test_a_description_omits_the_middle_of_a_long_episode():
    text = ",".join(f"s{index},1" for index in range(25)) + ",END"
    description = sim.parse_episodes(text).readings[0].description
    assert description.endswith("→ s20 ⋯ 3 more steps ⋯ s23 —(r = 1)→ s24 —(r = 1)→ END; finished")


@pytest.mark.parametrize("method", METHODS)
def test_a_slice_or_a_list_of_episodes_can_be_evaluated(method):
    data, prefix = sim.sample(MODEL, 20, max_steps=6), sim.sample(MODEL, 2, max_steps=6)
    expected = sim.evaluate(prefix, method, 0.9, initial=3).values
    assert sim.evaluate(data[:2], method, 0.9, initial=3).values == expected
    actual = sim.evaluate([data[0], data[1]], method, 0.9, initial=3).values
    assert actual == pytest.approx({state: expected[state] for state in actual})
    initial_values = dict.fromkeys(MODEL.states, 3) | {"Sleep": 0}
    assert sim.evaluate(data[:0], method, 0.9, initial=3).values == initial_values

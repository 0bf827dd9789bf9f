"""`Model.from_gymnasium`, on toy-text environments and their wrappers."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv

import sim
from sim.mdp import Model


def create_environment(name):
    return gymnasium.make(next(key for key in gymnasium.registry if key.startswith(f"{name}-")))


@pytest.mark.parametrize("name", ["FrozenLake", "FrozenLake8x8", "CliffWalking", "Taxi"])
def test_optimal_values_match_value_iteration_on_the_table(name):
    env = create_environment(name)
    table, gamma = env.unwrapped.P, 0.8
    expected = dict.fromkeys(table, 0.0)

    def compute_action_value(outcomes):
        return sum(
            probability * (reward + gamma * expected[next_state] * (not terminated))
            for probability, next_state, reward, terminated in outcomes
        )

    for _ in range(120):
        expected = {state: max(map(compute_action_value, table[state].values())) for state in table}
    model = Model.from_gymnasium(env)
    actual = sim.optimize(model, gamma).values
    states = [state for state in table if not model.terminal[state]]
    assert [actual[str(state)] for state in states] == pytest.approx(
        [expected[state] for state in states], abs=1e-8
    )
    assert model.start[: len(table)] == pytest.approx(env.unwrapped.initial_state_distrib)


def test_optimal_values_match_known_results():
    lake, cliff = (
        Model.from_gymnasium(create_environment("FrozenLake")),
        Model.from_gymnasium(create_environment("CliffWalking")),
    )
    assert np.flatnonzero(lake.terminal).tolist() == [5, 7, 11, 12, 15]
    assert sim.optimize(lake, 1).values["0"] == pytest.approx(14 / 17)
    assert np.flatnonzero(cliff.terminal).tolist() == [47]
    assert sim.optimize(cliff, 1).values["36"] == pytest.approx(-13)
    taxi = Model.from_gymnasium(create_environment("Taxi"))
    assert taxi.start @ sim.optimize(taxi, 1).state_values == pytest.approx(7.93)


def test_an_environment_without_a_table_is_rejected():
    with pytest.raises(sim.InputError, match="no table P"):
        Model.from_gymnasium(create_environment("Blackjack"))


class StepPenalty(wrappers.TimeLimit):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


class OtherStart(gymnasium.Wrapper):
    def reset(self, **options):
        return 1, super().reset(**options)[1]


class Tagged(gymnasium.Wrapper):
    tag = "week 3"


@pytest.mark.parametrize(
    ("wrapper", "arguments"),
    [
        (wrappers.TransformReward, [lambda reward: 10 * reward]),
        (wrappers.ClipReward, [0, 0.5]),
        (wrappers.NormalizeReward, []),
        (wrappers.TransformAction, [lambda action: 3 - action, None]),
        (wrappers.StickyAction, [0.5]),
        (wrappers.RepeatAction, [2]),
        (wrappers.TransformObservation, [lambda state: state // 2, None]),
        (wrappers.DelayObservation, [1]),
        (StepPenalty, [10]),
        (OtherStart, []),
    ],
)
def test_a_wrapper_that_changes_the_model_is_rejected(wrapper, arguments):
    env = wrappers.RecordEpisodeStatistics(wrapper(gymnasium.make("FrozenLake-v1"), *arguments))
    with pytest.raises(sim.InputError, match=f"wrapper {wrapper.__name__} "):
        Model.from_gymnasium(env)


@pytest.mark.parametrize("wrapper", [wrappers.RecordEpisodeStatistics, wrappers.Autoreset, Tagged])
def test_a_wrapper_that_changes_nothing_is_accepted(wrapper):
    env = wrapper(gymnasium.make("FrozenLake-v1", render_mode="ansi_list"))
    assert sim.optimize(Model.from_gymnasium(env), 1).values["0"] == pytest.approx(14 / 17)


def test_a_subclass_that_overrides_step_is_rejected():
    class CostlyLake(FrozenLakeEnv):
        def step(self, action):
            state, reward, *rest = super().step(action)
            return state, reward - 1, *rest

    with pytest.raises(sim.InputError, match="CostlyLake overrides step"):
        Model.from_gymnasium(CostlyLake())

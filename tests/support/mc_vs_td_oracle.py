"""The values that /mc_vs_td must show on the Student MRP, computed from the methods' definitions."""

import pytest

import sim

DISPLAY_TOLERANCE = 0.00501  # values are shown to two decimals


def compute_panel_values(episode_count, gamma, alpha, step=None, seed=0):
    """{panel: {state: value}} for first-visit MC and TD(0) after `step` time steps, or after all."""
    model = sim.load_model("student_mrp")
    mc, td = dict.fromkeys(model.states, 0.0), dict.fromkeys(model.states, 0.0)
    panel_values, time_step_count = {"mc": mc, "td": td}, 0
    for episode in sim.sample(model, episode_count, seed=seed):
        states, rewards = [], []
        for state, _, reward, next_state in episode:
            if time_step_count == step:
                return panel_values
            td[state] += alpha * (reward + gamma * td[next_state] - td[state])
            states.append(state)
            rewards.append(reward)
            time_step_count += 1
        for state in set(states):
            first_visit_return = sum(
                gamma**k * reward for k, reward in enumerate(rewards[states.index(state) :])
            )
            mc[state] += alpha * (first_visit_return - mc[state])
    return panel_values


def assert_panel_values(page, episode_count, gamma, alpha, step=None, seed=0):
    for panel, expected in compute_panel_values(episode_count, gamma, alpha, step, seed).items():
        actual = page.get_state_values(panel)
        assert actual == pytest.approx(expected, abs=DISPLAY_TOLERANCE), f"{panel}: {actual} != {expected}"

"""Reference implementations of the prediction methods in exact fractions, and episodes to test them on."""

import random
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import pairwise

import pytest

from sim.mdp.episodes import Episode, Episodes, Step


def build_episodes(*texts):
    """Episodes from text like "A 0 B 1 END". One that ends in "…" is truncated."""
    episodes = []
    for text in texts:
        tokens = text.removesuffix("…").split()
        triples = zip(tokens[:-1:2], tokens[1::2], tokens[2::2], strict=True)
        steps = [Step(state, None, float(reward), next_state) for state, reward, next_state in triples]
        episodes.append(Episode(steps, not text.endswith("…")))
    return Episodes.from_steps(episodes)


def generate_random_episodes(seed, truncation_probability=0.25, episode_count=6, states="ABCD"):
    """Some episodes are truncated, and some terminate in a state that is nonterminal in others."""
    rng, episodes = random.Random(seed), []
    for _ in range(episode_count):
        path, terminated = rng.choices(states, k=rng.randint(1, 9)), rng.random() >= truncation_probability
        path.append(rng.choice(["END", "END", states[0]] if terminated else [*states, "Z"]))
        steps = [
            Step(state, rng.choice("lr"), float(rng.randint(-3, 3)), next_state)
            for state, next_state in pairwise(path)
        ]
        episodes.append(Episode(steps, terminated))
    return Episodes.from_steps(episodes)


def matches_exact_values(actual, exact):
    """Whether `actual` matches each entry of `exact`, which holds fractions or their text."""
    expected = {state: float(Fraction(value)) for state, value in exact.items()}
    return {state: actual[state] for state in exact} == pytest.approx(expected, rel=1e-10, abs=1e-11)


def compute_online_values(data, method, gamma, alpha, initial, n=1, lam=0):
    """[step]: the values after that many time steps."""
    values = {
        state: 0 if terminal else initial for state, terminal in zip(data.states, data.terminal, strict=True)
    }
    visit_counts, history = Counter(), [dict(values)]

    def compute_step_size(state):
        return Fraction(1, visit_counts[state]) if alpha is None else alpha

    def compute_target(episode, t, stop):
        reward_sum = sum(gamma**i * Fraction(step.reward) for i, step in enumerate(episode[t:stop]))
        terminated = stop == len(episode) and episode.finished
        return reward_sum + (0 if terminated else gamma ** (stop - t) * values[episode[stop - 1].next_state])

    for episode in data:
        traces, states = defaultdict(Fraction), [step.state for step in episode]
        for observed_count in range(1, len(episode) + 1):
            for t in list_updated_time_steps(method, episode, states, observed_count, n):
                visit_counts[states[t]] += 1
                error = compute_target(episode, t, observed_count) - values[states[t]]
                for state in traces:
                    traces[state] *= gamma * lam if method == "td_lambda" else 0
                traces[states[t]] += 1
                for state, trace in traces.items():
                    values[state] += compute_step_size(state) * error * trace
            history.append(dict(values))
    return history


def list_updated_time_steps(method, episode, states, observed_count, n):
    """The time steps whose updates are applied once `observed_count` time steps are observed."""
    if method.endswith("mc"):
        time_steps = range(observed_count) if observed_count == len(episode) and episode.finished else ()
        return [t for t in time_steps if method != "first_visit_mc" or states.index(states[t]) == t]
    n = n if method == "n_step_td" else 1
    return [t for t in range(observed_count) if min(t + n, len(episode)) == observed_count]


def solve_td_fixed_point(data, gamma, initial):
    """The values at which each state's TD errors sum to 0, by Gauss–Jordan elimination. Requires γ < 1."""
    n, state_indices = len(data.states), {state: i for i, state in enumerate(data.states)}
    rows = [[Fraction(0)] * (n + 1) for _ in range(n)]
    for episode in data:
        for t, step in enumerate(episode, 1):
            row = rows[state_indices[step.state]]
            row[state_indices[step.state]] += 1
            row[state_indices[step.next_state]] -= 0 if t == len(episode) and episode.finished else gamma
            row[n] += Fraction(step.reward)
    for i in range(n):
        if not rows[i][i]:
            rows[i][i], rows[i][n] = Fraction(1), Fraction(0 if data.terminal[i] else initial)
    for i in range(n):
        rows[i] = [entry / rows[i][i] for entry in rows[i]]
        for j in set(range(n)) - {i}:
            rows[j] = [entry - rows[j][i] * pivot for entry, pivot in zip(rows[j], rows[i], strict=True)]
    return {state: rows[i][n] for state, i in state_indices.items()}

"""Small test models, and reference results in exact fractions that do not use sim.planning."""

import math
import re
from fractions import Fraction
from itertools import product

import networkx as nx
import numpy as np

from sim import Model

# Matches the part of a precision error that names the transition at fault.
PRECISION_CAUSE_PATTERN = re.compile(r"(probability|reward)( on the way is)? \S+ from '\w+'.* to '\w+'")


def build_model(text, **options):
    """Rows such as 'A go B 1/2 -1', separated by semicolons. The action is optional."""
    rows = []
    for line in text.split(";"):
        state, *action, next_state, probability, reward = line.split()
        rows.append((state, *(action or [None]), next_state, float(Fraction(probability)), float(reward)))
    return Model.from_rows(rows, **options)


def generate_random_model(seed, actions=3, rewards=None):
    """Few states, few outcomes and small rewards, so that ties and every kind of loop are common."""
    rng = np.random.default_rng(seed)
    state_count = rng.integers(2, 6)
    rewards = rewards or [[0, 0, 0, -1, 1], [0, -1, -2], [-1, 1], [0, 0, -1, -2, -3, 2]][seed % 4]
    next_state_count = state_count + (rng.random() < 0.8)
    rows = [
        (
            f"s{state}",
            f"a{action}",
            f"s{rng.integers(next_state_count)}",
            probability,
            float(rng.choice(rewards)),
        )
        for state in range(state_count)
        for action in range(rng.integers(1, actions + 1))
        for probability in [[1], [1], [0.5, 0.5], [0.25, 0.75]][rng.integers(4)]
    ]
    return Model.from_rows(rows)


def generate_extreme_model(seed, actions=2):
    """Probabilities down to the smallest float, and rewards over the whole permitted range."""
    rng = np.random.default_rng(seed)
    state_count = rng.integers(2, 5)
    next_state_count = state_count + (rng.random() < 0.7)
    rare_probabilities = rng.choice([1e-5, 1e-9, 1e-13, 1e-17, 1e-30, 1e-100, 1e-200, 1e-300, 5e-324], 2)
    magnitudes = [0, 1, 3, *rng.choice([1e-300, 1e-30, 2, 2, 1e10, 1e100], 2)]
    rows = []
    for state in range(state_count):
        for action in range(rng.integers(1, actions + 1)):
            rare_sample = rng.choice(rare_probabilities, rng.integers(3)).tolist()
            fractions = [[1], [1], [0.25, 0.75]][rng.integers(3)]
            for probability in [(1 - sum(rare_sample)) * fraction for fraction in fractions] + rare_sample:
                reward = float(rng.choice(magnitudes) * rng.choice([-1, -1, 1]))
                name = f"a{action}" if actions > 1 else None
                rows.append((f"s{state}", name, f"s{rng.integers(next_state_count)}", probability, reward))
    return Model.from_rows(rows)


def iterate_deterministic_policies(model):
    for policy_actions in product(*map(model.get_state_actions, np.flatnonzero(~model.terminal))):
        yield np.isin(np.arange(len(model.state_action_states)), policy_actions).astype(float)


def rank_value(value):
    """A sort key for the order ∞ > finite > NaN > −∞."""
    return -1e300 if math.isnan(value) else value


def compute_exact_chain(model, action_probabilities):
    """P [state, next state], R [state], and the mean of |reward| [state]. Each action is normalized."""
    state_count = len(model.states)
    transition_matrix = np.full((state_count, state_count), Fraction(0))
    rewards, reward_scales = np.full((2, state_count), Fraction(0))
    for state_action, action_probability in enumerate(action_probabilities):
        transitions = model.get_transitions(state_action)
        probability_sum = sum(Fraction(model.probabilities[index]) for index in transitions)
        scale = Fraction(action_probability).limit_denominator(10**6) / probability_sum
        for transition in transitions:
            state = model.state_indices[transition]
            probability = scale * Fraction(model.probabilities[transition])
            transition_matrix[state, model.next_state_indices[transition]] += probability
            rewards[state] += probability * Fraction(model.rewards[transition])
            reward_scales[state] += probability * abs(Fraction(model.rewards[transition]))
    return transition_matrix, rewards, reward_scales


def compute_exact_stationary_distributions(transition_matrix):
    """{a closed class or a terminal state: the stationary probability of each member}"""
    distributions = {}
    for members in map(sorted, nx.attracting_components(_build_graph(transition_matrix))):
        balance = transition_matrix[np.ix_(members, members)].T - np.eye(len(members), dtype=int)
        balance[0] = Fraction(1)
        distributions[tuple(members)] = _solve_exactly(balance, [1] + [0] * (len(members) - 1))
    return distributions


def compute_exact_long_run_distribution(model, action_probabilities, start):
    """[state]: the probability of entering its class, times its stationary probability."""
    transition_matrix = compute_exact_chain(model, action_probabilities)[0]
    classes = compute_exact_stationary_distributions(transition_matrix)
    entry_probabilities = np.array([Fraction(probability) for probability in start])
    if transient := [
        state for state in range(len(transition_matrix)) if not any(state in members for members in classes)
    ]:
        system = np.eye(len(transient), dtype=int) - transition_matrix[np.ix_(transient, transient)].T
        entry_probabilities = (
            entry_probabilities
            + _solve_exactly(system, entry_probabilities[transient]) @ transition_matrix[transient]
        )
    limit = np.zeros(len(transition_matrix))
    for members, stationary in classes.items():
        limit[list(members)] = entry_probabilities[list(members)].sum() * stationary
    return limit


def compute_exact_values(transition_matrix, rewards, reward_scales, gamma):
    """[state]: a fraction, ±inf or NaN. A mean reward under 1e-12 of its terms counts as 0."""
    state_count, gamma, graph = len(transition_matrix), Fraction(gamma), _build_graph(transition_matrix)
    values, determined_states = [0] * state_count, set()
    classes = compute_exact_stationary_distributions(transition_matrix) if gamma == 1 else {}
    for members, stationary in classes.items():
        determined_states.update(members)
        if reward_scale := stationary @ reward_scales[list(members)]:
            mean = stationary @ rewards[list(members)]
            total = math.nan if abs(mean) * 10**12 <= reward_scale else math.inf if mean > 0 else -math.inf
            for state in nx.ancestors(graph, members[0]) | {members[0]}:
                values[state] += total
                determined_states.add(state)
    remaining_states = [state for state in range(state_count) if state not in determined_states]
    system = (
        np.eye(len(remaining_states), dtype=int)
        - gamma * transition_matrix[np.ix_(remaining_states, remaining_states)]
    )
    for state, value in zip(remaining_states, _solve_exactly(system, rewards[remaining_states]), strict=True):
        values[state] = value
    return values


def compute_reference_values(model, gamma, action_probabilities):
    return np.array(
        compute_exact_values(*compute_exact_chain(model, action_probabilities), gamma), dtype=float
    )


def _build_graph(transition_matrix):
    return nx.from_numpy_array(transition_matrix != 0, create_using=nx.DiGraph)


def _solve_exactly(matrix, right_hand_side):
    """Gauss-Jordan elimination in exact fractions."""
    rows = [
        np.array([*row, Fraction(constant)]) for row, constant in zip(matrix, right_hand_side, strict=True)
    ]
    for pivot_index in range(len(rows)):
        pivot = rows.pop(next(index for index in range(pivot_index, len(rows)) if rows[index][pivot_index]))
        pivot = pivot / pivot[pivot_index]
        rows = [row - row[pivot_index] * pivot for row in rows]
        rows.insert(pivot_index, pivot)
    return np.array([row[-1] for row in rows])


def assert_close(actual, expected, tolerance=1e-10):
    """Infinities and NaNs must match too."""
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def build_transition_matrix(model, action_probabilities):
    """[state, next state]: P^π, with a self-loop in each terminal state."""
    matrix = np.diag(1.0 * model.terminal)
    probabilities = action_probabilities[model.transition_state_actions] * model.probabilities
    np.add.at(matrix, (model.state_indices, model.next_state_indices), probabilities)
    return matrix

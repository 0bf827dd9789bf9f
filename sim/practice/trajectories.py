"""A model's transitions and short episodes, in exact numbers."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from sim.common.arrays import IntArray
from sim.mdp import Model
from sim.mdp.sampling import sample_episodes
from sim.practice.arithmetic import convert_to_fraction
from sim.practice.hash_random import HashRandom
from sim.practice.question import Trajectory, Transition, list_transitions
from sim.practice.random_models import memoize_for_model

MAX_EPISODE_LENGTH = 6
MAX_STATE_TRANSITIONS = 50  # a state's further transitions are ignored
MAX_START_STATES = 1000


@memoize_for_model
def list_outgoing_transitions(model: Model, state: int) -> tuple[Transition, ...]:
    start, stop = model.transition_offsets[model.action_offsets[state : state + 2]]
    return _convert_transitions(model, np.arange(start, min(stop, start + MAX_STATE_TRANSITIONS)))


def _convert_transitions(model: Model, indices: IntArray) -> tuple[Transition, ...]:
    index_columns = model.state_indices, model.action_indices, model.next_state_indices
    return tuple(
        map(
            Transition,
            indices.tolist(),
            *(column[indices].tolist() for column in index_columns),
            map(convert_to_fraction, model.probabilities[indices].tolist()),
            map(convert_to_fraction, model.rewards[indices].tolist()),
            strict=True,
        )
    )


def group_by_action(transitions: Iterable[Transition]) -> dict[int, list[Transition]]:
    groups: dict[int, list[Transition]] = {}
    for transition in transitions:
        groups.setdefault(transition.action, []).append(transition)
    return groups


def find_state_reward(model: Model, state: int) -> Fraction | None:
    """The reward for leaving `state`, 0 if it is terminal, or None if it depends on more than `state`."""
    start, stop = model.transition_offsets[model.action_offsets[state : state + 2]]
    rewards = set(model.rewards[start:stop].tolist()) or {0.0}
    return convert_to_fraction(rewards.pop()) if len(rewards) == 1 and not model.actions else None


def draw_nonterminal_state(random: HashRandom, model: Model) -> int:
    return int(model.state_action_states[random.draw_integer(len(model.state_action_states))])


@memoize_for_model
def compute_terminal_distances(model: Model) -> IntArray:
    """[state]: the fewest steps to a terminal state, capped at MAX_EPISODE_LENGTH + 1."""
    distances = np.where(model.terminal, 0, MAX_EPISODE_LENGTH + 1)
    for distance in range(1, MAX_EPISODE_LENGTH + 1):
        predecessors = model.state_indices[distances[model.next_state_indices] == distance - 1]
        distances[predecessors] = np.minimum(distances[predecessors], distance)
    return distances


def draw_start_candidates(random: HashRandom, model: Model, max_length: int) -> list[int]:
    """States within `max_length` steps of termination; with probability 2/3, only start states among them."""
    is_near = ~model.terminal & (compute_terminal_distances(model) <= max_length)
    is_near_start = is_near & (model.start > 0)
    mask = is_near_start if is_near_start.any() and random.draw_integer(3) else is_near
    return np.flatnonzero(mask)[:MAX_START_STATES].tolist()


def sample_lesson_episode(model: Model, start_state: int, seed: int, max_length: int) -> Trajectory:
    """The first episode that the lessons sample with `seed`, truncated after `max_length` steps."""
    start_probabilities = 1.0 * (np.arange(len(model.states)) == start_state)
    episodes = sample_episodes(
        model,
        1,
        seed,
        start_probabilities=start_probabilities,
        max_steps=max_length,
        expected_time_steps=max_length,
    )
    return _convert_transitions(model, episodes.transition_indices)


def draw_episode_prefix(random: HashRandom, model: Model, state: int, max_length: int) -> Trajectory:
    """The first steps of an episode from `state`."""
    prefix: list[Transition] = []
    while len(prefix) < max_length and (transitions := list_outgoing_transitions(model, state)):
        prefix.append(_draw_transition(random, transitions))
        state = prefix[-1].next_state
    return tuple(prefix)


def draw_short_episodes(random: HashRandom, model: Model, count: int, max_length: int) -> list[Trajectory]:
    """Episodes of `model`, constrained to terminate within `max_length` steps. Empty if there are none.

    Each after the first starts in a visited state, so that they overlap even in a large model.
    """
    distances = compute_terminal_distances(model)
    start_states, episodes = draw_start_candidates(random, model, max_length), list[Trajectory]()
    while start_states and len(episodes) < count:
        episode, state = list[Transition](), random.draw_item(start_states)
        while distances[state]:
            transitions = tuple(
                transition
                for transition in list_outgoing_transitions(model, state)
                if len(episode) + distances[transition.next_state] < max_length
            )
            if not transitions:
                return []
            episode.append(_draw_transition(random, transitions))
            state = episode[-1].next_state
        episodes.append(tuple(episode))
        start_states = [transition.state for transition in list_transitions(episodes)]
    return episodes


def _draw_transition(random: HashRandom, transitions: tuple[Transition, ...]) -> Transition:
    return random.draw_weighted_item(transitions, [transition.probability for transition in transitions])

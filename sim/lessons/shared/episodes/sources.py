"""Sources of episodes (sampled, built in or typed), each with the model that its graph shows."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sim.common.cache import memoize
from sim.common.errors import InputError
from sim.formats import load_built_in_episodes, load_built_in_model, parse_episodes
from sim.lessons.shared.model_parameters import MAX_STATES
from sim.lessons.shared.policy import Policy
from sim.mdp import NO_ACTION, Model
from sim.mdp.episodes import Episodes
from sim.mdp.sampling import sample_episodes

MAX_EPISODES = 10_000
MAX_TIME_STEPS = 1_000_000
_DATASET_MODELS = {"student_slides": "student_mrp"}
_DATASET_POSITIONS: dict[str, dict[str, tuple[float, float]]] = {
    "mars_rover_lecture3": {"END": (0, 0)} | {f"s{i}": (i, 0) for i in range(1, 8)},
    "aliased": {"L": (0, 0), "R": (0, 1), "X": (1, 0.5), "END": (2, 0.5)},
}
_TRANSITION_FIELDS = ("actions", "state_indices", "action_indices", "rewards", "next_state_indices")


class EpisodeSource(NamedTuple):
    """Episodes whose transition indices refer to `model`."""

    episodes: Episodes
    model: Model
    is_model_known: bool  # if False, `model` is built from the episodes and serves only to draw them
    observed_transitions: frozenset[int] | None = None  # the transitions to draw; None for all


@memoize
def sample_source(
    policy: Policy, episode_count: int, seed: int, step_limit: int, start_state: int | None
) -> EpisodeSource:
    """Raises `TimeStepLimitError` above `MAX_TIME_STEPS`. A `step_limit` of 0 means the default."""
    model = policy.model
    start_probabilities = None if start_state is None else 1.0 * (np.arange(len(model.states)) == start_state)
    episodes = sample_episodes(
        model,
        episode_count,
        seed,
        policy.action_probabilities,
        start_probabilities,
        step_limit or None,
        max_time_steps=MAX_TIME_STEPS,
    )
    return EpisodeSource(episodes, model, is_model_known=True)


@memoize
def load_built_in_source(name: str) -> EpisodeSource:
    model = load_built_in_model(_DATASET_MODELS[name]) if name in _DATASET_MODELS else None
    source = create_source(load_built_in_episodes(name), model)
    if name not in _DATASET_POSITIONS:
        return source
    return source._replace(model=replace(source.model, positions=_DATASET_POSITIONS[name]))


@memoize
def repeat_source(source: EpisodeSource, pass_count: int) -> EpisodeSource:
    episode_indices = np.tile(np.arange(len(source.episodes)), pass_count)
    return source._replace(episodes=source.episodes.select_episodes(episode_indices))


@memoize
def parse_source(text: str, model: Model, layout: str = "") -> EpisodeSource:
    """Parse `text` with `model` if the episodes fit it, and otherwise without a model."""
    parse_text = partial(parse_episodes, text, layout=layout or None)
    try:
        return create_source(parse_text(model), model)
    except InputError:
        with suppress(InputError):
            return create_source(parse_text(), None)
        if any(name in text for name in model.states[:50] if len(name) > 1):
            raise
    return create_source(parse_text(), None)  # raises the error that does not mention the model


def create_source(episodes: Episodes, model: Model | None) -> EpisodeSource:
    """Use `model` if it can generate `episodes`. Otherwise build an empirical model, with its positions."""
    _validate_size(episodes)
    has_actions = NO_ACTION not in episodes.action_indices
    if (
        model
        and episodes.states == model.states
        and (has_actions or not model.actions)
        and episodes.match_model_transitions(model).min() >= 0
    ):
        return EpisodeSource(_reindex_transitions(episodes, model), model, is_model_known=True)
    empirical_model = _build_empirical_model(episodes, has_actions)
    if model and model.positions.keys() <= empirical_model.state_index_by_name.keys():
        empirical_model = replace(empirical_model, positions=model.positions)
    episodes = _reindex_transitions(episodes, empirical_model)
    observed = frozenset(np.unique(episodes.transition_indices).tolist())
    has_unobserved = len(observed) < len(empirical_model.state_indices)
    return EpisodeSource(episodes, empirical_model, False, observed if has_unobserved else None)


def _validate_size(episodes: Episodes) -> None:
    if (time_step_count := len(episodes.transition_indices)) > MAX_TIME_STEPS:
        raise InputError(
            "too_many_time_steps_for_page",
            t"These episodes have {time_step_count:,} tuples; a page takes {MAX_TIME_STEPS:,}.",
        )
    if (state_count := len(episodes.states)) > MAX_STATES:
        raise InputError(
            "too_many_states", t"These episodes have {state_count:,} states; a page takes {MAX_STATES:,}."
        )


def _reindex_transitions(episodes: Episodes, model: Model) -> Episodes:
    transition_indices = episodes.match_model_transitions(model)[episodes.transition_indices]
    fields = {name: getattr(model, name) for name in _TRANSITION_FIELDS}
    return replace(episodes, transition_indices=transition_indices, **fields)


def _build_empirical_model(episodes: Episodes, has_actions: bool) -> Model:
    """A nonterminal state with no observed transition gets a self-loop, since it would be terminal."""
    counts: Counter[tuple[str, str | None, str, float]] = Counter()
    for (state, action, reward, next_state), count in zip(
        episodes.transitions, np.bincount(episodes.transition_indices).tolist(), strict=False
    ):
        counts[state, action if has_actions else None, next_state, reward] += count
    visited_states = {state for state, *_ in counts}
    for state, is_terminal in zip(episodes.states, episodes.terminal, strict=True):
        if not is_terminal and state not in visited_states:
            counts[state, episodes.actions[0] if has_actions else None, state, 0.0] = 1
    totals: Counter[tuple[str, str | None]] = Counter()
    for transition, count in counts.items():
        totals[transition[:2]] += count
    rows = [
        (state, action, next_state, count / totals[state, action], reward)
        for (state, action, next_state, reward), count in counts.items()
    ]
    return Model.from_rows(rows, states=episodes.states, title=episodes.title)

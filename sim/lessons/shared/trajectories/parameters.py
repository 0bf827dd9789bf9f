"""The parameter group of trajectories: a model, a start state, and the episodes that begin there."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.cache import memoize
from sim.common.errors import InputError, create_unknown_name_error, quote_value
from sim.lessons.shared.episodes.sampling import (
    SamplingParameters,
    limit_episode_count,
    load_sampled_source,
    read_sampling_parameters,
)
from sim.lessons.shared.episodes.source_parameters import SAMPLED_DATASET, TYPED_DATASET
from sim.lessons.shared.episodes.sources import load_built_in_source
from sim.lessons.shared.model_parameters import ModelParameters
from sim.mdp import Model
from sim.mdp.episodes import Episodes
from sim.runtime.parameters import CustomParameter
from sim.runtime.query import QueryReader

SLIDES_DATASET = "student_slides"
DATASET_LABELS = {SAMPLED_DATASET: "Sampled episodes", SLIDES_DATASET: "The slide’s episodes"}


@dataclass(frozen=True)
class TrajectoryParameters:
    model_parameters: ModelParameters
    sampling: SamplingParameters
    dataset: str  # a key of DATASET_LABELS
    start_state: int | None  # None for the model's start distribution
    view_key: str
    has_episodes: bool  # whether the current view shows episodes

    @property
    def model(self) -> Model:
        return self.model_parameters.model

    @property
    def action_probabilities(self) -> FloatArray:
        return self.model_parameters.action_probabilities

    @property
    def gamma(self) -> float:
        return self.model_parameters.gamma

    @property
    def is_sampled(self) -> bool:
        return self.dataset == SAMPLED_DATASET

    @cached_property
    def start_probabilities(self) -> FloatArray:
        """[state]: the probability that an episode starts there."""
        if self.start_state is None:
            return self.model.start
        return 1.0 * (np.arange(len(self.model.states)) == self.start_state)

    @cached_property
    def unique_start_name(self) -> str | None:
        """The state in which every episode starts; None if the start is random."""
        probabilities = self.start_probabilities
        return self.model.states[probabilities.argmax()] if np.count_nonzero(probabilities) == 1 else None


def read_trajectory_parameters(
    reader: QueryReader, model_parameters: ModelParameters, has_episodes: bool
) -> TrajectoryParameters:
    """Read `seed`, `episodes`, `cut`, `data` and `start`. It samples only if `has_episodes`."""
    model = model_parameters.model
    sampling = read_sampling_parameters(reader)
    dataset_parameter = CustomParameter("data", parser=partial(_parse_dataset, model))
    if (dataset := reader.read(dataset_parameter)) == TYPED_DATASET:
        # The player carries typed episodes to every lesson, but these lessons always sample their own.
        dataset = reader.write(dataset_parameter, SAMPLED_DATASET)
    start_parameter = CustomParameter("start", parser=partial(_parse_start_state, model))
    start_state = reader.read(start_parameter)
    if dataset == SLIDES_DATASET:
        start_state = reader.write(start_parameter, "")
    elif has_episodes:
        sampling = limit_episode_count(reader, model_parameters.policy, sampling, start_state) or sampling
    return TrajectoryParameters(
        model_parameters, sampling, dataset, start_state, reader.view_key, has_episodes
    )


def load_episodes(trajectories: TrajectoryParameters) -> Episodes:
    """Their transition indices refer to the model. Raises `InputError` if the first episode is too long."""
    if not trajectories.is_sampled:
        return _load_slide_episodes(trajectories.model)
    policy = trajectories.model_parameters.policy
    return load_sampled_source(policy, trajectories.sampling, trajectories.start_state).episodes


def supports_slide_episodes(model: Model) -> bool:
    """Whether `model` has the Student chain's states and transitions, with any probabilities and rewards."""
    student_model = load_built_in_source(SLIDES_DATASET).model
    return (
        model.states == student_model.states
        and not model.actions
        and np.array_equal(model.state_indices, student_model.state_indices)
        and np.array_equal(model.next_state_indices, student_model.next_state_indices)
    )


@memoize
def _load_slide_episodes(model: Model) -> Episodes:
    return replace(load_built_in_source(SLIDES_DATASET).episodes, rewards=model.rewards)


def _parse_dataset(model: Model, text: str) -> str:
    if text not in DATASET_LABELS and text != TYPED_DATASET:
        raise create_unknown_name_error("data", text, DATASET_LABELS)
    if text == SLIDES_DATASET and not supports_slide_episodes(model):
        raise InputError(
            "slides_need_student_model",
            "The slide’s episodes belong to the Student chain and the Student MRP.",
        )
    return text


def _parse_start_state(model: Model, text: str) -> int | None:
    if not text:
        return None
    if model.terminal[state := model.get_state_index(text)]:
        name = quote_value(text)
        raise InputError("terminal_start", t"The start {name} is terminal, so its episodes would be empty.")
    return state

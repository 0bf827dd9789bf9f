"""The link parameters of sampled episodes: `seed`, `episodes` and `cut`."""

from dataclasses import dataclass, replace

from sim.common.arrays import FloatArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.lessons.shared.episodes.sources import MAX_EPISODES, MAX_TIME_STEPS, EpisodeSource, sample_source
from sim.lessons.shared.policy import Policy
from sim.mdp.sampling import TimeStepLimitError
from sim.rendering.controls import render_sampling_fields
from sim.rendering.markup import Content
from sim.runtime.parameters import IntegerParameter
from sim.runtime.query import QueryReader

SEED = IntegerParameter("seed", 0, maximum=2**53 - 1)  # the player increments it as a double
EPISODE_COUNT = IntegerParameter("episodes", 3, maximum=MAX_EPISODES)
STEP_LIMIT = IntegerParameter("cut", 0, maximum=MAX_TIME_STEPS)


@dataclass(frozen=True)
class SamplingParameters:
    seed: int
    episode_count: int
    step_limit: int  # episodes are truncated after this many time steps; 0 for the default of `sim.sample`


def read_sampling_parameters(
    reader: QueryReader,
    episode_count_parameter: IntegerParameter = EPISODE_COUNT,
    step_limit_parameter: IntegerParameter = STEP_LIMIT,
) -> SamplingParameters:
    return SamplingParameters(
        reader.read(SEED), reader.read(episode_count_parameter), reader.read(step_limit_parameter)
    )


def limit_episode_count(
    reader: QueryReader, policy: Policy, sampling: SamplingParameters, start_state: int | None = None
) -> SamplingParameters | None:
    """Sample the episodes, and reduce `episodes` to the count that fits `MAX_TIME_STEPS`, with a message.

    Returns None if the first episode alone is too long, which `load_sampled_source` then raises.
    """
    try:
        sample_source(policy, sampling.episode_count, sampling.seed, sampling.step_limit, start_state)
    except TimeStepLimitError as error:
        if not (episode_count := error.completed_episode_count):
            return None
        message = (
            t"Showing the first {episode_count:,} episodes. "
            t"A page holds {MAX_TIME_STEPS:,} tuples. Options can cut long episodes off."
        )
        reader.report(Diagnostic("episode_count_reduced", message))
        return replace(sampling, episode_count=reader.write(EPISODE_COUNT, str(episode_count)))
    return sampling


def load_sampled_source(
    policy: Policy, sampling: SamplingParameters, start_state: int | None = None
) -> EpisodeSource:
    """`sampling` must have been through `limit_episode_count`."""
    try:
        return sample_source(policy, sampling.episode_count, sampling.seed, sampling.step_limit, start_state)
    except TimeStepLimitError:
        raise InputError(
            "first_episode_too_long",
            t"The first episode is too long. "
            t"A page holds {MAX_TIME_STEPS:,} tuples. Options can cut long episodes off.",
        ) from None


def render_sampling_options(
    policy: Policy, sampling: SamplingParameters, start_probabilities: FloatArray | None = None
) -> Content:
    """For an Options menu. `start_probabilities` defaults to the model's."""
    return render_sampling_fields(
        policy.model,
        policy.action_probabilities,
        policy.model.start if start_probabilities is None else start_probabilities,
        seed=sampling.seed,
        episode_count=sampling.episode_count,
        step_limit=sampling.step_limit,
    )

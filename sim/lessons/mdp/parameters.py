"""The link parameters of the decisions lesson."""

from dataclasses import dataclass, replace

from sim.common.diagnostics import Diagnostic
from sim.lessons.shared.episodes.sampling import (
    EPISODE_COUNT,
    STEP_LIMIT,
    SamplingParameters,
    limit_episode_count,
    read_sampling_parameters,
)
from sim.lessons.shared.episodes.sources import MAX_TIME_STEPS
from sim.lessons.shared.model_parameters import MDP_MODEL
from sim.lessons.shared.planning.parameters import PlanningParameters, read_planning_parameters
from sim.lessons.shared.planning.views.matrix_form import FORM
from sim.lessons.shared.planning.views.values import BACKUP
from sim.lessons.shared.policy import Policy
from sim.runtime.query import QueryReader

EPISODES_VIEW_KEY = "episodes"
FALLBACK_STEP_LIMIT = 1000  # used if a single episode exceeds MAX_TIME_STEPS


@dataclass(frozen=True)
class Parameters:
    view_key: str
    planning: PlanningParameters
    form: str
    backup_key: str
    sampling: SamplingParameters


def parse_parameters(reader: QueryReader) -> Parameters:
    if EPISODE_COUNT.key in reader.query and "view" not in reader.query:
        reader.view_key = EPISODES_VIEW_KEY
    planning = read_planning_parameters(reader, MDP_MODEL)
    form, backup_key, sampling = reader.read(FORM), reader.read(BACKUP), read_sampling_parameters(reader)
    if reader.view_key == EPISODES_VIEW_KEY:
        sampling = _limit_sampling(reader, planning.policy, sampling)
    return Parameters(reader.view_key, planning, form, backup_key, sampling)


def _limit_sampling(reader: QueryReader, policy: Policy, sampling: SamplingParameters) -> SamplingParameters:
    """A policy slider can make the first episode too long. It is then truncated instead of refused."""
    if limited_sampling := limit_episode_count(reader, policy, sampling):
        return limited_sampling
    message = (
        t"A page holds {MAX_TIME_STEPS:,} tuples. Episodes are cut off after {FALLBACK_STEP_LIMIT:,} steps."
    )
    reader.report(Diagnostic("step_limit_applied", message))
    sampling = replace(sampling, step_limit=reader.write(STEP_LIMIT, str(FALLBACK_STEP_LIMIT)))
    return limit_episode_count(reader, policy, sampling) or sampling

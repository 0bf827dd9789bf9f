"""The link parameters of /returns."""

from dataclasses import dataclass

from sim.lessons.shared.model_parameters import read_model_parameters
from sim.lessons.shared.trajectories.parameters import TrajectoryParameters, read_trajectory_parameters
from sim.runtime.parameters import ChoiceParameter
from sim.runtime.query import QueryReader

EXACT_VIEW_KEYS = ("discount",)  # these views sample no episodes
LOOP_LABELS = {"lose": "Facebook for ever", "gain": "A pension for ever", "swing": "Up and down for ever"}

LOOP = ChoiceParameter("loop", "lose", choices=LOOP_LABELS)


@dataclass(frozen=True)
class Parameters:
    trajectories: TrajectoryParameters
    loop: str  # the model of the infinite-horizon view


def parse_parameters(reader: QueryReader) -> Parameters:
    has_episodes = reader.view_key not in EXACT_VIEW_KEYS
    trajectories = read_trajectory_parameters(reader, read_model_parameters(reader), has_episodes)
    return Parameters(trajectories, reader.read(LOOP))

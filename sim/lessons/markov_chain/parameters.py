"""The link parameters of /markov_chain: a model with edited probabilities, and a selected entry of P."""

from dataclasses import dataclass, replace
from functools import partial

from sim.lessons.markov_chain.edits import read_edited_model_parameters
from sim.lessons.markov_chain.selection import Selection, create_selection
from sim.lessons.shared.model_parameters import MODEL
from sim.lessons.shared.trajectories.parameters import TrajectoryParameters, read_trajectory_parameters
from sim.mdp import Model
from sim.runtime.parameters import ChoiceParameter, CustomParameter, parse_integer
from sim.runtime.query import QueryReader

EXACT_VIEW_KEYS = ("distribution", "long_run")  # these views sample no episodes
HISTORY_LENGTH_LABELS = {"1": "1 state", "2": "2 states", "3": "3 states"}

CHAIN_MODEL = replace(MODEL, default="student_chain")
HISTORY_LENGTH = ChoiceParameter("memory", "1", choices=HISTORY_LENGTH_LABELS)
HISTORY_NUMBER = CustomParameter("past", parser=lambda text: parse_integer("past", text or "1", 1, 99))


@dataclass(frozen=True)
class Parameters:
    trajectories: TrajectoryParameters  # its model has the edited probabilities
    is_edited: bool
    selection: Selection
    history_length: int  # how many preceding states the Markov property view conditions on
    history_index: int  # the selected row of that view


def parse_parameters(reader: QueryReader) -> Parameters:
    model_parameters, is_edited = read_edited_model_parameters(reader, CHAIN_MODEL)
    has_episodes = reader.view_key not in EXACT_VIEW_KEYS
    trajectories = read_trajectory_parameters(reader, model_parameters, has_episodes)
    parse_state = partial(_parse_optional_state, model_parameters.model)
    state = reader.read(CustomParameter("state", parser=parse_state))
    next_state = reader.read(CustomParameter("to", parser=parse_state))
    return Parameters(
        trajectories,
        is_edited,
        create_selection(trajectories, state, next_state),
        history_length=int(reader.read(HISTORY_LENGTH)),
        history_index=reader.read(HISTORY_NUMBER) - 1,
    )


def _parse_optional_state(model: Model, name: str) -> int | None:
    return model.get_state_index(name) if name else None

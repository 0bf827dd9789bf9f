"""The parameter groups of the lessons on Bellman equations: a model, and a selection in it."""

from dataclasses import dataclass

import numpy as np

from sim.common.errors import InputError, create_unknown_name_error
from sim.lessons.shared.model_parameters import ModelParameters, read_model_parameters
from sim.lessons.shared.planning.backup import BackupNotation
from sim.lessons.shared.policy import Policy
from sim.lessons.shared.state_selection import STATE_NAME
from sim.mdp import Model
from sim.runtime.parameters import FloatParameter, IntegerParameter, Parameter, TextParameter
from sim.runtime.query import QueryReader

GAMMA = FloatParameter("gamma", 1)
NONTERMINATING_GAMMA = "0.9"  # the default for a model with no terminal state, where γ = 1 diverges
ACTION_NAME = TextParameter("action")
DECIMAL_DIGITS = IntegerParameter("places", 2, minimum=1, maximum=4)
LECTURE_STATE = "C3"  # the state whose backup the lecture shows


@dataclass(frozen=True)
class Selection:
    """The state and action whose backup is shown, and the precision of its numbers."""

    state: int
    state_action: int | None  # None if the state has no actions
    is_action_explicit: bool  # whether the link names the action
    decimal_digits: int


@dataclass(frozen=True)
class PlanningParameters:
    model_parameters: ModelParameters
    selection: Selection
    is_optimal: bool  # whether the lesson shows v* instead of the policy's values

    @property
    def model(self) -> Model:
        return self.model_parameters.model

    @property
    def policy(self) -> Policy:
        return self.model_parameters.policy

    @property
    def gamma(self) -> float:
        return self.model_parameters.gamma

    @property
    def evaluated_policy(self) -> Policy | None:
        """The policy whose values are shown, or None for the optimal values."""
        return None if self.is_optimal else self.policy

    @property
    def state_name(self) -> str:
        return self.model.states[self.selection.state]

    @property
    def notation(self) -> BackupNotation:
        """The notation of the exact values."""
        subscript = "∗" if self.is_optimal else "π" if self.model.actions else ""
        return BackupNotation(self.gamma, self.selection.decimal_digits, subscript, subscript)


def read_planning_parameters(
    reader: QueryReader, model_parameter: Parameter[Model], *, is_optimal: bool = False
) -> PlanningParameters:
    """Read the model, the policy, γ and the selection. An empty `gamma` means the model's default."""
    model = reader.read(model_parameter)
    if not reader.query.get(GAMMA.key):
        reader.write(GAMMA, GAMMA.default_text if model.terminal.any() else NONTERMINATING_GAMMA)
    model_parameters = read_model_parameters(reader, model_parameter, GAMMA)
    return PlanningParameters(model_parameters, read_selection(reader, model), is_optimal)


def read_selection(reader: QueryReader, model: Model) -> Selection:
    """Read `state`, `action` and `places`. A name that `model` lacks is reported and removed."""
    state_name, action_name = reader.read(STATE_NAME), reader.read(ACTION_NAME)
    decimal_digits = reader.read(DECIMAL_DIGITS)
    try:
        state = _find_state(model, state_name)
        state_action = _find_state_action(model, state, action_name)
    except InputError as error:
        reader.report(error.diagnostic)
        reader.write(ACTION_NAME, "")
        if state_name not in model.state_index_by_name:
            reader.write(STATE_NAME, "")
        return read_selection(reader, model)
    return Selection(state, state_action, bool(action_name), decimal_digits)


def _find_state(model: Model, name: str) -> int:
    """For an empty `name`: the lecture's example, or else the state with the most transitions."""
    if name:
        return model.get_state_index(name)
    if LECTURE_STATE in model.state_index_by_name:
        return model.state_index_by_name[LECTURE_STATE]
    return int(np.diff(model.transition_offsets[model.action_offsets]).argmax())


def _find_state_action(model: Model, state: int, name: str) -> int | None:
    """For an empty `name`: the action with the most transitions, or None if `state` has no actions."""
    state_actions = model.get_state_actions(state) if model.actions else ()
    if not name:
        return max(state_actions, key=lambda index: len(model.get_transitions(index)), default=None)
    index_by_name = {model.actions[model.state_action_actions[index]]: index for index in state_actions}
    if name not in index_by_name:
        raise create_unknown_name_error("action", name, index_by_name)
    return index_by_name[name]

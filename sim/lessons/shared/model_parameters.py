"""The parameter group that most lessons share: a model, a policy on it, and γ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.cache import memoize
from sim.common.errors import InputError
from sim.formats import load_built_in_model, parse_model
from sim.lessons.shared.library import render_model_menu
from sim.lessons.shared.policy import Policy, apply_policy_edit, create_policy_parameter
from sim.mdp import Model
from sim.runtime.lesson import Cost
from sim.runtime.packing import PACKED_PREFIX, unpack_text
from sim.runtime.parameters import CustomParameter, FloatParameter, Parameter
from sim.runtime.query import Edit, QueryReader

MAX_STATES = 20_000


def parse_link_model(text: str) -> Model:
    """A built-in model's name, or a whole model packed into the link. Never a path."""
    return _unpack_model(text) if text.startswith(PACKED_PREFIX) else load_built_in_model(text)


MODEL = CustomParameter("model", "student_mrp", parser=parse_link_model)
MDP_MODEL = replace(MODEL, default="student_mdp")
GAMMA = FloatParameter("gamma", 0.9)


@dataclass(frozen=True)
class ModelParameters:
    model: Model
    model_text: str  # as the link holds it
    policy: Policy
    gamma: float

    @property
    def action_probabilities(self) -> FloatArray:
        return self.policy.action_probabilities


def read_model_parameters(
    reader: QueryReader, model_parameter: Parameter[Model] = MODEL, gamma_parameter: Parameter[float] = GAMMA
) -> ModelParameters:
    """Read `model`, `policy` and `gamma`, and apply the `pi.*` edits."""
    model = reader.read(model_parameter)
    policy_parameter = create_policy_parameter(model)
    reader.read(policy_parameter)
    gamma = reader.read(gamma_parameter)
    reader.apply_edits(partial(_apply_edit, reader, policy_parameter, gamma))
    return ModelParameters(model, reader.read_text(model_parameter), reader.read(policy_parameter), gamma)


def estimate_model_cost(model: Model) -> Cost:
    return Cost(setup=len(model.state_indices) / 1000, frame=1 + len(model.states) / 1000)


def render_model_select(parameters: ModelParameters, resets: Mapping[str, str], step: str = "end") -> Markup:
    """Choosing a model goes to `step`. It resets the policy, and `resets`, which refer to the old model."""
    changes = {"policy": "", "tip": "", "step": step, **resets}
    return render_model_menu(parameters.model_text, parameters.model.title, changes)


def _apply_edit(reader: QueryReader, parameter: Parameter[Policy], gamma: float, edit: Edit) -> bool:
    if edit.kind == "pi":
        reader.write(parameter, apply_policy_edit(reader.read(parameter), gamma, edit))
    return edit.kind == "pi"


@memoize
def _unpack_model(packed: str) -> Model:
    model = parse_model(unpack_text("model", packed))
    if (state_count := len(model.states)) > MAX_STATES:
        raise InputError(
            "too_many_states",
            t"The model has {state_count:,} states; a page takes {MAX_STATES:,}. Python takes more.",
        )
    return model

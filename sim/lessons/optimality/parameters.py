"""The link parameters of the optimality lesson."""

from dataclasses import dataclass, replace
from functools import partial

from sim.lessons.shared.model_parameters import MDP_MODEL
from sim.lessons.shared.planning.parameters import PlanningParameters, read_planning_parameters
from sim.lessons.shared.planning.sweep_options import SweepOptions, read_sweep_options
from sim.lessons.shared.planning.views.values import BACKUP
from sim.lessons.shared.policy import Policy, apply_policy_edit, parse_link_policy
from sim.mdp import Model
from sim.planning.optimality import get_cached_optimum
from sim.runtime.parameters import CustomParameter
from sim.runtime.query import Edit, QueryReader

OPTIMAL_BACKUP = replace(BACKUP, default="v_from_q")
SECOND_POLICY_KEY = "rival"  # also the kind of its edits: `rival.3=0.4` is the counterpart of `pi.3=0.4`
OPTIMAL_POLICY_TEXT = "optimal"


@dataclass(frozen=True)
class Parameters:
    view_key: str
    planning: PlanningParameters
    sweep_options: SweepOptions
    backup_key: str
    second_policy: Policy | None  # π′ of the comparison; None for an optimal policy at the current γ


def parse_parameters(reader: QueryReader) -> Parameters:
    planning = read_planning_parameters(reader, MDP_MODEL, is_optimal=True)
    sweep_options, backup_key = read_sweep_options(reader), reader.read(OPTIMAL_BACKUP)
    second_policy = _read_second_policy(reader, planning)
    return Parameters(reader.view_key, planning, sweep_options, backup_key, second_policy)


def resolve_second_policy(policy: Policy | None, planning: PlanningParameters) -> Policy:
    """`policy`, or else an optimal one. That depends on γ but its text does not, so it is no cache key."""
    if policy is not None:
        return policy
    optimum = get_cached_optimum(planning.model, planning.gamma)
    return Policy(planning.model, OPTIMAL_POLICY_TEXT, optimum.action_probabilities)


def _read_second_policy(reader: QueryReader, planning: PlanningParameters) -> Policy | None:
    parser = partial(_parse_second_policy, planning.model)
    parameter = CustomParameter(SECOND_POLICY_KEY, OPTIMAL_POLICY_TEXT, parser=parser)

    def apply_edit(edit: Edit) -> bool:
        if edit.kind != SECOND_POLICY_KEY:
            return False
        if (edit.target, edit.value) == ("all", OPTIMAL_POLICY_TEXT):
            reader.write(parameter, OPTIMAL_POLICY_TEXT)
        else:
            policy = resolve_second_policy(reader.read(parameter), planning)
            reader.write(parameter, apply_policy_edit(policy, planning.gamma, edit))
        return True

    reader.read(parameter)  # first, so that an invalid policy is reported even if an edit replaces it
    reader.apply_edits(apply_edit)
    return reader.read(parameter)


def _parse_second_policy(model: Model, text: str) -> Policy | None:
    return None if text == OPTIMAL_POLICY_TEXT else parse_link_policy(model, text)

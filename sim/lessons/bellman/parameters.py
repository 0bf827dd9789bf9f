"""The link parameters of the Bellman equation lesson."""

from dataclasses import dataclass

from sim.lessons.shared.model_parameters import MODEL
from sim.lessons.shared.planning.parameters import PlanningParameters, read_planning_parameters
from sim.lessons.shared.planning.sweep_options import SweepOptions, read_sweep_options
from sim.lessons.shared.planning.views.matrix_form import FORM
from sim.runtime.query import QueryReader


@dataclass(frozen=True)
class Parameters:
    view_key: str
    planning: PlanningParameters
    sweep_options: SweepOptions
    form: str


def parse_parameters(reader: QueryReader) -> Parameters:
    planning = read_planning_parameters(reader, MODEL)
    return Parameters(reader.view_key, planning, read_sweep_options(reader), reader.read(FORM))

"""The link's parameters."""

from dataclasses import dataclass

from sim.lessons.shared.episodes.source_parameters import DATASET
from sim.lessons.shared.prediction.online_parameters import (
    DRIVING_HOME,
    OnlineParameters,
    read_online_parameters,
)
from sim.prediction import METHODS, Method
from sim.runtime.parameters import ChoiceParameter
from sim.runtime.query import QueryReader

METHOD_LABELS = {"td": "TD(0)", "n_step_td": "n-step", "td_lambda": "TD(λ)"}
METHOD = ChoiceParameter("method", "td", choices=METHOD_LABELS)


@dataclass(frozen=True)
class Parameters:
    online: OnlineParameters
    method: Method


def parse_parameters(reader: QueryReader) -> Parameters:
    online = read_online_parameters(reader, follows_state=lambda source: reader.read(DATASET) != DRIVING_HOME)
    return Parameters(online, METHODS[reader.read(METHOD)])

"""The link's parameters."""

from dataclasses import dataclass

from sim.lessons.shared.prediction.online_parameters import OnlineParameters, read_online_parameters
from sim.prediction import METHODS, Method
from sim.runtime.parameters import ChoiceParameter
from sim.runtime.query import QueryReader

# METHODS is the live registry, so a method that is registered later is accepted too.
LEFT_METHOD = ChoiceParameter("left", "first_visit_mc", choices=METHODS)
RIGHT_METHOD = ChoiceParameter("right", "td", choices=METHODS)


@dataclass(frozen=True)
class Parameters:
    online: OnlineParameters
    left_method: Method
    right_method: Method


def parse_parameters(reader: QueryReader) -> Parameters:
    # With a known model the chart shows the RMS error, and follows no state.
    online = read_online_parameters(reader, follows_state=lambda source: not source.is_model_known)
    return Parameters(online, METHODS[reader.read(LEFT_METHOD)], METHODS[reader.read(RIGHT_METHOD)])

"""The link's parameters."""

from dataclasses import dataclass

from sim.lessons.shared.prediction.online_parameters import OnlineParameters, read_online_parameters
from sim.runtime.query import QueryReader


@dataclass(frozen=True)
class Parameters:
    online: OnlineParameters
    view_key: str


def parse_parameters(reader: QueryReader) -> Parameters:
    return Parameters(read_online_parameters(reader), reader.view_key)

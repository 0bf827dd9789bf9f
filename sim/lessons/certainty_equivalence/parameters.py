"""The link parameters of /certainty_equivalence."""

from dataclasses import dataclass

from sim.lessons.shared.episodes.source_parameters import read_source_parameters
from sim.lessons.shared.prediction.parameters import PredictionParameters, read_prediction_parameters
from sim.lessons.shared.state_selection import STATE_NAME
from sim.runtime.query import QueryReader


@dataclass(frozen=True)
class Parameters:
    prediction: PredictionParameters
    state_name: str
    view_key: str

    @property
    def is_model_known(self) -> bool:
        """False also if the episodes could not be loaded."""
        source = self.prediction.source_parameters.find_source()
        return source is not None and source.is_model_known


def parse_parameters(reader: QueryReader) -> Parameters:
    prediction = read_prediction_parameters(reader, read_source_parameters(reader))
    return Parameters(prediction, reader.read(STATE_NAME), reader.view_key)

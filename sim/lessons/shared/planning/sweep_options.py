"""The link parameters of the sweeps view: what one step is, and the order of updates."""

from dataclasses import dataclass

from sim.runtime.parameters import ChoiceParameter
from sim.runtime.query import QueryReader

STEP_UNIT_LABELS = {"sweep": "Sweep by sweep", "backup": "Backup by backup"}
ORDER_LABELS = {"synchronous": "Synchronous", "in_place": "In place"}
STEP_UNIT = ChoiceParameter("by", "sweep", choices=STEP_UNIT_LABELS)
ORDER = ChoiceParameter("order", "synchronous", choices=ORDER_LABELS)


@dataclass(frozen=True)
class SweepOptions:
    step_unit: str  # a key of STEP_UNIT_LABELS
    order: str  # a key of ORDER_LABELS

    @property
    def steps_by_backup(self) -> bool:
        return self.step_unit == "backup"


def read_sweep_options(reader: QueryReader) -> SweepOptions:
    return SweepOptions(reader.read(STEP_UNIT), reader.read(ORDER))

"""The link parameters of /batch, and the edits of its episode list."""

from dataclasses import dataclass, replace
from functools import partial

from sim.common.diagnostics import Diagnostic
from sim.lessons.batch.episode_list import LINE_EDIT_KINDS, apply_line_edit, build_episode_list
from sim.lessons.batch.passes import compute_replay_order, limit_sweep_count
from sim.lessons.shared.episodes.editor import LAYOUT, TYPED_TEXT, pack_episode_text
from sim.lessons.shared.episodes.source_parameters import (
    DATASET,
    SAMPLED_DATASET,
    TYPED_DATASET,
    load_source_parameters,
    read_source_parameters,
)
from sim.lessons.shared.episodes.sources import parse_source
from sim.lessons.shared.model_parameters import GAMMA
from sim.lessons.shared.prediction.initial_values import INITIAL_VALUES, format_initial_values
from sim.lessons.shared.prediction.parameters import PredictionParameters, read_prediction_parameters
from sim.lessons.shared.prediction.step_size import ALPHA
from sim.lessons.shared.state_selection import STATE_NAME
from sim.runtime.parameters import ChoiceParameter, IntegerParameter
from sim.runtime.query import Edit, QueryReader
from sim.runtime.scene import PRESET_NUMBER

PROCEDURE_LABELS = {
    "averaged": "Averaged",
    "summed": "Summed",
    "random": "Random replay",
    "ordered": "In order",
}

BATCH_DATASET = replace(DATASET, default="ab")
BATCH_GAMMA = replace(GAMMA, default=1)
BATCH_ALPHA = replace(ALPHA, default=0.2)
PROCEDURE = ChoiceParameter("procedure", "averaged", choices=PROCEDURE_LABELS)
PASS_COUNT = IntegerParameter("passes", 0, maximum=10_000)


@dataclass(frozen=True)
class Parameters:
    prediction: PredictionParameters
    procedure: str  # a key of PROCEDURE_LABELS
    pass_count: int  # as requested; 0 selects it automatically
    state_name: str

    @property
    def is_replay(self) -> bool:
        """Whether a pass learns online from one episode. Otherwise it is a sweep over all of them."""
        return self.procedure in ("random", "ordered")

    @property
    def replay_seed(self) -> int | None:
        """None unless the replay order is random."""
        return self.prediction.source_parameters.sampling.seed if self.procedure == "random" else None


def parse_parameters(reader: QueryReader) -> Parameters:
    if reader.query.keys() & {"model", "episodes"}:  # without `data`, these imply sampled episodes
        reader.query = {DATASET.key: SAMPLED_DATASET, **reader.query}
    source_parameters = read_source_parameters(
        reader, BATCH_DATASET, BATCH_GAMMA, apply_lesson_edit=partial(_apply_edit, reader)
    )
    parameters = Parameters(
        read_prediction_parameters(reader, source_parameters, BATCH_ALPHA),
        reader.read(PROCEDURE),
        reader.read(PASS_COUNT),
        reader.read(STATE_NAME),
    )
    _report_pass_limit(reader, parameters)
    return parameters


def _apply_edit(reader: QueryReader, edit: Edit) -> bool:
    """Apply an edit of the episode list. Its result replaces the data set, as typed episodes."""
    if edit.kind not in LINE_EDIT_KINDS:
        return False
    source_parameters = load_source_parameters(reader, BATCH_DATASET, BATCH_GAMMA)
    episodes, model = source_parameters.get_source().episodes, source_parameters.model
    text = apply_line_edit(build_episode_list(episodes, model), edit)
    states = parse_source(text, model).episodes.states  # invalid text raises before the link changes
    if episodes.initial and not reader.read(INITIAL_VALUES):
        initial_values = {name: value for name, value in episodes.initial.items() if name in states}
        reader.write(INITIAL_VALUES, format_initial_values(initial_values))
    if source_parameters.dataset != TYPED_DATASET:  # `typed` may still hold another document
        reader.update_library("episodes", "close")
    reader.update_library("episodes", "save")
    reader.write(LAYOUT, "")
    reader.write(BATCH_DATASET, TYPED_DATASET)
    reader.write(TYPED_TEXT, pack_episode_text(text))
    reader.write(PRESET_NUMBER, "")
    return True


def _report_pass_limit(reader: QueryReader, parameters: Parameters) -> None:
    source = parameters.prediction.source_parameters.find_source()
    if not (parameters.pass_count and source and len(source.episodes)):
        return
    if parameters.is_replay:
        pass_count = len(compute_replay_order(source.episodes, parameters.pass_count, parameters.replay_seed))
    else:
        pass_count = limit_sweep_count(source.episodes, parameters.pass_count)
    if pass_count < parameters.pass_count:
        reader.report(
            Diagnostic("too_many_passes", t"With these episodes, a page takes {pass_count:,} passes.")
        )

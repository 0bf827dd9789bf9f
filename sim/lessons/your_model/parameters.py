"""The page's parameters, frozen after the query's edits have been applied."""

from dataclasses import dataclass
from functools import partial

from sim.lessons.shared.episodes.editor import LAYOUT, apply_episode_edit
from sim.lessons.shared.episodes.sources import EpisodeSource
from sim.lessons.shared.model_parameters import GAMMA
from sim.lessons.shared.state_selection import STATE_NAME
from sim.lessons.your_model.draft import Draft
from sim.lessons.your_model.edits.documents import apply_document_edit
from sim.lessons.your_model.edits.states import apply_state_edit
from sim.lessons.your_model.edits.transitions import apply_transition_edit
from sim.lessons.your_model.file_parsing import ParseFailure, is_invalid_model_file, try_parse_episodes
from sim.lessons.your_model.limits import encode_episodes
from sim.lessons.your_model.link_parameters import (
    FILE_TEXT,
    PAGE_NUMBER,
    TYPED_TEXT,
    normalize_title,
    read_draft,
    read_edited_title,
)
from sim.lessons.your_model.validation import diagnose_draft
from sim.mdp import Model
from sim.runtime.query import Edit, QueryReader


@dataclass(frozen=True)
class Parameters:
    view_key: str
    draft: Draft
    document_name: str  # the model's name in the library
    file_text: str | None  # None until a model file is typed or uploaded
    typed_text: str  # the episodes, as the link holds them
    layout: str
    gamma: float
    state_name: str
    page_number: int

    @property
    def model(self) -> Model:
        """The last valid model."""
        return self.draft.base_model

    @property
    def has_draft_errors(self) -> bool:
        return bool(diagnose_draft(self.draft).errors)

    @property
    def is_model_stale(self) -> bool:
        """Whether the current tab's input is invalid, and so does not describe `model`."""
        if self.view_key == "file" and self.file_text is not None:
            return is_invalid_model_file(self.file_text)
        return self.has_draft_errors

    def try_parse_episodes(self) -> EpisodeSource | ParseFailure:
        return try_parse_episodes(self.typed_text, self.model, self.layout)


def parse_parameters(reader: QueryReader) -> Parameters:
    # Read the whole link first, so that an edit's write cannot hide an invalid value.
    _read_parameters(reader)
    reader.apply_edits(partial(_apply_edit, reader))
    return _read_parameters(reader)


def _read_parameters(reader: QueryReader) -> Parameters:
    return Parameters(
        view_key=reader.view_key,
        draft=read_draft(reader),
        document_name=normalize_title(read_edited_title(reader)),
        file_text=reader.read(FILE_TEXT),
        typed_text=reader.read(TYPED_TEXT),
        layout=reader.read(LAYOUT),
        gamma=reader.read(GAMMA),
        state_name=reader.read(STATE_NAME),
        page_number=reader.read(PAGE_NUMBER),
    )


def _apply_edit(reader: QueryReader, edit: Edit) -> bool:
    """One handler for all kinds, since each edit must see the effects of those before it in the query."""
    return (
        apply_transition_edit(reader, edit)
        or apply_state_edit(reader, edit)
        or apply_document_edit(reader, edit)
        or apply_episode_edit(
            reader, edit, encode_text=encode_episodes, encode_file=encode_episodes, text_parameter=TYPED_TEXT
        )
    )

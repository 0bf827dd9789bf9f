"""Writes an edited draft or model to the link, and requests the library's "save" action."""

from dataclasses import replace

from sim.lessons.shared.model_parameters import parse_link_model
from sim.lessons.your_model.draft import Draft
from sim.lessons.your_model.draft_encoding import encode_draft
from sim.lessons.your_model.file_parsing import is_invalid_model_file
from sim.lessons.your_model.limits import encode_model
from sim.lessons.your_model.link_parameters import (
    FILE_TEXT,
    MODEL,
    create_draft_parameter,
    normalize_title,
    read_edited_title,
)
from sim.lessons.your_model.positions import inherit_positions
from sim.lessons.your_model.similarity import infer_renames
from sim.lessons.your_model.validation import build_model
from sim.mdp import Model
from sim.runtime.query import QueryReader


def save_draft(reader: QueryReader, draft: Draft) -> None:
    """Save `draft` even if it has errors. If it has none, it also replaces the model."""
    model = build_model(draft).model
    if model and (new_names := infer_renames(draft.base_model, model)):
        save_draft(reader, draft.rename_states(new_names))
    elif model:
        draft = replace(draft, terminal_states=draft.terminal_states.intersection(model.states))
        save_edited_model(reader, inherit_positions(draft.base_model, model), draft)
    elif draft.base_model is not reader.read(MODEL):  # a state was renamed
        save_edited_model(reader, draft.base_model, draft)
    else:
        reader.write(create_draft_parameter(draft.base_model), encode_draft(draft))
        reader.update_library("models", "save")


def save_edited_model(reader: QueryReader, model: Model, draft: Draft) -> None:
    """Save `model` as an edit of the open model, whose title it keeps."""
    save_with_title(reader, model, draft, read_edited_title(reader))


def save_with_title(reader: QueryReader, model: Model, draft: Draft, title: str) -> None:
    save_model(reader, replace(model, title=normalize_title(title)), replace(draft, title=title))


def save_model(reader: QueryReader, model: Model, draft: Draft | None = None) -> None:
    """Replace the model and the draft. Without `draft`, the table shows the rows of `model`."""
    # The draft refers to the model's rows by index, so both are encoded before either is written.
    packed_model = encode_model(model)
    model = parse_link_model(packed_model)
    packed_draft = encode_draft(replace(draft, base_model=model)) if draft else ""
    reader.write(create_draft_parameter(reader.write(MODEL, packed_model)), packed_draft)
    reader.update_library("models", "save")
    # A valid file no longer describes the model. An invalid one is kept, so that it can be corrected.
    if not is_invalid_model_file(reader.read(FILE_TEXT)):
        reader.write(FILE_TEXT, "")

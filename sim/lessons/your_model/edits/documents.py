"""Edits of a whole model: `title.model`, `duplicate.model`, `write.model`, `replace.model` and `file.model`.

`is_replacement` is False for a keystroke in the file's text area, and True for an entirely new text.
"""

from dataclasses import replace
from typing import cast

from sim.common.diagnostics import Diagnostic
from sim.lessons.your_model.draft import create_draft
from sim.lessons.your_model.edits.saving import save_model, save_with_title
from sim.lessons.your_model.file_parsing import try_parse_model
from sim.lessons.your_model.limits import MAX_TEXT_AREA_LENGTH, encode_text
from sim.lessons.your_model.link_parameters import (
    FILE_TEXT,
    MODEL,
    PAGE_NUMBER,
    is_built_in_model,
    normalize_title,
    read_draft,
    read_edited_title,
)
from sim.lessons.your_model.positions import inherit_positions
from sim.lessons.your_model.presets import BLANK_MODEL
from sim.lessons.your_model.similarity import has_similar_states, infer_renames, is_revision
from sim.mdp import Model
from sim.runtime.packing import decode_upload, parse_upload_stem
from sim.runtime.query import Edit, QueryReader


def apply_document_edit(reader: QueryReader, edit: Edit) -> bool:
    draft = read_draft(reader)
    match edit.kind, edit.target:
        case "title", "model":
            save_with_title(reader, draft.base_model, draft, edit.value)
        case "duplicate", "model":
            reader.update_library("models", "close")
            save_with_title(reader, draft.base_model, draft, f"{normalize_title(draft.title)}, copy")
        case "write" | "replace", "model":
            write_model_file(reader, edit.value, is_replacement=edit.kind == "replace")
        case "file", "model":
            text, file_stem = decode_upload(edit.value), parse_upload_stem(edit.value)
            write_model_file(reader, text, is_replacement=True, file_stem=file_stem)
            reader.view_key = "file"
        case _:
            return False
    return True


def write_model_file(reader: QueryReader, text: str, *, is_replacement: bool, file_stem: str = "") -> None:
    """Store `text`, and import its model. Invalid `text` leaves the model and the draft unchanged."""
    model = try_parse_model(text)
    is_text_discarded = isinstance(model, Model) and len(text) > MAX_TEXT_AREA_LENGTH
    packed_text = "" if is_text_discarded else encode_text(text)
    if isinstance(model, Model):
        import_model(reader, model, is_replacement=is_replacement, file_stem=file_stem)
        if is_text_discarded:  # otherwise the file tab lists the notices
            report_notices(reader, model)
    else:
        if is_replacement:  # once corrected it may be any model, so it must not overwrite the open one
            reader.update_library("models", "close")
        if text.strip():
            reader.update_library("models", "save")
    reader.write(FILE_TEXT, packed_text)


def import_model(reader: QueryReader, model: Model, *, is_replacement: bool, file_stem: str = "") -> None:
    """Open a file's `model`. A CSV file has no title or positions, so it may inherit the open model's."""
    open_model = reader.read(MODEL)
    is_edit = _is_edit_of_open_model(reader, model, is_replacement)
    if is_replacement and not (is_edit and is_titled_blank_model(reader)):
        reader.update_library("models", "copy" if is_edit else "close")
    if model.title == Model.title:
        if not model.positions and has_similar_states(open_model, model):
            source = read_draft(reader).rename_states(infer_renames(open_model, model)).base_model
            model = inherit_positions(source if is_edit else replace(source, credit=model.credit), model)
        model = replace(model, title=normalize_title(read_edited_title(reader) if is_edit else file_stem))
    save_model(reader, model)
    reader.write(PAGE_NUMBER, "1")


def is_titled_blank_model(reader: QueryReader) -> bool:
    """Whether the open model is a new one with only its title edited, so that replacing it loses nothing."""
    draft = read_draft(reader)
    return draft.base_model.title != Model.title and draft.rows == create_draft(BLANK_MODEL).rows


def report_notices(reader: QueryReader, model: Model) -> None:
    for notice in model.notices:
        reader.report(cast(Diagnostic, notice))


def _is_edit_of_open_model(reader: QueryReader, model: Model, is_replacement: bool) -> bool:
    open_model, is_built_in = reader.read(MODEL), is_built_in_model(reader)
    if not is_replacement:
        return is_revision(open_model, model) if is_built_in else has_similar_states(open_model, model)
    if is_built_in or model.title not in (Model.title, open_model.title):
        return False
    return is_titled_blank_model(reader) or is_revision(open_model, model)

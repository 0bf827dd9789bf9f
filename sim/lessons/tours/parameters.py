"""The tour in the link, and the edits that change it."""

from dataclasses import dataclass
from functools import partial

from sim.common.cache import memoize
from sim.common.errors import InputError
from sim.lessons.shared.row_references import find_row
from sim.runtime.catalog import CATALOG
from sim.runtime.links import normalize_link, parse_link
from sim.runtime.packing import PACKED_PREFIX, decode_upload, pack_text, unpack_text
from sim.runtime.parameters import CustomParameter, parse_integer
from sim.runtime.query import Edit, QueryReader
from sim.runtime.tours import MAX_SCENES, Tour, TourScene, format_tour, load_built_in_tour, parse_tour

MAX_TOUR_BYTES = 5_000_000  # the largest file that Load takes


@memoize
def _parse_link_tour(text: str) -> Tour:
    if text.startswith(PACKED_PREFIX):
        return parse_tour(unpack_text("tour", text))
    return load_built_in_tour(text) if text else Tour()


TOUR = CustomParameter("tour", parser=_parse_link_tour)


@dataclass(frozen=True)
class Parameters:
    tour: Tour


def parse_parameters(reader: QueryReader) -> Parameters:
    reader.ignore("undo")  # release 0.1.0 kept the previous tour there
    reader.read(TOUR)
    reader.apply_edits(partial(_apply_edit, reader))
    return Parameters(reader.read(TOUR))


def _apply_edit(reader: QueryReader, edit: Edit) -> bool:
    title, scenes = reader.read(TOUR)
    is_new_document = not reader.read_text(TOUR)
    match edit.kind:
        case "row":  # `row.2` accompanies an edit from a text box of row 2
            return True
        case "file":
            loaded = parse_tour(decode_upload(edit.value))
            if len(loaded.scenes) == 1 and scenes:  # a scene that was too long for a link
                scenes += loaded.scenes
            else:
                (title, scenes), is_new_document = loaded, True
        case "new":
            (title, scenes), is_new_document = Tour(), True
        case "clear":
            scenes = ()
        case "title":
            title = edit.value
        case "add":
            scenes += (TourScene(normalize_link(edit.value), CATALOG[parse_link(edit.value)[0]].summary),)
        case "caption" | "until":
            scenes = _edit_scene(scenes, edit, reader.query.get(f"row.{edit.target}", ""))
        case "up" | "down" | "remove":
            scenes = _edit_scene(scenes, edit, edit.value)
        case _:
            return False
    reader.write(TOUR, _pack_tour(Tour(title, scenes)))
    if is_new_document:
        reader.update_library("tours", "close")
    reader.update_library("tours", "save")
    return True


def _edit_scene(scenes: tuple[TourScene, ...], edit: Edit, row_reference: str) -> tuple[TourScene, ...]:
    clicked_index = parse_integer("The scene", edit.target, 0, MAX_SCENES)
    index = find_row([scene.link for scene in scenes], clicked_index, row_reference)
    if index is None:
        return scenes
    edited = list(scenes)
    match edit.kind:
        case "caption":
            edited[index] = scenes[index]._replace(caption=edit.value)
        case "until":
            until = parse_integer("The last step", edit.value, 0, 10**12) if edit.value.strip() else None
            edited[index] = scenes[index]._replace(until=until)
        case "remove":
            del edited[index]
        case _:
            edited.insert(max(index - 1, 0) if edit.kind == "up" else index + 1, edited.pop(index))
    return tuple(edited)


def _pack_tour(tour: Tour) -> str:
    if len(tour.scenes) > MAX_SCENES:
        raise InputError("too_many_scenes", t"A tour holds {MAX_SCENES} scenes at most.")
    text = format_tour(tour)
    if len(text.encode()) > MAX_TOUR_BYTES:
        megabytes = MAX_TOUR_BYTES // 10**6
        raise InputError("tour_too_large", t"A tour holds {megabytes} MB at most, and this would exceed it.")
    return pack_text(text)

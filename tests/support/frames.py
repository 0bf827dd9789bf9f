"""The support package's only interface to the frame renderer and the lesson catalog."""

from collections.abc import Mapping

from sim.export.downloads import create_download
from sim.formats import model_to_json
from sim.mdp import Model
from sim.runtime.catalog import CATALOG, load_lesson
from sim.runtime.frames import Frame, FrameRenderer
from sim.runtime.packing import pack_text
from sim.runtime.query import Query
from sim.runtime.scene import Scene

LESSON_PATHS = [path for path, entry in CATALOG.items() if entry.group]  # the pages in the lesson menus


def render_frame(lesson: str, query: Query) -> Frame:
    return FrameRenderer(lesson).render_frame(query)


def download_file(lesson: str, query: Query, kind: str) -> str:
    return "".join(create_download(lesson, query, kind).chunks)


def list_presets(lesson: str) -> dict[str, dict[str, str]]:
    """{label: query}, in the page's order."""
    return {preset.label: stringify_values(preset.query) for preset in load_lesson(lesson).presets}


def list_link_keys(lesson: str) -> list[str]:
    return Scene(lesson, {}).keys


def stringify_values(parameters: Mapping[str, object]) -> dict[str, str]:
    return {key: str(value) for key, value in parameters.items()}


def pack_model(model: Model) -> str:
    """A value for the link parameter `model`."""
    return pack_text(model_to_json(model))

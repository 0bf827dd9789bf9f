"""A frame is the whole page at one query: its markup, and what the player needs to move on from it."""

from collections.abc import Mapping
from typing import NamedTuple

from sim.common.cache import defer_measurement
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.runtime.catalog import load_lesson
from sim.runtime.lesson import Cursor
from sim.runtime.page import PageLayout
from sim.runtime.parameters import parse_integer
from sim.runtime.query import LINK_VERSION, Query
from sim.runtime.scene import Scene, remove_cursor


class Frame(NamedTuple):
    markup: str
    query: dict[str, str]  # canonical, for the address bar
    last_step: int = 0
    substep_count: int = 0
    duration: float = 1.0
    next_time_slice: int = 0  # above 0, the result is partial and the player requests this time slice
    diagnostics: tuple[Diagnostic, ...] = ()
    library_updates: Mapping[str, object] = {}


class FrameRenderer:
    """Renders the frames of one lesson, and reuses the scene while only the cursor changes."""

    def __init__(self, path: str) -> None:
        load_lesson(path)  # rejects an unknown path
        self.path = path
        self._scene_query: Query | None = None

    def render_frame(self, query: Query) -> Frame:
        with defer_measurement():
            scene = self.load_scene(query)
            frame = self._render_scene(scene, query)
            scene.update_result_size()
        return frame

    def load_scene(self, query: Query) -> Scene:
        if (scene_query := remove_cursor(query)) != self._scene_query:
            self._scene = Scene(self.path, scene_query)
            self._scene_query, self._layout = scene_query, PageLayout(self._scene)
        return self._scene

    def _render_scene(self, scene: Scene, query: Query) -> Frame:
        cursor_diagnostics: list[Diagnostic] = []
        try:
            cursor = _parse_cursor(scene, query, cursor_diagnostics)
            markup = self._layout.render_page(cursor)
        except InputError as error:
            frame = Frame(self._layout.render_error_page(error), self._create_link(None))
        else:
            timeline = scene.timeline
            frame = Frame(
                markup,
                self._create_link(cursor),
                timeline.last_step,
                timeline.count_substeps(cursor.step),
                timeline.get_duration(cursor),
                scene.time_slice + 1 if scene.is_partial else 0,
            )
        diagnostics = (*scene.diagnostics, *cursor_diagnostics)
        return frame._replace(diagnostics=diagnostics, library_updates=scene.library_updates)

    def _create_link(self, cursor: Cursor | None) -> dict[str, str]:
        link = self._scene.link
        if not self.path:
            return link
        link["v"] = str(LINK_VERSION)
        if cursor is not None:
            link["step"] = str(cursor.step)
            if cursor.substep:
                link["beat"] = str(cursor.substep)
        return link


def _parse_cursor(scene: Scene, query: Query, diagnostics: list[Diagnostic]) -> Cursor:
    def parse_index(key: str, text: str, maximum: int, fallback: int) -> int:
        try:
            # Clamped with no message, since a slider can shorten the timeline under the cursor.
            return min(parse_integer(key, text, 0, 10**12), maximum)
        except InputError as error:
            cause = error.diagnostic
            diagnostics.append(Diagnostic(cause.code, t"{cause} Showing {key} = {fallback}."))
            return fallback

    step_text, last_step = query.get("step", scene.lesson.initial_step), scene.timeline.last_step
    step = scene.named_steps.get(step_text)
    if step is None:
        step = parse_index("step", step_text, last_step, last_step)
    return Cursor(step, parse_index("beat", query.get("beat", "0"), scene.timeline.count_substeps(step), 0))

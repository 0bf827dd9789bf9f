"""The scene that an export starts from."""

from itertools import islice

from sim.common.cancellation import run_checkpoint
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.rendering.controls import Slider
from sim.rendering.markup import find_annotations
from sim.runtime.catalog import CATALOG
from sim.runtime.frames import Frame, FrameRenderer
from sim.runtime.lesson import Cursor
from sim.runtime.query import TIME_SLICE_KEY, Query
from sim.runtime.scene import CURSOR_KEYS, Scene, remove_cursor

MAX_FRAMES = 5000  # steps and substeps in one file


class Snapshot:
    """A scene with a complete result, its canonical query, and a cursor."""

    def __init__(self, path: str, query: Query) -> None:
        renderer = FrameRenderer(path)
        self.path, self.title, self._requested_query = path, CATALOG[path].title, query
        if not CATALOG[path].group:
            raise InputError("not_a_lesson", t"Only a lesson can be exported, and “{self.title}” is not one.")
        self.frame, self.scene = render_complete_frame(renderer, query)
        self.query = remove_cursor(self.frame.query)
        self.cursor = Cursor(*(int(self.frame.query.get(key, 0)) for key in CURSOR_KEYS))
        self.scene.render_body(self.cursor)  # raises the InputError that a frame only displays

    def list_discrepancies(self) -> list[str]:
        """Why the page would show something other than what the link asks for."""
        if self.frame.diagnostics:
            return [str(x.parameters.get("cause", x)) for x in self.frame.diagnostics]
        for key, actual in zip(CURSOR_KEYS, self.cursor, strict=True):
            requested = self._requested_query.get(key, "").strip()
            if requested.isdecimal() and int(requested) != actual:
                return [Diagnostic("past_last_step", t"Its {key} is {requested}, and the last is {actual}.")]
        return []

    @property
    def sliders(self) -> list[Slider]:
        """The sliders that each set one real-valued parameter, γ and α first."""
        float_keys = self.scene.float_keys
        sliders = {x.key: x for x in find_annotations(self.frame.markup, Slider) if x.key in float_keys}
        return sorted(sliders.values(), key=lambda slider: slider.key not in ("gamma", "alpha"))


def render_complete_frame(renderer: FrameRenderer, query: Query) -> tuple[Frame, Scene]:
    """A frame and its scene, after every time slice of their work."""
    run_checkpoint()
    while (frame := renderer.render_frame(query)).next_time_slice:
        run_checkpoint()
        query = {**query, TIME_SLICE_KEY: str(frame.next_time_slice)}
    return frame, renderer.load_scene(query)


def has_more_frames(scene: Scene, frame_count: int) -> bool:
    return scene.timeline.last_step >= frame_count or any(islice(scene.iterate_cursors(), frame_count, None))

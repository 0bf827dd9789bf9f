"""A scene: one lesson at one query, with its parameters parsed and its result computed on first use."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

from sim.common.cache import memoize, update_cached_size
from sim.common.errors import InputError, quote_value
from sim.rendering.markup import Content
from sim.runtime.catalog import load_lesson
from sim.runtime.lesson import Cursor, File, TableRow, Timeline, View
from sim.runtime.parameters import ChoiceParameter, TextParameter
from sim.runtime.query import Query, QueryReader

CURSOR_KEYS = ("step", "beat")
PRESET_NUMBER = TextParameter("tip")  # the preset whose note is shown, counted from 1


def remove_cursor(query: Query) -> dict[str, str]:
    return {key: value for key, value in query.items() if key not in CURSOR_KEYS}


class Scene:
    def __init__(self, path: str, query: Query) -> None:
        self.path, self.lesson = path, load_lesson(path)
        self._reader = reader = QueryReader(remove_cursor(query))
        self.preset_number = reader.read(PRESET_NUMBER)
        views = {view.key: view for view in self.lesson.views}
        if len(views) > 1:
            reader.view_key = reader.read(ChoiceParameter("view", next(iter(views)), choices=views))
        self.parameters = self.lesson.parse_parameters(reader)
        reader.finish()
        self.view = views[reader.view_key]
        if len(views) > 1:
            reader.link["view"] = reader.view_key
        self.time_slice = reader.read_time_slice()
        self.diagnostics = reader.diagnostics

    @property
    def link(self) -> dict[str, str]:
        """The canonical query, without the cursor."""
        return self._reader.get_link()

    @property
    def keys(self) -> list[str]:
        """Every link key that the lesson reads, those with empty values included."""
        return list(self._reader.link)

    @property
    def float_keys(self) -> set[str]:
        """The link keys that take any number in a range."""
        return self._reader.get_float_keys()

    @cached_property
    def library_updates(self) -> dict[str, object]:
        """{document kind: the document's name, and the library actions of the query's edits}"""
        return {
            kind: {"actions": actions, "name": self.lesson.get_document_name(self.parameters, kind)}
            for kind, actions in self._reader.get_library_actions().items()
        }

    @cached_property
    def result(self) -> Any:
        if self.view.is_partial:
            return self.view.compute_result(self.parameters)
        return _compute_result(self.view, self.parameters)

    @cached_property
    def timeline(self) -> Timeline:
        return self.view.create_timeline(self.result)

    @property
    def named_steps(self) -> dict[str, int]:
        return {"end": self.timeline.last_step, **self.timeline.named_steps}

    @property
    def is_partial(self) -> bool:
        return bool(self.view.is_partial and self.view.is_partial(self.result))

    def iterate_cursors(self) -> Iterator[Cursor]:
        for step in range(self.timeline.last_step + 1):
            for substep in range(self.timeline.count_substeps(step) + 1):
                yield Cursor(step, substep)

    def render_body(self, cursor: Cursor) -> Content:
        return self.view.render_frame(self.result, cursor)

    def iterate_rows(self) -> Iterable[TableRow]:
        return self.view.iterate_rows(self.result)

    def create_download(self, kind: str) -> File:
        if kind not in self.lesson.downloads:
            raise InputError("unknown_download", t"This page has no {quote_value(kind)} to download.")
        return self.lesson.downloads[kind](self.parameters)

    def update_result_size(self) -> None:
        """Charge the cache for what the result computed lazily while a frame was rendered."""
        if "result" in vars(self) and not self.view.is_partial:
            update_cached_size(_compute_result, self.view, self.parameters)


@memoize
def _compute_result(view: View[Any, Any], parameters: Hashable) -> Any:
    return view.compute_result(parameters)

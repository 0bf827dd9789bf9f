"""Reading a link's query. This is the only step that changes a link or reports on it."""

from collections.abc import Callable, Mapping
from string.templatelib import Template
from typing import Any, Literal, NamedTuple, cast, get_args

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, create_unknown_name_error, quote_value
from sim.rendering.numbers import format_link_number
from sim.runtime.parameters import AboveLimitError, Parameter, parse_integer

type Query = Mapping[str, str]
type DocumentKind = Literal["models", "episodes", "tours"]
# close: leave the open document as it is. copy: keep a copy of it. save: write to it, or else to a new one.
type LibraryAction = Literal["close", "copy", "save"]

LINK_VERSION = 1
TIME_SLICE_KEY = "time_slice"
# The player carries these between lessons, whether or not a lesson reads them.
_CARRIED_KEYS = ("model", "data", "typed", "layout", "gamma", "alpha", "seed", "episodes")
_IGNORED_KEYS = (*_CARRIED_KEYS, "embed", "embed_options", "fbclid", "gclid")


class Edit(NamedTuple):
    """A query entry `kind.target=value`, by which a control changes part of a parameter: `pi.3=0.4`."""

    kind: str
    target: str
    value: str


class QueryReader:
    """Reads parameters from a query, and builds the canonical link, with its edits applied.

    An invalid value never raises: it adds a diagnostic, and the parameter takes its default.
    """

    def __init__(self, query: Query) -> None:
        self.query = query
        self.link: dict[str, str] = {}
        self.diagnostics: list[Diagnostic] = []
        self.view_key = ""  # the scene sets it before a lesson reads anything
        self._parameters: dict[str, Parameter[Any]] = {}
        self._values: dict[str, Any] = {}
        self._indices = {key: index for index, key in enumerate(query)}
        self._pending_edit_keys = [key for key in query if "." in key]
        self._edit_index = 0
        self._first_error_index = len(query)
        self._library_actions: list[tuple[int, DocumentKind, LibraryAction]] = []

    def read[T](self, parameter: Parameter[T]) -> T:
        """The current value: from the query on the first call, and as last written after that."""
        key = parameter.key
        if key in self._values:
            return self._values[key]
        try:
            return self.write(parameter, self.query.get(key, parameter.default_text))
        except InputError as error:
            fallback = str(error.limit) if isinstance(error, AboveLimitError) else parameter.default_text
            self.report(error.diagnostic, t"Showing {key} = {fallback}." if fallback else None)
            self._first_error_index = -1
            return self.write(parameter, fallback)

    def write[T](self, parameter: Parameter[T], text: str) -> T:
        """Change a parameter, in the link too. Invalid `text` raises `InputError` and changes nothing."""
        key, value = parameter.key, parameter.parse_text(text)
        self._parameters[key], self._values[key] = parameter, value
        self.link[key] = format_link_number(value) if isinstance(value, float) else text
        return value

    def read_text(self, parameter: Parameter[Any]) -> str:
        """The current value as the link holds it."""
        self.read(parameter)
        return self.link[parameter.key]

    def read_time_slice(self) -> int:
        """How many times the player has already requested this scene, for work that takes several."""
        return self._read_integer(TIME_SLICE_KEY, TIME_SLICE_KEY, minimum=0)

    def apply_edits(self, apply_edit: Callable[[Edit], bool]) -> None:
        """Pass each pending edit to `apply_edit`, which returns False for one that it does not handle."""
        for key in self._pending_edit_keys.copy():
            kind, _, target = key.partition(".")
            self._edit_index, diagnostic_count = self._indices[key], len(self.diagnostics)
            try:
                if not apply_edit(Edit(kind, target, self.query[key])):
                    continue
            except InputError as error:
                self.report(error.diagnostic)
            if len(self.diagnostics) > diagnostic_count:  # raised or reported
                self._record_error(key)
            self._pending_edit_keys.remove(key)

    def report(self, cause: Diagnostic, fallback: str | Template | None = None) -> None:
        """Show a message. `fallback` is a sentence that says what the page shows instead."""
        resolution = fallback and Diagnostic("fallback", fallback)
        self.diagnostics.append(Diagnostic(cause.code, t"{cause} {resolution}") if resolution else cause)

    def update_library(self, kind: DocumentKind, *actions: LibraryAction) -> None:
        """During an edit: tell the browser how to keep the user's work. A link alone saves nothing."""
        self._library_actions += [(self._edit_index, kind, action) for action in actions]

    def finish(self) -> None:
        """Handle what the lesson did not read: the link's version, library commands and unknown keys."""
        if self._read_integer("v", "The link's version", minimum=1) > LINK_VERSION:
            message = "This link was made by a newer Bellman Lab, so some of it may not show."
            self.report(Diagnostic("newer_link", message))
            self._record_error("v")
        self.read_time_slice()
        for key in self.query:
            if not (key in self._values or key in _IGNORED_KEYS or "." in key or key.startswith("utm_")):
                self.report(create_unknown_name_error("setting", key, self.link).diagnostic)
                self._record_error(key)
        self.apply_edits(self._apply_library_command)

    def ignore(self, key: str) -> None:
        """Accept a key that an earlier release wrote, and leave it out of the link."""
        self._values[key] = None

    def get_link(self) -> dict[str, str]:
        """Defaults are written out, so that the link does not depend on them."""
        return {key: text for key, text in self.link.items() if text or self._parameters[key].default_text}

    def get_float_keys(self) -> set[str]:
        return {key for key, value in self._values.items() if isinstance(value, float)}

    def get_library_actions(self) -> dict[DocumentKind, list[LibraryAction]]:
        """For each kind of document, the actions in the order of their edits in the query."""
        actions: dict[DocumentKind, list[LibraryAction]] = {}
        for _, kind, action in sorted(self._library_actions, key=lambda entry: entry[0]):
            actions.setdefault(kind, []).append(action)
        return actions

    def _record_error(self, key: str) -> None:
        """Disable the library commands that follow `key` in the query."""
        self._first_error_index = min(self._first_error_index, self._indices[key])

    def _apply_library_command(self, edit: Edit) -> bool:
        if edit.kind not in ("close", "save") or edit.target not in get_args(DocumentKind.__value__):
            key = quote_value(f"{edit.kind}.{edit.target}")
            raise InputError("unknown_edit", t"This page has nothing called {key} to change.")
        if self._edit_index < self._first_error_index:  # or a default could replace a damaged document
            self.update_library(cast(DocumentKind, edit.target), cast(LibraryAction, edit.kind))
        return True

    def _read_integer(self, key: str, name: str, minimum: int) -> int:
        """For a key that is not copied to the link. Its default is `minimum`."""
        if key not in self._values:
            self._values[key] = minimum
            try:
                self._values[key] = parse_integer(name, self.query.get(key, str(minimum)), minimum, 10**6)
            except InputError as error:
                self.report(error.diagnostic)
                self._record_error(key)
        return self._values[key]

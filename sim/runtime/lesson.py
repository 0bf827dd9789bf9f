"""The interface of a lesson: frozen parameters, a computed result and a pure render."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sim.rendering.markup import Content
from sim.runtime.query import DocumentKind, QueryReader

type TableRow = list[str | float]
type Table = list[TableRow]


class Cursor(NamedTuple):
    """A position on a timeline. Substeps, counted from 1, explain a step without changing its result."""

    step: int = 0
    substep: int = 0


@dataclass(frozen=True)
class Timeline:
    """Steps 0 to `last_step`. A step's substeps play when it is reached going forward."""

    last_step: int = 0
    named_steps: Mapping[str, int] = field(default_factory=dict)  # for links and buttons, besides "end"
    count_substeps: Callable[[int], int] = lambda step: 0
    get_duration: Callable[[Cursor], float] = lambda cursor: 1.0  # in playback, relative to a normal step


class Preset(NamedTuple):
    """A "Try this" link. Parameters that `query` omits take their defaults."""

    label: str
    note: str  # what to look for; it replaces the lesson's idea in the footer
    query: Mapping[str, str | float]


class File(NamedTuple):
    name: str  # ASCII, since it is sent in a header
    content: str | Iterator[str]  # an iterator for a file that is too large to hold in memory

    @property
    def chunks(self) -> Iterator[str]:
        return iter([self.content]) if isinstance(self.content, str) else self.content


class Cost(NamedTuple):
    """An estimate of processor time that is the same on every machine. The unit is a small model's frame."""

    setup: float = 0  # once for each result
    frame: float = 1


@dataclass(frozen=True, eq=False)
class View[Parameters, Result]:
    """One tab of a lesson, or the whole of a lesson that has no tabs. Every function is pure."""

    compute_result: Callable[[Parameters], Result]  # cached by its parameters
    render_frame: Callable[[Result, Cursor], Content]
    create_timeline: Callable[[Result], Timeline] = lambda result: Timeline()
    render_controls: Callable[[Parameters], Content] = lambda parameters: None  # after the lesson's
    iterate_rows: Callable[[Result], Iterable[TableRow]] = lambda result: ()  # for CSV export, header first
    # For time-sliced work, whose results are not cached: the player asks again while this is true.
    is_partial: Callable[[Result], bool] | None = None
    key: str = ""  # the link's `view`
    label: str = ""


@dataclass(frozen=True, eq=False)
class Lesson[Parameters: Hashable]:
    """A page. `parse_parameters` alone may change the link or report on it; the rest is pure."""

    parse_parameters: Callable[[QueryReader], Parameters]
    views: Sequence[View[Parameters, Any]]  # the first is the default
    idea: str = ""
    presets: Sequence[Preset] = ()
    initial_step: str = "end"  # for a link with no `step`
    # Beside the title. They must not depend on γ or α, since a drag reuses them.
    render_menus: Callable[[Parameters], Content] = lambda parameters: None
    render_controls: Callable[[Parameters], Content] = lambda parameters: None
    # An HTML export records as many slider positions as this allows.
    estimate_cost: Callable[[Parameters], Cost] = lambda parameters: Cost()
    # The name under which the library lists the page's model, episodes or tour.
    get_document_name: Callable[[Parameters, DocumentKind], str] = lambda parameters, kind: ""
    downloads: Mapping[str, Callable[[Parameters], File]] = field(default_factory=dict)  # by button kind


def get_view_labels(views: Iterable[View[Any, Any]]) -> dict[str, str]:
    """The options of `render_tabs("view", ...)`."""
    return {view.key: view.label for view in views}

"""The files that a scene can be saved as."""

from collections.abc import Callable, Iterator
from itertools import chain

from sim.common.errors import InputError, create_unknown_name_error
from sim.export.figure_file import create_figure_file
from sim.export.html_file import render_html_file
from sim.export.latex_file import format_latex_file
from sim.export.snapshot import Snapshot
from sim.formats.text.spreadsheet import iterate_csv_chunks
from sim.runtime.lesson import File
from sim.runtime.query import Query
from sim.runtime.scene import Scene


def _format_csv_file(snapshot: Snapshot) -> Iterator[str]:
    rows = iter(snapshot.scene.iterate_rows())
    if (header := next(rows, None)) is None:
        raise InputError("no_table", "This scene has no table to export.")
    return iterate_csv_chunks(chain([header], rows))


FORMATS: dict[str, Callable[[Snapshot], str | Iterator[str]]] = {
    "html": render_html_file,
    "csv": _format_csv_file,
    "tex": format_latex_file,
}


def export_snapshot(snapshot: Snapshot, suffix: str) -> File:
    if suffix not in FORMATS:
        raise create_unknown_name_error("format", suffix, FORMATS)
    return File(f"{snapshot.path}.{suffix}", FORMATS[suffix](snapshot))


def create_download(path: str, query: Query, kind: str) -> File:
    """Every lesson has the kinds "export.<suffix>" and "figure.*". Any other is in its `downloads`."""
    if kind.startswith("figure."):
        return create_figure_file(path, query, kind.removeprefix("figure."))
    if kind.startswith("export."):
        return export_snapshot(Snapshot(path, query), kind.removeprefix("export."))
    return Scene(path, query).create_download(kind)

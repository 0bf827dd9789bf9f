"""HTML tables for `_repr_html_` in notebooks."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice

MAX_TABLE_ROWS = 30


def render_notebook_table(
    caption: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    row_count: int,
    notices: Sequence[str],
) -> str:
    """A table of the first MAX_TABLE_ROWS of `row_count` rows, followed by `notices`."""
    header_cells = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(map(_render_cell, row))}</tr>" for row in islice(rows, MAX_TABLE_ROWS))
    if row_count > MAX_TABLE_ROWS:
        notices = [f"… and {row_count - MAX_TABLE_ROWS:,} more rows; to_frame() has them all.", *notices]
    paragraphs = "".join(f"<p>{escape(notice)}</p>" for notice in notices)
    # The classes stop MathJax from typesetting a name such as $a_b$.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><caption>{escape(caption)}</caption>'
        f"<thead><tr>{header_cells}</tr></thead><tbody>{body}</tbody></table>{paragraphs}</div>"
    )


def _render_cell(value: object) -> str:
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return f"<td>{escape(text)}</td>"

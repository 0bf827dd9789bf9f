"""Tables as pandas and R print them: right-aligned columns, a left-aligned index, and wrapped blocks.

Names may contain spaces, so a column ends only at an offset where a word ends on every line.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from sim.formats.tables.header import get_role
from sim.formats.text.cells import try_parse_number
from sim.formats.text.lines import LINE_PATTERN

_R_ROW_LABEL = re.compile(r" *\[\d+,\]")
_BRACKETED = re.compile(r"\([^()]*\)|\[\d+,\]")
_WORD = re.compile(r"\S+")

type _IndexedLines = list[tuple[int, str]]  # each line's index in the text, and the line
type _Cells = list[list[str]]  # [row][column]


class _Block(NamedTuple):
    """A group of columns that was printed together. Row 0 is the header."""

    line_indices: list[int]  # [row]
    labels: _Cells  # the data frame's index, with one column per level
    cells: _Cells


def normalize_aligned_table(text: str) -> str:
    """The table as quoted, space-delimited cells. Any other text is unchanged."""
    last_line = text[-10_000:].rstrip().rpartition("\n")[2]
    if " " not in last_line or '"' in text or re.search(r"[\t;|,]|\]\)?$", _BRACKETED.sub("", last_line)):
        return text
    output = [line.rstrip("\r\n") for line in LINE_PATTERN.findall(text)]
    lines = [
        (index, stripped)
        for index, line in enumerate(output)
        if (stripped := line.rstrip().removesuffix("\\").rstrip())
    ]
    has_continuation = any(line.rstrip().endswith("\\") for line in output)
    blocks = _parse_wrapped_blocks(lines, has_continuation) or list(filter(None, [_parse_block(lines)]))
    if not blocks:
        return text
    line_indices, labels, _ = blocks[0]
    output[line_indices[0] :] = [""] * (len(output) - line_indices[0])
    for row_index, line_index in enumerate(line_indices):
        cells = [*labels[row_index], *(cell for block in blocks for cell in block.cells[row_index])]
        output[line_index] = " ".join(f'"{cell}"' for cell in cells)
    return "\n".join(output)


def _parse_wrapped_blocks(lines: _IndexedLines, has_continuation: bool) -> list[_Block]:
    """The blocks of a wide table, each of which repeats the index. Empty if the table is not wrapped.

    pandas ends a wrapped header with a backslash, and R indents it. Blank lines alone may only group rows.
    """
    indents = [0 if _R_ROW_LABEL.match(line) else len(line) - len(line.lstrip()) for _, line in lines]
    block_starts = [
        i for i in range(1, len(lines)) if indents[i] > indents[-1] or lines[i][0] > lines[i - 1][0] + 1
    ]
    if not block_starts or not (has_continuation or indents[block_starts[-1]] > indents[-1]):
        return []
    blocks: list[_Block] = []
    for start, end in reversed([*pairwise([0, *block_starts, len(lines)])]):
        block = _parse_block(lines[start:end])
        if not block or not block.labels[0] or (blocks and block.labels[1:] != blocks[0].labels[1:]):
            break
        blocks.append(block)
    return blocks[::-1] if len(blocks) > 1 else []


def _parse_block(lines: _IndexedLines) -> _Block | None:
    """The table at the end of `lines`. Its rows all have the same width."""
    width = len(lines[-1][1])
    # The index from which every line has that width.
    start = next((i for i in range(len(lines), 0, -1) if len(lines[i - 1][1]) != width), 0)
    for header_index, body_index, level_names_index in (
        (start - 2, start, start - 1),  # the header is above a line that names the index levels
        (start - 1, start, None),  # the header's indentation was stripped
        (start, start + 1, None),  # the header is as wide as the rows
    ):
        if header_index < 0 or body_index == len(lines):
            continue
        if header_index < start and not _has_numbers(lines[body_index][1]):
            continue
        header, rows = lines[header_index][1], [line for _, line in lines[body_index:]]
        is_padded = len(header) == width if header[0] == " " else all("  " in row for row in rows)
        if len(header) > width or not is_padded:
            continue
        level_names = "" if level_names_index is None else lines[level_names_index][1]
        table = _split_cells([header.rjust(width), *rows], level_names)
        if not table or _has_numbers(level_names) or _is_coincidentally_aligned([header, *rows], *table):
            continue
        labels, cells = table
        if len(cells[0]) > 1 or (labels[0] and len(header) == width):  # otherwise the header may be a title
            return _Block([lines[header_index][0], *(i for i, _ in lines[body_index:])], labels, cells)
    return None


def _is_coincidentally_aligned(lines: list[str], labels: _Cells, cells: _Cells) -> bool:
    """Whether alignment merged words into cells although every line has the same number of words."""
    has_multiword_cells = any(" " in cell for row in (*labels, *cells) for cell in row)
    return has_multiword_cells and lines[0][0] != " " and len({len(line.split()) for line in lines}) == 1


def _split_cells(lines: list[str], level_names: str) -> tuple[_Cells, _Cells] | None:
    """The index labels and the cells of a header and its rows, or None if they are not aligned."""
    column_axis_name = lines[0].partition("  ")[0] if level_names else ""
    lines = [lines[0][len(column_axis_name) :].rjust(len(lines[0])), *lines[1:]]
    word_ends = {word.end() for word in _WORD.finditer(lines[0])}
    for line in lines[1:]:
        word_ends = {end for end in word_ends if line[end - 1] != " " and not line[end : end + 1].strip()}
    ends = sorted(word_ends)
    columns = []  # from right to left
    while len(ends) > 1 and _is_column(column := [line[ends[-2] : ends[-1]].strip() for line in lines]):
        columns.append(column)
        ends.pop()
    if not ends:
        return None
    index_width = _find_index_width(lines, ends[-1], len(level_names))
    columns.append([line[index_width : ends[-1]].strip() for line in lines])
    if len(level_names) > index_width or not _is_column(columns[-1]):
        return None
    corner = lines[0][:index_width].rstrip()
    if corner.startswith(" "):  # a printed corner cell is left-aligned
        return None
    labels = _split_index([line[:index_width] for line in lines], level_names)
    if index_width and not (all(labels[1]) and all(_is_column([*filter(None, row)]) for row in labels)):
        return None
    if column_axis_name:
        labels[0][0] += f"\\{column_axis_name}"
    if index_width and not corner:
        columns = list(map(_clear_missing_values, columns))
    return labels, [list(cells) for cells in zip(*reversed(columns), strict=True)]


def _is_column(cells: list[str]) -> bool:
    """Whether each cell is one name or one number."""
    return not any(
        "  " in cell or sum(try_parse_number(word) is not None for word in cell.split()) > 1
        for cell in cells
        if " " in cell
    )


def _find_index_width(lines: list[str], first_column_end: int, min_width: int) -> int:
    """The offset at which the widest gap after the row labels ends, or 0 if there are no labels."""
    rows = lines[1:]
    if not any(row[:first_column_end].strip().count(" ") for row in rows):
        return 0
    occupancy = "".join(
        "x" if any(line[i] != " " for line in lines) else " " for i in range(first_column_end)
    )
    gaps = [
        gap
        for gap in re.finditer(r"(?<=x) +", occupancy)
        if gap.end() >= min_width and (len(gap[0]) > 1 or any(row[gap.start() - 1] != " " for row in rows))
    ]
    if gaps and not rows[0][: gaps[0].start()].strip().isdigit():
        gaps.reverse()  # of equally wide gaps, the earlier ones are within the labels
    return max(gaps, key=lambda gap: len(gap[0])).end() if gaps else 0


def _split_index(labels: list[str], level_names: str) -> _Cells:
    """Split each label into one cell per level. A MultiIndex omits repeated labels, which are restored."""
    if not labels[0]:
        return [[] for _ in labels]
    level_starts = [
        start
        for start in (name.start() for name in _WORD.finditer(level_names))
        if start and labels[1][start] != " " and all(label[start - 1] == " " for label in labels)
    ]
    spans = list(pairwise([0, *level_starts, len(labels[0])]))
    lines = (level_names or labels[0], *labels[1:])
    header, *rows = ([line[start:end].strip() for start, end in spans] for line in lines)
    for previous_row, row in pairwise(rows if level_starts else ()):
        row[:] = [label or previous for label, previous in zip(row, previous_row, strict=True)]
    return [header, *rows]


def _clear_missing_values(column: list[str]) -> list[str]:
    """Empty the NaN cells. None and NA are valid names, except in an action column that has no others."""
    heading, *cells = column
    has_no_actions = get_role(heading) == "action" and {*cells} <= {"None", "NA"}
    missing_values = {"NaN", "<NA>", *(cells if has_no_actions else ())}
    return [heading, *("" if cell in missing_values else cell for cell in cells)]


def _has_numbers(line: str) -> bool:
    return any(try_parse_number(word) is not None for word in line.split())

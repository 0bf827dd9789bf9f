"""Find a table's header and delimiter, and the role of each column: "state", "reward" and so on."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.formats.text.cells import try_parse_number
from sim.formats.text.errors import TextError
from sim.formats.text.lines import LINE_PATTERN, iterate_leading_lines

DELIMITERS = "\t;|, "  # in order of precedence
_MAX_COLUMNS = 200
_MAX_HEADER_LENGTH = 10_000

# In the form that `normalize_heading` returns: lower case, without spaces or punctuation.
_ALIASES_BY_ROLE = {
    "state": "state states s st from fromstate statefrom source src sourcestate current currentstate "
    "origin start startstate obs observation",
    "action": "action actions a at act move",
    "next_state": "nextstate nextstates statenext s' state' sprime sp s2 st+1 snext nexts ns next to tostate "
    "stateto target targetstate dest dst destination newstate successor end endstate nextobs nextobservation",
    "probability": "probability probabilities p pr prob probs proba chance transitionprob "
    "transitionprobability",
    "reward": "reward rewards r rt rt+1 rew payoff immediatereward",
    "start_probability": "startprobability",
    "episode": "episode episodes ep episodeid episodenumber episodeno episodeindex trajectory trial",
    "step": "step t time timestep tick stepcount",
    "terminated": "terminated terminal isterminal",
    "truncated": "truncated timeout",
    "done": "done dones isdone",
}
_ROLE_BY_ALIAS = {alias: role for role, aliases in _ALIASES_BY_ROLE.items() for alias in aliases.split()}
_FALLBACK_ALIASES = {"time", "tick", "stepcount", "trial"}  # extra columns if "step" or "episode" is present
_ID_HEADING = re.compile(
    "(?:id)?(state|statefrom|fromstate|stateto|tostate|nextstate|action|episode|ep|trajectory|step|timestep)"
    "(?:id|idx|index|no|num|number)?"
)
_QUOTED_CELLS = re.compile(r'"[^"]*"(?:[\t;|, ]"[^"]*")*\s*')
_R_ROW_NAME = re.compile(r'"\d+"')


@dataclass(frozen=True)
class Header:
    line_number: int
    body_offset: int  # the offset in the text at which the rows begin
    delimiter: str
    headings: list[str]  # [column]
    roles: list[str | None]  # [column]

    def resolve_columns(self, required: Sequence[str], optional: Sequence[str]) -> dict[str, int]:
        """{role: column index}. Raises TextError for a duplicate, misspelled or missing column."""
        column_indices: dict[str, int] = {}
        for index, role in enumerate(self.roles):
            if role in column_indices:
                first = quote_value(self.headings[column_indices[role]])
                second = quote_value(self.headings[index])
                cause = Diagnostic("duplicate_column", t"{first} and {second} both name the {role} column.")
                raise TextError(cause, self.line_number, index + 1)
            if role:
                column_indices[role] = index
        missing_roles = [role for role in (*required, *optional) if role not in column_indices]
        self._validate_spelling(missing_roles)
        for role in required:
            if role in missing_roles:
                required_roles = ", ".join(required)
                cause = Diagnostic(
                    "missing_column", t"the header has no {role} column. It needs {required_roles}."
                )
                raise TextError(cause, self.line_number)
        return column_indices

    def _validate_spelling(self, missing_roles: Sequence[str]) -> None:
        for index, (cell, role) in enumerate(zip(self.headings, self.roles, strict=True)):
            if not role and (matches := get_close_matches(cell.casefold(), missing_roles, n=1, cutoff=0.8)):
                heading, suggestion = quote_value(cell), matches[0]
                cause = Diagnostic(
                    "misspelled_column", t"there is no column {heading}. Did you mean {suggestion!r}?"
                )
                raise TextError(cause, self.line_number, index + 1)


def find_header(text: str, roles: Sequence[str]) -> Header | None:
    """The leading line that names the most of `roles`, if it names at least two."""
    best_header, best_role_count = None, 1
    for line_number, line in enumerate(iterate_leading_lines(text), 1):
        for delimiter in DELIMITERS:
            if delimiter not in line[0] or len(line[0]) > _MAX_HEADER_LENGTH:
                continue
            headings = [cell.strip() for cell in _split_cells(line[0], delimiter)]
            if len(headings) > _MAX_COLUMNS or any(try_parse_number(cell) is not None for cell in headings):
                continue
            is_quoted = _QUOTED_CELLS.fullmatch(line[0])
            if delimiter == " " and headings[:1] == ["#"] and "probability" in map(get_role, headings):
                del headings[0]  # np.savetxt writes its header as a comment
            if is_quoted and _has_row_name(text, line.end(), delimiter, len(headings)):
                headings.insert(0, "")
            column_roles = _assign_roles(headings, roles)
            role_count = len(set(column_roles) - {None})
            # Prose can contain aliases too, so an unquoted, space-delimited header must contain only aliases.
            is_plausible = delimiter != " " or is_quoted or role_count == sum(map(bool, headings))
            if role_count > best_role_count and is_plausible:
                best_header = Header(line_number, line.end(), delimiter, headings, column_roles)
                best_role_count = role_count
    return best_header


def get_role(heading: str) -> str | None:
    """The role that a heading such as "Next state", "s′" or "P(s′|s,a)" names."""
    return _ROLE_BY_ALIAS.get(_strip_punctuation(heading)) or _ROLE_BY_ALIAS.get(normalize_heading(heading))


def normalize_heading(heading: str) -> str:
    """`heading` in lower case, without spaces, punctuation or a unit in brackets."""
    return _strip_punctuation(re.split(r"[(\[]", unicodedata.normalize("NFKC", heading))[0])


def _strip_punctuation(heading: str) -> str:
    """`heading` in lower case, with only its letters, digits, primes and plus signs."""
    heading = re.sub("[′’`]", "'", unicodedata.normalize("NFKC", heading).casefold())
    return re.sub(r"[^\w'+]|_", "", heading)


def _split_cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _has_row_name(text: str, offset: int, delimiter: str, heading_count: int) -> bool:
    """Whether the row at `offset` begins with a row name that has no heading, as in R's write.table."""
    row = LINE_PATTERN.match(text, offset, offset + _MAX_HEADER_LENGTH)
    if not row or not _R_ROW_NAME.match(row[0]):
        return False
    cells = _split_cells(row[0], delimiter)
    return len(cells) == heading_count + 1 and bool(cells[-1].strip())


def _assign_roles(headings: Sequence[str], roles: Sequence[str]) -> list[str | None]:
    """Each column's role. A fallback alias, or a heading such as state_id, gets only an unassigned role."""
    aliases = list(map(normalize_heading, headings))
    column_roles = [
        role if (role := get_role(heading)) in roles and alias not in _FALLBACK_ALIASES else None
        for heading, alias in zip(headings, aliases, strict=True)
    ]
    for index, alias in enumerate(aliases):
        match = _ID_HEADING.fullmatch(alias)
        role = _ROLE_BY_ALIAS.get(match[1] if match else alias)
        if role in roles and role not in column_roles:
            column_roles[index] = role
    return column_roles

"""Columns that have no documented role. Each is given a role, rejected, or shown not to affect the values."""

import re
from collections.abc import Container, Iterator, Sequence

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.formats.tables.header import get_role, normalize_heading
from sim.formats.tables.table import Table
from sim.formats.text.cells import try_parse_flag, try_parse_number
from sim.formats.text.errors import TextError
from sim.mdp import format_name_list

FLAG_ROLES = ("terminated", "truncated", "done")

_ROW_NUMBER_HEADINGS = {"#", "id", "index", "no", "row", "unnamed: 0"}
_AGGREGATE = "total|cum|sum|^ep|mean|avg|average|running|discounted|expected|acc|togo|sofar|prev|last|max|min"
# Matched against the result of `normalize_heading`. The first match is the column's kind.
_PATTERN_BY_KIND = {
    "terminated": "(is)?(term|terminals?|terminate[ds]?|terminations?|absorbing)(state|flag)?",
    "truncated": "(is|timelimit)?(trunc|truncated|truncations?|timeouts?|cutoff)(flag)?",
    "done": "(is|episode|game)?(dones?|finished|ended|ends|final)(flag)?|(is|episode)end|gameover|islast",
    "continuation": "(is)?(not|non)(dones?|terminal|terminated)|masks?|continues?",
    "start": "(is)?(start|init|initial)(state)?(p|prob|probability|dist|distribution)?|p0",
    "discount": "discounts?|discount(factor|rate)|gamma|γ",
    "count": "counts?|weights?|freq|frequency|repeats?|occurrences|multiplicity",
    "policy": "policy|pi|π|(action|policy)prob(ability)?",
    "run": "(run|seed|game|session|trial|rollout|match|rep|replicate|replication|repetition|experiment|"
    "simulation|sim|worker|env|user|subject|participant|traj)(id|idx|index|no|num|number)?",
    "cost": f"(?!.*({_AGGREGATE})).*(costs?|penalty|penalties)\\d*",
    "reward": f"(?!.*({_AGGREGATE}))(.*(reward|payoff|bonus).*|r\\d)",
}
# Ignoring a column of these kinds would change the values, unless it is redundant.
_UNSUPPORTED_KINDS = {"cost", "reward", "discount", "continuation", "count", "policy"}


def classify_heading(heading: str) -> str | None:
    name = normalize_heading(heading)
    return next((kind for kind, pattern in _PATTERN_BY_KIND.items() if re.fullmatch(pattern, name)), None)


def read_columns_of_kind(table: Table, *kinds: str) -> Iterator[tuple[int, list[str], IntArray]]:
    """The index, the categories and the codes of each extra column of these kinds."""
    column_indices = [i for i, heading in table.extra_columns.items() if classify_heading(heading) in kinds]
    return ((index, *column) for index, column in table.read_extra_columns(column_indices).items())


def assign_flag_columns(table: Table, nonfinal_rows: IntArray | None = None) -> None:
    """Give roles to columns such as is_done. One that is true on `nonfinal_rows` is per episode: skip it."""
    has_end_flag = not table.columns.keys().isdisjoint({"terminated", "done"})
    kinds = [role for role in (["truncated"] if has_end_flag else FLAG_ROLES) if role not in table.columns]
    for index, categories, codes in read_columns_of_kind(table, *kinds):
        heading, flags = table.header.headings[index], list(map(try_parse_flag, categories))
        role = classify_heading(heading)
        # A column called "final" may contain other text, but one called "done" must contain flags.
        is_flag_column = None not in flags or get_role(heading) in FLAG_ROLES
        is_per_episode = nonfinal_rows is not None and np.array(flags, np.bool_)[codes[nonfinal_rows]].any()
        if role and role not in table.columns and is_flag_column and not is_per_episode:
            table.assign_role(index, role)


def validate_no_costs(table: Table) -> None:
    """Reject a cost column, in a log that has no reward column."""
    for index, _, _ in read_columns_of_kind(table, "cost"):
        raise _create_column_error(table, index, "cost")


def validate_extra_columns(
    table: Table, is_final: BoolArray, used_indices: Container[int] = ()
) -> list[Diagnostic]:
    """Reject an unused column that would change the values, and return a notice that lists the others.

    `is_final` is true for the rows that end an episode, on which a discount has no effect.
    """
    unused_headings = {
        index: heading
        for index, heading in table.extra_columns.items()
        if index not in used_indices and heading.lower() not in _ROW_NUMBER_HEADINGS
    }
    kinds = {index: classify_heading(heading) for index, heading in unused_headings.items()}
    has_rewards = "reward" in table.columns
    indices_to_check = [i for i, kind in kinds.items() if kind in _UNSUPPORTED_KINDS or not has_rewards]
    for index, (categories, codes) in table.read_extra_columns(indices_to_check).items():
        kind = kinds[index]
        values = np.array(_parse_categories(categories, kind), dtype=np.float64)[codes]
        if np.isnan(values).all() or kind in (*FLAG_ROLES, "run"):
            continue
        # Without a reward column, an unrecognized numeric column probably contains the rewards.
        if kind not in _UNSUPPORTED_KINDS or (kind == "reward" and not has_rewards):
            raise _create_column_error(table, index, None)
        if not (_find_redundant_rows(table, kind, values, is_final) | np.isnan(values)).all():
            raise _create_column_error(table, index, kind)
    return format_unused_column_notices(list(unused_headings.values()))


def format_unused_column_notices(unused_headings: Sequence[str]) -> list[Diagnostic]:
    if not unused_headings:
        return []
    headings = format_name_list(unused_headings)
    return [Diagnostic("unused_columns", t"Columns that were not used: {headings}.")]


def describe_rejected_column(heading: str, kind: str | None) -> Diagnostic:
    """Why a column of this kind is rejected. `kind` is None for an unrecognized column."""
    heading = quote_value(heading)
    match kind:
        case "cost":
            return Diagnostic(
                "cost_column",
                t"{heading} holds costs, which are not read. "
                t"Subtract them in a column named 'reward', or remove it.",
            )
        case "reward":
            return Diagnostic(
                "extra_reward_column",
                t"{heading} looks like more rewards. "
                t"Put each row's whole reward in the column 'reward', or remove it.",
            )
        case "discount":
            return Diagnostic(
                "discount_column",
                t"{heading} holds discounts, but γ is one setting for the whole model. "
                t"Mark ends under 'terminated', or remove it.",
            )
        case "continuation":
            return Diagnostic(
                "continuation_column",
                t"{heading} says where episodes go on. Mark their ends under 'terminated', or remove it.",
            )
        case "count":
            return Diagnostic(
                "count_column",
                t"{heading} holds counts or weights, which are not read. "
                t"Put them into the rows or probabilities, or remove it.",
            )
        case "policy":
            return Diagnostic(
                "policy_column",
                t"{heading} holds a policy, which is not part of a model. "
                t"Give the policy separately, or remove it.",
            )
        case _:
            return Diagnostic(
                "unknown_numeric_column", t"{heading} is not a known column. Name it 'reward', or remove it."
            )


def try_parse_cost(cell: str) -> float | None:
    """The number in `cell`, ignoring currency symbols."""
    return try_parse_number(re.sub("[$€£¥₩]", "", cell))


def _parse_categories(categories: list[str], kind: str | None) -> list[float | None]:
    if kind == "continuation":
        return list(map(try_parse_flag, categories))
    return list(map(try_parse_cost if kind == "cost" else try_parse_number, categories))


def _find_redundant_rows(table: Table, kind: str, values: FloatArray, is_final: BoolArray) -> BoolArray:
    """The rows on which an extra column's `values` are implied by the other columns, or have no effect."""
    is_model = "probability" in table.columns and "episode" not in table.columns
    match kind:
        case "cost" | "reward":
            rewards = _parse_numbers(table, "reward") if "reward" in table.columns else 0.0
            is_copy = np.array_equal(np.nan_to_num(values), rewards * (-1 if kind == "cost" else 1))
            return (values == 0) | is_copy
        case "count" if is_model:
            states, actions = (table.encode_names(role, {}) for role in ("state", "action"))
            state_actions = np.unique(states * (actions.max() + 2) + actions, return_inverse=True)[1]
            totals = np.bincount(state_actions, np.nan_to_num(values))[state_actions]
            return np.abs(values - totals * _parse_numbers(table, "probability")) <= 0.01 * totals
        case "count":
            return values == 1
        case "policy":
            return np.full(len(table), not is_model)
        case _:
            return (values == 1) | is_final


def _parse_numbers(table: Table, role: str) -> FloatArray:
    numbers = table.parse_categories(role, lambda cell: try_parse_number(cell) or 0.0)
    return np.array(numbers)[table.codes[role]]


def _create_column_error(table: Table, column_index: int, kind: str | None) -> TextError:
    cause = describe_rejected_column(table.header.headings[column_index], kind)
    return TextError(cause, table.header.line_number, column_index + 1)

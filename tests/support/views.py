"""Every view of every lesson, discovered through the pages' tabs."""

from functools import cache

from sim.runtime.query import Query
from tests.support.frame_page import FramePage

_TOP_LEVEL_KEYS = ("view", "method", "procedure")
_NON_VIEW_KEYS = ("gamma", "answer", "kinds")  # toggle buttons that do not select a view


def list_tab_changes(page: FramePage) -> list[Query]:
    """The link parameters that each tab or toggle button of `page` sets."""
    return [tab.query_changes for tab in page.select("button[aria-pressed][data-set]")]


@cache
def list_views(lesson: str) -> list[Query]:
    """The query of the default view, then that of each other tab, nested tabs included."""
    views: list[Query] = [{}]
    visited_queries = [_resolve_query(lesson, {})]
    for view in views:  # breadth-first: the list is also the queue
        for changes in list_tab_changes(FramePage(lesson, view)):
            key, value = next(iter(changes.items()))
            if key in _NON_VIEW_KEYS:
                continue
            candidate = {key: value} if key in _TOP_LEVEL_KEYS else view | {key: value}
            if (query := _resolve_query(lesson, candidate)) not in visited_queries:
                visited_queries.append(query)
                views.append(candidate)
    return views


def _resolve_query(lesson: str, query: Query) -> Query:
    """`query` with its defaults filled in, and without the cursor."""
    return FramePage(lesson, query).query | {"step": ""}

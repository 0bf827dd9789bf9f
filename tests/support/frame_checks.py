"""Checks that apply to any frame."""

import re
from functools import cache

from tests.support.frame_page import FramePage
from tests.support.views import list_tab_changes

MAX_FRAME_CHARACTERS = 400_000
_PYTHON_REPR = re.compile(r"\b(nan|inf|np\.\w+)\b|\bNone\b(?! \w|</option)|Template\(")
_JSON_ATTRIBUTE = re.compile(r'data-(set|scenes)="[^"]*"')


@cache
def list_tab_queries(path):
    """The changes of each tab on the default page."""
    return list_tab_changes(FramePage(path)) or [{}]


def open_valid_page(path, query):
    """A page whose markup is of a bounded size, and holds no unformatted Python value."""
    page = FramePage(path, query)
    assert not _PYTHON_REPR.search(_JSON_ATTRIBUTE.sub("", page.markup))
    assert len(page.markup) < MAX_FRAME_CHARACTERS
    return page

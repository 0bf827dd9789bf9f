"""Pagination of the editable tables. Page numbers count from 1."""

from markupsafe import Markup

from sim.lessons.your_model.link_parameters import PAGE_NUMBER
from sim.rendering.controls import create_click_attributes, render_button, render_field, render_text_input
from sim.rendering.markup import render_element
from sim.runtime.query import QueryReader

PAGE_SIZE = 50


def get_page_number(row_index: int) -> int:
    return row_index // PAGE_SIZE + 1


def get_row_indices(page_number: int, row_count: int) -> range:
    return range(row_count)[(page_number - 1) * PAGE_SIZE : page_number * PAGE_SIZE]


def go_to_row(reader: QueryReader, row_index: int) -> None:
    """During an edit: change to the page that contains `row_index`."""
    reader.write(PAGE_NUMBER, str(get_page_number(row_index)))


def render_pagination(
    page_number: int, row_count: int, state_name: str, *, previous_label: str, next_label: str
) -> Markup:
    """The state search field and the page controls. They are hidden if `row_count` fits on one page."""
    page_count = get_page_number(row_count - 1)
    previous_attributes = create_click_attributes(page=max(page_number - 1, 1))
    next_attributes = create_click_attributes(page=page_number + 1)
    page_controls = render_element(
        "div",
        render_button("‹", aria_label=previous_label, disabled=page_number == 1, **previous_attributes),
        render_text_input("page", str(page_number), "Page", size=len(str(page_count))),
        render_element("span", f"of {page_count:,}"),
        render_button("›", aria_label=next_label, disabled=page_number == page_count, **next_attributes),
        class_="group pager",
    )
    search_field = render_field(
        "Find a state", render_text_input("find.state", state_name, "Find a state", size=12)
    )
    return render_element("div", search_field, page_controls, class_="paging", hidden=row_count <= PAGE_SIZE)

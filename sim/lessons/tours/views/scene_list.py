"""A tour's scenes as an editable list."""

from collections.abc import Sequence

from markupsafe import Markup

from sim.common.diagnostics import select_plural
from sim.lessons.shared.library import render_library_bar
from sim.lessons.shared.row_references import format_row_reference
from sim.lessons.shared.tour_controls import format_tour_scenes
from sim.lessons.tours.parameters import Parameters
from sim.rendering.cards import render_card, render_note
from sim.rendering.controls import (
    create_click_attributes,
    render_action_button,
    render_button,
    render_text_input,
)
from sim.rendering.markup import Content, join_lines, render_element
from sim.runtime.catalog import CATALOG
from sim.runtime.lesson import Cursor, View
from sim.runtime.links import parse_link
from sim.runtime.tours import Tour, TourScene


def compute_result(parameters: Parameters) -> Tour:
    return parameters.tour


def render_frame(tour: Tour, cursor: Cursor) -> Content:
    links = [scene.link for scene in tour.scenes]
    rows = [_render_row(index, scene, links) for index, scene in enumerate(tour.scenes)]
    if rows:
        content = render_element(
            "ol", join_lines(rows), class_="tour-scenes", data_scenes=format_tour_scenes(tour)
        )
    else:
        content = render_note("No scenes yet. Open a lesson, set it up, and choose “Add to tour”.")
    new_button = render_button("New tour", **create_click_attributes(**{"new.tour": 1}))
    hint = select_plural(len(rows), "1 scene", f"{len(rows)} scenes")
    return render_library_bar("tours", new_button), render_card(tour.title, hint, content)


def _render_row(index: int, scene: TourScene, links: Sequence[str]) -> Markup:
    number, reference = index + 1, format_row_reference(links, index)

    def render_input(kind: str, value: str, name: str, **attributes: str | int) -> Markup:
        row_attributes = create_click_attributes(**{f"row.{index}": reference})
        return render_text_input(
            f"{kind}.{index}", value, name, **attributes, data_live=True, **row_attributes
        )

    def render_row_button(kind: str, label: str, name: str, is_disabled: bool = False) -> Markup:
        changes = create_click_attributes(**{f"{kind}.{index}": reference})
        return render_button(label, aria_label=name, disabled=is_disabled, data_single_click=True, **changes)

    title, until = CATALOG[parse_link(scene.link)[0]].title, "" if scene.until is None else str(scene.until)
    return render_element(
        "li",
        render_action_button(f"{number}. {title}", "startTour", data_scene_index=index),
        render_input("caption", scene.caption, f"Caption of scene {number}"),
        render_input("until", until, f"Last step of scene {number}", placeholder="last step", size=7),
        render_row_button("up", "↑", f"Move scene {number} up", is_disabled=index == 0),
        render_row_button("down", "↓", f"Move scene {number} down", is_disabled=number == len(links)),
        render_row_button("remove", "✕", f"Remove scene {number}"),
    )


VIEW = View(compute_result, render_frame)

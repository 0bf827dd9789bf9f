"""The tour editor's menus, controls and download."""

from sim.lessons.shared.library import render_history_buttons
from sim.lessons.shared.tour_controls import render_start_button
from sim.lessons.tours.parameters import Parameters, parse_parameters
from sim.lessons.tours.views import scene_list
from sim.rendering.controls import (
    create_click_attributes,
    render_button,
    render_control_group,
    render_download_button,
    render_text_input,
    render_upload_button,
)
from sim.rendering.markup import Content, render_element
from sim.runtime.lesson import File, Lesson
from sim.runtime.links import format_link
from sim.runtime.tours import BUILT_IN_TOURS, Tour, format_tour, load_built_in_tour


def render_menus(parameters: Parameters) -> Content:
    return [
        render_element(
            "a", load_built_in_tour(name).title, href=format_link("tours", {"tour": name}), class_="button"
        )
        for name in BUILT_IN_TOURS
    ]


def render_controls(parameters: Parameters) -> Content:
    tour = parameters.tour
    return (
        render_start_button(tour, "Start the tour"),
        render_text_input("title.tour", tour.title, "Title of the tour", size=34, data_live=True),
        render_control_group(
            render_download_button("Save", "tour"),
            render_upload_button("Load", "file.tour", "Load a tour"),
            render_button("Clear", disabled=not tour.scenes, **create_click_attributes(**{"clear.tour": 1})),
        ),
        render_history_buttons("tour"),
    )


LESSON = Lesson(
    parse_parameters,
    views=[scene_list.VIEW],
    idea=(
        "On any lesson, “Add to tour” keeps the scene as you see it. A clicker walks each scene from that "
        "step to its last, then moves on. Your tours stay in this browser; save one to take it elsewhere."
    ),
    render_menus=render_menus,
    render_controls=render_controls,
    get_document_name=lambda parameters, kind: parameters.tour.title.strip() or Tour().title,
    downloads={"tour": lambda parameters: File("tour.json", format_tour(parameters.tour))},
)

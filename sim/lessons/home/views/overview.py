"""What Bellman Lab is, with a tour and a list of lessons for each lecture."""

from collections.abc import Mapping

from markupsafe import Markup

from sim.lessons.shared.tour_controls import render_start_button
from sim.rendering.markup import Content, render_element
from sim.runtime.catalog import CATALOG, PLANNING_GROUP, PREDICTION_GROUP
from sim.runtime.lesson import Cursor, View
from sim.runtime.tours import Tour, load_built_in_tour

TOUR_NAMES = {PLANNING_GROUP: "silver", PREDICTION_GROUP: "cs234"}
DESCRIPTIONS = {
    PLANNING_GROUP: "David Silver’s Lecture 2: what a value is, when the model is known.",
    PREDICTION_GROUP: "Stanford CS234’s Lecture 3: how to learn it from episodes alone.",
}


def compute_result(parameters: None) -> Mapping[str, Tour]:
    return {group: load_built_in_tour(name) for group, name in TOUR_NAMES.items()}


def render_frame(tours: Mapping[str, Tour], cursor: Cursor) -> Content:
    header = render_element(
        "header",
        render_element("h1", "What is a state worth, and how would you find out?"),
        render_element(
            "p",
            "Bellman Lab is a simulator for value in reinforcement learning. Sample episodes, step "
            "through each update with its numbers, and drag γ and α while everything follows.",
        ),
    )
    lectures = [_render_lecture(group, tour) for group, tour in tours.items()]
    tools = render_element("section", _render_links(""), class_="card secondary-links", data_card=True)
    return render_element("div", header, lectures, tools, class_="home")


def _render_lecture(group: str, tour: Tour) -> Markup:
    return render_element(
        "section",
        render_element("h2", group),
        render_element("p", DESCRIPTIONS[group]),
        render_start_button(tour, f"Take the tour: {tour.title}"),
        _render_links(group),
        class_="card",
        data_card=True,
    )


def _render_links(group: str) -> Markup:
    links = [
        render_element(
            "a", render_element("b", entry.title), render_element("span", entry.summary), href=path
        )
        for path, entry in CATALOG.items()
        if path and entry.group == group
    ]
    return render_element("ul", [render_element("li", link) for link in links])


VIEW = View(compute_result, render_frame)

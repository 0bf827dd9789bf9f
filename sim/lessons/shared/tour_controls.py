"""The button that starts a tour."""

import json

from markupsafe import Markup

from sim.rendering.controls import render_action_button
from sim.runtime.tours import Tour


def format_tour_scenes(tour: Tour) -> str:
    """The value of `data-scenes`, which the player reads from a start button or an ancestor of it."""
    return json.dumps([scene._asdict() for scene in tour.scenes])


def render_start_button(tour: Tour, label: str) -> Markup:
    return render_action_button(
        label, "startTour", class_="primary", disabled=not tour.scenes, data_scenes=format_tour_scenes(tour)
    )

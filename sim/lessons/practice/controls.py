"""The control that both views of the practice page have."""

from markupsafe import Markup

from sim.lessons.practice.parameters import QUESTION_RESETS
from sim.rendering.controls import create_click_attributes, render_field, render_text_input


def render_seed_field(seed: int) -> Markup:
    resets = create_click_attributes(**QUESTION_RESETS)
    return render_field("Seed", render_text_input("seed", str(seed), "Seed", size=8, **resets))

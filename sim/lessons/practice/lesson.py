"""The practice page: one question at a time, or a worksheet of them."""

from functools import partial

from sim.lessons.practice.parameters import QUESTION_RESETS, Parameters, parse_parameters
from sim.lessons.practice.presets import PRESETS
from sim.lessons.practice.views import question, worksheet_preview
from sim.lessons.practice.worksheet_files import FILE_NAMES, create_worksheet_file
from sim.lessons.shared.library import render_model_menu
from sim.practice import MIXED_KIND
from sim.rendering.controls import render_tabs
from sim.rendering.markup import Content
from sim.runtime.lesson import File, Lesson, get_view_labels

VIEWS = (question.VIEW, worksheet_preview.VIEW)


def render_menus(parameters: Parameters) -> Content:
    title = parameters.model.title if parameters.model else ""
    resets = QUESTION_RESETS | {"kind": MIXED_KIND, "kinds": "", "tip": ""}
    return (
        render_tabs("view", parameters.view_key, get_view_labels(VIEWS), **QUESTION_RESETS, tip=""),
        render_model_menu(parameters.model_text, title, resets, empty_label="Made-up models"),
    )


def create_download(name: str, parameters: Parameters) -> File:
    worksheet = worksheet_preview.generate_worksheet(parameters, parameters.variant_count)
    return create_worksheet_file(worksheet, name)


LESSON = Lesson(
    parse_parameters,
    VIEWS,
    idea=(
        "Work it out on paper, then type a decimal or a fraction. "
        "A wrong answer is matched against the usual slips."
    ),
    presets=PRESETS,
    initial_step="0",
    render_menus=render_menus,
    downloads={name: partial(create_download, name) for name in FILE_NAMES},
)

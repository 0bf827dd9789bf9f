"""An editor on the left, and on the right the graph of its model or episodes."""

from functools import cache

from sim.lessons.shared.episodes.editor import format_episodes_name
from sim.lessons.your_model.controls import render_template_select
from sim.lessons.your_model.downloads import create_csv_file, create_episodes_file, create_json_file
from sim.lessons.your_model.parameters import Parameters, parse_parameters
from sim.lessons.your_model.presets import PRESETS
from sim.lessons.your_model.views import episodes, model_file, states, transitions
from sim.rendering.controls import render_tabs
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson, get_view_labels
from sim.runtime.query import DocumentKind

VIEWS = (transitions.VIEW, states.VIEW, model_file.VIEW, episodes.VIEW)


@cache
def render_menus(view_key: str) -> Content:
    return render_tabs("view", view_key, get_view_labels(VIEWS), page=1), render_template_select()


def get_document_name(parameters: Parameters, kind: DocumentKind) -> str:
    if kind == "models":
        return parameters.document_name
    return format_episodes_name(parameters.typed_text, parameters.model, parameters.layout)


LESSON = Lesson(
    parse_parameters,
    views=VIEWS,
    idea=(
        "A model is a list of transitions, and a state with no way out is terminal. "
        "Everything you type is saved in this browser, and in this page’s link."
    ),
    presets=PRESETS,
    render_menus=lambda parameters: render_menus(parameters.view_key),
    get_document_name=get_document_name,
    downloads={"csv": create_csv_file, "json": create_json_file, "episodes": create_episodes_file},
)

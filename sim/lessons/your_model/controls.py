"""The controls and the library bar that the tabs share."""

from functools import cache

from markupsafe import Markup

from sim.common.cache import memoize
from sim.formats import built_in_models
from sim.lessons.shared.library import render_history_buttons, render_library_bar
from sim.lessons.your_model.draft import Draft
from sim.lessons.your_model.parameters import Parameters
from sim.lessons.your_model.presets import PACKED_BLANK_MODEL
from sim.lessons.your_model.validation import is_terminal_state
from sim.rendering.controls import (
    create_click_attributes,
    render_action_button,
    render_button,
    render_control_group,
    render_download_button,
    render_field,
    render_gamma_slider,
    render_menu,
    render_text_input,
    render_upload_button,
)
from sim.rendering.markup import Content, render_element

UNDO_KEYS = "model draft text typed layout"
MAX_LISTED_STATES = 100
LESSON_BY_MODEL_KIND = {"chain": "markov_chain", "mrp": "bellman", "mdp": "mdp"}
_NEW_MODEL_CHANGES = {"draft": "", "text": "", "state": "", "page": "1", "tip": "", "close.models": "1"}


def render_model_controls(parameters: Parameters) -> Content:
    draft, lesson_path = parameters.draft, LESSON_BY_MODEL_KIND[parameters.model.kind]
    return (
        render_use_button(lesson_path, "model", is_disabled=parameters.is_model_stale),
        _render_file_buttons(),
        render_undo_buttons(),
        render_field(
            "Title", render_text_input("title.model", draft.title, "Title", size=17, data_live=True)
        ),
        render_field("Start", _render_start_input(draft)),
        render_gamma_slider(parameters.gamma),
    )


@cache
def render_undo_buttons() -> Markup:
    return render_history_buttons(UNDO_KEYS)


@cache
def render_use_button(lesson_path: str, shared_keys: str, *, is_disabled: bool, **changes: str) -> Markup:
    """It opens `lesson_path`, and passes the space-separated `shared_keys` and `changes` to every lesson."""
    return render_action_button(
        "Use in the lessons",
        "useInLessons",
        class_="call-to-action",
        disabled=is_disabled,
        data_shared_keys=shared_keys,
        data_extra_parameters=create_click_attributes(**changes)["data_set"],
        data_href=lesson_path,
    )


@cache
def render_template_select() -> Markup:
    """The menu that starts a new model from the blank one or a built-in."""
    titles = {PACKED_BLANK_MODEL: "Blank", **built_in_models()}
    options = (
        render_element("option", "Start from…", selected=True, disabled=True),
        [render_element("option", title, value=value) for value, title in titles.items()],
    )
    attributes = create_click_attributes(**_NEW_MODEL_CHANGES)
    return render_element("select", options, aria_label="Start from", data_setting="model", **attributes)


@cache
def render_model_library() -> Markup:
    attributes = create_click_attributes(model=PACKED_BLANK_MODEL, view="transitions", **_NEW_MODEL_CHANGES)
    new_button = render_button("New model", **attributes)
    duplicate_button = render_button("Duplicate", **create_click_attributes(**{"duplicate.model": 1}))
    return render_library_bar("models", new_button, duplicate_button, page=1, state="", tip="")


@cache
def _render_file_buttons() -> Markup:
    download_menu = render_menu(
        "Download",
        render_download_button("JSON, which keeps everything", "json"),
        render_download_button("CSV, for a spreadsheet", "csv"),
    )
    return render_control_group(render_upload_button("Upload", "file.model", "Upload a model"), download_menu)


@memoize
def _render_start_input(draft: Draft) -> Markup:
    """A select, or a text input above `MAX_LISTED_STATES` states."""
    has_multiple_starts = len(draft.start_probabilities) > 1
    start_state = "" if has_multiple_starts else next(iter(draft.start_probabilities), "")
    if len(draft.states) > MAX_LISTED_STATES:
        placeholder = "several" if has_multiple_starts else "any state"
        return render_text_input("start.state", start_state, "Start state", size=9, placeholder=placeholder)
    labels = {"": "Any state"} | {
        name: name for name in draft.states if name == start_state or not is_terminal_state(draft, name)
    }
    options = [
        render_element("option", label, value=name, selected=name == start_state and not has_multiple_starts)
        for name, label in labels.items()
    ]
    if has_multiple_starts or start_state not in labels:
        label = "Several" if has_multiple_starts else start_state
        options.append(render_element("option", label, selected=True, disabled=True))
    return render_element("select", options, aria_label="Start state", data_setting="start.state")

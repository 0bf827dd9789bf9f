"""Buttons, sliders and menus. Their `data-` attributes tell the player which link parameters to change.

In this module `key` is the key of a link parameter, and `changes` are further parameters that a control sets.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.cache import memoize
from sim.common.cache.text import TextCache
from sim.mdp import Model
from sim.mdp.sampling import NONTERMINATING_HORIZON
from sim.mdp.truncation import classify_termination, explain_truncation
from sim.rendering.cards import render_note
from sim.rendering.markup import AttributeValue, Content, annotate_html, render_element
from sim.rendering.numbers import format_compact, format_fixed, format_link_number

PLAYBACK_SPEEDS = {"0.5": "½×", "1": "1×", "2": "2×", "4": "4×", "16": "16×"}
STEP_LIMIT_LABELS = {
    "always": "Cut off after (0: never)",
    "sometimes": "Cut off after (0: if it cannot end)",
    "never": f"Cut off after (0: {NONTERMINATING_HORIZON} steps)",
}
_CHANGES_JSON = TextCache[tuple[tuple[str, str], ...]](lambda items: json.dumps(dict(items)))


@dataclass(frozen=True, slots=True)
class Slider:
    """The annotation of each rendered slider."""

    key: str
    symbol: str
    low: float
    high: float
    value: float


def create_click_attributes(**changes: str | float) -> dict[str, AttributeValue]:
    """Attributes that make a click on any element set these parameters, `step` and `beat` included."""
    return {"data_set": _CHANGES_JSON[tuple([(key, str(value)) for key, value in changes.items()])]}


def create_state_picker_attributes(key: str, **changes: str | float) -> dict[str, AttributeValue]:
    """Attributes that make a click on a heat map set `key` to the state under the pointer."""
    return {"data_pick": key} | create_click_attributes(**changes)


def render_button(label: Content, **attributes: AttributeValue) -> Markup:
    return render_element("button", label, type="button", **attributes)


def render_action_button(
    label: str, action: str, accessible_name: str | None = None, **attributes: AttributeValue
) -> Markup:
    """A button for an `action` that the player implements."""
    attributes = {"title": accessible_name} | attributes
    return render_button(label, data_action=action, aria_label=accessible_name, **attributes)


def render_sample_button(**changes: str) -> Markup:
    """The button that adds an episode and plays it from the named step "latest"."""
    return render_button(
        "Sample episode",
        class_="primary",
        **create_click_attributes(step="latest", **changes),
        data_add='{"episodes": 1}',
        data_action="startPlayback",
    )


def render_sampling_fields(
    model: Model,
    action_probabilities: FloatArray,
    start_probabilities: FloatArray,
    *,
    seed: int,
    episode_count: int,
    step_limit: int,
) -> Content:
    """The fields `seed`, `episodes` and `cut` of an Options menu. A `step_limit` of 0 means the default."""
    step_limit_label = STEP_LIMIT_LABELS[
        classify_termination(model, action_probabilities, start_probabilities)
    ]
    explanation = explain_truncation(model, action_probabilities, start_probabilities, step_limit or None)

    def render_integer_field(key: str, value: int, name: str, label: str | None = None) -> Markup:
        return render_field(label or name, render_text_input(key, str(value), name, size=8))

    return (
        render_integer_field("seed", seed, "Seed"),
        render_integer_field("episodes", episode_count, "Number of episodes"),
        render_integer_field("cut", step_limit, "Cut off after", step_limit_label),
        render_note(explanation) if explanation else None,
    )


@cache
def render_sampling_buttons() -> Markup:
    """The buttons that change `episodes` and `seed`."""
    go_to_end = create_click_attributes(step="end")
    add_buttons = [
        render_button(
            f"+{count}",
            title=f"Add {count} episodes at once",
            data_add=f'{{"episodes": {count}}}',
            **go_to_end,
        )
        for count in (10, 100)
    ]
    reset_button = render_button(
        "↺",
        aria_label="Reset",
        title="Reset: forget every episode",
        **create_click_attributes(episodes=0, step=0),
    )
    seed_button = render_button(
        "New seed", title="Draw different episodes", data_add='{"seed": 1}', **go_to_end
    )
    return render_control_group(render_sample_button(), add_buttons, reset_button, seed_button)


@cache
def render_playback_controls() -> Markup:
    return render_control_group(
        render_action_button("‹ Back", "stepBack", "Step back"),
        render_action_button("Play", "togglePlayback"),
        render_action_button("Step ›", "stepForward", "Step forward"),
        render_element(
            "select",
            _render_options(PLAYBACK_SPEEDS, "1"),
            aria_label="Speed",
            title="Speed",
            data_speed=True,
        ),
    )


def render_control_group(*children: Content) -> Markup:
    return render_element("div", children, class_="group")


@memoize
def render_slider(
    key: str,
    value: float,
    symbol: str,
    accessible_name: str,
    low: float = 0,
    high: float = 1,
    increment: float = 0.01,
    readout: str | None = None,
) -> Markup:
    """A live slider. Its `readout` is part of the frame, so it always agrees with the other numbers."""
    is_on_tick = abs(value / increment - round(value / increment)) < 1e-9
    if readout is None:
        if increment >= 1:
            readout = format_compact(value)
        else:
            readout = format_fixed(value) if is_on_tick else format_link_number(value)
    range_input = render_element(
        "input",
        type="range",
        aria_label=f"{accessible_name} {symbol}",
        data_setting=key,
        data_tick_interval=increment,
        min=low,
        max=high,
        step=increment if is_on_tick else "any",  # a link may hold a value between two ticks
        value=format_link_number(value),
    )
    parts = render_element("b", symbol), range_input, render_element("span", readout)
    html = render_element("label", parts, class_="slider", title=accessible_name)
    return annotate_html(html, [Slider(key, symbol, low, high, value)])


def render_gamma_slider(gamma: float) -> Markup:
    return render_slider("gamma", gamma, "γ", "Discount")


def render_alpha_slider(alpha: float) -> Markup:
    return render_slider("alpha", alpha, "α", "Step size")


def render_tabs(key: str, value: str, options: Mapping[str, str], **changes: str | float) -> Markup:
    """One button for each of `options`, which maps values to labels."""
    buttons = [
        render_button(
            label,
            aria_pressed=str(option == value).lower(),
            **create_click_attributes(**{key: option}, **changes),
        )
        for option, label in options.items()
    ]
    return render_element("div", buttons, class_="tabs")


def render_select(
    key: str,
    value: str,
    options: Mapping[str, str],
    accessible_name: str,
    extra_options: Markup | None = None,
    /,
    **changes: str | float,
) -> Markup:
    """A drop-down list of `options`, which maps values to labels, followed by `extra_options`."""
    return _render_select(
        key, value, tuple(options.items()), accessible_name, extra_options, tuple(changes.items())
    )


@memoize
def _render_select(
    key: str,
    value: str,
    options: tuple[tuple[str, str], ...],
    accessible_name: str,
    extra_options: Markup | None,
    changes: tuple[tuple[str, str | float], ...],
) -> Markup:
    return render_element(
        "select",
        _render_options(dict(options), value),
        extra_options,
        aria_label=accessible_name,
        title=accessible_name,
        data_setting=key,
        **(create_click_attributes(**dict(changes)) if changes else {}),
    )


def _render_options(options: Mapping[str, str], selected_value: str) -> list[Markup]:
    return [
        render_element("option", label, value=value, selected=value == selected_value)
        for value, label in options.items()
    ]


def render_text_input(key: str, value: str, accessible_name: str, **attributes: AttributeValue) -> Markup:
    """A line of text, submitted on Enter or on blur, or at each keystroke with `data_live`."""
    return render_element(
        "input", type="text", aria_label=accessible_name, data_setting=key, value=value, **attributes
    )


def render_text_area(key: str, value: str, accessible_name: str, **attributes: AttributeValue) -> Markup:
    """Several lines of text. Replacing all of it submits the key in `data_replace`, if there is one."""
    text = "\n" + value.replace("\r\n", "\n")  # HTML parsers drop the first line break
    text_area = render_element(
        "textarea", text, aria_label=accessible_name, data_setting=key, spellcheck="false", **attributes
    )
    return Markup(str(text_area).replace("\n", "&#10;"))  # keep it on one line of the frame


def render_field(label: str, control: Content, has_buttons: bool = False) -> Markup:
    """A labeled control. With `has_buttons` it is not a <label>, whose click would press the first button."""
    return render_element(
        "div" if has_buttons else "label", render_element("span", label), control, class_="field"
    )


def render_menu(label: str, *children: Content) -> Markup:
    return render_element(
        "details",
        render_element("summary", label),
        render_element("div", children),
        class_="menu",
        name="menu",
    )


def render_download_button(label: str, kind: str) -> Markup:
    """A button that saves the lesson's download of this `kind`."""
    return render_action_button(label, "downloadFile", data_kind=kind)


def render_upload_button(label: str, key: str, accessible_name: str) -> Markup:
    """A button that submits a file as the edit `key`, such as "file.model"."""
    file_input = render_element("input", type="file", aria_label=accessible_name, data_setting=key)
    return render_element("label", label, file_input, class_="button")

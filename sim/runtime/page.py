"""The layout around a lesson's body: the heading, the controls, the timeline and the footer."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache, cached_property

from markupsafe import Markup

from sim.common.cache import memoize
from sim.common.errors import InputError
from sim.rendering.markup import Content, join_lines, render_element
from sim.runtime.catalog import CATALOG, load_lesson
from sim.runtime.lesson import Cursor, Preset
from sim.runtime.links import format_link
from sim.runtime.navigation import render_navigation
from sim.runtime.scene import Scene

DRAGGED_KEYS = ("gamma", "alpha")  # no menu shows them, so the frames of a drag share one heading


@dataclass(frozen=True)
class _HeadingInput:
    path: str
    link_items: tuple[tuple[str, str], ...]  # without `DRAGGED_KEYS`
    parameters: Hashable = field(compare=False)


class PageLayout:
    """The parts that do not depend on the cursor are rendered once for a scene."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.path = scene, scene.path

    def render_page(self, cursor: Cursor) -> Markup:
        body = render_element("div", join_lines(self.scene.render_body(cursor)), class_="body")
        if not self.path:
            return self._render_main(body)
        timeline = _render_timeline(cursor.step, self.scene.timeline.last_step)
        content = join_lines(self._heading, self._controls, timeline, body, self._footer)
        return self._render_main(content, f"lesson-{self.path}")

    def render_error_page(self, error: InputError) -> Markup:
        """For a result that cannot be computed. The controls stay, so that the user can change the cause."""
        message = render_element("p", str(error), role="alert")
        restart = render_element("a", "Start this lesson afresh", href=f"{self.path}?v=1", class_="button")
        card = render_element("div", message, restart, class_="card render-error", data_card=True)
        try:
            header = [self._heading, self._controls, _render_timeline(0, 0)]
        except InputError:
            header = [_render_heading(self.path, None)]
        return self._render_main(join_lines(header, render_element("div", card, class_="body"), self._footer))

    def _render_main(self, content: Markup, css_class: str | None = None) -> Markup:
        return join_lines(render_navigation(self.path), render_element("main", content, class_=css_class))

    @cached_property
    def _heading(self) -> Markup:
        link_items = tuple([item for item in self.scene.link.items() if item[0] not in DRAGGED_KEYS])
        return _render_lesson_heading(_HeadingInput(self.path, link_items, self.scene.parameters))

    @cached_property
    def _controls(self) -> Markup:
        lesson, view, parameters = self.scene.lesson, self.scene.view, self.scene.parameters
        controls = join_lines(lesson.render_controls(parameters), view.render_controls(parameters))
        return render_element("div", controls, class_="controls")

    @cached_property
    def _footer(self) -> Markup:
        numbers = [str(index + 1) for index in range(len(self.scene.lesson.presets))]
        number = self.scene.preset_number
        return _render_footer(self.path, int(number) if number in numbers else None)


def format_preset_link(path: str, preset: Preset, number: int) -> str:
    return format_link(path, {**preset.query, "tip": number})


@memoize
def _render_lesson_heading(heading: _HeadingInput) -> Markup:
    return _render_heading(heading.path, load_lesson(heading.path).render_menus(heading.parameters))


def _render_heading(path: str, menus: Content) -> Markup:
    return render_element(
        "div",
        render_element("h1", CATALOG[path].title),
        render_element("p", CATALOG[path].summary),
        render_element("div", join_lines(menus), class_="menus"),
        class_="heading",
    )


def _render_timeline(step: int, last_step: int) -> Markup:
    return Markup(
        '<input type="range" class="timeline" aria-label="Timeline" data-setting="step" min="0"'
        f' max="{last_step}"{"" if last_step else " disabled"} value="{step}">'
    )


@cache
def _render_footer(path: str, preset_number: int | None) -> Markup:
    lesson = load_lesson(path)
    links = [
        render_element(
            "a",
            preset.label,
            href=format_preset_link(path, preset, number),
            class_="button",
            aria_current=number == preset_number and "true",
        )
        for number, preset in enumerate(lesson.presets, 1)
    ]
    explanation = lesson.presets[preset_number - 1].note if preset_number else lesson.idea
    return render_element(
        "footer",
        render_element("p", explanation, class_="explanation"),
        render_element("div", render_element("span", "Try this"), links, class_="presets") if links else None,
    )

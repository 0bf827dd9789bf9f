"""A page object for tests that need no browser. It renders frames and emulates the player's controls."""

import base64
import json
from collections.abc import Mapping
from functools import cached_property
from typing import Self

from lxml import etree

from sim.runtime.links import format_link, parse_link
from tests.support import frames
from tests.support.dom import Element, NamePattern, parse_html


class FramePage(Element):
    """One frame, queried as an `Element`. It is immutable: each action returns the resulting page."""

    def __init__(
        self, lesson: str, query: Mapping[str, object] | None = None, /, **parameters: object
    ) -> None:
        self.lesson = lesson
        self.frame = frames.render_frame(lesson, frames.stringify_values({**(query or {}), **parameters}))
        self.query, self.diagnostics = self.frame.query, self.frame.diagnostics
        self.markup = str(self.frame.markup)

    @classmethod
    def from_link(cls, link: str) -> Self:
        return cls(*parse_link(link))

    @classmethod
    def from_preset(cls, lesson: str, label: str, /, **overrides: object) -> Self:
        return cls(lesson, frames.list_presets(lesson)[label], **overrides)

    def __repr__(self) -> str:
        return f"FramePage({self.link[:200]!r})"

    @cached_property
    def node(self) -> etree._Element:
        return parse_html(self.markup).node

    @property
    def link(self) -> str:
        return format_link(self.lesson, self.query)

    @property
    def step(self) -> int:
        return int(self.query.get("step", 0))

    @property
    def alerts(self) -> list[str]:
        """The alerts in the markup, such as the error that replaces a body which cannot be rendered."""
        return [element.text for element in self.find_by_role("alert")]

    @property
    def messages(self) -> list[str]:
        """Every error that a user would read: the diagnostics, then the alerts."""
        return [*self.diagnostics, *self.alerts]

    @property
    def diagnostic_codes(self) -> list[str]:
        return [diagnostic.code for diagnostic in self.diagnostics]

    @property
    def library_actions(self) -> dict[str, list[str]]:
        """{document kind: what the browser must do to its saved documents}"""
        return {kind: list(update["actions"]) for kind, update in self.frame.library_updates.items()}

    def update(self, changes: Mapping[str, object] | None = None, /, **parameters: object) -> Self:
        """Change link parameters, or send dotted edits such as `{"pi.3": 0.5}`. It keeps the cursor."""
        return type(self)(self.lesson, {**self.query, **(changes or {}), **parameters})

    def reload(self) -> Self:
        return self.update()

    def finish_time_slices(self) -> Self:
        """Request further time slices until the frame is final."""
        page = self
        while page.frame.next_time_slice:
            page = page.update(time_slice=page.frame.next_time_slice)
        return page

    def seek(self, step: int | str, substep: int = 0) -> Self:
        return self.update(step=step, beat=substep)

    def step_forward(self) -> Self:
        return self.seek(self.step + 1)

    def step_back(self) -> Self:
        return self.seek(max(self.step - 1, 0))

    def click(self, target: NamePattern | Element) -> Self:
        """Click an element, or the button or link with this accessible name. Playback does not start."""
        if not isinstance(target, Element):
            target = self.get_by_role("button" if self.find_by_role("button", target) else "link", target)
        control = target.find_ancestor("[data-set], [data-add], [data-action], a[href]")
        if control is None or control.is_disabled:
            raise ValueError(f"{target} is not an enabled control.")
        if control.tag == "a":
            return self.from_link(control["href"])
        increments = json.loads(control.attributes.get("data-add", "{}"))
        sums = {key: int(self.query.get(key, 0)) + increment for key, increment in increments.items()}
        if changes := control.query_changes | sums:
            return self._apply_control_changes(changes)
        match control.name:
            case "Step forward":
                return self.step_forward()
            case "Step back":
                return self.step_back()
        raise ValueError(f"The action {control['data-action']!r} needs a browser.")

    def set_control(self, target: NamePattern | Element, value: object) -> Self:
        """Set a slider, menu, checkbox or text box, given as an element or by its label."""
        control = target if isinstance(target, Element) else self._get_control(target)
        text = str(int(value) if isinstance(value, bool) else value)
        if control.tag == "select" and text not in [option["value"] for option in control.select("[value]")]:
            raise ValueError(f"{control} has no option with the value {text!r}.")
        return self._apply_control_changes(control.query_changes | {control["data-setting"]: text})

    def upload(self, label: NamePattern, content: str | bytes, file_name: str = "") -> Self:
        encoded = base64.b64encode(content.encode() if isinstance(content, str) else content).decode()
        return self.set_control(label, f"{encoded}:{file_name}")

    def download(self, kind: str) -> str:
        """The file of the download button with this `data-kind`, such as "export.csv"."""
        return frames.download_file(self.lesson, self.query, kind)

    def _get_control(self, label: NamePattern) -> Element:
        controls = [element for element in self.find_by_label(label) if "data-setting" in element.attributes]
        if len(controls) != 1:
            raise LookupError(f"Expected one control with the label {label!r}, got {controls}")
        return controls[0]

    def _apply_control_changes(self, changes: Mapping[str, object]) -> Self:
        """As in the player, a cursor at the last step stays at the end of the new timeline."""
        if "step" in changes:
            return self.update({"beat": 0, **changes})
        return self.update({"step": "end", **changes} if self.step == self.frame.last_step else changes)

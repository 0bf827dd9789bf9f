"""One HTML file that plays a scene with no server and no network: the player, and recorded frames."""

import json

from markupsafe import Markup

from sim.export.bundle import build_font_faces, build_import_map
from sim.export.recording import STEPS_PER_BLOCK
from sim.export.slider_grid import SliderGrid
from sim.export.snapshot import Snapshot
from sim.rendering.markup import join_lines, join_markup, render_element
from sim.rendering.player_assets import read_player_styles
from sim.runtime import navigation

MAX_FILE_BYTES = 10_000_000
_RESERVED_BYTES = 20_000  # for the navigation bar and the lists of ticks
# A file has no sampler and no tours.
_SHORTCUTS = {key: effect for key, effect in navigation.KEYBOARD_SHORTCUTS.items() if key != "S"} | {
    "→ or PageDown": "Step forward"
}
# By whether there are steps, and the number of sliders.
_NOTICES = {
    (False, 0): "A saved copy. Its settings are frozen.",
    (False, 1): "A saved copy. You can change {0}; the other settings are frozen.",
    (False, 2): "A saved copy. You can change {0} and {1}; the other settings are frozen.",
    (True, 0): "A saved copy. You can change the steps; the other settings are frozen.",
    (True, 1): "A saved copy. You can change the steps and {0}; the other settings are frozen.",
    (True, 2): "A saved copy. You can change the steps, {0} and {1}; the other settings are frozen.",
}


def render_html_file(snapshot: Snapshot) -> str:
    head = join_lines(
        Markup('<!doctype html>\n<html lang="en">\n<meta charset="utf-8">'),
        Markup('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        render_element("title", f"{snapshot.title} · Bellman Lab"),
        render_element("style", Markup(f"{build_font_faces()}\n{read_player_styles()}")),
        _render_json_script(build_import_map("standalone/main.js"), type="importmap"),
        render_element("script", Markup('import "player/standalone/main.js";'), type="module"),
        Markup("<body>"),
        render_element("noscript", "This page needs JavaScript.", style="display: block !important"),
    )
    grid = SliderGrid(snapshot, MAX_FILE_BYTES - len(head.encode()) - _RESERVED_BYTES)
    keys = [slider.key for slider in grid.sliders]
    cursor_query = {"step": str(snapshot.cursor.step), "beat": str(snapshot.cursor.substep)}
    archive = {
        "lesson": snapshot.path,
        "initialQuery": {key: snapshot.query[key] for key in keys} | cursor_query,
        "sliderTicks": {key: sorted(ticks, key=float) for key, ticks in zip(keys, grid.ticks, strict=True)},
        "stepsPerBlock": STEPS_PER_BLOCK,
        "recordings": {" ".join(position): x.to_json() for position, x in grid.recordings.items()},
    }
    body = join_lines(
        render_element("template", _render_navigation(grid), id="navigation"),
        _render_json_script(archive, type="application/json", id="archive"),
    )
    return str(join_markup(head, body, Markup("</body>\n</html>\n")).lstrip())


def _render_navigation(grid: SliderGrid) -> Markup:
    """It replaces the navigation bar and the list of shortcuts in the recorded frames."""
    has_steps = any(recording.last_step for recording in grid.recordings.values())
    notice = _NOTICES[has_steps, len(grid.sliders)].format(*(slider.symbol for slider in grid.sliders))
    tools = (
        navigation.PRESENT_BUTTON,
        navigation.render_export_menu(has_downloads=False),
        navigation.THEME_BUTTON,
        navigation.SHORTCUTS_BUTTON,
    )
    bar = render_element(
        "nav",
        render_element("b", "Bellman Lab"),
        render_element("p", notice),
        render_element("div", tools, class_="tools"),
        aria_label="Tools",
        class_="standalone-nav",
    )
    return join_markup(bar, navigation.render_shortcuts_dialog(_SHORTCUTS))


def _render_json_script(value: object, **attributes: str) -> Markup:
    return render_element("script", Markup(json.dumps(value).replace("<", "\\u003c")), **attributes)

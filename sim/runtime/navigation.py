"""The navigation bar, with its tools and their dialogs."""

from collections.abc import Mapping
from functools import cache

from markupsafe import Markup

from sim.rendering.controls import render_action_button, render_download_button, render_menu
from sim.rendering.markup import join_lines, render_element
from sim.runtime.catalog import CATALOG, PLANNING_GROUP, PREDICTION_GROUP

KEYBOARD_SHORTCUTS = {
    "→ or PageDown": "Step forward; in a tour, on to the next scene",
    "← or PageUp": "Step back",
    "↓ and ↑": "Move through the explanation of one step",
    "Space": "Play or pause",
    "Home and End": "Go to the first or the last step",
    "S": "Sample an episode",
    "P": "Present: fill the screen. Esc leaves",
    "H": "Hide or reveal the answers; so does a clicker’s blank button",
    "D": "Switch between light and dark",
    "?": "List these keys",
}
PRESENT_BUTTON = render_action_button("Present", "togglePresentation", title="Fill the screen (P)")
THEME_BUTTON = render_action_button("◐", "toggleTheme", accessible_name="Switch between light and dark")
SHORTCUTS_BUTTON = render_action_button("?", "showShortcuts", accessible_name="List the keys")


@cache
def render_navigation(current_path: str) -> Markup:
    def render_link(path: str) -> Markup:
        is_current = path == current_path
        return render_element("a", CATALOG[path].title, href=path or "./", aria_current=is_current and "page")

    def render_links(group: str) -> list[Markup]:
        return [render_link(path) for path, entry in CATALOG.items() if path and entry.group == group]

    has_export = current_path not in ("", "tours", "practice")
    tools = (
        PRESENT_BUTTON,
        render_action_button("Copy link", "copyLink"),
        render_action_button("Add to tour", "addToTour", hidden=current_path in ("", "tours")),
        render_export_menu(has_downloads=bool(CATALOG[current_path].group)) if has_export else None,
        THEME_BUTTON,
        SHORTCUTS_BUTTON,
    )
    bar = render_element(
        "nav",
        render_link(""),
        [render_menu(group, render_links(group)) for group in (PLANNING_GROUP, PREDICTION_GROUP)],
        render_links(""),
        render_element("div", tools, class_="tools"),
        aria_label="Lessons",
    )
    return join_lines(bar, render_shortcuts_dialog(KEYBOARD_SHORTCUTS), _render_share_dialog())


def render_export_menu(has_downloads: bool) -> Markup:
    """The browser makes the images. The downloads come from Python."""
    image_buttons = [
        render_action_button(label, "exportImage", data_kind=kind)
        for kind, label in (("svg", "Picture as SVG"), ("png", "Picture as PNG"))
    ]
    if not has_downloads:
        return render_menu("Export", image_buttons)
    return render_menu(
        "Export",
        render_download_button("Download as HTML", "export.html"),
        image_buttons,
        render_download_button("Numbers as CSV", "export.csv"),
        render_download_button("Worked steps as LaTeX", "export.tex"),
    )


def render_shortcuts_dialog(shortcuts: Mapping[str, str]) -> Markup:
    entries = [(render_element("dt", key), render_element("dd", effect)) for key, effect in shortcuts.items()]
    return render_element(
        "dialog",
        render_element("h2", "Keys"),
        render_element("dl", entries),
        render_element("form", render_element("button", "Close"), method="dialog"),
        aria_label="Keys",
        class_="shortcuts",
    )


def _render_share_dialog() -> Markup:
    warning = "This link is too long for most mail and slides. Send the scene as a file, to load under Tours."
    buttons = render_action_button("Save as a file", "saveScene"), render_element("button", "Close")
    return render_element(
        "dialog",
        render_element("h2", "Link to this scene"),
        render_element("p", warning, class_="too-long"),
        render_element("textarea", readonly=True, rows=4, aria_label="Link"),
        render_element("form", buttons, method="dialog"),
        aria_label="Link to this scene",
        class_="share-dialog",
    )

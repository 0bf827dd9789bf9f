"""The Explore dialog."""

import io
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

import sim
from tests.support.chromium import PHONE_VIEWPORT
from tests.support.frames import LESSON_PATHS, download_file, pack_model
from tests.support.views import list_views

NAMES = ["<b>x</b>", "$a_b$", "a&amp;b %{y}"]
MODEL = sim.Model.from_rows(
    [
        (NAMES[0], None, NAMES[1], 0.7, 2),
        (NAMES[0], None, NAMES[0], 0.3, 2),
        (NAMES[1], None, NAMES[2], 1, -3),
        (NAMES[2], None, "End", 1, 1 / 3),
    ],
    start=NAMES[0],
)
LINK = f"mc_vs_td?model={quote(pack_model(MODEL))}&gamma=0.9&alpha=0.5&episodes=3&step=end"

# The cards in which the Explore button intersects a text or a control.
FIND_COVERED_SCRIPT = """(buttons) => buttons.filter((button) => {
  const a = button.getBoundingClientRect();
  const elements = [...button.parentElement.querySelectorAll("h2, span, p, text, select, input, td, th")];
  return elements.filter((element) => element.matches("header > *, :not(header *)")).some((element) => {
    const b = element.getBoundingClientRect();
    return Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
      && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  });
}).map((button) => button.parentElement.querySelector("h2").textContent)"""


def open_dialog(app, panel="td"):
    app.get_panel(panel).get_by_role("button", name="Explore").click()
    expect(app.get_button("Download SVG")).to_be_enabled()
    return app.page.get_by_role("dialog", name="Explore")


def get_state_marker(dialog, state_index):
    return dialog.locator(".scatterlayer .trace:has(.textpoint):has(.point) .point").nth(state_index)


def move_pointer_to(app, locator):
    """Plotly's overlay receives the pointer, so `Locator.hover` would refuse."""
    box = locator.bounding_box()
    app.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)


def test_plotly_is_requested_once_and_only_by_explore(app):
    urls = []
    app.page.on("request", lambda request: "plotly" in request.url.lower() and urls.append(request.url))
    app.open(LINK).click("Step back").navigate("bellman").navigate(LINK)
    assert urls == []
    for _ in range(2):
        open_dialog(app).get_by_role("button", name="Close").click()
    assert urls == [f"{app.base_url}lab/plotly.js"]


def test_dialog_is_modal_and_returns_the_focus(app):
    app.open(LINK)
    query, button = app.get_query(), app.get_panel("td").get_by_role("button", name="Explore")
    for close in (lambda: app.page.keyboard.press("Escape"), app.get_button("Close").click):
        dialog = open_dialog(app)
        assert dialog.bounding_box() == {"x": 0, "y": 0, **app.page.viewport_size}
        for key in ("ArrowLeft", "s", "h"):  # the page's shortcuts
            app.page.keyboard.press(key)
        close()
        expect(dialog).to_have_count(0)
        expect(button).to_be_focused()
        assert app.get_query() == query


def test_tooltips_show_exact_values_and_names_as_text(app):
    dialog = open_dialog(app.open(LINK))
    expected = sim.evaluate(sim.sample(MODEL, 3), "td", 0.9, alpha=0.5).values
    for name in NAMES:
        move_pointer_to(app, get_state_marker(dialog, MODEL.get_state_index(name)))
        value = f"{expected[name]:.10g}".replace("-", "−")
        expect(dialog.locator(".hovertext")).to_contain_text(f"{name}V = {value}")


def test_keys_and_play_move_through_the_timeline(app):
    dialog = open_dialog(app.open(LINK))
    title = dialog.locator(".gtitle")
    final_title = title.text_content()
    assert "γ = 0.9 · α = 0.5 · episode 3 of 3" in final_title
    app.page.keyboard.press("Home")
    expect(title).to_contain_text("episode 1 of 3 · timeline step 0")
    expect(dialog.get_by_text("1.00")).to_have_count(0)
    app.page.keyboard.press("ArrowRight")
    expect(dialog.get_by_text("1.00")).to_have_count(1)  # α times the first reward
    app.page.keyboard.press("Space")
    expect(title).to_have_text(final_title)
    dialog.get_by_text("Play", exact=True).click(force=True)
    expect(title).to_contain_text("episode 1 of 3")
    dialog.get_by_text("Pause", exact=True).click(force=True)
    app.page.keyboard.press("Space")
    app.page.keyboard.press("Escape")  # during playback
    expect(dialog).to_have_count(0)


def test_legend_toggles_labels_and_zoom_scales_nodes(app):
    dialog = open_dialog(app.open(LINK))
    expect(dialog.get_by_text("R = +2")).to_be_visible()
    dialog.get_by_text("Rewards").click(force=True)
    expect(dialog.get_by_text("R = +2")).to_have_count(0)
    marker = get_state_marker(dialog, 1)
    width = marker.bounding_box()["width"]
    dialog.get_by_role("button", name="Zoom out").click()
    app.page.wait_for_function(
        "(width) => document.querySelector('dialog .scatterlayer .point').getBBox().width < 0.6 * width",
        arg=width,
    )


def test_downloads_have_the_title_and_no_controls(app):
    open_dialog(app.open(LINK))
    svg = ElementTree.fromstring(app.download("Download SVG"))
    text = "".join(text for element in svg.iterfind(".//{*}text") for text in element.itertext())
    assert "γ = 0.9 · α = 0.5 · episode 3 of 3" in text and "<b>x</b>" in text and "$a_b$" in text
    assert "Play" not in text
    assert "@font-face" in svg.find("{*}style").text
    image = Image.open(io.BytesIO(app.download("Download PNG")))
    assert image.width == 3 * app.page.viewport_size["width"]
    assert len(image.getcolors(2**24)) > 100


def test_dark_phone_gets_a_dark_figure_that_fits(create_app):
    app = create_app(viewport=PHONE_VIEWPORT, color_scheme="dark", is_mobile=True, has_touch=True).open(LINK)
    dialog = open_dialog(app)
    surface = dialog.evaluate("(dialog) => getComputedStyle(dialog).backgroundColor")
    expect(dialog.locator("svg.main-svg").first).to_have_css("background-color", surface)
    for locator in (app.get_button("Close"), dialog.locator(".gtitle"), dialog.locator(".legend")):
        expect(locator).to_be_in_viewport(ratio=0.99)


def test_hidden_answers_hide_the_buttons(app):
    app.open(LINK)
    expect(app.get_button("Explore")).to_have_count(4)
    expect(app.press("h").get_button("Explore")).to_have_count(0)
    expect(app.press("h").get_button("Explore")).to_have_count(4)


@pytest.mark.parametrize("route", ["plotly.js", "download"])
def test_failed_request_is_reported_and_can_be_retried(app, route):
    app.open(LINK).page.route(f"**/lab/{route}", lambda request: request.abort(), times=1)
    app.get_button("Explore").first.click()
    expect(app.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("server")
    app.click("Close")
    open_dialog(app)


def test_exports_have_no_button(app, create_app, tmp_path):
    app.open(LINK).page.get_by_text("Export", exact=True).click()
    assert b"Explore" not in app.download("Picture as SVG")
    path = tmp_path / "page.html"
    path.write_text(download_file("markov_chain", {}, "export.html"), encoding="utf-8")
    exported = create_app(offline=True).open(path.as_uri())
    expect(exported.page.locator("[data-panel] svg")).to_be_visible()
    expect(exported.page.get_by_text("Explore")).to_have_count(0)


@pytest.mark.parametrize(
    "viewport", [{"width": 1024, "height": 768}, PHONE_VIEWPORT], ids=["desktop", "phone"]
)
def test_button_covers_nothing_in_any_view(create_app, viewport):
    app, covered = create_app(viewport=viewport).open(), []
    for lesson in (*LESSON_PATHS, "your_model", "practice"):
        for query in list_views(lesson):
            link = f"{lesson}?{urlencode(query | {'step': 'end'})}"
            titles = app.navigate(link).get_button("Explore").evaluate_all(FIND_COVERED_SCRIPT)
            covered += [(link, title) for title in titles]
    assert covered == []

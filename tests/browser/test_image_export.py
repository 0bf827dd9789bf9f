"""Exported images, compared pixel by pixel with screenshots."""

from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest

from tests.support.app_page import AppPage
from tests.support.frames import LESSON_PATHS, pack_model
from tests.support.model_shapes import build_dense_model, lengthen_names
from tests.support.models import build_sparse_model
from tests.support.screenshots import decode_png, download_image, find_mismatch, rasterize_svg
from tests.support.views import list_views

LONG_NAME_MODEL = pack_model(lengthen_names(build_dense_model(3, 2)))
HEATMAP_MODEL = pack_model(build_sparse_model(300, "ab", 30))


@pytest.fixture(scope="module")
def desktop(server, browser):
    """Shared between tests, since loading the app takes longer than comparing an image."""
    app = AppPage(browser, server.url).open()
    yield app
    app.page.context.close()
    assert app.errors == []


@pytest.fixture(scope="module")
def compare_svg(browser, tmp_path_factory):
    """Exports the page as SVG, and returns a description of its mismatch with the screen, or None."""

    def compare_svg(app):
        svg = download_image(app, "svg")
        return find_mismatch(app.page, rasterize_svg(blank_page, svg), tmp_path_factory)

    with browser.new_page() as blank_page:
        yield compare_svg


@pytest.mark.parametrize("lesson", [*LESSON_PATHS, "your_model"])
def test_svg_of_every_view_matches_the_screen(desktop, compare_svg, lesson):
    # A link with no parameters would reopen the lesson in an earlier test's state.
    links = [f"{lesson}?{urlencode(view | {'v': 1})}" for view in list_views(lesson)]
    assert {link: compare_svg(desktop.navigate(link)) for link in links} == dict.fromkeys(links)


@pytest.mark.parametrize(
    "link",
    [
        f"mc_vs_td#model={HEATMAP_MODEL}",
        "optimality?model=gridworld_5x5",
        f"markov_chain#model={LONG_NAME_MODEL}",
        "returns?data=student_slides&gamma=0.5",
    ],
    ids=["heat map", "grid", "ellipses", "bars thinner than a pixel"],
)
def test_svg_of_other_inputs_matches_the_screen(desktop, compare_svg, link):
    assert compare_svg(desktop.navigate(link)) is None


def test_scrolled_table_keeps_its_header_and_clips_its_rows(desktop, compare_svg):
    table = desktop.navigate("your_model?model=gridworld_4x4").page.locator("div:has(> table)")
    assert table.evaluate("table => { table.scrollTop = 45; return table.scrollTop }") == 45
    assert compare_svg(desktop) is None


def test_dark_phone_with_hidden_answers_matches_the_screen(create_app, compare_svg):
    viewport = {"width": 390, "height": 2000}  # tall enough to contain every card
    phone = create_app(viewport=viewport, color_scheme="dark")
    assert compare_svg(phone.open(f"monte_carlo#model={LONG_NAME_MODEL}")) is None
    assert compare_svg(phone.navigate("returns").press("h")) is None


def test_png_matches_a_screen_of_its_resolution(create_app, tmp_path_factory):
    app = create_app(device_scale_factor=3).open("mc_vs_td")
    image = decode_png(download_image(app, "png")).reduce(3)
    assert find_mismatch(app.page, image, tmp_path_factory) is None


def test_episode_strip_is_a_group_of_editable_text(desktop):
    desktop.navigate("mc_vs_td?data=typed&typed=A,0,B,1")
    strip = ElementTree.fromstring(download_image(desktop, "svg")).find("{*}g/{*}g")
    texts = ["".join(text.itertext()) for text in strip.iterfind(".//{*}text")]
    assert {"Episode 1 of 1", "A", "B", "0 →", "1 →"} <= set(texts)


def test_comparison_detects_one_missing_line(desktop, browser, tmp_path_factory):
    root = ElementTree.fromstring(download_image(desktop.navigate("mc_vs_td?v=1"), "svg"))
    root.findall(".//{*}line")[0].set("stroke", "none")  # a grid line, the faintest mark
    with browser.new_page() as blank_page:
        image = rasterize_svg(blank_page, ElementTree.tostring(root))
    assert "pixels differ" in find_mismatch(desktop.page, image, tmp_path_factory)

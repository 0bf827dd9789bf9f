"""Exported HTML files, opened from disk while offline, and the Export menu's downloads."""

import json
import struct
from xml.etree import ElementTree

import pytest

from sim.export import slider_grid
from sim.runtime.packing import pack_text
from tests.support.dom import EQUATION_SELECTOR
from tests.support.frame_page import FramePage
from tests.support.frames import download_file
from tests.support.mc_vs_td_oracle import assert_panel_values

SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def open_export(create_app, tmp_path, monkeypatch):
    monkeypatch.setattr(slider_grid, "TIERS", [slider_grid.Tier([[50]], 10_000)])

    def open_export(lesson, **query):
        path = tmp_path / "demo.html"
        path.write_text(download_file(lesson, query, "export.html"), encoding="utf-8")
        return create_app(offline=True).open(path.as_uri())

    return open_export


def download_export(app, button_name):
    app.page.get_by_text("Export", exact=True).click()
    return app.download(button_name)


def list_rendered_texts(page):
    return page.locator(f"{EQUATION_SELECTOR}, svg text").all_text_contents()


def test_steps_and_both_sliders_work_in_any_combination(open_export):
    app = open_export("mc_vs_td", episodes="8", step="63", gamma="0.875", alpha="0.2")

    def assert_frame(step, gamma, alpha):
        for name, value in (("Timeline", step), ("γ", gamma), ("α", alpha)):
            assert float(app.get_slider(name).input_value()) == value
        assert_panel_values(app, 8, gamma, alpha, step)

    assert_frame(63, 0.875, 0.2)
    app.press("PageDown", 3)
    assert_frame(66, 0.875, 0.2)
    app.drag_slider("γ", 0.9, 0.1, 0.42, release=False)
    assert_frame(66, 0.5, 0.2)
    app.page.mouse.up()
    app.drag_slider("α", 0.2, 1).click("Step back")
    assert_frame(65, 0.5, 1)
    app.get_slider("γ").focus()
    for key, gamma in (("ArrowRight", 0.875), ("ArrowRight", 1), ("ArrowLeft", 0.875), ("Home", 0)):
        app.press(key)
        assert_frame(65, gamma, 1)
    for _ in range(40):  # key repeat
        app.page.keyboard.down("ArrowRight")
    app.page.keyboard.up("ArrowRight")
    app.wait_until_idle()
    assert_frame(65, 1, 1)
    app.drag_slider("Timeline", 0.5, 0).drag_slider("γ", 0, 1)
    assert_frame(0, 1, 1)
    app.click("Play").page.wait_for_function("() => document.querySelector('[data-setting=step]').value >= 2")
    app.click("Pause")
    assert_frame(int(app.get_slider("Timeline").input_value()), 1, 1)


def test_other_controls_are_frozen_and_presentation_shortcuts_work(open_export):
    app = open_export("mc_vs_td", episodes="1")
    assert "the other settings are frozen" in app.get_text("nav")
    assert app.page.locator("a[href], [data-add]").count() == 0
    assert app.get_field("Model").is_disabled()
    assert "G(C1) =" in app.get_text() and "G(Pass) =" not in app.get_text()
    assert "G(Pass) =" in app.press("ArrowDown").get_text()
    app.page.locator("main span[data-link][data-set]").first.click()
    assert app.wait_until_idle().get_slider("Timeline").input_value() == "1"
    assert not app.press("h").page.locator("[data-state]").first.is_visible()
    assert not app.press("p").page.locator("nav").is_visible()


def test_hints_keep_only_the_invitations_that_still_work(open_export):
    live_invitations = FramePage("returns", episodes="2").select_texts("[data-requires]")
    assert live_invitations == ["click a state to start there", "; click one"]
    app = open_export("returns", episodes="2")
    assert app.page.locator("[data-requires]").all_text_contents() == ["; click one"]


@pytest.mark.parametrize(
    ("lesson", "query"),
    [("bellman", {"view": "iteration", "gamma": "0.9"}), ("bias_variance", {"runs": "2000", "rate": "mean"})],
    ids=["a timeline that depends on γ", "a time-sliced experiment"],
)
def test_exported_page_matches_the_live_page(open_export, lesson, query):
    app = open_export(lesson, **query)
    for gamma in ("1", "0", "0.5"):
        app.get_slider("γ").fill(gamma)
        reference = app.page.context.new_page()
        reference.set_content(FramePage(lesson, query, gamma=gamma, step="end").finish_time_slices().markup)
        assert list_rendered_texts(app.wait_until_idle().page) == list_rendered_texts(reference) != []


def test_state_names_are_escaped(open_export):
    names = ["</script><script>alert(1)</script>", "<!--<img src=x>&𝔸"]
    rows = [[names[0], names[1], 1, 2], [names[1], "End", 1, 3]]
    model = "state,next_state,probability,reward\n" + "\n".join(",".join(map(str, row)) for row in rows)
    app = open_export("bellman", model=pack_text(model), gamma="1")
    assert app.get_state_values("values") == {names[0]: 5, names[1]: 3, "End": 0}
    assert app.drag_slider("γ", 1, 0.5).get_state_values("values")[names[0]] == 3.5
    assert app.page.locator("img").count() == 0
    svg = ElementTree.fromstring(download_export(app, "Picture as SVG"))
    assert names[0] in "".join(svg.itertext()) and not list(svg.iter(f"{SVG_NAMESPACE}script"))


def test_export_menu_downloads_every_kind_of_file(app):
    app.open("mc_vs_td?data=typed&typed=A,0,B,1&gamma=1&alpha=0.3")
    svg = ElementTree.fromstring(download_export(app, "Picture as SVG"))
    texts = ["".join(text.itertext()) for text in svg.iter(f"{SVG_NAMESPACE}text")]
    assert texts.count("0.30") >= 3 and any(line.startswith("Monte Carlo") for line in texts)
    serialized = json.dumps([(element.tag, element.attrib) for element in svg.iter()])
    assert "circle" in serialized and not any(
        token in serialized for token in ("foreignObject", "var(", "class", "%")
    )
    assert "@font-face" in svg.find(f"{SVG_NAMESPACE}style").text

    png = download_export(app, "Picture as PNG")
    assert struct.unpack(">II", png[16:24]) == (3 * int(svg.get("width")), 3 * int(svg.get("height")))
    assert "TD(0),2,1,B,,1,END,1,1,0.3,0,0.3" in download_export(app, "Numbers as CSV").decode()
    assert "0.30" in download_export(app, "Worked steps as LaTeX").decode()
    app.open("bellman")
    assert download_export(app, "Download as HTML").startswith(b"<!doctype html>")

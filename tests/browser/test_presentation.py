"""Presentation mode, playing tours, and sharing tours and links."""

import pytest

from sim import Model
from sim.runtime.links import format_link
from sim.runtime.tours import BUILT_IN_TOURS, load_built_in_tour
from tests.support.app_page import TOUR_CAPTION_SELECTOR
from tests.support.frame_page import FramePage
from tests.support.frames import pack_model
from tests.support.server import Server, build_app_command


def count_key_presses(scene):
    """The number of forward steps that leave a tour's scene."""
    page = FramePage.from_link(scene.link)
    return (page.frame.last_step if scene.until is None else scene.until) - page.step + 1


@pytest.mark.parametrize("name", BUILT_IN_TOURS)
def test_page_keys_play_a_tour_forward_and_backward(app, name):
    tour = load_built_in_tour(name)
    scenes = tour.scenes
    app.open().click(f"Take the tour: {tour.title}").press("p")
    for scene in scenes:
        assert app.get_text(TOUR_CAPTION_SELECTOR) == scene.caption
        assert (app.get_message("alert"), app.list_overflowing_elements()) == ("", []), scene.link
        app.press("PageDown", count_key_presses(scene))
    assert app.get_message() == "The end of the tour."
    app.press("PageUp", sum(map(count_key_presses, scenes[-3:])))
    assert app.get_text(TOUR_CAPTION_SELECTOR) == scenes[-4].caption
    assert app.reload().get_text(TOUR_CAPTION_SELECTOR) == scenes[-4].caption


def test_downloaded_tour_plays_in_another_profile(create_app):
    sender, recipient = create_app(), create_app()
    for link in ("mc_vs_td?gamma=0.25", "bellman?gamma=0"):
        sender.open(link).click("Add to tour").wait_for_text("Added to your tour")
    content = sender.open("tours").click("Move scene 2 up").download("Save")

    assert "0 scenes" in recipient.open("tours").get_text()
    recipient.upload("Load a tour", "tour.json", content).click("1. Bellman equation")
    assert recipient.get_query()["gamma"] == "0"
    assert recipient.press("PageDown").get_query()["gamma"] == "0.25"


def test_copied_link_shows_the_same_frame_on_another_server(create_app):
    transitions = [
        ("집", "go", "<b>x</b>", 1, 2),
        ("집", "stay", "집", 1, -1),
        ("<b>x</b>", "go", "end", 1, 5),
    ]
    model = pack_model(Model.from_rows(transitions, start="집"))
    sender = create_app(permissions=["clipboard-read", "clipboard-write"])
    sender.open(
        format_link("mc_vs_td", {"model": model, "policy": '{"집":{"go":0.2,"stay":0.8}}', "seed": 4})
    )
    sender.click("+10").press("PageUp", 3).click("Copy link").wait_for_text("Link copied")
    url = sender.page.evaluate("navigator.clipboard.readText()")
    with Server(build_app_command(worker_count=2)) as other_server:
        recipient = create_app().open(url.replace(sender.base_url, other_server.url))
        assert recipient.get_text() == sender.get_text()


def test_scene_too_long_for_a_link_is_offered_as_a_file(create_app):
    sender, recipient = create_app(), create_app()
    typed = "\n".join(f"A, {reward}, B, {reward % 7}" for reward in range(600))
    fragment = format_link("", {"typed": typed}).removeprefix("./?")
    content = sender.open(f"mc_vs_td?data=typed#{fragment}").click("Copy link").download("Save as a file")
    recipient.open("tours").upload("Load a tour", "scene.json", content)
    assert recipient.click("1. MC vs TD").get_state_values("td") == sender.get_state_values("td")
    assert recipient.reload().get_state_values("td") == sender.get_state_values("td")


def test_shortcuts_toggle_presentation_answers_and_help(app):
    value = app.open("mc_vs_td").get_panel("td").locator('[data-state="C1"]')
    assert not app.press("p").page.get_by_role("navigation").is_visible()
    app.press("h")
    assert not value.is_visible()
    app.press("h")
    assert value.is_visible()
    assert "PageDown" in app.press("?").page.get_by_role("dialog", name="Keys").inner_text()
    assert app.press("Escape", 2).page.get_by_role("navigation").is_visible()

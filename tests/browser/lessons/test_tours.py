"""Editing and playing a user's tours, across tabs, history navigation and a slow network."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.app_page import TOUR_CAPTION_SELECTOR

SCENES = [
    {"link": f"{lesson}?step=0", "caption": f"{lesson} {number}", "until": 0}
    for number, lesson in enumerate(["bellman", "mc_vs_td", "mc_vs_td", "batch"], 1)
]
CAPTIONS = [scene["caption"] for scene in SCENES]


def upload_tour(app, title, scenes):
    tour = {"format": "bellmanlab-tour", "version": 1, "title": title, "scenes": scenes}
    return app.upload("Load a tour", "tour.json", json.dumps(tour))


def list_captions(app):
    return app.page.get_by_label("Caption of scene").evaluate_all(
        "fields => fields.map(field => field.value)"
    )


def add_scene(app, link):
    app.open(link).click("Add to tour").wait_for_text("Added to your tour")


@pytest.fixture
def editor(app):
    return upload_tour(app.open("tours"), "Week 3", SCENES)


def test_edit_keeps_a_scene_that_another_tab_added(editor):
    other_tab = editor.open_tab()
    with editor.block_requests():
        editor.get_field("Caption of scene 1").fill("Edited")
        add_scene(other_tab, "mdp")
    editor.fill("Caption of scene 5", "Added")
    assert list_captions(other_tab.open("tours")) == ["Edited", *CAPTIONS[1:], "Added"]


def test_empty_editor_shows_the_first_scene_from_another_tab(app):
    add_scene(app.open("tours").open_tab(), "mdp")
    expect(app.page.get_by_label("Caption of scene")).to_have_count(1)


def test_edits_after_back_are_saved_on_the_current_version(editor):
    editor.click("Start the tour").click("Add to tour").wait_for_text("Added to your tour")
    editor.page.go_back()
    editor.fill("Caption of scene 5", "Added")
    assert list_captions(editor.open_tab("tours")) == [*CAPTIONS, "Added"]


def test_caption_pending_at_the_start_is_shown_and_saved(editor):
    with editor.block_requests():
        editor.get_field("Caption of scene 1").fill("Just typed")
        editor.get_button("Start the tour").click()
    assert editor.wait_until_idle().get_text(TOUR_CAPTION_SELECTOR) == "Just typed"
    assert list_captions(editor.open_tab("tours"))[0] == "Just typed"


def test_uploaded_file_overwrites_no_tour(editor):
    assert list_captions(upload_tour(editor, "Your tour", SCENES[:1])) == [*CAPTIONS, CAPTIONS[0]]
    assert list_captions(upload_tour(editor, "Week 4", SCENES[2:])) == CAPTIONS[2:]
    assert list_captions(editor.reload().click("Week 3")) == [*CAPTIONS, CAPTIONS[0]]


def test_edited_built_in_tour_is_saved_as_a_new_document(editor):
    tab = editor.open("tours?tour=silver").fill("Title of the tour", "My Silver").open_tab("tours")
    assert list_captions(tab) == CAPTIONS
    assert len(list_captions(tab.click("My Silver"))) > 10


def test_double_click_removes_one_scene_and_undo_restores_all(editor):
    editor.get_button("Remove scene 1").dblclick(delay=150)
    assert list_captions(editor.wait_until_idle()) == CAPTIONS[1:]
    with editor.block_requests():
        for number in (1, 1, 2):
            editor.get_button(f"Remove scene {number}").click()
    assert list_captions(editor.wait_until_idle()) == CAPTIONS[3:]
    editor.click("Clear").click("Undo").click("Undo").click("Undo").click("Undo")
    assert list_captions(editor.open_tab("tours")) == CAPTIONS


def test_history_navigation_moves_through_the_tour(editor):
    page = editor.page
    with editor.click("Start the tour").block_requests():
        for _ in range(3):
            page.keyboard.press("PageDown")
    assert editor.wait_until_idle().get_text(TOUR_CAPTION_SELECTOR) == CAPTIONS[3]
    for navigate, index in [(page.go_back, 2), (page.go_back, 1), (page.go_forward, 2)]:
        navigate()
        expect(page.locator(TOUR_CAPTION_SELECTOR)).to_have_text(CAPTIONS[index])
    page.go_back()
    page.go_back()
    assert editor.wait_until_idle().reload().get_text(TOUR_CAPTION_SELECTOR) == CAPTIONS[0]
    assert editor.press("PageDown").get_text(TOUR_CAPTION_SELECTOR) == CAPTIONS[1]

"""The document library: models and episodes are saved as they are typed, and never silently replaced."""

import pytest
from playwright.sync_api import expect

from sim import Model
from sim.runtime.links import format_link
from tests.support.app_page import FRAMES_URL_PATTERN, ROOT_SELECTOR
from tests.support.frames import pack_model
from tests.support.released import read_released_json

USER_MODEL = pack_model(Model.from_rows([("A", None, "B", 1, 2)], start="A"))
PRESET_SELECTOR = "main footer a"
FILL_STORAGE_SCRIPT = """() => {
  for (let size = 1 << 22, index = 0; size; ) {
    try { localStorage.setItem(index++, "x".repeat(size)); } catch { size >>= 1; }
  }
}"""


def list_documents(app):
    return app.page.locator('[role=group] [data-library] [data-action="openDocument"]').all_inner_texts()


def create_model(app, title, reward):
    """A one-transition model in which the value of Start is `reward`."""
    return app.click("New model").fill("Title", title).fill("Reward, row 1", str(reward))


def reopen_tab(app, link):
    tab = app.open_tab("?v=1")
    app.page.close()
    return tab.open(link)


def test_typed_models_persist_after_their_tab_closes_and_are_in_every_model_menu(app):
    create_model(create_model(app.open("your_model"), "<b>First</b>", 3), "Second", 4)
    app.fill("Probability, row 1", "half")
    tab = reopen_tab(app, "your_model")
    assert list_documents(tab) == ["<b>First</b>", "Second"]
    assert tab.get_field("Probability, row 1").input_value() == "half"
    assert tab.click("<b>First</b>").get_state_values("model")["Start"] == 3

    for lesson in ("markov_chain", "returns", "mdp", "mc_vs_td", "bias_variance", "practice", "bellman"):
        menu = tab.navigate(lesson).get_field("Model")
        menu.select_option(label="Second")
        assert tab.wait_until_idle().page.locator('[data-setting="model"] :checked').inner_text() == "Second"
        assert menu.locator("option:not([hidden])", has_text="Second").count() == 1
    assert tab.get_state_values("values")["Start"] == 4


@pytest.mark.parametrize("is_already_saved", [False, True])
def test_unsent_text_is_recovered_in_a_new_tab(app, is_already_saved):
    app.open("your_model?model=student_mrp&gamma=0")
    if is_already_saved:
        app.fill("Reward, row 1", "5")
    with app.block_requests():
        app.get_field("Reward, row 2").fill("77")
        app.get_field("Title").fill("Unsent")
        app.page.close()
    tab = app.open_tab("your_model")
    expect(tab.get_field("Reward, row 2")).to_have_value("77")
    assert list_documents(tab) == ["Unsent"]


def test_unsent_text_is_recovered_after_a_reload(app):
    app.open("your_model").get_url()
    app.page.evaluate("window.fetch = () => new Promise(() => {}), null")
    app.get_field("Reward, row 1").fill("123")
    app.page.reload()
    expect(app.get_field("Reward, row 1")).to_have_value("123")


def test_offline_edits_overwrite_nothing_and_are_saved(app):
    label = "Episodes, one a line or as a log"
    app.open("your_model?view=episodes").fill(label, "P, 1")
    app.page.route(FRAMES_URL_PATTERN, lambda route: route.abort())
    app.fill(label, "X, 9").get_link("Tours").click()
    app.wait_until_idle().wait_for_text("The server is not answering")
    assert app.get_field(label).input_value() == "X, 9"
    app.page.unroute_all()
    app.get_button("X: 1 episode").wait_for()
    assert list_documents(app.wait_until_idle().reload()) == ["P: 1 episode", "X: 1 episode"]


def test_presets_and_pasting_the_same_text_add_no_documents(app):
    app.open("your_model")
    for index in (1, 2, 0):
        app.page.locator(PRESET_SELECTOR).nth(index).click()
        assert app.wait_until_idle().get_message() == ""
    assert list_documents(app) == []
    text = "from,to,p,r\nA,B,1,1\nB,C,1,2\n"
    for content in (text, "", text, text + "\n"):
        app.fill("Model file", content)
    assert list_documents(app) == ["Your model"]


def test_using_a_model_again_keeps_the_lesson_parameters(app):
    create_model(app.open("your_model"), "Mine", 3).click("Use in the lessons").drag_slider("γ", 1, 0)
    app.navigate("your_model").fill("Reward, row 1", "8").click("Use in the lessons")
    assert (app.get_query()["gamma"], app.get_state_values("values")["Start"]) == ("0", 8)


def test_edits_propagate_to_the_lessons_but_not_a_copied_link(app):
    create_model(app.open("your_model"), "Mine", 3).click("Use in the lessons")
    url, other_tab = app.get_url(), app.open_tab("bellman")
    other_tab.get_field("Model").select_option(label="Mine")
    other_tab.wait_until_idle()

    app.navigate("your_model").fill("Reward, row 1", "8")
    expect(other_tab.page.locator('[data-state="Start"]').first).to_have_text("8.00")
    app.page.go_back()
    assert app.wait_until_idle().get_state_values("values")["Start"] == 8
    assert app.navigate("mdp").get_state_values("values")["Start"] == 8
    assert app.open_tab(url).get_state_values("values")["Start"] == 3


def test_pending_edit_propagates_to_the_next_lesson(app):
    create_model(app.open("your_model"), "Mine", 3).click("Use in the lessons").navigate("your_model")
    with app.block_requests():
        app.get_field("Reward, row 1").fill("8")
        app.page.get_by_text("With a model").click()
        app.get_link("Bellman equation").click()
    assert app.wait_until_idle().get_state_values("values")["Start"] == 8


def test_back_opens_the_current_version_of_the_model(app):
    create_model(app.open("your_model"), "Mine", 3).click("Use in the lessons").navigate("your_model")
    app.fill("Reward, row 1", "8").page.evaluate("history.go(-2)")
    app.page.wait_for_function("navigation.currentEntry.index === navigation.entries().length - 3")
    assert app.wait_until_idle().get_state_values("model")["Start"] == 8


def test_each_upload_is_kept_and_lessons_use_its_latest_version(app):
    text = "from,to,p,r\nA,B,1,1\nB,C,1,2\n"
    app.open("your_model?gamma=1").upload("Upload a model", "one.csv", text).click("Use in the lessons")
    app.navigate("your_model").upload("Upload a model", "one.csv", text.replace(",2", ",5"))
    app.upload("Upload a model", "two.csv", "0.5,0.5\n0,1\n")
    assert list_documents(app) == ["one", "one (2)", "two"]
    assert app.click("one (2)").get_state_values("model")["B"] == 2
    assert app.navigate("bellman").get_state_values("values")["B"] == 5


def test_undo_returns_to_the_earlier_model_and_saves_it(app):
    create_model(app.open("your_model"), "First", 3).fill("Reward, row 1", "3").click("Duplicate")
    app.fill("Reward, row 1", "4").click("Undo").click("Undo")
    assert app.get_button("First").get_attribute("aria-pressed") == "true"
    assert app.click("Undo").get_state_values("model")["Start"] == 0
    assert reopen_tab(app, "your_model").click("First").get_state_values("model")["Start"] == 0


def test_deletion_can_be_undone(app):
    create_model(create_model(app.open("your_model"), "First", 3), "Second", 4)
    app.get_button("Delete First").dblclick()
    assert list_documents(app) == ["Second"]
    app.click("Delete Second").click("States")
    assert list_documents(app.click("Undo the deletion").reload()) == ["First", "Second"]


def test_double_click_removes_one_row(app):
    app.open("your_model").get_button("Remove row 1").dblclick(delay=150)
    assert app.wait_until_idle().page.locator('[aria-label^="Remove row"]').count() == 9


def test_episodes_typed_in_a_lesson_are_saved(app):
    app.open("mc_vs_td?data=typed").page.get_by_text("Type or upload").click()
    app.get_field("Episodes, one a line").press_sequentially("P, 4, Q, 1")
    app.wait_until_idle().navigate("batch").click("One more of episode 1")
    tab = reopen_tab(app, "mc_vs_td?gamma=1&alpha=1")
    tab.get_field("Episodes").select_option(label="P, Q: 1 episode")
    assert tab.wait_until_idle().get_state_values("mc")["P"] == 5
    assert list_documents(tab.navigate("your_model?view=episodes")) == ["P, Q: 1 episode", "A, B: 9 episodes"]


@pytest.mark.parametrize(
    ("lesson", "query", "message"),
    [
        ("bellman", {"model": USER_MODEL}, "This replaced your model."),
        ("batch", {"data": "typed", "typed": "Z, 7"}, "This replaced your episodes."),
        ("mc_vs_td", {"initial": "C1 = 4"}, "This reset the values that you entered."),
    ],
)
def test_preset_reports_what_it_replaced_and_can_restore_it(app, lesson, query, message):
    expected = app.open(format_link(lesson, query)).get_text()
    app.page.locator(PRESET_SELECTOR).first.click()
    assert message in app.wait_until_idle().get_message()
    assert app.click("Restore").get_text() == expected


def test_preset_over_a_built_in_model_shows_no_message(app):
    app.open("bellman?model=random_walk_5&gamma=0.3").page.locator(PRESET_SELECTOR).first.click()
    assert app.wait_until_idle().get_message() == ""


def test_full_storage_is_reported_and_the_model_stays_usable(app):
    app.open("your_model").page.evaluate(FILL_STORAGE_SCRIPT)
    assert "no room to save your work" in create_model(app, "Mine", 3).get_message()
    assert app.click("Use in the lessons").get_state_values("values")["Start"] == 3


def test_storage_of_release_0_1_0_is_migrated(app):
    entries = read_released_json("local_storage.json")
    app.open().page.evaluate("entries => Object.assign(localStorage, entries)", entries)
    app.open("bellman").get_field("Model").select_option(label="Your model…")
    assert app.wait_until_idle().get_state_values("values") == {"집": 5, "Café": 3, "Done": 0}
    assert app.page.locator(ROOT_SELECTOR).evaluate("root => root.style.colorScheme") == "dark"
    app.open("your_model").get_button("Week 1").wait_for()
    assert list_documents(app) == ["Week 1"]
    app.open("tours").get_button("Week 3").wait_for()
    assert app.get_field("Caption of scene 1").input_value() == "집 is home."
    assert app.click("Start the tour").get_state_values("values")["집"] == 5

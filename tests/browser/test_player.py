"""The player, on /mc_vs_td. Expected values come from a plain Python reference implementation."""

import itertools
import json

import pytest

import sim
from tests.support.app_page import FRAMES_URL_PATTERN
from tests.support.chromium import PHONE_VIEWPORT
from tests.support.mc_vs_td_oracle import assert_panel_values
from tests.support.server import Server

OFFLINE_MESSAGE = "The server is not answering"
DELAY_RESPONSES_SCRIPT = """(delaysMs) => {
  const fetch = window.fetch;
  window.fetch = async (...request) => {
    const [delayMs, response] = [delaysMs.pop(), await fetch(...request)];
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    return response;
  };
}"""


def get_gamma_and_alpha(app):
    return float(app.get_slider("γ").input_value()), float(app.get_slider("α").input_value())


def test_each_step_applies_one_more_time_step(app):
    app.open("mc_vs_td?episodes=2&step=0&gamma=0.9&alpha=0.5")
    for step in range(1, 10):
        assert_panel_values(app.click("Step forward"), 2, 0.9, 0.5, step)
    assert_panel_values(app.click("Step back"), 2, 0.9, 0.5, step=8)
    assert app.get_panel("td").locator("[data-token]").count() == 1


def test_sample_episode_adds_one_and_plays_it(app):
    app.open("mc_vs_td?episodes=0&gamma=1&alpha=0.25&seed=5")
    app.get_field("Speed").select_option(index=0)
    app.get_button("Sample episode").click()
    app.get_button("Pause").wait_for()
    app.get_field("Speed").select_option("4")
    app.get_button("Play").wait_for()
    assert_panel_values(app, 1, 1, 0.25, seed=5)
    assert_panel_values(app.click("+10").click("+100"), 111, 1, 0.25, seed=5)
    assert_panel_values(app.click("New seed"), 111, 1, 0.25, seed=6)
    assert set(app.click("Reset").get_state_values("td").values()) == {0}


def test_key_presses_are_queued_while_requests_are_pending(app):
    app.open("mc_vs_td?episodes=20&step=0")
    pending_routes = []
    app.page.route(FRAMES_URL_PATTERN, lambda route: pending_routes.append(route))
    app.get_button("+10").click()
    for key in ["Home", *["ArrowRight", "PageDown"] * 40, "PageUp", "ArrowLeft"]:
        app.page.keyboard.press(key)
    app.page.unroute_all()
    app.wait_until_idle()
    assert pending_routes
    assert app.get_query()["step"] == "78"
    assert_panel_values(app, 30, 0.9, 0.5, step=78)


def test_repeating_arrow_key_drags_a_slider_until_keyup(app):
    app.open("mc_vs_td?episodes=30&step=50").get_slider("γ").focus()
    for _ in range(12):
        app.page.keyboard.down("ArrowLeft")
    assert_panel_values(app.wait_until_idle(), 30, 0.78, 0.5, step=50)
    app.page.keyboard.up("ArrowLeft")
    assert app.wait_until_idle().get_query()["gamma"] == "0.78"
    assert_panel_values(app.press("PageDown"), 30, 0.78, 0.5, step=51)


def test_values_update_during_a_drag(app):
    app.open("mc_vs_td?episodes=1000&step=5000").drag_slider("γ", 0.9, 0.4, release=False)
    gamma, alpha = get_gamma_and_alpha(app)
    assert 0.3 < gamma < 0.5
    assert_panel_values(app, 1000, gamma, alpha, step=5000)
    app.page.mouse.up()
    app.drag_slider("γ", 0.4, 1).drag_slider("α", 0.5, 0)
    assert get_gamma_and_alpha(app) == (1, 0)
    assert_panel_values(app, 1000, 1, 0, step=5000)
    app.get_slider("α").press("End")
    assert_panel_values(app.press("ArrowLeft", 3), 1000, 1, 0.97, step=5000)


def test_out_of_order_responses_converge_to_the_slider_values(app):
    delays_ms = list(itertools.islice(itertools.cycle([400, 0, 150, 0, 0]), 500))
    app.open("mc_vs_td?episodes=10").page.evaluate(DELAY_RESPONSES_SCRIPT, delays_ms)
    for name, *fractions in [("γ", 0.9, 0.1, 0.7), ("α", 0.5, 0.95, 0.2), ("γ", 0.7, 0.33)]:
        app.drag_slider(name, *fractions)
    app.page.wait_for_timeout(900)
    assert_panel_values(app, 10, *get_gamma_and_alpha(app))


@pytest.mark.parametrize(
    ("offsets", "min_alpha", "max_alpha"),
    [([(-10, 0), (-40, 0)], 0, 0.3), ([(-4, 0), (-8, 1)], 0.35, 0.49), ([(1, -5), (4, -40)], 0.5, 0.5)],
    ids=["long drag", "short drag", "vertical scroll"],
)
def test_touch_drags_a_slider(create_app, offsets, min_alpha, max_alpha):
    phone = create_app(viewport=PHONE_VIEWPORT, has_touch=True, is_mobile=True)
    box = phone.open("mc_vs_td?episodes=5&alpha=0.5").get_slider("α").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    devtools = phone.page.context.new_cdp_session(phone.page)
    devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
    for dx, dy in offsets:
        touch_points = [{"x": x + dx, "y": y + dy}]
        devtools.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": touch_points})
    phone.page.evaluate("new Promise(requestAnimationFrame)")
    assert min_alpha <= get_gamma_and_alpha(phone.wait_until_idle())[1] <= max_alpha
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert min_alpha <= float(phone.wait_until_idle().get_query()["alpha"]) <= max_alpha
    assert_panel_values(phone, 5, *get_gamma_and_alpha(phone))


def test_clicking_a_table_row_or_chart_bar_seeks_to_its_step(app):
    app.open("mc_vs_td?episodes=3&step=10")
    for selector, step in (("tr", 8), ("svg g", 3)):
        app.page.locator(f"{selector}[data-set='{json.dumps({'step': str(step)})}']").click()
        assert_panel_values(app.wait_until_idle(), 3, 0.9, 0.5, step)


def test_state_survives_reload_navigation_and_back(app):
    app.open("mc_vs_td?episodes=7&seed=3&gamma=0.123").press("PageUp", 4).drag_slider("α", 0.5, 0.8)
    expected = app.get_query(), app.get_text()
    assert (app.reload().get_query(), app.get_text()) == expected
    app.click_link("Bellman Lab").page.get_by_role("main").get_by_role("link", name="MC vs TD").click()
    assert (app.wait_until_idle().get_query(), app.get_text()) == expected
    app.page.go_back()
    assert app.wait_until_idle().get_query() == {}
    app.page.go_back()
    assert (app.wait_until_idle().get_query(), app.get_text()) == expected


def test_invalid_parameters_give_a_message_and_a_working_page(app):
    message = app.open("mc_vs_td?gamma=7&episodes=2&model=/etc/passwd&alpha=<b>x</b>").get_message()
    assert all(part in message for part in ("gamma must be", "/etc/passwd", "<b>x</b>"))
    assert_panel_values(app.click("+10"), 12, 0.9, 0.5)


def test_page_survives_a_server_restart(create_app):
    with Server() as server:
        app = create_app(server.url).open("mc_vs_td?episodes=9&step=20")
        app.click("Step forward").click("Step forward").press("PageUp", 2)
        app.page.wait_for_load_state("networkidle")
    app.drag_slider("γ", 0.9, 0.2).wait_for_text(OFFLINE_MESSAGE)
    app.page.locator("[data-testid=stDialog], [role=dialog]").first.wait_for(state="attached")
    assert get_gamma_and_alpha(app) == (0.9, 0.5)
    assert_panel_values(app.click("Step forward").click("Step forward").press("PageUp"), 9, 0.9, 0.5, step=21)
    with Server(port=server.port):
        app.page.get_by_text(OFFLINE_MESSAGE).wait_for(state="detached")
        assert_panel_values(app.drag_slider("γ", 0.9, 0), 9, 0, 0.5, step=21)
        assert_panel_values(create_app().open(app.get_url()), 9, 0, 0.5, step=21)


def test_tabs_have_independent_state(app):
    app.open("mc_vs_td?episodes=4").open_tab("mc_vs_td?episodes=50&gamma=0.1").click("+100")
    assert_panel_values(app.click("+10"), 14, 0.9, 0.5)


def test_changing_the_model_stops_playback(app):
    app.open("mc_vs_td?episodes=50&step=0").click("Play").select_option("Model", "random_walk_5")
    assert set(app.get_state_values("td")) == set(sim.load_model("random_walk_5").states)
    assert app.get_button("Play").is_visible()


def test_unknown_path_shows_the_home_page_with_a_message(app):
    assert "Did you mean 'bellman'?" in app.open("belman?gamma=1").get_message()
    assert "What is a state worth" in app.get_text()


def test_text_typed_offline_is_sent_after_reconnection(app):
    app.open("mc_vs_td?data=typed&gamma=1&alpha=1").page.get_by_text("Type or upload").click()
    app.page.route(FRAMES_URL_PATTERN, lambda route: route.abort())
    app.get_field("Episodes, one a line").fill("Z, 7")
    app.wait_for_text(OFFLINE_MESSAGE).page.unroute_all()
    app.get_panel("td").locator('[data-state="Z"]').wait_for()
    assert app.get_state_values("td")["Z"] == 7

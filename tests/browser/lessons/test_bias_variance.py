from tests.support.app_page import FRAMES_URL_PATTERN

SUMMARY_SELECTOR = 'div:has(> [aria-label="Runs done"])'
RUN_COUNT_SELECTOR = f"{SUMMARY_SELECTOR} > b"


def test_experiment_repaints_during_a_drag_and_then_finishes(app):
    app.open("bias_variance")
    assert "1,000 runs of 50 episodes" in app.get_text(SUMMARY_SELECTOR)
    app.drag_slider("γ", 0.9, 0, release=False)
    assert "true value −2.00" in app.get_text(SUMMARY_SELECTOR)
    app.page.mouse.up()
    app.drag_slider("Episodes", 0.7, 0)
    assert app.get_text(RUN_COUNT_SELECTOR) == "1,000 runs of 1 episode"
    assert app.get_query()["episodes"] == "1"


def test_long_experiment_shows_progress_and_can_be_canceled(app):
    def block_later_time_slices(route):
        request = route.request.post_data_json
        if (request["priority"], request["query"].get("runs")) != ("background", "5000"):
            route.continue_()

    app.open("bias_variance?runs=2").page.route(FRAMES_URL_PATTERN, block_later_time_slices)
    app.page.goto(f"{app.base_url}bias_variance?episodes=1000&runs=5000")
    app.page.get_by_role("progressbar").wait_for()
    assert "of 5,000 runs" in app.get_text(SUMMARY_SELECTOR)
    app.get_button("Sutton & Barto").click()
    app.page.unroute_all(behavior="ignoreErrors")
    assert app.wait_until_idle().get_text(RUN_COUNT_SELECTOR) == "100 runs of 100 episodes"

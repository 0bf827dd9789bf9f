import pytest

LIST_CLIPPED_ELEMENTS_SCRIPT = """() =>
  [...document.querySelectorAll("[data-episode-strip], div:has(> table)")]
  .filter((element) => element.scrollWidth > element.clientWidth + 1
    || (element.matches(":has(> table)") && element.scrollHeight > element.clientHeight + 1))
  .map((element) => element.textContent)"""


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1366, 560)])
def test_episode_strip_and_table_are_not_clipped(app, width, height):
    app.page.set_viewport_size({"width": width, "height": height})
    for query in ("model=mars_rover_mrp&episodes=1&cut=2000", "model=student_mdp&episodes=1000&initial=-100"):
        app.open(f"temporal_difference?{query}")
        assert app.page.locator("[data-episode-strip]").count() == 1
        assert app.page.evaluate(LIST_CLIPPED_ELEMENTS_SCRIPT) == []


def test_substeps_follow_the_pseudocode_and_replay_propagates_the_value(app):
    app.open("temporal_difference?data=mars_rover_lecture3&alpha=1")
    assert [app.get_state_values("td")[state] for state in ("s1", "s2")] == [1, 0]
    assert app.press("ArrowDown", 2).get_text("div[aria-current=step]").startswith("δ")
    app.select_option("Speed", "16").click("Replay").wait_for_text("step 4 of 4")
    assert [app.get_state_values("td")[state] for state in ("s1", "s2", "s3")] == [1, 0.9, 0]


def test_dragging_n_to_infinity_turns_td_into_monte_carlo(app):
    app.open("temporal_difference?data=mars_rover_lecture3&alpha=1").click("n-step")
    assert app.drag_slider("Rewards before the guess", 0.2, 0).get_state_values("td")["s3"] == 0
    assert app.drag_slider("Rewards before the guess", 0, 1).get_state_values("td")["s3"] == 0.73
    assert app.get_query()["n"] == "inf"

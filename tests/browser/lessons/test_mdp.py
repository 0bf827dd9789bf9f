import math


def test_policy_sliders_update_during_a_drag_and_clicking_an_action_shows_its_backup(app):
    app.open("mdp").drag_slider("π(Study | C3)", 0.5, 1, release=False)
    assert app.get_state_values("values") == {"C1": 0, "C2": 4, "C3": 10, "FB": -1, "Sleep": 0}
    app.page.mouse.up()
    app.wait_until_idle().click_node("C2, Study")
    assert "8 = −2 + (1·10 + 0·6.60)" in app.get_equation_text()
    app.drag_slider("π(Facebook | FB)", 0.5, 1)
    assert app.get_state_values("values")["FB"] == -math.inf
    assert "stuck for ever in FB" in app.get_text()


def test_episode_is_sampled_under_the_policy(app):
    app.open("mdp?episodes=0").click("Optimal").click("Sample episode").press("End")
    assert "Mean of 1 return 6.00" in app.get_text()
    assert app.page.locator("[data-token]").count() == 1

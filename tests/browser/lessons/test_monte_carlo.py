import pytest


def test_mars_rover_values_match_their_closed_forms_in_gamma(app):
    app.open("monte_carlo").click_link("Mars rover").drag_slider("γ", 0.9, 0.5)
    gamma = float(app.get_query()["gamma"])
    assert 0.4 < gamma < 0.6
    assert app.get_state_values("first")["s2"] == pytest.approx(gamma**2, abs=0.00501)
    assert app.get_state_values("every")["s2"] == pytest.approx((gamma**2 + gamma) / 2, abs=0.00501)
    assert "Weights in V(s3)" in app.click("Weights").click_node("s3", "every").get_text()


def test_episodes_are_typed_through_a_parse_error_and_then_uploaded(app):
    app.open("monte_carlo?rate=mean&gamma=1").select_option("Episodes", "typed")
    app.page.get_by_text("Type or upload").click()
    field = app.get_field("Episodes, one a line")
    field.press_sequentially("X,1,X,2\nX")
    assert "Line 2" in app.wait_until_idle().get_field("How it was read").inner_text()
    app.page.keyboard.type(",7")
    assert app.wait_until_idle().get_state_values("first")["X"] == 5
    assert field.input_value() == "X,1,X,2\nX,7"

    log = "episode,state,reward,next_state\n1,P,4,Q\n1,Q,2,End\n"
    app.upload("Upload a log of episodes", "log.csv", log)
    assert app.get_state_values("every") == {"P": 6, "Q": 2, "End": 0}
    assert field.input_value() == log

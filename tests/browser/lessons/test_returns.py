CURRENT_SUM_SELECTOR = "div[aria-current=step] > :last-child"


def test_dragging_gamma_reweights_the_same_episode(app):
    app.open("returns?data=student_slides&gamma=0.5&step=4")
    assert app.get_text(CURRENT_SUM_SELECTOR) == "−2.25"
    assert app.drag_slider("γ", 0.5, 1).get_text(CURRENT_SUM_SELECTOR) == "4.00"
    assert app.click("Step back").get_text(CURRENT_SUM_SELECTOR) == "−6.00"


def test_clicking_a_state_averages_its_returns(app):
    app.open("returns").click("Many returns").click_node("Pass")
    assert "/ 200 = 10.00" in app.get_equation_text()

def test_policy_iteration_steps_to_the_optimum(app):
    app.open("optimality").click("Policy iteration")
    assert app.get_state_values("values")["C1"] == -1.31
    app.click("Step forward").click("Step forward")
    assert app.get_state_values("values") == {"C1": 6, "C2": 8, "C3": 10, "FB": 6, "Sleep": 0}


def test_each_compared_policy_has_its_own_sliders(app):
    app.open("optimality").click("Compare")
    assert "π is worse than π′" in app.get_text()
    app.drag_slider("π′(Study | C2)", 1, 0)
    assert (app.get_state_values("first")["C2"], app.get_state_values("second")["C2"]) == (2.69, 0)
    assert "incomparable" in app.get_text()

def test_clicking_a_state_shows_its_backup_and_gamma_updates_it(app):
    app.open("bellman").click_node("Pub")
    assert app.get_node("Pub 0.80").is_visible()  # the accessible name includes the value
    assert "0.80 ≈ 1 + 0.2·(−12.54) + 0.4·1.46 + 0.4·4.32" in app.get_equation_text()
    assert app.click("γ = 0.9").get_state_values("values")["FB"] == -7.64
    expected = {"C1": -2, "C2": -2, "C3": -2, "Pass": 10, "Pub": 1, "FB": -1, "Sleep": 0}
    assert app.drag_slider("γ", 0.9, 0).get_state_values("values") == expected
    assert app.get_equation_text().count("v(Pub)") == 1


def test_iteration_steps_and_clicking_a_state_seeks_to_its_backup(app):
    app.open("bellman").click("Iteration").press("ArrowRight", 2)
    assert app.get_state_values("values")["C3"] == 4.4
    app.select_option("One step is", "backup").click_node("Pass")
    assert app.get_query()["step"] == "4"
    expected = {"C1": -2, "C2": -2, "C3": -2, "Pass": 10, "Pub": 0, "FB": 0, "Sleep": 0}
    assert app.get_state_values("values") == expected

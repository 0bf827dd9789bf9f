def test_stepping_adds_edges_and_clicking_a_state_shows_its_equation(app):
    app.open("certainty_equivalence?data=ab&gamma=1&step=0")
    edges = app.get_panel("estimate").locator('svg [data-link^="r"]:has(title)')
    assert edges.count() == 0
    app.click("Step forward")
    assert edges.count() == 1
    assert app.press("End").get_state_values("estimate") == {"A": 0.75, "B": 0.75, "END": 0}
    assert "V(A) = 0 + 1·0.75 = 0.75" in app.click_node("A", "estimate").get_text()
    assert app.drag_slider("γ", 0.9, 0).get_state_values("estimate")["A"] == 0

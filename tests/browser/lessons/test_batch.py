def test_episodes_and_counts_are_edited_in_place(app):
    app.open("batch")
    assert (app.get_state_values("mc")["A"], app.get_state_values("td")["A"]) == (0, 0.75)
    for _ in range(2):
        app.get_button("One more of episode 3").click()
    assert app.wait_until_idle().get_state_values("td")["A"] == 0.6

    app.get_field("Episode 1").fill("A, 1, B, 0")
    assert app.press("Enter").get_state_values("td")["A"] == 1.6
    new_episode_field = app.get_field("New episode")
    new_episode_field.fill("C, 5")
    assert app.press("Enter").get_state_values("mc")["C"] == 5
    assert new_episode_field.input_value() == ""
    assert app.get_query()["typed"] == "A, 1, B, 0\nB, 1 ×6\nB, 0 ×3\nC, 5"


def test_invalid_episode_stays_in_its_field_until_corrected(app):
    field = app.open("batch").get_field("Episode 2")
    field.fill("B, , 1")
    assert "Line 2" in app.press("Enter").get_message()
    assert (field.input_value(), field.get_attribute("aria-invalid")) == ("B, , 1", "true")
    assert app.get_state_values("td")["B"] == 0.75
    field.fill("B, 1")
    assert (app.press("Enter").get_message(), field.get_attribute("aria-invalid")) == ("", None)


def test_count_clicks_are_queued_while_requests_are_blocked(app):
    button_names = ["One more of episode 3"] * 5 + ["One fewer of episode 1"] * 2 + ["One fewer of episode 2"]
    with app.open("batch").block_requests():
        for name in button_names:
            app.get_button(name).click()
    assert app.wait_until_idle().get_query()["typed"] == "B, 1 ×5\nB, 0 ×6"
    assert app.click("Undo").click("Undo").get_query()["typed"] == "A, 0, B, 0\nB, 1 ×6\nB, 0 ×6"


def test_invalid_count_reverts_to_the_current_count(app):
    count_field = app.open("batch").get_field("Count of episode 2")
    count_field.fill("many")
    assert "not 'many'" in app.press("Enter").get_message()
    assert count_field.input_value() == "6"
    assert app.click("One more of episode 2").get_message() == ""


def test_consecutively_typed_episodes_stay_separate(app):
    field = app.open("batch").get_field("New episode")
    with app.block_requests():
        field.press_sequentially("C, 5\nD, 3\nE,")
    app.wait_until_idle().page.keyboard.type(" 1\nF, , 2\n")
    assert app.wait_until_idle().get_query()["typed"].splitlines()[3:] == ["C, 5", "D, 3", "E, 1"]
    assert (field.input_value(), field.get_attribute("aria-invalid")) == ("F, , 2", "true")

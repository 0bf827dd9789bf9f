from sim.practice import generate_question

FEEDBACK_SELECTOR = "main [aria-live]"


def test_question_is_answered_by_keyboard_alone(app):
    question = generate_question("first_visit_mc", 0)
    answer_field = app.open("practice?kind=first_visit_mc").page.get_by_role("textbox", name="Your answer")
    answer_field.fill(str(question.distractors[0].value))
    assert "That is the every-visit estimate" in app.press("Enter").get_text(FEEDBACK_SELECTOR)
    answer_field.fill(str(question.answer))
    assert "Right" in app.press("Enter").get_text(FEEDBACK_SELECTOR)
    assert "What counts" in app.press("PageDown").get_field("Worked solution").inner_text()

    app.get_link("Replay it").focus()
    values = app.press("Enter").get_state_values("first")
    assert abs(values[question.model.states[question.state]] - question.answer) < 0.0051


def test_check_sends_the_answer_and_next_clears_it(app):
    answer_field = app.open("practice?kind=td").page.get_by_role("textbox", name="Your answer")
    answer_field.fill(str(generate_question("td", 0).answer))
    assert "Right" in app.click("Check").get_text(FEEDBACK_SELECTOR)
    app.click("Show the solution")
    answer_field.fill("12345")
    app.click("Next question")
    assert (answer_field.input_value(), app.get_text(FEEDBACK_SELECTOR).strip()) == ("", "")
    assert app.get_query().items() >= {"seed": "1", "step": "0"}.items()


def test_sheets_and_keys_download_as_separate_files(app):
    app.open("practice?variants=2").click("Worksheet")
    for label, heading in (("Sheets", "Worksheet: variant 2"), ("Keys (.tex)", "key to variant 2")):
        assert heading in app.download(label).decode()


def test_worksheet_tab_reports_repeats_in_later_variants(app):
    app.open("practice?view=sheet&model=recycling_robot&kinds=backup&variants=8")
    assert "repeat from variant 7 on" in app.page.get_by_text("Questions repeat").inner_text()

"""Typing, pasting and dragging in the model editor, and opening the model in the lessons."""

import pytest

PASTE_SCRIPT = """(text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def type_text(app, label, text):
    """Overwrite the field `label`. A tab character in `text` moves the focus to the next field."""
    app.get_field(label).select_text()
    for index, cell_text in enumerate(text.split("\t")):
        if index:
            app.page.keyboard.press("Tab")
        app.page.keyboard.type(cell_text)
    return app.wait_until_idle()


def get_node_center(app, state):
    box = app.get_node_shape(state).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_draft_survives_a_validation_error_a_reload_and_a_new_template(app):
    app.open("your_model?gamma=0.5").select_option("Start from", "Blank")
    type_text(app, "State, row 1", "집\t\t끝\t1\t8")
    assert app.get_state_values("model") == {"집": 8, "끝": 0}
    assert app.press("Tab").page.evaluate("document.activeElement.ariaLabel") == "State, row 2"
    type_text(app, "Probability, row 1", "1/2")
    assert app.reload().get_field("Probability, row 1").get_attribute("aria-invalid") == "true"
    assert "sum to 0.5" in app.get_text()
    assert app.get_state_values("model")["집"] == 8

    app.select_option("Start from", "Student MRP").select_option("Start from", "Blank")
    app.reload().click("Undo").click("Undo")
    assert app.get_field("Probability, row 1").input_value() == "1/2"

    app.click("Add a row").page.evaluate(PASTE_SCRIPT, "집\t집\t50%\t-2\n")
    assert app.wait_until_idle().get_state_values("model")["집"] == 3 / (1 - 0.25)


def test_state_is_moved_by_mouse_touch_and_keyboard(create_app):
    app = create_app(has_touch=True).open("your_model?model=student_mrp")
    (x, y), unmoved_center, mouse = get_node_center(app, "FB"), get_node_center(app, "C3"), app.page.mouse
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 120, y + 10, steps=5)
    assert get_node_center(app, "FB") == pytest.approx((x + 120, y + 10), abs=2)
    mouse.up()
    assert get_node_center(app.wait_until_idle(), "FB") == pytest.approx((x + 120, y + 10), abs=2)

    devtools = app.page.context.new_cdp_session(app.page)
    for event_type, dx in (("touchStart", 120), ("touchMove", 90), ("touchMove", 60), ("touchEnd", None)):
        touch_points = [{"x": x + dx, "y": y + 10}] if dx else []
        devtools.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touch_points})
    assert get_node_center(app.wait_until_idle(), "FB") == pytest.approx((x + 60, y + 10), abs=2)

    app.get_node("FB").focus()
    app.press("ArrowRight", 2).reload()
    assert get_node_center(app, "FB") == pytest.approx((x + 100, y + 10), abs=3)
    assert get_node_center(app, "C3") == pytest.approx(unmoved_center, abs=1)


def test_lessons_open_on_the_users_model_and_episodes(app):
    app.open("your_model").upload(
        "Upload a model", "m.csv", "from,to,p,r\n=1+1,<b>x</b>,1,2\n<b>x</b>,NA,1,3\n"
    )
    app.wait_for_text("A reward process: 3 states")
    expected = {"=1+1": 5, "<b>x</b>": 3, "NA": 0}
    assert app.click("Use in the lessons").get_state_values("values") == expected

    app.open("bellman?model=student_mrp").select_option("Model", "Your model…")
    assert app.get_state_values("values") == expected

    type_text(app.click_link("Your model").click("Episodes"), "Episodes, one a line or as a log", "P,4,Q,0")
    assert app.click("Use in the lessons").get_state_values("mc").keys() == {"P", "Q", "END"}
    app.page.get_by_text("With a model").click()
    assert app.click_link("Bellman equation").get_state_values("values") == expected
    assert app.get_message() == ""

"""The frame page object follows the same rules as the player."""

import re

import pytest

from tests.support.dom import parse_html
from tests.support.frame_page import FramePage


def test_buttons_move_the_cursor_and_increment_parameters():
    page = FramePage("mc_vs_td", episodes=2, step=0)
    assert page.click("Step forward").click("Step forward").click("Step back").step == 1
    sampled = page.click("+10")
    assert (sampled.query["episodes"], sampled.step) == ("12", sampled.frame.last_step)


def test_controls_keep_a_final_cursor_at_the_end():
    page = FramePage("mc_vs_td").set_control("Number of episodes", 30).set_control(re.compile("γ"), 0.25)
    assert page.step == page.frame.last_step
    assert page.get_by_role("slider", "Discount γ").value == "0.25"
    assert page.set_control("Model", "random_walk_5").get_by_label("Model").value == "random_walk_5"


def test_graph_nodes_and_links_are_clickable_by_name():
    page = FramePage("bellman").click("Pub")
    assert page.query["state"] == "Pub"
    assert any(equation.startswith("v(Pub)") for equation in page.equations)
    assert page.click("Returns").lesson == "returns"


def test_text_is_unescaped_and_cells_are_separated():
    root = parse_html(
        "<table><tr><th>&lt;b&gt;</th><td>γ<sup>2</sup></td></tr></table><textarea>&#10;a&#10;b</textarea>"
    )
    assert root.table_rows == [["<b>", "γ^2"]]
    assert root.get_by_role("table").text == "<b> γ^2"
    assert root.get_by_role("textbox").value == "a\nb"


def test_ambiguous_query_raises():
    with pytest.raises(LookupError, match="got 2"):
        parse_html("<button>A</button><button>A</button>").get_by_role("button", "A")

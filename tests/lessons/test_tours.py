"""The tour editor."""

import base64

import pytest

from sim.lessons.shared.row_references import format_row_reference
from sim.runtime.catalog import CATALOG
from sim.runtime.tours import Tour, TourScene, format_tour, parse_tour
from tests.support.frame_page import FramePage
from tests.support.tours import VERSION_1_TOUR


def apply_edits(*edits):
    page = FramePage("tours")
    for edit in edits:
        page = page.update(edit)
    return parse_tour(page.download("tour")), page


def test_scenes_are_added_moved_captioned_and_removed():
    added = [{"add.scene": link} for link in ("returns?step=1", "mdp", "batch")]
    tour, _ = apply_edits(
        *added, {"up.2": "1"}, {"down.0": "1"}, {"remove.1": "1"}, {"caption.0": "First"}, {"until.1": "7"}
    )
    assert tour.scenes == (TourScene("batch", "First"), TourScene("mdp", CATALOG["mdp"].summary, 7))


def test_a_loaded_tour_is_a_new_document():
    upload = base64.b64encode(VERSION_1_TOUR.encode("utf-8-sig")).decode()
    tour, page = apply_edits({"add.scene": "mdp"}, {"file.tour": upload})
    assert tour == parse_tour(VERSION_1_TOUR)
    assert page.get_by_label("Caption of scene 1").value == "<b>Why?</b>"
    assert page.frame.library_updates == {"tours": {"actions": ["close", "save"], "name": "Week 3"}}


def test_a_loaded_scene_joins_the_tour():
    upload = base64.b64encode(format_tour(Tour("One", (TourScene("batch", "Why?"),))).encode()).decode()
    tour, page = apply_edits({"add.scene": "mdp"}, {"file.tour": upload})
    assert tour == Tour("Your tour", (TourScene("mdp", CATALOG["mdp"].summary), TourScene("batch", "Why?")))
    assert page.frame.library_updates["tours"]["actions"] == ["save"]


def test_buttons_keep_their_scene_while_earlier_clicks_reorder_the_list():
    links = ["returns", "mdp", "batch", "bellman"]
    clicks = [("remove", 0), ("remove", 0), ("up", 3), ("up", 3), ("remove", 2)]
    edits = [{f"{kind}.{index}": format_row_reference(links, index)} for kind, index in clicks]
    tour, page = apply_edits(*({"add.scene": link} for link in links), *edits)
    assert ([scene.link for scene in tour.scenes], page.diagnostics) == (["bellman", "mdp"], ())


def test_a_caption_keeps_its_scene_when_the_list_changes_under_it():
    links = ["returns", "mdp", "batch"]
    caption = {"row.1": format_row_reference(links, 1), "caption.1": "Typed"}
    tour, _ = apply_edits(*({"add.scene": link} for link in links), {"remove.0": ""}, caption)
    assert [scene.caption for scene in tour.scenes] == ["Typed", CATALOG["batch"].summary]


def test_a_link_with_the_released_undo_parameter_opens():
    page = FramePage("tours", tour="silver", undo="cs234")
    assert (page.query["tour"], page.diagnostics) == ("silver", ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n,", "line 2"),
        ("[]", "not a tour"),
        (VERSION_1_TOUR.replace('"version": 1', '"version": 2'), "version 2"),
        (
            VERSION_1_TOUR.replace('"batch"', '"javascript:alert(1)"'),
            "Scene 2 of the tour: There is no lesson",
        ),
        (VERSION_1_TOUR.replace('"until": 4', '"until": -1'), "Scene 1 of the tour: until"),
        (VERSION_1_TOUR.replace('"until"', '"untill"'), "Did you mean 'until'"),
    ],
)
def test_a_bad_file_names_the_cause_and_keeps_the_tour(text, cause):
    tour, page = apply_edits({"add.scene": "mdp"}, {"file.tour": base64.b64encode(text.encode()).decode()})
    assert cause in page.diagnostics[0]
    assert len(tour.scenes) == 1

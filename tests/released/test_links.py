"""Links that release 0.1.0 wrote keep their keys, their defaults and their values."""

from collections import Counter

import pytest

from sim.runtime.links import parse_link
from tests.support.frame_page import FramePage
from tests.support.released import read_released_json

LINKS = read_released_json("links.json")
LINK_PARAMETERS = read_released_json("link_parameters.json")


@pytest.mark.parametrize(
    "sample", LINKS, ids=[f"{index}-{parse_link(sample['link'])[0]}" for index, sample in enumerate(LINKS)]
)
def test_link_opens_without_messages_and_shows_its_values(sample):
    page = FramePage.from_link(sample["link"])
    assert page.messages == []
    assert page.query.items() >= parse_link(sample["link"])[1].items()

    # Counters, since a state appears once in each panel.
    expected = Counter((state, value) for state, value in sample["values"])
    actual = Counter((node["data-state"], node.number) for node in page.find_by_data("state"))
    assert expected - actual == Counter()


@pytest.mark.parametrize("lesson", LINK_PARAMETERS)
def test_omitted_parameters_keep_their_defaults(lesson):
    assert FramePage(lesson, v=1).query.items() >= LINK_PARAMETERS[lesson]["defaults"].items()


@pytest.mark.parametrize("lesson", LINK_PARAMETERS)
def test_every_key_and_choice_is_accepted_and_kept_in_the_link(lesson):
    for query in LINK_PARAMETERS[lesson]["queries"]:
        page = FramePage(lesson, query)
        assert page.diagnostics == (), query
        assert page.query.items() >= query.items()


def test_obsolete_undo_key_of_the_tour_editor_is_accepted():
    assert FramePage("tours", tour="silver", undo="cs234").messages == []

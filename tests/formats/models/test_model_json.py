"""The native JSON format."""

import json

import pytest

import sim
from sim.formats import model_to_json, parse_model

EDGE_LIST = "state,next_state,probability,reward\nA,A,0.25,-1.5\nA,B,0.75,-1.5\nB,T,1,2\n"
DOCUMENT = json.loads(model_to_json(parse_model(EDGE_LIST)))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"version": 2}, "Update Bellman Lab"),
        ({"format": "other"}, "not a Bellman Lab model"),
        ({"strat": "A"}, "Did you mean 'start'"),
        ({"start": "T"}, "terminal"),
        ({"states": ["A", "B"]}, "lacks"),
        ({"positions": {"A": [0]}}, r"must be \[x, y\]"),
        ({"transitions": [["A", None, "B", True, 0]]}, "Row 1: the probability"),
        ({"title": 1}, '"title" must be text, not 1'),
        ({"start": 1}, '"start" must be a state, {state: probability} or null, not 1'),
        ({"title": "\ud800"}, "half of a character"),
    ],
)
def test_invalid_fields_are_rejected(overrides, message):
    with pytest.raises(sim.InputError, match=message):
        parse_model(json.dumps(DOCUMENT | overrides))

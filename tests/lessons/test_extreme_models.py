"""Every view of the lessons with a model, on extreme probabilities and rewards."""

import pytest

from tests.support.frame_checks import list_tab_queries, open_valid_page
from tests.support.frames import pack_model
from tests.support.planning_oracle import PRECISION_CAUSE_PATTERN, build_model, generate_extreme_model

pytestmark = pytest.mark.filterwarnings("error")

MODELS = [
    build_model("A go A 1 -1; A go B 1e-300 0; B go B 1 1e10; B go A 1e-300 0"),
    build_model("A A 1 1; A B 1e-200 0; B A 1 0; B C 1e-200 0; C C 1 0; C D 1e-200 0; D C 1 0; D A 1e-200 0"),
    build_model("A A 1 1e100; A T 5e-324 0"),
    *(generate_extreme_model(seed, actions=1 + seed % 2) for seed in range(10)),
]


@pytest.mark.parametrize("path", ["markov_chain", "returns", "bellman", "mdp", "optimality"])
def test_each_view_renders_or_names_the_cause(path):
    for query in list_tab_queries(path):
        for model in MODELS:
            page = open_valid_page(
                path, query | {"model": pack_model(model), "gamma": 1, "cut": 20, "step": "end"}
            )
            if page.alerts:
                assert PRECISION_CAUSE_PATTERN.search(page.alerts[0])
            else:
                assert len(page.download("export.csv").splitlines()) > 1

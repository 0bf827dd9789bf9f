"""Large random chains are solved by iteration, whatever the right-hand side: their LU factors are dense."""

from dataclasses import replace

import numpy as np
import pytest

import sim
from sim.formats import model_to_json
from sim.planning import compute_state_values
from sim.planning.fundamental_matrix import compute_inverse_columns
from sim.planning.linear_solvers import sparse_lu
from sim.runtime.frames import FrameRenderer
from sim.runtime.packing import pack_text

STATE_COUNT = 1500


@pytest.fixture(autouse=True)
def forbid_factorization(monkeypatch):
    monkeypatch.setattr(sparse_lu, "splu", lambda *args, **kwargs: pytest.fail("Fell back to sparse LU."))


@pytest.fixture(scope="module")
def chain():
    next_states = np.random.default_rng(1).integers(STATE_COUNT, size=(STATE_COUNT, 2))
    rows = [
        (str(state), None, str(next_state), 0.5, state % 3)
        for state, pair in enumerate(next_states)
        for next_state in pair
    ]
    return sim.Model.from_rows(rows)


def invert_with_numpy(model, gamma):
    matrix = np.eye(STATE_COUNT)
    np.subtract.at(matrix, (model.state_indices, model.next_state_indices), gamma * model.probabilities)
    return np.linalg.inv(matrix)


@pytest.mark.parametrize("gamma", [0.5, 0.999])
def test_columns_of_the_inverse_match_numpy(chain, gamma):
    states = range(0, STATE_COUNT, 50)
    actual = compute_inverse_columns(chain, gamma, chain.compute_action_probabilities(), states)
    assert actual == pytest.approx(invert_with_numpy(chain, gamma)[:, states], abs=1e-10)


def test_a_single_reward_gives_exact_zeros_where_it_is_unreachable(chain):
    inverse = invert_with_numpy(chain, 0.9)
    for state in range(STATE_COUNT - 20, STATE_COUNT):
        model = replace(chain, rewards=(chain.state_indices == state).astype(float))
        actual = compute_state_values(model, 0.9, model.compute_action_probabilities())
        assert actual == pytest.approx(inverse[:, state], abs=1e-12)
        assert not actual[inverse[:, state] == 0].any()


@pytest.mark.parametrize("lesson", ["bellman", "mdp"])
def test_the_matrix_views_of_a_large_random_chain_need_no_factorization(chain, lesson):
    query = {"model": pack_text(model_to_json(chain)), "view": "matrix", "form": "both"}
    for state in chain.states[::300]:
        assert (
            "counts the discounted visits"
            in FrameRenderer(lesson).render_frame(query | {"state": state}).markup
        )

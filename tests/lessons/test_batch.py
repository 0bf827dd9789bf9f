"""The batch lesson, against the lecture's figures and independently computed updates."""

from functools import partial
from statistics import mean, pvariance

import pytest

import sim
from sim.formats import built_in_episodes, built_in_models
from tests.support.episode_oracle import collect_returns
from tests.support.frame_page import FramePage
from tests.support.lesson_values import read_csv_export

open_page = partial(FramePage, "batch")
open_preset = partial(FramePage.from_preset, "batch")


def read_fit_table(page):
    """{row label: its cells}"""
    return {label: cells for label, *cells in page.get_card("What each fits best").table_rows[1:]}


def select_series(rows, state, column):
    """[step]: one state's values in a column of the CSV export."""
    return [float(row[column]) for row in rows if row["state"] == state]


def test_ab_ends_at_its_limits():
    page = open_page()
    assert page.get_state_values("mc") == {"A": 0, "B": 0.75, "END": 0}
    assert page.get_state_values("td") == {"A": 0.75, "B": 0.75, "END": 0}
    # Over 9 visits, B's returns have a squared error of 3/2. V(A) adds 9/16 to one of the two errors.
    assert read_fit_table(page) == {
        "V(A)": ["0.00", "0.75", "0.75"],
        "V(B)": ["0.75", "0.75", "0.75"],
        "Error on the returns": ["0.167 ✓", "0.229", "0.229"],
        "Bellman error": ["0.063", "0.000 ✓", "0.000 ✓"],
    }


@pytest.mark.parametrize("alpha", [0.0001, 0.01, 0.2, 1])
def test_last_step_is_the_exact_limit(alpha):
    page = open_page(data="typed", typed="A, 4 x7\nA, 5", alpha=alpha)
    assert page.get_state_values("mc")["A"] == page.get_state_values("td")["A"] == 4.13
    assert list(read_csv_export(page)[-1].values()) == ["limit", "A", "4.125", "4.125", "4.125"]
    assert "in the limit" in page.text


@pytest.mark.parametrize("query", [{"alpha": 0}, {"passes": 7}, {"procedure": "summed", "alpha": 0.25}])
def test_unconverged_passes_have_no_limit_step(query):
    assert "in the limit" not in open_page(query).text


def test_values_in_a_nonterminating_loop_depend_on_the_initial_values():
    page = open_page(data="typed", typed="A, 0, B, 0, A, 0, B ...", initial="A = 4, B = 1")
    assert page.get_state_values("td") == {"A": 2.5, "B": 2.5}
    assert "in the limit" not in page.text
    assert "may not reach its value" in page.text


def test_step_0_reveals_no_limit():
    assert "0.75" not in open_page(step=0).text.replace("probability 0.75", "")  # an edge's tooltip
    assert "limit 0.75" in open_page(step=1).text


def test_equations_show_one_sweep():
    equations = open_page(step=2, alpha=0.4, state="B").equations
    assert equations.count("V(B) ← 0.30 + 0.4 [ 6·1.00 + 2·0.00 − 8·0.30 ] / 8 = 0.48") == 2
    assert "V(A) ← 0.00 + 0.4 [ 0.30 − 0.00 ] / 1 = 0.12" in open_page(step=2, alpha=0.4).equations


def test_replay_explains_an_updated_state_if_the_episode_omits_the_selected_one():
    equations = open_page(procedure="ordered", step=2, alpha=0.5, state="A").equations
    assert equations.count("V(B) ← 0.00 + 0.5 [ 1.00 − 0.00 ] = 0.50") == 2


def test_aliased_states_bias_td_but_not_mc():
    page = open_preset("Not Markov")
    assert read_fit_table(page)["V(L)"] == ["1.00", "0.50", "0.50", "1.00"]
    assert read_fit_table(page)["V(R)"] == ["0.00", "0.50", "0.50", "0.00"]
    assert read_fit_table(page.set_control("Count of episode 1", 12))["V(L)"] == [
        "1.00",
        "0.75",
        "0.75",
        "1.00",
    ]


def test_summed_sweeps_diverge_where_averaged_sweeps_converge():
    query = {"data": "typed", "typed": "A, 1 x20\nA, 0 x5", "alpha": 0.1}
    page = open_page(query, procedure="summed")
    assert select_series(read_csv_export(page), "A", "batch_td")[1:5] == pytest.approx(
        [2, -1, 7 / 2, -13 / 4]
    )
    assert "α < 2/N = 2/25" in page.text
    assert open_page(query).get_state_values("td")["A"] == 0.8
    assert "It diverged" in open_page(query, procedure="summed", passes=5000).text


def test_random_replay_converges_only_with_a_decaying_step_size():
    page = open_preset("Random replay", passes=10_000)
    stationary_values = select_series(read_csv_export(page), "B", "batch_td")[100:]
    assert mean(stationary_values) == pytest.approx(3 / 4, abs=0.015)
    assert pvariance(stationary_values) == pytest.approx(3 / 304, rel=0.15)
    assert page.update(rate="mean").get_state_values("mc")["B"] == pytest.approx(0.75, abs=0.015)


def test_ordered_replay_reaches_its_fixed_point():
    rows = read_csv_export(open_page(procedure="ordered", alpha=0.1, passes=4000))
    assert select_series(rows, "A", "batch_td")[-1] == pytest.approx(2219490 / 2997541)
    page = open_page(data="mars_rover_lecture3", procedure="ordered", gamma=0.5, alpha=0.5)
    values = page.get_state_values("td")
    assert (values["s1"], values["s2"], values["s3"]) == (1, 2 / 5, 1 / 5)


@pytest.mark.parametrize("model_name", ["student_mrp", "student_mdp", "random_walk_5"])
def test_sampled_episodes_converge_to_the_mean_return_and_certainty_equivalence(model_name):
    episodes = sim.sample(sim.load_model(model_name), 12, seed=5)
    rows = read_csv_export(open_page(model=model_name, episodes=12, seed=5, gamma=0.9))
    for state, returns in collect_returns(episodes, 0.9, first_visit_only=False).items():
        assert select_series(rows, state, "batch_mc")[-1] == pytest.approx(mean(returns), abs=1e-3)
        expected = select_series(rows, state, "certainty_equivalence")[-1]
        assert select_series(rows, state, "batch_td")[-1] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("procedure", ["averaged", "ordered"])
def test_pass_count_above_the_cost_limit_is_reported(procedure):
    episode = ", ".join(f"s{index}, 0" for index in range(200))
    page = open_page(data="typed", typed=episode, procedure=procedure, passes=10_000)
    assert page.diagnostic_codes == ["too_many_passes"]
    assert page.diagnostics[0].parameters["pass_count"] == page.frame.last_step < 10_000


@pytest.mark.parametrize(
    ("edit", "expected_text", "expected_value"),
    [
        ({"count.1": 2}, "A, 0, B, 0\nB, 1 ×2\nB, 0", 0.5),
        ({"count.2": 0}, "A, 0, B, 0\nB, 1 ×6", 0.86),
        ({"line.0": "A,2,B,0"}, "A,2,B,0\nB, 1 ×6\nB, 0", 2.75),
        ({"line.3": "A, 1"}, "A, 0, B, 0\nB, 1 ×6\nB, 0\nA, 1", 0.88),
    ],
)
def test_line_edit_replaces_the_dataset_with_typed_episodes(edit, expected_text, expected_value):
    page = open_page(edit)
    assert (page.query["data"], page.query["typed"]) == ("typed", expected_text)
    assert page.get_state_values("td")["A"] == expected_value


def test_line_edits_and_dataset_changes_apply_in_query_order():
    assert open_page({"count.0": 2, "menu.data": "aliased"}).query["data"] == "aliased"
    assert open_page({"menu.data": "aliased", "count.0": 2}).query["typed"].startswith("L, 0, X, 1 ×2")


@pytest.mark.parametrize("edit", [{"count.1": "many"}, {"count.9": 1}, {"line.0": "A, 0, , B"}])
def test_invalid_edit_changes_nothing(edit):
    page = open_page(edit)
    assert len(page.diagnostics) == 1
    assert page.query["data"] == "ab"


@pytest.mark.parametrize(
    "source_query",
    [{"data": name} for name in built_in_episodes()] + [{"model": name} for name in built_in_models()],
)
def test_no_op_edit_preserves_every_value(source_query):
    page = open_page(source_query, gamma=0.5, step=1)
    edited_page = page.update({"count.0": page.get_by_label("Count of episode 1").value})
    assert edited_page.query["data"] == "typed"
    assert edited_page.get_state_values("td").items() <= page.get_state_values("td").items()


def test_monte_carlo_reports_skipping_a_truncated_episode():
    page = open_page(data="typed", typed="A, 1, A, 1, A, 1, A ...", gamma=0.5)
    assert (page.get_state_values("mc"), page.get_state_values("td")) == ({"A": 0}, {"A": 2})
    assert "has no return" in page.text


@pytest.mark.parametrize("procedure", ["averaged", "summed", "random", "ordered"])
def test_no_episodes_leave_the_initial_values(procedure):
    assert open_page(episodes=0, procedure=procedure, initial=2).get_state_values("td")["C1"] == 2

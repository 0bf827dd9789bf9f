"""Dense, sparse and labeled inputs of `Model.from_arrays` and `Model.from_rows`."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import sim
from sim.mdp import Model

STATES = ["Sun", "Rain"]
FRAME = pd.DataFrame([[0.9, 0.1], [0.5, 0.5]], STATES, STATES)
REWARDS = pd.Series([2, -1], STATES)
VALUES = {"Sun": 15.78125, "Rain": 11.09375}  # (I − 0.9 P)⁻¹ R


def compute_values(*arguments, **options):
    return sim.solve(Model.from_arrays(*arguments, **options), 0.9).values


@pytest.mark.parametrize("convert", [list, np.array, sparse.csr_array])
def test_a_transition_matrix_defines_a_reward_process(convert):
    model = Model.from_arrays(convert([[0.5, 0.5, 0], [0.25, 0, 0.75], [0, 0, 1]]), [-1, 3, 0], states="ABT")
    assert sim.solve(model, 1).values == pytest.approx({"A": 4 / 3, "B": 10 / 3, "T": 0})


def test_a_3d_array_defines_a_decision_process():
    model = Model.from_arrays([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], [[1, 5], [0, 0]], actions=["stay", "go"])
    assert list(model.rows) == [("0", "stay", "0", 1, 1), ("0", "go", "1", 1, 5)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([[[0.5, 0.5]]], "shape"),
        ([[[1], [0, 1]]], "rectangular"),
        ([[[2, -1], [0, 1]]], r"transitions\[0, 0\]"),
        ([[[0, 1], [0, 1]], [1, 2, 3]], "rewards must have one of the shapes"),
        ([[[0, 1], [0, 0]], [0, 1]], "paid on leaving"),
    ],
)
def test_invalid_arrays_are_rejected(arguments, cause):
    with pytest.raises(sim.InputError, match=cause):
        Model.from_arrays(*arguments)


@pytest.mark.parametrize("rewards", [REWARDS, REWARDS[::-1]])
@pytest.mark.parametrize("states", [None, STATES, STATES[::-1], FRAME.index])
@pytest.mark.parametrize("frame", [FRAME, FRAME[::-1], FRAME.iloc[:, ::-1], FRAME.iloc[::-1, ::-1]])
def test_entries_are_matched_by_label_in_any_order(frame, states, rewards):
    assert compute_values(frame, rewards, states=states) == pytest.approx(VALUES)


@pytest.mark.parametrize(
    ("transitions", "rewards", "states"),
    [
        (FRAME.iloc[:, ::-1], [2, -1], STATES),
        (FRAME.to_numpy(), REWARDS[::-1], STATES),
        (FRAME.reset_index(drop=True), pd.Series([2, -1]), None),
        (pd.DataFrame(FRAME.to_numpy()), pd.Series([2, -1]), STATES),
        (FRAME, pd.DataFrame([[-1, -1], [2, 2]], STATES[::-1], STATES), None),
        (FRAME, [[2, 2], [-1, -1]], None),
        ([FRAME.loc["Sun"], FRAME.loc["Rain"][::-1]], REWARDS, None),
        (FRAME.rename(index=len, columns=len).iloc[:, ::-1], REWARDS.rename(len)[::-1], STATES),
        (sparse.csr_array(FRAME), sparse.csr_matrix([[2, 2], [-1, -1]]), STATES),
    ],
)
def test_labeled_and_unlabeled_arguments_combine(transitions, rewards, states):
    assert compute_values(transitions, rewards, states=states) == pytest.approx(VALUES)


def test_a_crosstab_may_have_states_on_one_axis_only():
    visits = pd.Series([3, 0, 1, 0, 2])
    frame = pd.crosstab(visits, visits.shift(-1), normalize="index")
    actual = {(row.state, row.next_state): row.probability for row in Model.from_arrays(frame).rows}
    assert actual == {("3", "0"): 1, ("0", "1"): 0.5, ("0", "2"): 0.5, ("1", "0"): 1}


def test_a_frame_per_action_is_matched_by_label():
    stay = pd.DataFrame(np.eye(2), STATES, STATES)
    rewards = pd.DataFrame({"stay": [3, 4], "go": [-1, 2]}, STATES[::-1])
    model = Model.from_arrays([FRAME, stay[::-1]], rewards, actions=["go", "stay"])
    assert sim.solve(model, 0.9, dict.fromkeys(STATES, "go")).values == pytest.approx(VALUES)
    assert sim.solve(model, 0.9, dict.fromkeys(STATES, "stay")).values == pytest.approx(
        {"Sun": 40, "Rain": 30}
    )


def test_a_start_and_a_policy_are_matched_by_label():
    start = pd.Series({"Rain": 0.75, "Sun": 0.25})
    assert Model.from_arrays(FRAME, start=start).start.tolist() == [0.25, 0.75]
    student = sim.load_model("student_mdp")
    policy = pd.Series({"FB": "Quit", "C3": "Study", "C2": "Study", "C1": "Study"})
    for argument in (policy, pd.get_dummies(policy, dtype=float)):
        assert sim.solve(student, 1, argument).values["FB"] == pytest.approx(6)
        assert len(sim.sample(student, 1, policy=argument, start=pd.Series({"FB": 1.0}))[0]) == 4


@pytest.mark.parametrize("name", ["student_mrp", "student_mdp"])
def test_rows_are_matched_by_column(name):
    model = sim.load_model(name)
    frame = model.to_frame().iloc[:, ::-1]
    for rows in (frame, frame.itertuples(index=False), [row for _, row in frame.iterrows()]):
        assert Model.from_rows(rows).rows == model.rows
    with pytest.raises(sim.InputError, match="exactly the columns"):
        Model.from_rows(frame.assign(done=True))


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ([FRAME], {"states": ["Sun", "Snow"]}, "no state 'Rain'"),
        ([FRAME], {"states": ["rain", "sun"]}, "no state 'Sun'"),
        ([FRAME], {"states": set(STATES)}, "in order"),
        ([FRAME.rename(columns=str.upper)], {}, "do not match"),
        ([pd.DataFrame(FRAME.to_numpy(), columns=[1, 2])], {}, "do not match"),
        ([FRAME.loc[["Sun", "Sun"]]], {}, "'Sun' 2 times"),
        ([pd.concat({"go": FRAME})], {}, "MultiIndex"),
        ([FRAME, REWARDS.rename(str.lower)], {}, "no state 'sun'"),
        ([FRAME, REWARDS[:1]], {}, "lacks a label.*'Rain'"),
        ([FRAME.iloc[:, ::-1], [[1, 2], [3, 4]]], {}, "reordered by label"),
        ([FRAME.replace(0.1, np.nan)], {}, r"\['Sun', 'Rain'\] is nan"),
        ([FRAME.assign(reward=REWARDS)], {}, "without the column 'reward'"),
        ([FRAME.T], {}, "needs transposing"),
        ([[[9, 1], [5, 3]]], {}, "counts or percentages"),
        ([100 * FRAME], {}, "Divide them by 100"),
        ([FRAME / 2], {}, "joint probabilities"),
        ([[[-1, 1], [2, -2]]], {}, "rates"),
        ([[[0, 1.00001], [0, 1]]], {}, r"is 1\.00001, not from 0 to 1"),
        ([np.full((3, 2, 2), 0.5)], {}, r"np\.transpose\(transitions, \(1, 0, 2\)\)"),
        ([[sparse.eye(2), sparse.eye(3)]], {}, "one 2-D shape"),
        ([np.full((2, 2, 2), 0.5), [[1, 2], [-np.inf, -np.inf]]], {}, "every action of '1'"),
        ([FRAME, [1, -np.inf]], {}, "not finite"),
    ],
)
def test_an_error_names_its_cause(arguments, options, cause):
    with pytest.raises(sim.InputError, match=cause):
        Model.from_arrays(*arguments, **options)


@pytest.mark.parametrize(
    "transitions", [np.array([[0, 1.0000001], [0, 1]], dtype="f4"), [[1 - 0.9 - 0.1, 1], [0, 1]]]
)
def test_roundoff_outside_the_unit_interval_is_clipped(transitions):
    model = Model.from_arrays(transitions)
    assert model.rows == (("0", None, "1", 1, 0),) and "roundoff" in model.notices[-1]


def test_roundoff_does_not_hide_a_terminal_state():
    assert Model.from_arrays([[0, 1], [-1e-17, 1]]).terminal.tolist() == [False, True]


def test_negative_infinity_marks_an_unavailable_action():
    model = Model.from_arrays([[[0.5, 0.5], [0, 1]], [[0, 1], [0.5, 0.5]]], [[4, 8], [-2, -np.inf]])
    assert sim.optimize(model, 0.9).values == pytest.approx({"0": -100 / 11, "1": -20})


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.coo_array, sparse.lil_array])
@pytest.mark.parametrize("action_count", [1, 2, 3])
def test_a_sparse_matrix_per_action_is_accepted(convert, action_count):
    rng = np.random.default_rng(0)
    transitions, rewards = rng.dirichlet([1, 1], (action_count, 2)), rng.normal(size=(action_count, 2, 2))
    expected = [
        (str(state), str(action), str(next_state), rewards[action, state, next_state])
        for state, action, next_state in np.ndindex(2, action_count, 2)
    ]
    model = Model.from_arrays(list(map(convert, transitions)), list(map(convert, rewards)))
    assert [(*row[:3], row.reward) for row in model.rows] == expected
    assert model.probabilities == pytest.approx(transitions.transpose(1, 0, 2).ravel())


def test_a_series_of_values_is_matched_by_label():
    model = sim.Model.from_rows([("A", None, "B", 1, 0), ("B", None, "End", 1, 0)], start="A")
    values = pd.Series({"End": 0.0, "B": 2.0, "A": 1.0})
    assert sim.figure(model, values) == sim.figure(model, {"A": 1.0, "B": 2.0})
    assert sim.evaluate(sim.sample(model, 1), "td", 1, alpha=0, initial=values).values == values.to_dict()

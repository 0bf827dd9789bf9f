"""The default console and file output of pandas, numpy and R."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import sim
from sim.formats import TextError, parse_episodes, parse_model

R_OUTPUT = re.findall(
    r"===== (\w+) .*\n([^=]*)", (Path(__file__).parent / "r_output" / "output.txt").read_text("utf-8")
)


def get_r_output(name):
    return [text for section, text in R_OUTPUT if section == name]


def create_stochastic_matrix(size):
    return np.random.default_rng(size).dirichlet(np.ones(size), size)


def assert_parses_to_chain(text, states, expected):
    model = parse_model(text)
    assert model.states == tuple(map(str, states))
    actual = np.zeros((len(states), len(states)))
    actual[model.state_indices, model.next_state_indices] = model.probabilities
    assert actual == pytest.approx(np.asarray(expected), abs=1e-5)
    return model


def format_wrapped(frame):
    with pd.option_context("display.max_columns", None, "display.width", 50):
        return repr(frame)


def format_savetxt(array, **options):
    np.savetxt(file := io.StringIO(), array, **options)
    return file.getvalue()


FRAME_WRITERS = {
    "to_string": pd.DataFrame.to_string,
    "to_csv": pd.DataFrame.to_csv,
    "wrapped": format_wrapped,
    "trimmed": lambda frame: frame.to_string().strip(),
    "no trailing spaces": lambda frame: re.sub(" +\n", "\r\n", format_wrapped(frame)),
    "prompt": lambda frame: f">>> print(frame)\n{frame.to_string()}\n",
    "dimensions": lambda frame: frame.to_string(show_dimensions=True),
}
LABELS = {
    "words": ["Sun", "Rain", "Fog", "Snow", "Hail", "Sleet", "Wind"],
    "spaces": ["Light sun", "Rain", "Very thick fog", "Snow", "Hail storm", "None", "Wind"],
    "numbered": [f"Class {i}" for i in range(7)],
    "integers": list(range(7)),
    "headings": ["S", "I", "R", "P", "start", "end", "A"],
    "cells": [f"({i}, 1)" for i in range(7)],
}


@pytest.mark.parametrize("writer", FRAME_WRITERS)
@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("axis_names", [(None, None), ("state", None), (None, "to"), ("row_0", "col_0")])
def test_a_frame_is_read_by_label(writer, labels, axis_names):
    states, expected = LABELS[labels], create_stochastic_matrix(7)
    frame = pd.DataFrame(expected, states, states).iloc[:, ::-1].assign(reward=np.arange(7) - 2.5)
    frame = frame.rename_axis(index=axis_names[0], columns=axis_names[1])
    model = assert_parses_to_chain(FRAME_WRITERS[writer](frame), states, expected)
    assert model.rewards.tolist() == (model.state_indices - 2.5).tolist()


@pytest.mark.parametrize("write", [str, pd.DataFrame.to_csv])
@pytest.mark.parametrize("axis", ["index", "columns"])
def test_a_frame_with_one_labeled_axis(write, axis):
    frame = pd.DataFrame(create_stochastic_matrix(3), **{axis: LABELS["spaces"][:3]})
    assert_parses_to_chain(write(frame), LABELS["spaces"][:3], create_stochastic_matrix(3))


@pytest.mark.parametrize("write", [str, pd.DataFrame.to_csv])
def test_a_crosstab_of_shifted_integers_and_a_pivot_with_missing_values(write):
    visits = pd.Series([0, 0, 1, 0, 1, 1, 1, 0], name="regime")
    crosstab = pd.crosstab(visits, visits.shift(-1), normalize="index")
    assert_parses_to_chain(write(crosstab), [0, 1], [[1 / 3, 2 / 3], [0.5, 0.5]])
    pivot = pd.DataFrame({"s": [*"ABB"], "t": [*"BAB"], "p": [1, 0.5, 0.5]}).pivot(
        index="s", columns="t", values="p"
    )
    assert_parses_to_chain(write(pivot), "AB", [[0, 1], [0.5, 0.5]])


@pytest.mark.parametrize(
    "text",
    [
        "\tRain\tSun\nstate\t\t\nSun\t0.1\t0.9\nRain\t0.5\t0.5\n\n2 rows × 2 columns",
        ",Rain,Sun\nweather,,\nSun,0.1,0.9\nRain,0.5,0.5",
        ",To Rain,To Sun\nFrom Sun,0.1,0.9\nFrom Rain,0.5,0.5",
        "To\u00a0Rain,To\u00a0Sun,reward,state\n0.1,0.9,0,From\u00a0Sun\n0.5,0.5,0,From\u00a0Rain",
        "state,to_Rain,to_Sun\nSun,0.1,0.9\nRain,0.5,0.5",
        "To/From,Rain,Sun\nfrom: Sun,0.1,0.9\nfrom: Rain,0.5,0.5",
        '# Notes, "Weather chains" 1960\n,Rain,Sun\n# a 5" gauge, "old\nSun,0.1,0.9\nRain,0.5,0.5',
    ],
)
def test_labels_with_prefixes_axis_names_or_comments(text):
    assert_parses_to_chain(text, ["Sun", "Rain"], [[0.9, 0.1], [0.5, 0.5]])


@pytest.mark.parametrize(
    "text",
    [
        "from Sun Rain\nSun  0.9 0.1 \nRain 0.5 0.5 ",
        "\\\nSun  Rain\n0.9   0.1\n0.5   0.5",
        " Sun Rain\nSun 0.9 0.1\nRain 0.5 0.5",
        "My chain\nstate  Sun  Rain\nSun    0.9   0.1\n\nRain   1/2   50%",
        "Sun  Rain\n.9     .1\n0.5    0.5",
    ],
)
def test_manually_aligned_tables(text):
    assert_parses_to_chain(text, ["Sun", "Rain"], [[0.9, 0.1], [0.5, 0.5]])


def test_groups_of_aligned_rows_are_not_wrapped_columns():
    text = "s a s' p\nA  go  B  1\nB  go  T  1\n\nA  no  A  1\nB  no  A  1"
    assert [row.next_state for row in parse_model(text).rows] == [*"BATA"]


def test_a_first_row_without_entries_does_not_prevent_header_detection():
    assert_parses_to_chain(
        ",A,B,T\nT,,,\nB,0.25,0,0.75\nA,0,1,0", "TBA", [[0, 0, 0], [0.75, 0, 0.25], [0, 1, 0]]
    )


@pytest.mark.parametrize(
    "write",
    [
        *FRAME_WRITERS.values(),
        lambda frame: frame.to_string(index=False),
        lambda frame: frame.set_index("state").to_string(),
        lambda frame: frame.set_index([*frame.columns[:2]]).to_string(),
    ],
)
def test_printed_edge_lists_and_logs(write):
    rows = [("Main hall", "go on", "Class 1", 0.25, -1.5), ("Main hall", "go on", "End", 0.75, 0)]
    model = sim.Model.from_rows([*rows, ("Class 1", "wait", "Main hall", 1, 12)])
    assert parse_model(write(model.to_frame())).rows == model.rows
    data = sim.sample(model, 9, max_steps=2)
    assert parse_episodes(write(data.to_frame())) == data


def test_a_printed_frame_without_actions():
    model = sim.load_model("student_mrp")
    assert parse_model(str(model.to_frame())).rows == model.rows


@pytest.mark.parametrize("size", [2, 7, 20])
@pytest.mark.parametrize(
    "write",
    [
        str,
        repr,
        format_savetxt,
        lambda array: format_savetxt(array, delimiter=",", header='The "true" chain, 1'),
        lambda array: repr(array.astype(np.float32)),
        lambda array: repr(array.view(np.matrix)),
        lambda array: repr(list(array)),
        lambda array: repr(list(map(list, array))),
        lambda array: f"Question 2\nP = np.{array!r}\n".replace("\n", "\r\n"),
        lambda array: repr(array)[:-1] + f",\n      shape={array.shape})",
    ],
)
def test_numpy_output(write, size):
    assert_parses_to_chain(write(create_stochastic_matrix(size)), range(size), create_stochastic_matrix(size))


def test_savetxt_with_an_edge_lists_header():
    text = format_savetxt([[0, 1, 1, 5]], fmt="%g", header="from to p reward")
    assert parse_model(text).rows == (("0", None, "1", 1, 5),)


@pytest.mark.parametrize("write", [str, lambda array: format_wrapped(pd.DataFrame(array))])
def test_an_error_in_wrapped_output_names_the_rows_first_line(write):
    matrix = np.full((8, 8), 0.125000001)
    matrix[3, 0] = 0.625
    text = write(matrix)
    with pytest.raises(TextError, match="from '3' sum") as error_info:
        parse_model(text)
    assert "0.625" in text.splitlines()[error_info.value.line - 1]


@pytest.mark.parametrize(
    ("name", "states"),
    [("unnamed", ["1", "2"]), *((name, ["Light sun", "Rain"]) for name in ("named", "edges"))],
)
def test_r_models(name, states):
    assert len(get_r_output(name)) >= 4
    for text in get_r_output(name):
        assert_parses_to_chain(text, states, [[0.9, 0.1], [0.5, 0.5]])


def test_a_wrapped_r_matrix():
    assert_parses_to_chain(
        *get_r_output("wide"), range(1, 15), (np.roll(np.eye(14), 1, axis=1) + 2 * np.eye(14)) / 3
    )


def test_r_logs():
    expected = parse_episodes("Light sun,0.5,Rain,-2\nRain,4")
    assert list(map(parse_episodes, get_r_output("log"))) == [expected] * 4


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_model, repr(np.eye(40)), "truncated"),
        (parse_model, str(np.eye(40)), "truncated"),
        (parse_model, pd.DataFrame(np.eye(9)).to_string(max_rows=4), "truncated"),
        (parse_model, pd.DataFrame(np.eye(9)).to_string(max_cols=4, show_dimensions=True), "truncated"),
        (parse_model, sim.load_model("student_mdp").to_frame().to_string(max_cols=4), "truncated"),
        (parse_episodes, sim.load_episodes("ab").to_frame().to_string(max_rows=4), "truncated"),
        (parse_episodes, sim.load_episodes("ab").to_frame().to_string(max_cols=4), "truncated"),
        (parse_model, *get_r_output("truncated"), "truncated"),
        (parse_model, *get_r_output("three_axes"), "three axes"),
        (parse_model, repr(np.full((2, 2, 2), 0.5)), "three axes"),
        (parse_model, str(sparse.csr_array(np.eye(2))), "toarray"),
    ],
)
def test_output_that_is_not_a_complete_table_is_rejected(parse, text, message):
    with pytest.raises(TextError, match=message):
        parse(text)

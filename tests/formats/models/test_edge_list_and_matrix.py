"""Edge lists and transition matrices."""

import pytest

from sim.formats import TextError, parse_model

EDGE_LIST = "state,next_state,probability,reward\nA,A,0.25,-1.5\nA,B,0.75,-1.5\nB,T,1,2\n"
MATRIX = "state,A,B,T,reward\nA,0.25,0.75,0,-1.5\nB,0,0,1,2\nT,0,0,1,0\n"
EXPECTED_ROWS = {("A", None, "A", 0.25, -1.5), ("A", None, "B", 0.75, -1.5), ("B", None, "T", 1, 2)}

FORMAT_VARIANTS = {
    "unchanged": lambda text: text,
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR line endings": lambda text: text.replace("\n", "\r"),
    "decimal commas": lambda text: "sep=;\n" + text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t").replace("\n", "\t\t\n"),
    "spaces": lambda text: text.replace(",", "   "),
    "padding": lambda text: text.replace(",", " , "),
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "title": lambda text: "Homework 3, question 2\n\n" + text,
    "upper case": lambda text: text.upper(),
    "quotes": lambda text: "\n".join('"' + line.replace(",", '","') + '"' for line in text.split()),
    "fractions": lambda text: text.replace("0.25", "1/4").replace("0.75", "75%").replace("-", "−"),
    "full-width digits": lambda text: text.replace("0.25", "０．２５"),
    "reversed columns": lambda text: "\n".join(",".join(line.split(",")[::-1]) for line in text.split()),
    "notes": lambda text: text.replace("\n", ",some notes\n"),
    "code fence": lambda text: f"```csv\n{text}```",
    "markdown": lambda text: "".join(
        f"| {line.replace(',', ' | ')} |\n" + "|---|---|\n" * (i == 0) for i, line in enumerate(text.split())
    ),
}


@pytest.mark.parametrize("text", [EDGE_LIST, MATRIX], ids=["edge list", "matrix"])
@pytest.mark.parametrize("variant", FORMAT_VARIANTS)
def test_format_variants_give_the_same_model(text, variant):
    model = parse_model(FORMAT_VARIANTS[variant](text))
    assert set(model.rows) == EXPECTED_ROWS
    assert model.states == ("A", "B", "T") and model.start.tolist() == [1, 0, 0]
    assert "Terminal, with no way out: 'T'." in model.notices


@pytest.mark.parametrize(
    "header", ["from,to,p,r", "s,s′,P(s′|s),R", "Current State,Next State,Prob.,Reward ($)"]
)
def test_column_aliases(header):
    assert set(parse_model(header + EDGE_LIST[EDGE_LIST.index("\n") :]).rows) == EXPECTED_ROWS


def test_a_matrix_is_matched_by_label():
    model = parse_model("where;exit;b;a\nin;0;0,5;0,5\na;0,1;0,9;0\nb;1;0;0")
    assert {(row.state, row.next_state): row.probability for row in model.rows} == {
        ("in", "a"): 0.5, ("in", "b"): 0.5, ("a", "exit"): 0.1, ("a", "b"): 0.9, ("b", "exit"): 1
    }  # fmt: skip


def test_a_matrix_whose_columns_differ_in_case():
    assert parse_model(",SUN,RAIN\nSun,0,1\nRain,1,0").states == ("Sun", "Rain")


@pytest.mark.parametrize(
    "text",
    [
        "0,1,0\n0,0,1\n1,0,0",
        "[[0. 1. 0.]\n [0. 0. 1.]\n [1. 0. 0.]]",
        "[[0, 1, 0], [0, 0, 1], [1, 0, 0]]",
        "0,1,2\n0,1,0\n0,0,1\n1,0,0",
        ",0,1,2\n0,0.0,1.0,0.0\n1,0.0,0.0,1.0\n2,1.0,0.0,0.0",
        "state,2,1,0\n0,,1,\n1,1,,\n2,,,1",
    ],
)
def test_matrices_of_numbered_states(text):
    assert [(row.state, row.next_state) for row in parse_model(text).rows] == [
        ("0", "1"),
        ("1", "2"),
        ("2", "0"),
    ]


def test_a_column_r_is_a_state_or_the_reward():
    assert parse_model(",S,I,R\nS,.9,.1,0\nI,0,.5,.5").states == ("S", "I", "R")
    assert parse_model(",A,B,R\nA,0,1,3\nB,1,0,4").rewards.tolist() == [3, 4]
    assert parse_model("0,1,3\n1,0,4").rewards.tolist() == [3, 4]


def test_rounded_probabilities_are_rescaled_with_a_notice():
    model = parse_model("from,to,p\nA,B,0.333\nA,C,0.333\nA,D,0.333")
    assert model.probabilities == pytest.approx([1 / 3] * 3, abs=1e-15)
    assert "summed to 0.999 and were rescaled" in model.notices[-1]


def test_a_misspelled_state_is_reported_as_terminal():
    notices = parse_model("from,to,p\nHome,Work,1\nWork,home,1").notices
    assert "Terminal, with no way out: 'home'." in notices and "letter case" in notices[1]


@pytest.mark.parametrize(
    ("cell", "expected"), [("1,250.5", 1250.5), ("-1.250,5", -1250.5), ("1 250,5", 1250.5)]
)
def test_thousands_separators(cell, expected):
    assert parse_model(f"from;to;p;r\nA;B;1;{cell}").rewards.tolist() == [expected]


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        (EDGE_LIST.replace("0.75", "0.7"), 2, 3, "from 'A' sum to 0.95"),
        (EDGE_LIST.replace("B,T,1,2", "B,B,0.9,0"), 4, 3, "from 'B' sum to 0.9"),
        (EDGE_LIST.replace("0.75", "75"), 3, 3, "from 0 to 1"),
        (EDGE_LIST.replace(",2\n", ",two\n"), 4, 4, "must be a number"),
        (EDGE_LIST.replace("B,T", "B,"), 4, 2, "next state is missing"),
        (EDGE_LIST.replace("reward", "gain"), 1, 4, "not a known column"),
        (EDGE_LIST.replace("reward", "p"), 1, 4, "both name the probability"),
        (EDGE_LIST.replace("probability", "probabilty"), 1, 3, "Did you mean 'probability'"),
        (EDGE_LIST.replace("B,T", '"B,T'), 4, None, "quotation mark"),
        ("from,to,weight\n0,1,1", 1, None, "no probability column"),
        ("from;to;p;r\nA;B;0,5;1.250\nA;C;0,5;0", 2, 4, "two ways"),
        ("s,a,s',p\nA,go,B,1\nB,,C,1", 3, 2, "action is missing"),
        (MATRIX.replace("0.75", "0.85"), 2, None, "from 'A' sum to 1.1"),
        (MATRIX.replace("0.75", "n/a"), 2, 3, "from 0 to 1"),
        (MATRIX.replace("B,0,0,1", "A,0,0,1"), 3, 1, "two rows"),
        (MATRIX.replace("T,0,0,1,0", "T,0,0,0,5"), 4, 5, "paid on leaving"),
        ("0.5,0.5\n0.5,0.5\n0.5,0.5", 1, None, "3 rows and 2 columns"),
        ('// mine\n{"format": "bellmanlab-model"}', 1, 1, "not valid JSON"),
        ('{\n"format": }', 2, 11, "not valid JSON"),
    ],
)
def test_errors_have_a_line_and_column(text, line, column, message):
    with pytest.raises(TextError, match=message) as error_info:
        parse_model(text)
    assert (error_info.value.line, error_info.value.column) == (line, column)

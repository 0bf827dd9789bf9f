"""(s, a, s′, r) tuples, and states with signed rewards."""

import pytest

import sim
from sim.formats import TextError, parse_episodes

STEPS = [("B", "east", -1, "C"), ("C", "east", -1, "D"), ("D", "exit", 10, "x")]
TUPLES = [(state, action, next_state, reward) for state, action, reward, next_state in STEPS]
LINES = "B, east, C, -1\nC, east, D, -1\nD, exit, x, +10\n"
MODEL = sim.Model.from_rows(
    (state, action, next_state, 1, reward) for state, action, next_state, reward in TUPLES
)


def parse_steps(text, model=None, layout=None):
    return [list(episode) for episode in parse_episodes(text, model, layout)]


@pytest.mark.parametrize("model", [None, MODEL])
@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES.replace(",", ""),
        LINES.replace(", ", "\t").replace("\n", "\r\n\r\n"),
        LINES.replace("\n", ", "),
        "Episode 1\n" + LINES,
        "s, a, s', r\n" + LINES,
        repr(TUPLES),
        "\n".join(map(repr, TUPLES)),
        "(B, east, C, −1) → (C, east, D, −1) → (D, exit, x, 10)",
        "(s, a, s′, r)\n(B, east, C, -1)\n(C, east, D, -1)\n(D, exit, x, 10)",
        "(s, a, r, s′)\n(B, east, -1, C),\n(C, east, -1, D),\n(D, exit, 10, x)",
    ],
)
def test_tuples_in_each_notation(text, model):
    data = parse_episodes(text, model)
    assert sim.evaluate(data, "first_visit_mc", 1).values == {"B": 8, "C": 9, "D": 10, "x": 0}
    assert list(map(list, data)) == [STEPS]


def test_episode_boundaries_between_tuples():
    assert parse_steps(LINES * 2) == [STEPS] * 2
    assert parse_steps(f"{TUPLES} x2\n(D, exit, x, 10)") == [STEPS, STEPS, STEPS[2:]]
    for separator in ("\nEpisode 2\n", "\nEpisode 2: ", " ...\n"):
        data = parse_episodes(LINES.replace("\n", separator, 1))
        assert list(map(list, data)) == [STEPS[:1], STEPS[1:]] and data.finished.tolist() == [False, True]


def test_numeric_tuples_are_disambiguated_by_continuity_or_a_model():
    expected = [[("0", "1", 5, "1"), ("1", "0", 3, "2")]]
    model = sim.parse_model("s,a,s',p,r\n0,1,1,1,5\n1,0,2,1,3")
    assert parse_steps("(0,1,1,5), (1,0,2,3)") == parse_steps("(0,1,5,1), (1,0,3,2)", model) == expected
    assert parse_steps("0,1,1,5\n1,0,2,3", model) == expected


def test_a_model_disambiguates_triples():
    steps = [("C3", None, -2, "Pass"), ("Pass", None, 10, "Sleep")]
    assert parse_steps("C3,Pass,-2\nPass,Sleep,10", sim.load_model("student_mrp")) == [steps]


def test_short_episodes_are_not_parsed_as_tuples():
    assert len(parse_steps("A,0,B,1\nB,0,C,1\nC,0,D,1")) == 3
    assert len(parse_steps("A,B,-1\nB,T,2", layout="state,action,reward")) == 2


@pytest.mark.parametrize(
    "text",
    [
        "A+3 → A+2 → B−4 → terminate",
        "A +3 -> A +2 -> B -4 -> terminate",
        "A + 3, A + 2, B - 4",
        "Episode 1: A+3 A+2.0 B-4 T",
    ],
)
def test_states_with_signed_rewards(text):
    values = sim.evaluate(parse_episodes(text), "every_visit_mc", 1).values
    assert (values["A"], values["B"]) == (-0.5, -4)


def test_a_model_distinguishes_a_hyphen_from_a_sign():
    model = sim.parse_model("from,to,p,r\ns-1,s-2,1,-3\ns-2,T,1,-4")
    expected = [[("s-1", None, -3, "s-2"), ("s-2", None, -4, "T")]]
    assert parse_steps("s-1 → s-2 → T", model) == parse_steps("s-1-3 → s-2-4 → T", model) == expected


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("0,east,1,5\n1,east,2,3", 1, "header state,action,next_state,reward"),
        ("0,1,1,-1\n1,1,2,-1\n2,0,3,10", 1, "header state,action,next_state,reward"),
        ("(0,1,1,1), (1,0,0,2)", 1, "State the layout"),
        ("A,B,-1\nB,T,2", 1, "header state,next_state,reward"),
        ("(0,1,0,4,0), (4,1,1,8,1)", 1, "tuples of five"),
        (LINES.replace("+10", "ten"), 3, "not 'ten'"),
        (LINES.replace(", D,", ","), 2, "the other lines"),
        (LINES.replace("+10", "10 x2"), 3, "repeats a whole episode"),
        ("(B,east,C,-1), (D,exit,x,10)", 1, "tuple 2"),
        ("s-1 → s-2 → end", 1, "hyphen"),
        ("A+1 → T\nA+3 → B → A-1", 2, "signed reward.*not 'B'"),
    ],
)
def test_ambiguous_or_invalid_lines_are_rejected(text, line, message):
    with pytest.raises(TextError, match=message) as error_info:
        parse_episodes(text)
    assert error_info.value.line == line

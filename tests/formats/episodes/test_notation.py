"""The lecture notation, with one episode per line."""

import pytest

import sim
from sim.formats import TextError, parse_episodes

EXPECTED_STEPS = [("A", None, 0.5, "B"), ("B", None, -1, "END")]


def parse_steps(text, model=None, **options):
    return [list(episode) for episode in parse_episodes(text, model and sim.load_model(model), **options)]


@pytest.mark.parametrize(
    "text",
    [
        "A,0.5,B,-1",
        "\ufeff A , 1/2 , B , −1 ,,\r\n\r\n",
        "A 50% B –1",
        "A;0,5;B;-1",
        "A\t0,5\tB\t-1\t\t",
        "(A, .5, B, -1).",
        "A → 0.5 → B → -1",
        "A, 0.5 -> B, -1",
        "A --0.5--> B ---1--> END",
        "A -(r = 0.5)-> B -[-1]-> END",
        "[('A', 0.5), ('B', -1)]",
        "(A, 0.5, B), (B, -1, END)",
        "s0=A, r0=0.5, s1=B, r1=-1",
        '"A,0.5,B,-1"',
        "1. A,0.5,B,-1",
        "Episode 1: A,0.5,B,-1",
        "Episode 1\nA,0.5,B,-1",
        "τ₁ = (A, 0.5, B, -1)",
        "Homework 3\n\nA,0.5,B,-1",
        "# seen on Monday\nA,0.5,B,-1 # twice?",
        "```\nA,0.5,B,-1\n```",
    ],
)
def test_notation_variants_give_the_same_episode(text):
    assert parse_steps(text) == [EXPECTED_STEPS]
    assert parse_episodes(text)[0].finished


@pytest.mark.parametrize("text", ["(s3, a1, 0, s2, a1, 1, terminal)", "(s3,a1,0,s2), (s2,a1,1,terminal)"])
def test_steps_with_actions(text):
    assert parse_steps(text) == [[("s3", "a1", 0, "s2"), ("s2", "a1", 1, "terminal")]]


@pytest.mark.parametrize("count", [" x6", ", x6", " ×6", ",×6", " (x6)", " * 6", " (observed 6 times)"])
def test_repeat_counts(count):
    assert parse_steps(f"B,1{count}") == [[("B", None, 1, "END")]] * 6


@pytest.mark.parametrize("text", ["x1,0,x2,1,x6", "x1 0 x2 1 x6", "x1, 0, x2, 1, x6"])
def test_a_state_named_like_a_repeat_count(text):
    assert parse_steps(text) == [[("x1", None, 0, "x2"), ("x2", None, 1, "x6")]]


@pytest.mark.parametrize(
    "text", ["A,0,B,...", "A,0,B…", "(A, 0, B, ...)", "A -> 0 -> B -> ...", "A,0,B,7 ..."]
)
def test_an_ellipsis_marks_a_truncated_episode(text):
    data = parse_episodes(text)
    assert list(data[0]) == [("A", None, 0, "B")]
    assert not data[0].finished and not data.terminal.any()
    assert bool(data.notices) == ("7" in text)


def test_an_episode_that_ends_in_a_nonterminal_state_is_truncated():
    data = parse_episodes("A,0,B\nB,1")
    assert data.finished.tolist() == [False, True]
    assert "cut off: 'B'" in data.notices[0]


def test_states_are_ordered_by_first_occurrence():
    assert parse_episodes("A,0\nB,1\nA,0").states == ("A", "B", "END")


def test_the_implicit_end_state_differs_from_a_state_named_end():
    assert parse_steps("END,1,A,2") == [[("END", None, 1, "A"), ("A", None, 2, "END′")]]


def test_names_with_special_characters():
    data = parse_episodes('=1+1, 0, <b>x</b>, 1, $a_b$, 2, NA, 3, 강의 1, 4, "a, b", 5, (0,1), 6')
    assert data.states == ("=1+1", "<b>x</b>", "$a_b$", "NA", "강의 1", "a, b", "(0,1)", "END")


def test_readings_describe_each_parsed_line():
    data = parse_episodes("A,go,0,B ...\n\nB,stop,1 x6")
    assert list(map(str, data.readings)) == [
        "Line 1: A —(go, r = 0)→ B; cut off",
        "Line 3: B —(stop, r = 1)→ END; finished; 6 times",
    ]
    assert "78 more steps" in parse_episodes("A,1," * 100).readings[0].description


def test_numbers_alone_need_a_layout_or_a_model():
    with pytest.raises(TextError, match="State the layout, or give a model"):
        parse_episodes("0,1,1,0,2,1")
    assert parse_steps("0,1,1,0,2,1", layout="sar") == [[("0", "1", 1, "0"), ("0", "2", 1, "END")]]
    assert [len(episode) for episode in parse_steps("0,1,1,0,2,1", layout="state, reward")] == [3]
    model = sim.parse_model("from,to,p,r\n0,1,1,1\n1,2,1,0\n2,3,1,1")
    assert [step.next_state for step in parse_episodes("0,1,1,0,2,1", model)[0]] == ["1", "2", "3"]
    assert [step.reward for step in parse_episodes("0 1 2 3", model)[0]] == [1, 0, 1]


def test_other_lines_disambiguate_a_numeric_line():
    assert [len(episode) for episode in parse_steps("0,1,1,0,2,1\n0,-1,2,-1")] == [3, 2]


@pytest.mark.parametrize("text", ["C1 C2 Sleep", "C1 → C2 → terminal", "C1,-2,C2,-2", "C1,-2,C2,-2,Sleep,0"])
def test_a_model_supplies_rewards_and_the_terminal_state(text):
    model = sim.load_model("student_mrp")
    data = parse_episodes(text, model)
    assert list(data[0]) == [("C1", None, -2, "C2"), ("C2", None, -2, "Sleep")]
    assert data.states == model.states and data[0].finished and not data.notices
    rows = [model.rows[i] for i in data.match_model_transitions(model)[data.transition_indices]]
    assert [(row.state, row.next_state) for row in rows] == [("C1", "C2"), ("C2", "Sleep")]


@pytest.mark.parametrize("text", ["C1 C2 Sleep", "C1 Study C2 Sleep Sleep", "C1,Study,-2,C2,Sleep,0"])
def test_a_model_supplies_actions(text):
    assert parse_steps(text, "student_mdp") == [[("C1", "Study", -2, "C2"), ("C2", "Sleep", 0, "Sleep")]]


def test_the_reward_identifies_the_terminal_state():
    assert [episode[-1].next_state for episode in parse_steps("E,1\nA,0", "random_walk_5")] == ["R", "L"]


def test_explicit_rewards_take_precedence_over_the_model():
    model = sim.load_model("student_mrp")
    data = parse_episodes("C1,5,C2", model)
    assert data[0][0].reward == 5 and not data[0].finished
    assert data.match_model_transitions(model).tolist() == [-1]
    assert "not in the model" in data.notices[-1]


def test_a_model_with_two_rewards_cannot_supply_one():
    model = sim.parse_model("from,to,p,r\nA,B,0.5,1\nA,B,0.5,2")
    with pytest.raises(TextError, match="more than one reward"):
        parse_episodes("A B", model)


@pytest.mark.parametrize(
    ("text", "model", "line", "column", "message"),
    [
        ("B,1\nA,0,B,x", None, 2, 4, "must be a number, not 'x'"),
        ("A,0,,1", None, 1, 3, "missing"),
        ("A,1e400", None, 1, 2, "limit"),
        ("C1 C2 Sleep", None, 1, None, "give a model"),
        ("A,0,B,0\nB,1,1\nB,1", None, 2, None, "the other lines"),
        ("A,0,B,0; B,1", None, 1, None, "semicolons"),
        ("B,1,x6", None, 1, None, "count or a state"),
        ("(A,a,0,B), (C,a,1,D)", None, 1, None, "tuple 2"),
        ('A,0,"B,1', None, 1, None, "quotation mark"),
        ("C1 C2 Slep", "student_mrp", 1, 3, "Did you mean 'Sleep'"),
        ("C1 Pass", "student_mrp", 1, 1, "no transition from 'C1' to 'Pass'"),
        ("C2 Sleep C1", "student_mrp", 1, 2, "terminal"),
        ("C1 Pass", "student_mdp", 1, 2, "no state 'Pass'"),
        ("C1 Study C2 Stdy C3", "student_mdp", 1, 4, "Did you mean 'Study'"),
    ],
)
def test_errors_have_a_line_and_column(text, model, line, column, message):
    with pytest.raises(TextError, match=message) as error_info:
        parse_steps(text, model)
    assert (error_info.value.line, error_info.value.column) == (line, column)


def test_a_repeat_count_over_the_limit_is_rejected_before_it_is_expanded():
    with pytest.raises(sim.InputError, match="10,000,000 steps"):
        parse_episodes("A,1 x99999999999999999999")


def test_an_unknown_name_is_located_even_if_its_suggested_spelling_precedes_it():
    with pytest.raises(sim.InputError, match=r"Line 1, column 2: .*'C11'"):
        sim.parse_episodes("C1 C11", sim.load_model("student_mrp"))

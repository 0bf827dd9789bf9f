"""Property tests: for any text, a parser returns a valid result or raises InputError."""

import json
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import sim
from sim import formats

deterministic = settings(derandomize=True, deadline=None, max_examples=300, database=None)

MODEL = sim.parse_model("s,a,s',p,r\nA,go,B,1,0\nB,go,A,0.5,1\nB,go,T,0.5,1\nB,0,1,1,0")
SEED_TEXTS = [
    "state,action,next_state,probability,reward,start_probability\nA,go,B,1,0,1\nB,go,T,0.5,1,\nB,go,A,0.5,1,",
    "state,A,B,reward\nA,0.5,0.5,1\nB,0,1,0",
    "0.5 0.5\n0 1",
    "episode,t,state,action,reward,next_state,terminated,truncated\n1,0,A,go,0,B,0,0\n1,1,B,go,1,T,1,0",
    "episode,state,reward,done\n1,A,0,0\n1,B,1,1\n2,A,0,0\n2,B,,0",
    "A,0,B,1 x6\n(A, 0, B, ...)",
    "(A,go,0,B), (B,go,1,T)\nA -> B -> T",
    "     A  \\\nA  0.5   \nB  0.0   \n\n     B  \nA  0.5  \nB  1.0  ",
    "array([[0.5, 0.5],\n       [0. , 1. ]], dtype=float32)",
    "game,step,state,reward,mask\n1,0,A,0,1\n2,0,A,0,1\n1,1,B,1,0",
    "A, go, B, 0\nB, go, T, 1",
    "A+0 → B−1 → T",
    formats.model_to_json(MODEL),
]
FRAGMENTS = [
    *",;\t|\n\r \"'()[]{}#=…×²",
    "A",
    "B",
    "T",
    "0",
    "1",
    "-1",
    "0.5",
    "1/0",
    "1e999",
    "9" * 5000,
    "x2",
]
FRAGMENTS += ["", "->", "state", "reward", "null", "NaN", "\0", "\ud800", "..."]


@st.composite
def mutate_seed_text(draw):
    text = draw(st.sampled_from(SEED_TEXTS))
    for _ in range(draw(st.integers(0, 4))):
        offset = draw(st.integers(0, len(text)))
        text = (
            text[:offset]
            + draw(st.sampled_from(FRAGMENTS))
            + text[offset + draw(st.sampled_from([0, 1, 2, 9])) :]
        )
    return text


texts = (
    mutate_seed_text() | st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join) | st.text(max_size=30)
)
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["A", "B", "1/2"]),
    lambda children: st.lists(children, max_size=5) | st.dictionaries(st.sampled_from("ABC"), children),
    max_leaves=8,
)


def assert_valid_model_or_input_error(text):
    with suppress(sim.InputError):
        model = sim.parse_model(text)
        assert np.allclose(np.bincount(model.transition_state_actions, model.probabilities), 1)
        assert np.isfinite(model.rewards).all() and np.isclose(model.start[~model.terminal].sum(), 1)


@deterministic
@given(texts)
def test_arbitrary_text_gives_a_valid_model_or_an_input_error(text):
    assert_valid_model_or_input_error(text)


@deterministic
@given(st.sampled_from(["states", "start", "positions", "transitions", "version", "grid"]), json_values)
def test_arbitrary_json_gives_a_valid_model_or_an_input_error(key, value):
    assert_valid_model_or_input_error(json.dumps(json.loads(SEED_TEXTS[-1]) | {key: value}))


@deterministic
@given(texts, st.sampled_from([None, MODEL]), st.sampled_from([None, None, None, *formats.LAYOUTS]))
def test_arbitrary_text_gives_valid_episodes_or_an_input_error(text, model, layout):
    with suppress(sim.InputError):
        data = sim.parse_episodes(text, model, layout)
        assert (
            np.isfinite(data.rewards).all()
            and not data.terminal[data.state_indices].any()
            and all(data.states)
        )
        for episode in data[:5]:
            assert episode
            assert [step.next_state for step in episode[:-1]] == [step.state for step in episode[1:]]


names = st.text(st.sampled_from("aA01 ,;\t|\"'=#-.`\n가"), min_size=1, max_size=4).filter(
    lambda name: name == name.strip()
)


@deterministic
@given(st.lists(names, min_size=3, max_size=3, unique=True), st.floats(-1e100, 1e100))
def test_arbitrary_names_and_rewards_round_trip(states, reward):
    a, b, c = states
    model = sim.Model.from_rows([(a, c, b, 1, reward), (b, a, c, 1, 0.5)], start=a)
    for serialize in (formats.model_to_csv, formats.model_to_json):
        assert sim.parse_model(serialize(model)).rows == model.rows
    data = sim.sample(model, 1)
    assert list(sim.parse_episodes(formats.episodes_to_csv(data))) == list(data)

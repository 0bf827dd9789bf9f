"""The log format."""

import pytest

import sim
from sim.formats import TextError, built_in_models, episodes_to_csv, parse_episodes

LOG = "episode,state,action,reward,next_state\n1,A,go,0.5,B\n1,B,go,-1,T\n2,B,stop,2,T\n"
EXPECTED_EPISODES = [[("A", "go", 0.5, "B"), ("B", "go", -1, "T")], [("B", "stop", 2, "T")]]


def parse_state_sequences(text, model=None):
    """Each episode's states, with … after one that was truncated."""
    return [
        " ".join([episode[0].state, *(step.next_state for step in episode)]) + "…" * (not episode.finished)
        for episode in parse_episodes(text, model)
    ]


@pytest.mark.parametrize(
    "text",
    [
        LOG,
        "\ufeff" + LOG.replace("\n", "\r\n\r\n"),
        "Monday's runs\n,,,,\n" + LOG.replace(",", " , "),
        LOG.replace(",", ";").replace("0.5", "0,5"),
        LOG.replace(",", "\t").replace("next_state", "Next State"),
        "r,s′,a,s\n0.5,B,go,A\n-1,T,go,B\n2,T,stop,B",
        "episode,state,action,reward,next_state\n1,A,go,0.5,B\n2,B,stop,2,T\n1,B,go,-1,T",
        "episode,state,action,reward,next_state\n1,A,go,0.5,B\n,B,go,-1,T\n2,B,stop,2,T",
        "episode,t,state,action,reward,next_state\n1,10,B,go,-1,T\n1,9,A,go,0.5,B\n2,0,B,stop,2,T",
        "episode,state,action,reward\n1,A,go,0.5\n1,B,go,-1\n1,T,,\n2,B,stop,2\n2,T,,",
        ",obs,action,reward,next_obs,done\n0,A,go,0.5,B,False\n1,B,go,-1,T,True\n2,B,stop,2,T,1.0",
    ],
)
def test_format_variants_give_the_same_episodes(text):
    data = parse_episodes(text)
    assert list(map(list, data)) == EXPECTED_EPISODES
    assert data.finished.all() and data.terminal.tolist() == [False, False, True]


def test_discontinuous_rows_are_separate_episodes():
    assert parse_state_sequences("state,reward,next_state\nA,1,B\nC,1,A\nB,1,T") == ["A B…", "C A…", "B T"]


@pytest.mark.parametrize(
    ("columns", "flags", "finished"),
    [
        ("terminated,truncated", "true,false", True),
        ("terminated,truncated", "false,true", False),
        ("terminated,truncated", "true,true", True),
        ("terminated,truncated", "false,false", False),
        ("done", "1", True),
        ("done", "0", False),
        ("done,truncated", "1,1", False),
        ("truncated", "yes", False),
        ("truncated", "no", True),
    ],
)
def test_end_flags_distinguish_termination_from_truncation(columns, flags, finished):
    data = parse_episodes(f"episode,state,reward,next_state,{columns}\n1,A,1,A,{flags}")
    assert data[0].finished == finished and not data.terminal.any()


def test_a_flag_ends_an_episode_even_if_the_next_row_is_continuous():
    assert parse_state_sequences("state,reward,next_state,done\nA,1,A,1\nA,1,A,0") == ["A A", "A A…"]


def test_without_next_states_the_last_row_of_a_truncated_episode_is_only_a_state():
    assert parse_state_sequences("state,reward,done\nA,1,0\nB,2,1\nB,3,0\nA,1,0") == ["A B END", "B A…"]


def test_a_model_supplies_rewards_and_order():
    model = sim.load_model("student_mrp")
    data = parse_episodes("state,next_state\nC3,Pass\nPass,Sleep\nC1,FB", model)
    assert [[step.reward for step in episode] for episode in data] == [[-2, 10], [-2]]
    assert data.states == model.states and data.finished.tolist() == [True, False]


def test_states_named_like_columns_are_not_a_header():
    model = sim.parse_model("from,to,p,r\nstart,next,1,1\nnext,end,1,2")
    assert parse_state_sequences("start, next, end", model) == ["start next end"]


@pytest.mark.parametrize("name", built_in_models())
def test_sampled_episodes_round_trip(name):
    model = sim.load_model(name)
    data = sim.sample(model, 20, seed=3, max_steps=6)
    for parsed in (parse_episodes(episodes_to_csv(data)), parse_episodes(episodes_to_csv(data), model)):
        assert list(parsed) == list(data) and parsed.finished.tolist() == data.finished.tolist()
    assert (
        parsed.match_model_transitions(model)[parsed.transition_indices].tolist()
        == data.transition_indices.tolist()
    )


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        (LOG.replace("1,B,go", "1,C,go"), 3, 2, "starts at 'C'.*led to 'B'"),
        (LOG.replace("-1", "n/a"), 3, 4, "must be a number"),
        (LOG.replace("-1", ""), 3, 4, "reward is missing"),
        (LOG.replace("2,B", "\n2,"), 5, 2, "state is missing"),
        (LOG.replace("reward", "rewad"), 1, 4, "Did you mean 'reward'"),
        (LOG.replace("0.5", "0,5"), 2, 6, "decimal comma"),
        ("state,reward\nA,1\nB,2", 1, None, "which rows connect"),
        ("state,reward,done\nA,1,maybe", 2, 3, "true or false"),
        ("state,reward,next_state,truncated\nA,1,,1", 2, 3, "needs its next state"),
        ("from,to,p\nA,B,1", 1, None, "a model and not episodes"),
    ],
)
def test_errors_have_a_line_and_column(text, line, column, message):
    with pytest.raises(TextError, match=message) as error_info:
        parse_episodes(text)
    assert (error_info.value.line, error_info.value.column) == (line, column)


def test_a_log_over_the_row_limit_is_rejected(monkeypatch):
    monkeypatch.setattr("sim.formats.episodes.log.reader.MAX_PARSED_TIME_STEPS", 2)
    with pytest.raises(sim.InputError, match="limit"):
        parse_episodes(LOG)

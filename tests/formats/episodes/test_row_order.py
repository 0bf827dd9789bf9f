"""A log's episodes are recovered however their rows are numbered and ordered."""

import pandas as pd
import pytest

import sim
from sim.formats import TextError, parse_episodes

DATA = sim.sample(sim.load_model("student_mrp"), 12, seed=1)
RUN_HEADINGS = ["run", "game", "trial", "Seed", "session_id", "Durchlauf", "id"]
ROW_ORDERS = {
    "unchanged": lambda frame: frame,
    "reversed": lambda frame: frame[::-1],
    "interleaved": lambda frame: frame.sort_values("step", kind="stable"),
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
}


def create_log(first_step=0, with_next_state=True):
    """Three runs, each of the episodes 0 to 3."""
    frame = DATA.to_frame()[["episode", "state", "reward", *["next_state"] * with_next_state]]
    episode_index = frame.episode - 1
    return frame.assign(
        step=frame.groupby("episode").cumcount() + first_step,
        run=episode_index // 4,
        episode=episode_index % 4,
    )


def list_visits(data):
    return [[(step.state, step.reward) for step in episode] for episode in data]


def parse_frame(frame):
    data = parse_episodes(frame.to_csv(index=False))
    assert data.finished.all()
    return list_visits(data)


@pytest.mark.parametrize("with_next_state", [True, False])
@pytest.mark.parametrize("first_step", [0, 1])
@pytest.mark.parametrize("order", ROW_ORDERS)
@pytest.mark.parametrize("heading", RUN_HEADINGS)
def test_a_run_column_under_any_heading(heading, order, first_step, with_next_state):
    frame = ROW_ORDERS[order](create_log(first_step, with_next_state))
    runs_only = frame.assign(run=4 * frame.run + frame.episode).drop(columns="episode")
    expected = [list_visits(DATA)[i] for i in runs_only.run.unique()]
    for log in (frame, runs_only):
        assert parse_frame(log.rename(columns={"run": heading})) == expected


@pytest.mark.parametrize("with_next_state", [True, False])
@pytest.mark.parametrize("heading", ["step", "t", "time", "step_no", "tick"])
@pytest.mark.parametrize("first_step", [0, 1])
@pytest.mark.parametrize("dropped_columns", [["run"], ["run", "episode"]])
def test_a_counter_that_restarts_begins_an_episode(dropped_columns, first_step, heading, with_next_state):
    frame = (
        create_log(first_step, with_next_state)
        .drop(columns=dropped_columns)
        .rename(columns={"step": heading})
    )
    assert parse_frame(frame) == list_visits(DATA)
    if heading != "time":
        assert parse_frame(frame[::-1]) == list_visits(DATA[::-1])


@pytest.mark.parametrize("heading", RUN_HEADINGS)
def test_episode_numbers_that_restart_without_a_counter_or_with_a_global_one(heading):
    frame = create_log(with_next_state=False).rename(columns={"run": heading})
    for log in (frame.drop(columns="step"), frame.assign(step=range(len(frame)))):
        assert parse_frame(log) == list_visits(DATA)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("step,state,reward\n0,A,1\n0,A,2\n0,B,3", "A,1\nA,2\nB,3"),
        ("step,state,reward\n5,A,1\n6,B,2\n0,A,3\n1,B,4", "A,1,B,2\nA,3,B,4"),
        ("step,time,state,reward\n0,7,A,1\n1,9,B,2\n0,12,A,3", "A,1,B,2\nA,3"),
        ("episode,time,state,reward\n1,0,A,1\n1,0,B,2\n1,1,A,3\n1,1,B,4", "A,1,B,2,A,3,B,4"),
        ("episode,time,state,reward\n1,5,A,1\n1,15,B,2\n1,10,A,3\n1,10,B,4", "A,1,B,2,A,3,B,4"),
        ("time,state,reward,done,note\n8,A,1,0,x\n7,B,2,1,x", "A,1,B,2"),
        ("episode,step,state,reward\n1,0,A,1\n1,1,B,2\n1,1,A,3", "A,1,B,2,A,3"),
        ("episode,round,state,reward\n1,0,A,1\n2,0,B,2\n1,1,B,3\n2,1,A,4", "A,1,B,3\nB,2,A,4"),
        ("run,episode,state,reward\n1,1,A,1\n,,B,2\n2,1,A,3\n,,B,4", "A,1,B,2\nA,3,B,4"),
        (
            "game,step,state,reward,next_state\n1,0,A,1,B\n1,1,B,1,A\n2,0,A,3,B\n2,1,B,4,T",
            "A,1,B,1,A ...\nA,3,B,4,T",
        ),
        ("t,state,reward,next_state\n3,A,1,B\n2,B,2,A\n3,A,3,B\n7,A,4,T", "A,1,B ...\nB,2,A,3,B ...\nA,4,T"),
    ],
)
def test_irregular_counters(text, expected):
    assert parse_episodes(text) == parse_episodes(expected)


def test_interleaved_rows_without_a_key_column_are_rejected():
    frame = ROW_ORDERS["interleaved"](create_log().drop(columns="run"))
    with pytest.raises(TextError, match="step counter repeats"):
        parse_frame(frame)


def test_a_counter_that_never_restarts_does_not_define_episode_boundaries():
    with pytest.raises(TextError, match="which rows connect"):
        parse_episodes("step,state,reward\n0,A,1\n1,B,2\n2,A,1")


def test_two_equally_consistent_orders_are_rejected():
    frame = pd.DataFrame({"team": [*"xyx"], "step": [0, 0, 1], "state": [*"ABC"], "reward": 1})
    with pytest.raises(TextError, match="'team' may or may not"):
        parse_frame(frame)

"""Columns and labels that change a table's meaning are used or rejected, and errors name the cause."""

import gymnasium
import pytest

import sim
from sim.formats import TextError, parse_episodes, parse_model, write_csv

EDGE_LIST = "state,next_state,probability,reward\nA,A,0.25,1\nA,B,0.75,2\nB,T,1,3"
LOG = "episode,state,reward,next_state\n1,A,1,A\n1,A,2,B\n1,B,3,T"
MATRIX = "state,A,B,T\nA,0.25,0.75,0\nB,0,0,1\nT,0,0,1"


def add_column(text, cells):
    return "\n".join(map(",".join, zip(text.split("\n"), cells.split(","), strict=True)))


@pytest.mark.parametrize("heading", ["done", "Terminal", "terminated", "is_done", "absorbing", "game over"])
def test_a_flagged_transition_terminates_the_episode(heading):
    model = parse_model(
        f"state,action,probability,next_state,reward,{heading}\nA,go,1,G,-1,True\nG,go,1,A,-1,False"
    )
    assert sim.solve(model, 0.9).values == pytest.approx({"A": -1, "G": -1.9, "END": 0})


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking-v1"])
def test_an_exported_gymnasium_table_has_the_environments_values(name):
    env = gymnasium.make(name)
    rows = [
        (state, action, *outcome)
        for state, outcomes_by_action in env.unwrapped.P.items()
        for action, outcomes in outcomes_by_action.items()
        for outcome in outcomes
    ]
    model = parse_model(write_csv([("state", "action", "p", "next_state", "reward", "done"), *rows]))
    reference_model = sim.Model.from_gymnasium(env)
    expected, actual = sim.optimize(reference_model, 0.9).values, sim.optimize(model, 0.9).values
    assert all(
        actual[state] == pytest.approx(expected[state]) for state in reference_model.state_actions_by_name
    )


@pytest.mark.parametrize("cells", ["initial,0,,1", "is_start,no,no,yes", "start_prob,,,100%"])
def test_start_column_aliases(cells):
    assert parse_model(add_column(EDGE_LIST, cells)).start.tolist() == [0, 1, 0]


@pytest.mark.parametrize("heading", ["terminals", "finished", "episode_end", "TimeLimit.truncated"])
def test_end_flag_column_aliases(heading):
    data = parse_episodes(f"state,reward,next_state,{heading}\nA,1,A,True\nA,2,A,True")
    assert data.finished.tolist() == ["trunc" not in heading] * 2


@pytest.mark.parametrize("header", ["idstatefrom,idaction,idstateto", "state_id,Action No.,next_state_idx"])
def test_headings_with_an_id_prefix_or_suffix(header):
    assert parse_model(f"{header},probability,reward\n0,2,1,1,5").rows == (("0", "2", "1", 1, 5),)


@pytest.mark.parametrize(
    ("parse", "text", "cells"),
    [
        *(
            (parse, text, cells)
            for parse, text in [(parse_model, EDGE_LIST), (parse_episodes, LOG)]
            for cells in [
                "notes,first,,wait ... what",
                "reward note,small,,large",
                "total_reward,1,3,6",
                "raw_reward,1,2,3",
                "cost,-1,-2,-3",
                "penalty,0,,0",
                "discount,1,1,0",
                "not_done,True,True,False",
                "state_id,7,7,8",
                "final,draft,draft,yes",
            ]
        ),
        (parse_model, EDGE_LIST, "count,10,30,7"),
        (parse_model, EDGE_LIST, "done,0,0,1"),
        (parse_model, EDGE_LIST, "truncated,0,0,0"),
        (parse_episodes, LOG, "weight,1,1,1"),
        (parse_episodes, LOG, "action_prob,0.5,0.5,1"),
        (parse_episodes, LOG, "finished,yes,yes,yes"),
        (parse_episodes, LOG, "trial,1,2,3"),
        (parse_model, MATRIX, "terminal,no,no,yes"),
        (parse_model, MATRIX, "start,yes,no,no"),
    ],
)
def test_a_redundant_column_is_accepted(parse, text, cells):
    assert parse(add_column(text, cells)).to_frame().equals(parse(text).to_frame())


@pytest.mark.parametrize(("parse", "text"), [(parse_model, EDGE_LIST), (parse_episodes, LOG)])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("cost,,1,0", "holds costs"),
        ("Fuel cost,$1,$2,$2", "holds costs"),
        ("reward.1,0,0,5", "more rewards"),
        ("shaped_reward,1,2,4", "more rewards"),
        ("bonus,,,1", "more rewards"),
        ("gamma,0.9,0.9,0.9", "holds discounts"),
        ("mask,1,0,0", "where episodes go on"),
        ("weight,3,1,1", "counts or weights"),
    ],
)
def test_a_column_that_changes_the_values_is_rejected(parse, text, cells, message):
    with pytest.raises(TextError, match=message) as error_info:
        parse(add_column(text, cells))
    assert (error_info.value.line, error_info.value.column) == (1, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (add_column(EDGE_LIST, "truncated,0,1,0"), "time limit"),
        (add_column(EDGE_LIST, "done,x,,"), "true or false"),
        (add_column(EDGE_LIST, "policy,0.5,0.5,1"), "holds a policy"),
        (add_column(EDGE_LIST, "terminal,0,0,1") + "\nA,,,,1", "marked terminal"),
        ("from,to,p,gain\nA,B,1,\nB,T,1,4", "not a known column"),
        ("from,to,count\nA,B,3\nA,C,1", "'count' holds counts"),
        ("from,to,p\nA,B,3\nA,C,1", "counts or percentages"),
        ("from,to,p\nA,A,0.9\nB,A,0.1\nA,B,0.5\nB,B,0.5", "transposing"),
        (add_column(MATRIX, "terminal,no,yes,yes"), "marks 'B'"),
        (add_column(MATRIX, "start,no,yes,no"), "marks 'B'"),
        (add_column(MATRIX, "cost,$1,$2,$0"), "holds costs"),
        (add_column(MATRIX, "cost,5,-2,0"), "without the column 'cost'"),
        (add_column(MATRIX, "Total,1,1,1"), "without the column 'Total'"),
        (MATRIX + "\nreward,0,1,0", "rewards are in a row"),
        (",Sun,Rain\nSun,0.9,0.5\nRain,0.1,0.5", "columns sum to 1.*transposing"),
        (",From A,From B\nTo A,0.9,0.5\nTo B,0.1,0.5", "transposing"),
        ("to\\from,A,B,C\nA,0,1,0\nB,0,0,1\nC,1,0,0", "transposing"),
        (",A,B\nA,9,1\nB,5,5", "counts or percentages"),
        ("1 1\n0 2", "counts or percentages"),
        (",A,B\nA,87.5,12.5\nB,50,50", "percentages. Divide them by 100"),
        (",A,B\nA,0.4,0.1\nB,0.2,0.3", "joint probabilities"),
        (",A,B\nA,-2,2\nB,1,-1", "rates"),
        (",A,B,C\nA,0,1,0\nB,0,1,1\nC,1,0,0", "from 'B' sum to 2"),
        (",A,B\nA,0.9,0.1\nB,-0.01,1", "from 0 to 1"),
    ],
)
def test_a_rejected_model_names_the_cause(text, message):
    with pytest.raises(TextError, match=message):
        parse_model(text)


def test_a_log_without_rewards_needs_a_model():
    text = "session_id,step,state\nx,0,C3\nx,1,Pass\nx,2,Sleep\ny,0,C2\ny,1,Sleep"
    with pytest.raises(TextError, match="give a model, which supplies the rewards"):
        parse_episodes(text)
    data = parse_episodes(text, sim.load_model("student_mrp"))
    assert [[step.reward for step in episode] for episode in data] == [[-2, 10], [-2]]
    with pytest.raises(TextError, match="holds costs"):
        parse_episodes(LOG.replace("reward", "cost"))


@pytest.mark.parametrize(
    "text", ["0.9,0.1,-2.7755575615628914e-17\n0,0,1\n0,0,1", "s,s',p\n0,0,.9\n0,1,.1\n0,2,-1e-17"]
)
def test_roundoff_below_zero_is_zero(text):
    model = parse_model(text)
    assert [row[2:4] for row in model.rows if row.state == "0"] == [("0", 0.9), ("1", 0.1)]
    assert "roundoff" in model.notices[-1]


def test_a_comment_among_the_rows_may_contain_quotes_and_delimiters():
    assert (
        parse_model(EDGE_LIST.replace("\nB", '\n# see "Notes, page 3\n# one, two\nB')).rows
        == parse_model(EDGE_LIST).rows
    )


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_episodes, "episode,state,reward,next_state,done\n1,DEPOT,1,T,true\n2,Depot,3,T,true"),
        (parse_episodes, "DEPOT,1\nDepot,3"),
        (parse_model, "from,to,p\nDEPOT,Depot,1\nDepot,T,1"),
    ],
)
def test_states_that_differ_only_in_case_get_a_notice(parse, text):
    assert "'Depot' and 'DEPOT' differ only in letter case, and are two states." in parse(text).notices

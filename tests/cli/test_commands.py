"""The command line."""

import io
import json
import os
import subprocess
import sys

import pytest

import sim
from sim.cli import evaluate, main
from sim.prediction import METHODS


@pytest.fixture
def run_cli(capsys, monkeypatch):
    def run_main(command_line, *extra_arguments, stdin="", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        assert main([*command_line.split(), *extra_arguments]) == status
        return capsys.readouterr()

    return run_main


def parse_strict_json(output):
    return json.loads(output.out, parse_constant=pytest.fail)


def test_solve_prints_a_table(run_cli):
    rows = [line.split() for line in run_cli("solve student_mdp --gamma 1 --optimal").out.splitlines()]
    assert [row[:3] for row in rows[1:4]] == [
        ["C1", "6", "Study"],
        ["C2", "8", "Study"],
        ["C3", "10", "Study"],
    ]


def test_solve_prints_json(run_cli):
    result = parse_strict_json(run_cli("solve student_mdp --gamma 1 --json"))
    assert result["values"]["C1"] == pytest.approx(-17 / 13)
    assert result["q"]["C3"]["Study"] == 10


def test_json_is_valid_for_values_that_are_not_finite(run_cli):
    model = "from,to,p,r\nA,A,1,1\nB,B,1,-1\nC,A,0.5,0\nC,B,0.5,0"
    result = parse_strict_json(run_cli("solve - --gamma 1 --json", stdin=model))
    assert result["values"] == {"A": "Infinity", "B": "-Infinity", "C": "NaN"}
    table = run_cli("solve - --gamma 1", stdin=model)
    assert table.out.split()[-1] == "undefined" and result["reasons"]["C"] in table.err


@pytest.mark.parametrize(
    "policy",
    ["Study", "C1=Study,C2=Study,C3=Study", '{"C1": "Study", "C2": {"Study": "1/1"}, "C3": "Study"}'],
)
def test_solve_accepts_each_policy_notation(run_cli, policy, tmp_path):
    if policy.startswith("{"):
        (tmp_path / "policy.json").write_text(policy)
        policy = str(tmp_path / "policy.json")
    assert (
        parse_strict_json(run_cli("solve student_mdp --gamma 1 --json --policy", policy))["values"]["C1"] == 6
    )


@pytest.mark.parametrize("method", METHODS)
def test_evaluate_reads_what_sample_prints(run_cli, method):
    assert method in evaluate.METHOD_HELP
    log = run_cli("sample student_mdp --episodes 30 --seed 4 --max-steps 8").out
    result = parse_strict_json(run_cli(f"evaluate - --method {method} --gamma 0.9 --json", stdin=log))
    episodes = sim.sample(sim.load_model("student_mdp"), 30, seed=4, max_steps=8)
    assert result["values"] == pytest.approx(sim.evaluate(episodes, method, 0.9).values)


def test_sample_prints_json(run_cli):
    result = parse_strict_json(run_cli("sample student_mrp --episodes 1 --start Pass --json"))
    step = {"state": "Pass", "action": None, "reward": 10, "next_state": "Sleep"}
    assert result["episodes"] == [{"steps": [step], "finished": True}]


def test_steps_prints_readings_and_updates(run_cli):
    command_line = "evaluate - --model student_mrp --method td --gamma 1 --alpha 1/2 --initial Pass=4 --steps"
    lines = run_cli(command_line, stdin="C3 Pass Sleep").out.splitlines()
    assert lines[0] == "Line 1: C3 —(r = -2)→ Pass —(r = 10)→ Sleep; finished"
    assert lines[3].split() == ["1", "1", "C3", "2", "2", "0.5", "0", "1"]
    updates = parse_strict_json(run_cli(command_line, "--json", stdin="C3 Pass Sleep"))["updates"]
    assert [update["after"] for update in updates] == [1, 7]


@pytest.mark.parametrize(
    ("method_options", "expected"), [("n_step_td --n 1", 1), ("n_step_td --n 3", 7), ("td_lambda --lam 0", 1)]
)
def test_evaluate_passes_hyperparameters(run_cli, method_options, expected):
    command_line = f"evaluate - --gamma 1 --alpha 1 --json --method {method_options}"
    assert parse_strict_json(run_cli(command_line, stdin="A,1,B,2,C,4"))["values"]["A"] == expected


def test_tables_align_wide_names_and_escape_control_characters(run_cli):
    output = run_cli("solve - --gamma 1", stdin="from,to,p,r\n도서관,\x1b[2J,1,1")
    assert output.out.splitlines() == ["state    value", "도서관       1", "\\x1b[2J      0"]


@pytest.mark.parametrize(
    ("command_line", "cause"),
    [
        ("solve student_mpr --gamma 1", "Did you mean"),
        ("solve student_mrp --gamma 2", "from 0 to 1"),
        ("solve student_mrp --gamma 1 --policy Study", "has none"),
        ("solve student_mdp --gamma 1 --policy Stdy", "one of the actions"),
        ("solve student_mdp --gamma 1 --policy Study --optimal", "leave out"),
        ("solve - --gamma 1", "empty"),
        ("sample student_mrp --episodes -1", "episodes must be"),
        ("evaluate ab --method tdd --gamma 1", "'td'"),
        ("evaluate ab --method td --gamma 1 --initial A=x", "'x'"),
        ("evaluate - --model - --method td --gamma 1", "both"),
        ("--port 99999", "--port must be"),
    ],
)
def test_errors_go_to_stderr(run_cli, command_line, cause):
    output = run_cli(command_line, status=1)
    assert not output.out and cause in output.err


def test_no_command_starts_the_app(run_cli, monkeypatch):
    calls = []
    monkeypatch.setattr("sim.server.launch.launch_server", lambda *arguments: calls.append(arguments))
    for command_line in ("", "--port 8600 --classroom --no-browser", "--classroom --workers 3"):
        run_cli(command_line)
    assert calls == [(None, False, None, True), (8600, True, None, False), (None, True, 3, True)]
    assert "--workers" in run_cli("--workers 0", status=1).err


def test_keyboard_interrupt_prints_nothing(run_cli, monkeypatch):
    def raise_interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sim.cli.solve.run_command", raise_interrupt)
    assert not run_cli("solve student_mrp --gamma 1", status=130).err


def test_help_loads_no_library():
    command_line = [sys.executable, "-X", "importtime", "-m", "sim", "evaluate", "--help"]
    process = subprocess.run(command_line, capture_output=True, encoding="utf-8", check=True)
    assert "--method" in process.stdout
    assert not [name for name in ("numpy", "streamlit", "plotly") if name in process.stderr]


def test_output_is_utf8_and_a_broken_pipe_prints_no_error(tmp_path):
    (path := tmp_path / "model.csv").write_text("from,to,p\n도서관,집,1", encoding="utf-8")
    command_line = [sys.executable, "-m", "sim", "sample", path, "--episodes", "100000"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command_line, env=os.environ | {"PYTHONIOENCODING": "ascii"}, **pipes) as process:
        process.stdout.readline()
        assert process.stdout.readline().decode().startswith("1,도서관,")
        process.stdout.close()
        assert all(message.startswith(b"note:") for message in process.stderr)

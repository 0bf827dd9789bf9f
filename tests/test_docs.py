"""The examples in the docs give their documented output."""

import doctest
import inspect
import io
import re
import shlex
import sys
from pathlib import Path

import pytest

import sim
from sim.cli import main


def read_docs_page(name):
    return (Path(__file__).parent.parent / "docs" / f"{name}.md").read_text(encoding="utf-8")


def list_code_blocks(name, info_string):
    blocks = re.findall(rf"^```{info_string}\n(.*?)^```", read_docs_page(name), re.DOTALL | re.MULTILINE)
    assert blocks, f"docs/{name}.md has no {info_string} block."
    return blocks


def test_to_frame_signatures_can_be_inspected():
    model = sim.load_model("student_mrp")
    episodes, results = sim.sample(model, 1), sim.experiment(model, "td", 0.9, runs=1)
    for result in (model, episodes, sim.solve(model, 0.9), sim.evaluate(episodes, "td", 0.9), results["td"]):
        assert "DataFrame" in str(inspect.signature(result.to_frame))


def test_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(list_code_blocks("python", "pycon")), {}, "python.md", None, 0
    )
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed == 0


@pytest.mark.parametrize("name", sim.__all__)
def test_every_public_name_is_documented(name):
    assert f"sim.{name}" in read_docs_page("python")


@pytest.mark.parametrize(
    "block", list_code_blocks("command-line", "console"), ids=lambda block: block.split("\n")[0]
)
def test_commands(block, capsys, monkeypatch):
    command_line, expected = block.removeprefix("$ ").split("\n", 1)
    output = ""
    for program, *arguments in map(shlex.split, command_line.split(" | ")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(output.encode())))
        if program == "echo":
            print(*arguments)
        else:
            assert main(arguments) == 0
        output = capsys.readouterr().out
    assert output == expected


def test_example_files():
    models = [sim.parse_model(text) for text in list_code_blocks("formats", r"\w+ model")]
    assert [model.kind for model in models] == ["mdp", "mrp", "chain", "mrp"]
    (log,) = list_code_blocks("formats", r"\w+ episodes")
    assert sim.parse_episodes(log, models[0]).finished.tolist() == [True, False]


def test_episode_notation_table_matches_the_parser():
    rows = re.findall(r"^\| `(.+?)` \|(?: `(\w+)`)? \| (.*→.*) \|$", read_docs_page("formats"), re.MULTILINE)
    assert len(rows) == 8
    for text, model_name, expected in rows:
        assert (
            sim.parse_episodes(text, sim.load_model(model_name) if model_name else None)
            .readings[0]
            .description
            == expected
        )

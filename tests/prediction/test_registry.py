"""The method registry, and the example that extends it in docs/architecture.md."""

import ast
import json
import pickle
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sim
from sim.cli import main
from sim.mdp.sampling import sample_episodes
from sim.prediction import METHODS, configure_method, register_method
from tests.support.frame_page import FramePage
from tests.support.prediction_oracle import generate_random_episodes

ROOT = Path(__file__).parents[2]
STUDENT = sim.load_model("student_mrp")


@pytest.fixture(scope="module")
def documented_method():
    """Run the example once, so that its kernel compiles once, and restore the registry."""
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    code = re.search(r"^## Adding a learning method\n.*?^```python\n(.*?)^```", text, re.S | re.M)[1]
    original_methods = dict(METHODS)
    try:
        exec(code, {"__name__": "architecture_example"})
        assert list(METHODS) == [*original_methods, "clipped_td"]
        return METHODS["clipped_td"]
    finally:
        METHODS.clear()
        METHODS.update(original_methods)


@pytest.fixture
def clipped_td(documented_method, monkeypatch):
    monkeypatch.setitem(METHODS, documented_method.name, documented_method)
    return documented_method.name


def compute_clipped_td_values(data, gamma, alpha):
    values, visit_counts = dict.fromkeys(data.states, 0.0), Counter()
    for episode in data:
        for step_number, step in enumerate(episode, 1):
            terminated = episode.finished and step_number == len(episode)
            td_error = (
                step.reward + (0 if terminated else gamma * values[step.next_state]) - values[step.state]
            )
            visit_counts[step.state] += 1
            values[step.state] += (alpha or 1 / visit_counts[step.state]) * np.clip(td_error, -1, 1)
    return values


@pytest.mark.parametrize("alpha", [None, 0.3])
def test_evaluate_accepts_the_documented_method(clipped_td, alpha):
    for data in map(generate_random_episodes, range(8)):
        result = sim.evaluate(data, clipped_td, 0.9, alpha)
        assert result.values == pytest.approx(compute_clipped_td_values(data, 0.9, alpha))
        assert result.values != pytest.approx(sim.evaluate(data, "td", 0.9, alpha).values)
        assert max(abs(update.error) for update in result.updates) == pytest.approx(1)


def test_experiment_accepts_the_documented_method(clipped_td):
    methods = {alpha: configure_method(clipped_td, float(alpha)) for alpha in ("0.1", "0.5")}
    for alpha, statistics in sim.experiment(STUDENT, methods, 0.9, runs=3, episodes=5).items():
        for run, actual in enumerate(statistics.final):
            data = sample_episodes(STUDENT, 5, runs=range(run, run + 1))
            assert actual == pytest.approx(list(compute_clipped_td_values(data, 0.9, float(alpha)).values()))


def test_command_line_accepts_the_documented_method(clipped_td, capsys):
    assert main(["evaluate", "student_slides", "--method", clipped_td, "--gamma", "0.9", "--json"]) == 0
    expected = compute_clipped_td_values(sim.load_episodes("student_slides"), 0.9, None)
    assert json.loads(capsys.readouterr().out)["values"] == pytest.approx(expected)


def test_mc_vs_td_accepts_the_documented_method(clipped_td):
    page = FramePage("mc_vs_td", episodes=4, seed=3, alpha=0.3)
    page = page.set_control("Method on the left", clipped_td).set_control("Method on the right", clipped_td)
    expected = compute_clipped_td_values(sim.sample(STUDENT, 4, seed=3), 0.9, 0.3)
    assert page.messages == page.seek(0).messages == []
    for name in ("mc", "td"):
        assert page.get_state_values(name) == pytest.approx(expected, abs=0.00501)
        assert "clip(δ, −1, 1)" in page.get_card(name).text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "td"}, "already registered"),
        ({"kernel": None}, "kernel must be None"),
        ({"hyperparameters": ("alpha", "clip")}, "clip"),
    ],
)
def test_invalid_entries_are_rejected(changes, message):
    with pytest.raises(ValueError, match=message):
        register_method(replace(METHODS["td"], **{"name": "other"} | changes))
    assert "other" not in METHODS


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_exactly_the_declared_hyperparameters_affect_the_result(method):
    data, defaults = generate_random_episodes(0), {"alpha": 0.5, "power": 0.5, "n": 2, "lam": 0.5}
    baseline = sim.evaluate(data, method.name, 0.9, **defaults).values
    for name in defaults:
        values = sim.evaluate(data, method.name, 0.9, **defaults | {name: 1}).values
        assert (values != baseline) == (name in method.hyperparameters)


def test_pickled_result_refers_to_the_registry_entry():
    result = sim.evaluate(sim.sample(STUDENT, 3), "td", 0.9)
    restored = pickle.loads(pickle.dumps(result))
    assert restored.history.method is METHODS["td"]
    assert restored.values == result.values


@pytest.mark.parametrize("package", ["prediction", "experiments", "cli"])
def test_no_code_compares_method_names(package):
    for path in (ROOT / "sim" / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Compare | ast.MatchValue):
                constants = {child.value for child in ast.walk(node) if isinstance(child, ast.Constant)}
                assert constants.isdisjoint(METHODS), f"{path.name}:{node.lineno}"

"""Each reader at two input sizes, against pandas.read_csv or json.loads, and each command's wall time.

The peers only tokenize the text. The readers also validate it, and build the model or the episodes.
"""

import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sim
from benchmarks.measurement import Result, measure_milliseconds, measure_seconds
from benchmarks.scaling import measure_scaling
from sim.formats import episodes_to_csv, model_to_csv, model_to_json

type Parser = Callable[[str], object]


def run_benchmarks() -> Iterator[Result]:
    yield from _measure_readers()
    yield from _measure_commands()


def _measure_readers() -> Iterator[Result]:
    cases: list[tuple[str, int, Callable[[int], str], Parser, Parser]] = [
        ("log, {:,} steps", 1_000_000, _generate_log, sim.parse_episodes, _read_csv),
        ("lecture notation, {:,} steps", 1_000_000, _generate_notation, sim.parse_episodes, _read_ragged_csv),
        ("edge list, {:,} states", 10_000, _generate_edge_list, sim.parse_model, _read_csv),
        ("matrix, {:,} cells", 1_000_000, _generate_matrix, sim.parse_model, _read_csv),
        ("JSON, {:,} states", 10_000, _generate_json, sim.parse_model, json.loads),
        ("JSON, {:,} states", 100_000, _generate_json, sim.parse_model, json.loads),
    ]
    for task_template, size, generate_text, parser, peer_parser in cases:
        text = generate_text(size)
        small, large = partial(parser, generate_text(size // 10)), partial(parser, text)
        result = measure_scaling(f"Read {task_template.format(size)}", small, large)
        peer = "json.loads" if peer_parser is json.loads else "pandas.read_csv"
        yield result._replace(peer=peer, peer_value=measure_milliseconds(partial(peer_parser, text)))


def _measure_commands() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as directory:
        model_path, log_path = Path(directory, "model.csv"), Path(directory, "log.csv")
        sim.save_model(_build_ring_model(10_000), model_path)
        log_path.write_text(_generate_log(1_000_000), encoding="utf-8")
        td_options = ("--method", "td", "--gamma", "0.9")
        commands = {
            "--help": ("--help",),
            "solve, 7 states": ("solve", "student_mrp", "--gamma", "0.9"),
            "solve, 10,000 states": ("solve", model_path, "--gamma", "0.9"),
            "solve --optimal, 10,000 states": ("solve", model_path, "--gamma", "0.9", "--optimal"),
            "sample, 10 episodes": ("sample", "student_mrp", "--episodes", "10"),
            "sample, 100,000 episodes": ("sample", "student_mrp", "--episodes", "100000"),
            "evaluate, 9 steps": ("evaluate", "ab", *td_options),
            "evaluate, 1,000,000 steps": ("evaluate", log_path, *td_options),
        }
        for task, arguments in commands.items():
            command = [sys.executable, "-m", "sim", *arguments]
            seconds = measure_seconds(partial(subprocess.run, command, check=True, capture_output=True))
            yield Result(f"bellmanlab {task}", seconds, "s")


def _read_csv(text: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text))


def _read_ragged_csv(text: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(text), names=range(20))


def _build_ring_model(state_count: int) -> sim.Model:
    """Two actions, each with three outcomes. A step terminates with probability 0.1."""
    return sim.Model.from_rows(
        (f"s{state}", action, next_state, probability, float(state % 7 - 3))
        for state in range(state_count)
        for action, offset in (("left", -1), ("right", 1))
        for next_state, probability in (
            (f"s{(state + offset) % state_count}", 0.7),
            (f"s{(state - offset) % state_count}", 0.2),
            ("end", 0.1),
        )
    )


def _generate_edge_list(state_count: int) -> str:
    return model_to_csv(_build_ring_model(state_count))


def _generate_json(state_count: int) -> str:
    return model_to_json(_build_ring_model(state_count))


def _generate_log(step_count: int) -> str:
    return episodes_to_csv(sim.sample(_build_ring_model(1000), step_count // 10))


def _generate_notation(step_count: int) -> str:
    episodes = zip(
        *np.random.default_rng(0).integers(100, size=(2, step_count // 10, 10)).tolist(), strict=True
    )
    return "\n".join(
        ",".join(f"s{state},{reward % 3}" for state, reward in zip(states, rewards, strict=True))
        for states, rewards in episodes
    )


def _generate_matrix(cell_count: int) -> str:
    state_count = round(cell_count**0.5)
    states, identity = [f"s{index}" for index in range(state_count)], np.eye(state_count)
    probabilities = (np.roll(identity, 1, axis=1) + np.roll(identity, -1, axis=1)) / 2
    return pd.DataFrame(probabilities, states, states).to_csv()

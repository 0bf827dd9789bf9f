"""Inputs and outputs of the tests of /markov_chain and /returns."""

import csv
import io
import json

from sim.runtime.packing import pack_text
from tests.support.frame_page import FramePage


def pack_reward_process(rows: list[tuple[str, str, float, float]], **fields: object) -> str:
    """A value for the link parameter `model`, from rows of (state, next state, probability, reward)."""
    transitions = [[state, None, *rest] for state, *rest in rows]
    return pack_text(
        json.dumps({"format": "bellmanlab-model", "version": 1, "transitions": transitions, **fields})
    )


def read_csv_rows(page: FramePage) -> list[dict[str, str]]:
    """The page's CSV export, each row by column name."""
    return list(csv.DictReader(io.StringIO(page.download("export.csv").removeprefix("\ufeff"))))


def read_csv_numbers(page: FramePage, column: str) -> list[float]:
    return [float(row[column]) for row in read_csv_rows(page)]


def read_figure_bars(page: FramePage, figure_index: int, value_axis: str) -> dict[str, list[float | None]]:
    """{series name: its values} in the Explore figure of a bar chart."""
    figure = json.loads(page.download(f"figure.{figure_index}.light"))
    return {trace["name"]: trace[value_axis] for trace in figure["data"]}

"""Queries on the pages of the lessons on Bellman equations."""

import csv
import io
import re
from contextlib import suppress

import numpy as np

from sim import Model
from tests.support.dom import parse_number
from tests.support.frames import pack_model

_PYTHON_SYNTAX = str.maketrans({"−": "-", "·": "*", "[": "(", "]": ")", "{": "([", "}": "])"})


def pack_transitions(*rows):
    """A value for the link parameter `model`, from rows (state, action, next state, probability, reward)."""
    return pack_model(Model.from_rows(rows))


def evaluate_numeric_equation(page):
    """The left side of the page's third equation, and the value of its right side as it is displayed."""
    left_side, right_side = re.split(" [=≈] ", page.equations[2])[-2:]
    return parse_number(left_side), eval(right_side.translate(_PYTHON_SYNTAX), {"__builtins__": {"max": max}})


def get_matrices(page, card_title):
    """Each matrix or vector of a card, as a flat array."""
    return [np.array(list(map(parse_number, entries))) for entries in page.get_card(card_title).matrices]


def get_marked_best_actions(page):
    """{state: the actions that the graph marks as best}"""
    best_actions = {}
    for element in page.get_card("values").find_by_data("best"):
        state, action = element.name.split(", ", 1)
        best_actions.setdefault(state, set()).add(action)
    return best_actions


def download_csv_rows(page):
    """The rows of the CSV export, header first, with numeric cells as floats."""
    text = page.download("export.csv").removeprefix("\ufeff")
    return [list(map(_parse_cell, row)) for row in csv.reader(io.StringIO(text))]


def _parse_cell(text):
    with suppress(ValueError):
        return float(text)
    return text

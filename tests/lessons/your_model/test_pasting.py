"""Pasting spreadsheet cells and printed matrices."""

import numpy as np
import pandas as pd
import pytest

from sim.lessons.your_model.presets import PACKED_BLANK_MODEL
from tests.support.editor_page import open_editor

MATRIX = np.array([[0.9, 0.1, 2], [0.5, 0.5, -1]])
DATA_FRAME = pd.DataFrame(MATRIX, ["Light sun", "Rain"], ["Light sun", "Rain", "reward"]).rename_axis("state")


@pytest.mark.parametrize(
    "cells",
    [
        "A\t\tA\t25%\t1\r\nA\t\tB\t75%\t0\r\n",
        "A\tA\t0,25\t1\nA\tB\t0,75\t0",
        "A,A,1/4,1\nA,B,3/4,0",
        "Reward\tTo\tFrom\tP\n1\tA\tA\t0.25\n0\tB\tA\t0.75\n",
    ],
)
def test_spreadsheet_cells_become_rows(cells):
    model = open_editor(model=PACKED_BLANK_MODEL).update({"paste.0.0": cells}).model
    assert model.rows == (("A", None, "A", 0.25, 1), ("A", None, "B", 0.75, 0))


def test_block_starts_at_target_cell_and_is_validated():
    page = open_editor().update({"paste.5.3": "0.5\t2\n0.25\t3\n0.25\t4\n"})
    assert [row[3:] for row in page.model.rows[5:8]] == [(0.5, 2), (0.25, 3), (0.25, 4)]
    assert page.update({"paste.0.0": "p\tto\tfrom\nhalf\tB\tA\n"}).invalid_keys == ["cell.0.3"]


def test_paste_neither_shifts_nor_drops_cells():
    page = open_editor().update({"paste.0.4": "7\n\n9\n"})
    assert [row.reward for row in page.model.rows[:4]] == [7, 0, 9, 0]
    assert "past the last column" in page.update({"paste.0.4": "1\t2"}).diagnostics[0]


def test_matrix_pasted_into_table_is_parsed_as_matrix():
    model = open_editor().update({"paste.0.0": "\tA\tB\nA\t0.5\t0.5\nB\t1\t0\n"}).model
    assert [(row.state, row.next_state) for row in model.rows] == [("A", "A"), ("A", "B"), ("B", "A")]


@pytest.mark.parametrize("edit_key", ["replace.model", "paste.0.0"])
@pytest.mark.parametrize("text", [str(DATA_FRAME), repr(MATRIX)])
def test_printed_matrix_is_parsed(text, edit_key):
    model = open_editor().update({edit_key: text}).model
    assert model.probabilities.tolist() == [0.9, 0.1, 0.5, 0.5]
    assert model.rewards.tolist() == [2, 2, -1, -1]


def test_pasted_edge_list_honors_done_column():
    text = "state\tnext_state\tp\treward\tdone\nA\tG\t1\t-1\tTrue\nG\tA\t1\t-1\tFalse"
    assert [row.next_state for row in open_editor().update({"paste.0.0": text}).model.rows] == ["END", "A"]


def test_edge_list_with_unknown_column_opens_in_file_tab():
    page = open_editor().update({"paste.0.0": "from\tto\tp\treward\tcost\nA\tB\t1\t2\t5\n"})
    assert (page.query["view"], page.query["model"]) == ("file", "student_mdp")
    assert page.status.startswith("✗")
    assert "'cost'" in page.status


def test_library_command_is_skipped_after_paste_with_notices():
    page = open_editor().update({"paste.0.0": repr(MATRIX), "close.models": 1})
    assert page.diagnostics
    assert page.library_actions == {"models": ["close", "save"]}

"""Comparing the numbers that a lesson displays or exports with expected ones."""

import csv
import io

import pytest

from tests.support.mc_vs_td_oracle import DISPLAY_TOLERANCE


def approx_displayed(expected):
    """Matches `expected` after rounding to two decimal digits."""
    return pytest.approx(expected, abs=DISPLAY_TOLERANCE)


def read_csv_export(page):
    """The rows of the page's CSV export, as {column: text}."""
    return list(csv.DictReader(io.StringIO(page.download("export.csv").removeprefix("\ufeff"))))

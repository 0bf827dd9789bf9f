"""The lectures' figures, with their exact fractions and printed values, as test cases."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

FIGURES = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))


def list_figure_cases(*kinds):
    """Parameter sets (query, figure) for the figures of these kinds."""
    return [
        pytest.param(
            {"model": figure["model"], "gamma": float(Fraction(figure["gamma"]))},
            figure,
            id=f"{figure['model']} {figure['figure']} {figure['gamma']} {figure.get('k', '')}",
        )
        for figure in FIGURES
        if figure["figure"] in kinds
    ]


def approximate_figure(figure):
    """Equal to any {state: value} that is the figure's exact values rounded to two decimals."""
    values = {state: float(Fraction(value)) for state, value in figure["exact"].items()}
    return pytest.approx(values, abs=0.00501)

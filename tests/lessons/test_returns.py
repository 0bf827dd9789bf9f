"""/returns, against the slides, `sim.sample` and closed forms."""

import math
import re
from functools import partial
from statistics import fmean

import pytest

import sim
from tests.support.dom import parse_number
from tests.support.frame_page import FramePage
from tests.support.trajectory_lessons import pack_reward_process, read_csv_numbers, read_figure_bars

open_page = partial(FramePage, "returns")


def sample_returns(model_name, episode_count, seed, gamma, **options):
    episodes = sim.sample(sim.load_model(model_name), episode_count, seed=seed, **options)
    return [sum(gamma**k * step.reward for k, step in enumerate(episode)) for episode in episodes]


def parse_result(equation):
    """The number after the last = or ≈ in an equation's text."""
    return parse_number(re.findall(r"[=≈] (−?(?:\d+\.\d+|∞))", equation)[-1])


def parse_percentage(text):
    return float(text.removesuffix("%"))


def read_bar_heights(page, series):
    return [parse_percentage(bar["height"]) for bar in page.get_by_data("series", series).children]


def test_slide_episodes_have_the_expected_returns():
    page = open_page(data="student_slides", gamma=0.5, step=4)
    assert [row[-1] for row in page.table_rows[1:]] == ["−2.25", "−3.125", "−3.41", "−3.20"]
    assert read_csv_numbers(page, "discounted sum") == [-9 / 4, -25 / 8, -109 / 32, -13091 / 4096]
    assert page.equations[-1] == "G1 = −2 − 2·0.5 − 2·0.5^2 + 10·0.5^3 = −2.25"


def test_each_step_adds_one_term():
    equations = [
        open_page(data="student_slides", gamma=0.5, step=step).equations[-1] for step in range(5, 10)
    ]
    assert [parse_result(equation) for equation in equations] == [-2, -2.5, -2.75, -3, -3.125]
    assert ["so far" in equation for equation in equations] == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("gamma", "expected_return", "expected_hint"),
    [(0, -2, "short-sighted:"), (0.9, 1.87, "far-sighted:"), (1, 4, "far-sighted:")],
)
def test_weights_are_the_powers_of_gamma(gamma, expected_return, expected_hint):
    page = open_page(data="student_slides", gamma=gamma, step=4)
    heights = [
        parse_percentage(bar["style"].partition("height:")[2]) for bar in page.find_by_data("weight-bar")
    ]
    assert heights == pytest.approx([100 * gamma**k for k in range(19)], abs=0.05)
    assert parse_result(page.equations[-1]) == expected_return
    assert expected_hint in page.text


def test_term_figure_has_only_the_terms_before_the_cursor():
    bars = read_figure_bars(open_page(data="student_slides", gamma=0.5, step=3), 1, "y")
    assert {name: values[:5] for name, values in bars.items()} == {
        "reward R": [-2, -2, -2, 10, None],
        "weight γᵏ": [1, 0.5, 0.25, 0.125, 0.0625],
        "term γᵏR": [-2, -1, -0.5, None, None],
    }


@pytest.mark.parametrize("model", ["student_mrp", "student_mdp", "gridworld_4x4"])
def test_returns_match_sim_sample(model):
    expected, page = sample_returns(model, 20, 5, 0.7), open_page(model=model, episodes=20, seed=5, gamma=0.7)
    assert read_csv_numbers(page, "discounted sum") == pytest.approx(expected)
    assert parse_result(page.equations[-1]) == pytest.approx(expected[-1], abs=0.005)


def test_histogram_counts_the_returns_before_the_cursor():
    returns = sample_returns("student_mrp", 40, 2, 0.9, start="C3")[:25]
    page = open_page(view="value", episodes=40, seed=2, start="C3", step=25)
    expected = [returns[-1], fmean(returns), 14328275 / 3505799]  # the latest, the mean and the value
    assert list(map(parse_result, page.equations)) == pytest.approx(expected, abs=0.005)
    (unit_height,) = read_bar_heights(page, "latest")
    assert sum(round(height / unit_height) for height in read_bar_heights(page, "counts")) == 25


def test_mean_converges_to_the_value():
    _, mean, value = map(parse_result, open_page(view="value", episodes=10_000, gamma=0.9).equations)
    assert value == -5.01
    assert mean == pytest.approx(value, abs=0.15)


def test_random_start_adds_to_the_standard_deviation():
    model = pack_reward_process([("a", "end", 1, 1), ("b", "end", 1, 7)], start={"a": 0.5, "b": 0.5})
    assert (
        open_page(view="value", model=model).equations[-1].endswith("= 4.00one return misses it by about 3")
    )


def test_truncated_episode_is_labeled_as_a_partial_return():
    page = open_page(model=pack_reward_process([("a", "a", 1, 1)]), gamma=0.5, cut=2, episodes=3)
    assert page.table_rows[1][-1] == "1.50 + …"
    assert "cut off here" in page.equations[-1]
    assert (
        "3 of them were cut off, so the mean lacks about 0.50" in page.update(view="value", step="end").text
    )


def test_infinite_value_is_explained():
    page = open_page(view="value", model="mars_rover_mrp", gamma=1)
    assert page.get_state_values()["s4"] == math.inf
    assert "From s4 the episode never ends" in page.text


@pytest.mark.parametrize(
    ("loop", "gamma", "expected_limit", "expected_partial_sum"),
    [
        ("lose", 0.9, -10, -6.51),
        ("lose", 1, -math.inf, -10),
        ("gain", 0, 1, 1),
        ("gain", 1, math.inf, 10),
        ("swing", 0.6, 0.625, 0.62),
        ("swing", 1, math.nan, 0),
    ],
)
def test_sum_on_a_loop_converges_only_if_discounted(loop, gamma, expected_limit, expected_partial_sum):
    page = open_page(view="discount", loop=loop, gamma=gamma, step=10)
    assert parse_result(page.equations[0]) == expected_partial_sum
    assert parse_number(page.equations[1].split()[-1]) == pytest.approx(expected_limit, nan_ok=True)
    assert ("the episode never ends" in page.text) == (gamma == 1)


def test_slide_episodes_require_the_student_model():
    page = open_page(model="random_walk_5", data="student_slides")
    assert page.diagnostic_codes == ["slides_need_student_model"]
    assert "belong to the Student" in page.diagnostics[0]
    assert "data" not in page.query

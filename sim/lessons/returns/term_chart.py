"""The terms γᵏR of one episode's return, as a table with a column of bars for each k."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np
from markupsafe import Markup, escape

from sim.common.arrays import FloatArray, IntArray
from sim.common.expressions import Superscript
from sim.lessons.returns.formatting import format_return
from sim.mdp.episodes import Episodes
from sim.rendering.controls import create_click_attributes
from sim.rendering.episode_strip import get_time_step_range
from sim.rendering.explore import BarChartData, BarSeries, render_explore_button
from sim.rendering.markup import Content, join_lines, render_element
from sim.rendering.numbers import format_compact, format_fixed

COLUMN_COUNT = 19
WINDOW_STRIDE = COLUMN_COUNT - 3
MAX_CACHED_COLUMNS = 256

_ROW_LABELS = "State", "Reward", ("Weight γ", Superscript("k")), "Term", "Sum so far"
_HEADER_COLUMN = render_element("div", [render_element("span", label) for label in _ROW_LABELS])


@dataclass(frozen=True, eq=False)
class ReturnTerms:
    """The arrays are indexed by k, the time step within the episode."""

    episodes: Episodes
    gamma: float
    first_time_step: int
    terminated: bool
    transitions: IntArray
    rewards: FloatArray
    discounted_rewards: FloatArray
    partial_sums: FloatArray
    reward_range: tuple[float, float]  # includes 0

    @cached_property
    def get_column(self) -> Callable[[int, str], Markup]:
        """By k and CSS class. It is cached, since consecutive steps share all but two columns."""
        terms = replace(self)  # a copy, so that the cache creates no reference cycle
        return lru_cache(MAX_CACHED_COLUMNS)(partial(_render_column, terms))


def compute_return_terms(episodes: Episodes, gamma: float, episode_index: int) -> ReturnTerms:
    """If `episodes` is empty, so are the arrays."""
    time_steps = get_time_step_range(episodes, episode_index) if len(episodes) else range(0)
    transitions = episodes.transition_indices[time_steps.start : time_steps.stop]
    rewards = episodes.rewards[transitions]
    discounted_rewards = rewards * gamma ** np.arange(len(time_steps))
    return ReturnTerms(
        episodes,
        gamma,
        first_time_step=time_steps.start,
        terminated=bool(time_steps and episodes.finished[episode_index]),
        transitions=transitions,
        rewards=rewards,
        discounted_rewards=discounted_rewards,
        partial_sums=np.cumsum(discounted_rewards),
        reward_range=(float(rewards.min(initial=0)), float(rewards.max(initial=0))),
    )


def compute_window(terms: ReturnTerms, added_count: int) -> range:
    """The visible k after `added_count` terms. It advances in strides, as the episode strip does."""
    start = max(added_count - 2, 0) // WINDOW_STRIDE * WINDOW_STRIDE
    start = max(min(start, len(terms.transitions) + 1 - COLUMN_COUNT), 0)
    return range(start, start + COLUMN_COUNT)


def render_term_chart(terms: ReturnTerms, added_count: int) -> Content:
    """The Explore button and the columns, of which the first `added_count` have been added to the sum."""
    window = compute_window(terms, added_count)
    columns = [
        terms.get_column(k, "future" if k >= added_count else "current" if k == added_count - 1 else "")
        for k in window
    ]
    table = render_element(
        "div", join_lines(_HEADER_COLUMN, columns), class_="terms", style=f"--columns:{COLUMN_COUNT}"
    )
    return render_explore_button(_create_bar_chart_data(terms, window, added_count)), table


def _create_bar_chart_data(terms: ReturnTerms, window: range, added_count: int) -> BarChartData:
    def slice_to_window(values: FloatArray) -> list[float]:
        visible_values = values[window.start : window.stop].tolist()
        return visible_values + [math.nan] * (len(window) - len(visible_values))

    series = [
        BarSeries("reward R", "muted", slice_to_window(terms.rewards)),
        BarSeries("weight γᵏ", "teal", [terms.gamma**k for k in window]),
        BarSeries("term γᵏR", "purple", slice_to_window(terms.discounted_rewards[:added_count])),
    ]
    return BarChartData([f"k = {k}" for k in window], series)


def _render_column(terms: ReturnTerms, k: int, css_class: str) -> Markup:
    episodes, weight_cell = terms.episodes, _render_weight_cell(terms.gamma**k)
    if k >= len(terms.transitions):
        is_final_state = 0 < k == len(terms.transitions)
        name = episodes.states[episodes.next_state_indices[terms.transitions[-1]]] if is_final_state else ""
        return render_element(
            "div", render_element("span", name), render_element("span"), weight_cell, class_="future"
        )
    transition, reward = int(terms.transitions[k]), float(terms.rewards[k])
    state = int(episodes.state_indices[transition])
    bars = _format_bar(terms, reward, "undiscounted") + f'<hr style="top:{_scale_y(terms, 0):.1f}%">'
    partial_sum = ""
    if css_class != "future":
        term, partial_sum = float(terms.discounted_rewards[k]), format_return(float(terms.partial_sums[k]))
        bars += _format_bar(terms, term, "color-negative" if term < 0 else "color-positive")
        bars += f'<span style="top:{_scale_y(terms, max(term, 0)):.1f}%">{format_return(term)}</span>'
    cells = Markup(
        f"<span>{escape(episodes.states[state])}</span><span>{format_compact(reward)}</span>{weight_cell}"
        f'<div class="plot answer">{bars}</div><span class="answer">{partial_sum}</span>'
    )
    return render_element(
        "div",
        cells,
        class_=css_class,
        aria_current=css_class == "current" and "step",
        data_link=f"s{state} r{transition}",
        **create_click_attributes(step=terms.first_time_step + k + 1),
    )


def _render_weight_cell(weight: float) -> Markup:
    label = "1" if weight == 1 else format_fixed(weight, 3)
    return Markup(
        f'<div class="plot">'
        f'<i class="color-teal" data-weight-bar="" style="bottom:0;height:{100 * weight:.1f}%"></i>'
        f'<span class="color-teal" style="top:{100 * (1 - weight):.1f}%">{label}</span></div>'
    )


def _format_bar(terms: ReturnTerms, value: float, css_class: str) -> str:
    top, bottom = sorted((_scale_y(terms, value), _scale_y(terms, 0)))
    return f'<i class="{css_class}" style="top:{top:.1f}%;height:{bottom - top:.1f}%"></i>'


def _scale_y(terms: ReturnTerms, value: float) -> float:
    """The percentage of the plot's height above `value`."""
    low, high = terms.reward_range
    return 100 * (high - value) / (high - low) if high > low else 100

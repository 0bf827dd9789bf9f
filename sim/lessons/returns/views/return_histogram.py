"""The distribution of returns, whose sample mean converges to the value. A step is one episode."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.common.diagnostics import select_plural
from sim.common.expressions import Name, Remark, Superscript, Symbol, Term, build_signed_sum
from sim.lessons.returns.formatting import format_return, format_return_sign
from sim.lessons.returns.histogram import Histogram, Marker, compute_histogram, render_histogram
from sim.lessons.returns.mean_chart import MeanChart, create_mean_chart, render_mean_card
from sim.lessons.returns.parameters import Parameters
from sim.lessons.returns.playback import get_accelerating_duration
from sim.lessons.shared.trajectories.controls import create_start_click_attributes
from sim.lessons.shared.trajectories.episode_list import format_state_sequence
from sim.lessons.shared.trajectories.parameters import TrajectoryParameters, load_episodes
from sim.mdp.episodes import Episodes
from sim.mdp.truncation import explain_truncation
from sim.planning import compute_return_variance, explain_nontermination
from sim.planning.optimality import compute_true_values
from sim.prediction.episode_statistics import (
    compute_discounted_sums,
    compute_running_mean,
    compute_truncated_tails,
)
from sim.rendering.cards import Hint, render_card, render_column, render_note, render_row
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.explore import annotate_figure_caption
from sim.rendering.graph import BellmanOperator, GraphOverlay, build_graph
from sim.rendering.graph.click_map import ClickMap
from sim.rendering.graph.overlay import compute_color_scale
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact, format_equality_sign, format_fixed, parse_displayed_number
from sim.runtime.lesson import Cursor, TableRow, Timeline, View

MAX_TERMS = 5
MAX_SEQUENCE_LENGTH = 52  # characters of the latest episode's states

_RETURN_SYMBOL = Symbol("G", sub="t")


@dataclass(frozen=True, eq=False)
class ReturnHistogramResult:
    trajectories: TrajectoryParameters
    episodes: Episodes
    discounted_sums: FloatArray  # [episode]: its return, or the partial return if it was truncated
    running_means: FloatArray  # [episode]
    values: FloatArray  # [state]
    start_states: IntArray  # those with a positive start probability
    start_value: float  # the expected return from the start distribution

    @cached_property
    def standard_deviation(self) -> float:
        """Of one return, by the law of total variance over the start states."""
        if not math.isfinite(self.start_value):
            return math.nan
        trajectories, states = self.trajectories, self.start_states
        variances = compute_return_variance(
            trajectories.model, trajectories.gamma, trajectories.action_probabilities
        )
        squared_deviations = (self.values[states] - self.start_value) ** 2
        return math.sqrt(trajectories.start_probabilities[states] @ (variances[states] + squared_deviations))

    @cached_property
    def nontermination_reason(self) -> str:
        """Why `start_value` is not finite."""
        trajectories, model = self.trajectories, self.trajectories.model
        reasons = explain_nontermination(model, trajectories.gamma, trajectories.action_probabilities)
        states = self.start_states[~np.isfinite(self.values[self.start_states])]
        return reasons.get(model.states[states[0]], "")

    @cached_property
    def histogram(self) -> Histogram:
        return compute_histogram(self.discounted_sums, self.start_value)

    @cached_property
    def mean_chart(self) -> MeanChart:
        return create_mean_chart(self.running_means, self.start_value, self.standard_deviation)

    @cached_property
    def graph_card(self) -> Markup:
        return _render_graph_card(self)

    @cached_property
    def value_equation(self) -> Markup:
        return _render_value_equation(self)


def compute_result(parameters: Parameters) -> ReturnHistogramResult:
    trajectories = parameters.trajectories
    episodes = load_episodes(trajectories)
    discounted_sums = compute_discounted_sums(episodes, trajectories.gamma)
    values = compute_true_values(trajectories.model, trajectories.gamma, trajectories.action_probabilities)
    start_states = np.flatnonzero(trajectories.start_probabilities)
    with np.errstate(invalid="ignore"):  # ∞ − ∞ is undefined
        start_value = float(trajectories.start_probabilities[start_states] @ values[start_states])
    running_means = compute_running_mean(discounted_sums)
    return ReturnHistogramResult(
        trajectories, episodes, discounted_sums, running_means, values, start_states, start_value
    )


def create_timeline(result: ReturnHistogramResult) -> Timeline:
    episode_count = len(result.episodes)
    return Timeline(episode_count, {"latest": episode_count}, get_duration=get_accelerating_duration)


def render_frame(result: ReturnHistogramResult, cursor: Cursor) -> Content:
    left_column = render_column(result.graph_card, render_mean_card(result.mean_chart, cursor.step))
    caption = annotate_figure_caption(f"episode {cursor.step:,} of {len(result.episodes):,}")
    return render_row(left_column, _render_histogram_card(result, cursor.step)) + caption


def iterate_rows(result: ReturnHistogramResult) -> Iterator[TableRow]:
    columns = result.episodes.finished, result.discounted_sums, result.running_means
    rows = zip(*(column.tolist() for column in columns), strict=True)
    yield ["episode", "finished", "discounted sum", "mean so far", "value"]
    for number, (terminated, discounted_sum, mean) in enumerate(rows, 1):
        yield [number, int(terminated), discounted_sum, mean, result.start_value]


def _render_graph_card(result: ReturnHistogramResult) -> Markup:
    trajectories, model = result.trajectories, result.trajectories.model
    overlay = GraphOverlay(
        values=result.values,
        bellman_operator=BellmanOperator(trajectories.gamma, trajectories.action_probabilities),
        color_scale=compute_color_scale(result.values),
        state_colors={int(result.start_states[0]): "teal"} if trajectories.unique_start_name else {},
        click_attributes=ClickMap(model, create_start_click_attributes),
    )
    hint = (
        "no rewards, so every value is 0"
        if model.kind == "chain"
        else Hint("", "click a state to start there")
    )
    return render_card(
        "Values", hint, build_graph(model, 650, 300).render(overlay), panel="returns", weight=1.5
    )


def _render_histogram_card(result: ReturnHistogramResult, episode_count: int) -> Markup:
    if result.episodes.finished[:episode_count].all():
        title = select_plural(episode_count, "1 return", f"{episode_count:,} returns")
    else:
        title = select_plural(episode_count, "1 discounted sum", f"{episode_count:,} discounted sums")
    if start_name := result.trajectories.unique_start_name:
        hint = f"from {start_name}; a bar counts those in its range"
    else:
        hint = "from a random start; a bar counts those in its range"
    mean = (
        Marker(float(result.running_means[episode_count - 1]), "mean", "crimson") if episode_count else None
    )
    true_value = Marker(result.start_value, f"v({start_name or 'start'})", "teal")
    return render_card(
        title,
        hint,
        render_histogram(result.histogram, episode_count, mean, true_value),
        _render_truncation_note(result, episode_count),
        render_equation_list(
            _render_return_equation(result, episode_count),
            _render_mean_equation(result, episode_count),
            result.value_equation,
        ),
    )


def _render_return_equation(result: ReturnHistogramResult, episode_count: int) -> Markup:
    if not episode_count:
        return render_equation(Remark("Step forward, or sample an episode, to add a return."))
    episode_index = episode_count - 1
    discounted_sum = float(result.discounted_sums[episode_index])
    return render_equation(
        (_RETURN_SYMBOL, format_return_sign(discounted_sum), Term(format_return(discounted_sum), "purple")),
        None if result.episodes.finished[episode_index] else " + …",
        Remark(format_state_sequence(result.episodes, episode_index, MAX_SEQUENCE_LENGTH)),
    )


def _render_mean_equation(result: ReturnHistogramResult, episode_count: int) -> Markup:
    if not episode_count:
        return render_equation("mean = the sum of the returns / their number", muted=True)
    sums, mean = result.discounted_sums[:episode_count], float(result.running_means[episode_count - 1])
    terms: list[float | None]
    if episode_count <= MAX_TERMS:
        terms = sums.tolist()
        displayed_mean = (
            sum(parse_displayed_number(format_return(value)) for value in sums.tolist()) / episode_count
        )
    else:
        terms, displayed_mean = [*sums[: MAX_TERMS - 2].tolist(), None, float(sums[-1])], mean
    signed_sum = build_signed_sum(
        (1, "…") if term is None else (term, format_return(abs(term))) for term in terms
    )
    mean_text = format_fixed(mean)
    return render_equation(
        (Term("mean", "crimson"), " = (", signed_sum, f") / {episode_count:,}"),
        (format_equality_sign(mean_text, displayed_mean), Term(mean_text, "crimson", answer=True)),
    )


def _render_value_equation(result: ReturnHistogramResult) -> Markup:
    start_name, value_text = result.trajectories.unique_start_name, format_fixed(result.start_value)
    link = f"s{result.start_states[0]}" if start_name else None
    condition = (" | ", Symbol("S", sub="t"), " = ", Name(start_name)) if start_name else None
    remark = None
    if result.standard_deviation > 0:
        deviation_text = format_compact(float(f"{result.standard_deviation:.2g}"))
        remark = Remark(f"one return misses it by about {deviation_text}")
    return render_equation(
        Term(Symbol("v", Name(start_name or "start")), "teal", link),
        (" = 𝔼[", _RETURN_SYMBOL, condition, "]"),
        (format_equality_sign(value_text, result.start_value), Term(value_text, "teal", answer=True)),
        remark,
    )


def _render_truncation_note(result: ReturnHistogramResult, episode_count: int) -> Content:
    """How truncation biases the mean of the first `episode_count` episodes; None if all terminate."""
    trajectories, episodes = result.trajectories, result.episodes
    if not math.isfinite(result.start_value):
        return render_note(
            result.nontermination_reason, " The histogram shows episodes as far as they were cut off."
        )
    if episodes.finished.all():
        return None
    truncated_count = episode_count - int(episodes.finished[:episode_count].sum())
    tails = compute_truncated_tails(episodes, trajectories.gamma, result.values)[:episode_count]
    mean_tail = format_fixed(float(tails.mean()) if episode_count else 0.0)
    cause = explain_truncation(
        trajectories.model,
        trajectories.action_probabilities,
        trajectories.start_probabilities,
        trajectories.sampling.step_limit or None,
    )
    return render_note(
        t"{cause} {truncated_count:,} of them were cut off, so the mean lacks about {mean_tail}: "
        t"the average of γ{Superscript('T')}v where they stopped. Options can cut them off later."
    )


VIEW = View(
    compute_result,
    render_frame,
    create_timeline,
    iterate_rows=iterate_rows,
    key="value",
    label="Many returns",
)

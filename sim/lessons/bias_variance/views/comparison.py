"""The lecture's table of MC, TD and certainty equivalence, with a measurement below each claim."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.cache import memoize
from sim.experiments import Statistics
from sim.formats import load_built_in_episodes, load_built_in_model
from sim.lessons.bias_variance.controls import render_experiment_sliders
from sim.lessons.bias_variance.missing_data import MissingDataCause, find_missing_data_cause
from sim.lessons.bias_variance.model_experiment import (
    ModelExperiment,
    advance_model_experiment,
    render_model_summary,
    render_state_subject,
)
from sim.lessons.bias_variance.parameters import COMPARED_METHOD_NAMES, COMPARISON_VIEW_KEY, Parameters
from sim.lessons.bias_variance.progress import iterate_csv_rows
from sim.lessons.bias_variance.sampling_error import BiasVerdict, format_with_margin, get_final_errors
from sim.lessons.bias_variance.series import assign_colors
from sim.lessons.shared.episodes.sampling import SamplingParameters, load_sampled_source
from sim.lessons.shared.policy import Policy
from sim.mdp.episodes import Episodes
from sim.mdp.sampling import sample
from sim.prediction import estimate_model, evaluate
from sim.rendering.cards import render_answer, render_card, render_row, render_table, render_table_row
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor, View

MC_METHOD_NAME, _, CE_METHOD_NAME = COMPARED_METHOD_NAMES
MAX_STATE_NAME_LENGTH = 20
VERDICT_CELLS = {
    BiasVerdict.UNDEFINED: "{bias}: too few runs to judge",
    BiasVerdict.WITHIN_NOISE: "{bias}: within noise",
    BiasVerdict.INCONCLUSIVE: "{bias}: too close to call",
    BiasVerdict.SIGNIFICANT: "{bias}: a real bias",
}
MISSING_DATA_CELLS = {
    MissingDataCause.UNREACHABLE: "No data: no episode can reach this state",
    MissingDataCause.UNVISITED: "No data: no run has left this state",
    MissingDataCause.NONTERMINATING: "No returns: no episode from this state can end",
    MissingDataCause.NO_RETURNS: "No returns: no episode through this state has ended",
}


class ResourceUsage(NamedTuple):
    """The work and the memory of the first run."""

    values_per_episode: tuple[float, float, float]  # [method]: the mean number of values computed
    state_count: int  # nonterminal
    max_episode_length: int
    distinct_transition_count: int


@dataclass(frozen=True, eq=False)
class ComparisonResult:
    experiment: ModelExperiment  # its series follow COMPARED_METHOD_NAMES, and may lack the last
    missing_data_causes: Sequence[MissingDataCause | None]  # [series]
    usage: ResourceUsage
    target_rms_error: float  # the largest final error of a method with data, which all of them reach


class PropertyRow(NamedTuple):
    name: str
    claims: tuple[str, str, str]  # [method]
    measurement_description: str = ""
    measurements: Sequence[str] = ()  # [method]; it may lack the last


@np.errstate(all="ignore")
def compute_result(parameters: Parameters) -> ComparisonResult:
    experiment, policy = advance_model_experiment(parameters), parameters.model_parameters.policy
    all_statistics = [series.statistics for series in experiment.series]
    # Never empty, since TD always has data.
    final_rms_errors = [statistics.rms[-1] for statistics in all_statistics if statistics.visited.any()]
    return ComparisonResult(
        experiment,
        [find_missing_data_cause(statistics, policy, parameters.state) for statistics in all_statistics],
        _measure_resource_usage(policy, parameters.sampling),
        float(np.nanmax(final_rms_errors)),
    )


@np.errstate(all="ignore")
def render_frame(result: ComparisonResult, cursor: Cursor) -> Content:
    experiment, methods = result.experiment, result.experiment.parameters.methods
    colors = assign_colors(methods)
    hints = {series.label: series.hyperparameter_text for series in experiment.series}
    method_headers: list[Content] = [
        (render_element("span", method.label, class_=f"color-{color}"), " ", hints.get(method.label))
        for method, color in zip(methods, colors, strict=True)
    ]
    rows = [_render_property_row(row, colors) for row in _list_property_rows(result)]
    card = render_card(
        "Three ways to evaluate a policy",
        "what holds in general, and in colour, what was measured",
        render_table(["Property", *method_headers], rows, class_="comparison", tabindex="0"),
    )
    return render_model_summary(experiment, render_state_subject(experiment)), render_row(card)


def _list_property_rows(result: ComparisonResult) -> list[PropertyRow]:
    all_statistics = [series.statistics for series in result.experiment.series]
    state, usage = result.experiment.parameters.state, result.usage
    state_description = f"of V({all_statistics[0].states[state][:MAX_STATE_NAME_LENGTH]})"
    update_counts, time_step_count = _count_nonterminating_updates()
    return [
        PropertyRow("Model needed", ("No", "No", "No: it estimates one")),
        PropertyRow(
            "Markov assumed",
            ("No", "Yes", "Yes"),
            "V(L) where two states look alike; it is truly 1",
            [format_fixed(value) for value in _compute_aliased_values()],
        ),
        PropertyRow(
            "Bias",
            (
                "None at α = 1/N, given a visit",
                "Yes: it bootstraps from guesses",
                "Some, which fades with data",
            ),
            state_description,
            [
                MISSING_DATA_CELLS[cause] if cause else _format_bias(statistics, state)
                for statistics, cause in zip(all_statistics, result.missing_data_causes, strict=True)
            ],
        ),
        PropertyRow(
            "Variance",
            ("High: a whole return", "Lower: one step", "Low, once most states are known"),
            state_description,
            [
                format_with_margin(statistics.variance[-1, state], statistics.variance_se[-1, state])
                for statistics in all_statistics
            ],
        ),
        PropertyRow(
            "Episodes must end",
            ("Yes", "No", "No"),
            "on the Mars rover MRP, which never ends",
            [f"learns from {count:,} of {time_step_count:,} tuples" for count in update_counts],
        ),
        PropertyRow(
            "Cost per update",
            ("O(1), once the episode ends", "O(1)", "O(|S|³) to solve"),
            "values computed per episode, in the first run",
            [format_fixed(count, 1) for count in usage.values_per_episode],
        ),
        PropertyRow(
            "Memory",
            ("O(|S|), and the episode", "O(|S|)", "O(|S|²|A|)"),
            "at most, in the first run",
            [
                f"{usage.state_count:,} values and counts, {usage.max_episode_length:,} tuples",
                f"{usage.state_count:,} values",
                f"{usage.state_count:,} values, {usage.distinct_transition_count:,} transition counts",
            ],
        ),
        PropertyRow(
            "Data efficiency",
            ("Low: a return is used once", "Low: a tuple is used once", "High: all data, every time"),
            f"episodes to an RMS error of {format_fixed(result.target_rms_error)}",
            [_format_efficiency(statistics, result.target_rms_error) for statistics in all_statistics],
        ),
    ]


def _render_property_row(row: PropertyRow, colors: Sequence[str]) -> Markup:
    cells = [
        render_answer(
            render_element("span", claim), render_element("b", measurement, class_=f"color-{color}")
        )
        for claim, color, measurement in zip_longest(row.claims, colors, row.measurements, fillvalue="")
    ]
    heading = render_element("b", row.name), render_element("small", row.measurement_description)
    return render_table_row(heading, *cells)


def _format_bias(statistics: Statistics, state: int) -> str:
    errors = get_final_errors(statistics, state)
    bias = format_with_margin(errors.bias, errors.bias_se, is_signed=True)
    return VERDICT_CELLS[errors.verdict].format(bias=bias)


def _format_efficiency(statistics: Statistics, target_rms_error: float) -> str:
    if not statistics.visited.any():
        return "No returns, so it learns nothing"
    episode_count = int((statistics.rms <= target_rms_error).argmax()) + 1
    return f"{episode_count:,}; it ends at {format_fixed(statistics.rms[-1])}"


@memoize
def _measure_resource_usage(policy: Policy, sampling: SamplingParameters) -> ResourceUsage:
    episodes = load_sampled_source(policy, sampling).episodes
    state_count = int(np.count_nonzero(~episodes.terminal))
    time_step_count, episode_count = len(episodes.transition_indices), len(episodes)
    return ResourceUsage(
        values_per_episode=(
            _count_updates(episodes, MC_METHOD_NAME) / episode_count,
            time_step_count / episode_count,
            time_step_count * state_count / episode_count,
        ),
        state_count=state_count,
        max_episode_length=int(np.diff(episodes.episode_offsets).max()),
        distinct_transition_count=int(np.count_nonzero(estimate_model(episodes).transition_counts)),
    )


@cache
def _compute_aliased_values() -> list[float]:
    """[method]: the limit of V(L) on the aliased episodes, which for TD is batch TD's value."""
    episodes = load_built_in_episodes("aliased")
    return [
        evaluate(episodes, name, 1.0).values["L"] for name in (MC_METHOD_NAME, "batch_td", CE_METHOD_NAME)
    ]


@cache
def _count_nonterminating_updates() -> tuple[list[int], int]:
    """Each method's update count on episodes that never terminate, and their number of time steps."""
    episodes = sample(load_built_in_model("mars_rover_mrp"), 10)
    update_counts = [_count_updates(episodes, name) for name in COMPARED_METHOD_NAMES]
    return update_counts, len(episodes.transition_indices)


def _count_updates(episodes: Episodes, method_name: str) -> int:
    return sum(evaluate(episodes, method_name, 0.0).visits.values())  # the count does not depend on γ


VIEW = View(
    compute_result,
    render_frame,
    render_controls=render_experiment_sliders,
    iterate_rows=lambda result: iterate_csv_rows(result.experiment.progress),
    is_partial=lambda result: result.experiment.progress.is_partial,
    key=COMPARISON_VIEW_KEY,
    label="Comparison",
)

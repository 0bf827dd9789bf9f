"""An experiment's progress: one time slice of runs, the summary line, and the final CSV rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.diagnostics import select_plural
from sim.experiments import ExperimentConfig, Statistics
from sim.lessons.bias_variance.limits import create_experiment
from sim.lessons.bias_variance.sampling_error import MARGIN_STANDARD_ERRORS
from sim.rendering.explore import annotate_figure_caption
from sim.rendering.markup import Content, join_lines, render_element
from sim.runtime.lesson import TableRow

SAMPLING_NOISE_LEGEND = f"sampling noise: ±{MARGIN_STANDARD_ERRORS} standard errors"
CSV_STATISTICS = ("mean", "bias", "bias_se", "variance", "mse", "far", "visited")  # attributes of Statistics


@dataclass(frozen=True, eq=False)
class ExperimentProgress:
    config: ExperimentConfig
    statistics_by_label: Mapping[str, Statistics]  # over the completed runs
    omits_unvisited: bool

    @property
    def completed_run_count(self) -> int:
        return next(iter(self.statistics_by_label.values())).run_count

    @property
    def is_partial(self) -> bool:
        return self.completed_run_count < self.config.run_count

    def select_runs(self, statistics: Statistics) -> Statistics:
        """`statistics` over the runs that the link's `unvisited` includes. NaN where no run has data."""
        return statistics.when_visited if self.omits_unvisited else statistics.with_unvisited_masked


def advance_experiment(
    config: ExperimentConfig, time_slice: int, omits_unvisited: bool
) -> ExperimentProgress:
    """Run a preview if `time_slice` is 0, and otherwise continue from any retained progress."""
    experiment = create_experiment(config)
    statistics_by_label = experiment.run_time_slice() if time_slice else experiment.run_preview()
    return ExperimentProgress(config, statistics_by_label, omits_unvisited)


def render_summary(
    progress: ExperimentProgress, subject: Content, legend: str = SAMPLING_NOISE_LEGEND
) -> Markup:
    """The line above the cards: what is measured, and how many runs are complete."""
    run_counts = _format_run_counts(progress)
    progress_bar = render_element(
        "progress",
        value=progress.completed_run_count,
        max=progress.config.run_count,
        aria_label="Runs done",
        data_done=not progress.is_partial,
    )
    content = join_lines(
        render_element("span", subject),
        render_element("span", legend, class_="color-muted"),
        progress_bar,
        render_element("b", run_counts, annotate_figure_caption(run_counts)),
    )
    return render_element("div", content, class_="summary")


def iterate_csv_rows(progress: ExperimentProgress) -> Iterator[TableRow]:
    """Completes the experiment before it yields the header, so that the rows cover every run."""
    model = progress.config.model
    statistics_by_label = create_experiment(progress.config).run_to_completion()
    states = np.flatnonzero(~model.terminal).tolist()
    yield ["method", "episodes", "state", "true value", *CSV_STATISTICS, "rms"]
    for label, all_run_statistics in statistics_by_label.items():
        statistics = progress.select_runs(all_run_statistics)
        cells = np.stack([getattr(statistics, name) for name in CSV_STATISTICS], axis=-1).tolist()
        true_values = statistics.truth.tolist()
        for episode_index, rms_error in enumerate(statistics.rms.tolist()):
            for state in states:
                row_key: TableRow = [label, episode_index + 1, model.states[state]]
                yield [*row_key, true_values[state], *cells[episode_index][state], rms_error]


def _format_run_counts(progress: ExperimentProgress) -> str:
    run_count, episode_count = progress.config.run_count, progress.config.episode_count
    if progress.is_partial:
        completed_count = progress.completed_run_count
        return select_plural(
            episode_count,
            f"{completed_count:,} of {run_count:,} runs of 1 episode",
            f"{completed_count:,} of {run_count:,} runs of {episode_count:,} episodes",
        )
    return select_plural(
        episode_count, f"{run_count:,} runs of 1 episode", f"{run_count:,} runs of {episode_count:,} episodes"
    )

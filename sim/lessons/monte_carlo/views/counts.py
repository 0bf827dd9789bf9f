"""The estimate as a sum over a count, G(s)/N(s), compared with its incremental form."""

import numpy as np
from markupsafe import Markup

from sim.common.expressions import Name, Term
from sim.lessons.monte_carlo.result import MonteCarloResult, create_view
from sim.lessons.monte_carlo.updates import is_sample_mean, select_states
from sim.lessons.shared.prediction.runs import MethodRun
from sim.rendering.cards import render_card
from sim.rendering.fitted_table import create_answer_cell, create_fitted_row, render_fitted_table
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import Content
from sim.rendering.numbers import format_fixed

MAX_COLUMNS = 8


def render_cards(result: MonteCarloResult, step: int) -> Content:
    return [_render_card(run, result.followed_state, step) for run in result.runs]


def _render_card(run: MethodRun, followed_state: int, step: int) -> Markup:
    history, episodes, update_count = run.history, run.episodes, run.history.count_updates(step)
    states = select_states(history, step, np.flatnonzero(~episodes.terminal), followed_state, MAX_COLUMNS)
    all_sums = np.bincount(
        history.states[:update_count], history.targets[:update_count], len(episodes.states)
    )
    counts, sums = history.count_visits(step)[states].tolist(), all_sums[states].tolist()
    means = [format_fixed(total / count) if count else "–" for total, count in zip(sums, counts, strict=True)]
    values = run.get_values(step)[states].tolist()
    rows = [
        create_fitted_row("N(s), visits counted", *(create_answer_cell(f"{count:,}") for count in counts)),
        create_fitted_row(
            "G(s), sum of returns", *(create_answer_cell(format_fixed(total)) for total in sums)
        ),
        create_fitted_row("G(s) / N(s)", *map(create_answer_cell, means)),
        create_fitted_row(
            "V(s), incremental",
            *(create_answer_cell(format_fixed(value)) for value in values),
            class_="current",
        ),
    ]
    header = [
        Term(Name(truncate_text(episodes.states[state], 58)), "neutral", f"s{state}") for state in states
    ]
    table = render_fitted_table(["State", *header], rows)
    return render_card("Sum and incremental form", _format_hint(run, step), table, color=run.color)


def _format_hint(run: MethodRun, step: int) -> str:
    episode_count = int(run.episodes.episode_offsets.searchsorted(step, "right")) - 1
    if truncated_count := episode_count - np.count_nonzero(run.episodes.finished[:episode_count]):
        return f"{truncated_count:,} of {episode_count:,} episodes were cut off, and have no return"
    if is_sample_mean(run.history):
        return "at α = 1/N the last two rows agree"
    return "the last two rows agree only at α = 1/N"


VIEW = create_view("counts", "Counts", render_cards)

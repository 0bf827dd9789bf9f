"""Why discount: on a nonterminating loop, only the discounted sum of rewards converges."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.expressions import MINUS, Name, Remark, Symbol, Term
from sim.lessons.returns.formatting import format_return, format_return_sign
from sim.lessons.returns.parameters import LOOP_LABELS, Parameters
from sim.lessons.returns.playback import get_accelerating_duration
from sim.mdp import Model
from sim.planning import compute_horizon_values, explain_nontermination
from sim.planning.optimality import compute_true_values
from sim.rendering.cards import render_answer, render_card, render_column, render_row
from sim.rendering.charts import Chart, compute_range
from sim.rendering.equations import build_discounted_sum, render_equation, render_equation_list
from sim.rendering.graph import BellmanOperator, GraphOverlay, build_graph
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import format_compact
from sim.runtime.lesson import Cursor, TableRow, Timeline, View

STEP_COUNT = 50

_LOOP_ROWS = {
    "lose": [("FB", None, "FB", 1, -1)],
    "gain": [("Paid", None, "Paid", 1, 1)],
    "swing": [("Up", None, "Down", 1, 1), ("Down", None, "Up", 1, -1)],
}
_LOOP_MODELS = {key: Model.from_rows(rows, title=LOOP_LABELS[key]) for key, rows in _LOOP_ROWS.items()}
_RATIONALES = (
    t"{render_element('b', 'It keeps sums finite.')} With γ < 1, even a loop has a return.",
    t"{render_element('b', 'The future is uncertain.')} γ acts as the chance that there is a next step.",
    t"{render_element('b', 'Sooner is better.')} Money earns interest, "
    t"and people and animals prefer rewards now.",
    t"{render_element('b', 'It is optional')} if every episode ends: then γ = 1 is fine.",
)
_RATIONALE_LIST = render_element(
    "ul", [render_element("li", rationale) for rationale in _RATIONALES], class_="rationale-list"
)


@dataclass(frozen=True, eq=False)
class InfiniteHorizonResult:
    model: Model
    gamma: float
    values: FloatArray  # [state]
    discounted_sums: FloatArray  # [n]: of the first n rewards from state 0
    undiscounted_sums: FloatArray  # [n]

    @property
    def limit(self) -> float:
        """Of `discounted_sums`. It is infinite or NaN if γ = 1."""
        return float(self.values[0])

    @cached_property
    def convergence_note(self) -> Markup:
        return render_element("p", render_answer(_describe_convergence(self)), class_="note two-lines")

    @cached_property
    def limit_equation(self) -> Markup:
        return _render_limit_equation(self)


def compute_result(parameters: Parameters) -> InfiniteHorizonResult:
    model, gamma = _LOOP_MODELS[parameters.loop], parameters.trajectories.gamma
    action_probabilities = model.compute_action_probabilities()
    return InfiniteHorizonResult(
        model,
        gamma,
        values=compute_true_values(model, gamma, action_probabilities),
        discounted_sums=compute_horizon_values(model, gamma, action_probabilities, STEP_COUNT)[:, 0],
        undiscounted_sums=compute_horizon_values(model, 1.0, action_probabilities, STEP_COUNT)[:, 0],
    )


def create_timeline(result: InfiniteHorizonResult) -> Timeline:
    return Timeline(STEP_COUNT, {"latest": 0}, get_duration=get_accelerating_duration)


def render_frame(result: InfiniteHorizonResult, cursor: Cursor) -> Content:
    model, step = result.model, cursor.step
    overlay = GraphOverlay(
        values=result.values,
        bellman_operator=BellmanOperator(result.gamma),
        color_scale=20,
        token_transition=(step - 1) % len(model.state_indices) if step else None,
        animation_key=str(step),
    )
    left_column = render_column(
        render_card(
            model.title, "no terminal state", build_graph(model, 330, 175).render(overlay), panel="returns"
        ),
        render_card("Why discount?", "", _RATIONALE_LIST, weight=0.85),
    )
    sum_card = render_card(
        "The sum so far",
        "with this γ, and with none",
        _render_sum_chart(result, step),
        result.convergence_note,
        render_equation_list(_render_sum_equation(result, step), result.limit_equation),
        weight=1.6,
    )
    return render_row(left_column, sum_card)


def iterate_rows(result: InfiniteHorizonResult) -> Iterator[TableRow]:
    yield ["rewards", "discounted sum", "plain sum"]
    sums = zip(result.discounted_sums.tolist(), result.undiscounted_sums.tolist(), strict=True)
    for reward_count, (discounted_sum, undiscounted_sum) in enumerate(sums):
        yield [reward_count, discounted_sum, undiscounted_sum]


def _render_sum_chart(result: InfiniteHorizonResult, step: int) -> Markup:
    y_min, y_max = y_range = compute_range(result.undiscounted_sums)
    chart = Chart(
        (0, STEP_COUNT), y_range, x_title="rewards added", figure_axis_titles=("", "sum of rewards")
    )
    limit, discounted_sum = result.limit, float(result.discounted_sums[step])
    labels = [(discounted_sum, f"sum {format_return(discounted_sum)}", "crimson")]
    if result.gamma < 1:
        undiscounted_sum = float(result.undiscounted_sums[step])
        labels.append((undiscounted_sum, f"γ = 1: {format_compact(undiscounted_sum)}", "muted"))
        labels.append((limit, f"limit {format_return(limit)}", "teal"))
    limit_rule = None
    if y_min <= limit <= y_max:
        limit_rule = render_element(
            "g", chart.render_horizontal_rule(limit, "teal", name="limit"), class_="answer"
        )
    reward_counts = np.arange(STEP_COUNT + 1)
    return chart.render(
        "The sum so far",
        chart.render_line(reward_counts, result.undiscounted_sums, "muted", "thin", name="plain sum"),
        chart.render_line(reward_counts, result.discounted_sums, "crimson", name="discounted sum"),
        chart.render_future_overlay(step),
        limit_rule,
        chart.render_point(step, discounted_sum, "crimson"),
        chart.render_end_labels(labels, 6),
        right_margin=7.2,
    )


def _render_sum_equation(result: InfiniteHorizonResult, step: int) -> Markup:
    rewards = np.resize(result.model.rewards, step).tolist()
    discounted_sum = float(result.discounted_sums[step])
    return render_equation(
        build_discounted_sum(rewards, result.gamma) if step else "0",
        format_return_sign(discounted_sum),
        Term(format_return(discounted_sum), "crimson", answer=True),
        Remark(f"after {step} steps"),
    )


def _describe_convergence(result: InfiniteHorizonResult) -> str:
    model = result.model
    if result.gamma == 1:
        return explain_nontermination(model, 1.0, model.compute_action_probabilities())[model.states[0]]
    bound = 1 / (1 - result.gamma)
    bound_text = f"1/(1 − γ){format_return_sign(bound)}{format_return(bound)}"
    return f"No reward is further from 0 than 1, so no return can be further from 0 than {bound_text}."


def _render_limit_equation(result: InfiniteHorizonResult) -> Markup:
    """The geometric series, whose ratio is −γ if the rewards alternate."""
    rewards, limit = result.model.rewards, result.limit
    symbol = Term(Symbol("v", Name(result.model.states[0])), "teal", "s0")
    answer = Term(format_return(limit), "teal", answer=True)
    if not math.isfinite(limit):
        return render_equation(
            symbol, " = ", build_discounted_sum(np.resize(rewards, 4).tolist(), 1), " … = ", answer
        )
    first_reward, operator = format_compact(float(rewards[0])), "+" if len(rewards) > 1 else MINUS
    series = (
        f"{first_reward} / (1 {operator} γ) = {first_reward} / (1 {operator} {format_compact(result.gamma)})"
    )
    return render_equation(symbol, " = ", series, format_return_sign(limit), answer)


VIEW = View(
    compute_result,
    render_frame,
    create_timeline,
    iterate_rows=iterate_rows,
    key="discount",
    label="Why discount?",
)

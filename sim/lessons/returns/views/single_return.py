"""One episode's return, built term by term."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.expressions import (
    Answer,
    Bold,
    Expression,
    Linked,
    Remark,
    Symbol,
    Term,
    build_power,
    build_signed_sum,
)
from sim.lessons.returns.formatting import format_return, format_return_sign
from sim.lessons.returns.parameters import Parameters
from sim.lessons.returns.term_chart import (
    ReturnTerms,
    compute_return_terms,
    compute_window,
    render_term_chart,
)
from sim.lessons.shared.episodes.timeline import create_episode_timeline, get_latest_transition
from sim.lessons.shared.trajectories.controls import create_start_click_attributes
from sim.lessons.shared.trajectories.episode_list import format_state_sequence, render_episode_list
from sim.lessons.shared.trajectories.parameters import load_episodes
from sim.mdp import Model
from sim.mdp.episodes import Episodes
from sim.prediction.episode_statistics import compute_discounted_sums
from sim.rendering.cards import Hint, render_card, render_row
from sim.rendering.episode_strip import find_episode_index, get_time_step_range
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.explore import annotate_figure_caption
from sim.rendering.graph import GraphOverlay, build_graph
from sim.rendering.graph.click_map import ClickMap
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact, format_equality_sign, format_fixed
from sim.runtime.lesson import Cursor, TableRow, View

LISTED_EPISODE_COUNT = 6
MAX_CACHED_EPISODES = 4
MAX_TERMS = 12

_RETURN_SYMBOL = Symbol("G", sub="1")
_RETURN_DEFINITION = (
    (_RETURN_SYMBOL, " = ", Symbol("R", sub="2"), " + γ", Symbol("R", sub="3")),
    (" + ", build_power("γ", 2), Symbol("R", sub="4"), " + …"),
)


@dataclass(frozen=True, eq=False)
class SingleReturnResult:
    model: Model
    gamma: float
    episodes: Episodes
    discounted_sums: FloatArray  # [episode]: its return, or the partial return if it was truncated
    # By episode index, and cached for the life of this result, since an episode's steps share them.
    get_terms: Callable[[int], ReturnTerms]
    get_list_card: Callable[[int], Markup]

    @cached_property
    def click_map(self) -> ClickMap:
        return ClickMap(self.model, create_start_click_attributes)


def compute_result(parameters: Parameters) -> SingleReturnResult:
    trajectories = parameters.trajectories
    model, gamma, episodes = trajectories.model, trajectories.gamma, load_episodes(trajectories)
    discounted_sums = compute_discounted_sums(episodes, gamma)
    get_terms = lru_cache(MAX_CACHED_EPISODES)(partial(compute_return_terms, episodes, gamma))
    get_list_card = lru_cache(MAX_CACHED_EPISODES)(
        partial(_render_list_card, model, episodes, discounted_sums)
    )
    return SingleReturnResult(model, gamma, episodes, discounted_sums, get_terms, get_list_card)


def render_frame(result: SingleReturnResult, cursor: Cursor) -> Content:
    episode_index = find_episode_index(result.episodes, cursor.step)
    top_row = render_row(_render_graph_card(result, cursor.step), result.get_list_card(episode_index))
    if episode_count := len(result.episodes):
        top_row += annotate_figure_caption(f"episode {episode_index + 1:,} of {episode_count:,}")
    return top_row, _render_terms_card(result, episode_index, cursor.step)


def iterate_rows(result: SingleReturnResult) -> Iterator[TableRow]:
    episodes = result.episodes
    yield ["episode", "states", "steps", "finished", "discounted sum"]
    for index, discounted_sum in enumerate(result.discounted_sums.tolist()):
        states, length = format_state_sequence(episodes, index), len(get_time_step_range(episodes, index))
        yield [index + 1, states, length, int(episodes.finished[index]), discounted_sum]


def _render_graph_card(result: SingleReturnResult, step: int) -> Markup:
    model, transition = result.model, get_latest_transition(result.episodes, step)
    overlay = GraphOverlay(
        token_transition=transition,
        animation_key=str(step),
        state_colors={} if transition is None else {int(model.state_indices[transition]): "purple"},
        click_attributes=result.click_map,
    )
    hint = (
        "no rewards, so every return is 0"
        if model.kind == "chain"
        else Hint("", "click a state to start there")
    )
    return render_card(
        model.title, hint, build_graph(model, 690, 235).render(overlay), panel="returns", weight=1.1
    )


def _render_list_card(
    model: Model, episodes: Episodes, discounted_sums: FloatArray, current_index: int
) -> Markup:
    def format_discounted_sum(episode_index: int) -> str:
        text = format_return(float(discounted_sums[episode_index]))
        return text if episodes.finished[episode_index] else f"{text} + …"

    heading = t"Return {_RETURN_SYMBOL}"
    remark = None if model.actions else Remark("a state’s reward comes on leaving it")
    return render_card(
        "Returns",
        Hint("one for each episode", "click one", "click", "; "),
        render_episode_list(episodes, current_index, LISTED_EPISODE_COUNT, heading, format_discounted_sum),
        render_equation_list(render_equation(_RETURN_DEFINITION, remark)),
    )


def _render_terms_card(result: SingleReturnResult, episode_index: int, step: int) -> Markup:
    terms = result.get_terms(episode_index)
    added_count, episode_count = step - terms.first_time_step, len(result.episodes)
    if not episode_count:
        title = "The weights"
    elif first_k := compute_window(terms, added_count).start:
        title = f"Episode {episode_index + 1:,} of {episode_count:,}, from k = {first_k:,}"
    else:
        title = f"Episode {episode_index + 1:,} of {episode_count:,}"
    return render_card(
        title,
        _describe_effective_horizon(result.gamma),
        render_term_chart(terms, added_count),
        render_equation_list(_render_sum_equation(terms, added_count)),
        weight=1.08,
    )


def _describe_effective_horizon(gamma: float) -> str:
    if gamma == 0:
        return "short-sighted: only the first reward counts"
    if gamma == 1:
        return "far-sighted: every reward counts in full"
    horizon = 1 / (1 - gamma)
    horizon_text = format_fixed(horizon, 1)
    weight_sum = f"1/(1 − γ){format_equality_sign(horizon_text, horizon)}{horizon_text}"
    if gamma <= 0.5:
        return f"short-sighted: the weights add up to {weight_sum} steps’ worth"
    if gamma >= 0.9:
        return f"far-sighted: the weights add up to {weight_sum} steps’ worth"
    return f"the weights add up to {weight_sum} steps’ worth"


def _render_sum_equation(terms: ReturnTerms, added_count: int) -> Markup:
    """The sum of the first `added_count` terms. The middle of a long sum is elided."""
    if not added_count:
        return render_equation(_RETURN_DEFINITION, muted=True)
    latest_k = added_count - 1
    indices: Sequence[int | None] = (
        range(added_count) if added_count <= MAX_TERMS else [*range(MAX_TERMS - 2), None, latest_k]
    )
    signed_sum = build_signed_sum(
        (1, "…") if k is None else (terms.rewards[k], _build_term(terms, k, k == latest_k)) for k in indices
    )
    partial_sum = float(terms.partial_sums[latest_k])
    equality = signed_sum, format_return_sign(partial_sum), Answer(Bold(format_return(partial_sum)))
    if added_count < len(terms.transitions):
        return render_equation(equality, Remark("so far"))
    if terms.terminated:
        return render_equation(_RETURN_SYMBOL, " = ", equality)
    return render_equation(equality, Remark("cut off here, so the rest of the return is unknown"))


def _build_term(terms: ReturnTerms, k: int, is_latest: bool) -> Expression:
    """|R|·γᵏ. `build_signed_sum` adds the sign."""
    transition, magnitude = int(terms.transitions[k]), format_compact(abs(float(terms.rewards[k])))
    product = (magnitude, "·", build_power(format_compact(terms.gamma), k)) if k else magnitude
    link = f"s{terms.episodes.state_indices[transition]} r{transition}"
    return Term(product, "purple", link) if is_latest else Linked(product, link)


VIEW = View(
    compute_result,
    render_frame,
    create_timeline=lambda result: create_episode_timeline(result.episodes),
    iterate_rows=iterate_rows,
    key="return",
    label="One return",
)

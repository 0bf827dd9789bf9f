"""The graph beside its transition matrix, and episodes with their probabilities."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import groupby

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.expressions import (
    MINUS,
    Answer,
    Bold,
    Expression,
    Linked,
    Name,
    Remark,
    Superscript,
    Symbol,
    Term,
    build_power,
    join_expressions,
)
from sim.lessons.markov_chain.parameters import Parameters
from sim.lessons.markov_chain.probability_editor import render_probability_editor
from sim.lessons.markov_chain.selection import create_entry_attributes, create_transition_attributes
from sim.lessons.markov_chain.sums import build_elided_sum
from sim.lessons.shared.episodes.timeline import (
    create_episode_timeline,
    get_first_state,
    get_latest_transition,
)
from sim.lessons.shared.policy import Policy
from sim.lessons.shared.trajectories.controls import create_start_click_attributes, render_episode_controls
from sim.lessons.shared.trajectories.episode_list import (
    format_state_sequence,
    get_state_sequence,
    render_episode_list,
)
from sim.lessons.shared.trajectories.parameters import load_episodes
from sim.mdp import Model
from sim.mdp.episodes import Episodes
from sim.planning import compute_step_probabilities
from sim.rendering.cards import Hint, render_card, render_column, render_row
from sim.rendering.episode_strip import find_episode_index, get_time_step_range, render_episode_strip
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.graph import GraphOverlay, build_graph
from sim.rendering.graph.click_map import ClickMap
from sim.rendering.markup import Content
from sim.rendering.matrix import build_transition_matrix, format_probability, render_matrix_equation
from sim.rendering.numbers import format_equality_sign, parse_displayed_number
from sim.runtime.lesson import Cursor, TableRow, View

LISTED_EPISODE_COUNT = 5
MAX_CACHED_EPISODES = 16
MAX_FACTORS = 17
MAX_SCANNED_TRANSITIONS = 1000  # bounds the search for runs of one transition


@dataclass(frozen=True, eq=False)
class EpisodesResult:
    parameters: Parameters
    episodes: Episodes
    # By episode index, and cached for the life of this result, since an episode's steps share them.
    get_factors: Callable[[int], FloatArray]
    get_list_card: Callable[[int], Markup]

    @property
    def model(self) -> Model:
        return self.parameters.trajectories.model

    @cached_property
    def click_map(self) -> ClickMap:
        return ClickMap(self.model, create_start_click_attributes, create_transition_attributes)

    @cached_property
    def matrix_card(self) -> Markup:
        return _render_matrix_card(self.parameters)


def compute_result(parameters: Parameters) -> EpisodesResult:
    policy, episodes = parameters.trajectories.model_parameters.policy, load_episodes(parameters.trajectories)
    get_factors = lru_cache(MAX_CACHED_EPISODES)(partial(_compute_factors, policy, episodes))
    get_list_card = lru_cache(MAX_CACHED_EPISODES)(partial(_render_list_card, episodes, get_factors))
    return EpisodesResult(parameters, episodes, get_factors, get_list_card)


def render_frame(result: EpisodesResult, cursor: Cursor) -> Content:
    episodes, model, step = result.episodes, result.model, cursor.step
    overlay = GraphOverlay(
        token_transition=get_latest_transition(episodes, step),
        animation_key=str(step),
        state_colors={_find_current_state(result, step): "neutral"},
        transition_colors=result.parameters.selection.transition_colors,
        click_attributes=result.click_map,
    )
    graph_card = render_card(
        model.title,
        Hint("", "click a state to start there, or an arrow to change it"),
        build_graph(model, 730, 285).render(overlay),
        render_equation_list(_render_product_equation(result, step)),
        panel="chain",
        weight=1.95,
    )
    list_card = result.get_list_card(find_episode_index(episodes, step))
    left_column = render_column(graph_card, list_card, weight=1.25)
    strip = render_episode_strip(episodes, step, show_rewards=False)
    return strip, render_row(left_column, result.matrix_card)


def iterate_rows(result: EpisodesResult) -> Iterator[TableRow]:
    yield ["episode", "states", "steps", "probability", "log10 probability"]
    for index in range(len(result.episodes)):
        factors = result.get_factors(index)
        states = format_state_sequence(result.episodes, index)
        yield [index + 1, states, len(factors), float(factors.prod()), _compute_log_product(factors)]


def _find_current_state(result: EpisodesResult, step: int) -> int:
    episodes = result.episodes
    if step:
        return int(episodes.next_state_indices[episodes.transition_indices[step - 1]])
    return get_first_state(episodes, result.parameters.trajectories.start_probabilities)


def _compute_factors(policy: Policy, episodes: Episodes, episode_index: int) -> FloatArray:
    """[t]: P(S_t, S_t+1) along one episode."""
    states = get_state_sequence(episodes, episode_index)
    return compute_step_probabilities(policy.model, policy.action_probabilities, states)


def _render_list_card(
    episodes: Episodes, get_factors: Callable[[int], FloatArray], current_index: int
) -> Markup:
    def build_probability(episode_index: int) -> Expression:
        _, product = _build_product(get_factors(episode_index))
        return product

    table = render_episode_list(
        episodes, current_index, LISTED_EPISODE_COUNT, "Probability", build_probability
    )
    return render_card("Episodes", "the probability of each, given its first state", table)


def _render_product_equation(result: EpisodesResult, step: int) -> Markup:
    """The probability of the current episode up to `step`. A run of one transition becomes a power."""
    if not step:
        return render_equation("ℙ[episode] = the product of the probabilities on its arrows", muted=True)
    episodes = result.episodes
    episode_index = find_episode_index(episodes, step)
    time_steps = get_time_step_range(episodes, episode_index)
    transitions = episodes.transition_indices[time_steps.start : step]
    factors = result.get_factors(episode_index)[: len(transitions)]
    terms: list[Expression] = []
    position = 0
    for transition, run in groupby(transitions[:MAX_SCANNED_TRANSITIONS].tolist()):
        if len(terms) == MAX_FACTORS:
            break
        run_length = len(list(run))
        power, link = build_power(format_probability(factors[position]), run_length), f"r{transition}"
        position += run_length
        terms.append(Term(power, "neutral", link) if position == len(transitions) else Linked(power, link))
    if position < len(transitions):
        terms[-2:] = ["…", Term(format_probability(factors[-1]), "neutral", f"r{transitions[-1]}")]
    sign, product = _build_product(factors)
    is_complete = step == time_steps.stop and episodes.finished[episode_index]
    left_side = "ℙ[episode]" if is_complete else "ℙ[so far]"
    return render_equation(left_side, " = ", join_expressions("·", terms), sign, Answer(Bold(product)))


def _render_matrix_card(parameters: Parameters) -> Markup:
    selection = parameters.selection
    model, probability = selection.model, selection.entry.probability
    matrix = build_transition_matrix(
        model,
        parameters.trajectories.action_probabilities,
        selection.matrix_window,
        show_row_sums=True,
        absorbing=True,
        get_click_attributes=partial(create_entry_attributes, model),
        colors={
            (selection.source_state, state): color for state, color in selection.successor_colors.items()
        },
        min_characters=4,
    )
    current_symbol, next_symbol = Symbol("S", sub="t"), Symbol("S", sub="t+1")
    name, next_name = Name(selection.source_name), Name(selection.next_name)
    entry_equation = render_equation(
        selection.build_entry_symbol(),
        t" = ℙ[{next_symbol} = {next_name} | {current_symbol} = {name}]",
        format_equality_sign(format_probability(probability), probability),
        selection.build_probability_term(selection.next_state),
    )
    displayed_sum = sum(
        parse_displayed_number(format_probability(successor.probability))
        for successor in selection.successors.values()
    )
    row_sum_equation = render_equation(
        build_elided_sum(map(selection.build_probability_term, selection.successors)),
        format_equality_sign("1", displayed_sum),
        "1",
        Remark(f"something must follow {selection.source_name}"),
    )
    edit_hint = Hint("from row to column", "click a number to change it", "click", "; ")
    return render_card(
        "Transition matrix P",
        "under the policy in Options" if model.actions else edit_hint,
        render_matrix_equation(matrix),
        render_probability_editor(parameters),
        render_equation_list(entry_equation, row_sum_equation),
    )


def _compute_log_product(factors: FloatArray) -> float:
    return float(np.log10(factors).sum()) if factors.all() else -math.inf


def _build_product(factors: FloatArray) -> tuple[str, Expression]:
    """The equality sign and the product. It is computed from logarithms, since it may underflow a float."""
    log_product = _compute_log_product(factors)
    if log_product > -4 or math.isinf(log_product):
        text = f"{10**log_product:.4g}"
        return format_equality_sign(text, 10**log_product), text
    significand, _, carry = f"{10 ** (log_product % 1):.2e}".partition("e")  # 9.999 rounds to 1.00e+01
    return " ≈ ", (significand, "×10", Superscript(f"{MINUS}{-math.floor(log_product) - int(carry)}"))


VIEW = View(
    compute_result,
    render_frame,
    create_timeline=lambda result: create_episode_timeline(result.episodes),
    render_controls=lambda parameters: render_episode_controls(parameters.trajectories),
    iterate_rows=iterate_rows,
    key="episodes",
    label="Episodes",
)

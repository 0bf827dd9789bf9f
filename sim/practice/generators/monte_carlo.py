"""Questions on the first-visit and every-visit Monte Carlo estimates."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from sim.common.expressions import Expression, Formula, Symbol
from sim.mdp import Model
from sim.practice.arithmetic import HALF, ONE, are_distinguishable, compute_mean, compute_return
from sim.practice.generators.episode_return import (
    EXPONENT_HIGH_EXPLANATION,
    EXPONENT_LOW_EXPLANATION,
    NO_DISCOUNT_EXPLANATION,
)
from sim.practice.hash_random import HashRandom
from sim.practice.notation import (
    Labeler,
    build_assignment,
    build_equality,
    build_return_sum,
    format_mean,
    format_result,
)
from sim.practice.question import (
    Distractor,
    Question,
    SolutionStep,
    Trajectory,
    create_distractors,
    list_transitions,
)
from sim.practice.random_models import generate_cyclic_mrp
from sim.practice.trajectories import draw_short_episodes
from sim.prediction.methods import Method

MAX_VISITS = 5


class Visit(NamedTuple):
    episode_number: int  # from 1
    time: int
    later_rewards: Sequence[Fraction]
    earlier_rewards: Sequence[Fraction]


class _MethodText(NamedTuple):
    """The sentences that differ between the first-visit and the every-visit question."""

    prompt: Expression
    counted_returns: Expression
    alternative_name: str
    alternative_rationale: str
    alternative_explanation: Expression


def find_visits(state: int, episodes: Sequence[Trajectory], first_visit_only: bool = False) -> list[Visit]:
    visits = []
    for episode_number, episode in enumerate(episodes, 1):
        rewards = [step.reward for step in episode]
        times = [time for time, step in enumerate(episode) if step.state == state]
        for time in times[:1] if first_visit_only else times:
            visits.append(Visit(episode_number, time, rewards[time:], rewards[:time]))
    return visits


def compute_visit_returns(visits: Sequence[Visit], gamma: Fraction) -> list[Fraction]:
    return [compute_return(visit.later_rewards, gamma) for visit in visits]


def generate_monte_carlo_question(
    method: Method, random: HashRandom, given_model: Model | None
) -> Question | None:
    model, gamma = given_model or generate_cyclic_mrp(random), random.draw_item((ONE, HALF))
    episodes = draw_short_episodes(random, model, random.draw_item((2, 2, 3)), 5 if gamma == 1 else 4)
    if not episodes:
        return None
    state = random.draw_item(list_transitions(episodes)).state
    visits = find_visits(state, episodes, method.first_visit_only)
    alternative_visits = find_visits(state, episodes, not method.first_visit_only)
    returns = compute_visit_returns(visits, gamma)
    answer, alternative = (
        compute_mean(returns),
        compute_mean(compute_visit_returns(alternative_visits, gamma)),
    )
    if not are_distinguishable(answer, alternative) or max(len(visits), len(alternative_visits)) > MAX_VISITS:
        return None

    name = Labeler(model, state).label_state(state)
    quantity = Symbol("V", name)
    text = _build_method_text(method, name, Formula(quantity), build_assignment("γ", gamma))
    return_steps = [
        SolutionStep(
            f"Episode {visit.episode_number}, from step {visit.time + 1}",
            build_equality("G", build_return_sum(visit.later_rewards, gamma), format_result(visit_return)),
        )
        for visit, visit_return in zip(visits, returns, strict=True)
    ]
    return Question(
        model=model,
        gamma=gamma,
        prompt=text.prompt,
        quantity=quantity,
        state=state,
        episodes=episodes,
        answer=answer,
        solution_steps=[
            SolutionStep("What counts", text.counted_returns),
            *return_steps,
            SolutionStep("Their mean", build_equality(quantity, format_mean(returns), format_result(answer))),
            SolutionStep(text.alternative_rationale, Formula(format_result(alternative))),
        ],
        distractors=[
            *create_distractors((text.alternative_name, alternative, text.alternative_explanation)),
            *_create_return_distractors(name, visits, len(episodes), gamma, answer),
        ],
        penalty=len(visits) < 2,
    )


def _build_method_text(method: Method, name: Expression, quantity: Formula, discount: Formula) -> _MethodText:
    if method.first_visit_only:
        return _MethodText(
            t"What is the first-visit Monte Carlo estimate of {quantity} from these episodes, "
            t"with {discount}?",
            t"The return that follows the first visit to {name} in each episode.",
            "every_visit",
            "Every-visit would give",
            t"That is the every-visit estimate. Here, count the first visit to {name} in each episode.",
        )
    return _MethodText(
        t"What is the every-visit Monte Carlo estimate of {quantity} from these episodes, with {discount}?",
        t"The return that follows every visit to {name}.",
        "first_visit",
        "First-visit would give",
        t"That is the first-visit estimate. Here, count every visit to {name}.",
    )


def _create_return_distractors(
    name: Expression, visits: Sequence[Visit], episode_count: int, gamma: Fraction, answer: Fraction
) -> list[Distractor]:
    def average_returns(
        is_applicable: bool, select_rewards: Callable[[Visit], Sequence[Fraction]]
    ) -> Fraction | None:
        if not is_applicable:
            return None
        return compute_mean([compute_return(select_rewards(visit), gamma) for visit in visits])

    visit_count, has_earlier_rewards = len(visits), any(visit.time for visit in visits)
    exponent_high = exponent_low = undiscounted = None
    if gamma < 1:
        exponent_high, undiscounted = gamma * answer, compute_mean(compute_visit_returns(visits, ONE))
        exponent_low = compute_mean(
            [visit.later_rewards[0] + compute_return(visit.later_rewards[1:], gamma) for visit in visits]
        )
    return create_distractors(
        ("exponent_high", exponent_high, EXPONENT_HIGH_EXPLANATION),
        ("exponent_low", exponent_low, EXPONENT_LOW_EXPLANATION),
        ("no_discount", undiscounted, NO_DISCOUNT_EXPLANATION),
        (
            "entry_reward",
            average_returns(
                has_earlier_rewards, lambda visit: [*visit.earlier_rewards[-1:], *visit.later_rewards]
            ),
            t"That starts with the reward for entering {name}. Start with the one for leaving it.",
        ),
        (
            "whole_episode",
            average_returns(
                has_earlier_rewards, lambda visit: [*visit.earlier_rewards, *visit.later_rewards]
            ),
            t"That takes the return of the whole episode. Only what follows the visit to {name} counts.",
        ),
        (
            "not_averaged",
            answer * visit_count if visit_count > 1 else None,
            t"That is the sum of the returns. Divide by {Formula(t'N({name}) = {visit_count}')}.",
        ),
        (
            "per_episode",
            answer * visit_count / episode_count if visit_count != episode_count else None,
            f"That divides by the number of episodes. Divide by the visits that count, {visit_count}.",
        ),
    )

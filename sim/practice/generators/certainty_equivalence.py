"""Questions on certainty equivalence: a probability or a reward of the maximum-likelihood model."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from sim.common.expressions import Expression, Formula, Symbol, join_expressions
from sim.mdp import Model
from sim.practice.arithmetic import compute_mean
from sim.practice.hash_random import HashRandom
from sim.practice.notation import (
    Labeler,
    build_equality,
    format_list,
    format_mean,
    format_number,
    format_result,
)
from sim.practice.question import (
    Question,
    SolutionStep,
    Trajectory,
    Transition,
    create_distractors,
    list_transitions,
)
from sim.practice.random_models import generate_acyclic_mrp, generate_cyclic_mrp
from sim.practice.trajectories import draw_episode_prefix, draw_nonterminal_state, draw_short_episodes

MAX_EPISODE_LENGTH = 4

_MDP_RULE = Formula("P̂(s′ | s, a) = N(s, a, s′) / N(s, a)")
_MRP_RULE = Formula("P̂(s′ | s) = N(s, s′) / N(s)")


class _Sample(NamedTuple):
    episodes: list[Trajectory]
    queried: Transition
    visits: list[Transition]  # every step with the state and action of `queried`


def generate_probability_question(random: HashRandom, given_model: Model | None) -> Question | None:
    model = given_model or generate_cyclic_mrp(random)
    episodes, queried, visits = _draw_sample(random, model, 3)
    if len(visits) < 2:
        return None
    steps, outcome_counts = list_transitions(episodes), Counter(visit.next_state for visit in visits)
    count = outcome_counts[queried.next_state]
    answer = Fraction(count, len(visits))
    continuing_count = sum(not model.terminal[visit.next_state] for visit in visits)
    can_omit_endings = continuing_count < len(visits) and not model.terminal[queried.next_state]
    state_visit_count = sum(step.state == queried.state for step in steps)

    labeler = Labeler(model, queried.state)
    pair, next_name = _label_state_action(labeler, queried), labeler.label_state(queried.next_state)
    quantity = Symbol("P̂", t"{next_name} | {pair}")
    next_names = join_expressions(", ", (labeler.label_state(visit.next_state) for visit in visits))
    return Question(
        model=model,
        prompt=_build_prompt(quantity),
        quantity=quantity,
        state=queried.state,
        action=queried.action if model.actions else None,
        next_state=queried.next_state,
        episodes=episodes,
        answer=answer,
        solution_steps=[
            SolutionStep("Count and divide", _MDP_RULE if model.actions else _MRP_RULE),
            SolutionStep(t"The steps from {pair} go to", next_names),
            SolutionStep("So", build_equality(quantity, f"{count}/{len(visits)}", format_number(answer))),
        ],
        distractors=create_distractors(
            (
                "all_steps",
                Fraction(count, len(steps)),
                t"That divides by all the steps. Count only those from {pair}.",
            ),
            (
                "reversed",
                Fraction(count, sum(step.next_state == queried.next_state for step in steps)),
                t"That divides by the arrivals in {next_name}. Divide by the steps from {pair}.",
            ),
            (
                "per_episode",
                Fraction(count, len(episodes)),
                t"That divides by the number of episodes. Divide by the steps from {pair}.",
            ),
            (
                "unweighted",
                Fraction(1, len(outcome_counts)),
                "That makes every outcome seen equally likely. Count how often each happened.",
            ),
            (
                "no_terminations",
                Fraction(count, continuing_count) if can_omit_endings else None,
                "That leaves out the steps that ended an episode. They count too.",
            ),
            (
                "all_actions",
                Fraction(count, state_visit_count) if state_visit_count > len(visits) else None,
                t"That divides by every step from {labeler.label_state(queried.state)}, whatever its action.",
            ),
        ),
        penalty=2 * (answer == 1),
    )


def generate_reward_question(random: HashRandom, given_model: Model | None) -> Question | None:
    model = given_model or generate_acyclic_mrp(random)
    episodes, queried, visits = _draw_sample(random, model, 4)
    rewards = [visit.reward for visit in visits]
    if len(set(rewards)) < 2:
        return None
    answer = compute_mean(rewards)
    entry_rewards = [step.reward for step in list_transitions(episodes) if step.next_state == queried.state]

    labeler = Labeler(model, queried.state)
    pair, name = _label_state_action(labeler, queried), labeler.label_state(queried.state)
    quantity = Symbol("r̂", pair)
    return Question(
        model=model,
        prompt=_build_prompt(quantity),
        quantity=quantity,
        state=queried.state,
        action=queried.action if model.actions else None,
        episodes=episodes,
        answer=answer,
        solution_steps=[
            SolutionStep("What counts", t"The reward of every step from {pair}, wherever it led."),
            SolutionStep("They paid", Formula(format_list(rewards))),
            SolutionStep("Their mean", build_equality(quantity, format_mean(rewards), format_result(answer))),
        ],
        distractors=create_distractors(
            (
                "not_averaged",
                answer * len(visits),
                t"That is their sum. Divide by {Formula(t'N({pair}) = {len(visits)}')}.",
            ),
            (
                "unweighted",
                compute_mean(sorted(set(rewards))),
                "That counts each different reward once. One that was seen twice counts twice.",
            ),
            (
                "entry_reward",
                compute_mean(entry_rewards) if entry_rewards else None,
                t"That averages the rewards for entering {name}. Take those for leaving it.",
            ),
        ),
        penalty=not entry_rewards,
    )


def _draw_sample(random: HashRandom, model: Model, episode_count: int) -> _Sample:
    episodes = draw_short_episodes(random, model, episode_count, MAX_EPISODE_LENGTH)
    if not episodes:
        start_state = draw_nonterminal_state(random, model)
        episodes = [draw_episode_prefix(random, model, start_state, MAX_EPISODE_LENGTH) for _ in range(3)]
    steps = list_transitions(episodes)
    queried = random.draw_item(steps)
    visits = [step for step in steps if (step.state, step.action) == (queried.state, queried.action)]
    return _Sample(episodes, queried, visits)


def _label_state_action(labeler: Labeler, transition: Transition) -> Expression:
    name = labeler.label_state(transition.state)
    return (name, ", ", labeler.label_action(transition.action)) if labeler.model.actions else name


def _build_prompt(quantity: Symbol) -> Expression:
    return (
        t"Certainty equivalence fits the most likely model to these episodes. "
        t"What is its {Formula(quantity)}?"
    )

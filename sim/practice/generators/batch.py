"""Questions on a batch of episodes for which batch MC and batch TD disagree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from sim.common.expressions import Expression, Formula, Subscript, Symbol, join_expressions
from sim.mdp import Model
from sim.practice.arithmetic import HALF, ONE, are_distinguishable, compute_mean
from sim.practice.generators.monte_carlo import compute_visit_returns, find_visits
from sim.practice.hash_random import HashRandom
from sim.practice.lookahead import Lookahead, StateValues
from sim.practice.notation import (
    GAMMA,
    Labeler,
    build_assignment,
    build_equality,
    format_list,
    format_mean,
    format_number,
    format_operand,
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
from sim.practice.random_models import generate_acyclic_mrp
from sim.practice.trajectories import draw_short_episodes
from sim.prediction.methods import Method

MAX_UNKNOWNS = 4

_RULE = Formula(t"V(s) = r̂(s) + γ Σ{Subscript('s′')} P̂(s′ | s) V(s′)")

type EmpiricalModel = Mapping[int, Lookahead]


def generate_batch_question(method: Method, random: HashRandom, given_model: Model | None) -> Question | None:
    model, gamma = given_model or generate_acyclic_mrp(random), random.draw_item((ONE, ONE, HALF))
    episodes = draw_short_episodes(random, model, random.draw_item((3, 4, 5)), random.draw_item((3, 4)))
    if not episodes:
        return None
    state = random.draw_item(episodes)[0].state
    empirical_model = _estimate_model(state, episodes)
    if len(empirical_model) > MAX_UNKNOWNS:
        return None
    td_values, visits = _solve_values(empirical_model, gamma), find_visits(state, episodes)
    returns = compute_visit_returns(visits, gamma)
    mc_value, td_value = compute_mean(returns), td_values[state]
    if not are_distinguishable(mc_value, td_value):
        return None

    labeler = Labeler(model, state)
    name, discount = labeler.label_state(state), build_assignment("γ", gamma)
    quantity, mean_sides = Symbol("V", name), (format_mean(returns), format_result(mc_value))
    penalty = int(_sort_topologically(empirical_model) is None)
    if method.requires_returns:
        answer, undiscounted = mc_value, compute_mean(compute_visit_returns(visits, ONE))
        penalty += len(returns) < 2
        prompt = (
            t"Batch Monte Carlo (every visit) replays these episodes until it converges, with {discount}. "
            t"What is its {Formula(quantity)}?"
        )
        steps = [
            SolutionStep(t"Batch MC: the returns from {name}", Formula(format_list(returns))),
            SolutionStep("Their mean", build_equality(quantity, *mean_sides)),
            SolutionStep(
                "Batch TD would give", t"{Formula(format_result(td_value))}, the value in the counted model"
            ),
        ]
        first_returns = compute_visit_returns(find_visits(state, episodes, first_visit_only=True), gamma)
        distractors = create_distractors(
            (
                "batch_td",
                td_value,
                t"That is batch TD, the value in the counted model. "
                t"Batch MC averages only the returns that followed {name}.",
            ),
            (
                "first_visit",
                compute_mean(first_returns) if len(first_returns) < len(returns) else None,
                t"That counts only the first visit to {name} in each episode.",
            ),
        )
    else:
        answer, undiscounted = td_value, _solve_values(empirical_model, ONE)[state]
        prompt = (
            t"Batch TD(0) replays these episodes until it converges, with {discount}. "
            t"What is its {Formula(quantity)}?"
        )
        steps = _build_td_steps(labeler, empirical_model, gamma, td_values)
        steps.append(SolutionStep("Batch MC would give", build_equality(*mean_sides)))
        explanation = (
            t"That is batch MC, the mean of the returns from {name}. Batch TD solves the counted model, "
            t"so it also uses what other episodes say about the states that follow."
        )
        distractors = create_distractors(("batch_mc", mc_value, explanation))
    distractors += create_distractors(
        ("no_discount", undiscounted if gamma < 1 else None, t"That leaves out {GAMMA}."),
        (
            "reward_only",
            empirical_model[state].reward,
            t"That is only the mean reward for leaving {name}. What follows counts too.",
        ),
    )
    return Question(
        model=model,
        gamma=gamma,
        prompt=prompt,
        quantity=quantity,
        state=state,
        episodes=episodes,
        answer=answer,
        solution_steps=steps,
        distractors=distractors,
        penalty=penalty,
    )


def _estimate_model(start_state: int, episodes: Sequence[Trajectory]) -> EmpiricalModel:
    """The empirical model of the states reachable from `start_state`, without terminal states."""
    outgoing_steps: dict[int, list[Transition]] = {}
    for step in list_transitions(episodes):
        outgoing_steps.setdefault(step.state, []).append(step)
    empirical_model, stack = dict[int, Lookahead](), [start_state]
    while stack:
        state = stack.pop()
        steps = outgoing_steps[state]
        counts = Counter(step.next_state for step in steps if step.next_state in outgoing_steps)
        probabilities = {next_state: Fraction(count, len(steps)) for next_state, count in counts.items()}
        empirical_model[state] = Lookahead(compute_mean([step.reward for step in steps]), probabilities)
        stack += [next_state for next_state in probabilities if next_state not in empirical_model]
    return empirical_model


def _solve_values(empirical_model: EmpiricalModel, gamma: Fraction) -> StateValues:
    """Solve V = r + γPV by Gauss–Jordan elimination. Every episode terminated, so no pivot is 0."""
    rows = {
        state: [
            *((state == other) - gamma * probabilities.get(other, 0) for other in empirical_model),
            reward,
        ]
        for state, (reward, probabilities) in empirical_model.items()
    }
    for column, pivot_state in enumerate(empirical_model):
        pivot_row = [entry / rows[pivot_state][column] for entry in rows[pivot_state]]
        rows = {
            state: [
                entry - row[column] * pivot_entry for entry, pivot_entry in zip(row, pivot_row, strict=True)
            ]
            for state, row in rows.items()
        }
        rows[pivot_state] = pivot_row
    return {state: row[-1] for state, row in rows.items()}


def _sort_topologically(empirical_model: EmpiricalModel) -> list[int] | None:
    """The states with successors first, or None if there is a cycle."""
    successors = {state: lookahead.probabilities for state, lookahead in empirical_model.items()}
    try:
        return list(TopologicalSorter(successors).static_order())
    except CycleError:
        return None


def _build_td_steps(
    labeler: Labeler, empirical_model: EmpiricalModel, gamma: Fraction, values: StateValues
) -> list[SolutionStep]:
    order = _sort_topologically(empirical_model)
    symbols = {state: Symbol("V", labeler.label_state(state)) for state in empirical_model}
    discount = f"{format_number(gamma)}·" if gamma < 1 else None
    steps = [SolutionStep("Batch TD solves the counted model", _RULE)]
    for state in order or empirical_model:
        reward, probabilities = empirical_model[state]
        terms: list[Expression] = [
            (
                " + ",
                discount,
                f"{format_operand(probability)}·" if probability < 1 else None,
                symbols[next_state],
            )
            for next_state, probability in probabilities.items()
        ]
        results = [format_result(values[state])] if order and terms else []
        equality = build_equality(symbols[state], (format_number(reward), terms), *results)
        steps.append(SolutionStep(t"Counting the steps from {labeler.label_state(state)}", equality))
    if not order:
        solutions = (build_equality(symbols[state], format_result(value)) for state, value in values.items())
        steps.append(SolutionStep("Solved together", join_expressions(", ", solutions)))
    return steps

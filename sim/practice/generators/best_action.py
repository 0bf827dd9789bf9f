"""The question of which action is best, given the optimal values."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from sim.common.arrays import FloatArray
from sim.common.expressions import Formula, Subscript, Symbol
from sim.mdp import Model
from sim.planning import compute_action_values, compute_optimum
from sim.practice.arithmetic import ONE, are_distinguishable, round_values
from sim.practice.hash_random import HashRandom
from sim.practice.lookahead import (
    GAMMAS,
    MAX_TABLE_TRANSITIONS,
    Lookahead,
    StateValues,
    build_transition_table,
)
from sim.practice.notation import GAMMA, Labeler, build_assignment, build_equality, format_result
from sim.practice.question import Distractor, Question, SolutionStep, create_distractors
from sim.practice.random_models import generate_mdp, memoize_for_model
from sim.practice.trajectories import draw_nonterminal_state, group_by_action, list_outgoing_transitions

_V_STAR, _Q_STAR = Symbol("v", sub="∗"), Symbol("q", sub="∗")
_RULE = Formula(t"{_Q_STAR}(s, a) = R(s, a) + γ Σ{Subscript('s′')} P(s′ | s, a) {_V_STAR}(s′)")


def generate_best_action_question(random: HashRandom, given_model: Model | None) -> Question | None:
    model, gamma = given_model or generate_mdp(random), random.draw_item(GAMMAS)
    state = draw_nonterminal_state(random, given_model) if given_model else 0
    transitions = list_outgoing_transitions(model, state)
    lookaheads = {
        action: Lookahead.from_transitions(group) for action, group in group_by_action(transitions).items()
    }
    if len(transitions) > MAX_TABLE_TRANSITIONS or len(lookaheads) < 2:
        return None
    true_values, true_action_values = _compute_optimal_values(model, gamma)
    values = round_values(true_values, (transition.next_state for transition in transitions))
    q = {action: lookahead.compute_backup(gamma, values) for action, lookahead in lookaheads.items()}
    if (best_action := _find_unique_argmax(q)) is None:
        return None
    true_q = dict(zip(q, true_action_values[model.get_state_actions(state)].tolist(), strict=True))
    threshold = true_q[best_action] - 1e-9 * abs(true_q[best_action]) - 1e-12
    if any(true_q[action] >= threshold for action in q if action != best_action):
        return None  # rounding has changed the argmax

    labeler = Labeler(model, state)
    name, steps = labeler.label_state(state), [SolutionStep("One step of lookahead", _RULE)]
    for action, lookahead in lookaheads.items():
        action_name = labeler.label_action(action)
        quantity, backup = (
            Symbol("q", name, action_name, sub="∗"),
            lookahead.build_backup(labeler, gamma, values),
        )
        steps.append(SolutionStep(action_name, build_equality(quantity, backup, format_result(q[action]))))
    best_name, best_value = labeler.label_action(best_action), Formula(format_result(q[best_action]))
    distractors = _create_action_distractors(lookaheads, gamma, values, best_action)
    return Question(
        model=model,
        gamma=gamma,
        prompt=t"These are optimal values, with {build_assignment('γ', gamma)}. "
        t"Which action is best in {name}?",
        quantity="Best action",
        state=state,
        tables=[build_transition_table(labeler, transitions, values, _V_STAR)],
        transitions=transitions,
        values=values,
        answer=Fraction(best_action),
        options=list(q),
        solution_steps=[*steps, SolutionStep("The largest", t"{best_name}, with {best_value}")],
        distractors=distractors,
        penalty=all(distractor.name != "greedy" for distractor in distractors),
    )


def _create_action_distractors(
    lookaheads: Mapping[int, Lookahead], gamma: Fraction, values: StateValues, best_action: int
) -> list[Distractor]:
    def select_wrong_action(score: Callable[[Lookahead], Fraction]) -> Fraction | None:
        action = _find_unique_argmax({action: score(lookahead) for action, lookahead in lookaheads.items()})
        return None if action is None or action == best_action else Fraction(action)

    def compute_best_case(lookahead: Lookahead) -> Fraction:
        return lookahead.reward + gamma * max(values[state] for state in lookahead.probabilities)

    return create_distractors(
        (
            "greedy",
            select_wrong_action(lambda lookahead: lookahead.reward),
            t"That action has the best reward now. Add {GAMMA} times the value of where it leads.",
        ),
        (
            "no_reward",
            select_wrong_action(lambda lookahead: lookahead.compute_next_value(values)),
            "That action leads to the best states, but its own reward counts too.",
        ),
        (
            "max",
            select_wrong_action(compute_best_case),
            "That action is best only if its best outcome happens. Take the max over actions, "
            "but the average over next states.",
        ),
        (
            "no_discount",
            select_wrong_action(lambda lookahead: lookahead.compute_backup(ONE, values)),
            t"That action wins only if {GAMMA} is left out.",
        ),
    )


@memoize_for_model
def _compute_optimal_values(model: Model, gamma: Fraction) -> tuple[FloatArray, FloatArray]:
    """The optimal state values and action values."""
    values = compute_optimum(model, float(gamma)).values
    return values, compute_action_values(model, float(gamma), values)


def _find_unique_argmax(scores: Mapping[int, Fraction]) -> int | None:
    """The key with the highest score, or None if the second highest is indistinguishable from it."""
    first, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    return first if are_distinguishable(scores[first], scores[second]) else None

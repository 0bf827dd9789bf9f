"""The question of a TD(0) update that depends on the updates just before it."""

from fractions import Fraction

from sim.common.expressions import Expression, Formula, Symbol
from sim.mdp import Model
from sim.practice.hash_random import HashRandom
from sim.practice.notation import (
    ALPHA,
    GAMMA,
    Labeler,
    build_assignment,
    build_equality,
    format_number,
    format_result,
)
from sim.practice.question import DataTable, Question, SolutionStep, create_distractors
from sim.practice.random_models import generate_cyclic_mrp
from sim.practice.trajectories import draw_episode_prefix, draw_nonterminal_state

GAMMAS = (Fraction(1, 2), Fraction(1, 2), Fraction(9, 10), Fraction(1))
ALPHAS = (Fraction(1, 2), Fraction(1, 2), Fraction(1, 4), Fraction(1, 5), Fraction(1, 10))
INITIAL_VALUES = (-4, -2, 2, 4, 6, 8, 10, 12)

_RULE = Formula("V(s) ← V(s) + α [r + γV(s′) − V(s)]")


def generate_td_question(random: HashRandom, given_model: Model | None) -> Question | None:
    model = given_model or generate_cyclic_mrp(random)
    gamma, alpha = random.draw_item(GAMMAS), random.draw_item(ALPHAS)
    episode = draw_episode_prefix(
        random, model, draw_nonterminal_state(random, model), random.draw_item((2, 2, 3))
    )
    visited_states = sorted({episode[0].state} | {step.next_state for step in episode})
    initial_values = {
        state: Fraction(0 if model.terminal[state] else value)
        for state, value in zip(visited_states, random.draw_permutation(INITIAL_VALUES), strict=False)
    }

    def apply_update(value: Fraction, reward: Fraction, discounted_next_value: Fraction) -> Fraction:
        return value + alpha * (reward + discounted_next_value - value)

    labeler = Labeler(model, episode[-1].state)
    values, steps = dict(initial_values), [SolutionStep("The TD(0) update", _RULE)]
    for step_number, (_, state, _, next_state, _, reward) in enumerate(episode, 1):
        value, next_value = values[state], values[next_state]
        values[state] = apply_update(value, reward, gamma * next_value)
        name, value_term = labeler.label_state(state), labeler.label_value(state, value)
        next_term = labeler.label_value(next_state, next_value)
        td_error = t"{format_number(reward)} + {format_number(gamma)}·{next_term} − {value_term}"
        update = t"V({name}) ← {value_term} + {format_number(alpha)}·[{td_error}]"
        rationale = t"Step {step_number}, {name} to {labeler.label_state(next_state)}"
        steps.append(SolutionStep(rationale, build_equality(update, format_result(values[state]))))

    # The question is about the last update, whose operands the loop variables still hold.
    quantity, target = Symbol("V", name), reward + gamma * next_value
    value_row: list[Expression] = [t"{Formula('V')} at first"]
    value_row += (Formula(format_number(initial_value)) for initial_value in initial_values.values())
    return Question(
        model=model,
        gamma=gamma,
        alpha=alpha,
        prompt=t"TD(0) starts from these estimates and updates after each step, "
        t"with {build_assignment('α', alpha)} and {build_assignment('γ', gamma)}. "
        t"What is {Formula(quantity)} after step {len(episode)}?",
        quantity=quantity,
        state=state,
        tables=[DataTable(["State", *map(labeler.label_state, visited_states)], [value_row])],
        episodes=[episode],
        values=initial_values,
        answer=values[state],
        solution_steps=steps,
        distractors=create_distractors(
            (
                "stale",
                apply_update(initial_values[state], reward, gamma * initial_values[next_state]),
                "That uses a stale value. TD updates after every step, "
                "so the last step sees what the earlier ones changed.",
            ),
            (
                "no_alpha",
                target,
                t"That is the TD target, as if {ALPHA} were 1. Move only {ALPHA} of the way to it.",
            ),
            (
                "no_difference",
                value + alpha * target,
                t"That adds {ALPHA} times the target. "
                t"Add {ALPHA} times the error: the target minus {Formula(quantity)}.",
            ),
            (
                "error_only",
                target - value,
                t"That is the TD error {Formula('δ')}. The new estimate is {Formula(quantity, ' + αδ')}.",
            ),
            (
                "no_discount",
                apply_update(value, reward, next_value) if gamma < 1 else None,
                t"That leaves out {GAMMA}.",
            ),
            (
                "exponent_high",
                apply_update(value, gamma * reward, gamma * next_value) if gamma < 1 else None,
                t"That discounts the reward too. {GAMMA} multiplies only {Formula('V(s′)')}.",
            ),
            (
                "entry_reward",
                apply_update(value, episode[-2].reward, gamma * next_value) if len(episode) > 1 else None,
                t"That uses the reward for entering {name}. The update takes the one for leaving it.",
            ),
        ),
        penalty=next_value == initial_values[next_state],
    )

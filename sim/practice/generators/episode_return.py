"""The question of one episode's return."""

from fractions import Fraction

from sim.common.expressions import Expression, Formula, Superscript, Symbol, build_power
from sim.mdp import Model
from sim.practice.arithmetic import HALF, compute_return
from sim.practice.hash_random import HashRandom
from sim.practice.notation import (
    GAMMA,
    Labeler,
    build_assignment,
    build_equality,
    build_return_sum,
    format_list,
    format_number,
    format_result,
    format_sum,
)
from sim.practice.question import DataTable, Question, SolutionStep, create_distractors
from sim.practice.random_models import generate_cyclic_mrp
from sim.practice.trajectories import (
    draw_nonterminal_state,
    draw_start_candidates,
    find_state_reward,
    sample_lesson_episode,
)

_GAMMA_SQUARED = build_power("γ", 2)
_SERIES = Formula(t"r + γr′ + {_GAMMA_SQUARED}r′′ + …")
_R1, _R2, _R3 = (Symbol("R", sub=f"t+{offset}") for offset in (1, 2, 3))
_DEFINITION = Formula(t"{Symbol('G', sub='t')} = {_R1} + γ{_R2} + {_GAMMA_SQUARED}{_R3} + …")

EXPONENT_HIGH_EXPLANATION = (
    t"That discounts the first reward too. The exponent of {GAMMA} starts at 0: {_SERIES}"
)
EXPONENT_LOW_EXPLANATION = t"That leaves the second reward undiscounted. Only the first is: {_SERIES}"
NO_DISCOUNT_EXPLANATION = (
    t"That leaves out {GAMMA}. A reward {Formula('k')} steps ahead "
    t"is multiplied by {Formula('γ', Superscript('k'))}."
)


def generate_return_question(random: HashRandom, given_model: Model | None) -> Question | None:
    model, gamma = given_model or generate_cyclic_mrp(random), random.draw_item((HALF, HALF, Fraction(9, 10)))
    max_length = random.draw_item((4, 5)) if gamma == HALF else 3
    start_states = draw_start_candidates(random, model, max_length) or [draw_nonterminal_state(random, model)]
    state, sample_seed = random.draw_item(start_states), random.draw_integer(10**6)
    episode = sample_lesson_episode(model, state, sample_seed, max_length)
    rewards, terminated = [step.reward for step in episode], bool(model.terminal[episode[-1].next_state])
    if not any(rewards[1:] or rewards):
        return None
    visited_states = sorted({step.state for step in episode} | {episode[-1].next_state})
    state_rewards = {
        visited: reward
        for visited in visited_states
        if (reward := find_state_reward(model, visited)) is not None
    }
    has_state_rewards = len(state_rewards) == len(visited_states)
    answer = compute_return(rewards, gamma)

    labeler = Labeler(model, state)
    name, discount = labeler.label_state(state), build_assignment("γ", gamma)
    prompt: Expression = (
        t"What is the return of this episode, starting from {name}, with {discount}?"
        if terminated
        else t"What is the discounted sum of these {len(episode)} rewards, "
        t"starting from {name}, with {discount}?"
    )
    tables, with_entry_rewards = [], None
    if has_state_rewards:
        prompt = prompt, " A state pays its reward when it is left."
        reward_row: list[Expression] = [
            "Reward",
            *(Formula(format_number(each)) for each in state_rewards.values()),
        ]
        tables = [DataTable(["State", *map(labeler.label_state, state_rewards)], [reward_row])]
        with_entry_rewards = compute_return([state_rewards[step.next_state] for step in episode], gamma)
    discounted_rewards = [reward * gamma**index for index, reward in enumerate(rewards)]
    return Question(
        model=model,
        gamma=gamma,
        prompt=prompt,
        quantity="G",
        state=state,
        tables=tables,
        episodes=[episode],
        sample_seed=sample_seed,
        shows_rewards=not has_state_rewards,
        answer=answer,
        solution_steps=[
            SolutionStep("The return", _DEFINITION),
            SolutionStep("The rewards, in order", Formula(format_list(rewards))),
            SolutionStep("Discount each", build_equality("G", build_return_sum(rewards, gamma))),
            SolutionStep("Add", build_equality("G", format_sum(discounted_rewards), format_result(answer))),
        ],
        distractors=create_distractors(
            ("exponent_high", gamma * answer, EXPONENT_HIGH_EXPLANATION),
            ("exponent_low", rewards[0] + compute_return(rewards[1:], gamma), EXPONENT_LOW_EXPLANATION),
            (
                "entry_reward",
                with_entry_rewards,
                t"That pays each reward on entering a state. It is paid on leaving, so {name}’s comes first.",
            ),
            ("no_discount", sum(rewards, Fraction(0)), NO_DISCOUNT_EXPLANATION),
            (
                "reversed",
                compute_return(rewards[::-1], gamma),
                "That discounts from the end. The first reward counts in full, and later ones less.",
            ),
        ),
        penalty=2 * (len(episode) < 3) + 3 * (not terminated),
    )

"""Questions on the Bellman expectation equation: v from v, q from v, and v from q."""

from collections.abc import Sequence
from fractions import Fraction

from sim.common.arrays import FloatArray
from sim.common.expressions import Expression, Formula, Subscript, Symbol, join_expressions
from sim.mdp import Model
from sim.planning import compute_action_values, compute_state_values
from sim.practice.arithmetic import are_distinguishable, compute_mean, find_unrounded_answer, round_values
from sim.practice.hash_random import HashRandom
from sim.practice.lookahead import (
    GAMMAS,
    MAX_TABLE_TRANSITIONS,
    Lookahead,
    StateValues,
    build_reward_steps,
    build_transition_table,
    create_lookahead_distractors,
)
from sim.practice.notation import (
    PI,
    Labeler,
    build_assignment,
    build_equality,
    format_number,
    format_result,
    format_weighted_sum,
)
from sim.practice.question import (
    DataTable,
    Distractor,
    Question,
    SolutionStep,
    Transition,
    create_distractors,
)
from sim.practice.random_models import (
    draw_distribution,
    generate_integer_valued_mrp,
    generate_mdp,
    memoize_for_model,
)
from sim.practice.trajectories import (
    draw_nonterminal_state,
    find_state_reward,
    group_by_action,
    list_outgoing_transitions,
)

MAX_TABLE_ACTIONS = 8

_V_PI, _Q_PI = Symbol("v", sub="π"), Symbol("q", sub="π")
_SUM_OVER_STATES, _SUM_OVER_ACTIONS = ("Σ", Subscript("s′")), ("Σ", Subscript("a"))
_ACTION_PROBABILITY = Formula("π(a | s)")
_Q_FROM_V_RULE = Formula(t"{_Q_PI}(s, a) = R(s, a) + γ {_SUM_OVER_STATES} P(s′ | s, a) {_V_PI}(s′)")
_V_FROM_Q_RULE = Formula(t"{_V_PI}(s) = {_SUM_OVER_ACTIONS} π(a | s) {_Q_PI}(s, a)")


def generate_backup_question(random: HashRandom, given_model: Model | None) -> Question | None:
    gamma = random.draw_item(GAMMAS)
    model = given_model or generate_integer_valued_mrp(random, gamma)
    state = draw_nonterminal_state(random, model)
    transitions, true_values = list_outgoing_transitions(model, state), _compute_uniform_values(model, gamma)
    if len(transitions) > MAX_TABLE_TRANSITIONS:
        return None
    lookahead = Lookahead.from_transitions(transitions)
    values = round_values(true_values, (other for other in lookahead.probabilities if other != state))
    self_loop_weight = gamma * lookahead.probabilities.get(state, 0)
    known_part = lookahead.compute_backup(gamma, {**values, state: Fraction(0)})
    answer = known_part / (1 - self_loop_weight)

    labeler = Labeler(model, state)
    name, v = labeler.label_state(state), _V_PI if model.actions else Symbol("v")
    quantity = v, "(", name, ")"
    steps = [
        SolutionStep(
            "The Bellman equation", Formula(t"{v}(s) = R(s) + γ {_SUM_OVER_STATES} P(s′ | s) {v}(s′)")
        ),
        *build_reward_steps(transitions, t"R({name})"),
    ]
    if model.actions:
        probabilities = (
            t"P({labeler.label_state(next_state)} | {name}) = {format_number(probability)}"
            for next_state, probability in lookahead.probabilities.items()
        )
        steps.append(
            SolutionStep("Averaged over the actions", Formula(join_expressions(", ", probabilities)))
        )
    steps.append(
        SolutionStep(
            "With the numbers", build_equality(quantity, lookahead.build_backup(labeler, gamma, values))
        )
    )
    if self_loop_weight:
        rationale = "It is on both sides, so solve"
        reduced = f"{format_number(known_part)} / (1 − {format_number(self_loop_weight)})"
        distractors = create_distractors(
            ("no_loop", known_part, t"That leaves out the step from {name} back to itself.")
        )
    else:
        rationale, reduced = "So", lookahead.format_reduced_backup(gamma, values)
        distractors = create_lookahead_distractors(lookahead, gamma, values)
        distractors += _create_state_distractors(labeler, transitions, gamma, values)
    steps.append(SolutionStep(rationale, build_equality(quantity, reduced, format_result(answer))))
    prompt: Expression = (
        t"Use the Bellman equation to find {Formula(quantity)} from the next states’ values, "
        t"with {build_assignment('γ', gamma)}."
    )
    return Question(
        model=model,
        gamma=gamma,
        prompt=(prompt, " The policy takes every action equally often.") if model.actions else prompt,
        quantity=quantity,
        state=state,
        tables=[build_transition_table(labeler, transitions, values, v)],
        transitions=transitions,
        values=values,
        answer=answer,
        unrounded_answer=find_unrounded_answer(true_values[state], answer),
        solution_steps=steps,
        distractors=distractors,
        penalty=3 * bool(self_loop_weight)
        + (len(lookahead.probabilities) < 2)
        + 2 * (not any(values.values())),
    )


def generate_q_from_v_question(random: HashRandom, given_model: Model | None) -> Question | None:
    model, gamma = given_model or generate_mdp(random), random.draw_item(GAMMAS)
    # In a generated model, only the first two state-action pairs have two outcomes.
    state_action = random.draw_integer(len(model.state_action_states) if given_model else 2)
    state, action = (
        int(model.state_action_states[state_action]),
        int(model.state_action_actions[state_action]),
    )
    transitions = group_by_action(list_outgoing_transitions(model, state)).get(action, [])
    if (
        len(transitions) != len(model.get_transitions(state_action))
        or len(transitions) > MAX_TABLE_TRANSITIONS
    ):
        return None
    lookahead, true_values = Lookahead.from_transitions(transitions), _compute_uniform_values(model, gamma)
    values = round_values(true_values, lookahead.probabilities)
    answer, action_count = lookahead.compute_backup(gamma, values), len(model.get_state_actions(state))
    true_answer = compute_action_values(model, float(gamma), true_values)[state_action]

    labeler = Labeler(model, state)
    arguments = labeler.label_state(state), labeler.label_action(action)
    quantity = Symbol("q", *arguments, sub="π")
    reduced = lookahead.format_reduced_backup(gamma, values)
    policy_distractors = create_distractors(
        (
            "times_policy",
            answer / action_count if action_count > 1 else None,
            t"That multiplies by {_ACTION_PROBABILITY}. "
            t"In {Formula('q')} the first action is already chosen.",
        )
    )
    return Question(
        model=model,
        gamma=gamma,
        prompt=t"These are values of the policy {PI} that takes every action equally often, "
        t"with {build_assignment('γ', gamma)}. What is {Formula(quantity)}?",
        quantity=quantity,
        state=state,
        action=action,
        tables=[build_transition_table(labeler, transitions, values, _V_PI)],
        transitions=transitions,
        values=values,
        answer=answer,
        unrounded_answer=find_unrounded_answer(true_answer, answer),
        solution_steps=[
            SolutionStep("One step of lookahead", _Q_FROM_V_RULE),
            *build_reward_steps(transitions, Symbol("R", *arguments)),
            SolutionStep(
                "With the numbers", build_equality(quantity, lookahead.build_backup(labeler, gamma, values))
            ),
            SolutionStep("So", build_equality(quantity, reduced, format_result(answer))),
        ],
        distractors=create_lookahead_distractors(lookahead, gamma, values) + policy_distractors,
        penalty=2 * (len(lookahead.probabilities) < 2),
    )


def generate_v_from_q_question(random: HashRandom, given_model: Model | None) -> Question | None:
    model, gamma = given_model or generate_mdp(random), random.draw_item(GAMMAS)
    state = draw_nonterminal_state(random, model)
    state_actions = model.get_state_actions(state)
    if not 2 <= len(state_actions) <= MAX_TABLE_ACTIONS:
        return None
    if given_model and _has_equal_action_values(model, gamma, state_actions):
        return None
    probabilities = draw_distribution(random, len(state_actions))
    action_probabilities = model.compute_action_probabilities()
    action_probabilities[state_actions.start : state_actions.stop] = probabilities
    true_values = compute_state_values(model, float(gamma), action_probabilities)
    q = list(round_values(compute_action_values(model, float(gamma), true_values), state_actions).values())
    terms = list(zip(probabilities, q, strict=True))
    answer = sum((probability * value for probability, value in terms), Fraction(0))
    if not are_distinguishable(answer, max(q)):
        return None

    labeler = Labeler(model, state)
    name, actions = labeler.label_state(state), model.state_action_actions[state_actions].tolist()
    quantity = Symbol("v", name, sub="π")
    header = t"Action {Formula('a')}", Formula(t"π(a | {name})"), Formula(t"{_Q_PI}({name}, a)")
    rows = [
        [labeler.label_action(action), Formula(format_number(probability)), Formula(format_number(value))]
        for action, (probability, value) in zip(actions, terms, strict=True)
    ]
    return Question(
        model=model,
        gamma=gamma,
        prompt=t"The table gives a policy {PI} in {name} and its action values, "
        t"with {build_assignment('γ', gamma)}. What is {Formula(quantity)}?",
        quantity=quantity,
        state=state,
        tables=[DataTable(header, rows)],
        transitions=list_outgoing_transitions(model, state),
        policy=dict(zip(actions, probabilities, strict=True)),
        answer=answer,
        unrounded_answer=find_unrounded_answer(true_values[state], answer),
        solution_steps=[
            SolutionStep("Average over the policy", _V_FROM_Q_RULE),
            SolutionStep(
                "With the numbers",
                build_equality(quantity, format_weighted_sum(terms), format_result(answer)),
            ),
            SolutionStep("A max would give", Formula(format_number(max(q)))),
        ],
        distractors=create_distractors(
            (
                "max",
                max(q),
                t"That is the max over the actions. A policy’s value averages them, weighted by {PI}.",
            ),
            (
                "unweighted",
                compute_mean(q),
                t"That weights the actions equally. Weight each by {_ACTION_PROBABILITY}.",
            ),
            (
                "not_averaged",
                sum(q, Fraction(0)),
                t"That adds the action values. Weight each by {_ACTION_PROBABILITY}.",
            ),
            (
                "discounted_twice",
                gamma * answer,
                t"That discounts again. No time passes between {Formula('s')} and {Formula('a')}.",
            ),
        ),
    )


@memoize_for_model
def _compute_uniform_values(model: Model, gamma: Fraction) -> FloatArray:
    """The state values of the uniform random policy."""
    return compute_state_values(model, float(gamma), model.compute_action_probabilities())


def _has_equal_action_values(model: Model, gamma: Fraction, state_actions: range) -> bool:
    """Tested under the uniform policy, whose values are cached: this avoids many solves on a large model."""
    q = compute_action_values(model, float(gamma), _compute_uniform_values(model, gamma))
    return len(set(round_values(q, state_actions).values())) < 2


def _create_state_distractors(
    labeler: Labeler, transitions: Sequence[Transition], gamma: Fraction, values: StateValues
) -> list[Distractor]:
    lookahead, action_groups = Lookahead.from_transitions(transitions), group_by_action(transitions).values()
    next_rewards = {
        state: reward
        for state in lookahead.probabilities
        if (reward := find_state_reward(labeler.model, state)) is not None
    }
    with_entry_rewards = best_action_value = None
    if len(next_rewards) == len(lookahead.probabilities):
        with_entry_rewards = lookahead.compute_next_value(
            next_rewards
        ) + gamma * lookahead.compute_next_value(values)
    if len(action_groups) > 1:
        best_action_value = max(
            Lookahead.from_transitions(group).compute_backup(gamma, values) for group in action_groups
        )
    name = labeler.label_state(labeler.queried_state)
    return create_distractors(
        (
            "entry_reward",
            with_entry_rewards,
            t"That pays the reward on entering. Take the one for leaving {name}.",
        ),
        (
            "max_action",
            best_action_value,
            "That takes the best action. This policy takes them all, so take the average, not the max.",
        ),
    )

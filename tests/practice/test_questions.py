import hashlib
import re
from fractions import Fraction
from itertools import pairwise

import pytest

import sim
from sim.common.expressions import Formula, flatten_expression, format_plain_text
from sim.mdp.episodes import Episode, Episodes, Step
from sim.practice import QUESTION_KINDS, generate_question, list_supported_kinds
from sim.practice.notation import format_number
from tests.support.practice_oracle import build_special_character_model, compute_expected_values

CONTRASTING_DISTRACTORS = {
    "first_visit_mc": "every_visit",
    "every_visit_mc": "first_visit",
    "batch_mc": "batch_td",
    "batch_td": "batch_mc",
    "v_from_q": "max",
}
REQUIRED_DISTRACTORS = {
    "return": {"entry_reward", "exponent_low", "exponent_high"},
    "td": {"stale", "no_alpha"},
    "backup": {"entry_reward", "max"},
    "q_from_v": {"max"},
    "best_action": {"greedy"},
}


def test_answers_and_distractors_match_the_oracle(questions):
    for question in questions:
        expected = compute_expected_values(question)
        assert question.answer == expected["answer"]
        for name, value, _ in question.distractors:
            assert value == expected.get(name, value), name


def test_answers_match_the_engine(questions):
    for question in questions:
        model = question.model
        if question.options:
            best_actions = sim.optimize(model, float(question.gamma)).best_actions[
                model.states[question.state]
            ]
            assert list(best_actions) == [model.actions[int(question.answer)]]
        else:
            answer = question.answer if question.unrounded_answer is None else question.unrounded_answer
            assert compute_engine_answer(question) == pytest.approx(float(answer))


def compute_engine_answer(question):
    model, gamma, state = question.model, float(question.gamma), question.model.states[question.state]
    action = None if question.action is None else model.actions[question.action]
    if not question.episodes:
        probabilities = {model.actions[index]: float(value) for index, value in question.policy.items()}
        solution = sim.solve(model, gamma, {state: probabilities} if probabilities else None)
        return solution.q[state][action] if action else solution.values[state]
    episode_rows = [[model.rows[step.transition_index] for step in episode] for episode in question.episodes]
    data = Episodes.from_steps(
        Episode(
            [Step(row.state, row.action, row.reward, row.next_state) for row in rows], question.kind != "td"
        )
        for rows in episode_rows
    )
    if question.kind.startswith("counted"):
        estimate = sim.prediction.estimate_model(data).state_actions[state, action]
        if question.next_state is None:
            return estimate.mean_reward
        return estimate.next_state_probabilities[model.states[question.next_state]]
    initial = {model.states[index]: float(value) for index, value in question.values.items()}
    method = "first_visit_mc" if question.kind == "return" else question.kind
    return sim.evaluate(data, method, gamma, question.alpha and float(question.alpha), initial).values[state]


def test_episodes_are_possible_under_the_model(questions):
    for question in questions:
        model = question.model
        for episode in question.episodes:
            assert all(step.next_state == next_step.state for step, next_step in pairwise(episode))
            for index, state, _, next_state, _, reward in episode:
                assert (state, next_state) == (model.state_indices[index], model.next_state_indices[index])
                assert reward == pytest.approx(model.rewards[index])
            assert model.terminal[episode[-1].next_state] or not question.kind.endswith(("_mc", "batch_td"))


def test_distractors_and_contrasting_methods_differ_from_the_answer(questions):
    for question in questions:
        assert all(abs(distractor.value - question.answer) > 0.001 for distractor in question.distractors)
        if contrast := CONTRASTING_DISTRACTORS.get(question.kind):
            assert contrast in [distractor.name for distractor in question.distractors]


def test_generated_model_questions_are_simple_varied_and_have_the_main_distractors(generated_model_questions):
    contents = set()
    for question in generated_model_questions:
        assert question.answer.denominator <= 12 or 100 % question.answer.denominator == 0
        assert question.unrounded_answer is None
        assert all(reward.is_integer() for reward in question.model.rewards)
        names = {distractor.name for distractor in question.distractors}
        assert REQUIRED_DISTRACTORS.get(question.kind, set()) <= names
        contents.add((question.prompt, tuple(question.tables), tuple(question.episodes)))
    assert len(contents) >= 58


def test_every_numeric_equality_in_a_solution_holds(questions):
    equality_count = 0
    for question in questions:
        parts = flatten_expression(step.formula for step in question.solution_steps)
        for formula in (format_plain_text(part) for part in parts if isinstance(part, Formula)):
            sides = [value for value in map(evaluate_side, re.split("[=←]", formula)) if value is not None]
            assert len(set(sides)) <= 1 or ", " in formula, formula
            equality_count += len(sides) > 1
        later_formulas = [format_plain_text(step.formula) for step in question.solution_steps[1:]]
        assert question.options or any(format_number(question.answer) in text for text in later_formulas)
    assert equality_count >= len(questions) / 2


def evaluate_side(side):
    """The value of one side of an equality, or None if it has anything but numbers and operators."""
    source = side.partition("≈")[0].replace("^", "**").translate(str.maketrans("−·[]", "-*()"))
    if re.fullmatch(r"[\d.+\-*/() ]+", source):
        return eval(re.sub(r"[\d.]+", r"Fraction('\g<0>')", source), {"Fraction": Fraction})
    return None


@pytest.mark.parametrize(
    ("kind", "seed", "model", "key"),
    [
        ("return", 7, None, "G = −2.36"),
        ("backup", 7, None, "v(C) = −8"),
        ("q_from_v", 7, None, "q_π(A, down) = 4.3"),
        ("v_from_q", 7, None, "v_π(A) = 6.98"),
        ("best_action", 7, None, "Best action: up"),
        ("first_visit_mc", 7, None, "V(A) = −3.75"),
        ("every_visit_mc", 7, None, "V(C) = 25/3 ≈ 8.33"),
        ("td", 7, None, "V(B) = −1.92"),
        ("counted_chance", 7, None, "P̂(A | B) = 0.6"),
        ("counted_reward", 7, None, "r̂(C) = 7"),
        ("batch_mc", 7, None, "V(A) = 10"),
        ("batch_td", 7, None, "V(A) = 9.5"),
        ("mixed", 9007199254740991, None, "V(C) = −0.34"),
        ("backup", 0, "student_mrp", "v(C1) = −3.84"),
        ("batch_td", 5, "student_mdp", "V(C1) = 1.2"),
        ("return", 1, "gridworld_4x4", "G = −1.875"),
    ],
)
def test_seed_determines_the_answer_key(kind, seed, model, key):
    question = generate_question(kind, seed, model and sim.load_model(model))
    assert format_plain_text(question.answer_key) == key


@pytest.mark.parametrize(
    ("name", "digest"), [(None, "0748365412e601ef"), ("student_mdp", "1f45ac09af036d34")]
)
def test_seeds_give_the_questions_of_release_0_1_0(name, digest):
    model, contents = name and sim.load_model(name), []
    for seed in (*range(24), 2**53 - 1):
        question = generate_question("mixed", seed, model)
        steps = [
            (format_plain_text(step.rationale), format_plain_text(step.formula))
            for step in question.solution_steps
        ]
        contents.append((question.kind, format_plain_text(question.prompt), steps, question.answer))
    assert hashlib.sha256(repr(contents).encode()).hexdigest()[:16] == digest


def test_mixed_kind_cycles_through_the_supported_kinds():
    assert [generate_question("mixed", seed).kind for seed in range(len(QUESTION_KINDS))] == list(
        QUESTION_KINDS
    )
    chain = sim.load_model("student_chain")
    assert {generate_question("mixed", seed, chain).kind for seed in range(4)} == {"td", "counted_chance"}


@pytest.mark.parametrize(
    ("kind", "model", "message"),
    [
        ("q_from_v", "student_mrp", "needs actions"),
        ("return", "student_chain", "needs rewards"),
        ("first_visit_mc", "mars_rover_mrp", "needs short episodes that end"),
    ],
)
def test_unsupported_kind_is_rejected_with_its_requirement(kind, model, message):
    with pytest.raises(sim.InputError, match=message) as raised:
        generate_question(kind, 0, sim.load_model(model))
    assert raised.value.diagnostic.code == "unsupported_question_kind"


@pytest.mark.parametrize("scale", [1e-7, 1, 1e90])
def test_extreme_reward_scales_and_special_character_names(scale):
    rows = build_special_character_model().rows
    model = sim.Model.from_rows(row._replace(reward=row.reward * scale) for row in rows)
    assert list_supported_kinds(model) == tuple(QUESTION_KINDS)
    for kind in QUESTION_KINDS:
        question = generate_question(kind, 1, model)
        if not question.options:
            tolerance = 0.2 if question.unrounded_answer else 1e-9
            assert compute_engine_answer(question) == pytest.approx(
                float(question.answer), rel=tolerance, abs=0
            )
        assert max(len(format_plain_text(step.formula)) for step in question.solution_steps) < 250

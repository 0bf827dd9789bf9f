"""One question, its answer form, and its worked solution, a line for each step of the timeline."""

from dataclasses import dataclass

from markupsafe import Markup

from sim.common.expressions import Expression
from sim.lessons.practice.controls import render_seed_field
from sim.lessons.practice.parameters import KIND_LABELS, QUESTION_RESETS, Parameters
from sim.lessons.practice.question_html import (
    render_question_data,
    render_solution_step,
)
from sim.lessons.practice.replay import create_replay_link
from sim.practice import (
    MIXED_KIND,
    QUESTION_KINDS,
    Question,
    generate_question,
    grade_answer,
    list_supported_kinds,
)
from sim.rendering.cards import (
    render_answer,
    render_card,
    render_column,
    render_note,
    render_row,
    render_scroll_region,
)
from sim.rendering.controls import (
    create_click_attributes,
    render_action_button,
    render_button,
    render_control_group,
    render_select,
    render_tabs,
    render_text_input,
)
from sim.rendering.graph import GraphOverlay, build_graph
from sim.rendering.markup import Content, join_lines, render_element
from sim.rendering.numbers import format_fixed
from sim.runtime.catalog import CATALOG
from sim.runtime.lesson import Cursor, Timeline, View
from sim.runtime.links import format_link

_FEEDBACK = {  # by the outcome of grading: a color and a sentence
    "correct": ("teal", "✓ Right."),
    "incorrect": ("crimson", "✗ Not yet."),
    "imprecise": ("amber", "Close. Give two decimals or more, or a fraction."),
    "invalid": ("amber", "Type one number, such as −2.5 or 7/3."),
}


@dataclass(frozen=True, eq=False)
class QuestionResult:
    parameters: Parameters
    question: Question
    replay_path: str
    replay_query: dict[str, str]


def compute_result(parameters: Parameters) -> QuestionResult:
    question = generate_question(parameters.kind, parameters.seed, parameters.model)
    return QuestionResult(parameters, question, *create_replay_link(question, parameters.model_text))


def create_timeline(result: QuestionResult) -> Timeline:
    return Timeline(last_step=len(result.question.solution_steps))


def render_controls(parameters: Parameters) -> Content:
    kinds = (MIXED_KIND, parameters.kind, *list_supported_kinds(parameters.model))
    labels = {kind: label for kind, label in KIND_LABELS.items() if kind in kinds}
    resets = create_click_attributes(**QUESTION_RESETS)
    return (
        render_control_group(
            render_button("Next question", class_="primary", data_add='{"seed": 1}', **resets),
            render_button("‹ Previous", data_add='{"seed": -1}', disabled=not parameters.seed, **resets),
        ),
        render_select("kind", parameters.kind, labels, "Kind of question", **QUESTION_RESETS, tip=""),
        render_seed_field(parameters.seed),
    )


def render_frame(result: QuestionResult, cursor: Cursor) -> Content:
    cards = _render_question_card(result), _render_solution_card(result, cursor.step)
    return render_row(_render_data_card(result), render_column(cards, weight=1.15))


def _render_data_card(result: QuestionResult) -> Markup:
    question, given_model = result.question, result.parameters.model
    data = render_scroll_region("What is given", "question-data-panel", render_question_data(question))
    if question.shows_rewards and question.episodes:
        title = "The episodes" if len(question.episodes) > 1 else "The episode"
        if question.model.actions:
            return render_card(title, "each arrow carries its step’s action and reward", data)
        return render_card(title, "each arrow carries its step’s reward", data)
    graph = build_graph(question.model, 580, 370).render(_build_overlay(question))
    return render_card("The model", given_model.title if given_model else "", graph, data, panel="practice")


def _build_overlay(question: Question) -> GraphOverlay:
    """Highlight the question's state and transitions. It has no values, which would reveal the answer."""
    model = question.model
    transitions = [*question.transitions, *(step for episode in question.episodes for step in episode)]
    indices = [transition.transition_index for transition in transitions]
    state_actions = model.transition_state_actions[indices].tolist() if model.actions else []
    return GraphOverlay(
        state_colors={step.next_state: "purple" for step in transitions} | {question.state: "teal"},
        transition_colors={} if model.grid else dict.fromkeys(indices, "neutral"),
        state_action_colors=dict.fromkeys(state_actions, "neutral"),
    )


def _render_question_card(result: QuestionResult) -> Markup:
    question, parameters = result.question, result.parameters
    if question.options:
        names = [question.model.actions[action] for action in question.options]
        form: Content = render_tabs("answer", parameters.answer, {name: name for name in names})
    else:
        # A new identity gives a new question an empty input. It submits on blur, so Check needs no action.
        identity = f"{question.kind} {parameters.seed} {parameters.model_text[-20:]}"
        text_input = render_text_input(
            "answer", parameters.answer, "Your answer", size=9, autocomplete="off", data_identity=identity
        )
        form = question.answer_label, text_input, render_button("Check")
    feedback = _render_feedback(question, parameters.answer) if parameters.answer.strip() else None
    content = join_lines(
        render_element("p", question.prompt),
        render_element("div", form, class_="answer-form"),
        render_element("div", feedback, class_="feedback", aria_live="polite"),
    )
    title = QUESTION_KINDS[question.kind].title
    return render_card(title, "", render_element("div", content, class_="question"), weight=0)


def _render_feedback(question: Question, answer: str) -> Content:
    outcome, distractors = grade_answer(question, answer)
    color, verdict = _FEEDBACK[outcome]
    explanations: list[Expression] = [distractor.explanation for distractor in distractors]
    if outcome == "correct":
        explanations = [question.answer_key]
    elif outcome == "invalid" and question.options:
        verdict = "Choose one of the actions."
    elif outcome == "incorrect" and not distractors:
        explanations = ["It is none of the usual slips. Check the arithmetic, or step through the solution."]
    elif len(distractors) > 1:
        verdict = f"{verdict} {len(distractors)} slips lead there."
    first, *others = explanations or [""]
    return (
        render_element("p", render_element("b", verdict, class_=f"color-{color}"), " ", first),
        [render_element("p", t"Or: {explanation}") for explanation in others],
    )


def _render_solution_card(result: QuestionResult, step: int) -> Markup:
    question, line_count = result.question, len(result.question.solution_steps)
    note: Content = None
    if not step:
        note = render_note("Try it first. “Step ›” shows one line at a time, so the first is a hint.")
    elif step == line_count and question.unrounded_answer is not None:
        unrounded = format_fixed(question.unrounded_answer)
        if unrounded != format_fixed(float(question.answer)):
            note = render_note(t"The lesson does not round the values, and gets {render_answer(unrounded)}.")
    lines = join_lines(map(render_solution_step, question.solution_steps[:step]))
    solution = render_scroll_region(
        "Worked solution", "solution", render_element("ol", lines, class_="solution-steps"), note
    )
    return render_card(
        "Worked solution", f"{step} of {line_count} lines", solution, _render_navigation(result)
    )


def _render_navigation(result: QuestionResult) -> Markup:
    buttons = render_control_group(
        render_action_button("‹ Back", "stepBack", "Step back"),
        render_action_button("Step ›", "stepForward", "Step forward"),
        render_button("Show the solution", **create_click_attributes(step="end")),
    )
    label = f"Replay it in “{CATALOG[result.replay_path].title}”"
    href = format_link(result.replay_path, result.replay_query)
    replay_link = render_element("a", label, class_="button replay", href=href)
    return render_element("div", buttons, replay_link, class_="question-nav")


VIEW = View(compute_result, render_frame, create_timeline, render_controls, key="question", label="Questions")

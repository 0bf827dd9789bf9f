"""Worksheets and their answer keys as self-contained HTML for printing."""

from markupsafe import Markup

from sim.common.paths import ASSETS_DIRECTORY
from sim.lessons.practice.question_html import render_question_data, render_solution_step
from sim.lessons.practice.worksheet import INSTRUCTIONS, Worksheet, build_distractor_lines
from sim.practice import Question
from sim.rendering.markup import Content, join_lines, render_element

_STYLESHEETS = ("player/styles/practice.css", "worksheet.css")


def format_html_document(worksheet: Worksheet, is_key: bool) -> str:
    styles = "".join((ASSETS_DIRECTORY / path).read_text(encoding="utf-8") for path in _STYLESHEETS)
    sheets = [render_sheet(worksheet, variant, is_key) for variant in range(1, len(worksheet.variants) + 1)]
    title = render_element("title", f"{worksheet.title}: keys" if is_key else worksheet.title)
    head = render_element(
        "head", Markup('<meta charset="utf-8">'), title, render_element("style", Markup(styles))
    )
    body = render_element("body", render_element("main", join_lines(sheets), class_="lesson-practice"))
    return f"<!doctype html>\n{render_element('html', head, body, lang='en')}\n"


def render_sheet(worksheet: Worksheet, variant: int, is_key: bool) -> Markup:
    heading = render_element("h2", worksheet.format_heading(variant, is_key))
    name_field = None if is_key else render_element("span", "Name", class_="answer-blank")
    instructions = None if is_key else render_element("p", INSTRUCTIONS, class_="rationale")
    items = [
        _render_key(question, worksheet.format_origin(variant, number))
        if is_key
        else _render_question(question)
        for number, question in enumerate(worksheet.variants[variant - 1], 1)
    ]
    item_list = render_element("ol", join_lines(render_element("li", item) for item in items), class_="items")
    return render_element(
        "article", render_element("header", heading, name_field), instructions, item_list, class_="worksheet"
    )


def _render_question(question: Question) -> Content:
    data = render_element("div", render_question_data(question))
    blank = render_element("p", question.answer_label, class_="answer-blank")
    return render_element("p", question.prompt), render_element("div", data, blank, class_="question-data")


def _render_key(question: Question, origin: str) -> Content:
    answer = render_element("b", question.answer_key, class_="answer-key")
    distractors = [render_element("li", line) for line in build_distractor_lines(question)]
    return (
        render_element("p", answer, " ", render_element("span", origin, class_="rationale")),
        render_element("ol", map(render_solution_step, question.solution_steps), class_="solution-steps"),
        render_element("ul", distractors, class_="distractors"),
    )

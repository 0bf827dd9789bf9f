"""Worksheets and their answer keys as LaTeX."""

from sim.lessons.practice.worksheet import INSTRUCTIONS, Worksheet, build_distractor_lines
from sim.practice import DataTable, Question, Trajectory
from sim.practice.notation import format_number
from sim.rendering.expression_latex import format_latex_prose
from sim.rendering.latex import escape_text, format_document, format_math, format_name


def format_latex_document(worksheet: Worksheet, is_key: bool) -> str:
    lines = []
    for variant, questions in enumerate(worksheet.variants, 1):
        heading = escape_text(worksheet.format_heading(variant, is_key))
        lines += [r"\setcounter{page}{1}", rf"\section*{{{heading}}}"]
        if not is_key:
            lines.append(rf"Name \rule{{7cm}}{{0.4pt}}\par {escape_text(INSTRUCTIONS)}")
        lines.append(r"\begin{enumerate}")
        for question_number, question in enumerate(questions, 1):
            origin = worksheet.format_origin(variant, question_number)
            body = "\\par\\smallskip\n".join(
                _format_key(question, origin) if is_key else _format_question(question)
            )
            # A minipage keeps a question on one page.
            lines.append(
                f"\\item\\begin{{minipage}}[t]{{\\linewidth}}\\raggedright\n{body}\n\\end{{minipage}}\\medskip"
            )
        lines.append("\\end{enumerate}\n\\clearpage\n")
    return format_document("\n".join(lines))


def _format_question(question: Question) -> list[str]:
    """The paragraphs of `question`."""
    episodes = [_format_episode(episode, question) for episode in question.episodes]
    if len(episodes) > 1:
        episodes = [f"({number}) {episode}" for number, episode in enumerate(episodes, 1)]
    return [
        format_latex_prose(question.prompt),
        *episodes,
        *map(_format_table, question.tables),
        rf"\vspace{{1cm}}\hfill {format_latex_prose(question.answer_label)} \rule{{3cm}}{{0.4pt}}",
    ]


def _format_key(question: Question, origin: str) -> list[str]:
    """The paragraphs of the answer key for `question`."""
    distractors = "\\par\n".join(map(format_latex_prose, build_distractor_lines(question)))
    return [
        rf"\fbox{{{format_latex_prose(question.answer_key)}}}\hfill{{\small {escape_text(origin)}}}",
        *(format_latex_prose(t"{step.rationale}: {step.formula}") for step in question.solution_steps),
        f"{{\\footnotesize {distractors}\\par}}",
    ]


def _format_episode(episode: Trajectory, question: Question) -> str:
    model = question.model
    parts = [format_name(model.states[episode[0].state])]
    for step in episode:
        labels = [format_name(model.actions[step.action])] if model.actions else []
        if question.shows_rewards:
            labels.append(format_math(format_number(step.reward)))
        parts += [
            rf"\xrightarrow{{\textstyle\ {', '.join(labels)}\ }}",
            format_name(model.states[step.next_state]),
        ]
    if not model.terminal[episode[-1].next_state]:
        parts.append(r"\ \ldots")
    return f"${' '.join(parts)}$"


def _format_table(table: DataTable) -> str:
    header, *rows = (" & ".join(map(format_latex_prose, row)) for row in (table.header, *table.rows))
    body = " \\\\\n".join(rows)
    alignments = "l" + "r" * (len(table.header) - 1)
    return f"\\begin{{tabular}}{{{alignments}}}\n{header} \\\\ \\hline\n{body}\n\\end{{tabular}}"

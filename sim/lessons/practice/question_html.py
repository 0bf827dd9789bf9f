"""A question's data and solution as HTML, for both the page and printed worksheets."""

from markupsafe import Markup

from sim.practice import DataTable, Question, SolutionStep, Trajectory, Transition
from sim.practice.notation import format_number
from sim.rendering.cards import render_answer
from sim.rendering.markup import Content, render_element


def render_question_data(question: Question) -> Content:
    """The episodes and tables that `question` gives."""
    return _render_episodes(question), list(map(_render_data_table, question.tables))


def render_solution_step(step: SolutionStep) -> Markup:
    return render_element(
        "li", render_element("span", step.rationale, class_="rationale"), render_answer(step.formula)
    )


def _render_data_table(table: DataTable) -> Markup:
    header_row = render_element("tr", [render_element("th", cell, scope="col") for cell in table.header])
    rows = [render_element("tr", [render_element("td", cell) for cell in row]) for row in table.rows]
    return render_element(
        "table", render_element("thead", header_row), render_element("tbody", rows), class_="data-table"
    )


def _render_episodes(question: Question) -> Markup | None:
    if not question.episodes:
        return None
    items = [render_element("li", _render_episode(episode, question)) for episode in question.episodes]
    width = max(_estimate_width(episode, question) for episode in question.episodes)
    return render_element(
        "ol",
        items,
        class_="trajectories" if len(items) > 1 else "trajectories single",
        style=f"--text-length:{width:.0f}",
        aria_label="Episodes",
    )


def _estimate_width(episode: Trajectory, question: Question) -> float:
    """The approximate width of `episode` in em, so that the page can scale it to fit on one line."""
    states = episode[0].state, *(step.next_state for step in episode)
    arrow_width = sum(max(2.4, 1.3 + 0.52 * len(_format_arrow_label(step, question))) for step in episode)
    return 2 + arrow_width + sum(1.3 + 0.55 * len(question.model.states[state]) for state in states)


def _format_arrow_label(step: Transition, question: Question) -> str:
    labels = [question.model.actions[step.action]] if question.model.actions else []
    return ", ".join([*labels, format_number(step.reward)] if question.shows_rewards else labels)


def _render_episode(episode: Trajectory, question: Question) -> Content:
    def render_state(state: int) -> Markup:
        css_class = "trajectory-state queried" if state == question.state else "trajectory-state"
        return render_element("span", question.model.states[state], class_=css_class, data_link=f"s{state}")

    def render_step(step: Transition) -> Markup:
        label = _format_arrow_label(step, question)
        arrow = render_element(
            "span", label, class_="trajectory-arrow", data_link=f"r{step.transition_index}"
        )
        return render_element("span", arrow, render_state(step.next_state), class_="trajectory-step")

    ellipsis = None if question.model.terminal[episode[-1].next_state] else render_element("span", " …")
    return render_state(episode[0].state), list(map(render_step, episode)), ellipsis

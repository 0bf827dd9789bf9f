"""The layout of a view: the sizes of its graph and diagram, and the equation panel under them."""

from collections.abc import Mapping

from markupsafe import Markup

from sim.lessons.shared.planning.backup import BEST_COLOR, Lookahead
from sim.rendering.cards import render_answer
from sim.rendering.markup import Content, join_lines, render_element

GRAPH_SIZE = 740, 420
GRAPH_WEIGHT = 1.3  # of the graph's card, beside a card of weight 1
DIAGRAM_SIZE = 570, 420
SMALL_DIAGRAM_SIZE = 570, 245  # for a diagram above another card
MAX_COMPACT_NOTE_LENGTH = 139  # characters; beside a note this short, the equations get more width
MAX_LISTED_ACTIONS = 8
NO_ACTIONS_NOTE = (
    "This model has no actions, so there is nothing to choose. Pick an MDP from the list of models."
)


def render_equation_panel(equations: Content, *sentences: Content) -> Markup:
    """Three lines of equations, with a note made of `sentences` beside them."""
    content = [(sentence, " ") for sentence in sentences if sentence]
    note = render_element("p", content, class_="note", tabindex="0")
    is_compact = len(note.striptags()) <= MAX_COMPACT_NOTE_LENGTH
    return render_element(
        "section",
        render_element("div", join_lines(equations), class_="equations"),
        note,
        class_="card equation-panel compact" if is_compact else "card equation-panel",
        data_card=True,
    )


def render_conclusion(sentence: str) -> Markup:
    """A bold sentence that presentation mode masks."""
    return render_answer(render_element("b", sentence, class_="color-neutral"))


def render_reason(reasons: Mapping[str, str], state_name: str) -> Markup | None:
    """Why an episode may not terminate from this state, or else from another state."""
    sentence = reasons.get(state_name) or next(iter(reasons.values()), None)
    return render_conclusion(sentence) if sentence else None


def render_best_actions(lookahead: Lookahead, state: int) -> Markup | None:
    """The list of the actions that attain the max in `state`, or None if there are none."""
    names = lookahead.list_best_actions(state)
    if not names:
        return None
    text = ", ".join(names[:MAX_LISTED_ACTIONS])
    if (omitted_count := len(names) - MAX_LISTED_ACTIONS) > 0:
        text = f"{text} and {omitted_count:,} more (a tie)"
    elif len(names) > 1:
        text = f"{text} (a tie)"
    state_name = lookahead.model.states[state]
    return render_answer(render_element("b", text, class_=f"color-{BEST_COLOR}", data_best_in=state_name))

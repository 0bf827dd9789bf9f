"""The model as the text of a file, typed, pasted or uploaded."""

from markupsafe import Markup

from sim.common.cache import memoize
from sim.formats import model_to_csv
from sim.lessons.your_model.controls import render_model_controls, render_model_library
from sim.lessons.your_model.draft import Draft
from sim.lessons.your_model.file_parsing import ParseFailure, try_parse_model
from sim.lessons.your_model.model_graph import (
    ModelResult,
    compute_model_result,
    iterate_value_rows,
    render_model_card,
)
from sim.lessons.your_model.text_editor import render_file_input, render_parse_failure, render_parse_success
from sim.lessons.your_model.validation import diagnose_draft
from sim.lessons.your_model.validation_messages import format_model_summary
from sim.rendering.cards import render_card, render_row
from sim.rendering.markup import Content, join_lines
from sim.runtime.lesson import Cursor, View

PLACEHOLDER = "Paste an edge list, a transition matrix or JSON:\n\nfrom,to,p,reward\nA,A,1/4,0\nA,End,3/4,1"


def render_frame(result: ModelResult, cursor: Cursor) -> Content:
    editor = _render_editor(result.parameters.draft, result.parameters.file_text)
    card = render_card("Model file", "an edge list, a matrix or JSON", editor)
    return render_model_library(), render_row(card, render_model_card(result))


@memoize
def _render_editor(draft: Draft, file_text: str | None) -> Markup:
    """Without `file_text` it shows the model's edge list, or the draft's if that has errors."""
    if file_text is None and not diagnose_draft(draft).errors:
        text = model_to_csv(draft.base_model)
        messages = render_parse_success(format_model_summary(draft.base_model), ())
    else:
        text = draft.format_csv() if file_text is None else file_text
        model = try_parse_model(text)
        if isinstance(model, ParseFailure):
            messages = render_parse_failure("model", text, model)
        else:
            messages = render_parse_success(format_model_summary(model), model.notices)
    return join_lines(render_file_input("model", text, "Model file", PLACEHOLDER), messages)


VIEW = View(
    compute_model_result,
    render_frame,
    render_controls=render_model_controls,
    iterate_rows=iterate_value_rows,
    key="file",
    label="Paste a file",
)

"""The equations of every step up to the cursor, as a LaTeX document."""

from collections.abc import Iterator
from typing import NamedTuple

from sim.common.cancellation import run_checkpoint
from sim.common.errors import InputError
from sim.common.expressions import is_general_rule
from sim.export.snapshot import MAX_FRAMES, Snapshot
from sim.rendering import latex
from sim.rendering.cards import CardHeader
from sim.rendering.equations import Equation
from sim.rendering.expression_latex import format_latex_equation
from sim.rendering.markup import Content, find_annotations
from sim.runtime.lesson import Cursor
from sim.runtime.scene import Scene

_PREAMBLE = r"""\raggedright
\newcommand{\worked}[1]{\par{\leftskip=1.5em\parskip=0.15em\hangindent=2em #1\par}}
"""


class _Card(NamedTuple):
    number: int
    title: str


def format_latex_file(snapshot: Snapshot) -> str:
    scene, steps = snapshot.scene, range(snapshot.cursor.step + 1)
    _validate_frame_count(scene, steps)
    written_rules: set[tuple[str, str]] = set()
    sections = [_format_step(scene, step, written_rules) for step in steps]
    if not any(sections):
        raise InputError(
            "no_equations", "This scene shows no equations up to this step, so there is nothing to write."
        )
    title = rf"\section*{{{latex.escape_text(snapshot.title)}}}"
    parts = filter(None, [title, _format_slider_values(snapshot), *sections])
    return latex.format_document("\n\n".join(parts), _PREAMBLE)


def _validate_frame_count(scene: Scene, steps: range) -> None:
    frame_count = 0
    for step in steps:
        frame_count += 1 + scene.timeline.count_substeps(step)
        if frame_count > MAX_FRAMES:
            last_step = step - 1
            raise InputError(
                "too_many_frames",
                t"A LaTeX file holds {MAX_FRAMES:,} frames (steps and their explanations). "
                t"Go back to step {last_step:,} or earlier.",
            )


def _format_slider_values(snapshot: Snapshot) -> str:
    """The equations show these numbers without their symbols."""
    assignments = [f"{slider.symbol} = {snapshot.query[slider.key]}" for slider in snapshot.sliders]
    return ", ".join(f"${latex.format_math(assignment)}$" for assignment in assignments)


def _format_step(scene: Scene, step: int, written_rules: set[tuple[str, str]]) -> str:
    """A step's substeps, then its result. No line repeats within a step, and no general rule in the file."""
    lines_by_card: dict[_Card, dict[str, None]] = {}
    for substep in (*range(1, scene.timeline.count_substeps(step) + 1), 0):
        run_checkpoint()
        for card, line, is_rule in _iterate_equations(scene.render_body(Cursor(step, substep))):
            if (card.title, line) not in written_rules:
                lines_by_card.setdefault(card, {})[line] = None
            if is_rule:
                written_rules.add((card.title, line))
    paragraphs = [rf"\subsection*{{Step {step}}}"] if lines_by_card and scene.timeline.last_step else []
    for card, lines in lines_by_card.items():
        heading = [rf"\textit{{{latex.escape_text(card.title)}}}\nopagebreak"] if card.title else []
        paragraphs.append("\n".join(heading + [rf"\worked{{{line}}}" for line in lines]))
    return "\n\n".join(paragraphs)


def _iterate_equations(content: Content) -> Iterator[tuple[_Card, str, bool]]:
    """For each equation: its card, its LaTeX, and whether it is a general rule."""
    card = _Card(0, "")
    annotations: list[CardHeader | Equation] = find_annotations(content, (CardHeader, Equation))
    for annotation in annotations:
        if isinstance(annotation, CardHeader):
            card = _Card(card.number + 1, annotation.title)
        elif line := format_latex_equation(annotation.expression):
            yield card, line, is_general_rule(annotation.expression)

"""The practice page's Worksheet view: its controls, its downloads, and a preview of the first variant."""

from dataclasses import dataclass

from markupsafe import Markup

from sim.lessons.practice.controls import render_seed_field
from sim.lessons.practice.parameters import Parameters
from sim.lessons.practice.worksheet import Worksheet
from sim.lessons.practice.worksheet_files import FILE_NAMES
from sim.lessons.practice.worksheet_html import render_sheet
from sim.practice import (
    QUESTION_KINDS,
    describe_repeats,
    generate_variants,
    list_supported_kinds,
    parse_kinds,
)
from sim.rendering.cards import render_card, render_note, render_row, render_scroll_region
from sim.rendering.controls import (
    create_click_attributes,
    render_button,
    render_control_group,
    render_download_button,
    render_field,
    render_menu,
    render_text_input,
)
from sim.rendering.markup import Content, render_element
from sim.runtime.lesson import Cursor, View

_DOWNLOAD_LABELS = ("Sheets", "Keys", "Sheets (.tex)", "Keys (.tex)")
VARIANTS_PER_TIME_SLICE = 2  # after the first


@dataclass(frozen=True, eq=False)
class WorksheetResult:
    worksheet: Worksheet  # it has fewer than `variant_count` variants while they are being generated
    variant_count: int
    is_partial: bool


def generate_worksheet(parameters: Parameters, variant_count: int) -> Worksheet:
    model = parameters.model
    kinds = parse_kinds(parameters.worksheet_kinds, model)
    variants = generate_variants(kinds, variant_count, abs(parameters.seed), model)
    return Worksheet(model.title if model else "Worksheet", variants)


def compute_result(parameters: Parameters) -> WorksheetResult:
    # Only a given model can run out of distinct questions, which the later variants reveal.
    required_count = parameters.variant_count if parameters.model else 1
    count = min(1 + VARIANTS_PER_TIME_SLICE * parameters.time_slice, required_count)
    return WorksheetResult(
        generate_worksheet(parameters, count), parameters.variant_count, count < required_count
    )


def render_controls(parameters: Parameters) -> Content:
    selected_kinds = parse_kinds(parameters.worksheet_kinds, parameters.model)
    supported_kinds = list_supported_kinds(parameters.model)

    def render_toggle(toggled_kind: str) -> Markup:
        new_kinds = [kind for kind in supported_kinds if (kind in selected_kinds) != (kind == toggled_kind)]
        return render_button(
            QUESTION_KINDS[toggled_kind].title,
            aria_pressed=str(toggled_kind in selected_kinds).lower(),
            disabled=not new_kinds,
            **create_click_attributes(kinds=",".join(new_kinds)),
        )

    kind_menu = render_menu(f"Questions: {len(selected_kinds)}", map(render_toggle, supported_kinds))
    downloads = list(map(render_download_button, _DOWNLOAD_LABELS, FILE_NAMES, strict=True))
    return (
        render_element("div", kind_menu, class_="question-kinds"),
        render_field(
            "Variants", render_text_input("variants", str(parameters.variant_count), "Variants", size=4)
        ),
        render_seed_field(parameters.seed),
        render_field("To print", render_control_group(downloads[:2]), has_buttons=True),
        render_field("LaTeX", render_control_group(downloads[2:]), has_buttons=True),
    )


def render_frame(result: WorksheetResult, cursor: Cursor) -> Content:
    worksheet, variant_count = result.worksheet, result.variant_count

    def render_preview_card(title: str, hint: str, is_key: bool) -> Markup:
        css_class = "worksheet-preview answer" if is_key else "worksheet-preview"
        return render_card(
            title, hint, render_scroll_region(title, css_class, render_sheet(worksheet, 1, is_key))
        )

    notices = [
        render_note(render_element("b", notice, class_="color-neutral"))
        for notice in describe_repeats(worksheet.variants)
    ]
    hint = (
        f"variant 1 of {variant_count}"
        if notices
        else f"variant 1 of {variant_count}; each has its own numbers"
    )
    return render_element("div", notices, role="status", hidden=not notices), render_row(
        render_preview_card("The sheet", hint, is_key=False),
        render_preview_card("Its key", "a separate file, with the slips to look for", is_key=True),
    )


VIEW = View(
    compute_result,
    render_frame,
    render_controls=render_controls,
    is_partial=lambda result: result.is_partial,
    key="sheet",
    label="Worksheet",
)

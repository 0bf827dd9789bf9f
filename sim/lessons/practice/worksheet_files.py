"""The files of a worksheet: its sheets and their answer keys, in HTML and in LaTeX."""

from sim.lessons.practice.worksheet import Worksheet
from sim.lessons.practice.worksheet_html import format_html_document
from sim.lessons.practice.worksheet_latex import format_latex_document
from sim.runtime.lesson import File

FILE_NAMES = ("sheets.html", "keys.html", "sheets.tex", "keys.tex")


def create_worksheet_file(worksheet: Worksheet, name: str) -> File:
    """`name` is one of FILE_NAMES."""
    format_document = format_html_document if name.endswith(".html") else format_latex_document
    return File(name, format_document(worksheet, is_key=name.startswith("keys")))

"""A page object for /your_model. Each action also asserts that its link reproduces its frame."""

from collections.abc import Mapping
from typing import Self

from sim.lessons.shared.model_parameters import parse_link_model
from sim.mdp import Model
from tests.support.frame_page import FramePage


class EditorPage(FramePage):
    def __init__(
        self, lesson: str, query: Mapping[str, object] | None = None, /, **parameters: object
    ) -> None:
        super().__init__(lesson, query, **parameters)
        assert FramePage(lesson, self.query).markup == self.markup

    @property
    def model(self) -> Model:
        return parse_link_model(self.query["model"])

    @property
    def status(self) -> str:
        """The validation message under the editor."""
        return self.select_one("section [role=status]").text

    @property
    def invalid_keys(self) -> list[str]:
        """The edit key of each input that is marked as invalid."""
        return [element["data-setting"] for element in self.select("[aria-invalid=true]")]

    def get_input_value(self, key: str) -> str:
        return self.get_by_data("setting", key).value

    def fill_row(self, row_index: int, *cells: str) -> Self:
        """Send one edit for each cell, from left to right."""
        page = self
        for column, cell in enumerate(cells):
            page = page.update({f"cell.{row_index}.{column}": cell})
        return page

    def upload_model(self, content: str | bytes, file_name: str = "") -> Self:
        return self.upload("Upload a model", content, file_name)


def open_editor(query: Mapping[str, object] | None = None, /, **parameters: object) -> EditorPage:
    return EditorPage("your_model", query, **parameters)


def format_corridor_csv(transition_count: int) -> str:
    """The edge list of a chain from s0 to a terminal state, with reward −1 at each step."""
    return "from,to,p,r\n" + "".join(f"s{index},s{index + 1},1,-1\n" for index in range(transition_count))

"""The traces of a grid, or of a model that is too large for a network: a cell for every state."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.mdp import Model
from sim.rendering.figures import tooltips
from sim.rendering.figures.style import (
    EXACT_FORMAT,
    Palette,
    Trace,
    convert_to_json_list,
    convert_to_xy,
    create_canvas_layout,
    create_heat_scale,
    join_polylines,
)
from sim.rendering.graph import GraphOverlay
from sim.rendering.graph.cells import (
    compute_grid_shape,
    compute_row_major_cells,
    find_grid_cells,
    infer_action_directions,
)
from sim.rendering.numbers import format_fixed

MAX_LABELED_STATES = 400  # beyond this, names and values appear only in tooltips
MAX_CELLS_PER_STATE = 100  # a sparser grid is packed in row-major order
NOTEBOOK_SIZE = 680 + 440j
_CELL_OUTLINE = 0.47 * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j])
_ARROW = np.array([0, 1, 0.65 + 0.25j, 1, 0.65 - 0.25j])  # pointing right, as one polyline
_ARROW_ORIGIN, _MAX_ARROW_LENGTH = 0.27j, 0.18  # relative to a cell


class HeatMapFigureBuilder:
    """Builds corresponding traces for each of `overlays`."""

    def __init__(self, model: Model, overlays: Sequence[GraphOverlay], palette: Palette) -> None:
        self._model, self._palette, state_count = model, palette, len(model.states)
        cells = find_grid_cells(model)
        self._directions = [] if cells is None else infer_action_directions(model, cells)
        if (
            cells is None
            or (cells.real.max() + 1) * (cells.imag.max() + 1) > MAX_CELLS_PER_STATE * state_count
        ):
            cells, self._directions = compute_row_major_cells(state_count, 2), []
        self._cells, self._shape = cells, compute_grid_shape(cells)
        self._cell_size = min(NOTEBOOK_SIZE.real / self._shape.real, NOTEBOOK_SIZE.imag / self._shape.imag)
        self.layout = create_canvas_layout(-0.5 - 0.5j, self._shape, self._cell_size)

        self._is_labeled = state_count <= MAX_LABELED_STATES
        # `z` cannot hold infinity or NaN, so such values need a string for each cell.
        self._has_text_tooltips = self._is_labeled or not all(
            overlay.values is not None and np.isfinite(overlay.values).all() for overlay in overlays
        )
        self._names = self._arrange_text([tooltips.format_name(name) for name in model.states])
        self._outline_colors = sorted(
            {color for each in overlays for color in self._get_outlines(each).values()}
        )

    def create_traces(self, overlay: GraphOverlay) -> list[Trace]:
        traces, outlines = [self._create_heat_map(overlay)], self._get_outlines(overlay)
        for color in self._outline_colors:
            squares = [self._cells[state] + _CELL_OUTLINE for state in outlines if outlines[state] == color]
            traces.append(self._create_lines("Highlighted", squares, color, 3) | {"showlegend": False})
        if self._is_labeled:
            traces += [self._create_labels(overlay), self._create_policy_arrows(overlay)]
        return traces

    def _get_outlines(self, overlay: GraphOverlay) -> dict[int, str]:
        """{state: color}: the state that the token has reached, and the colored states."""
        if overlay.token_transition is None:
            return dict(overlay.state_colors)
        return {
            int(self._model.next_state_indices[overlay.token_transition]): "neutral",
            **overlay.state_colors,
        }

    def _create_heat_map(self, overlay: GraphOverlay) -> Trace:
        model, scale = self._model, overlay.color_scale or 1
        values = np.zeros(len(model.states)) if overlay.values is None else np.array(overlay.values, float)
        if not overlay.has_terminal_values:
            values[model.terminal] = 0
        z = self._arrange_cells(np.nan_to_num(values, posinf=scale, neginf=-scale), np.nan, float)
        trace = {
            "type": "heatmap",
            "name": "States",
            "z": convert_to_json_list(z),
            "zmin": -scale,
            "zmax": scale,
            "colorscale": create_heat_scale(self._palette),
            "showscale": overlay.values is not None,
            "colorbar": {"thickness": 12, "outlinewidth": 0, "len": 0.8},
            "xgap": 2 * self._is_labeled,
            "ygap": 2 * self._is_labeled,
            "hoverongaps": False,
        }
        if self._has_text_tooltips:
            texts = [self._format_tooltip(overlay, state) for state in range(len(values))]
            return trace | {"hovertext": self._arrange_text(texts), "hoverinfo": "text"}
        template = f"%{{hovertext}}<br>{overlay.value_name} = %{{z:{EXACT_FORMAT}}}<extra></extra>"
        return trace | {"hovertext": self._names, "hovertemplate": template}

    def _format_tooltip(self, overlay: GraphOverlay, state: int) -> str:
        model = self._model
        sections = [tooltips.format_state_tooltip(model, overlay, state)]
        has_action_data = overlay.action_probabilities is not None or overlay.action_values is not None
        if self._is_labeled and model.actions and has_action_data:
            sections += [
                tooltips.format_action_tooltip(model, overlay, state_action, separator=", ")
                for state_action in model.get_state_actions(state)[:12]
            ]
        return "<br>".join(sections)

    def _create_labels(self, overlay: GraphOverlay) -> Trace:
        texts = []
        for state, name in enumerate(self._model.states):
            value = tooltips.get_state_value(self._model, overlay, state)
            number = "" if value is None else f"<br><b>{format_fixed(value, overlay.decimal_digits)}</b>"
            texts.append(tooltips.format_name(name, 68) + number)
        return {
            "type": "scatter",
            "name": "Labels",
            "mode": "text",
            **convert_to_xy(self._cells - (0.14j if self._get_arrow_weights(overlay) else 0)),
            "text": texts,
            "textfont": {"size": max(0.18 * self._cell_size, 1)},
            "hoverinfo": "skip",
        }

    def _get_arrow_weights(self, overlay: GraphOverlay) -> dict[int, float]:
        """{state_action: its probability or, without a policy, 1 if it is colored}"""
        if not self._directions:
            return {}
        if overlay.action_probabilities is None:
            return dict.fromkeys(overlay.state_action_colors, 1.0)
        return {index: float(weight) for index, weight in enumerate(overlay.action_probabilities) if weight}

    def _create_policy_arrows(self, overlay: GraphOverlay) -> Trace:
        model, arrows = self._model, []
        for state_action, weight in self._get_arrow_weights(overlay).items():
            origin = self._cells[model.state_action_states[state_action]] + _ARROW_ORIGIN
            direction = self._directions[model.state_action_actions[state_action]]
            arrows.append(origin + _ARROW * direction * _MAX_ARROW_LENGTH * (0.5 + 0.5 * weight**0.5))
        return self._create_lines("Policy", arrows, "neutral", 1.5)

    def _create_lines(self, name: str, polylines: Sequence[ArrayLike], color: str, width: float) -> Trace:
        line = {"color": self._palette[color], "width": width}
        trace = {"type": "scatter", "name": name, "mode": "lines", "line": line, "hoverinfo": "skip"}
        return trace | join_polylines(polylines)

    def _arrange_cells(self, items: ArrayLike, fill_value: object, dtype: type) -> NDArray[Any]:
        """[row, column], from `items` [state]."""
        grid: NDArray[Any] = np.full((int(self._shape.imag), int(self._shape.real)), fill_value, dtype)
        grid[self._cells.imag.astype(int), self._cells.real.astype(int)] = items
        return grid

    def _arrange_text(self, texts: list[str]) -> list[list[str]]:
        return self._arrange_cells(np.array(texts, object), "", object).tolist()

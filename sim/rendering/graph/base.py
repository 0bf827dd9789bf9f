"""The interface of networks, grids and overviews."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from markupsafe import Markup

from sim.mdp import Model
from sim.rendering.explore import EXPLORE_BUTTON_HTML, Explorable
from sim.rendering.graph.overlay import GraphOverlay
from sim.rendering.markup import annotate_html


class Graph(ABC):
    """The static part of a model's drawing. It is cached, and rendered with a new overlay in each frame."""

    model: Model

    def render(self, overlay: GraphOverlay) -> Markup:
        """The Explore button, followed by the graph."""
        html = EXPLORE_BUTTON_HTML + "\n".join(self._render_lines(overlay))
        return annotate_html(html, (GraphData(self, overlay),))

    @abstractmethod
    def _render_lines(self, overlay: GraphOverlay) -> list[str]:
        """Escaped markup. Frames share their common lines, so break where consecutive frames differ."""


@dataclass(frozen=True, slots=True, eq=False)
class GraphData(Explorable):
    """The annotation of each rendered graph."""

    graph: Graph
    overlay: GraphOverlay

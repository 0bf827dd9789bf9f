"""Graphs as Chromium lays them out, in the pages' font."""

import base64
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import streamlit

import sim
from sim.formats import built_in_models
from sim.rendering.graph import BackupArrow, GraphOverlay, build_graph
from sim.rendering.player_assets import PLAYER_DIRECTORY
from tests.support.graphs import build_random_network, build_square_grid

BASE_STYLE = """
body {
  margin: 0; --text: #000; --edge: #999; --surface: #fff; --background: #eee;
  --positive: blue; --negative: red; --step-duration: 0s;
}
button { display: none; }"""

# The bounding box of a text is reduced to the height of its digits.
FIND_OVERLAPS_SCRIPT = """() => [...document.querySelectorAll(".graph > svg")].flatMap((svg) => {
  const canvas = svg.getBoundingClientRect();
  const boxes = [...svg.querySelectorAll("text, .token")].map((element) => {
    const { left, right, top, bottom, height } = element.getBoundingClientRect();
    const inset = element.matches("text") ? 0.24 * height : 0;
    return { left, right, top: top + inset, bottom: bottom - inset, name: element.textContent || "token" };
  });
  const isClipped = (a) =>
    a.left < canvas.left || a.right > canvas.right || a.top < canvas.top || a.bottom > canvas.bottom;
  const intersects = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return boxes.flatMap((a, index) => [
    ...(isClipped(a) ? [`${a.name} is clipped`] : []),
    ...boxes.slice(0, index).filter((b) => intersects(a, b)).map((b) => `${a.name} covers ${b.name}`),
  ]);
})"""
COUNT_COLORS_SCRIPT = """() => new Set(
  [...document.querySelectorAll(".state .body, .heatmap-cells")].map((element) =>
    getComputedStyle(element)[element.matches(".heatmap-cells") ? "stroke" : "fill"])
).size"""


@pytest.fixture(scope="module")
def page(browser):
    css = (PLAYER_DIRECTORY / "styles" / "graph.css").read_text(encoding="utf-8") + BASE_STYLE
    for style, name in {"normal": "Upright", "italic": "Italic"}.items():
        font = next(Path(streamlit.__file__).parent.glob(f"static/**/SourceSansVF-{name}*"))
        source = f"url(data:font/woff2;base64,{base64.b64encode(font.read_bytes()).decode()})"
        css += (
            f'@font-face {{font-family:"Source Sans"; font-style:{style}; font-weight:1 900; src:{source}}}'
        )
    with browser.new_page() as page:
        page.set_content(f"<!doctype html><style>{css}</style><body>")
        page.evaluate("Promise.all([...document.fonts].map((font) => font.load())).then(() => null)")
        yield page


def display_graphs(page, graphs, width, height, classes="lab", direction="column"):
    style = f"display:flex; flex-direction:{direction}; width:{width}px; height:{height}px"
    cards = "".join(f'<div class="{classes}" style="{style}">{markup!s}</div>' for markup in graphs)
    page.evaluate("(html) => { document.body.innerHTML = html }", cards)


def find_overlaps(page, model, size):
    """Over the densest overlays of the prediction lessons and of the planning lessons."""
    values, policy = np.full(len(model.states), -18.65), model.compute_action_probabilities()
    graphs = []
    for transition in range(0, len(model.rows), 1 + 2 * (len(model.rows) // 40)):
        overlay = GraphOverlay(
            values=values,
            get_note=lambda state: "true −17.6",
            token_transition=transition,
            backup_arrow=BackupArrow(transition, "δ = +4.00", "purple"),
        )
        graphs.append(build_graph(model, *size, has_notes=True).render(overlay))
    overlay = GraphOverlay(
        values=values, action_probabilities=policy, action_values=np.full(len(policy), -18.65)
    )
    graphs.append(build_graph(model, *size, has_action_values=True).render(overlay))
    graphs.append(build_graph(model, *size).render(GraphOverlay(action_probabilities=policy)))
    display_graphs(page, graphs, *size)
    return set(page.evaluate(FIND_OVERLAPS_SCRIPT))


@pytest.mark.parametrize("name", list(built_in_models()))
@pytest.mark.parametrize("size", [(640, 300), (640, 430), (900, 430)])
def test_no_text_of_a_built_in_is_covered_or_clipped(page, name, size):
    assert not find_overlaps(page, sim.load_model(name), size)


@pytest.mark.parametrize("name", ["FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v4"])
def test_no_text_of_an_environment_is_covered_or_clipped(page, name):
    assert not find_overlaps(page, sim.Model.from_gymnasium(gymnasium.make(name)), (640, 300))


@pytest.mark.parametrize(
    "state_count, has_actions", [(4, True), (7, False), (8, True), (14, False), (30, True)]
)
@pytest.mark.parametrize("name_template", ["<b>{}</b>", "A name that goes on and on {}"])
def test_no_text_of_a_random_model_is_covered_or_clipped(page, state_count, has_actions, name_template):
    model = build_random_network(state_count, has_actions, 1, name_template.format)
    assert not find_overlaps(page, model, (640, 430))


@pytest.mark.parametrize("direction", ["row", "column"])
def test_graph_fills_its_container(page, direction):
    graph = build_graph(sim.load_model("student_mdp")).render(GraphOverlay())
    display_graphs(page, [graph], 911, 377, direction=direction)
    assert page.locator(".graph > svg").bounding_box() == {"x": 0, "y": 0, "width": 911, "height": 377}


@pytest.mark.parametrize("side", [3, 30])
def test_masked_values_have_no_color(page, side):
    graph = build_graph(build_square_grid(side)).render(
        GraphOverlay(values=range(side**2), color_scale=side**2)
    )
    display_graphs(page, [graph], 640, 300)
    assert page.evaluate(COUNT_COLORS_SCRIPT) > 5
    display_graphs(page, [graph], 640, 300, classes="lab masked")
    assert page.evaluate(COUNT_COLORS_SCRIPT) == 1

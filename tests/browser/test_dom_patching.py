"""A frame that is patched into the DOM equals the same frame parsed from scratch."""

import json

import pytest

from sim.rendering.controls import render_text_area
from sim.runtime.catalog import CATALOG
from sim.runtime.links import format_link
from sim.runtime.tours import BUILT_IN_TOURS, load_built_in_tour
from tests.support.app_page import MAIN_SELECTOR
from tests.support.frame_page import FramePage
from tests.support.frames import list_presets

SERIALIZE_DOM_SCRIPT = """(main) => {
  const copy = main.cloneNode(true);
  return [...copy.querySelectorAll("*")].map((element) => [
    element.nodeName,
    [...element.classList].filter((name) => name !== "highlighted"),
    element.getAttributeNames().sort().filter((name) => name !== "class")
      .map((name) => [name, element.getAttribute(name)]),
    [...element.childNodes].map((child) => child.nodeValue),
  ]);
}"""

# Patches one element through every frame, and lists the frames where it differs from `innerHTML`.
FIND_MISMATCHES_SCRIPT = """async (frames) => {
  const { parseMarkup } = await import("./lab/player/view/virtual-dom.js");
  const { patchChildren } = await import("./lab/player/view/patch.js");
  const [patched, parsed] = [document.createElement("div"), document.createElement("div")];
  let previous = [];
  return Object.keys(frames).filter((link) => {
    patchChildren(patched, previous, (previous = parseMarkup(frames[link], previous)));
    parsed.innerHTML = frames[link];
    return !patched.isEqualNode(parsed);
  });
}"""


def test_patching_through_every_page_agrees_with_the_browsers_parser(app):
    links = [scene.link for name in BUILT_IN_TOURS for scene in load_built_in_tour(name).scenes]
    for path in CATALOG:
        links += [path, *(format_link(path, query | {"tip": "1"}) for query in list_presets(path).values())]
    for typed in ("%0A%0AA,0,B,1", "a%26b,1,%22<i>,0%0D%0A%22<i>,2", "A,1"):
        links.append(f"mc_vs_td?data=typed&typed={typed}")
    frames = {link: FramePage.from_link(link).markup for link in links}
    frames |= {
        f"{size} characters": render_text_area("text", "x" * size, "Text") for size in (90_000, 80_000)
    }
    assert app.open().page.evaluate(FIND_MISMATCHES_SCRIPT, frames) == []


@pytest.mark.parametrize(
    "link",
    [
        "markov_chain?episodes=10&step=5",
        "returns?episodes=10&step=5",
        "bellman?view=iteration&gamma=0.9&step=3",
        "optimality?model=gridworld_5x5&gamma=0.9",
        "monte_carlo?episodes=10&step=20",
        "mc_vs_td?episodes=10&step=20",
        "batch?step=3",
    ],
)
def test_repeatedly_patched_page_equals_a_reloaded_one(app, link):
    app.open(link)
    slider = app.page.locator("input[type=range]:not([data-setting=step]):visible").first
    for key in ["ArrowLeft"] * 3 + ["PageDown"] * 2 + ["ArrowLeft"] * 4:
        slider.press(key)
        app.wait_until_idle()
    patched = app.page.locator(MAIN_SELECTOR).evaluate(SERIALIZE_DOM_SCRIPT)
    assert patched == app.reload().page.locator(MAIN_SELECTOR).evaluate(SERIALIZE_DOM_SCRIPT)


def test_prefetched_frames_arrive_in_batches_with_deduplicated_lines(app):
    base = {"episodes": "10", "step": "20"}
    overrides = [{"gamma": str(tick / 100)} for tick in range(101)]
    request = {"lesson": "mc_vs_td", "query": base, "prefetch": overrides}
    response = app.page.request.post(f"{app.base_url}lab/frames", data=request)
    batches = [json.loads(line) for line in response.text().splitlines()]
    lines = [line for batch in batches for line in batch["lines"]]
    markups = [
        "\n".join(lines[index] for index in frame["lines"]) for batch in batches for frame in batch["frames"]
    ]
    assert len(lines) == len(set(lines))
    assert markups
    assert markups == [
        FramePage("mc_vs_td", base | override).markup for override in overrides[: len(markups)]
    ]

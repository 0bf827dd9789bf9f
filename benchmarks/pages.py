"""Every page's latency and repaint rate in Chromium, against the Streamlit baseline."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page

from benchmarks.input_drivers import DEVTOOLS_FLAG, InputDriver, KeyboardDriver, MouseDriver, TouchDriver
from benchmarks.measurement import Result
from benchmarks.servers import BASELINE_NAME, create_app_server, create_baseline_server
from tests.support.chromium import DESKTOP_VIEWPORT, launch_chromium
from tests.support.frames import pack_model
from tests.support.models import build_gridworld, build_taxi_model, build_three_state_model

REFERENCE_SLIDER_URL = Path(__file__).with_name("reference-slider.html").as_uri()
LATENCY_SAMPLE_COUNT = 11
MOVES_PER_DRAG = 50
DRAG_COUNT = 5
REPAINT_UNIT = "% of moves repainted"
# Each lesson on a view that has a timeline, if it has one.
LESSON_LINKS = {
    "markov_chain": "markov_chain?episodes=10&step=5",
    "returns": "returns?episodes=10&step=5",
    "bellman": "bellman?view=iteration&gamma=0.9&step=3",
    "mdp": "mdp?episodes=10&step=5",
    "optimality": "optimality?view=value_iteration&by=backup&step=1",
    "monte_carlo": "monte_carlo?episodes=10&step=20",
    "temporal_difference": "temporal_difference?episodes=10&step=20",
    "mc_vs_td": "mc_vs_td?episodes=10&step=20",
    "certainty_equivalence": "certainty_equivalence?episodes=10&step=20",
    "batch": "batch?step=3",
    "bias_variance": "bias_variance",
    "your_model": "your_model",
}
THOUSAND_EPISODES_LINK = "mc_vs_td?episodes=1000&step=9000"
DRAG_VARIANTS = {
    "Drag by touch": (TouchDriver, 0),
    "Drag by keyboard": (KeyboardDriver, 0),
    "Drag over a 40 ms round trip": (MouseDriver, 40),
}


def run_benchmarks(checkout: Path | None = None, case_pattern: str = "") -> Iterator[Result]:
    """The first graph, then each case whose name matches the regular expression `case_pattern`."""
    is_selected = re.compile(case_pattern).search
    with launch_chromium(DEVTOOLS_FLAG) as browser:
        with create_baseline_server() as server:
            baseline_first_graph_ms = _measure_first_graph(browser, server.url)
            with _open_page(browser, server.url) as page:
                baseline_step_ms = _measure_click_latency(page, "Step forward")
        with create_app_server(checkout) as server:
            first_graph_ms = _measure_first_graph(browser, f"{server.url}mc_vs_td")
            yield Result("First graph", first_graph_ms, "ms", BASELINE_NAME, baseline_first_graph_ms)
            for name, link in (LESSON_LINKS | _build_large_input_links()).items():
                if is_selected(name):
                    yield from _measure_lesson(browser, name, server.url + link, baseline_step_ms)
            for name, variant in DRAG_VARIANTS.items():
                if is_selected(name):
                    yield from _measure_drags(browser, name, server.url + THOUSAND_EPISODES_LINK, *variant)
            if is_selected("bias_variance"):
                with _open_page(browser, f"{server.url}bias_variance") as page:
                    move_slider = partial(page.get_by_role("slider", name="γ").press, "ArrowLeft")
                    latency_ms = _measure_latency(page, "measureIdleLatency", move_slider)
                task = "bias_variance: final frame of 1,000 runs after a move"
                yield Result(task, latency_ms, "ms", BASELINE_NAME, baseline_step_ms)


def _build_large_input_links() -> dict[str, str]:
    links = {
        f"{lesson}, 1,000 episodes": f"{lesson}?episodes=1000&step=3000"
        for lesson in ("markov_chain", "returns", "mdp", "monte_carlo", "temporal_difference")
    }
    links["certainty_equivalence, 1,000 episodes"] = "certainty_equivalence?episodes=1000&step=9000"
    links["mc_vs_td, 1,000 episodes"] = THOUSAND_EPISODES_LINK
    links["mc_vs_td, 10,000 episodes"] = "mc_vs_td?episodes=10000&step=90000"
    for model in (build_three_state_model(), build_taxi_model(), build_gridworld(100, 100)):
        fragment = urlencode({"model": pack_model(model)})
        links[f"mc_vs_td, {model.title}"] = f"mc_vs_td?episodes=20&cut=200&step=20#{fragment}"
        links[f"optimality, {model.title}"] = f"{LESSON_LINKS['optimality']}&gamma=0.9#{fragment}"
    return links


def _measure_lesson(browser: Browser, name: str, url: str, baseline_step_ms: float) -> Iterator[Result]:
    with _open_page(browser, url) as page:
        if page.get_by_role("button", name="Step forward").count():
            latency_ms = _measure_click_latency(page, "Step forward")
            yield Result(f"{name}: step", latency_ms, "ms", BASELINE_NAME, baseline_step_ms)
            yield Result(f"{name}: playback", _measure_playback(page), "% of the frame rate")
        if page.get_by_role("button", name="Sample episode").count():
            latency_ms = _measure_click_latency(page, "Sample episode")
            yield Result(f"{name}: Sample episode", latency_ms, "ms", BASELINE_NAME, baseline_step_ms)
        has_slider = page.evaluate("Boolean(pageProbe.findSlider())")
    if has_slider:
        yield from _measure_drags(browser, f"{name}: drag", url)


def _measure_drags(
    browser: Browser, task: str, url: str, driver_type: type[InputDriver] = MouseDriver, latency_ms: int = 0
) -> Iterator[Result]:
    """Each drag is on a new page with a cold frame cache, and is followed by one on the reference slider."""
    measurements, reference_percentages, has_touch = [], [], driver_type is TouchDriver
    for _ in range(DRAG_COUNT):
        with _open_page(browser, url, has_touch, idle_ms=1500) as page:
            if latency_ms:
                _emulate_network_latency(page, latency_ms)
            measurements.append(_measure_drag(page, driver_type))
        with _open_page(browser, REFERENCE_SLIDER_URL, has_touch, idle_ms=300) as page:
            reference_percentages.append(_measure_drag(page, driver_type)[0])
    percentages, kilobytes = zip(*measurements, strict=True)
    reference = median(reference_percentages)
    yield Result(
        task, median(percentages), REPAINT_UNIT, "the reference slider", reference, is_higher_better=True
    )
    yield Result(f"{task}, the worst of {DRAG_COUNT}", min(percentages), REPAINT_UNIT)
    yield Result(f"{task}, traffic", median(kilobytes), "kB")


def _emulate_network_latency(page: Page, latency_ms: int) -> None:
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    conditions = {"offline": False, "latency": latency_ms, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", conditions)


@contextmanager
def _open_page(browser: Browser, url: str, has_touch: bool = False, idle_ms: int = 2500) -> Iterator[Page]:
    """A page in a new profile, `idle_ms` after its first content was painted."""
    with browser.new_context(viewport=DESKTOP_VIEWPORT, has_touch=has_touch) as context:
        page = context.new_page()
        page.add_init_script(path=Path(__file__).with_name("page-probe.js"))
        page.goto(url)
        page.evaluate("pageProbe.firstPaint")
        page.wait_for_timeout(idle_ms)
        yield page


def _measure_first_graph(browser: Browser, url: str) -> float:
    """Milliseconds from navigation, with an empty browser cache. The first load only warms the server."""
    times_ms = []
    for idle_ms in (8000, 0, 0, 0):
        with _open_page(browser, url, idle_ms=idle_ms) as page:
            if not page.evaluate("pageProbe.firstPaintHasGraph"):
                raise RuntimeError(f"The first paint of {url} has no graph.")
            times_ms.append(page.evaluate("pageProbe.firstPaint"))
    return median(times_ms[1:])


def _measure_click_latency(page: Page, button_name: str) -> float:
    return _measure_latency(page, "measureClickLatency", page.get_by_role("button", name=button_name).click)


def _measure_latency(page: Page, probe_method: str, send_input: Callable[[], None]) -> float:
    latencies_ms = []
    for _ in range(LATENCY_SAMPLE_COUNT):
        page.evaluate(f"pageProbe.{probe_method}()")
        send_input()
        latencies_ms.append(page.evaluate("pageProbe.latency"))
        page.wait_for_timeout(200)
    return median(latencies_ms)


def _measure_playback(page: Page) -> float:
    """The frame rate during playback as a percentage of the idle rate, or 0 if any frame was blank."""
    frame_rates = []
    for is_playing in (False, True):
        page.evaluate("pageProbe.startCounting()")
        if is_playing:
            page.get_by_role("button", name="Play", exact=True).click()
        page.wait_for_timeout(2500)
        counters = page.evaluate("pageProbe.stopCounting()")
        frame_rates.append(0 if counters["blankCount"] else counters["frameRate"])
    page.keyboard.press("PageUp")  # stops playback
    idle_rate, playback_rate = frame_rates
    return min(100 * playback_rate / idle_rate, 100)


def _measure_drag(page: Page, driver_type: type[InputDriver]) -> tuple[float, float]:
    """Drag the first slider leftward, and return (percentage of moves repainted, kilobytes fetched)."""
    # A locator would install Playwright's own touch listeners.
    box = page.evaluate("pageProbe.findSlider().getBoundingClientRect().toJSON()")
    start_x, *xs = (box["x"] + box["width"] * (0.87 - 0.014 * index) for index in range(MOVES_PER_DRAG + 1))
    with closing(driver_type(page, box["y"] + box["height"] / 2)) as driver:
        page.evaluate("pageProbe.startCounting()")
        driver.press(start_x)
        start_time = time.perf_counter()
        for move_number, x in enumerate(xs, 1):
            time.sleep(max(start_time + move_number / driver.events_per_second - time.perf_counter(), 0))
            driver.move(x)
        driver.release(xs[-1])
        page.wait_for_timeout(500)
    counters = page.evaluate("pageProbe.stopCounting()")
    percentage = 0 if counters["blankCount"] else 100 * min(counters["repaintCount"] / MOVES_PER_DRAG, 1)
    return percentage, counters["byteCount"] / 1000

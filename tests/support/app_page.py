"""A page object for the app in a browser."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Browser, Locator, Page, Request

from tests.support.chromium import DESKTOP_VIEWPORT
from tests.support.dom import CARD_SELECTOR, EQUATION_SELECTOR, parse_number

DEFAULT_TIMEOUT_MS = 30_000
NAVIGATION_TIMEOUT_MS = 180_000  # a lesson's first frame may wait for numba to compile its kernels
FRAMES_URL_PATTERN = "**/lab/frames"
ROOT_SELECTOR = "body > :has(> [aria-busy])"
MAIN_SELECTOR = "[aria-busy] main"
MESSAGES_SELECTOR = f"{ROOT_SELECTOR} > :has(> [role=status])"
TOUR_CAPTION_SELECTOR = "[aria-label=Tour] [aria-live]"


class AppPage:
    """A tab in a new browser profile. Each action waits until the frame is final, and returns the page."""

    def __init__(self, browser: Browser, base_url: str, **context_options: Any) -> None:
        self.base_url = base_url
        self.errors: list[str] = []  # uncaught exceptions, and requests to other hosts
        self._attach_page(browser.new_context(**{"viewport": DESKTOP_VIEWPORT} | context_options).new_page())

    def open(self, link: str = "") -> Self:
        self.page.goto(link if "://" in link else self.base_url + link)
        return self.wait_until_idle(NAVIGATION_TIMEOUT_MS)

    def navigate(self, link: str) -> Self:
        """Client-side navigation: as a click on `link`, without reloading the app."""
        self.page.locator("nav > a").first.evaluate(
            """(anchor, link) => {
              const originalHref = anchor.getAttribute("href");
              anchor.href = link || "./";
              anchor.click();
              anchor.href = originalHref;
            }""",
            link,
        )
        return self.wait_until_idle(NAVIGATION_TIMEOUT_MS)

    def reload(self) -> Self:
        self.get_url()
        self.page.reload()
        return self.wait_until_idle()

    def open_tab(self, link: str = "") -> Self:
        """Another tab of the same browser profile."""
        tab = copy(self)
        tab._attach_page(self.page.context.new_page())
        return tab.open(link)

    def wait_until_idle(self, timeout_ms: float | None = None) -> Self:
        """Wait until the requested frame is displayed and final."""
        self.page.wait_for_function(
            "document.querySelector('[aria-busy]:has(main)')?.ariaBusy === 'false'", timeout=timeout_ms
        )
        return self

    def wait_for_text(self, text: str) -> Self:
        self.page.get_by_text(text).wait_for()
        return self

    @contextmanager
    def block_requests(self) -> Iterator[Self]:
        """Delay every `fetch` until the block ends, as a slow network would."""
        self.page.evaluate(
            """() => {
              const [fetch, unblocked] = [window.fetch, Promise.withResolvers()];
              window.unblockRequests = unblocked.resolve;
              window.fetch = (...request) => unblocked.promise.then(() => fetch(...request));
            }"""
        )
        yield self
        if not self.page.is_closed():
            self.page.evaluate("unblockRequests()")

    def get_button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def get_link(self, name: str) -> Locator:
        return self.page.get_by_role("link", name=name)

    def get_slider(self, name: str) -> Locator:
        return self.page.get_by_role("slider", name=name)

    def get_field(self, label: str) -> Locator:
        return self.page.get_by_label(label, exact=True)

    def get_panel(self, panel: str) -> Locator:
        return self.page.locator(f'[data-panel="{panel}"]')

    def get_node(self, name: str, panel: str = "") -> Locator:
        """A state or action node of a graph. Its accessible name is `name`, then its numbers."""
        graph = (self.get_panel(panel) if panel else self.page.locator("[data-panel]")).locator("svg")
        return graph.get_by_role("button", name=re.compile(f"^{re.escape(name)}( [^→]|$)"))

    def get_node_shape(self, name: str, panel: str = "") -> Locator:
        """The node's outline, without its labels or an action's edge."""
        return self.get_node(name, panel).locator("g:has(> title) > :is(circle, rect)").last

    def click(self, button_name: str) -> Self:
        self.get_button(button_name).click()
        return self.wait_until_idle()

    def click_link(self, name: str) -> Self:
        self.get_link(name).click()
        return self.wait_until_idle()

    def click_node(self, name: str, panel: str = "") -> Self:
        self.get_node_shape(name, panel).click(force=True)  # forced, because the node's labels cover it
        return self.wait_until_idle()

    def press(self, key: str, count: int = 1) -> Self:
        for _ in range(count):
            self.page.keyboard.press(key)
        return self.wait_until_idle()

    def fill(self, label: str, text: str) -> Self:
        self.get_field(label).fill(text)
        return self.wait_until_idle()

    def select_option(self, label: str, option: str) -> Self:
        """`option` is an option's value or its text."""
        self.get_field(label).select_option(option)
        return self.wait_until_idle()

    def upload(self, label: str, file_name: str, content: str | bytes) -> Self:
        buffer = content.encode() if isinstance(content, str) else content
        with self.page.expect_response(
            lambda response: '"file.' in (response.request.post_data or ""), timeout=DEFAULT_TIMEOUT_MS
        ):
            self.get_field(label).set_input_files({"name": file_name, "mimeType": "", "buffer": buffer})
        return self.wait_until_idle()

    def download(self, button_name: str) -> bytes:
        with self.page.expect_download() as download:
            self.get_button(button_name).click()
        return download.value.path().read_bytes()

    def drag_slider(self, name: str, *fractions: float, release: bool = True) -> Self:
        """Press the mouse at the first fraction of the slider's track, and move it through the rest."""
        box = self.get_slider(name).bounding_box()
        for index, fraction in enumerate(fractions):
            x, y = box["x"] + 1 + fraction * (box["width"] - 2), box["y"] + box["height"] / 2
            self.page.mouse.move(x, y, steps=8)
            if index == 0:
                self.page.mouse.down()
        if release:
            self.page.mouse.up()
        return self.wait_until_idle()

    def get_state_values(self, panel: str) -> dict[str, float]:
        """{state: its displayed value}"""
        elements = self.get_panel(panel).locator("[data-state]")
        texts = elements.evaluate_all("nodes => nodes.map(node => [node.dataset.state, node.textContent])")
        return {state: parse_number(text) for state, text in texts}

    def get_url(self) -> str:
        """The address bar after the player's debounced update. The delay runs on the page's event loop."""
        return self.page.evaluate("new Promise((resolve) => setTimeout(() => resolve(location.href), 200))")

    def get_query(self) -> dict[str, str]:
        url = urlsplit(self.get_url())
        return dict(parse_qsl(url.query) + parse_qsl(url.fragment))

    def get_text(self, selector: str = MAIN_SELECTOR) -> str:
        return self.page.locator(selector).inner_text()

    def get_equation_text(self) -> str:
        """Every equation of the frame, one on each line."""
        return "\n".join(self.page.locator(EQUATION_SELECTOR).all_inner_texts())

    def get_message(self, role: str = "") -> str:
        """The player's messages, which are outside the frame. `role` selects "status" or "alert" alone."""
        return self.get_text(f"{MESSAGES_SELECTOR} > [role={role}]" if role else MESSAGES_SELECTOR)

    def list_overflowing_elements(self) -> list[str]:
        """The first characters of each box whose content overflows. An equation may overflow vertically."""
        return self.page.locator(f"{ROOT_SELECTOR}, {CARD_SELECTOR}, {EQUATION_SELECTOR}").evaluate_all(
            """(elements, equationSelector) => elements
              .filter((element) => element.scrollWidth > element.clientWidth + 2
                || (!element.matches(equationSelector) && element.scrollHeight > element.clientHeight + 2))
              .map((element) => element.textContent.trim().slice(0, 60))""",
            EQUATION_SELECTOR,
        )

    def _attach_page(self, page: Page) -> None:
        self.page = page
        page.set_default_timeout(DEFAULT_TIMEOUT_MS)
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.on("request", self._record_external_request)

    def _record_external_request(self, request: Request) -> None:
        url = urlsplit(request.url)
        if url.scheme.startswith(("http", "ws")) and url.hostname not in ("localhost", "127.0.0.1"):
            self.errors.append(f"The page requested {request.url}, which is on another host.")

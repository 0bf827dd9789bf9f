"""Mouse, touch and keyboard input at a fixed rate, sent directly over the DevTools protocol.

Playwright's input methods block until the page has handled each event, which caps any page at about 30
events a second. Its driver also costs a quarter of a display frame for each event.
"""

import json
import time
from abc import ABC, abstractmethod

from playwright.sync_api import Page
from websockets.sync.client import connect

from tests.support.server import find_free_port

DEVTOOLS_PORT = find_free_port()
DEVTOOLS_FLAG = f"--remote-debugging-port={DEVTOOLS_PORT}"
HOVER_SECONDS = 0.25  # between the pointer's arrival on a slider and the press
KEY_REPEAT_DELAY_SECONDS = 0.25


class InputDriver(ABC):
    """Drags a slider at the vertical coordinate `y` to the left."""

    events_per_second = 60

    def __init__(self, page: Page, y: float) -> None:
        self.page, self.y = page, y
        target_id = page.context.new_cdp_session(page).send("Target.getTargetInfo")["targetInfo"]["targetId"]
        url = f"ws://127.0.0.1:{DEVTOOLS_PORT}/devtools/page/{target_id}"
        self._socket = connect(url, proxy=None, max_queue=None)

    @abstractmethod
    def press(self, x: float) -> None: ...

    @abstractmethod
    def move(self, x: float) -> None: ...

    @abstractmethod
    def release(self, x: float) -> None: ...

    def close(self) -> None:
        self._socket.close()

    def _send_command(self, method: str, **parameters: object) -> None:
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))


class MouseDriver(InputDriver):
    def press(self, x: float) -> None:
        self._dispatch_event("mouseMoved", x, button="none")
        time.sleep(HOVER_SECONDS)
        self._dispatch_event("mousePressed", x)

    def move(self, x: float) -> None:
        self._dispatch_event("mouseMoved", x)

    def release(self, x: float) -> None:
        self._dispatch_event("mouseReleased", x)

    def _dispatch_event(self, event_type: str, x: float, button: str = "left") -> None:
        self._send_command(
            "Input.dispatchMouseEvent", type=event_type, x=x, y=self.y, button=button, clickCount=1
        )


class TouchDriver(InputDriver):
    def press(self, x: float) -> None:
        self._dispatch_event("touchStart", x)

    def move(self, x: float) -> None:
        self._dispatch_event("touchMove", x)

    def release(self, x: float) -> None:
        self._dispatch_event("touchEnd")

    def _dispatch_event(self, event_type: str, *xs: float) -> None:
        touch_points = [{"x": x, "y": self.y} for x in xs]
        self._send_command("Input.dispatchTouchEvent", type=event_type, touchPoints=touch_points)


class KeyboardDriver(InputDriver):
    """A repeating arrow key, at the shortest delay and the highest repeat rate that Windows offers."""

    events_per_second = 30

    def press(self, x: float) -> None:
        self.page.evaluate("pageProbe.findSlider().focus()")
        self._dispatch_event("rawKeyDown", is_repeat=False)
        time.sleep(KEY_REPEAT_DELAY_SECONDS)
        self.page.evaluate("pageProbe.counters.repaintCount = 0")

    def move(self, x: float) -> None:
        self._dispatch_event("rawKeyDown", is_repeat=True)

    def release(self, x: float) -> None:
        self._dispatch_event("keyUp", is_repeat=False)

    def _dispatch_event(self, event_type: str, is_repeat: bool) -> None:
        self._send_command(
            "Input.dispatchKeyEvent",
            type=event_type,
            key="ArrowLeft",
            windowsVirtualKeyCode=37,
            autoRepeat=is_repeat,
        )

"""Compares an exported image with a screenshot of the same region."""

import io
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageChops
from scipy import ndimage

from tests.support.app_page import MESSAGES_SELECTOR
from tests.support.dom import CARD_SELECTOR

REGION_SELECTOR = f"main :is({CARD_SELECTOR}, [data-episode-strip]):not({CARD_SELECTOR} *, :has(textarea))"
MARGIN_PIXELS = 8  # around the regions
COLOR_TOLERANCE = 6  # of 255
WINDOW_SIZE = 12  # in pixels
MAX_DIFFERENT_PIXELS = 9  # in any window; a missing hairline has WINDOW_SIZE

# An export omits interaction hints such as "click a state", and redraws sliders and checkboxes.
HIDE_HINTS_SCRIPT = """() => {
  const ranges = [...document.querySelectorAll("[data-requires]")].map((element) =>
    new StaticRange({ startContainer: element, startOffset: 0, endContainer: element, endOffset: 1 }));
  CSS.highlights.set("interaction-hint", new Highlight(...ranges));
  // An ellipsis that replaces only the end of a hint belongs to the hint.
  for (const element of document.querySelectorAll("[data-requires]")) {
    const margin = element.parentElement.getBoundingClientRect().right - element.getBoundingClientRect().left;
    element.toggleAttribute("data-owns-ellipsis", margin > parseFloat(getComputedStyle(element).fontSize));
  }
}"""
SCREENSHOT_STYLE = (
    f"::highlight(interaction-hint) {{ color: transparent }} {MESSAGES_SELECTOR} {{ display: none }}"
    " :has(> [data-owns-ellipsis]) { text-overflow: clip !important }"
    " [data-action=exploreFigure] { visibility: hidden }"  # images omit the Explore buttons
)
NATIVE_WIDGET_SELECTOR = f"main {CARD_SELECTOR} input:not([type=text])"


def download_image(app, kind):
    with app.page.expect_download() as download:
        app.page.locator(f'[data-action="exportImage"][data-kind="{kind}"]').dispatch_event("click")
    return download.value.path().read_bytes()


def decode_png(content):
    return Image.open(io.BytesIO(content)).convert("RGB")


def rasterize_svg(blank_page, svg):
    """Render `svg` as an <img>, which has no access to the app's styles or fonts."""
    root = ElementTree.fromstring(svg)
    blank_page.set_viewport_size({name: int(root.get(name)) for name in ("width", "height")})
    blank_page.evaluate(
        """async (svg) => {
          const image = Object.assign(new Image(), { style: "position: fixed; inset: 0" });
          image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
          await image.decode();
          document.body.replaceChildren(image);
        }""",
        svg.decode(),
    )
    return decode_png(blank_page.screenshot())


def take_screenshot(page):
    page.evaluate(HIDE_HINTS_SCRIPT)
    return decode_png(page.screenshot(style=SCREENSHOT_STYLE, animations="disabled", scale="css"))


def get_bounds(page, selector):
    """[element, (left, top, right, bottom)]"""
    boxes = page.locator(selector).evaluate_all("nodes => nodes.map(node => node.getBoundingClientRect())")
    return np.array([[box[side] for side in ("left", "top", "right", "bottom")] for box in boxes])


def build_mask(page, size):
    """[y, x]: whether the pixel is compared."""
    mask = np.zeros(size[::-1], bool)
    for selector, is_compared in ((REGION_SELECTOR, True), (NATIVE_WIDGET_SELECTOR, False)):
        for left, top, right, bottom in get_bounds(page, selector).round().clip(0).astype(int):
            mask[top:bottom, left:right] = is_compared
    return mask


def find_different_pixels(expected, actual, mask):
    """[y, x]: a color that the other image has nowhere within a pixel, allowing for antialiasing."""
    red, green, blue = map(np.asarray, ImageChops.difference(expected, actual).split())
    ys, xs = np.nonzero(mask & (np.maximum(np.maximum(red, green), blue) > COLOR_TOLERANCE))
    ys, xs = ys.clip(1, mask.shape[0] - 2), xs.clip(1, mask.shape[1] - 2)  # so that each has 8 neighbors
    expected, actual = np.asarray(expected), np.asarray(actual)
    is_different = np.zeros_like(mask)
    for pixels, other_pixels in ((expected, actual), (actual, expected)):
        neighbors = np.array(
            [other_pixels[ys + dy - 1, xs + dx - 1] for dy, dx in np.ndindex(3, 3)], np.int16
        )
        low, high = neighbors.min(axis=0), neighbors.max(axis=0)
        excess = np.maximum(low - pixels[ys, xs], pixels[ys, xs] - high)
        is_different[ys, xs] |= (excess > COLOR_TOLERANCE + high - low).any(axis=1)
    return is_different


def find_mismatch(page, image, tmp_path_factory):
    """None if `image` matches a screenshot of `page`; otherwise the location of the largest difference."""
    expected = take_screenshot(page)
    origin = np.floor(get_bounds(page, REGION_SELECTOR)[:, :2].min(axis=0)).astype(int) - MARGIN_PIXELS
    actual = Image.new("RGB", expected.size, "magenta")
    actual.paste(image, tuple(origin.tolist()))
    is_different = find_different_pixels(expected, actual, build_mask(page, expected.size))
    if not is_different.any():
        return None
    counts = (ndimage.uniform_filter(is_different.astype(np.float32), WINDOW_SIZE) * WINDOW_SIZE**2).round()
    if counts.max() <= MAX_DIFFERENT_PIXELS:
        return None
    output_directory = tmp_path_factory.mktemp("mismatch")
    expected.save(output_directory / "expected.png")
    actual.save(output_directory / "actual.png")
    y, x = np.unravel_index(counts.argmax(), counts.shape)
    return f"{counts.max():.0f} pixels differ near ({x}, {y}); see {output_directory}"

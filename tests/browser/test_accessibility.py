"""Every page fits the viewport, and passes axe's accessibility rules."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from sim.runtime.catalog import CATALOG
from tests.support.app_page import ROOT_SELECTOR
from tests.support.chromium import PHONE_VIEWPORT
from tests.support.dom import CARD_SELECTOR


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1366, 768), (1920, 1080)])
def test_every_page_fits_the_viewport(create_app, width, height):
    app = create_app(viewport={"width": width, "height": height}).open()
    for path in CATALOG:
        assert app.navigate(path).list_overflowing_elements() == [], path
        assert app.press("p").list_overflowing_elements() == [], f"{path}, in presentation mode"
        app.press("p")


def test_every_page_has_one_column_on_a_phone(create_app):
    phone = create_app(viewport=PHONE_VIEWPORT, is_mobile=True).open()
    for path in CATALOG:
        cards = phone.navigate(path).page.locator(CARD_SELECTOR)
        assert min(cards.evaluate_all("cards => cards.map(card => card.offsetWidth)")) > 350, path
        scroll_width = phone.page.locator(ROOT_SELECTOR).evaluate("root => root.scrollWidth")
        assert scroll_width == PHONE_VIEWPORT["width"], path


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_every_page_passes_the_accessibility_check(create_app, color_scheme):
    app = create_app(color_scheme=color_scheme).open()
    for path in CATALOG:
        violations = Axe().run(app.navigate(path).page, context=ROOT_SELECTOR).response["violations"]
        assert [(rule["id"], rule["nodes"][0]["html"][:150]) for rule in violations] == [], path

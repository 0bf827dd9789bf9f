"""The lesson that docs/architecture.md adds, installed by the steps that it gives."""

import re
import sys
from pathlib import Path

import pytest

import sim.lessons
from sim.runtime import catalog
from tests.support.frame_page import FramePage

ARCHITECTURE = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")


@pytest.fixture
def horizon_lesson(tmp_path, monkeypatch):
    section = ARCHITECTURE.partition("## Adding a lesson")[2]
    (tmp_path / "horizon").mkdir()
    code = re.search(r"^```python\n(.*?)^```", section, re.DOTALL | re.MULTILINE)[1]
    (tmp_path / "horizon" / "lesson.py").write_text(code, encoding="utf-8")
    entry = eval(re.search(r'`"horizon": (.*?)`', section)[1], vars(catalog))
    monkeypatch.setitem(catalog.CATALOG, "horizon", entry)
    monkeypatch.setattr(sim.lessons, "__path__", [*sim.lessons.__path__, str(tmp_path)])
    yield
    catalog.load_lesson.cache_clear()
    for name in ("sim.lessons.horizon", "sim.lessons.horizon.lesson"):
        sys.modules.pop(name, None)


def test_each_step_adds_one_discounted_reward(horizon_lesson):
    page = FramePage("horizon", step=1)
    assert page.messages == []
    assert page.get_state_values("values")["C1"] == -2
    page = page.click("Step forward").set_control("Discount γ", 0.5)
    # C1 pays −2, then leads to C2 (−2) or FB (−1) with equal probability.
    assert page.get_state_values("values")["C1"] == -2 + 0.5 * (0.5 * -2 + 0.5 * -1)
    assert page.reload().markup == page.markup


def test_it_has_a_model_menu_explore_and_export(horizon_lesson, monkeypatch):
    monkeypatch.setattr("sim.export.slider_grid.TIERS", ())
    page = FramePage("horizon").set_control("Model", "student_mdp")
    assert (page.messages, page.step, page.query["model"]) == ([], 20, "student_mdp")
    assert len(page.find_by_role("button", "Explore")) == 1
    assert "You can change the steps and γ" in page.download("export.html")

"""Properties of every page, for any link."""

import csv
import gc
import re
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim import Model
from sim.common.cache import clear_cache
from sim.formats import built_in_models
from sim.lessons.shared.model_parameters import parse_link_model
from sim.rendering.markup import join_markup
from sim.runtime.catalog import CATALOG
from sim.runtime.frames import FrameRenderer
from sim.runtime.page import DRAGGED_KEYS
from sim.runtime.scene import Scene
from tests.support.frame_checks import list_tab_queries, open_valid_page
from tests.support.frame_page import FramePage
from tests.support.frames import LESSON_PATHS, list_link_keys, list_presets, pack_model
from tests.support.models import build_random_model
from tests.support.views import list_views

NAMES = ["<b>x</b>", '"><i>y', "$a_b$ 상태"]
MODEL_WITH_MARKUP = pack_model(
    Model.from_rows(
        [
            (state, action, next_state, 0.5, 1)
            for state in NAMES[:2]
            for action in NAMES[:2]
            for next_state in NAMES[1:]
        ],
        title=NAMES[0],
    )
)
EDGE_VALUES = st.sampled_from(
    ["", "0", "1", "2", "-1", "0.5", "1e999", "nan", "9" * 50, "C1", "Sleep", "~", "~AA", "{}", "[1]", "end"]
)


@pytest.mark.parametrize("model", built_in_models())
@pytest.mark.parametrize("path", LESSON_PATHS)
def test_every_model_at_both_ends_of_the_sliders(path, model):
    for query in list_tab_queries(path):
        for gamma, alpha, step in [("0", "1", "end"), ("1", "0", "1"), ("1", "1", "end")]:
            page = open_valid_page(
                path, {**query, "model": model, "gamma": gamma, "alpha": alpha, "step": step}
            )
            assert page.diagnostics == ()


@pytest.mark.parametrize("path", CATALOG)
def test_the_address_reproduces_the_frame(path):
    for query in [*list_tab_queries(path), *list_presets(path).values()]:
        page = open_valid_page(path, query)
        assert page.messages == []
        clear_cache()
        reloaded = open_valid_page(path, page.query)
        assert reloaded.query == page.query
        if not page.frame.next_time_slice:  # the work of one time slice depends on the clock
            assert reloaded.finish_time_slices().markup == page.markup


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_rendering_a_frame_changes_no_other_frame(path):
    for view in list_views(path):
        page = FramePage(path, view).finish_time_slices()
        renderer, steps = FrameRenderer(path), sorted({0, 1, page.frame.last_step // 2, page.frame.last_step})
        queries = [page.query | {"step": str(step)} for step in steps]
        forward = [renderer.render_frame(query) for query in queries]
        assert [renderer.render_frame(query) for query in reversed(queries)] == forward[::-1]


@pytest.mark.parametrize("path", CATALOG)
def test_no_menu_depends_on_a_dragged_parameter(path):
    """The frames of a drag share one cached heading."""
    for query in [*list_views(path), *list_presets(path).values()]:
        scenes = [Scene(path, query | dict.fromkeys(DRAGGED_KEYS, value)) for value in ("0", "0.5", "1")]
        assert len({join_markup(scene.lesson.render_menus(scene.parameters)) for scene in scenes}) == 1


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_every_click_leads_to_a_working_page(path):
    for query in list_tab_queries(path):
        page = FramePage(path, query)
        for control in page.select("[data-set]:not(select):not(textarea):not(input)")[:60]:
            assert open_valid_page(path, page.query | control.query_changes).diagnostics == ()


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_names_stay_text(path):
    pages = [open_valid_page(path, query | {"model": MODEL_WITH_MARKUP}) for query in list_tab_queries(path)]
    assert any(NAMES[0] in page.text for page in pages)
    assert not any("<b>x" in page.markup or "<i>y" in page.markup for page in pages)


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_a_truncated_link_is_reported(path):
    page = open_valid_page(path, {"model": MODEL_WITH_MARKUP[:-20]})
    assert (page.diagnostic_codes, page.alerts) == (["damaged_link"], [])


@pytest.mark.parametrize("path", CATALOG)
@settings(max_examples=60)
@given(data=st.data())
def test_any_link_gives_a_page(path, data):
    keys = st.sampled_from([*list_link_keys(path), "step", "beat", "v", "time_slice", "pi.0", "p.1", "x.y"])
    changes = data.draw(st.dictionaries(keys, EDGE_VALUES | st.text(max_size=8), max_size=4))
    page = FramePage(path, data.draw(st.sampled_from(list_tab_queries(path))) | changes)
    assert "<main" in page.markup
    assert all(re.fullmatch(r"[a-z0-9_]+", code) for code in page.diagnostic_codes)


@pytest.mark.parametrize("path", ["monte_carlo", "mc_vs_td", "batch"])
def test_a_data_set_may_be_named_as_the_model(path):
    assert FramePage(path, model="driving_home").frame == FramePage(path, data="driving_home").frame


@pytest.mark.parametrize("path", LESSON_PATHS)
def test_no_csv_heading_or_label_is_escaped(path):
    """The apostrophe that keeps a user's name from running as a formula is never on the app's own text."""
    for query in [*list_tab_queries(path), *list_presets(path).values()]:
        page = FramePage(path, query | ({"runs": "2"} if path == "bias_variance" else {}))
        rows = list(csv.reader(page.download("export.csv").splitlines()))
        assert rows
        assert [cell for row in rows for cell in row if cell.startswith("'")] == []


@pytest.mark.parametrize("path", [*LESSON_PATHS, "your_model", "practice"])
def test_only_the_cache_keeps_a_model_alive(path):
    """A lesson must not need the garbage collector, which would delay the release of a drag's results."""
    views, model_text = list_views(path), pack_model(build_random_model(6))
    gc.disable()
    try:
        model = weakref.ref(parse_link_model(model_text))
        for view in views:
            FramePage(path, view | {"model": model_text})
        clear_cache()
        if path not in LESSON_PATHS:
            gc.collect()
        assert model() is None
    finally:
        gc.enable()

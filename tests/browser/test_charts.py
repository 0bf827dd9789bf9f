import math

import pytest

from sim.rendering.charts import Chart

GET_POINT_SCRIPT = """(path, fraction) => {
  const { x, y } = path.getPointAtLength(fraction * path.getTotalLength());
  return [x, y];
}"""


@pytest.mark.parametrize("style", ["", "stairs"])
def test_line_with_a_gap_starts_and_ends_at_its_values(browser, style):
    line = Chart((0, 10), (-1, 3)).render_line([1, 2, 4, 7, 9], [0, 3, math.nan, -1, 2], "neutral", style)
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(str(line))
        endpoints = [page.locator("path").evaluate(GET_POINT_SCRIPT, fraction) for fraction in (0, 1)]
    assert endpoints == [pytest.approx([100, 750], abs=0.01), pytest.approx([900, 250], abs=0.01)]

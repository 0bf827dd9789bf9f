from playwright.sync_api import expect


def get_matrix_cell(app, transition):
    return app.page.locator(f'span[role=button][aria-description="{transition}"]')


def test_matrix_cell_highlights_its_edge_and_its_slider_renormalizes_the_row(app):
    cell = get_matrix_cell(app.open("markov_chain"), "FB → FB")
    cell.hover()
    edge = app.get_panel("chain").locator("svg [data-link]:has(title)", has_text="FB → FB")
    expect(edge).to_contain_class("highlighted")

    cell.click()
    app.wait_until_idle().drag_slider("P(FB → FB)", 0.9, 0.4, 0)
    assert (cell.inner_text(), get_matrix_cell(app, "FB → C1").inner_text()) == ("0", "1")

    expected_lengths = app.open(app.get_url()).click("Long run").get_state_values("chain")
    assert round(expected_lengths["FB"] - expected_lengths["C1"], 2) == 1
    assert app.click("Restore").get_state_values("chain")["C1"] == 16.95


def test_clicking_a_state_makes_it_the_start_state(app):
    episode_table = app.open("markov_chain").click_node("Pass").page.get_by_role("table")
    assert episode_table.inner_text().count("Pass Sleep") == 3
    app.click("Sample episode")
    assert episode_table.inner_text().count("Pass Sleep") == 4


def test_absorbing_state_splits_the_limiting_distribution_with_the_terminal_state(app):
    app.open("markov_chain?view=long_run&state=FB&to=FB").drag_slider("P(FB → FB)", 0.9, 1)
    chart_texts = app.page.locator("section:not([data-panel]) svg text").all_text_contents()
    assert [text for text in chart_texts if text in ("0.524", "0.476")] == ["0.524", "0.476"]

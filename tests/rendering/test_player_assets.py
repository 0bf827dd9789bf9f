from sim.rendering.player_assets import PLAYER_DIRECTORY, STYLE_SHEET_ORDER, read_player_styles


def test_every_style_sheet_is_included_once_in_cascade_order():
    styles = read_player_styles()
    sheets = {path.stem: path.read_text(encoding="utf-8") for path in PLAYER_DIRECTORY.rglob("*.css")}
    assert all(styles.count(sheet) == 1 for sheet in sheets.values())
    offsets = [styles.index(sheets[name]) for name in STYLE_SHEET_ORDER]
    assert offsets == sorted(offsets)

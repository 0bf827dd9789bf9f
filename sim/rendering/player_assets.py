"""The player's static files: its JavaScript modules and its style sheets."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from sim.common.paths import ASSETS_DIRECTORY

PLAYER_DIRECTORY = ASSETS_DIRECTORY / "player"

# Cascade order: at equal specificity a later sheet overrides an earlier one.
STYLE_SHEET_ORDER = (
    "base",
    "controls",
    "cards",
    "backups",
    "batch",
    "experiments",
    "export",
    "graph",
    "home",
    "prediction",
    "documents",
    "matrix",
    "mobile",
    "practice",
    "tour",
    "chains",
    "editors",
    "explore",
)


@cache
def list_player_modules() -> Mapping[str, Path]:
    """Return every JavaScript module, keyed by its POSIX path relative to `PLAYER_DIRECTORY`."""
    return {path.relative_to(PLAYER_DIRECTORY).as_posix(): path for path in PLAYER_DIRECTORY.rglob("*.js")}


def read_player_styles() -> str:
    """Concatenate the style sheets: those in `STYLE_SHEET_ORDER` first, then any others by name."""
    paths = {path.stem: path for path in sorted((PLAYER_DIRECTORY / "styles").glob("*.css"))}
    names = dict.fromkeys([*STYLE_SHEET_ORDER, *paths])
    return "\n".join(paths[name].read_text(encoding="utf-8") for name in names)

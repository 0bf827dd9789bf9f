"""The directories of the app's files: beside the package in a checkout, inside it once installed."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
APP_DIRECTORY = (
    _PACKAGE_DIRECTORY / "site" if (_PACKAGE_DIRECTORY / "site").is_dir() else _PACKAGE_DIRECTORY.parent
)
ASSETS_DIRECTORY = APP_DIRECTORY / "assets"

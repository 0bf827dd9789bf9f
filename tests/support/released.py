"""Files that users stored with release 0.1.0."""

import json
from pathlib import Path
from typing import Any

RELEASED_DATA_DIRECTORY = Path(__file__).parents[1] / "released" / "data"


def read_released_text(file_name: str) -> str:
    return (RELEASED_DATA_DIRECTORY / file_name).read_text(encoding="utf-8")


def read_released_json(file_name: str) -> Any:
    return json.loads(read_released_text(file_name))

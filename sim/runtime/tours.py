"""A tour, which is a list of links with captions, and its file format."""

import json
from functools import cache
from typing import Any, NamedTuple

from sim.common.errors import InputError, create_unknown_name_error, quote_value, validate_integer
from sim.common.paths import ASSETS_DIRECTORY
from sim.runtime.links import normalize_link, replace_surrogates

FORMAT = "bellmanlab-tour"
VERSION = 1
MAX_SCENES = 300
BUILT_IN_TOURS = ("silver", "cs234")


class TourScene(NamedTuple):
    """The presenter steps from the link's own step to `until`, or to the last step."""

    link: str  # without a server's name, so that the tour runs on any
    caption: str = ""
    until: int | None = None


class Tour(NamedTuple):
    title: str = "Your tour"
    scenes: tuple[TourScene, ...] = ()


@cache
def load_built_in_tour(name: str) -> Tour:
    if name not in BUILT_IN_TOURS:
        raise create_unknown_name_error("tour", name, BUILT_IN_TOURS)
    return parse_tour((ASSETS_DIRECTORY / "tours" / f"{name}.json").read_text(encoding="utf-8"))


def parse_tour(text: str) -> Tour:
    match _parse_json(text):
        case {"format": kind, "version": int(version)} if kind == FORMAT and version > VERSION:
            raise InputError(
                "newer_tour",
                t"This tour has version {version}, and this Bellman Lab reads {VERSION}. Update it.",
            )
        case {"format": kind, "version": int(), "title": str(title), "scenes": [*scenes]} if kind == FORMAT:
            if (scene_count := len(scenes)) > MAX_SCENES:
                raise InputError(
                    "too_many_scenes", t"The tour has {scene_count:,} scenes; the limit is {MAX_SCENES}."
                )
            parsed_scenes = (_parse_scene(number, scene) for number, scene in enumerate(scenes, 1))
            return Tour(replace_surrogates(title), tuple(parsed_scenes))
    raise InputError(
        "not_a_tour", t'This is not a tour, which has "format": "{FORMAT}", a version, a title and scenes.'
    )


def format_tour(tour: Tour) -> str:
    scenes = [
        {key: value for key, value in scene._asdict().items() if value is not None} for scene in tour.scenes
    ]
    document = {"format": FORMAT, "version": VERSION, "title": tour.title, "scenes": scenes}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, cause = error.lineno, error.msg
        raise InputError("invalid_json", t"The tour is not valid JSON at line {line}: {cause}.") from None
    except RecursionError, ValueError:
        message = "The tour is nested too deeply, or holds a number that is too long."
        raise InputError("invalid_json", message) from None


def _parse_scene(number: int, scene: Any) -> TourScene:
    try:
        match scene:
            case {"link": str(link)} if isinstance(caption := scene.get("caption", ""), str):
                for key in scene.keys() - TourScene._fields:
                    raise create_unknown_name_error("key", key, TourScene._fields)
                if (until := scene.get("until")) is not None:
                    until = validate_integer("until", until, 0, 10**12)
                return TourScene(normalize_link(replace_surrogates(link)), replace_surrogates(caption), until)
        raise InputError(
            "invalid_scene", t'a scene has a "link" and a "caption", both text, not {quote_value(scene)}.'
        )
    except InputError as error:
        reason = error.diagnostic
        raise InputError(reason.code, t"Scene {number} of the tour: {reason}") from None

"""Load and save by built-in name or path. These open files, so never pass them untrusted text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sim.common.errors import InputError, create_unknown_name_error, quote_value
from sim.formats.atomic_write import write_files
from sim.formats.built_in import DATA_SET_NAMES, MODEL_NAMES, load_built_in_episodes, load_built_in_model
from sim.formats.episodes.log.writer import episodes_to_csv
from sim.formats.models.edge_list import model_to_csv
from sim.formats.models.model_json import model_to_json
from sim.formats.parse import parse_episodes, parse_model
from sim.formats.text.decoding import MAX_TEXT_BYTES, decode_text, validate_text_size
from sim.mdp import Model
from sim.mdp.episodes import Episodes

type Source = str | PathLike[str]


def load_model(source: Source) -> Model:
    """Load a built-in model, or the model in a file.

    Parameters
    ----------
    source : str or path-like
        A name from `built_in_models`, or the path of a UTF-8 file in a format that `parse_model` reads.

    Returns
    -------
    Model
        Its title is the file's stem, unless the file gives one.

    Raises
    ------
    InputError
        If `source` is not a built-in model or a readable file, or the file is not a valid model.
    """
    if isinstance(source, str) and source in MODEL_NAMES:
        return load_built_in_model(source)
    if isinstance(source, str) and source in DATA_SET_NAMES and not Path(source).exists():
        raise InputError(
            "data_set_name_as_model",
            t"{source!r} is a set of episodes, not a model. Use load_episodes or evaluate.",
        )
    model = parse_file(source, parse_model, "file or built-in model", MODEL_NAMES)
    return replace(model, title=Path(source).stem) if model.title == Model.title else model


def load_episodes(source: Source, model: Model | None = None, layout: str | None = None) -> Episodes:
    """Load a built-in data set, or the episodes in a file.

    Parameters
    ----------
    source : str or path-like
        A name from `built_in_episodes`, or the path of a UTF-8 file in a format that `parse_episodes` reads.
    model : Model, optional
        Supplies omitted rewards and actions, the terminal states and the order of the states.
    layout : str, optional
        As for `parse_episodes`. Ignored for a built-in data set.

    Returns
    -------
    Episodes
        For a file, its title is the file's stem.

    Raises
    ------
    InputError
        If `source` is not a built-in data set or a readable file, or the episodes are not valid.
    """
    if isinstance(source, str) and source in DATA_SET_NAMES:
        data = load_built_in_episodes(source)
        if model is None:
            return data
        with_model = parse_episodes(episodes_to_csv(data), model)
        return replace(with_model, title=data.title, credit=data.credit, initial=data.initial)
    if isinstance(source, str) and source in MODEL_NAMES and not Path(source).exists():
        raise InputError(
            "model_name_as_data_set",
            t"{source!r} is a model, not a set of episodes. Sample some from it first.",
        )
    data = parse_file(
        source, lambda text: parse_episodes(text, model, layout), "file or built-in data set", DATA_SET_NAMES
    )
    return replace(data, title=Path(source).stem)


def save_model(model: Model, path: Source) -> None:
    """Write a model to a file. A write that fails leaves the existing file unchanged.

    Parameters
    ----------
    model : Model
    path : str or path-like
        The format is an edge list if the suffix is .csv, and otherwise JSON.

    Raises
    ------
    InputError
        If `model` is not a Model, or `path` cannot be written.
    """
    if not isinstance(model, Model):
        value = quote_value(model)
        raise InputError("save_model_arguments", t"save_model takes a Model and then a path, not {value}.")
    text = model_to_csv(model) if _validate_path(path).suffix.lower() == ".csv" else model_to_json(model)
    write_files({Path(path): [text]})


def parse_file[T](
    source: Source, parse: Callable[[str], T], kind: str = "", built_in_names: Sequence[str] = ()
) -> T:
    """Apply `parse` to a file's text.

    A missing file with a bare name is reported as an unknown `kind`, with the closest of `built_in_names`.
    """
    path = _validate_path(source)
    try:
        validate_text_size(path.stat().st_size)
        with path.open("rb") as file:
            content = file.read() if path.is_file() else file.read(MAX_TEXT_BYTES + 1)  # a pipe has no size
    except OSError as error:
        if isinstance(error, FileNotFoundError) and built_in_names and path.stem == source:
            raise create_unknown_name_error(kind, source, built_in_names) from None
        file_name, reason = quote_value(str(source)), error.strerror
        raise InputError("unreadable_file", t"The file {file_name} cannot be read: {reason}.") from None
    return parse(decode_text(content))


def _validate_path(source: object) -> Path:
    if not isinstance(source, str | PathLike) or "\0" in str(source):
        value = quote_value(source)
        raise InputError("invalid_path", t"Expected a name or a path, not {value}.")
    if "\n" in str(source):
        raise InputError("text_as_path", "This is text and not a path. Use parse_model or parse_episodes.")
    return Path(source)

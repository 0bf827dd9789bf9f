"""The files behind the Download buttons."""

from sim.common.errors import InputError
from sim.formats import episodes_to_csv, model_to_csv, model_to_json
from sim.lessons.your_model.file_parsing import ParseFailure
from sim.lessons.your_model.parameters import Parameters
from sim.runtime.lesson import File


def create_csv_file(parameters: Parameters) -> File:
    """A draft with errors is written as it was typed."""
    if parameters.has_draft_errors:
        return File("model.csv", parameters.draft.format_csv())
    return File("model.csv", model_to_csv(parameters.model))


def create_json_file(parameters: Parameters) -> File:
    if parameters.has_draft_errors:
        raise InputError(
            "invalid_draft", "Correct the table first, or download it as CSV, which keeps it as typed."
        )
    return File("model.json", model_to_json(parameters.model))


def create_episodes_file(parameters: Parameters) -> File:
    source = parameters.try_parse_episodes()
    if isinstance(source, ParseFailure):
        raise InputError.from_diagnostic(source.diagnostic)
    return File("episodes.csv", episodes_to_csv(source.episodes))

"""Arguments that several subcommands share."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from typing import TYPE_CHECKING

from sim.cli.output import print_notices
from sim.common.errors import InputError, quote_value

if TYPE_CHECKING:
    from sim.mdp import Model

STDIN = "-"
MAX_LISTED_ACTIONS = 15


def parse_number(text: str) -> float:
    """An argparse type for a number in any notation that files accept: 0.5, 1/2 or 50%."""
    from sim.formats import try_parse_number

    value = try_parse_number(text)
    if value is None:
        raise ArgumentTypeError(f"{quote_value(text)} is not a number")
    return value


def add_model_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a built-in name such as student_mrp, a file, or - for stdin"
    )


def add_gamma_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--gamma", type=parse_number, required=True, metavar="G", help="the discount, from 0 to 1"
    )


def add_policy_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--policy",
        metavar="P",
        help="one action, STATE=ACTION,STATE=ACTION, JSON or a JSON file (default: uniform)",
    )


def add_json_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with every digit")


def read_stdin() -> str:
    from sim.formats.text.decoding import MAX_TEXT_BYTES, decode_text

    try:
        return decode_text(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1))
    except OSError as error:
        cause = error.strerror
        raise InputError("stdin_not_readable", t"Standard input cannot be read: {cause}.") from None


def read_model(source: str) -> Model:
    """Load a built-in model, a file or stdin. Prints its notices to stderr."""
    from sim.formats import load_model, parse_model

    model = parse_model(read_stdin()) if source == STDIN else load_model(source)
    print_notices(model.notices)
    return model


def read_policy(argument: str | None, model: Model) -> dict[str, object] | None:
    """The policy in --policy: one action for every state that has it, or what `read_mapping` accepts."""
    if argument is None:
        return None
    if not model.actions:
        raise InputError(
            "policy_without_actions", "--policy needs a model with actions, and this one has none."
        )
    if argument in model.actions:
        return {row.state: argument for row in model.rows if row.action == argument}
    if (policy := read_mapping(argument)) is None:
        actions, quoted_argument = ", ".join(model.actions[:MAX_LISTED_ACTIONS]), quote_value(argument)
        raise InputError(
            "invalid_policy_option",
            t"--policy takes one of the actions {actions}; pairs such as A=x,B=y; a JSON object; "
            t"or a file that holds one. {quoted_argument} is none of these.",
        )
    return {
        state: {action: convert_numeric_text(probability) for action, probability in entry.items()}
        if isinstance(entry, dict)
        else entry
        for state, entry in policy.items()
    }


def read_mapping(argument: str) -> dict[str, object] | None:
    """The mapping in NAME=VALUE,NAME=VALUE, a JSON object or a JSON file; None for any other `argument`."""
    from sim.formats.files import parse_file
    from sim.formats.models.model_json import parse_json

    parsed = None
    if argument.lstrip().startswith("{"):
        parsed = parse_json(argument)
    elif os.path.exists(argument):
        parsed = parse_file(argument, parse_json)
    elif all("=" in pair for pair in argument.split(",")):
        pairs = (pair.rsplit("=", 1) for pair in argument.split(","))
        parsed = {name.strip(): value.strip() for name, value in pairs}
    return parsed if isinstance(parsed, dict) else None


def convert_numeric_text(argument: object) -> object:
    """Text such as "1/3" as a float. Any other `argument` is unchanged, for the engine to validate."""
    from sim.formats import try_parse_number

    value = try_parse_number(argument) if isinstance(argument, str) else None
    return argument if value is None else value

"""Print the values that a method learns from episodes, and with --steps each update on the way."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from sim.cli import options
from sim.cli.output import escape_control_characters, print_json, print_notices, print_table
from sim.common.errors import InputError, quote_value

if TYPE_CHECKING:
    from sim.mdp.episodes import Episodes

METHOD_HELP = (
    "first_visit_mc, every_visit_mc, td, n_step_td, td_lambda, certainty_equivalence, batch_mc or batch_td"
)


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "episodes", metavar="EPISODES", help="a built-in name such as ab, a file, or - for stdin"
    )
    parser.add_argument("--method", required=True, metavar="M", help=METHOD_HELP)
    options.add_gamma_argument(parser)
    parser.add_argument(
        "--alpha", type=options.parse_number, metavar="A", help="the step size (default: 1/N(s))"
    )
    parser.add_argument(
        "--power", type=options.parse_number, metavar="P", help="make the step size decay as A/N(s)^P"
    )
    parser.add_argument("--n", type=int, metavar="N", help="the steps of n_step_td")
    parser.add_argument("--lam", type=options.parse_number, metavar="L", help="the λ of td_lambda")
    parser.add_argument(
        "--initial",
        default="0",
        metavar="V",
        help="a number, STATE=V,STATE=V, JSON or a JSON file (default: 0)",
    )
    parser.add_argument(
        "--model", metavar="MODEL", help="supplies rewards, terminal states and the order of states"
    )
    parser.add_argument(
        "--layout", metavar="L", help="what each step of a line lists, such as state,action,reward"
    )
    parser.add_argument(
        "--steps", action="store_true", help="also print how each line was read, and every update"
    )
    options.add_json_argument(parser)


def run_command(args: Namespace) -> None:
    episodes = _read_episodes(args)
    initial: Any = options.convert_numeric_text(args.initial)
    if isinstance(initial, str):
        initial = _read_initial_values(initial)

    from sim.prediction import Update, evaluate

    hyperparameters = {
        name: value for name in ("n", "lam", "power") if (value := getattr(args, name)) is not None
    }
    result = evaluate(episodes, args.method, args.gamma, args.alpha, initial, **hyperparameters)
    notices = (*episodes.notices, *result.notices)
    print_notices(notices)
    # Episodes count from 1, as in the log.
    updates = (
        (step, episode + 1, *fields) for step, episode, *fields in (result.updates if args.steps else ())
    )
    if args.json:
        settings = {"method": args.method, "gamma": args.gamma, "alpha": args.alpha, **hyperparameters}
        output: dict[str, object] = {"values": result.values, "visits": result.visits, "notices": notices}
        if args.steps:
            output["updates"] = [dict(zip(Update._fields, update, strict=True)) for update in updates]
        print_json(settings | output)
        return
    if args.steps:
        if episodes.readings:
            print(*(escape_control_characters(str(reading)) for reading in episodes.readings), "", sep="\n")
        print_table(Update._fields, updates)
        print()
    rows = ((state, value, result.visits[state]) for state, value in result.values.items())
    print_table(("state", "value", "visits"), rows)


def _read_initial_values(argument: str) -> dict[str, object]:
    if (values := options.read_mapping(argument)) is None:
        quoted_argument = quote_value(argument)
        raise InputError(
            "invalid_initial_option",
            t"--initial takes a number; pairs such as A=x,B=y; a JSON object; or a file that holds one. "
            t"{quoted_argument} is none of these.",
        )
    return {state: options.convert_numeric_text(value) for state, value in values.items()}


def _read_episodes(args: Namespace) -> Episodes:
    from sim.formats import load_episodes, parse_episodes

    if args.episodes == args.model == options.STDIN:
        raise InputError("stdin_used_twice", "The episodes and the model cannot both come from stdin.")
    model = None if args.model is None else options.read_model(args.model)
    if args.episodes == options.STDIN:
        return parse_episodes(options.read_stdin(), model, args.layout)
    return load_episodes(args.episodes, model, args.layout)

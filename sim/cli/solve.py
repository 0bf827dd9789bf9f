"""Print the exact values of a model: those of a policy, or the optimal ones."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from typing import Any

from sim.cli import options
from sim.cli.output import print_json, print_notices, print_table
from sim.common.errors import InputError

MAX_ACTION_COLUMNS = 12
MAX_PRINTED_REASONS = 10


def configure_parser(parser: ArgumentParser) -> None:
    options.add_model_argument(parser)
    options.add_gamma_argument(parser)
    parser.add_argument("--optimal", action="store_true", help="find v*, q* and the best actions")
    options.add_policy_argument(parser)
    options.add_json_argument(parser)


def run_command(args: Namespace) -> None:
    if args.optimal and args.policy is not None:
        raise InputError("optimal_with_policy", "--optimal finds its own policy, so leave out --policy.")
    model = options.read_model(args.model)
    policy: Any = options.read_policy(args.policy, model)

    from sim.planning import optimize, solve

    solution = optimize(model, args.gamma) if args.optimal else solve(model, args.gamma, policy)
    fields = ["gamma", "values", "q", *["best_actions", "policy"] * args.optimal, "reasons"]
    result = {field: getattr(solution, field) for field in fields}
    if args.json:
        print_json(result | {"notices": model.notices})
    else:
        _print_values(result, model.actions)
        print_notices(islice(solution.reasons.values(), MAX_PRINTED_REASONS))


def _print_values(result: dict[str, Any], actions: tuple[str, ...]) -> None:
    values = result["values"]
    q_rows = [result["q"].get(state, {}) for state in values]
    columns: dict[str, Any] = {"state": values, "value": values.values()}
    if actions and "best_actions" in result:
        columns["best actions"] = [", ".join(result["best_actions"].get(state, ())) for state in values]
    if len(actions) > MAX_ACTION_COLUMNS:
        columns["q"] = [", ".join(f"{action}: {q:z.6g}" for action, q in row.items()) for row in q_rows]
    else:
        columns |= {f"q({action})": [row.get(action) for row in q_rows] for action in actions}
    print_table(list(columns), zip(*columns.values(), strict=True))

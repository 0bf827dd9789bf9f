"""Print episodes drawn from a model, as the log that `bellmanlab evaluate` reads."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from sim.cli import options
from sim.cli.output import print_json, print_notices
from sim.common.diagnostics import Diagnostic


def configure_parser(parser: ArgumentParser) -> None:
    options.add_model_argument(parser)
    parser.add_argument("--episodes", type=int, default=10, metavar="N", help="how many (default: 10)")
    parser.add_argument("--seed", type=int, default=0, metavar="K", help="as in the app's links (default: 0)")
    options.add_policy_argument(parser)
    parser.add_argument("--start", metavar="STATE", help="where episodes begin (default: the model's start)")
    parser.add_argument(
        "--max-steps", type=int, metavar="T", help="cut each episode off after this many steps"
    )
    options.add_json_argument(parser)


def run_command(args: Namespace) -> None:
    model = options.read_model(args.model)
    policy: Any = options.read_policy(args.policy, model)

    from sim.formats.episodes.log.writer import iterate_log_chunks
    from sim.mdp.sampling import parse_policy_and_start, sample
    from sim.mdp.truncation import explain_truncation

    episodes = sample(model, args.episodes, args.seed, policy, args.max_steps, args.start)
    episode_count = len(episodes)
    if truncated_count := episode_count - int(episodes.finished.sum()):
        cause = explain_truncation(model, *parse_policy_and_start(model, policy, args.start), args.max_steps)
        notice = Diagnostic(
            "episodes_truncated", t"{truncated_count:,} of {episode_count:,} episodes were cut off."
        )
        print_notices([f"{notice} {cause}".rstrip()])
    if args.json:
        step_records = {step: step._asdict() for step in episodes.transitions}
        records = [
            {"steps": [step_records[step] for step in episode], "finished": episode.finished}
            for episode in episodes
        ]
        print_json({"seed": args.seed, "episodes": records})
    else:
        sys.stdout.writelines(iterate_log_chunks(episodes))

"""Run the benchmarks and print their results as Markdown tables."""

import argparse
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.measurement import Result

PARTS = {
    "planning": "planning:run_benchmarks",
    "learning": "learning:run_benchmarks",
    "readers": "readers:run_benchmarks",
    "drawing": "rendering:measure_frames",
    "first_frames": "rendering:measure_first_frames",
    "pages": "pages:run_benchmarks",
    "load": "load:measure_capacity",
    "soak": "load:measure_soak_memory",
    "memory": "memory:run_benchmarks",
}


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def format_row(result: Result) -> str:
    peer = f"{result.peer}: {format_number(result.peer_value)}" if result.peer_value is not None else ""
    ratio = f"{format_number(result.ratio)}×" if result.ratio else ""
    return f"| {result.task} | {format_number(result.value)} {result.unit} | {peer} | {ratio} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--checkout", type=Path, help="pages: serve the app from this other checkout")
    parser.add_argument("--match", default="", metavar="REGEX", help="pages: run only the cases that match")
    arguments = parser.parse_args()
    if unknown_parts := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"unknown part: {', '.join(unknown_parts)}")
    options = {"pages": {"checkout": arguments.checkout, "case_pattern": arguments.match}}
    for part in arguments.parts or PARTS:
        print(f"\n## {part}\n\n| Task | Bellman Lab | Peer | Ratio |\n|---|---|---|---|")
        for result in resolve_name(f"benchmarks.{PARTS[part]}")(**options.get(part, {})):
            print(format_row(result), flush=True)


if __name__ == "__main__":
    main()

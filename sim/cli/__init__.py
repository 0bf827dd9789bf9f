"""The `bellmanlab` command.

A subcommand is a module here with `configure_parser(parser)` and `run_command(args)`, and an entry in
`COMMANDS`. It imports the engine inside `run_command`, so that --help does not load numpy or numba.
"""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from sim.cli.output import escape_control_characters
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, validate_integer

COMMANDS = {
    "solve": "the exact values of a model",
    "sample": "episodes drawn from a model",
    "evaluate": "the values that a method learns from episodes",
    "worksheet": "variants of a sheet of questions, with worked keys",
    "export": "a link's scene as an offline page, a table or LaTeX",
}

# 128 plus the signal's number, as a shell reports them.
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, or in `sys.argv` for None, and return its exit status."""
    _configure_streams()
    try:
        try:
            args = _build_parser().parse_args(argv)
            args.run_command(args)
        finally:
            sys.stdout.flush()
    except InputError as error:
        return _report_error(str(error))
    except OSError as error:
        # Python must not flush the failed stream again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # as after `| head`
            return EXIT_BROKEN_PIPE
        return _report_error(_describe_os_error(error))
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    return 0


def _configure_streams() -> None:
    """Python sets a closed stream to None. Its substitute fails with EBADF; for stderr, it discards."""
    for name, mode, flags in (
        ("stdin", "r", os.O_WRONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _describe_os_error(error: OSError) -> Diagnostic:
    """An error without a file name is from standard output: other reads and writes raise InputError."""
    path, cause = error.filename, error.strerror
    if path:
        return Diagnostic("file_error", t"{path}: {cause}.")
    if error.errno == errno.EBADF:
        return Diagnostic("stdout_closed", "Standard output cannot be written: it is closed.")
    return Diagnostic("stdout_not_writable", t"Standard output cannot be written: {cause}.")


def _report_error(message: str) -> int:
    print(f"bellmanlab: {escape_control_characters(message)}", file=sys.stderr)
    return 1


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bellmanlab",
        description="Value in reinforcement learning, defined and learned. With no command, starts the app.",
    )
    parser.add_argument("--port", type=int, metavar="N", help="the app's port (default: 8501)")
    parser.add_argument("--classroom", action="store_true", help="let others on the network open the app")
    parser.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="processes that draw (default: 1; in a classroom, one a core, except on Windows)",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run_command=_launch_app)
    subparsers = parser.add_subparsers(title="commands", metavar="[COMMAND]")
    for name, summary in COMMANDS.items():
        module = import_module(f"sim.cli.{name}")
        subparser = subparsers.add_parser(name, help=summary, description=module.__doc__)
        module.configure_parser(subparser)
        subparser.set_defaults(run_command=module.run_command)
    return parser


def _launch_app(args: argparse.Namespace) -> None:
    port = None if args.port is None else validate_integer("--port", args.port, 1, 65535)
    worker_count = None if args.workers is None else validate_integer("--workers", args.workers, 1, 64)
    from sim.server.launch import launch_server

    launch_server(port, args.classroom, worker_count, not args.no_browser)

"""Write variants of a worksheet and, in separate files, their worked keys: HTML to print, and LaTeX."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sim.cli import options
from sim.cli.output import print_notices
from sim.common.errors import InputError

_SUFFIXES = {"html": (".html",), "latex": (".tex",), "both": (".html", ".tex")}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="?",
        metavar="MODEL",
        help="a built-in name such as student_mrp, a file, or - for stdin (default: small made-up models)",
    )
    parser.add_argument("-n", "--variants", type=int, default=4, metavar="N", help="how many (default: 4)")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="K", help="as on the practice page (default: 0)"
    )
    parser.add_argument(
        "--kinds",
        default="",
        metavar="LIST",
        help="the questions in order, such as return,td,td (default: each kind that suits the model)",
    )
    parser.add_argument("--title", metavar="TEXT", help="the heading (default: the model's title)")
    parser.add_argument("--format", choices=_SUFFIXES, default="both", help="(default: both)")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("worksheet"), metavar="FOLDER", help="(default: worksheet)"
    )
    parser.add_argument("--force", action="store_true", help="replace files that are there already")


def run_command(args: Namespace) -> None:
    from sim.formats.atomic_write import write_files
    from sim.lessons.practice.worksheet import Worksheet
    from sim.lessons.practice.worksheet_files import FILE_NAMES, create_worksheet_file
    from sim.practice import describe_repeats, generate_variants, parse_kinds

    model = None if args.model is None else options.read_model(args.model)
    paths = [args.output / name for name in FILE_NAMES if name.endswith(_SUFFIXES[args.format])]
    try:
        for path in paths:
            if path.exists() and not args.force:
                raise InputError(
                    "output_exists",
                    t"{path} exists. Choose another folder with -o, or replace it with --force.",
                )
        sampled_variants = generate_variants(parse_kinds(args.kinds, model), args.variants, args.seed, model)
        print_notices(describe_repeats(sampled_variants))
        worksheet = Worksheet(args.title or (model.title if model else "Worksheet"), sampled_variants)
        args.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        path, cause = error.filename or args.output, error.strerror
        raise InputError("file_not_writable", t"{path} cannot be written: {cause}.") from None
    # One atomic write, so that the keys always match the sheets.
    write_files({path: create_worksheet_file(worksheet, path.name).chunks for path in paths})
    print(*paths, sep="\n")

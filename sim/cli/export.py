"""Save the scene of a link: as a page that plays offline (.html), its numbers (.csv) or its steps (.tex)."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sim.common.errors import InputError


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("link", metavar="LINK", help="from Copy link, or its end: 'mc_vs_td?episodes=10'")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="ends in .html, .csv or .tex"
    )


def run_command(args: Namespace) -> None:
    from sim.export.downloads import FORMATS, export_snapshot
    from sim.export.snapshot import Snapshot
    from sim.formats.atomic_write import write_files
    from sim.runtime.links import parse_link

    path, output_directory = args.output, args.output.parent
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(
            "unknown_export_format", t"{path} must end in .html, .csv or .tex, which says what to write."
        )
    if not output_directory.is_dir():
        raise InputError(
            "missing_output_directory", t"{path} cannot be written: there is no folder {output_directory}."
        )
    lesson, query = parse_link(args.link)
    snapshot = Snapshot(lesson, query)
    if discrepancies := " ".join(snapshot.list_discrepancies()):
        raise InputError("invalid_link", t"The link cannot be shown as it is. {discrepancies}")
    write_files({path: export_snapshot(snapshot, suffix).chunks})
    print(path)

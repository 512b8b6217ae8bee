"""Write the tree, a step, the whole run or a handout: png, svg, pdf, gif, dot or tex."""

import os
from argparse import Namespace
from dataclasses import replace

from dtlearn.cli.console import print_notice, show_progress
from dtlearn.cli.flags import Parser, add_option_arguments, get_given_options, parse_options
from dtlearn.cli.sources import add_source_arguments, is_saved_tree, read_data, read_matching_data, read_tree
from dtlearn.engine.config.applicability import collect_notes
from dtlearn.engine.config.options import Options
from dtlearn.export.export_options import ExportRequest
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.settings import Settings
from dtlearn.model.ensemble import select_member
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.session import load_run_config
from dtlearn.teach.timeline import Timeline
from dtlearn.view.display_options import DisplayOptions, parse_display_options

SCREEN_ONLY_OPTIONS = ("theme", "motion", "ghosts")  # not inherited from the window's settings


def add_arguments(parser: Parser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="its extension is the format")
    parser.add_argument("--default-looks", action="store_true", help="ignore the window's layout and font")
    add_option_arguments(parser, ExportRequest, DisplayOptions)
    add_source_arguments(parser)


def run(args: Namespace) -> None:
    request, display_options = ExportRequest(**get_given_options(ExportRequest, args)), _load_display_options(args)
    format = request.resolve_format(args.output)  # validate before reading a large file
    timeline = Timeline(_build_run_config(args))
    ignored = request.describe_ignored_options(format, DisplayOptions(**get_given_options(DisplayOptions, args)))
    for note in (*collect_notes(timeline.problem, parse_options(Options, args), "export"), *ignored):
        print_notice(f"Note: {note}")
    from dtlearn.api.exporting import Exporter  # imports matplotlib

    display_options = replace(
        display_options, ghosts=request.should_show_pruned(format) if args.ghosts is None else args.ghosts
    )
    with show_progress("Exporting") as on_progress:
        notes = Exporter(timeline, request, display_options, on_progress).write_file(args.output)
    for note in notes:
        print_notice(f"Note: {note}")
    print_notice(f'Saved "{args.output}". The tree predicts "{timeline.problem.data.target_name}".')


def _build_run_config(args: Namespace) -> RunConfig:
    if is_saved_tree(args.source):
        return RunConfig(None, tree=select_member(read_tree(args.source, args), None))
    if os.path.isfile(args.source) and detect_file_kind(args.source) == "session":
        return load_run_config(args.source, parse_options(Options, args))[0]
    options, data = parse_options(Options, args), read_data(args.source, args)
    return RunConfig(
        data, options, validation=None if args.validation is None else read_matching_data(data, args.validation, args)
    )


def _load_display_options(args: Namespace) -> DisplayOptions:
    stored = {} if args.default_looks else Settings().get("looks", dict[str, object]())
    inherited = {name: value for name, value in stored.items() if name not in SCREEN_ONLY_OPTIONS}
    return replace(parse_display_options(inherited), **get_given_options(DisplayOptions, args))

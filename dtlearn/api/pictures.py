"""`dtlearn export`, for Python."""

import os
from dataclasses import fields
from typing import Any

from dtlearn.api.functions import parse_keywords
from dtlearn.api.notes import emit_notes
from dtlearn.engine.config.applicability import collect_notes
from dtlearn.engine.config.options import Options
from dtlearn.export.export_options import ExportRequest
from dtlearn.model.dataset import Dataset
from dtlearn.model.ensemble import select_member
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.predictor import Predictor


def export_file(source: Dataset | Predictor, path: str | os.PathLike[str], **options: Any) -> None:
    """Write png, svg, pdf, gif, dot or tex. Options: step=, pane=, slides=, handout=, ..., and `fit`'s.

    Content that is folded or omitted is reported by a warning.
    """
    from dtlearn.api.exporting import Exporter  # imports matplotlib
    from dtlearn.teach.run_config import RunConfig
    from dtlearn.teach.timeline import Timeline
    from dtlearn.view.display_options import DisplayOptions

    valid_names = [
        field.name for options_class in (ExportRequest, DisplayOptions, Options) for field in fields(options_class)
    ]
    if unknown_names := [name for name in options if name not in (*valid_names, "validation")]:
        raise make_unknown_name_error("option", unknown_names[0], valid_names)

    def pop_options(options_class: type) -> dict[str, Any]:
        return {field.name: options.pop(field.name) for field in fields(options_class) if field.name in options}

    request = ExportRequest(**pop_options(ExportRequest))
    format, requested_looks = request.resolve_format(os.fspath(path)), pop_options(DisplayOptions)
    emit_notes(request.describe_ignored_options(format, DisplayOptions(**requested_looks)))
    display_options = DisplayOptions(**{"ghosts": request.should_show_pruned(format), **requested_looks})
    if isinstance(source, Predictor):
        if options:
            raise UserError(f'The option "{next(iter(options))}" cannot change a finished tree. Give its data.')
        run_config = RunConfig(None, tree=select_member(source, None))
    else:
        validation = options.pop("validation", None)
        if not (isinstance(source, Dataset) and isinstance(validation, Dataset | None)):
            raise UserError("Only a Dataset or a Tree will do: use dtlearn.load(...) or dtlearn.fit(...).")
        run_config = RunConfig(source, parse_keywords(Options, options), validation=validation)
    timeline = Timeline(run_config)
    emit_notes(collect_notes(timeline.problem, run_config.options, "export"))
    emit_notes(Exporter(timeline, request, display_options).write_file(path))

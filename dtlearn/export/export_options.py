"""The export options, shared by the command line, the API and the window."""

from dataclasses import dataclass
from pathlib import PurePath

from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import describe_ignored, get_option_specs, option, validate_options
from dtlearn.view.display_options import DisplayOptions

GROUP = "Export"
IMAGE_FORMATS, DIAGRAM_FORMATS = ("png", "svg", "pdf"), ("dot", "tex")
FORMATS = (*IMAGE_FORMATS, "gif", *DIAGRAM_FORMATS)
DIAGRAM_OPTIONS = ("node_style", "node_numbers", "node_impurity")  # the display options that dot and tex follow
PANE_NAMES = ("tree", "evidence", "plot", "rows", "rules", "algorithm", "accuracy", "overfitting", "compare")


@dataclass(frozen=True)
class ExportRequest:
    step: int | None = option(None, 'A step, numbered as by "dtlearn steps".', low=1, group=GROUP)
    pane: str | None = option(None, "One pane, at that step or at the end.", PANE_NAMES, group=GROUP)
    slides: bool = option(False, "The whole run as a PDF of 16:9 slides.", group=GROUP)
    handout: bool = option(False, "The worked example as a PDF.", group=GROUP)
    black_and_white: bool = option(False, "Tones and shapes in place of colours, for print.", group=GROUP)
    paper: str = option("a4", "For the handout.", ("a4", "letter"), group=GROUP)
    width: int | None = option(None, "In pixels. Default: to suit the picture.", low=200, high=8000, group=GROUP)
    seconds: float = option(2.5, "How long a GIF shows each step.", low=0.1, high=60, group=GROUP)
    first_step: int | None = option(None, "Where a GIF or the slides start. Default: step 1.", low=1, group=GROUP)
    last_step: int | None = option(None, "Where they end. Default: the last step.", low=1, group=GROUP)
    most_steps: int = option(200, "A longer run is thinned, or a handout cut short.", low=2, group=GROUP)

    def __post_init__(self) -> None:
        validate_options(self)

    def resolve_format(self, path: str) -> str:
        """Return the format of the extension of `path`. Raise `UserError` if it does not suit the request."""
        format = PurePath(path).suffix[1:].lower()
        if format not in FORMATS:
            raise UserError(f'The name "{path}" does not say what to write. End it in .{", .".join(FORMATS)}.')
        requested = [name for name in ("step", "pane", "slides", "handout") if getattr(self, name)]
        if len(requested) > 1 and requested != ["step", "pane"]:
            raise UserError(f'The options "{requested[0]}" and "{requested[-1]}" ask for different files. Give one.')
        for name in requested:
            is_tree_export = name in ("step", "pane") and self.pane in (None, "tree")
            allowed_formats = (
                ("pdf",) if name in ("slides", "handout") else IMAGE_FORMATS + DIAGRAM_FORMATS * is_tree_export
            )
            if format not in allowed_formats:
                raise UserError(f'The option "{name}" needs a name that ends in .{", .".join(allowed_formats)}.')
        return format

    def describe_ignored_options(self, format: str, display_options: DisplayOptions) -> list[str]:
        """Return a note for each non-default option, of this request or of `display_options`, that `format` ignores."""
        is_paged = self.slides or self.handout
        drawing_options = (
            "width",
            "black_and_white",
            *(declared.name for declared in get_option_specs(DisplayOptions) if declared.name not in DIAGRAM_OPTIONS),
        )
        table = [
            (drawing_options, format not in DIAGRAM_FORMATS, f"a .{format} file has its own layout and style"),
            (("paper",), self.handout, "it needs --handout"),
            (("seconds", "motion"), format == "gif", "it is for a GIF"),
            (("most_steps",), is_paged or format == "gif", "it is for a GIF, slides or a handout"),
            (("first_step", "last_step"), self.slides or format == "gif", "it is for a GIF or slides"),
            (("width",), not is_paged, "the page size is fixed"),
            (("theme", "text_size"), not self.handout, "a handout has a fixed style"),
        ]
        reasons = {name: reason for names, is_active, reason in table if not is_active for name in names}
        return describe_ignored(self, reasons) + describe_ignored(display_options, reasons)

    def should_show_pruned(self, format: str) -> bool:
        """Return whether pruned nodes are shown by default: in steps, but not in the finished tree."""
        return bool(self.step or self.slides or format == "gif")

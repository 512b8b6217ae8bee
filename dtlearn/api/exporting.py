"""Export of a run as an image, animation or document. It uses no Tk object, so it runs on any thread."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, BinaryIO

from PIL import Image

from dtlearn.api.pane_views import build_default_pane_options
from dtlearn.export.backends.display_list import DisplayList
from dtlearn.export.backends.fonts import SERIF
from dtlearn.export.backends.gif import write_gif
from dtlearn.export.backends.raster import Rasterizer
from dtlearn.export.backends.render_context import EM, RenderContext
from dtlearn.export.backends.vector import write_svg
from dtlearn.export.documents.handout import Handout
from dtlearn.export.export_options import DIAGRAM_FORMATS, ExportRequest
from dtlearn.export.figures import slideshow
from dtlearn.export.figures.diagram import DiagramLabels, compute_forest_depth, format_tree_dot, format_tree_forest
from dtlearn.export.figures.panes import PANES, Slide, render_pane
from dtlearn.export.figures.tree import render_tree
from dtlearn.files.disk import FilePath, open_atomic
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback
from dtlearn.model.steps.base import DoneStep, Step
from dtlearn.teach.session import compute_final_tree
from dtlearn.teach.timeline import Timeline, locate_index, locate_last
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.panes.tree_overlay import assign_node_roles
from dtlearn.view.view_model import StepViewModel

PNG_WIDTH, GIF_WIDTH = 1920, 960  # pixels
MAX_PIXELS = 60_000_000
PREVIEW_HANDOUT_STEPS = 20  # enough to fill the first page
MIN_EM_PIXELS = 9  # the smallest font size in a tree of a given width


@dataclass(frozen=True, eq=False)
class Exporter:
    timeline: Timeline
    request: ExportRequest
    display_options: DisplayOptions
    on_progress: ProgressCallback = lambda fraction: None
    # The window's current display state
    displayed_view_model: StepViewModel | None = None
    folded: frozenset[int] = frozenset()
    pane_options: Mapping[str, Any] = field(default_factory=dict)  # such as the pane's axes

    def write_file(self, path: FilePath) -> list[str]:
        """Write the export to `path` atomically, and return the notices for the user."""
        format = self.request.resolve_format(os.fspath(path))
        with open_atomic(path) as file:
            self._write_content(file, format)
        return self.notices

    def render_bytes(self, format: str) -> bytes:
        """Return the content that `write_file` would write in `format`."""
        self._write_content(file := io.BytesIO(), format)
        return file.getvalue()

    def render_preview(self, format: str, max_size: tuple[int, int]) -> Image.Image:
        """Return the picture, or its first frame or page, scaled to fit `max_size` in pixels."""
        if self.request.handout:
            page = self._build_handout(min(self.request.most_steps, PREVIEW_HANDOUT_STEPS))[0]
        elif self.request.slides or format == "gif":
            page = next(self._generate_slides(1)).build_display_list()
        else:
            page = self._build_display_list()
        width = min(max_size[0], max_size[1] * page.width / page.height)
        return Rasterizer(self._context.typeface).render_image(page, max(int(width), 1))

    @property
    def notices(self) -> list[str]:
        return self._context.notices

    def _write_content(self, file: BinaryIO, format: str) -> None:
        self.timeline.run_config.validate_not_blank()
        if format in DIAGRAM_FORMATS:
            self._write_diagram(file, format)
        elif format == "gif":
            self._write_animation(file)
        elif self.request.handout:
            self._write_pdf(file, self._build_handout(self.request.most_steps))
        elif self.request.slides:
            self._write_pdf(file, [slide.build_display_list() for slide in self._generate_slides(0.35)])
        else:
            self._write_image(file, format)
        self.on_progress(1)  # the last chance to cancel

    @cached_property
    def _context(self) -> RenderContext:
        class_labels = self.timeline.problem.data.target.labels
        if self.request.handout:  # print style, regardless of the screen's
            display_options = replace(self.display_options, theme="light", text_size=15 / EM)
            return RenderContext(display_options, self.request.black_and_white, SERIF, class_labels)
        return RenderContext(self.display_options, self.request.black_and_white, class_labels=class_labels)

    def _scale_progress(self, start: float, end: float) -> ProgressCallback:
        return lambda fraction: self.on_progress(start + fraction * (end - start))

    def _compute_steps(self) -> Sequence[Step]:
        self.timeline.advance_to(locate_last, self._scale_progress(0, 0.15))
        return self.timeline.steps

    def _build_view_model(self) -> StepViewModel:
        problem, step_number = self.timeline.problem, self.request.step
        if self.displayed_view_model:
            return self.displayed_view_model
        is_simplified = problem.options.simplify and self.request.pane == "rules"
        if step_number is None and not (is_simplified or problem.is_ensemble):
            tree = compute_final_tree(self.timeline, self._scale_progress(0, 0.9))
            return StepViewModel(problem, DoneStep(lambda: tree, 0, (), problem.training_samples))
        index = self.timeline.advance_to(
            locate_last if step_number is None else locate_index(step_number - 1), self._scale_progress(0, 0.9)
        )
        if step_number and index < step_number - 1:
            raise UserError(f"There is no step {step_number}: this run ends at step {index + 1}.")
        return StepViewModel(problem, self.timeline.steps[index])

    def _write_diagram(self, file: BinaryIO, format: str) -> None:
        tree = self._build_view_model().step.tree
        labels = DiagramLabels(self.display_options, self.timeline.problem.config.measure)
        if self.display_options.node_style == "distribution":
            self._context.add_notice("distribution", f"A .{format} file has no charts, so its nodes show only counts.")
        file.write(f"{(format_tree_dot if format == 'dot' else format_tree_forest)(tree, labels)}\n".encode())
        if format == "tex" and (depth := compute_forest_depth(tree, labels)) < tree.depth:
            self._context.add_notice("fold", f"The tree is too large for TeX, so it is folded at depth {depth}.")

    def _write_image(self, file: BinaryIO, format: str) -> None:
        display_list, typeface, width = self._build_display_list(), self._context.typeface, self.request.width
        if format == "png":
            requested_width = width or max(PNG_WIDTH, round(display_list.width))
            width = min(requested_width, int((MAX_PIXELS * display_list.width / display_list.height) ** 0.5))
            if width < requested_width:
                self._context.add_notice("width", f"The picture is so tall that it is only {width:,} pixels wide.")
            Rasterizer(typeface).render_image(display_list, width).save(file, "PNG")
        elif format == "svg":
            write_svg(file, display_list, typeface, (width or display_list.width) / display_list.width)
        else:
            self._write_pdf(file, [display_list], (width or display_list.width) / display_list.width)

    def _write_pdf(self, file: BinaryIO, pages: Sequence[DisplayList], scale: float = 1) -> None:
        from dtlearn.export.backends.pdf import render_pdf  # fpdf2 is slow to import

        file.write(
            render_pdf(pages, self._context.typeface, self._scale_progress(0.35 if pages[1:] else 0.9, 1), scale)
        )

    def _build_display_list(self) -> DisplayList:
        context, request, view_model = self._context, self.request, self._build_view_model()
        if request.pane and request.pane != "tree":
            pane_options = self.pane_options or build_default_pane_options(
                request.pane, self.timeline, view_model, self._scale_progress(0, 0.9)
            )
            pane_options = (
                {**pane_options, "display_options": self.display_options} if request.pane == "compare" else pane_options
            )
            return render_pane(context, view_model, PANES[request.pane], pane_options)
        if (request.step and not request.pane) or view_model.problem.is_ensemble:
            return Slide(
                context, view_model, request.step or self.timeline.steps.index(view_model.step) + 1, self.folded
            ).build_display_list()
        max_width_ems = request.width / MIN_EM_PIXELS if request.width else None
        return render_tree(
            context,
            view_model.displayed_tree,
            max_width_ems,
            folded=self.folded,
            roles=assign_node_roles(view_model),
            problem=view_model.problem,
        )

    def _build_handout(self, max_steps: int) -> list[DisplayList]:
        handout = Handout(self._context, self.timeline.problem, self.request.paper, self._scale_progress(0.15, 0.35))
        return handout.build_pages(self._compute_steps(), max_steps)

    def _compute_step_range(self) -> Sequence[Step]:
        """Return the steps from `request.first_step` to `request.last_step`, inclusive."""
        first, last = self.request.first_step or 1, self.request.last_step
        if last and last < first:
            raise UserError(f'The option "last step" ({last}) must not be less than "first step" ({first}).')
        locator = locate_index(last - 1) if last else locate_last
        step_count = self.timeline.advance_to(locator, self._scale_progress(0, 0.15)) + 1
        if (last or first) > step_count:
            raise UserError(f"There is no step {last or first}: this run ends at step {step_count}.")
        return self.timeline.steps[first - 1 : step_count]

    def _generate_slides(self, end_progress: float) -> Iterator[Slide]:
        request, progress = self.request, self._scale_progress(0.15, end_progress)
        return slideshow.generate_slides(
            self._context,
            self.timeline.problem,
            self._compute_step_range(),
            request.most_steps,
            progress,
            request.first_step or 1,
        )

    def _write_animation(self, file: BinaryIO) -> None:
        context, request, steps = self._context, self.request, self._compute_step_range()
        is_animated = (
            self.display_options.motion and min(len(steps), request.most_steps) <= slideshow.MAX_ANIMATED_STEPS
        )
        if self.display_options.motion and not is_animated:
            context.add_notice(
                "motion", f"With more than {slideshow.MAX_ANIMATED_STEPS} steps, the GIF has no motion between them."
            )
        raster, width = Rasterizer(context.typeface), request.width or GIF_WIDTH
        frames = slideshow.generate_frames(self._generate_slides(1), request.seconds, is_animated)
        write_gif(file, ((raster.render_image(display_list, width), seconds) for display_list, seconds in frames))

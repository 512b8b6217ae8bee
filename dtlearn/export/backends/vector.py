"""Renders display lists with matplotlib: on axes, and as SVG with selectable text."""

import warnings
from itertools import groupby
from threading import Lock
from typing import BinaryIO

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.patheffects import Normal
from matplotlib.text import Text as TextArtist
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from dtlearn.export.backends.display_list import DASH_GAP, DASH_LENGTH, DisplayList, Shape
from dtlearn.export.backends.fonts import SANS, Typeface
from dtlearn.view.graphics.scene import BASELINE, Text

DPI = 96  # CSS pixels
_RC_LOCK = Lock()  # matplotlib's settings are global


def write_svg(file: BinaryIO, display_list: DisplayList, typeface: Typeface, scale: float = 1) -> None:
    with _RC_LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # RenderContext reports this once
        matplotlib.rcdefaults()  # ignores the user's matplotlibrc
        matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "dtlearn", "font.sans-serif": [SANS]})
        figure = create_figure(display_list, typeface, scale)
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": "dtlearn"})


def create_figure(display_list: DisplayList, typeface: Typeface, scale: float = 1) -> Figure:
    """Return a figure of `display_list` that is not registered with pyplot."""
    figure = Figure(
        (display_list.width * scale / DPI, display_list.height * scale / DPI), DPI, facecolor=display_list.colour
    )
    paint_axes(figure.add_axes((0, 0, 1, 1)), display_list, typeface)
    return figure


def paint_axes(ax: Axes, display_list: DisplayList, typeface: Typeface) -> None:
    """Draw `display_list` on `ax`. Font sizes and line widths scale with the axes."""
    ax.set(xlim=(0, display_list.width), ylim=(display_list.height, 0), aspect="equal")
    ax.set_axis_off()
    for area, primitives in display_list.layers:
        transform = Affine2D().translate(area.left, area.top) + ax.transData
        clip = TransformedBbox(Bbox.from_extents(*area), ax.transData)
        for _, group in groupby(primitives, type):
            run = list(group)
            shapes = [primitive for primitive in run if isinstance(primitive, Shape)]
            labels = [
                _LabelArtist(primitive, typeface.select_face(primitive.face))
                for primitive in run
                if isinstance(primitive, Text) and primitive.text
            ]
            for artist in [_ShapeArtist(shapes)] if shapes else labels:
                artist.set(transform=transform, zorder=1, in_layout=False)
                ax.add_artist(artist).set_clip_box(clip)


def _compute_points_per_pixel(artist: Artist, renderer: RendererBase) -> float:
    (start, _), (end, _) = artist.get_transform().transform([(0, 0), (1, 0)])
    return abs(end - start) / renderer.points_to_pixels(1)


class _ShapeArtist(Artist):
    """Draws consecutive shapes as one artist. A patch for each would take ten times as long."""

    def __init__(self, shapes: list[Shape]) -> None:
        super().__init__()
        self._shapes = shapes

    def draw(self, renderer: RendererBase) -> None:
        points, transform = _compute_points_per_pixel(self, renderer), Affine2D(self.get_transform().get_matrix())
        for corners, fill, line, width, dashed, closed in self._shapes:
            gc = renderer.new_gc()
            gc.set_clip_rectangle(self.get_clip_box())
            gc.set_foreground(line or fill or "none")
            gc.set_linewidth(width * points if line else 0)
            if dashed:
                gc.set_dashes(0, [DASH_LENGTH * points, DASH_GAP * points])
            path = Path(corners + corners[:1] * closed, closed=closed)
            renderer.draw_path(gc, path, transform, to_rgba(fill) if fill else None)
            gc.restore()


class _LabelArtist(TextArtist):
    def __init__(self, text: Text, typeface: Typeface) -> None:
        (x, y), baseline_offset = text.points, BASELINE * text.size
        used = {family for family, _ in typeface.split_runs(text.text, text.bold)}
        families = [family for family in typeface.families if family in used]
        super().__init__(
            x + baseline_offset * text.rotated,
            y + baseline_offset * (not text.rotated),
            text.text,
            color=text.colour,
            fontproperties=typeface.build_properties([*families, "sans-serif"], text.bold),
            horizontalalignment="left" if text.anchor == "w" else "right" if text.anchor == "e" else "center",
            verticalalignment="baseline",
            rotation=90 * text.rotated,
            rotation_mode="anchor",
            usetex=False,
            parse_math=False,
        )
        self._pixel_size = text.size
        if text.face != "text":  # drawn as outlines: in a substitute font, the parts of a formula would overlap
            self.set_path_effects([Normal()])

    def draw(self, renderer: RendererBase) -> None:
        self.set_fontsize(max(self._pixel_size * _compute_points_per_pixel(self, renderer), 1))
        super().draw(renderer)

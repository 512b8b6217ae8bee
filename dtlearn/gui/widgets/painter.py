"""Paints a scene's items on a Tk canvas, updating only those that have changed."""

import math
import tkinter as tk
from functools import cache
from typing import Any

from PIL import Image, ImageDraw

from dtlearn.gui.widgets.fonts import FontCache
from dtlearn.gui.widgets.text_images import Run, encode_photo_data, get_baseline, measure_run, measure_text
from dtlearn.view.graphics.scene import BASELINE, Box, Item, Key, Mark, Polygon, Stroke, Text
from dtlearn.view.graphics.theme import blend_colours, compute_shape_vertices

CanvasShape = tuple[str, tuple[float, ...], tuple[Any, ...]]  # a canvas item's type, coordinates and options
PaintedItem = tuple[Item | None, list[CanvasShape], list[int]]  # with its canvas item ids
UNPAINTED: PaintedItem = None, [], []
UPRIGHT_ANCHORS = {"w": "s", "center": "center", "e": "n"}
CORNER_ARC = [(1 - math.cos(turn), 1 - math.sin(turn)) for turn in (step * math.pi / 8 for step in range(5))]


class Painter:
    def __init__(self, canvas: tk.Canvas, fonts: FontCache, background: str) -> None:
        canvas.delete("all")
        canvas.configure(background=background)
        self._canvas, self._fonts, self._background = canvas, fonts, background
        self._painted: dict[Key, PaintedItem] = {}
        self._images: dict[tuple[str, int, str], tk.PhotoImage] = {}

    def paint_items(self, items: dict[Key, Item]) -> None:
        call, canvas, previous = self._canvas.tk.call, str(self._canvas), self._painted
        if removed_ids := [item_id for key in previous.keys() - items.keys() for item_id in previous.pop(key)[2]]:
            call(canvas, "delete", *removed_ids)
        is_reordered = list(previous) != [key for key in items if key in previous]
        self._painted, below = {}, None
        for key, item in items.items():
            painted = previous.get(key, UNPAINTED)
            if painted[0] != item:
                shapes, (_, old_shapes, item_ids) = self._build_shapes(item), painted
                if len(shapes) == len(old_shapes) and shapes[0][0] == old_shapes[0][0]:
                    for item_id, old, new in zip(item_ids, old_shapes, shapes, strict=True):
                        if new[1] != old[1]:
                            call(canvas, "coords", item_id, new[1])
                        if new[2] != old[2]:
                            call(canvas, "itemconfigure", item_id, *new[2])
                else:
                    if item_ids:
                        call(canvas, "delete", *item_ids)
                    item_ids = [call(canvas, "create", kind, points, *options) for kind, points, options in shapes]
                    for item_id in reversed(item_ids):
                        call(canvas, *(("lower", item_id) if below is None else ("raise", item_id, below)))
                painted = item, shapes, item_ids
            self._painted[key], below = painted, painted[2][-1]
        if is_reordered:
            for _, _, item_ids in self._painted.values():
                for item_id in item_ids:
                    call(canvas, "raise", item_id)

    def _build_shapes(self, item: Item) -> list[CanvasShape]:
        if isinstance(item, Mark):
            return [("image", item.points, ("-image", self._get_image(item), "-anchor", "center"))]
        if isinstance(item, Text) and item.face != "text":
            return [self._build_math_shape(item)]
        if isinstance(item, Text) and (images := self._fonts.images):
            run = Run(item.text, self._fonts.get_spec(item.size, item.bold), item.colour)
            anchor = UPRIGHT_ANCHORS[item.anchor] if item.rotated else item.anchor
            return [
                (
                    "image",
                    item.points,
                    ("-image", images.get_image(((run,),), item.rotated), "-anchor", anchor),
                )
            ]
        if isinstance(item, Text):
            font = self._fonts.get_font(item.size, item.bold).name
            options = "-text", item.text, "-fill", item.colour, "-font", font, "-anchor", item.anchor
            return [("text", item.points, (*options, "-angle", 90 * item.rotated))]
        if isinstance(item, Polygon):
            return [("polygon", item.points, ("-fill", item.colour, "-outline", item.outline))]
        dash = (5, 4) if item.dashed else ""
        if isinstance(item, Box):
            style = "-fill", item.colour, "-outline", item.outline, "-width", item.width, "-dash", dash
            if item.radius < 2:
                return [("rectangle", tuple(item.points), style)]
            return [("polygon", _compute_rounded_outline(item), style)]
        line: CanvasShape = "line", item.points, ("-fill", item.colour, "-width", item.width, "-dash", dash)
        if item.dashed or not _is_diagonal(item):
            return [line]
        # Tk does not antialias lines, so a diagonal one is drawn over a lighter, wider copy.
        halo = "-fill", blend_colours(self._background, item.colour, 0.35), "-width", item.width + 1.2
        return [("line", item.points, halo), line]

    def _build_math_shape(self, text: Text) -> CanvasShape:
        """The parts of a formula are aligned by their baselines, so the position must be exact."""
        fonts, x, baseline = self._fonts, text.points[0], round(text.points[1] + BASELINE * text.size)
        if not fonts.math_images:
            font = fonts.get_math_font(text.size, text.bold, text.face)
            options = "-text", text.text, "-fill", text.colour, "-font", font.name, "-anchor", "nw"
            return "text", (x, baseline - font.metrics("ascent")), options
        spec = fonts.get_math_spec(text.size, text.bold, text.face)
        padding = " " * spec.italic  # an italic letter may overhang at the left, and any letter at the right
        run = Run(padding + text.text, spec, text.colour)
        image = fonts.math_images.get_image(((run._replace(min_width=measure_run(run) + text.size // 4),),))
        position = x - measure_text(padding, spec), baseline - get_baseline(text.size)
        return "image", position, ("-image", image, "-anchor", "nw")

    def _get_image(self, mark: Mark) -> str:
        key = mark.shape, max(round(mark.size), 3), mark.colour
        if key not in self._images:
            self._images[key] = tk.PhotoImage(master=self._canvas, data=_render_marker(*key, self._background))
        return str(self._images[key])


def _is_diagonal(stroke: Stroke) -> bool:
    x0, y0, x1, y1 = stroke.points[:4]
    return len(stroke.points) > 8 or (x0 != x1 and y0 != y1)


def _compute_rounded_outline(box: Box) -> tuple[float, ...]:
    left, top, right, bottom = map(round, box.points)
    arc = [(round(box.radius * u), round(box.radius * v)) for u, v in CORNER_ARC]
    corners = (
        *((left + dx, top + dy) for dx, dy in arc),
        *((right - dy, top + dx) for dx, dy in arc),
        *((right - dx, bottom - dy) for dx, dy in arc),
        *((left + dy, bottom - dx) for dx, dy in arc),
    )
    return tuple([value for corner in corners for value in corner])


@cache
def _render_marker(shape: str, size: int, colour: str, background: str) -> bytes:
    """Return a marker image with edges pre-blended with `background`: Tk draws partial alpha slowly."""
    side, supersampling = size + 2, 4
    mask = Image.new("L", (side * supersampling, side * supersampling))
    ImageDraw.Draw(mask).polygon(
        [
            (supersampling * (side / 2 + size * x), supersampling * (side / 2 + size * y))
            for x, y in compute_shape_vertices(shape)
        ],
        255,
    )
    mask = mask.reduce(supersampling)
    image = Image.composite(Image.new("RGB", mask.size, colour), Image.new("RGB", mask.size, background), mask)
    image.putalpha(mask.point(lambda coverage: 255 * (coverage > 50)))
    return encode_photo_data(image)

"""Renders display lists with Pillow, supersampled twofold because Pillow does not antialias."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from PIL import Image, ImageDraw

from dtlearn.export.backends.display_list import DASH_GAP, DASH_LENGTH, DisplayList, Shape
from dtlearn.export.backends.fonts import Typeface
from dtlearn.view.graphics.scene import BASELINE, Point, Text
from dtlearn.view.graphics.style import Face

MAX_SUPERSAMPLED_PIXELS = 16_000_000  # aliasing is not visible in a larger image


class Rasterizer:
    """Caches text masks, because the frames of an animation share most of their text."""

    def __init__(self, typeface: Typeface) -> None:
        self._typeface = typeface
        self._get_mask = lru_cache(2000)(self._render_mask)

    def render_image(self, display_list: DisplayList, width: int) -> Image.Image:
        height = max(round(width * display_list.height / display_list.width), 1)
        supersampling = 2 if width * height <= MAX_SUPERSAMPLED_PIXELS else 1
        image, scale = (
            Image.new("RGB", (width * supersampling, height * supersampling), display_list.colour),
            supersampling * width / display_list.width,
        )
        for area, primitives in display_list.layers:
            left, top, right, bottom = (round(edge * scale) for edge in area)
            clipped = image.crop((left, top, right, bottom))
            draw = ImageDraw.Draw(clipped)
            for primitive in primitives:
                if isinstance(primitive, Shape):
                    _draw_shape(draw, primitive, scale)
                elif primitive.text:
                    self._draw_text(draw, primitive, scale)
            image.paste(clipped, (left, top))
        return image.reduce(supersampling)

    def _draw_text(self, draw: ImageDraw.ImageDraw, text: Text, scale: float) -> None:
        size, (x, y) = text.size * scale, text.points
        mask = self._get_mask(text.text, size, text.bold, text.face)
        x_offset = size / 2 + (mask.width - size) * {"w": 0, "center": 0.5, "e": 1}[text.anchor]
        y_offset = mask.height / 2
        if text.rotated:
            mask, x_offset, y_offset = mask.rotate(90, expand=True), y_offset, mask.width - x_offset
        draw.bitmap((round(x * scale - x_offset), round(y * scale - y_offset)), mask, text.colour)

    def _render_mask(self, text: str, size: float, bold: bool, face: Face) -> Image.Image:
        """Return a mask of `text`, with a margin of `size` / 2 at each side for overhanging glyphs."""
        typeface = self._typeface.select_face(face)
        width = typeface.measure_hinted(text, size, bold)
        mask = Image.new("L", (math.ceil(width + size), math.ceil(1.6 * size)))
        baseline = round(mask.height / 2 + BASELINE * size)
        typeface.draw_text(ImageDraw.Draw(mask), size / 2, baseline, text, size, bold)
        return mask


def _draw_shape(draw: ImageDraw.ImageDraw, shape: Shape, scale: float) -> None:
    corners = [(x * scale, y * scale) for x, y in shape.corners]
    if shape.fill:
        draw.polygon(corners, shape.fill)
    if shape.line:
        path, width = corners + corners[:2] * shape.closed, max(round(shape.width * scale), 1)
        path = path[:-1] if shape.dashed and shape.closed else path
        for segment in _generate_dashes(path, DASH_LENGTH * scale, DASH_GAP * scale) if shape.dashed else [path]:
            draw.line(segment, shape.line, width, "curve")


def _generate_dashes(path: list[Point], dash: float, gap: float) -> Iterator[list[Point]]:
    """Yield the dash segments of `path`. The pattern continues around corners."""
    start = 0.0  # of the current dash, measured along the current segment
    for (x0, y0), (x1, y1) in pairwise(path):
        length = math.dist((x0, y0), (x1, y1))
        while start < length and length > 0:
            fractions = max(start, 0) / length, min(start + dash, length) / length
            yield [(x0 + (x1 - x0) * fraction, y0 + (y1 - y0) * fraction) for fraction in fractions]
            if start + dash > length:
                break
            start += dash + gap
        start -= length

"""Writes an animated GIF a frame at a time. pillow's own writer would hold them all in memory."""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from dtlearn.model.arrays import Bools, Floats, Ints

PALETTE_SIZE = 31  # per frame; one more index marks unchanged pixels
EXACT_COLOUR_COUNT = 8  # the most frequent are exact, or fading items would leave artifacts
KEEP_FRAME = 1  # GIF's disposal method


def write_gif(file: BinaryIO, frames: Iterable[tuple[Image.Image, float]]) -> None:
    """Write `frames`, pairs of image and duration in seconds, storing only the changed pixels."""
    previous = None
    for image, seconds in frames:
        pixels = np.asarray(image.convert("RGBX")).view("<u4")[..., 0]
        changed = np.ones(pixels.shape, dtype=bool) if previous is None else pixels != previous
        changed[0, 0] |= not changed.any()  # a frame cannot be empty
        changed_rows, changed_columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
        window = slice(changed_rows[0], changed_rows[-1] + 1), slice(changed_columns[0], changed_columns[-1] + 1)
        patch = _quantize_pixels(pixels[window], changed[window])
        if previous is None:
            file.writelines(GifImagePlugin.getheader(patch.copy(), info={"loop": 0, "optimize": False})[0])
        settings = {
            "duration": round(100 * seconds) * 10,
            "disposal": KEEP_FRAME,
            "include_color_table": True,
        }
        if previous is not None:
            settings["transparency"] = PALETTE_SIZE
        file.writelines(GifImagePlugin.getdata(patch, (int(changed_columns[0]), int(changed_rows[0])), **settings))
        previous = pixels
    file.write(b";")


def _quantize_pixels(pixels: Ints, changed: Bools) -> Image.Image:
    packed, inverse, counts = np.unique(pixels[changed], return_inverse=True, return_counts=True)
    colours = packed.view(np.uint8).reshape(-1, 4)[:, :3].astype(float)
    palette, nearest = _select_palette(colours, counts)
    indices = np.full(pixels.shape, PALETTE_SIZE, dtype=np.uint8)
    indices[changed] = nearest[inverse]
    image = Image.fromarray(indices)
    image.putpalette(colours[palette].astype(np.uint8).tobytes().ljust(3 * (PALETTE_SIZE + 1), b"\0"))
    return image


def _select_palette(colours: Floats, counts: Ints) -> tuple[list[int], Ints]:
    """Return the indices of the `colours` to keep, and each colour's nearest palette entry."""
    palette, nearest = list[int](), np.zeros(len(colours), dtype=np.intp)
    errors = np.full(len(colours), 3 * 256.0**2)
    while len(palette) < PALETTE_SIZE and errors.any():
        priorities = counts * (errors > 0 if len(palette) < EXACT_COLOUR_COUNT else errors)
        palette.append(int(priorities.argmax()))
        distances = ((colours - colours[palette[-1]]) ** 2).sum(axis=1)
        nearest[distances < errors], errors = len(palette) - 1, np.minimum(distances, errors)
    return palette, nearest

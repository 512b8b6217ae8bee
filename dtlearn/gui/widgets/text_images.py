"""Text rendered by pillow into Tk photo images, for a Tk without Xft."""

import io
import math
import tkinter as tk
from functools import cache, lru_cache
from itertools import islice
from typing import ClassVar, NamedTuple
from weakref import WeakValueDictionary

from PIL import Image, ImageDraw

from dtlearn.export.backends.fonts import SERIF, Typeface
from dtlearn.view.graphics.scene import BASELINE

MAX_IMAGE_COUNT = 3000
MAX_IMAGE_SIDE = 4000  # pixels; X11 aborts the process on a pixmap that it cannot allocate
MAX_RUN_LENGTH = 2000  # characters
# Tk builds a clip region from an image's fully transparent pixels, which is slow.
MIN_ALPHA = 1
ARITHMETIC_CHARACTERS = frozenset("0123456789. ()+−×=≈<>≤≥")


class FontSpec(NamedTuple):
    family: str
    size: int  # pixels
    bold: bool = False
    italic: bool = False


class Run(NamedTuple):
    """Text in one font and colour. `min_width`, in pixels, pads it on the right."""

    text: str
    font: FontSpec
    colour: str
    min_width: int = 0


type Lines = tuple[tuple[Run, ...], ...]


class TextImages:
    """An LRU cache of images. It holds Tcl names, which have no finalizer that a worker thread could run."""

    _instances: ClassVar[WeakValueDictionary[int, TextImages]] = WeakValueDictionary()

    def __init__(self, root: tk.Misc) -> None:
        self._root = root
        self.names: dict[tuple[Lines, bool], str] = {}  # least recently used first
        self.font_specs: dict[str, FontSpec] = {}  # by the name of the Tk font

    @classmethod
    def get_instance(cls, root: tk.Misc) -> TextImages:
        """One for each Tk root: it outlives a change of font."""
        return cls._instances.setdefault(id(root), cls(root))

    def get_image(self, lines: Lines, upright: bool = False) -> str:
        """The name of a photo image of `lines`, which reads upwards if `upright`."""
        if (name := self.names.pop((lines, upright), None)) is None:
            self._evict_images()
            image = render_lines(lines)
            data = encode_photo_data(image.rotate(90, expand=True) if upright else image)
            name = str(self._root.tk.call("image", "create", "photo", "-format", "png", "-data", data))
        self.names[lines, upright] = name
        return name

    def _evict_images(self) -> None:
        if len(self.names) >= MAX_IMAGE_COUNT:
            for key in list(islice(self.names, 20)):
                name = self.names.pop(key)
                if self._root.tk.getboolean(self._root.tk.call("image", "inuse", name)):
                    self.names[key] = name
                else:
                    self._root.tk.call("image", "delete", name)


def get_line_height(size: int) -> int:
    return math.ceil(1.2 * size)


def get_baseline(size: int) -> int:
    """The distance in pixels from the top of a line to its baseline."""
    return round(get_line_height(size) / 2 + BASELINE * size)


@lru_cache(20_000)
def measure_text(text: str, font: FontSpec) -> int:
    if _is_composable(text, font):
        return sum(measure_text(character, font) for character in text)
    return math.ceil(_get_typeface(font.family, font.italic).measure_hinted(text, font.size, font.bold))


def measure_run(run: Run) -> int:
    return max(measure_text(run.text, run.font), run.min_width)


def render_lines(lines: Lines) -> Image.Image:
    """An RGBA image of left-aligned `lines`, none of which is empty. The runs of a line share a baseline."""
    size = max(run.font.size for line in lines for run in line)
    width, line_height = max(sum(map(measure_run, line)) for line in lines), get_line_height(size)
    dimensions = min(max(width, 1), MAX_IMAGE_SIDE), min(line_height * len(lines), MAX_IMAGE_SIDE)
    image, alpha = Image.new("RGB", dimensions), Image.new("L", dimensions, MIN_ALPHA)
    for index, line in enumerate(lines):
        x, y = 0, index * line_height
        for run in line:
            if run.text and x < image.width:
                image.paste(run.colour, (x, y, image.width, y + line_height))
                alpha.paste(255, (x, y), _render_mask(run.text[:MAX_RUN_LENGTH], run.font, size))
            x += measure_run(run)
    image.putalpha(alpha)
    return image


def encode_photo_data(image: Image.Image) -> bytes:
    """An image as Tk reads it."""
    png = io.BytesIO()
    png.name = "photo.png"  # given a name and no format, Pillow loads only this format's code
    image.save(png, compress_level=0)
    return png.getvalue()


@lru_cache(2000)
def _render_mask(text: str, font: FontSpec, line_size: int) -> Image.Image:
    """Cached apart from the colour, which changes in every frame of a fade."""
    height = get_line_height(line_size)
    mask = Image.new("L", (measure_text(text, font) + font.size // 4, height))  # italics overhang
    if _is_composable(text, font):
        x = 0
        for character in text:
            mask.paste(255, (x, 0), _render_mask(character, font, line_size))
            x += measure_text(character, font)
        return mask
    typeface = _get_typeface(font.family, font.italic)
    typeface.draw_text(ImageDraw.Draw(mask), 0, get_baseline(line_size), text, font.size, font.bold)
    return mask


def _is_composable(text: str, font: FontSpec) -> bool:
    """Whether `text` is a formula's arithmetic, which is pasted from cached glyphs: it needs no kerning."""
    return len(text) > 1 and font.family == SERIF and ARITHMETIC_CHARACTERS.issuperset(text)


@cache
def _get_typeface(family: str, italic: bool) -> Typeface:
    return Typeface(family, "italic" if italic else "regular")

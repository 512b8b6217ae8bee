"""Renders display lists as PDF with fpdf2, with selectable text and embedded font subsets."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import bidirectional, category

from fontTools import subset
from fontTools.ttLib import TTFont
from fpdf import FPDF

from dtlearn.export.backends.display_list import DASH_GAP, DASH_LENGTH, DisplayList, Shape
from dtlearn.export.backends.fonts import Typeface
from dtlearn.model.progress import ProgressCallback
from dtlearn.view.graphics.scene import BASELINE, Text
from dtlearn.view.graphics.style import Face

POINTS_PER_PIXEL = 0.75
CREATION_DATE = datetime(2000, 1, 1, tzinfo=UTC)  # fixed, so that equal pages give equal bytes
ANCHOR_FRACTIONS = {"w": 0, "center": 0.5, "e": 1}

type FontLocator = Callable[[Face, str, bool], tuple[str, int]]  # (face, family, bold) to (path, index in a collection)


def render_pdf(
    pages: Sequence[DisplayList],
    typeface: Typeface,
    progress: ProgressCallback = lambda fraction: None,
    scale: float = 1,
) -> bytes:
    return _Document(typeface, partial(_locate_font, typeface), scale).render_pages(pages, progress)


def render_pdfs(documents: Mapping[str, Sequence[DisplayList]], typeface: Typeface, creator: str) -> dict[str, bytes]:
    """Render many short documents. fpdf2 parses each font once per document, so it is given small subsets."""
    characters = defaultdict[tuple[Face, str, bool], set[str]](set)
    layers = (layer for pages in documents.values() for page in pages for layer in page.layers)
    for text in (primitive for layer in layers for primitive in layer.primitives if isinstance(primitive, Text)):
        for family, run in typeface.select_face(text.face).split_runs(text.text, text.bold):
            characters[text.face, family, text.bold].update(run)
    with TemporaryDirectory() as directory:
        subsets = {
            font: (_save_subset(*_locate_font(typeface, *font), "".join(used), Path(directory, f"{index}.otf")), 0)
            for index, (font, used) in enumerate(characters.items())
        }
        return {
            name: _Document(typeface, lambda *font: subsets[font], creator=creator).render_pages(pages)
            for name, pages in documents.items()
        }


def _locate_font(typeface: Typeface, face: Face, family: str, bold: bool) -> tuple[str, int]:
    return typeface.select_face(face).locate_font(family, bold)


def _save_subset(path: str, face_index: int, characters: str, output_path: Path) -> str:
    subsetter = subset.Subsetter(subset.Options(hinting=False, drop_tables=["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]))
    subsetter.populate(text=characters)
    with TTFont(path, fontNumber=face_index, recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.save(output_path)
    return str(output_path)


class _Document:
    """One PDF file. Its unit is the display lists' pixel, with y pointing down."""

    def __init__(self, typeface: Typeface, locate_font: FontLocator, scale: float = 1, creator: str = "dtlearn"):
        self._typeface, self._locate_font = typeface, locate_font
        self._pdf = FPDF(unit=POINTS_PER_PIXEL * scale)
        self._pdf.set_auto_page_break(False)
        self._pdf.set_creation_date(CREATION_DATE)
        self._pdf.set_creator(creator)
        self._pdf.alias_nb_pages("")  # or "{nb}" in a label becomes the page count
        self._pdf.c_margin = 0

    def render_pages(self, pages: Sequence[DisplayList], progress: ProgressCallback = lambda fraction: None) -> bytes:
        pdf = self._pdf
        for index, page in enumerate(pages):
            progress(index / len(pages))
            pdf.add_page(format=(page.width, page.height))
            pdf.set_fill_color(page.colour)
            pdf.rect(0, 0, page.width, page.height, "F")
            for area, primitives in page.layers:
                with (
                    pdf.local_context(stroke_cap_style="butt"),
                    pdf.rect_clip(area.left, area.top, area.width, area.height),
                ):
                    for primitive in primitives:
                        if isinstance(primitive, Shape):
                            self._draw_shape(primitive, area.left, area.top)
                        else:
                            self._draw_text(primitive, area.left, area.top)
        return bytes(pdf.output())

    def _draw_shape(self, shape: Shape, left: float, top: float) -> None:
        pdf = self._pdf
        if shape.fill:
            pdf.set_fill_color(shape.fill)
        if shape.line:
            pdf.set_draw_color(shape.line)
            pdf.set_line_width(shape.width)
            pdf.set_dash_pattern(DASH_LENGTH * shape.dashed, DASH_GAP * shape.dashed)
        if style := "D" * bool(shape.line) + "F" * bool(shape.fill):
            pdf.polyline([(left + x, top + y) for x, y in shape.corners], polygon=shape.closed, style=style)

    def _draw_text(self, text: Text, left: float, top: float) -> None:
        pdf, x, y = self._pdf, left + text.points[0], top + text.points[1]
        typeface = self._typeface.select_face(text.face)
        runs = typeface.split_runs(text.text, text.bold)
        if missing := typeface.missing:  # fpdf2 would omit these characters
            runs = typeface.split_runs(text.text.translate(dict.fromkeys(map(ord, missing), "□")), text.bold)
        widths = [self._measure_run(run, text) for _, run in runs]
        pdf.set_text_color(text.colour)
        with pdf.rotation(90, x, y) if text.rotated else nullcontext():
            x -= ANCHOR_FRACTIONS[text.anchor] * sum(widths)
            for (family, run), width in zip(runs, widths, strict=True):
                self._select_font(text.face, family, text.bold, text.size)
                self._draw_run(run, x, y + BASELINE * text.size, width)
                x += width

    def _measure_run(self, run: str, text: Text) -> float:
        """Without shaping there is no kerning, so the characters' widths add up."""
        parts = [run] if _needs_shaping(run) else run
        return sum(self._typeface.measure_text(part, text.size, text.bold, text.face) for part in parts)

    def _select_font(self, face: Face, family: str, bold: bool, size: float) -> None:
        name = f"{face} {family} {bold}".lower()
        if name not in self._pdf.fonts:
            path, face_index = self._locate_font(face, family, bold)
            self._pdf.add_font(name, fname=path, collection_font_number=face_index)
        self._pdf.set_font(name, size=size * self._pdf.k)

    def _draw_run(self, run: str, x: float, baseline: float, width: float) -> None:
        pdf = self._pdf
        if _needs_shaping(run):
            pdf.set_text_shaping(True)
            pdf.set_xy(x, baseline - 0.8 * pdf.font_size)  # a cell's baseline is 0.8 of its height below its top
            pdf.cell(width, text=run)
            pdf.set_text_shaping(False)
        else:
            pdf.text(x, baseline, run)


def _needs_shaping(run: str) -> bool:
    """Whether `run` has right-to-left letters or combining marks. Shaping all text would be slow."""
    return not run.isascii() and any(bidirectional(c) in ("R", "AL") or category(c) in ("Mn", "Mc") for c in run)

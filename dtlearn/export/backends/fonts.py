"""Font fallback and text measurement without a display.

matplotlib is slow to import, so it is imported only for a family or a character outside BUNDLED_FILES.
"""

import logging
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import ImageDraw, ImageFont

from dtlearn.view.graphics.style import Face

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties

SANS, SERIF, MONO = "DejaVu Sans", "STIXGeneral", "DejaVu Sans Mono"
# The files that come with matplotlib: a stem, and the suffixes for regular, bold, italic and bold italic.
BUNDLED_FILES = {
    SANS: ("DejaVuSans", ("", "-Bold", "-Oblique", "-BoldOblique")),
    SERIF: ("STIXGeneral", ("", "Bol", "Italic", "BolIta")),
    MONO: ("DejaVuSansMono", ("", "-Bold", "-Oblique", "-BoldOblique")),
}
# Tried before the others, for a letter that the chosen font lacks: Linux, macOS, Windows.
FALLBACK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei")
CONTROL_WHITESPACE = dict.fromkeys(map(ord, "\t\n\v\f\r"), " ")
REFERENCE_SIZE = 256  # pixels: so large that hinting does not change a width

# Many families have no bold, and matplotlib would log that for every text.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "font weight" not in str(record.msg))


class Typeface:
    """One family, with fallbacks for the characters it lacks. FreeType needs one instance per thread."""

    def __init__(self, family: str, style: str = "regular") -> None:
        self.is_installed = family in BUNDLED_FILES or family in _list_families() or family in _list_families(True)
        self.families = [family if self.is_installed else SANS]  # then the fallbacks used
        self.missing: set[str] = set()  # characters that no font has
        self._style, self._math_faces = style, dict[Face, Typeface]()
        self._get_family, self.get_font = cache(self._find_family), cache(self._load_font)
        self._get_width = cache(self._compute_width)

    def select_face(self, face: Face) -> Typeface:
        """Return this typeface for prose, or the serif typeface in which formulas are set."""
        if face != "text" and face not in self._math_faces:
            self._math_faces[face] = Typeface(SERIF, "italic" if face == "math-italic" else "regular")
            self._math_faces[face].missing = self.missing
        return self._math_faces.get(face, self)

    def measure_text(self, text: str, size: int, bold: bool, face: Face = "text") -> float:
        return self.select_face(face)._get_width(text, bold) * size / REFERENCE_SIZE

    def measure_hinted(self, text: str, size: float, bold: bool) -> float:
        """The width in pixels at exactly this `size`, as `draw_text` draws it."""
        return sum(self.get_font(family, size, bold).getlength(run) for family, run in self.split_runs(text, bold))

    def draw_text(self, draw: ImageDraw.ImageDraw, x: float, y: float, text: str, size: float, bold: bool) -> None:
        """Draw on a mask. `x` is the left edge and `y` the baseline."""
        for family, run in self.split_runs(text, bold):
            font = self.get_font(family, size, bold)
            draw.text((x, y), run, 255, font, "ls")
            x += font.getlength(run)

    def split_runs(self, text: str, bold: bool) -> list[tuple[str, str]]:
        """Split `text` into (family, substring) runs."""
        groups = groupby(text.translate(CONTROL_WHITESPACE), lambda character: self._get_family(character, bold))
        return [(family, "".join(characters)) for family, characters in groups]

    def build_properties(self, families: list[str], bold: bool) -> FontProperties:
        from matplotlib.font_manager import FontProperties

        return FontProperties(
            family=families,
            style="italic" if "italic" in self._style else "normal",
            weight="bold" if bold or "bold" in self._style else "normal",
            variant="normal",
            stretch="normal",
        )

    def locate_font(self, family: str, bold: bool) -> tuple[str, int]:
        """Return the font's path, and its index if the file is a collection."""
        path = self._find_file(family, bold)
        return str(path), getattr(path, "face_index", 0)

    def _find_file(self, family: str, bold: bool) -> str:
        if family in BUNDLED_FILES:
            return _get_bundled_path(family, bold or "bold" in self._style, "italic" in self._style)
        from matplotlib.font_manager import fontManager

        return fontManager.findfont(self.build_properties([family], bold))

    def _load_font(self, family: str, size: float, bold: bool) -> ImageFont.FreeTypeFont:
        path, face_index = self.locate_font(family, bold)
        return ImageFont.truetype(path, size, face_index)

    def _compute_width(self, text: str, bold: bool) -> float:
        return self.measure_hinted(text, REFERENCE_SIZE, bold)

    def _find_family(self, character: str, bold: bool) -> str:
        if character == " " or unicodedata.category(character) in ("Cc", "Cf", "Cs"):  # no outline to test for
            return self.families[0]
        for family in self._iterate_candidates(character):
            if _has_glyph(self._find_file(family, bold), character):  # bold may have fewer
                self.families += [family] * (family not in self.families)
                return family
        self.missing.add(character)
        return self.families[0]

    def _iterate_candidates(self, character: str) -> Iterator[str]:
        yield from (*self.families, SANS, SERIF)
        for rescan in (False, True):
            known = _list_families(rescan)
            for family in dict.fromkeys([*FALLBACK_FONTS, *known]):
                if family in known and _has_glyph(known[family], character):
                    yield family


def list_families() -> list[str]:
    """The installed families with Latin-1 letters. Testing "é" excludes the non-Unicode TeX fonts."""
    return [family for family, path in _list_families(True).items() if _has_glyph(path, "é")]


def _get_bundled_path(family: str, bold: bool, italic: bool) -> str:
    spec, (stem, suffixes) = find_spec("matplotlib"), BUNDLED_FILES[family]
    assert spec and spec.origin
    return str(Path(spec.origin).parent / "mpl-data/fonts/ttf" / f"{stem}{suffixes[bold + 2 * italic]}.ttf")


@cache
def _list_families(rescan: bool = False) -> dict[str, str]:
    """Return one font file per family. matplotlib caches its list at first run; `rescan` updates it."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    if rescan:
        for path in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
            with suppress(OSError, RuntimeError, ValueError):  # such as a font of coloured bitmaps
                fontManager.addfont(path)
    regular_last = sorted(fontManager.ttflist, key=lambda f: (f.style == "normal", f.weight == 400, f.fname))
    # Last Resort has every letter, as a box.
    return {font.name: font.fname for font in regular_last if "LastResort" not in font.name.replace(" ", "")}


def _has_glyph(path: str, character: str) -> bool:
    """Whether the font draws `character` differently from U+10FFFF, a noncharacter."""
    try:
        font = _load_probe_font(str(path), threading.get_ident())
        glyph, placeholder = ((font.getlength(text), bytes(font.getmask(text))) for text in (character, "\U0010ffff"))
    except OSError:  # removed since the list was made, or not scalable
        return False
    return glyph != placeholder


@lru_cache(256)
def _load_probe_font(path: str, thread_id: int) -> ImageFont.FreeTypeFont:
    """`thread_id` only keys the cache: a FreeType face is not thread-safe."""
    return ImageFont.truetype(path, 16, layout_engine=ImageFont.Layout.BASIC)

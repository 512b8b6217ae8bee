"""Caches the fonts of one family by size and weight, because Tk loads fonts slowly."""

import tkinter as tk
from functools import cache, lru_cache
from tkinter.font import Font, families, nametofont
from typing import Literal

from dtlearn.export.backends.fonts import MONO, SANS, SERIF, list_families
from dtlearn.gui.widgets.text_images import FontSpec, TextImages, get_line_height, measure_text
from dtlearn.view.graphics.style import Face

MACOS_MATH_FAMILY = "Times New Roman"  # always installed, and close to STIX


def has_native_text(root: tk.Misc) -> bool:
    """False on X11 without Xft, where Tk draws jagged text and wrong glyphs outside Latin-1."""
    if root.tk.call("tk", "windowingsystem") != "x11":
        return True
    try:
        return str(root.tk.call("::tk::pkgconfig", "get", "fontsystem")) == "xft"
    except tk.TclError:
        return False


class FontCache:
    """`images` renders the text on a Tk without Xft, and is None where Tk draws it.

    `math_images` renders formulas in STIX, which Tk cannot load. It is None on macOS, where an image is blurred.
    """

    def __init__(self, root: tk.Misc, family: str | None, style: str) -> None:
        self.root, self._style = root, style
        self.images = None if has_native_text(root) else TextImages.get_instance(root)
        self.math_images = None if root.tk.call("tk", "windowingsystem") == "aqua" else TextImages.get_instance(root)
        default_family = nametofont("TkDefaultFont", root).actual("family")
        self.family: str = family or (SANS if self.images else default_family)
        self._tk_family = default_family if self.images else self.family
        self._fixed_family = nametofont("TkFixedFont", root).actual("family")
        self.get_math_font = cache(self._load_math_font)
        self._fonts: dict[tuple[int, bool, bool, bool], Font] = {}
        # Never shown: Tk unloads a font that nothing uses. The fixed name replaces the old holder.
        self._holder = tk.Canvas(root, name="font_holder")
        self.measure = lru_cache(20_000)(self._measure_text)

    def list_families(self) -> list[str]:
        """The families that the active renderer can draw, sorted. Windows prefixes vertical ones with @."""
        names = list_families() if self.images else families(self.root)
        return sorted({name for name in names if not name.startswith("@")}, key=str.casefold)

    def get_font(self, size: int, bold: bool = False, italic: bool = False, fixed: bool = False) -> Font:
        key = size, bold, italic, fixed
        if key not in self._fonts:
            spec = self.get_spec(*key)
            font = self._fonts[key] = Font(
                self.root,
                family=self._fixed_family if fixed else self._tk_family,
                size=-spec.size,  # negative means pixels
                weight="bold" if spec.bold else "normal",
                slant="italic" if spec.italic else "roman",
            )
            self._holder.create_text(0, 0, font=font)
            if self.images:
                self.images.font_specs[font.name] = spec
        return self._fonts[key]

    def get_spec(self, size: int, bold: bool = False, italic: bool = False, fixed: bool = False) -> FontSpec:
        if fixed:
            return FontSpec(MONO, max(size, 1), bold, italic)
        return FontSpec(self.family, max(size, 1), bold or "bold" in self._style, italic or "italic" in self._style)

    def get_line_height(self, size: int) -> int:
        return get_line_height(size) if self.images else self.get_font(size).metrics("linespace")

    def get_math_spec(self, size: int, bold: bool, face: Face) -> FontSpec:
        return FontSpec(SERIF, size, bold, face == "math-italic")

    def _load_math_font(self, size: int, bold: bool, face: Face) -> Font:
        slant: Literal["italic", "roman"] = "italic" if face == "math-italic" else "roman"
        font = Font(self.root, family=MACOS_MATH_FAMILY, size=-size, weight="bold" if bold else "normal", slant=slant)
        self._holder.create_text(0, 0, font=font)
        return font

    def _measure_text(self, text: str, size: int, bold: bool, face: Face = "text", fixed: bool = False) -> float:
        if face != "text":
            if self.math_images:
                return measure_text(text, self.get_math_spec(size, bold, face))
            return self.get_math_font(size, bold, face).measure(text)
        if self.images:
            return measure_text(text, self.get_spec(size, bold, fixed=fixed))
        return self.get_font(size, bold, fixed=fixed).measure(text)

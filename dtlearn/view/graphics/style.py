"""The theme, font size and text measurement that a scene needs from its renderer."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from dtlearn.view.graphics.theme import Theme
from dtlearn.view.text.numbers import elide_range

type Face = Literal["text", "math", "math-italic"]  # the user's font, or the serif font of formulas
TextMeasurer = Callable[[str, int, bool, Face], float]  # (text, size in pixels, bold, face) -> width
LINE_BREAK_PATTERN = re.compile("(?<![=≈−+×≤<>≥≠]) (?![≤<>≥≠])")  # never break after an operator
CONTROL_CHARACTER = re.compile("\r\n|[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def replace_control_characters(text: str) -> str:
    r"""Each becomes a space: a painter measures and draws one line, and SVG forbids most of them.

    >>> replace_control_characters("top\r\nshelf\tleft")
    'top shelf left'
    """
    return text if text.isprintable() else CONTROL_CHARACTER.sub(" ", text)


@dataclass(frozen=True)
class Style:
    theme: Theme
    em: float  # the base font size in pixels; every length is a multiple of it
    measurer: TextMeasurer
    is_interactive: bool = True  # False in an export

    def format_hint(self, text: str) -> str:
        """Return the interaction hint `text`, or "" in an export."""
        return text if self.is_interactive else ""

    def get_font_size(self, ems: float = 1) -> int:
        return max(1, round(self.em * ems))

    def measure_text(self, text: str, size: int, bold: bool = False, face: Face = "text") -> float:
        return self.measurer(replace_control_characters(text), size, bold, face)

    def elide_text(self, text: str, max_width: float, size: int, bold: bool = False) -> str:
        """Elide the middle of `text` to fit `max_width`: names often differ only at the end."""
        text = replace_control_characters(text)
        elided, kept_length = text, len(text)
        while kept_length > 0 and (width := self.measure_text(elided, size, bold)) > max_width:
            kept_length = min(kept_length - 1, int(kept_length * max_width / width))
            tail_length = max(kept_length, 0) // 3
            elided = elide_range(text, kept_length - tail_length, len(text) - tail_length) if kept_length > 0 else ""
        return elided

    def fit_text(self, text: str, max_width: float, size: int, bold: bool = False) -> tuple[str, int]:
        """Return `text` and a font size that fit `max_width`: shrink up to 20%, then elide."""
        min_size = round(size * 0.8)
        while size > min_size and self.measure_text(text, size, bold) > max_width:
            size -= 1
        return self.elide_text(text, max_width, size, bold), size

    def wrap_text(self, text: str, max_width: float, size: int, bold: bool = False, indent: str = "") -> list[str]:
        text = replace_control_characters(text)
        if self.measure_text(text, size, bold) <= max_width:
            return [text]
        first, *words = LINE_BREAK_PATTERN.split(text)
        lines = [first]
        for word in words:
            if self.measure_text(f"{lines[-1]} {word}", size, bold) <= max_width:
                lines[-1] += " " + word
            else:
                lines.append(indent + word)
        return [self.elide_text(line, max_width, size, bold) for line in lines]

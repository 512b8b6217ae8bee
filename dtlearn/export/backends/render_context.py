"""The state shared within one export: display options, fonts and notices for the user."""

import re
from dataclasses import replace

from dtlearn.export.backends.display_list import Layer, Shape, convert_to_primitive
from dtlearn.export.backends.fonts import SANS, Typeface
from dtlearn.export.backends.grayscale import GREYSCALE_THEME, convert_to_greyscale
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.scene import Area, Item, Key, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import THEMES, assign_class_colours
from dtlearn.view.text.numbers import format_list

EM = 17  # pixels
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # mostly invalid in XML


class RenderContext:
    def __init__(
        self,
        display_options: DisplayOptions,
        black_and_white: bool = False,
        default_font: str = SANS,
        class_labels: tuple[str, ...] = (),
    ) -> None:
        self.display_options, self.typeface = (
            display_options,
            Typeface(display_options.font or default_font, display_options.font_style),
        )
        theme = (
            GREYSCALE_THEME if black_and_white else assign_class_colours(THEMES[display_options.theme], class_labels)
        )
        self.style = Style(theme, EM * display_options.text_size, self.typeface.measure_text, is_interactive=False)
        self._notices: dict[str, str] = {}
        self._characters: set[str] = set()
        if not self.typeface.is_installed:
            self.add_notice("font", f'There is no font "{display_options.font}" to draw with, so {SANS} is used.')

    def add_notice(self, topic: str, notice: str) -> None:
        """Record `notice`, replacing any earlier notice on `topic`."""
        self._notices[topic] = notice

    @property
    def notices(self) -> list[str]:
        if missing := sorted(self.typeface.missing & self._characters):
            characters = format_list([f"{character} (U+{ord(character):04X})" for character in missing])
            self.add_notice("letters", f"No font here has {characters}. Install one that has, such as a Noto font.")
        return list(self._notices.values())

    def create_scene(self, width: float, height: float, em: float | None = None) -> Scene:
        return Scene(replace(self.style, em=em or self.style.em), Area(0, 0, width, height))

    def create_layer(self, area: Area, items: dict[Key, Item]) -> Layer:
        primitives = (
            convert_to_greyscale(items, self.style)
            if self.style.theme is GREYSCALE_THEME
            else map(convert_to_primitive, items.values())
        )
        return Layer(
            area,
            [
                primitive if isinstance(primitive, Shape) else self._normalize_text(primitive)
                for primitive in primitives
            ],
        )

    def _normalize_text(self, text: Text) -> Text:
        """Replace unwritable characters, and turn an indent into an offset: SVG drops leading spaces."""
        content, (x, y) = _UNWRITABLE.sub(" ", text.text), text.points
        if text.anchor == "w" and not text.rotated:
            indent = len(content) - len(content.lstrip(" "))
            x, content = x + indent * self.style.measure_text(" ", text.size, text.bold), content[indent:]
        self._characters.update(content)
        self.typeface.select_face(text.face).split_runs(content, text.bold)  # registers the fonts in use
        return text._replace(points=(x, y), text=content)

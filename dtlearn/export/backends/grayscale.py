"""The black-and-white style. Each class has a grey level and a marker, shown on its bar segments."""

from collections.abc import Iterator

from dtlearn.export.backends.display_list import Shape, convert_to_primitive
from dtlearn.view.graphics.scene import Area, Box, Item, Key, Mark, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import Theme, get_class_shape, select_text_colour

# Adjacent levels contrast strongly, and the first three stay distinct when photocopied.
GREY_LEVELS = tuple("#" + 3 * level for level in ("3A", "FE", "A6", "66", "DA", "22", "C0", "50", "EC", "8A"))
GREYSCALE_THEME = Theme(
    *("#F4F4F4", "#FFFFFF", "#000000", "#444444", "#9A9A9A", "#D4D4D4", "#000000", "#E8E8E8", "#000000"),
    classes=GREY_LEVELS,
    ramp=("#FDFDFD", "#1A1A1A"),
)
OUTLINE_WIDTH = 0.8  # pixels


def convert_to_greyscale(items: dict[Key, Item], style: Style) -> Iterator[Shape | Text]:
    """Yield the primitives of `items`, drawn in `GREYSCALE_THEME`, adding class markers and outlines."""
    items = dict(items)
    for key, item in list(items.items()):
        if isinstance(item, Box) and key[-2:-1] == ("class",) and isinstance(key[-1], int):
            _add_class_marker(items, key[:-2], key[-1], Area(*item.points), style)
    for key, item in items.items():
        primitive = convert_to_primitive(item)
        has_outline = (isinstance(item, Mark) and key[-1] != "shape") or item.colour in GREY_LEVELS
        if isinstance(primitive, Shape) and has_outline and not primitive.line:
            is_pale = item.colour not in GREY_LEVELS and item.colour != GREYSCALE_THEME.foreground
            primitive = primitive._replace(
                line=GREYSCALE_THEME.grey if is_pale else GREYSCALE_THEME.foreground, width=OUTLINE_WIDTH
            )
        yield primitive


def _add_class_marker(items: dict[Key, Item], bar: Key, code: int, area: Area, style: Style) -> None:
    """Add the marker of class `code` before its count or, if only one fits, instead of the count."""
    size, count, x = min(0.7 * area.height, 0.7 * style.em), items.get((*bar, "count", code)), area.x
    if isinstance(count, Text):
        width = style.measure_text(count.text, count.size, count.bold)
        if width + 1.6 * size <= area.width:
            items[*bar, "count", code] = count._replace(points=(x + 0.6 * size, area.y))
            x -= width / 2 + 0.1 * size
        elif code < 3:  # the grey level identifies the class
            return
        else:
            del items[*bar, "count", code]
    size = min(size, area.width - 1)
    if size >= 3:
        items[*bar, code, "shape"] = Mark(
            (x, area.y), select_text_colour(GREYSCALE_THEME.get_class_colour(code)), get_class_shape(code), size
        )

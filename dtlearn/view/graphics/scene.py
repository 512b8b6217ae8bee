"""A scene graph of keyed boxes, strokes, texts and marks, in pixels with y pointing down.

The window and the exporters paint the same scenes. An item that has the same key in two scenes is
interpolated between them during an animation.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dtlearn.view.graphics.style import Face, Style, replace_control_characters

Point = tuple[float, float]
Key = tuple[Hashable, ...]  # its first part names a group of items that move together
BASELINE = 0.35  # below a text's anchor, as a fraction of its size


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_centre(cls, x: float, y: float, width: float, height: float) -> Area:
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def contains_point(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def inset(self, dx: float, dy: float = 0) -> Area:
        return Area(self.left + dx, self.top + dy, self.right - dx, self.bottom - dy)

    def split_top(self, height: float) -> tuple[Area, Area]:
        """Return the top strip of `height`, and the remaining area."""
        cut = self.top + height
        return Area(self.left, self.top, self.right, cut), Area(self.left, cut, self.right, self.bottom)

    def split_left(self, width: float) -> tuple[Area, Area]:
        cut = self.left + width
        return Area(self.left, self.top, cut, self.bottom), Area(cut, self.top, self.right, self.bottom)

    def slice_width(self, start: float, end: float) -> Area:
        """Return the slice between the fractions `start` and `end` of the width."""
        return Area(self.left + start * self.width, self.top, self.left + end * self.width, self.bottom)


class Box(NamedTuple):
    points: tuple[float, ...]  # left, top, right, bottom
    colour: str  # "" leaves it unfilled
    outline: str = ""
    width: float = 1
    radius: float = 0
    dashed: bool = False


class Stroke(NamedTuple):
    points: tuple[float, ...]  # x, y, x, y, …
    colour: str
    width: float = 1
    dashed: bool = False


class Polygon(NamedTuple):
    points: tuple[float, ...]  # x, y of each corner
    colour: str
    outline: str = ""


class Text(NamedTuple):
    points: tuple[float, ...]  # x, y of the anchor, which is at half the text's height
    colour: str
    text: str
    size: int
    bold: bool = False
    anchor: str = "w"  # w, center or e
    rotated: bool = False  # by 90°, to read upwards
    face: Face = "text"


class Mark(NamedTuple):
    points: tuple[float, ...]  # x, y of the centre
    colour: str
    shape: str
    size: float


Item = Box | Polygon | Stroke | Text | Mark


class ScrollState(NamedTuple):
    """The visible rows of a long list, and the area of its scroll bar."""

    first: int
    visible_count: int
    total: int
    track: Area


@dataclass
class Scene:
    style: Style
    area: Area
    items: dict[Key, Item] = field(default_factory=dict)  # in painting order
    hotspots: list[tuple[Area, Any]] = field(default_factory=list)  # a Selection, or a function of x and y
    scroll: ScrollState | None = None

    # Used only for animation
    initial_items: dict[Key, Item] = field(default_factory=dict)  # start states of new items
    moving_marks: list[tuple[Mark, list[Point]]] = field(default_factory=list)  # each with its route
    get_position: Callable[[Hashable], Point | None] = lambda group: None  # also for hidden groups
    get_parent: Callable[[Hashable], Hashable | None] = lambda group: None

    def __setitem__(self, key: Key, item: Item) -> None:
        if isinstance(item, Text) and not item.text.isprintable():
            item = item._replace(text=replace_control_characters(item.text))
        self.items[key] = item

    def add_text(
        self, key: Key, text: str, area: Area, size: int, colour: str, bold: bool = False, anchor: str = "w"
    ) -> float:
        """Add one line of `text`, fitted to `area`, and return its width."""
        text, size = self.style.fit_text(text, area.width, size, bold)
        x = {"w": area.left, "center": area.x, "e": area.right}[anchor]
        self[key] = Text((x, area.y), colour, text, size, bold, anchor)
        return self.style.measure_text(text, size, bold)

    def add_heading(self, key: str, area: Area, title: str, subtitle: str = "") -> Area:
        """Add `title`, and `subtitle` at the right if it fits. Return the area below."""
        style = self.style
        strip, rest = area.split_top(1.8 * style.em)
        title_width = self.add_text(
            (key, "title"), title, strip, style.get_font_size(), style.theme.foreground, bold=True
        )
        if subtitle and title_width + style.em + style.measure_text(subtitle, style.get_font_size(0.9)) < strip.width:
            self.add_text((key, "aside"), subtitle, strip, style.get_font_size(0.9), style.theme.muted, anchor="e")
        return rest

    def add_highlight(self, key: Key, area: Area) -> None:
        """Highlight `area` with a box that is painted below all other items."""
        theme, em = self.style.theme, self.style.em
        self.items = {
            key: Box(area.inset(-0.2 * em), theme.highlight, theme.accent, radius=0.3 * em),
            **self.items,
        }

    def add_scroll_bar(self, area: Area, total: int, visible_count: int, first: int | None, focus: int = 0) -> range:
        """Return the visible rows, from `first` or else around `focus`. Add a bar if needed."""
        visible_count = max(visible_count, 1)
        if total <= visible_count:
            return range(total)
        if first is None:
            first = 0 if focus < visible_count else focus - visible_count // 2
        first = min(max(first, 0), total - visible_count)
        em, theme = self.style.em, self.style.theme
        track = area._replace(left=area.right + 0.3 * em, right=area.right + 0.7 * em)
        length = max(track.height * visible_count / total, em)
        top = track.top + (track.height - length) * first / (total - visible_count)
        if self.style.is_interactive:
            self["scroll", "track"] = Box(track, theme.fade_colour(theme.border, 0.5))
            self["scroll", "thumb"] = Box(track._replace(top=top, bottom=top + length), theme.grey)
        else:
            label, size = f"{first + 1:,}–{first + visible_count:,} of {total:,}", self.style.get_font_size(0.7)
            self["scroll", "part"] = Text((track.x, track.y), theme.muted, label, size, False, "center", True)
        self.scroll = ScrollState(first, visible_count, total, track.inset(-0.3 * em))
        return range(first, first + visible_count)

    def hit_test(self, x: float, y: float) -> Any:
        """Return the target of the topmost hotspot at (`x`, `y`), or None."""
        for area, target in reversed(self.hotspots):
            if area.contains_point(x, y):
                return target(x, y) if callable(target) else target
        return None

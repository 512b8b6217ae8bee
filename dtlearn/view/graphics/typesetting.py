"""Lays out an expression tree as texts and strokes, by a few of the rules in The TeXbook, appendix G.

Constants are in ems of the font size, and upward distances are measured from the baseline.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

from dtlearn.view.graphics.scene import BASELINE, Stroke, Text
from dtlearn.view.graphics.style import Face, Style, TextMeasurer, replace_control_characters
from dtlearn.view.text.expression import (
    RELATIONS,
    SUM,
    Alternative,
    Brackets,
    Expression,
    Fraction,
    Operator,
    Root,
    Row,
    Script,
    Symbol,
    is_tall,
    split_before,
)

ASCENT, DESCENT, AXIS = 0.72, 0.2, 0.26  # AXIS is the height of a minus sign and of a fraction's rule
SCRIPT_SCALE, SUM_SCALE = 0.72, 1.25
RULE_WIDTH, CLEARANCE, ITALIC_CORRECTION = 0.05, 0.14, 0.05
CONTINUATION_INDENT = 1.5
MAX_CACHED_LAYOUTS = 5000


class Layout(NamedTuple):
    """A typeset expression, in pixels. Its origin is the left end of its baseline."""

    width: float
    ascent: float
    descent: float
    item: Text | Stroke | None = None
    children: Sequence[Placement] = ()

    @property
    def height(self) -> float:
        return self.ascent + self.descent

    def generate_items(self, x: float = 0, y: float = 0) -> Iterator[Text | Stroke]:
        """Yield the texts and strokes, with the origin at (`x`, `y`)."""
        if self.item:
            points = [value + (y if axis % 2 else x) for axis, value in enumerate(self.item.points)]
            yield self.item._replace(points=tuple(points))
        for child, dx, dy in self.children:
            yield from child.generate_items(x + dx, y + dy)


type Placement = tuple[Layout, float, float]  # with the x and y of its origin

# The keys are weak because a measurer may own Tk objects, which a worker thread must never release.
_LAYOUT_CACHES = WeakKeyDictionary[TextMeasurer, dict[Hashable, Layout]]()


def combine_layouts(placements: Sequence[Placement]) -> Layout:
    width = ascent = descent = 0.0
    for layout, x, y in placements:
        width = max(width, x + layout.width)
        ascent, descent = max(ascent, layout.ascent - y), max(descent, layout.descent + y)
    return Layout(width, ascent, descent, None, placements)


def concatenate_layouts(layouts: Iterable[Layout], gap: float = 0) -> Layout:
    x, placements = 0.0, list[Placement]()
    for layout in layouts:
        placements.append((layout, x, 0))
        x += layout.width + gap
    return combine_layouts(placements)


@dataclass(frozen=True)
class Typesetter:
    style: Style
    size: int  # pixels
    colour: str
    is_script: bool = False  # a script has no spaces around its operators, and its own scripts are no smaller

    def typeset(self, expression: Expression) -> Layout:
        """Return the layout of `expression`. It is cached, because consecutive steps share most of their terms."""
        cache = _LAYOUT_CACHES.setdefault(self.style.measurer, {})
        key = expression, self.size, self.colour, self.is_script, self.style.theme.background
        if (layout := cache.get(key)) is None:
            if len(cache) >= MAX_CACHED_LAYOUTS:
                cache.clear()
            layout = cache[key] = self._typeset_row(expression)
        return layout

    def _typeset_row(self, expression: Expression) -> Layout:
        """Adjacent symbols in one font and colour become one text, because each costs time to paint."""
        layouts: list[Layout] = []
        for font, parts in groupby(self._flatten(expression), self._get_font):
            if font:
                layouts.append(self._typeset_text("".join(p.text for p in parts if isinstance(p, Symbol)), *font))
            else:
                layouts += map(self._typeset_structure, parts)
        return layouts[0] if len(layouts) == 1 else concatenate_layouts(layouts)

    def wrap(self, expression: Expression, max_width: float) -> list[Layout]:
        """Return the rows of `expression`, broken before a relation if that suffices, or else before + or −.

        A term is never broken, so a row is wider than `max_width` if one term is.
        """
        if (whole := self.typeset(expression)).width <= max_width:
            return [whole]
        sides = [(side, self.typeset(side)) for side in split_before(expression, RELATIONS)]
        name_width, widest = sides[0][1].width, max(layout.width for _, layout in sides)
        is_aligned = name_width + widest <= max_width or name_width < 4 * self.size  # under the first relation
        indent = Layout(name_width if is_aligned else CONTINUATION_INDENT * self.size, 0, 0)
        rows: list[list[Layout]] = [[]]
        for side, layout in sides:
            is_whole = indent.width + layout.width <= max_width
            for piece in [layout] if is_whole else map(self.typeset, split_before(side, "+−")):
                if rows[-1] and sum(part.width for part in rows[-1]) + piece.width > max_width:
                    rows.append([indent])
                rows[-1].append(piece)
        return [concatenate_layouts(row) for row in rows]

    def _flatten(self, expression: Expression) -> Iterator[Expression]:
        match expression:
            case Row(parts):
                for part in parts:
                    yield from self._flatten(part)
            case Alternative(typeset):
                yield from self._flatten(typeset)
            case Operator(sign):
                yield Symbol(sign if self.is_script else f" {sign} ")
            case Brackets(body, pair) if not is_tall(body):
                yield from (Symbol(pair[0]), *self._flatten(body), Symbol(pair[1]))
            case _:
                yield expression

    def _get_font(self, part: Expression) -> tuple[Face, str, bool] | None:
        """Return the face, colour and boldness of `part`, or None if it is not text."""
        if not isinstance(part, Symbol) or part == SUM:
            return None
        theme = self.style.theme
        colour = self.colour if part.class_code is None else theme.get_class_text_colour(part.class_code)
        face: Face = "math-italic" if part.kind == "variable" else "math"
        return face, theme.accent if part.is_result else colour, part.is_result

    def _typeset_text(self, text: str, face: Face, colour: str, bold: bool) -> Layout:
        size, text = self.size, replace_control_characters(text)
        visible, space = text.strip(" "), round(0.25 * size)
        x = space * (len(text) - len(text.lstrip(" ")))
        width = self.style.measure_text(visible, size, bold, face) + space * (len(text) - len(visible))
        item = Text((x, -BASELINE * size), colour, visible, size, bold, face=face) if visible else None
        return Layout(width + ITALIC_CORRECTION * size * (face == "math-italic"), ASCENT * size, DESCENT * size, item)

    def _typeset_structure(self, part: Expression) -> Layout:
        match part:
            case Fraction(numerator, denominator):
                return self._typeset_fraction(self.typeset(numerator), self.typeset(denominator))
            case Script():
                return self._typeset_scripts(part)
            case Root(radicand):
                return self._typeset_root(self.typeset(radicand))
            case Brackets(body, pair):
                return self._typeset_brackets(self.typeset(body), pair)
        return self._typeset_sum(1)

    def _typeset_sum(self, scale: float) -> Layout:
        scaled = replace(self, size=round(scale * self.size))
        glyph = scaled._typeset_text("∑", "math", self.colour, False)
        return glyph._replace(ascent=0.77 * scaled.size, descent=0.27 * scaled.size)

    def _make_stroke(self, width: float, points: Iterable[tuple[float, float]]) -> Layout:
        xs, ys = zip(*points, strict=True)
        coordinates = tuple(value for point in zip(xs, ys, strict=True) for value in point)
        return Layout(width, -min(ys), max(ys), Stroke(coordinates, self.colour, max(RULE_WIDTH * self.size, 0.7)))

    def _typeset_fraction(self, numerator: Layout, denominator: Layout) -> Layout:
        size, axis = self.size, -round(AXIS * self.size)
        width = max(numerator.width, denominator.width) + 0.4 * size
        return combine_layouts(
            [
                (numerator, (width - numerator.width) / 2, axis - round(numerator.descent + 0.06 * size)),
                (denominator, (width - denominator.width) / 2, axis + round(denominator.ascent + 0.2 * size)),
                (self._make_stroke(width, [(0.12 * size, axis), (width - 0.12 * size, axis)]), 0, 0),
            ]
        )

    def _typeset_scripts(self, script: Script) -> Layout:
        size, base = self.size, self._typeset_sum(SUM_SCALE) if script.base == SUM else self.typeset(script.base)
        small = self if self.is_script else replace(self, size=round(SCRIPT_SCALE * size), is_script=True)
        lower, upper = (part and small.typeset(part) for part in (script.subscript, script.superscript))
        if script.base == SUM:
            width = max(part.width for part in (base, lower, upper) if part)
            placements: list[Placement] = [(base, (width - base.width) / 2, 0)]
            if lower:
                placements.append((lower, (width - lower.width) / 2, base.descent + lower.ascent + 0.05 * size))
            if upper:
                placements.append((upper, (width - upper.width) / 2, -base.ascent - upper.descent - 0.05 * size))
            return combine_layouts(placements)
        placements = [(base, 0, 0)]
        if lower:
            x = base.width - ITALIC_CORRECTION * size * (
                isinstance(script.base, Symbol) and script.base.kind == "variable"
            )
            placements.append((lower, x, round(base.descent + (0.12 * size if upper else 0))))
        if upper:
            placements.append((upper, base.width, -round(max(base.ascent - 0.32 * size, upper.descent + 0.2 * size))))
        combined = combine_layouts(placements)
        return combined._replace(width=combined.width + ITALIC_CORRECTION * size)

    def _typeset_root(self, radicand: Layout) -> Layout:
        size, top, bottom = self.size, -round(radicand.ascent + CLEARANCE * self.size), radicand.descent
        hook, width = bottom - min(0.45 * (bottom - top), 0.8 * size), radicand.width + 0.9 * size
        points = [(0.05 * size, hook + 0.1 * size), (0.2 * size, hook), (0.42 * size, bottom), (0.7 * size, top)]
        sign = self._make_stroke(width, [*points, (width - 0.05 * size, top)])
        return combine_layouts([(sign, 0, 0), (radicand, 0.78 * size, 0)])

    def _typeset_brackets(self, body: Layout, pair: str) -> Layout:
        size, top, bottom = self.size, -body.ascent - 0.05 * self.size, body.descent
        width = (0.25 if pair == "||" else 0.5) * size
        if pair == "()":
            fractions = [step / 10 for step in range(11)]
            points = [((0.42 - 1.1 * t * (1 - t)) * size, top + t * (bottom - top)) for t in fractions]
        else:
            stem, tip = width / 2, width if pair == "[]" else width / 2
            points = [(tip, top), (stem, top), (stem, bottom), (tip, bottom)]
        closing = [(width - x, y) for x, y in points]
        return concatenate_layouts([self._make_stroke(width, points), body, self._make_stroke(width, closing)])

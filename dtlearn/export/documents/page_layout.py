"""Lays out headings, paragraphs, tables and figures on pages, from the top down."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from dtlearn.export.backends.display_list import DisplayList, Layer
from dtlearn.export.backends.render_context import RenderContext
from dtlearn.view.graphics.scene import BASELINE, Area, Item, Scene, Stroke, Text
from dtlearn.view.graphics.typesetting import Layout, Typesetter
from dtlearn.view.text.expression import Expression

PAPER_SIZES = {"a4": (210 / 25.4 * 96, 297 / 25.4 * 96), "letter": (8.5 * 96, 11 * 96)}  # pixels
MARGIN = 76  # 2 cm
LEADING = 1.32
TABLE_FONT_SIZE = 0.92  # ems, in tables
_NUMBER_PATTERN = re.compile(r"[−–?-]?[\d.,]*%?")


class Paragraph(NamedTuple):
    text: str
    size: float = 1  # all lengths are in ems
    bold: bool = False
    indent: float = 0
    space: float = 0  # above it
    is_muted: bool = False
    formula: Expression | None = None  # typeset in place of `text`


class PageWriter:
    def __init__(self, context: RenderContext, paper: str, footer: str) -> None:
        self._context, self._size, self._footer = context, PAPER_SIZES[paper], footer
        self.style, self.body = context.style, Area(0, 0, *self._size).inset(MARGIN, MARGIN)
        self._pages: list[tuple[Scene, list[Layer]]] = []
        self._start_page()

    def add_heading(self, text: str, level: int = 1, keep: float = 7) -> None:
        """Add a heading, on a new page unless `keep` ems of following content fit below it."""
        size, space = ((1.75, 0), (1.25, 1.5), (1.05, 1.1))[level]
        self._ensure_space((space + size * LEADING + keep) * self.style.em)
        self.add_paragraphs(Paragraph(text, size, True, space=space))

    def add_paragraphs(self, *paragraphs: Paragraph) -> None:
        """Add `paragraphs`, keeping them on one page if they are short."""
        em = self.style.em
        rows = [
            (row, paragraph.indent * em, paragraph.space * em * (index == 0))
            for paragraph in paragraphs
            for index, row in enumerate(self._lay_out_paragraph(paragraph))
        ]
        self._ensure_space(min(sum(row.height + space for row, _, space in rows), self.body.height / 4))
        for row, indent, space in rows:
            strip = self._allocate_strip(row.height, space)
            for item in row.generate_items(strip.left + indent, strip.top + row.ascent):
                self._add_item(item)

    def _lay_out_paragraph(self, paragraph: Paragraph) -> list[Layout]:
        """Return the rows of `paragraph`, with their leading. A formula with a term that is too wide is set as text."""
        size, width = self.style.get_font_size(paragraph.size), self.body.width - paragraph.indent * self.style.em
        colour = self.style.theme.muted if paragraph.is_muted else self.style.theme.foreground
        if paragraph.formula:
            rows, gap = Typesetter(self.style, size, colour).wrap(paragraph.formula, width), 0.22 * size
            if all(row.width <= width for row in rows):
                return [row._replace(ascent=row.ascent + gap, descent=row.descent + gap) for row in rows]
        lines = self._wrap_text(paragraph.text, width, size, paragraph.bold, "      " * bool(paragraph.indent))
        texts = (Text((0, -BASELINE * size), colour, line, size, paragraph.bold) for line in lines)
        return [Layout(width, (LEADING / 2 + BASELINE) * size, (LEADING / 2 - BASELINE) * size, t) for t in texts]

    def measure_columns(self, table: Sequence[Sequence[str]]) -> list[float]:
        size, measure = self.style.get_font_size(TABLE_FONT_SIZE), self.style.measure_text
        return [
            max(measure(cell, size, True) for cell in column) + 1.1 * self.style.em
            for column in zip(*table, strict=True)
        ]

    def add_table(self, table: Sequence[Sequence[str]], bold: Collection[int] = ()) -> None:
        """Add `table` with horizontal rules. The header row repeats on each page, and wide cells wrap."""
        em, size, widths = self.style.em, self.style.get_font_size(TABLE_FONT_SIZE), self.measure_columns(table)
        while sum(widths) > self.body.width:
            widths[widths.index(max(widths))] -= 2
        left = self.body.x - sum(widths) / 2
        edges = [left + sum(widths[:index]) for index in range(len(widths) + 1)]
        is_numeric = [all(map(_NUMBER_PATTERN.fullmatch, column[1:])) for column in zip(*table, strict=True)]

        def wrap_cells(number: int) -> list[list[str]]:
            is_bold = number == 0 or number in bold
            return [self._wrap_text(t, w - em, size, is_bold) for t, w in zip(table[number], widths, strict=True)]

        def measure_row(number: int) -> float:
            return max(map(len, wrap_cells(number))) * size * LEADING + 0.15 * em

        def draw_rule(width: float, space: float = 0) -> None:
            y = self._allocate_strip(0.3 * em, space, may_break=False).y
            self._add_item(Stroke((edges[0], y, edges[-1], y), self.style.theme.foreground, width))

        def draw_row(number: int) -> None:
            top = self._allocate_strip(measure_row(number), may_break=False).top + 0.075 * em
            for index, lines in enumerate(wrap_cells(number)):
                x, anchor = (edges[index + 1] - em / 2, "e") if is_numeric[index] else (edges[index] + em / 2, "w")
                for line_index, line in enumerate(lines):
                    y, is_bold = top + (line_index + 0.5) * size * LEADING, number == 0 or number in bold
                    self._add_item(Text((x, y), self.style.theme.foreground, line, size, is_bold, anchor))

        def draw_header() -> None:
            draw_rule(1.1, 0.5 * em)
            draw_row(0)
            draw_rule(0.6)

        total_height = sum(map(measure_row, range(len(table)))) + 1.5 * em
        self._ensure_space(total_height if total_height < self.body.height / 4 else 7 * em)
        draw_header()
        for number in range(1, len(table)):
            if self._y + measure_row(number) > self.body.bottom:
                draw_rule(0.6)
                self._start_page()
                draw_header()
            draw_row(number)
        draw_rule(1.1)

    def add_figure(self, scene: Scene) -> None:
        strip = self._allocate_strip(scene.area.height)
        area = Area.from_centre(strip.x, strip.y, scene.area.width, strip.height)
        self._pages[-1][1].append(self._context.create_layer(area, scene.items))

    def build_pages(self) -> list[DisplayList]:
        muted, size, display_lists = self.style.theme.muted, self.style.get_font_size(0.8), []
        footer_area = Area.from_centre(self.body.x, self.body.bottom + MARGIN / 2, self.body.width, size)
        for number, (page, figures) in enumerate(self._pages, 1):
            page.add_text(("footer",), self._footer, footer_area.slice_width(0, 0.85), size, muted)
            page.add_text(("folio",), f"{number} of {len(self._pages)}", footer_area, size, muted, anchor="e")
            layers = [self._context.create_layer(page.area, page.items), *figures]
            display_lists.append(DisplayList(*self._size, self.style.theme.background, layers))
        return display_lists

    def _wrap_text(self, text: str, available_width: float, size: int, bold: bool, indent: str = "") -> list[str]:
        """Wrap `text` without truncating. A word wider than `available_width`, such as CJK text, is split."""
        lines = [""]
        for word in re.findall(r"\s*\S+", text):
            pieces = (
                [word] if self.style.measure_text(indent + word.lstrip(), size, bold) <= available_width else list(word)
            )
            for piece in pieces:
                if lines[-1].strip() and self.style.measure_text(lines[-1] + piece, size, bold) > available_width:
                    lines.append(indent + piece.lstrip())
                else:
                    lines[-1] += piece
        return lines

    def _add_item(self, item: Item) -> None:
        page = self._pages[-1][0]
        page[len(page.items),] = item

    def _allocate_strip(self, height: float, space: float = 0, may_break: bool = True) -> Area:
        if may_break:
            self._ensure_space(height + space)
        top = self._y + space * (self._y > self.body.top)
        self._y: float = top + height
        return self.body._replace(top=top, bottom=self._y)

    def _ensure_space(self, height: float) -> None:
        if self._y + height > self.body.bottom and self._y > self.body.top:
            self._start_page()

    def _start_page(self) -> None:
        self._pages.append((self._context.create_scene(*self._size), []))
        self._y = self.body.top

"""The data types of a lesson. docs/lessons.md describes the format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dtlearn.model.errors import UserError
from dtlearn.teach.run_config import RunConfig
from dtlearn.view.selection import Selection
from dtlearn.view.text.expression import Expression

TABS = ("plot", "rows", "rules", "algorithm", "accuracy", "try a case", "overfitting", "compare")
SIDE_PANES = ("evidence", "curves", "code")  # alternatives for the right-hand pane
MAX_ANSWERS, MAX_REPORTED_ERRORS = 5, 10


class Span(NamedTuple):
    text: str
    style: str  # "", "strong", "em", "code" or "formula"
    line: int
    formula: Expression | None = None  # once resolved; `text` is then its plain text, and before that its LaTeX


class Paragraph(NamedTuple):
    spans: tuple[Span, ...]
    kind: str = "text"  # or "item", "quote", "heading" or "code"
    marker: str = ""  # an item's bullet or number

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


class Answer(NamedTuple):
    label: Paragraph
    is_correct: bool
    feedback: tuple[Paragraph, ...]


class Setting(NamedTuple):
    name: str
    value: str
    line: int


@dataclass(frozen=True)
class Page:
    title: str
    line: int
    settings: tuple[Setting, ...] = ()
    paragraphs: tuple[Paragraph, ...] = ()
    answers: tuple[Answer, ...] = ()


class Listing(NamedTuple):
    """An excerpt of the engine's source."""

    title: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class ResolvedPage:
    """A page with its placeholders resolved, and the run, step and panes shown beside it."""

    page: Page
    run_config: RunConfig
    step: int
    last_step: int  # a presenter's remote steps up to here before it turns the page
    panes: tuple[str, ...]
    selection: Selection | None = None
    listing: Listing | None = None


@dataclass(frozen=True)
class Lesson:
    path: Path
    pages: tuple[ResolvedPage, ...]
    teachers_note: Page | None

    @property
    def title(self) -> str:
        return self.pages[0].page.title


class ErrorCollector:
    """Collects a lesson's errors with their line numbers, to report several at once."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self.errors: list[tuple[int, str]] = []

    def add_error(self, line: int, message: str) -> None:
        self.errors.append((line, message))

    @contextmanager
    def collect_errors_at(self, line: int) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.add_error(line, str(error))

    def raise_errors(self) -> None:
        lines = [f"{self._file_name}, line {line}: {message}" for line, message in sorted({*self.errors})]
        if len(lines) > MAX_REPORTED_ERRORS:
            lines[MAX_REPORTED_ERRORS:] = [f"… and {len(lines) - MAX_REPORTED_ERRORS} more."]
        if lines:
            raise UserError("\n".join(lines))

"""Opens a lesson, resolving every page's run, step and placeholders before the first page is shown."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from dtlearn.files.disk import read_bytes
from dtlearn.files.readers.encoding import split_lines
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.progress import ProgressCallback, ignore_progress
from dtlearn.model.steps.base import Step
from dtlearn.teach.lessons.formulas import resolve_formula
from dtlearn.teach.lessons.model import (
    SIDE_PANES,
    TABS,
    ErrorCollector,
    Lesson,
    Page,
    Paragraph,
    ResolvedPage,
    Setting,
    Span,
)
from dtlearn.teach.lessons.parser import parse_lesson
from dtlearn.teach.lessons.placeholders import resolve_placeholder
from dtlearn.teach.lessons.runs import OPTIONS, LessonRun, RunSpec, make_run_loader
from dtlearn.teach.lessons.source_listing import load_listing
from dtlearn.view.selection import CandidateSelection, Selection
from dtlearn.view.text.expression import format_plain

SETTINGS = ("data", "step", "until", "show", "point", "code", "check")
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
COMPARISONS: dict[str, Callable[[float, float], bool]] = {"<": operator.lt, ">": operator.gt, "=": operator.eq}
NUMBER_TRANSLATION = str.maketrans("−", "-", "%,")  # makes a formatted number parsable
MAX_LESSON_BYTES = 500_000  # bytes


def open_lesson(path: Path, progress: ProgressCallback = ignore_progress) -> Lesson:
    """Load the lesson at `path`. Raise one `UserError` that lists its errors by line."""
    errors = ErrorCollector(path.name)
    pages = parse_lesson(_read_lesson_text(path), errors)
    if pages and not any(setting.name == "data" for setting in pages[0].settings):
        errors.add_error(pages[0].line, 'The first page needs a ```dtlearn block with a line such as "data: iris".')
    errors.raise_errors()
    resolved_pages: list[ResolvedPage] = []
    resolver = LessonResolver(make_run_loader(path.parent, lambda: progress(len(resolved_pages) / len(pages))), errors)
    for page in pages:
        resolved_pages.append(resolver.resolve_page(page))
    errors.raise_errors()
    has_note = len(resolved_pages) > 1 and re.fullmatch("teacher.?s?.? notes?:?", pages[-1].title.lower())
    note = resolved_pages.pop().page if has_note else None
    return Lesson(path, tuple(resolved_pages), note)


def _read_lesson_text(path: Path) -> str:
    content = read_bytes(path, MAX_LESSON_BYTES + 1)
    if len(content) > MAX_LESSON_BYTES:
        raise UserError(f"{path.name} is too long for a lesson, which is a Markdown file.")
    try:
        return "\n".join(split_lines(content.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path.name}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from None


class LessonResolver:
    """Resolves pages in order. The data, options, step and panes carry over from each page to the next."""

    def __init__(self, get_run: Callable[[RunSpec], LessonRun], errors: ErrorCollector) -> None:
        self._get_run, self._errors = get_run, errors
        self._spec, self._index = RunSpec(""), 0
        self._panes: tuple[str, ...] = ("tree", "evidence")

    @property
    def _run(self) -> LessonRun:
        return self._get_run(self._spec)

    @property
    def _step(self) -> Step:
        return self._run.timeline.steps[self._index]

    def resolve_page(self, page: Page) -> ResolvedPage:
        self._go_to_step(page.settings)
        resolved = ResolvedPage(page, self._run.run_config, self._index, self._index, self._panes)
        for name, value, line in page.settings:
            with self._errors.collect_errors_at(line):
                if name == "show":
                    self._panes = _parse_panes(value)
                    resolved = replace(resolved, panes=self._panes)
                elif name == "until":
                    resolved = replace(resolved, last_step=self._find_later_step(value))
                elif name == "point":
                    resolved = replace(resolved, selection=self._parse_selection(value))
                elif name == "code":
                    resolved = replace(resolved, listing=load_listing(value))
                elif name == "check":
                    self._check_assertion(value)
        if resolved.listing:
            resolved = replace(resolved, panes=("code",))
        answers = (
            answer._replace(
                label=self._resolve_paragraph(answer.label), feedback=(*map(self._resolve_paragraph, answer.feedback),)
            )
            for answer in page.answers
        )
        filled = replace(page, paragraphs=(*map(self._resolve_paragraph, page.paragraphs),), answers=(*answers,))
        return replace(resolved, page=filled)

    def _go_to_step(self, settings: tuple[Setting, ...]) -> None:
        """Apply the data, option and step `settings`. Raise on any error, since later placeholders
        would refer to the wrong run.
        """
        previous_spec, error_count = self._spec, len(self._errors.errors)
        error_line = 0  # the line reported if the run is invalid
        for name, value, line in sorted(settings, key=lambda setting: setting.name != "data"):
            with self._errors.collect_errors_at(line):
                if name == "data":
                    self._spec, self._index, error_line = RunSpec(value), 0, line
                elif name in OPTIONS:
                    error_line = line if not error_line or self._is_spec_valid() else error_line
                    self._spec = self._spec.replace_option(name, value)
                elif name not in SETTINGS:
                    raise make_unknown_name_error("setting", name, [*SETTINGS, *OPTIONS])
        default = "first" if self._spec != previous_spec else str(self._index + 1)
        with self._errors.collect_errors_at(error_line):
            run = self._run
            _, text, line = next((s for s in settings if s.name == "step"), Setting("", default, error_line))
            with self._errors.collect_errors_at(line):
                self._index = run.find_step_index(text)
        if len(self._errors.errors) > error_count:
            self._errors.raise_errors()

    def _is_spec_valid(self) -> bool:
        try:
            return bool(self._run)
        except UserError:
            return False

    def _find_later_step(self, text: str) -> int:
        if (index := self._run.find_step_index(text)) <= self._index:
            raise UserError(f'"{text}" is step {index + 1}, and the page begins at step {self._index + 1}.')
        return index

    def _parse_selection(self, name: str) -> Selection:
        names = self._run.names
        if name not in names:
            raise make_unknown_name_error("attribute", name, names)
        if self._step.kind not in ("candidates", "split"):
            raise UserError('Only a step of the kind "candidates" or "split" has attributes to point at.')
        return CandidateSelection(names.index(name))

    def _check_assertion(self, assertion: str) -> None:
        """Check `assertion` against the engine's results: "{leaves} < 10", or "{test} = Outlook"."""
        outside_braces = PLACEHOLDER.sub(lambda match: "_" * len(match[0]), assertion)
        if not (comparison := re.search(" [<>=] ", outside_braces)):
            raise UserError('A check compares two things with <, > or = between spaces, as in "{leaves} < 10".')
        left, right = (
            PLACEHOLDER.sub(self._resolve_match, side)
            for side in (assertion[: comparison.start()], assertion[comparison.end() :])
        )
        try:
            is_true = COMPARISONS[comparison[0].strip()](
                *(float(s.translate(NUMBER_TRANSLATION)) for s in (left, right))
            )
        except ValueError:
            is_true = comparison[0] == " = " and left == right
        if not is_true:
            raise UserError(f"This check fails: it is not true that {left}{comparison[0]}{right}.")

    def _resolve_paragraph(self, paragraph: Paragraph) -> Paragraph:
        return (
            paragraph
            if paragraph.kind == "code"
            else paragraph._replace(spans=(*map(self._resolve_span, paragraph.spans),))
        )

    def _resolve_span(self, span: Span) -> Span:
        def resolve_match(match: re.Match[str]) -> str:
            with self._errors.collect_errors_at(span.line + span.text.count("\n", 0, match.start())):
                return self._resolve_match(match)
            return ""

        if span.style == "formula":
            with self._errors.collect_errors_at(span.line):
                formula = resolve_formula(span.text, self._resolve_placeholder)
                return span._replace(text=format_plain(formula), formula=formula)
        if span.style in ("code", "formula"):
            return span
        return span._replace(text=PLACEHOLDER.sub(resolve_match, span.text).replace("\n", " "))

    def _resolve_placeholder(self, expression: str) -> str:
        return resolve_placeholder(expression, self._spec, self._step, self._get_run)

    def _resolve_match(self, match: re.Match[str]) -> str:
        if match[1] is not None:
            return self._resolve_placeholder(match[1])
        if len(match[0]) == 1:
            raise UserError("A brace has no partner. For a plain one, write {{ or }}.")
        return match[0][0]


def _parse_panes(text: str) -> tuple[str, ...]:
    known = ["tree", *(side for side in SIDE_PANES if side != "code"), *TABS]
    panes = tuple(word.strip().lower() for word in text.split(","))
    if unknown := [pane for pane in panes if pane not in known]:
        raise make_unknown_name_error("pane", unknown[0], known)
    if len(panes) > 2 or (len(panes) == 2 and panes.count("tree") != 1):
        raise UserError("Beside a lesson there is room for one pane, or for the tree and one other.")
    return panes

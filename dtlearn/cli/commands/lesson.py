"""Open the window on a lesson."""

import textwrap
from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dtlearn.cli.console import show_progress
from dtlearn.cli.flags import Parser
from dtlearn.files.lesson_progress import resolve_lesson_path

if TYPE_CHECKING:
    from dtlearn.teach.lessons.model import Page, Paragraph


def add_arguments(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help='a name or number from "dtlearn lessons", or a Markdown file')
    parser.add_argument(
        "--print", action="store_true", help="check the lesson and print it, with its numbers and answers"
    )


def run(args: Namespace) -> None:
    from dtlearn.teach.lessons.resolver import open_lesson

    with show_progress("Preparing") as on_progress:
        lesson = open_lesson(resolve_lesson_path(args.name), on_progress)
    if args.print:
        pages = [*(resolved_page.page for resolved_page in lesson.pages), *filter(None, [lesson.teachers_note])]
        print("\n\n".join(block for page in pages for block in _format_page(page)))
    else:
        from dtlearn.gui.launch import launch_lesson

        launch_lesson(lesson)


def _format_page(page: Page) -> Iterator[str]:
    yield f"{page.title}\n{'-' * len(page.title)}"
    yield from (_format_paragraph(paragraph, f"{paragraph.marker} ".lstrip()) for paragraph in page.paragraphs)
    for answer in page.answers:
        text = _format_paragraph(answer.label, "[x] " if answer.is_correct else "[ ] ")
        yield "\n".join([text, *(_format_paragraph(paragraph, "      ") for paragraph in answer.feedback)])


def _format_paragraph(paragraph: Paragraph, prefix: str) -> str:
    if paragraph.kind == "code":
        return textwrap.indent(paragraph.text, prefix + "    ")
    return textwrap.fill(paragraph.text, 90, initial_indent=prefix, subsequent_indent=" " * len(prefix))

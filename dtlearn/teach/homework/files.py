"""Generates the files of a `HomeworkRequest` in memory, so that a failure writes no file."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, replace

from dtlearn.engine.rules.extraction import build_rule_list
from dtlearn.export.backends.fonts import SERIF
from dtlearn.export.backends.pdf import render_pdfs
from dtlearn.export.backends.render_context import EM, RenderContext
from dtlearn.export.documents.markup import LatexWriter, MarkdownWriter, MarkupWriter
from dtlearn.export.documents.page_layout import PageWriter
from dtlearn.files.tables.csv_writer import format_csv
from dtlearn.files.tables.number_spelling import format_cells
from dtlearn.model.attribute import format_number
from dtlearn.model.dataset import Dataset
from dtlearn.model.progress import ProgressCallback
from dtlearn.model.split_tests import ThresholdTest
from dtlearn.model.steps.rules import SimplificationStep
from dtlearn.teach.homework.documents import HomeworkDocument
from dtlearn.teach.homework.exercises import Exercise, generate_exercises
from dtlearn.teach.homework.output import INSTRUCTOR, PDF_CREATOR, STUDENTS, Files
from dtlearn.teach.homework.topics import FORMATS, HomeworkRequest
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.rules.text import format_list_rule
from dtlearn.view.text.numbers import format_fixed
from dtlearn.view.text.tree_text import format_prediction

SEED_BITS = 64
PAGE_WRITERS = {"pdf": PageWriter, "markdown": MarkdownWriter, "latex": LatexWriter}


def generate_homework_files(request: HomeworkRequest, progress: ProgressCallback = lambda fraction: None) -> Files:
    """The seed regenerates every key, so only seed.txt holds it: a key may be returned to its student."""
    if request.seed is None:
        request = replace(request, seed=secrets.randbits(SEED_BITS))
    context = RenderContext(DisplayOptions(text_size=14 / EM), black_and_white=True, default_font=SERIF)
    files, sheets, keys, marking_rows = {}, {}, {}, []
    for number, exercise in enumerate(generate_exercises(request), 1):
        progress((number - 1) / request.count)
        name = f"{number:0{max(2, len(str(request.count)))}}"
        files[f"{STUDENTS}/{name}.csv"] = _encode_csv(exercise.data)
        if exercise.validation_data:
            files[f"{STUDENTS}/{name}-pruning.csv"] = _encode_csv(exercise.validation_data)
        footer = f"Sheet {name}  ·  {request.topic}"
        sheet, key = (PAGE_WRITERS[request.format](context, request.paper, footer) for _ in range(2))
        HomeworkDocument(context, sheet, exercise).write_questions(name)
        HomeworkDocument(context, key, exercise).write_key(name, _format_command(name, exercise))
        sheets[f"{STUDENTS}/{name}.{FORMATS[request.format]}"] = sheet
        keys[f"{INSTRUCTOR}/{name}-key.{FORMATS[request.format]}"] = key
        marking_rows.append(_build_marking_row(name, exercise))
    table = format_csv([list(marking_rows[0]), *(list(row.values()) for row in marking_rows)])
    flags = " ".join(f"--{name} {value}" for name, value in asdict(request).items())
    return {
        **files,
        **_render_documents(context, sheets),  # separately, so that a sheet embeds no glyphs of the keys
        **_render_documents(context, keys),
        f"{INSTRUCTOR}/key.csv": table.encode(),
        f"{INSTRUCTOR}/seed.txt": f"dtlearn exercises {flags} -o DIR\n".encode(),
    }


def _encode_csv(data: Dataset) -> bytes:
    cells = zip(*(format_cells(column, 0, len(data)) for column in data.columns), strict=True)
    return format_csv([[column.name for column in data.columns], *cells]).encode()


def _render_documents(context: RenderContext, documents: Mapping[str, PageWriter]) -> Files:
    texts = {name: pages.get_text().encode() for name, pages in documents.items() if isinstance(pages, MarkupWriter)}
    page_lists = {name: writer.build_pages() for name, writer in documents.items() if name not in texts}
    return texts or render_pdfs(page_lists, context.typeface, PDF_CREATOR)


def _format_command(name: str, exercise: Exercise) -> str:
    """Return the command line that opens the run of `exercise` in the window."""
    flags = [
        f"--{option.replace('_', '-')}" + ("" if value is True else f" {value}")
        for option, value in exercise.topic.settings.items()
    ]
    validation = [f"--validation {STUDENTS}/{name}-pruning.csv"] * bool(exercise.validation_data)
    return " ".join([f"dtlearn {STUDENTS}/{name}.csv", *flags, *validation])


def _build_marking_row(name: str, exercise: Exercise) -> dict[str, str]:
    """Return one row of the marking table, in ASCII so that any spreadsheet can read it."""
    root, last = exercise.root_split, exercise.steps[-1]
    test, names = root.chosen.test, [attribute.name for attribute in exercise.data.attributes]
    assert test
    rules = last.rules if isinstance(last, SimplificationStep) else build_rule_list(exercise.tree)
    return {
        "sheet": name,
        "root": test.attribute.name,
        "root_score": f"{root.chosen.score:.10f}",
        "threshold": format_number(test.threshold) if isinstance(test, ThresholdTest) else "",
        "scores": "; ".join(f"{names[c.column]} {format_fixed(c.score)}" for c in root.contest.candidates),
        "leaves": str(exercise.tree.n_leaves),
        "prediction": format_prediction(exercise.leaf),
        "rules": "; ".join(format_list_rule(rules, rule) for rule in rules).replace("≤", "<="),
        "command": _format_command(name, exercise),
    }

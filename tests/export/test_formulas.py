"""Users' text inside a formula stays text in every format."""

import shutil
import subprocess

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.export.backends.render_context import RenderContext
from dtlearn.export.documents.markup import LatexWriter, MarkdownWriter
from dtlearn.export.documents.page_layout import Paragraph
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.presenter import format_calculation
from dtlearn.view.text.line import list_definitions, make_definition_note
from tests.export.parsing import read_pdf_pages

VALUES = [r"\input{x}", "$5 & 10%_#1^~", "two\nlines <b>"]
DATA = dtlearn.Dataset.from_arrays([[value] for value in VALUES * 3], list("aababbabb"), names=["R&D_{1}$"])


def write_calculations(writer_class, runs):
    writer = writer_class(RenderContext(DisplayOptions()), "a4", "")
    for data, options in runs:
        problem = build_problem(data, Options(**options))
        for step in training.generate_steps(problem):
            lines = format_calculation(problem, step)
            for line in [*map(make_definition_note, list_definitions(lines)), *lines]:
                if line.formula:
                    writer.add_paragraphs(Paragraph(line.text, indent=2, formula=line.displayed_formula))
    return writer.get_text()


def test_markdown_writes_a_formula_with_special_characters_as_escaped_text():
    text = write_calculations(MarkdownWriter, [(DATA, {})])
    assert r"- $H(S) = -\frac{4}{9} \log_{2} \frac{4}{9} - \frac{5}{9} \log_{2} \frac{5}{9} = \mathbf{0.991}$" in text
    assert r"- H(\\input{x}) = " in text and r"- H(\$5 \& 10%\_#1^\~) = " in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_of_every_measure_and_textbook_compiles(tmp_path):
    golf, weather = dtlearn.load("golf-hours"), dtlearn.load("weather-numeric")
    runs = [(DATA, {"book": book}) for book in ("han", "witten", "russell-norvig", "tan", "zhou")]
    runs += [(weather, {"method": "cart", "measure": name}) for name in ("error", "twoing", "chi-square", "ks")]
    runs += [(weather, {"prune": name}) for name in ("confidence", "pessimistic", "mdl")]
    runs += [(golf, {"measure": "sd", "max_depth": 1}), (weather, {"method": "c4.5", "simplify": True})]
    (tmp_path / "a.tex").write_text(text := write_calculations(LatexWriter, runs), encoding="utf-8")
    assert text.startswith("% !TEX program = pdflatex")
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "a.tex"], cwd=tmp_path, check=True)
    assert r"\input{x}" in read_pdf_pages(tmp_path / "a.pdf")[0]

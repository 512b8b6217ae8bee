"""Writes headings, paragraphs and tables as editable Markdown or LaTeX."""

import re
from collections.abc import Collection, Sequence

from dtlearn.export.backends.render_context import RenderContext
from dtlearn.export.documents.page_layout import PageWriter, Paragraph
from dtlearn.export.escaping import escape_markdown
from dtlearn.export.latex import build_latex_document, escape_latex
from dtlearn.export.latex_math import format_latex_math
from dtlearn.model.tree import Tree
from dtlearn.view.graphics.scene import Scene
from dtlearn.view.text.expression import Expression
from dtlearn.view.text.tree_text import format_tree

# Signs in prose that LaTeX's text fonts lack
_MATHS = {"≈": r"\approx", "₂": "_2", "²": "^2", "Σ": r"\sum", "α": r"\alpha", "χ": r"\chi"}
_IS_MATHS = re.compile(f"[{''.join(_MATHS)}]")
_UNSAFE_IN_MARKDOWN_MATHS = re.compile(r"[\\`*_\[\]|~$&<#%^{}\x00-\x1f]")


class MarkupWriter(PageWriter):
    """A `PageWriter` that produces text. It omits figures, and writes a tree as an outline."""

    def __init__(self, context: RenderContext, paper: str, footer: str) -> None:
        super().__init__(context, paper, footer)
        self._paper, self._blocks = paper, list[str]()

    def add_figure(self, scene: Scene) -> None:
        pass

    def add_outline(self, tree: Tree) -> None:
        raise NotImplementedError

    def get_text(self) -> str:
        return "\n\n".join(self._blocks) + "\n"


class MarkdownWriter(MarkupWriter):
    def add_heading(self, text: str, level: int = 1, keep: float = 7) -> None:
        self._blocks.append(f"{'#' * (level + 1)} {escape_markdown(' '.join(text.split()))}")

    def add_paragraphs(self, *paragraphs: Paragraph) -> None:
        def format_line(paragraph: Paragraph) -> str:
            if paragraph.formula and (maths := _format_markdown_maths(paragraph.formula)):
                return maths
            mark = "**" if paragraph.bold else "*" * paragraph.is_muted
            return mark + escape_markdown(paragraph.text) + mark

        calculations = "\n".join(f"- {format_line(paragraph)}" for paragraph in paragraphs if paragraph.indent)
        self._blocks += filter(
            None, [*(format_line(paragraph) for paragraph in paragraphs if not paragraph.indent), calculations]
        )

    def add_table(self, table: Sequence[Sequence[str]], bold: Collection[int] = ()) -> None:
        heading, *body = ("| " + " | ".join(map(escape_markdown, row)) + " |" for row in table)
        self._blocks.append("\n".join([heading, "|---" * len(table[0]) + "|", *body]))

    def add_outline(self, tree: Tree) -> None:
        self._blocks.append(f"```text\n{format_tree(tree)}\n```")


class LatexWriter(MarkupWriter):
    def add_heading(self, text: str, level: int = 1, keep: float = 7) -> None:
        self._blocks.append(rf"\{'sub' * level}section*{{{_escape_with_maths(text)}}}")

    def add_paragraphs(self, *paragraphs: Paragraph) -> None:
        def format_line(paragraph: Paragraph) -> str:
            if paragraph.formula:
                return rf"$\displaystyle {format_latex_math(paragraph.formula, _escape_with_maths)}$"
            text = _escape_with_maths(paragraph.text)
            return rf"\textbf{{{text}}}" if paragraph.bold else text

        lines = (r"\hspace*{2em}" * bool(paragraph.indent) + format_line(paragraph) for paragraph in paragraphs)
        self._blocks.append("\\\\\n".join(lines))

    def add_table(self, table: Sequence[Sequence[str]], bold: Collection[int] = ()) -> None:
        heading, *body = (" & ".join(map(_escape_with_maths, row)) + r" \\" for row in table)
        start = rf"\begin{{center}}\small\begin{{tabular}}{{{'l' * len(table[0])}}}\toprule"
        self._blocks.append("\n".join([start, heading, r"\midrule", *body, r"\bottomrule\end{tabular}\end{center}"]))

    def add_outline(self, tree: Tree) -> None:
        lines = (_escape_with_maths(line).replace("│  ", r"\hspace*{2em}") for line in format_tree(tree).splitlines())
        self._blocks.append("\\begin{quote}\n" + "\\\\\n".join(lines) + "\n\\end{quote}")

    def get_text(self) -> str:
        preamble = [
            rf"\documentclass[11pt,{self._paper}paper]{{article}}",
            r"\usepackage[margin=2cm]{geometry}",
            r"\usepackage{amsmath,booktabs,parskip}",
            r"\setlength{\lineskiplimit}{3pt}\setlength{\lineskip}{5pt}",  # keeps fractions on adjacent lines apart
        ]
        return build_latex_document(preamble, [super().get_text()]) + "\n"


def _format_markdown_maths(formula: Expression) -> str:
    """Return `formula` between dollar signs, or "" if its text has a character that viewers escape differently."""
    texts: list[str] = []

    def record_text(text: str) -> str:
        texts.append(text)
        return text

    maths = format_latex_math(formula, record_text)
    return "" if _UNSAFE_IN_MARKDOWN_MATHS.search("".join(texts)) else f"${maths}$"


def _escape_with_maths(text: str) -> str:
    r"""
    >>> print(_escape_with_maths("1/2·log₂(1/2) ≈ 5%"))
    1/2$\cdot$log$_2$(1/2) $\approx$ 5\%
    """
    return _IS_MATHS.sub(lambda sign: f"${_MATHS[sign[0]]}$", escape_latex(text))

"""Escapes user text for LaTeX, and builds complete documents."""

import re

from dtlearn.export.escaping import split_escaped_lines

_SYMBOLS = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "#$%&_{}"},
        **{sign: "{" + sign + "}" for sign in "[]"},  # or a line break before them would take an argument
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        "<": "$<$",
        ">": "$>$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "≠": r"$\ne$",
        "−": "$-$",
        "·": r"$\cdot$",
        "×": r"$\times$",
    }
)
_LIGATURE = re.compile(r"([-,])(?=\1)")  # -- would become a dash, and ,, a quotation mark
_UNSUPPORTED_BY_PDFLATEX = re.compile(
    "[^\n -\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e–—‘’“”…€]"
)
_CJK = re.compile("[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]")
_CJK_FONTS = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei")  # Linux, macOS, Windows
_FALLBACK_FONTS = ("DejaVu Sans", "Arial")


def escape_latex(text: str, line_break: str = r"\newline ") -> str:
    r"""
    >>> print(escape_latex("R&D ≤ 5%"))
    R\&D $\le$ 5\%
    """
    lines = (_LIGATURE.sub(r"\1{}", line.translate(_SYMBOLS)) for line in split_escaped_lines(text))
    return line_break.join("{}" + line if line.startswith("*") else line for line in lines)


def build_latex_document(preamble: list[str], body: list[str]) -> str:
    """Return a LaTeX file whose first line names its compiler. `preamble` starts with the class."""
    text = "\n".join(body)
    if _UNSUPPORTED_BY_PDFLATEX.search(text):
        compiler, fonts = "xelatex", _build_font_preamble(_CJK_FONTS if _CJK.search(text) else _FALLBACK_FONTS)
    else:
        compiler, fonts = "pdflatex", [r"\usepackage[T1]{fontenc}", r"\usepackage{lmodern}"]
    lines = [f"% !TEX program = {compiler}", *preamble, *fonts, r"\begin{document}", text, r"\end{document}"]
    return "\n".join(lines)


def _build_font_preamble(fonts: tuple[str, ...]) -> list[str]:
    return [
        r"\usepackage{fontspec}",
        "% The last of these fonts that you have is used. A letter that it lacks is an error: name another.",
        *(rf"\IfFontExistsTF{{{font}}}{{\setmainfont{{{font}}}}}{{}}" for font in reversed(fonts)),
        r"\tracinglostchars=3",
    ]

"""Escapes user text for plain output, Markdown and DOT. See `latex.py` for LaTeX."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_MARKDOWN = re.compile(r"[\\`*_\[\]|~$&]|<(?! )")


def escape_controls(text: str) -> str:
    r"""Return `text` on one line, with control characters written as Python escape sequences.

    >>> print(escape_controls("two\nlines"))
    two\nlines
    """
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def escape_markdown(text: str) -> str:
    r"""Escape `text` for a Markdown table cell.

    >>> print(escape_markdown("a|b < 2 <i>"))
    a\|b < 2 \<i>
    """
    return "<br>".join(_MARKDOWN.sub(r"\\\g<0>", line) for line in split_escaped_lines(text))


def quote_dot(text: str) -> str:
    """Return `text` as a quoted DOT label. Graphviz decodes entities such as &lt; even in a plain label."""
    lines = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in split_escaped_lines(text))
    return '"' + "\\n".join(lines) + '"'


def split_escaped_lines(text: str) -> list[str]:
    return [escape_controls(line) for line in re.split("\r\n|\n", text)]

"""Parses Markdown into pages. HTML is plain text, a link keeps only its text, and code is never run."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from dtlearn.teach.lessons.formulas import scan_formula
from dtlearn.teach.lessons.model import MAX_ANSWERS, Answer, ErrorCollector, Page, Paragraph, Setting, Span

CHECKBOX = re.compile(r"\[([ xX])\] +")
UNINDENTED_FEEDBACK = re.compile(r"^[-*+] \[[ xX]\] .*\n+>", re.MULTILINE)


def parse_lesson(text: str, errors: ErrorCollector) -> list[Page]:
    """Return the pages of `text`. The title starts the first page, and each level 2 heading another."""
    if match := UNINDENTED_FEEDBACK.search(text):
        errors.add_error(text.count("\n", 0, match.end()) + 1, "Indent an answer's feedback by two spaces.")
        return []
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.inline.ruler.before("escape", "formula", scan_formula)
    blocks = SyntaxTreeNode(markdown.parse(text)).children
    if not blocks or blocks[0].tag != "h1":
        errors.add_error(_get_line_number(blocks[0]) if blocks else 1, 'A lesson begins with its title: "# Title".')
        return []
    pages: list[Page] = []
    for block in blocks:
        if block.tag in ("h1", "h2"):
            pages.append(Page(Paragraph(_parse_spans(block, errors)).text, _get_line_number(block)))
        else:
            pages[-1] = _append_block(pages[-1], block, errors)
    return pages


def _append_block(page: Page, block: SyntaxTreeNode, errors: ErrorCollector) -> Page:
    if block.type == "fence" and block.info.strip().lower() == "dtlearn":
        return replace(page, settings=(*page.settings, *_parse_settings(block, errors)))
    if block.type == "fence" and _is_mislabelled_settings(block):
        errors.add_error(
            _get_line_number(block), "Settings begin with ```dtlearn. To show them as code, write ```text."
        )
    if page.answers:
        errors.add_error(_get_line_number(block), 'The answers end a page. Begin a new one with "## Heading".')
    if block.type.endswith("_list") and any(map(_match_checkbox, block.children)):
        return replace(page, answers=_parse_answers(block, errors))
    return replace(page, paragraphs=(*page.paragraphs, *_parse_paragraphs(block, errors)))


def _is_mislabelled_settings(block: SyntaxTreeNode) -> bool:
    """Detect a settings block without its `dtlearn` label, which would silently use the wrong step."""
    language = block.info.strip().lower()
    is_misspelt = get_close_matches(language, ["dtlearn"], cutoff=0.7)
    return bool(is_misspelt or (not language and re.match("(data|step|show):", block.content)))


def _parse_settings(block: SyntaxTreeNode, errors: ErrorCollector) -> Iterator[Setting]:
    for number, line in enumerate(block.content.split("\n"), _get_line_number(block) + 1):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if name.startswith("#"):
            continue
        if colon and value:
            yield Setting(name.lower(), value, number)
        elif name:
            errors.add_error(number, 'A setting is written "name: value", and the block ends with ```.')
            return


def _parse_answers(block: SyntaxTreeNode, errors: ErrorCollector) -> tuple[Answer, ...]:
    answers = []
    for item in block.children:
        if checkbox := _match_checkbox(item):
            label, *feedback = (p for child in item.children for p in _parse_paragraphs(child, errors))
            first, *others = label.spans
            spans = first._replace(text=first.text[checkbox.end() :]), *others
            answers.append(Answer(Paragraph(spans), checkbox[1] != " ", tuple(feedback)))
        else:
            errors.add_error(_get_line_number(item), 'Every answer begins with "[ ]", or "[x]" if it is right.')
    if not any(answer.is_correct for answer in answers):
        errors.add_error(_get_line_number(block), 'No answer is right. Mark one with "[x]".')
    if not 2 <= len(block.children) <= MAX_ANSWERS:
        errors.add_error(_get_line_number(block), f"A question has 2 to {MAX_ANSWERS} answers.")
    return tuple(answers)


def _match_checkbox(item: SyntaxTreeNode) -> re.Match[str] | None:
    is_text = item.children and item.children[0].type == "paragraph"
    return CHECKBOX.match(item.children[0].children[0].content) if is_text else None


def _parse_paragraphs(block: SyntaxTreeNode, errors: ErrorCollector, kind: str = "text") -> Iterator[Paragraph]:
    match block.type:
        case "paragraph":
            yield Paragraph(_parse_spans(block, errors), kind)
        case "heading":
            yield Paragraph(_parse_spans(block, errors), "heading")
        case "fence" | "code_block":
            yield Paragraph((Span(block.content.rstrip("\n"), "code", _get_line_number(block)),), "code")
        case "table":
            errors.add_error(_get_line_number(block), 'A lesson cannot set a table. Use a list, or "show: rows".')
        case "blockquote":
            for child in block.children:
                yield from _parse_paragraphs(child, errors, "quote")
        case "bullet_list" | "ordered_list":
            for number, item in enumerate(block.children, int(block.attrs.get("start", 1))):
                inner = (p for child in item.children for p in _parse_paragraphs(child, errors, "item"))
                marker = "•" if block.type == "bullet_list" else f"{number}."
                yield from (p if n else p._replace(marker=marker) for n, p in enumerate(inner))


def _parse_spans(block: SyntaxTreeNode, errors: ErrorCollector) -> tuple[Span, ...]:
    """Return the spans of `block`. A line break does not end a span, so a placeholder can cross it."""
    spans: list[Span] = []
    line, styles = _get_line_number(block), [""]
    for token in block.children[0].to_tokens()[0].children or []:
        is_break = token.type.endswith("break")
        if token.type == "image":
            errors.add_error(line, 'A lesson cannot show an image. Show a pane instead, as with "show: plot".')
        elif token.type == "formula" and block.tag in ("h1", "h2"):
            spans.append(Span(f"${token.content}$", styles[-1], line))  # a title is plain text
        elif token.type == "formula":
            spans.append(Span(token.content, "formula", line))
            line += token.content.count("\n")
        elif token.tag in ("strong", "em"):
            styles = [*styles, token.tag] if token.nesting > 0 else styles[:-1]
        elif text := "\n" if is_break else token.content:
            style = "code" if token.type == "code_inline" else styles[-1]
            if spans and spans[-1].style == style:
                spans[-1] = spans[-1]._replace(text=spans[-1].text + text)
            else:
                spans.append(Span(text, style, line))
        line += is_break
    return tuple(spans)


def _get_line_number(block: SyntaxTreeNode) -> int:
    return block.map[0] + 1 if block.map else 1

"""Decode bytes and split text into lines."""

import codecs

from dtlearn.model.errors import UserError


def decode_text(name: str, content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the decoded text and the name of its encoding."""
    if encoding is None:
        import chardet

        # The whole content is examined: a file may be ASCII for its first megabyte.
        detected = chardet.detect(
            content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1, prefer_superset=False
        )
        encoding = detected["encoding"] or "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{name}, line {line}: this is not {encoding} text. Save the table as CSV in UTF-8, or give --encoding."
        ) from None
    except LookupError, ValueError:
        raise UserError(f'There is no encoding "{encoding}". Try utf-8, cp1252 or cp1250.') from None
    if "\0" in text:
        raise UserError(f"{name} is not a table of text. Save it as CSV in UTF-8, or give --encoding.")
    return text.removeprefix("\ufeff"), codecs.lookup(encoding).name


def split_lines(text: str) -> list[str]:
    """Split at CR, LF and CRLF only, unlike `str.splitlines`, and strip a trailing DOS Ctrl+Z."""
    return text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n").split("\n")

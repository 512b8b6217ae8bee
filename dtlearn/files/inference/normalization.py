"""Normalize cell text, recognize missing-value markers and escape spreadsheet formulas."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from dtlearn.files.inference.numbers import parse_unitless_number

# Case-sensitive: Na is sodium, Nan is a name, and None is a value.
MISSING_MARKERS = frozenset(["?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"])
# Among numbers or dates these cannot be values either, in any letter case.
NUMERIC_MISSING_MARKER = re.compile(
    r"[-–—.?*]+|n\.?/?a\.?|<na>|nan|nat|null|none|missing|unknown|[-+]?inf(inity)?|\\n|#[a-z/0]+[!?]?", re.I
)
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
GENOTYPE = re.compile(r"(?:([a-z])[ /]?\1 ?)+")
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
NON_FORMULA = re.compile(r"[-+=@]|[-+][$€£¥]?[\d.,' \u00a0]+(?:[eE][-+]?\d+)?\s?[%$€£¥]?")


def escape_formula(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet would evaluate `text`. Numbers and signs are unchanged.

    >>> escape_formula("=1+1"), escape_formula("-2.5"), normalize_cell(escape_formula("=1+1"))
    ("'=1+1", '-2.5', '=1+1')
    """
    return "'" + text if _is_formula(text) else text


def normalize_cell(text: str, blanks: str = "") -> str:
    """Strip padding, and the apostrophe that `escape_formula` adds."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(INVISIBLE)
    text = text.strip().strip(blanks + " \t")
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text


def fold_text(text: str) -> str:
    """Return a comparison key that ignores letter case, spacing and a trailing full stop."""
    if text.isascii() and text.isalnum():
        return text.lower()
    text = " ".join(unicodedata.normalize("NFKC", normalize_cell(text)).casefold().split())
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def merge_spellings(counts: Counter[str]) -> dict[str, str]:
    """Map each variant spelling in `counts` to the most frequent spelling."""
    groups: dict[str, list[str]] = {}
    for text, _ in counts.most_common():
        groups.setdefault(fold_text(text), []).append(text)
    collisions = {key: texts for key, texts in groups.items() if len(texts) > 1}
    is_genetic = any(GENOTYPE.fullmatch(key) for key in collisions) and _is_mostly_genotypes(groups)
    is_alphabet = sum(len(key) == 1 for key in collisions) > 4
    if is_genetic or is_alphabet:
        return {}
    return {text: texts[0] for texts in collisions.values() for text in texts[1:]}


def match_spellings(texts: Collection[str], values: Collection[str], mark: str = ".") -> dict[str, str]:
    """Map each of `texts` that matches exactly one of `values` to that value."""

    def make_key(text: str) -> str | float:
        number = parse_unitless_number(text, mark)
        return fold_text(text) if number is None else number

    key_counts, by_key = Counter(map(make_key, values)), {make_key(value): value for value in values}
    return {
        text: by_key[make_key(text)]
        for text in texts
        if key_counts[make_key(text)] == 1 and not GENOTYPE.fullmatch(fold_text(text))
    }


def are_letter_codes(texts: Collection[str]) -> bool:
    """Whether `texts` are uppercase codes, some of two letters, among which NA is one more."""
    is_yes_or_no = "NO" in texts and len(texts) <= 3
    are_uppercase = all(re.fullmatch("[A-Z]{2,5}", text) for text in texts)
    return are_uppercase and not is_yes_or_no and any(len(text) == 2 for text in texts)


def _is_mostly_genotypes(keys: Collection[str]) -> bool:
    return 2 * sum(bool(GENOTYPE.fullmatch(key)) for key in keys) > len(keys)


def _is_formula(text: str) -> bool:
    return text.lstrip(" ").startswith(FORMULA_PREFIXES) and not NON_FORMULA.fullmatch(text.strip())

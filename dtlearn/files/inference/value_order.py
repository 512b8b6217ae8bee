"""The default order of nominal values: numbers, ranges and ordinal words by size, other text alphabetically."""

import math
import re
from collections.abc import Collection

from dtlearn.files.inference.numbers import parse_unitless_number
from dtlearn.model.amounts import UNICODE_TO_ASCII, WORD, parse_unit

# Each scale is ascending. Words that are joined by a slash have the same rank.
ORDINAL_SCALES = [
    {word: rank for rank, words in enumerate(scale.split()) for word in words.split("/")}
    for scale in (
        "low/lower/lo/small/short/light/weak/slow/easy/cheap/minor/mild "
        "medium/med/mid/middle/moderate/normal/average/avg "
        "high/higher/hi/upper/large/big/tall/long/heavy/strong/fast/hard/expensive/major/severe critical/extreme/huge",
        "terrible/awful bad/poor fair/ok/okay average/medium/normal/neutral good great excellent outstanding",
        "freezing cold cool mild/medium/moderate/normal warm hot",
        "infant/baby child teen/teenager young/youth adult middle/middle-aged/middleaged old/senior/elderly",
        "beginner/novice/junior intermediate/mid advanced/senior expert",
        "rarely/seldom occasionally sometimes often/frequently usually always",
        "disagree/dissatisfied/unsatisfied/unlikely/negative neutral/undecided agree/satisfied/likely/positive",
        "xxs xs s m l xl xxl xxxl",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "zero one two three four five six seven eight nine ten eleven twelve",
        "mon/monday tue/tues/tuesday wed/wednesday thu/thur/thurs/thursday fri/friday sat/saturday sun/sunday",
        "jan/january feb/february mar/march apr/april may jun/june jul/july aug/august sep/sept/september "
        "oct/october nov/november dec/december",
        "morning noon/midday afternoon evening night",
    )
]
ORDINAL = re.compile(r"(?:(very|extra|strongly|extremely|v(?=high|low|good))|(somewhat|slightly|fairly))?-?(.+)")
LOWEST_WORDS = ("none", "never")
NUMBER_WITH_UNIT = re.compile(rf"((?:(?<![\w%])(?<![\d%] )-)?\d+(?:[.,]\d+)*)( ?(?:{WORD}+|%))?")
UPPER_BOUND = re.compile(r"[<≤]|\b(under|below|less|fewer|up to|lt)\b|-inf")
LOWER_BOUND = re.compile(r"[>≥+]|\b(over|above|more|ge|gt)\b")
MAX_ORDERED_VALUES = 1000


def sort_labels(texts: Collection[str], mark: str = ".") -> list[str]:
    """Return `texts` in their natural order.

    >>> sort_labels(["40+", "10-19", "<5", "5-9"]), sort_labels(["High", "Low", "Very low", "Medium"])
    (['<5', '5-9', '10-19', '40+'], ['Very low', 'Low', 'Medium', 'High'])
    """
    if all(parse_unitless_number(text, mark) is not None for text in texts):
        return sorted(texts, key=lambda text: (parse_unitless_number(text, mark), text))
    labels = sorted(sorted(texts), key=str.casefold)
    if len(labels) > MAX_ORDERED_VALUES:
        return labels
    keys = [label.casefold().translate(UNICODE_TO_ASCII) for label in labels]
    ranks = _rank_ordinal_words(keys) or _rank_ranges(keys, mark)
    return [labels[index] for index in sorted(range(len(ranks)), key=ranks.__getitem__)] or labels


def _rank_ordinal_words(keys: list[str]) -> list[tuple[float, ...]]:
    """Return a sort key for each of `keys` if all belong to one scale, otherwise []."""
    matches = [ORDINAL.fullmatch(re.sub("[ _]", "-", key)) for key in keys]
    words = [match for match in matches if match]
    for scale in ORDINAL_SCALES:
        if len(words) == len(keys) and all(word[3] in scale or word[3] in LOWEST_WORDS for word in words):
            middle = max(scale.values()) / 2
            offsets = [scale.get(word[3], -1) - middle for word in words]
            # An intensifier moves a word away from the middle of its scale, and a downtoner towards it.
            return [
                (offset, math.copysign(1, offset) * (bool(word[1]) - bool(word[2])))
                for word, offset in zip(words, offsets, strict=True)
            ]
    return []


def _rank_ranges(keys: list[str], mark: str) -> list[tuple[float, ...]]:
    """Return a sort key for each of `keys` if they are ranges or numbered labels, otherwise []."""
    bounds = [_parse_bounds(key, mark) for key in keys]
    leading_words = [re.sub(r"\W|\d.*", "", key) for key, numbers in zip(keys, bounds, strict=True) if numbers]
    # Only the two open-ended ranges may begin with words of their own: A5 and B3 are codes.
    worded = [key for key, numbers in zip(keys, bounds, strict=True) if numbers and key[0].isalpha()]
    are_codes = len({*leading_words}) > 1 and (len(worded) > 2 or not all(re.search("[ _-]", key) for key in worded))
    if are_codes or len(leading_words) < max(2, len(keys) - 2) or max(map(len, bounds)) > 2:
        return []
    return [
        (numbers[0], bool(LOWER_BOUND.search(key)) - bool(UPPER_BOUND.search(key)), numbers[-1])
        if numbers
        else (-math.inf if key in LOWEST_WORDS else math.inf,)
        for key, numbers in zip(keys, bounds, strict=True)
    ]


def _parse_bounds(key: str, mark: str) -> list[float]:
    """Return the numbers in `key` on a common scale. In 10-20K, the unit applies to both."""
    if key.startswith(("(", "[")) and ", " not in key:
        key = key.replace(",", ", ")  # an interval such as (10,20]
    bounds: list[float] = []
    scale = 1.0
    for digits, suffix in reversed(NUMBER_WITH_UNIT.findall(key)):
        number, unit = parse_unitless_number(digits, mark) or 0.0, parse_unit("", suffix.upper())
        own_scale = 10.0**unit.exponent * unit.sizes.get(unit.name, 1) if len(key) > len(digits) + 1 else 1
        scale = own_scale if unit.exponent or unit.sizes or not bounds or number * scale > bounds[0] else scale
        bounds.insert(0, number * scale)
    return bounds

"""Textbook presets: the options that reproduce each book's examples. No result is hard-coded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class TextbookPreset:
    authors: str
    title: str
    method: str
    notes: Mapping[str, str]  # by data set, the main one first: how the book's numbers differ from ours
    options: Mapping[str, Any] = field(default_factory=dict)  # for classification only
    prefer: tuple[str, ...] = ()  # the attribute that wins a tie, in its usual spellings
    prefer_when_pruning: tuple[str, ...] = ()  # the same, when there is a validation set
    prefer_class: tuple[str, ...] = ()

    @property
    def example(self) -> str:
        return next(iter(self.notes))


BOOKS = {
    "mitchell": TextbookPreset(
        "Mitchell",
        "Machine Learning",
        "id3",
        {
            "play-tennis": "Mitchell truncates digits where dtlearn rounds. Outlook gains 0.247 here and "
            "0.246 there; under Sunny, 0.971, 0.571 and 0.020 are printed as 0.970, 0.570 and 0.019."
        },
    ),
    "russell-norvig": TextbookPreset(
        "Russell and Norvig",
        "Artificial Intelligence: A Modern Approach",
        "id3",
        {
            "restaurant": "Five attributes tie under Pat = Full, and Russell and Norvig take Hun. No row "
            "reaches French, whose parent is tied; they answer Yes. This preset breaks both ties their way."
        },
        prefer=("hun", "hungry"),
        prefer_class=("yes", "t", "true"),
    ),
    "han": TextbookPreset(
        "Han, Kamber and Pei",
        "Data Mining: Concepts and Techniques",
        "id3",
        {
            "buys-computer": "The gain of age is 0.247; subtracting the rounded 0.694 from 0.940 gives "
            "0.246. With CART, the Gini index of age in {youth, senior} is 0.357: the 0.375 that the 3rd "
            "edition also prints is an erratum."
        },
    ),
    "tan": TextbookPreset(
        "Tan, Steinbach and Kumar",
        "Introduction to Data Mining",
        "hunt",
        {
            "loan-default": "Hunt's algorithm starts with HomeOwner, as in the book, though it is not the "
            "best split: by Gini, MaritalStatus ties with income ≤ 97.5 at 0.300. Thresholds here are exact "
            "midpoints, which the book rounds."
        },
        {"nominal_test": "subsets", "move_on": True},
    ),
    "witten": TextbookPreset(
        "Witten and Frank",
        "Data Mining",
        "id3",
        {
            "weather-numeric": "Under sunny, humidity is split at the midpoint, 77.5. Weka's J48 prints 75, "
            "a value of the data, and so does the method C4.5.",
            "health-plan": "Witten and Frank compare rates: 0.509 (their 0.51) for the subtree, and 0.449 "
            "for a leaf. Weka's J48 uses another bound, and would collapse this subtree before estimating its error.",
        },
        {"prune": "confidence", "bound": "witten", "collapse": False},
        prefer_class=("yes",),
    ),
    "quinlan": TextbookPreset(
        "Quinlan",
        "C4.5: Programs for Machine Learning",
        "c4.5",
        {
            "education-spending": "The leaf is expected to make 2.507 errors. Quinlan prints 2.512, "
            "because he multiplies 16 by the rounded bound, 0.157."
        },
        {"bound": "quinlan"},
    ),
    "zhou": TextbookPreset(
        "Zhou",
        "Machine Learning",
        "id3",
        {
            "watermelon": "With reduced-error pruning or pre-pruning, the validation set has 7 melons. Then navel "
            "ties with color, and Zhou takes navel. He considers the deepest subtrees first and dtlearn goes "
            "from left to right, to the same tree."
        },
        {"keep_ties": True},
        prefer_when_pruning=("navel", "umbilicus", "脐部"),
        prefer_class=("yes", "true", "是"),
    ),
}


def add_preset_method(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Add the preset's method to `keywords` unless one is given. `Options` cannot tell: it has a default."""
    book = BOOKS.get(str(keywords.get("book")))
    return {"method": book.method, **keywords} if book else dict(keywords)

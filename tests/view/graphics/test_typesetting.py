import pytest

from dtlearn.view.graphics.scene import Stroke, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import LIGHT, THEMES, compute_contrast
from dtlearn.view.graphics.typesetting import Typesetter
from dtlearn.view.text.formula_parser import parse_formula

TYPESETTER = Typesetter(Style(LIGHT, 20, lambda text, size, bold, face: len(text) * size / 2), 20, LIGHT.foreground)


def get_texts(layout):
    return {item.text: item for item in layout.generate_items() if isinstance(item, Text)}


def test_fraction_is_centred_above_and_below_its_rule():
    layout = TYPESETTER.typeset(parse_formula(r"\frac{5}{140}"))
    (rule,) = (item for item in layout.generate_items() if isinstance(item, Stroke))
    (left, y, right, _), texts = rule.points, get_texts(layout)
    assert texts["5"].points[1] + 8 < y < texts["140"].points[1] - 8
    assert texts["5"].points[0] + 5 == texts["140"].points[0] + 15 == pytest.approx((left + right) / 2)


def test_scripts_are_smaller_and_variables_are_italic():
    texts = get_texts(TYPESETTER.typeset(parse_formula("p_k^2")))
    assert texts["2"].points[1] < texts["p"].points[1] < texts["k"].points[1]
    assert texts["2"].size == texts["k"].size < texts["p"].size
    assert [texts[text].face for text in "pk2"] == ["math-italic", "math-italic", "math"]


def test_adjacent_signs_and_numbers_are_one_text():
    assert list(get_texts(TYPESETTER.typeset(parse_formula(r"\text{gain} = 0.940 - 0.694")))) == [
        "gain = 0.940 − 0.694"
    ]


@pytest.mark.parametrize(
    ("max_width", "expected"),
    [
        (400, ["0 = 11 × (2 + 3) + 44 × 5 = 275"]),
        (250, ["0 = 11 × (2 + 3) + 44 × 5", "= 275"]),
        (160, ["0 = 11 × (2 + 3)", "+ 44 × 5 = 275"]),
    ],
)
def test_rows_break_only_between_terms(max_width, expected):
    rows = TYPESETTER.wrap(parse_formula(r"0 = 11 \times (2 + 3) + 44 \times 5 = 275"), max_width)
    assert [" ".join(get_texts(row)) for row in rows] == expected
    assert all(row.width <= max_width for row in rows)


@pytest.mark.parametrize("theme", THEMES.values())
def test_class_colours_are_distinct_and_readable_as_text(theme):
    colours = {theme.get_class_text_colour(code) for code in range(10)}
    assert len(colours) == 10 and all(compute_contrast(colour, theme.background) >= 4.5 for colour in colours)

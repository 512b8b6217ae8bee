import random

import pytest

from dtlearn import UserError
from dtlearn.export.latex_math import format_latex_math
from dtlearn.view.text.expression import Fraction, Operator, Root, Row, Script, Symbol, format_plain
from dtlearn.view.text.formula_parser import parse_formula

X, TWO = Symbol("x", "variable"), Symbol("2")


def test_structure_matches_latex_grouping():
    assert parse_formula(r"\frac12 x^23") == Row((Fraction(Symbol("1"), TWO), Script(X, None, TWO), Symbol("3")))
    assert parse_formula(r"-\sqrt{x-2}") == Row((Symbol("−"), Root(Row((X, Operator("−"), TWO)))))
    assert parse_formula("x^2_x") == parse_formula("x_x^2") == Script(X, X, TWO)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\frac{a+b}{2c}", "(a + b)/(2c)"),
        (r"\frac{\frac12}{3}", "(1/2)/3"),
        (r"\left(1 - \frac1n\right)^{n+1}", "(1 − 1/n)^(n + 1)"),
        (r"\frac{|S_v|}{|S|} \times \log_2(10)", "|S_v|/|S| × log₂(10)"),
        (r"\text{R\&D, net} \le -0.5", "R&D, net ≤ −0.5"),
        (r"\chi^2 \approx 5\%", "χ² ≈ 5%"),
    ],
)
def test_plain_text_has_the_brackets_that_one_line_needs(source, expected):
    assert format_plain(parse_formula(source)) == expected


def test_string_argument_is_never_parsed():
    assert parse_formula("#1", r"\frac{a}_#2") == Symbol(r"\frac{a}_#2", "text")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\frac{1}{2", 'closing "}"'),
        (r"\frac{1}", "ends before"),
        ("x)", r'unexpected "\)"'),
        ("x^2^3", "twice"),
        (r"\fraq12", "frac"),
        (r"\sqrt[3]{x}", "no index"),
        ("#1", "unexpected"),
        ("(" * 500, "nested"),
    ],
)
def test_invalid_source_is_a_user_error(source, message):
    with pytest.raises(UserError, match=message):
        parse_formula(source)


def test_random_source_is_rejected_or_survives_a_round_trip_through_latex():
    rng, parsed_count = random.Random(0), 0
    tokens = [*"x2+-=^_{}()[],", r"\frac", r"\sqrt", r"\sum", r"\log", r"\alpha", r"\le", r"\text{a b}", "{x+2}"]
    for _ in range(3000):
        try:
            expression = parse_formula(" ".join(rng.choices(tokens, k=rng.randint(1, 6))))
        except UserError:
            continue
        latex = format_latex_math(expression)
        assert format_latex_math(parse_formula(latex)).replace(" ", "") == latex.replace(" ", "")
        parsed_count += 1
    assert parsed_count > 300

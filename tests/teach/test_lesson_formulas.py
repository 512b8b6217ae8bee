import pytest

from dtlearn.teach.lessons.resolver import open_lesson


@pytest.fixture
def read_paragraph(tmp_path):
    def read(text):
        path = tmp_path / "mine.md"
        path.write_text(f"# Title\n\n```dtlearn\ndata: play-tennis\n```\n\n{text}\n", encoding="utf-8")
        return open_lesson(path).pages[0].page.paragraphs[0]

    return read


@pytest.mark.parametrize("delimiter", ["$", "$$"])
def test_formula_is_parsed_with_its_placeholders(read_paragraph, delimiter):
    paragraph = read_paragraph(
        rf"So {delimiter}H_1 * p_k = \frac{{\value{{count Yes}}}}{{14}}{delimiter}, of {{rows}}."
    )
    assert paragraph.text == "So H₁*p_k = 9/14, of 14."
    assert [bool(span.formula) for span in paragraph.spans] == [False, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5.",
        "From $5 to $10, or $5-$10, or $5/$10.",
        "Price is $, $$ or $$$, written $/$$/$$$.",
        "$$ is cheaper than $$$",
        "In ($) and not in (k$)",
        "US$5 or A$7; $5 or 7$",
        "income = $50 and cost = $20",
        "${rows}-${rows} and ${rows} each",
    ],
)
def test_dollar_amounts_stay_text(read_paragraph, text):
    paragraph = read_paragraph(text)
    assert paragraph.text == text.replace("{rows}", "14") and not any(span.formula for span in paragraph.spans)


def test_escaped_dollar_signs_and_code_stay_text(read_paragraph):
    assert read_paragraph(r"\$x_1\$ and `$y_1$`").text == "$x_1$ and $y_1$"


def test_unsupported_latex_stays_text(read_paragraph):
    assert read_paragraph(r"So $x \in \aleph_0$.").text == r"So $x \in \aleph_0$."

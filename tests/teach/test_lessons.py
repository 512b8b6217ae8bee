import re
from pathlib import Path

import pytest

from dtlearn import UserError
from dtlearn.cli.main import main
from dtlearn.files.lesson_progress import (
    list_builtin_lessons,
    load_lesson_progress,
    resolve_lesson_path,
    save_lesson_progress,
)
from dtlearn.files.settings import Settings
from dtlearn.teach.lessons.placeholders import PLACEHOLDERS
from dtlearn.teach.lessons.resolver import SETTINGS, open_lesson

LESSON_HEADER = "# Title\n\n```dtlearn\ndata: play-tennis\n{}```\n\n"  # settings begin on line 5
MANUAL = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_config_path", lambda *names, **options: tmp_path / "settings")


@pytest.fixture
def create_lesson(tmp_path):
    def write_and_open(text, settings="", start=LESSON_HEADER):
        (tmp_path / "mine.md").write_text(start.replace("{}", settings) + text, encoding="utf-8")
        return open_lesson(tmp_path / "mine.md")

    return write_and_open


@pytest.mark.parametrize(
    ("settings", "words", "expected"),
    [
        ("", "{rows} {count Yes} {mix at Rain / Weak} {prediction at Sunny}", "14 9 3 Yes No"),
        ("", "{entropy} {gini} {error} {entropy 7 7} {entropy at left}", "0.940 0.459 0.357 1.000 0.971"),
        (
            "",
            "{score Wind} {remainder Wind} {unweighted Wind} {split-info Outlook}",
            "0.048 0.892 0.906 1.577",
        ),
        (
            "step: try Wind at Sunny\n",
            "{rows} {test} {score Wind} {leaves now} {leaves}",
            "5 Humidity 0.020 3 5",
        ),
        ("use: Day\n", "{score Day\nwith measure=gain-ratio} {depth with use=default}", "0.247 2"),
        ("data: loan-default\nmethod: cart\n", "{threshold AnnualIncome} {tried AnnualIncome}", "97.5 9"),
        ("data: education-spending\nbook: quinlan\n", "{keep} {replace} {bound 0 6}", "3.273 2.507 0.206"),
        ("data: golf-hours\n", "{sd} {score Outlook with measure=sd}", "9.321 1.662"),
        ("data: watermelon\nbook: zhou\npre-prune: yes\n", "{on-pruning} {pruning-rows}", "71.4% 7"),
        ("# a remark\n", "{gain Wind at Outlook = Rain}", "0.971"),
        ("", "{{a}} `{rows}` **{rows}**", "{a} {rows} 14"),
    ],
)
def test_numbers_are_those_of_the_textbooks(create_lesson, settings, words, expected):
    assert create_lesson(words, settings).pages[0].page.paragraphs[0].text == expected


def test_settings_persist_across_pages_until_data_changes(create_lesson):
    pages = "## Two\n## Three\n```dtlearn\nmeasure: gini\n```\n## Four\n```dtlearn\ndata: iris\n```\n"
    resolved_pages = create_lesson(pages, "max-depth: 1\nstep: 3\nshow: tree, rows\n").pages
    assert [(s.step, s.run_config.options.max_depth, s.run_config.options.measure) for s in resolved_pages] == [
        (2, 1, None),
        (2, 1, None),
        (0, 1, "gini"),
        (0, None, None),
    ]
    assert {resolved_page.panes for resolved_page in resolved_pages} == {("tree", "rows")}


@pytest.mark.parametrize(
    ("settings", "text", "message"),
    [
        ("metod: cart\n", "", 'line 5: .*Did you mean "method"'),
        ("seed: 2\nmax-depth: two\n", "", "line 6: .*must be a whole number"),
        ("seed: 2\nmeasure: variance\nmax-depth: 2\n", "", "line 6: .*is for regression"),
        ("target: Play\nseed: 2\n", "", "line 5: "),
        ("data: irs\nseed: 2\n", "", 'line 5: .*Did you mean "iris"'),
        ("step last\n", "", "line 5: A setting is written"),
        ("step: 999\n", "", "line 5: This run has no step 999"),
        ("step: split at Overcast\n", "", "line 5: .*at Overcast, only: arrive, leaf"),
        ("step: split at sunny\n", "", 'line 5: There is no node "sunny". Did you mean "Sunny"'),
        ("step: try Wnd\n", "", 'line 5: .*Did you mean "Wind"'),
        ("step: 5\nuntil: check\n", "", "line 6: .*is step 2, and the page begins at step 5"),
        ("", "```dtlean\nstep: last\n```", "line 7: Settings begin with"),
        ("", "```\nstep: last\n```", "line 7: Settings begin with"),
        ("", "| a | b |\n|--|--|\n| 1 | 2 |", "line 7: .*cannot set a table"),
        ("", "- [ ] a\n> no\n- [x] b", "line 8: Indent an answer's feedback"),
        ("", "{Sunny, Rain}", "line 7: .*For plain braces"),
        ("step: canidates\n", "", 'line 5: .*Did you mean "candidates"'),
        ("show: plot, rows\n", "", "line 5: .*room for one pane"),
        ("point: Wind\n", "", "line 5: Only a step"),
        ("check: {leaves} < 3\n", "", "line 5: .*not true that 5 < 3"),
        ("check: {test} = Wind\n", "", "line 5: .*not true that Outlook = Wind"),
        ("", "One\n*two* and\n{score Wnd}\n\n{leafs}", '(?s)line 9: .*"Wind".*line 11: .*"leaves"'),
        ("", "{rows", "line 7: A brace has no partner"),
        ("", "{variance}", "line 7: This needs a numeric target"),
        ("", "{on-test}", "line 7: There is no test set"),
        ("", "{entropy 0 0} ", "line 7: .*no list of counts"),
        ("", "- [ ] a\n- [ ] b", "line 7: No answer is right"),
        ("", "- [x] a\n- b", "line 8: Every answer"),
        ("", "- [x] a\n- [ ] b\n\nMore", "line 10: The answers end a page"),
        ("", "![tree](tree.png)", "line 7: .*cannot show an image"),
    ],
)
def test_lesson_error_includes_line_number(create_lesson, settings, text, message):
    with pytest.raises(UserError, match=message):
        create_lesson(text, settings)


@pytest.mark.parametrize(("text", "message"), [("", "begins with its title"), ("# Title", "data: iris")])
def test_a_lesson_needs_a_title_and_data(create_lesson, text, message):
    with pytest.raises(UserError, match=f"mine.md, line 1: .*{message}"):
        create_lesson(text, start="")


def test_common_markdown_variants_are_accepted(create_lesson, tmp_path):
    (tmp_path / "flu.csv").write_text("age at onset,ill\n1,no\n2,no\n4,yes\n5,yes\n")
    text = "{threshold age at onset at root}\n\n1. [ ] a\n2. [x] b\n\n## Teacher notes\nNot for the class."
    opened = create_lesson(text, "data: flu.csv\nstep: try age at onset\n")
    (resolved_page,) = opened.pages
    assert resolved_page.page.paragraphs[0].text == "3" and opened.teachers_note
    assert [answer.is_correct for answer in resolved_page.page.answers] == [False, True]


def test_lesson_reads_only_tables_in_its_directory(create_lesson, tmp_path):
    (tmp_path / "pets.csv").write_text("legs,pet\n4,dog\n2,bird\n4,dog\n")
    assert create_lesson("{rows}", "data: pets.csv\n").pages[0].page.paragraphs[0].text == "3"
    for settings in ("data: ../pets.csv\n", "types-file: pets.csv\n", "code: ../cli/main main\n"):
        with pytest.raises(UserError, match="line 5"):
            create_lesson("", settings)


def test_opening_a_lesson_runs_no_code_and_writes_no_file(create_lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "open('made', 'w')"
    displayed = create_lesson(f"```python\n{code}\n```\n<b>bold</b>").pages[0].page.paragraphs
    assert [paragraph.text for paragraph in displayed] == [code, "<b>bold</b>"]
    for settings, text in [("", f"{{{code}}}"), (f"check: {code} = 1\n", ""), ("output: made\n", "")]:
        with pytest.raises(UserError):
            create_lesson(text, settings)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.md"]


def test_progress_persists_and_tolerates_corrupt_settings():
    path = resolve_lesson_path("id3")
    assert path == resolve_lesson_path("4")
    save_lesson_progress(path, 3, page_count=8)
    assert load_lesson_progress(path) == (3, False)
    save_lesson_progress(path, 7, page_count=8)
    save_lesson_progress(path, 1, page_count=8)
    assert load_lesson_progress(path) == (1, True)
    Settings().set("lessons", {"id3": "rubbish"})
    assert load_lesson_progress(path) == (0, False)


def test_lesson_cli_commands(capsys):
    save_lesson_progress(resolve_lesson_path("hunt"), 2, page_count=6)
    assert main(["lessons"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == list(list_builtin_lessons()) and lines[1].endswith("at page 3")
    assert " 4. ID3" in lines[3]
    assert main(["lesson", "id3", "--print"]) == 0
    assert "[x] 0.892" in capsys.readouterr().out
    assert main(["lesson", "id4"]) == 2
    assert 'Did you mean "id3"' in capsys.readouterr().err


def test_the_manual_lists_everything_and_its_example_opens(create_lesson):
    assert [
        name for name in (*PLACEHOLDERS, *SETTINGS, *list_builtin_lessons()) if not re.search(f"`{name}[` ]", MANUAL)
    ] == []
    assert len(create_lesson(MANUAL.split("````")[1].removeprefix("markdown\n"), start="").pages) == 2

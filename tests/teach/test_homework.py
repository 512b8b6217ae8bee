"""The files of `dtlearn exercises`, checked by a calculation that uses none of dtlearn, and no numpy."""

import csv
import json
import re
import shutil
import subprocess
from collections import Counter
from itertools import pairwise
from math import log2
from pathlib import Path
from random import Random
from statistics import mean, pvariance

import pytest

from dtlearn.cli.main import main
from dtlearn.teach.homework.exercises import generate_exercises
from dtlearn.teach.homework.files import generate_homework_files
from dtlearn.teach.homework.topics import HomeworkRequest
from tests.export.parsing import read_page_size, read_pdf_pages

TOPICS = ["id3", "gini", "threshold", "regression", "pruning", "rules"]
COUNTS = {"id3": 30, "pruning": 4, "rules": 4}
SEEDED_MARKDOWN = "--seed", 1, "--format", "markdown"


def run_exercises(directory, *flags):
    return main(["exercises", "-o", str(directory), *map(str, flags)])


def read_csv(path):
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    return rows if path.name == "key.csv" else [{k: int(v) if v.isdigit() else v for k, v in r.items()} for r in rows]


def read_files(directory):
    paths = filter(Path.is_file, directory.rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def get_targets(rows):
    return [list(row.values())[-1] for row in rows]


def compute_impurity(topic, rows):
    if topic == "regression":
        return pvariance(get_targets(rows))
    proportions = [n / len(rows) for n in Counter(get_targets(rows)).values()]
    return 1 - sum(p * p for p in proportions) if topic == "gini" else -sum(p * log2(p) for p in proportions)


def rank_splits(topic, rows):
    """Every test, best first: its score, its attribute, and its rows by each branch's condition."""
    found = []
    for name in list(rows[0])[:-1]:
        values = sorted({row[name] for row in rows})
        partitions = [[(name, "=", value) for value in values]] * (len(values) > 1)
        if topic == "threshold":
            partitions = [[(name, sign, (a + b) / 2) for sign in ("<=", ">")] for a, b in pairwise(values)]
        for partition in partitions:
            parts = {condition: filter_rows(rows, [condition]) for condition in partition}
            left = sum(len(part) * compute_impurity(topic, part) for part in parts.values()) / len(rows)
            found.append((compute_impurity(topic, rows) - left, name, parts))
    return sorted(found, key=lambda one: -one[0])


def filter_rows(rows, conditions):
    signs = {"=": lambda a, b: a == b, "<=": lambda a, b: a <= b, ">": lambda a, b: a > b}
    return [row for row in rows if all(signs[sign](row[name], value) for name, sign, value in conditions)]


def build_rules(topic, rows, held_out, scores, path=()):
    """Return the tree's rules, and record each computed score in `scores`."""
    is_number = topic == "regression"
    leaf = [(path, mean(get_targets(rows)) if is_number else Counter(get_targets(rows)).most_common(1)[0][0])]
    if len(set(get_targets(rows))) == 1 or (is_number and len(path) == 2):
        return leaf
    ranked = rank_splits(topic, rows)
    scores.append([score for score, _, _ in ranked])
    below = [r for c, part in ranked[0][2].items() for r in build_rules(topic, part, held_out, scores, (*path, c))]
    if not held_out:
        return below
    keep, replace = (sum(count_errors(held_out, *rule) for rule in rules) for rules in (below, leaf))
    assert keep != replace
    return leaf if replace < keep else below


def count_errors(rows, conditions, answer):
    return sum(outcome != answer for outcome in get_targets(filter_rows(rows, conditions)))


def simplify_rule(rows, conditions, answer):
    for condition in conditions:
        rest = tuple(other for other in conditions if other != condition)
        if count_errors(rows, rest, answer) == 0:
            return simplify_rule(rows, rest, answer)
    return conditions, answer


def format_value(value):
    return value if isinstance(value, str) else f"{round(value, 3):g}"


@pytest.fixture(scope="module", params=TOPICS)
def generated_homework(request, tmp_path_factory):
    topic, directory = request.param, tmp_path_factory.mktemp("homework")
    assert run_exercises(directory, "--topic", topic, "--count", COUNTS.get(topic, 8), *SEEDED_MARKDOWN) == 0
    return topic, directory


def test_answer_keys_match_reference_implementation(generated_homework):
    topic, directory = generated_homework
    sizes, root_scores, marks = set(), set(), read_csv(directory / "instructor/key.csv")
    for mark in marks:
        name = mark["sheet"]
        rows, scores = read_csv(directory / f"students/{name}.csv"), []
        held_out = read_csv(directory / f"students/{name}-pruning.csv") if topic == "pruning" else []
        rules, key = (
            build_rules(topic, rows, held_out, scores),
            (directory / f"instructor/{name}-key.md").read_text("utf-8"),
        )
        best, root, _ = rank_splits(topic, rows)[0]
        assert (mark["root"], float(mark["root_score"])) == (root, pytest.approx(best))
        assert all(first - second >= 0.02 for first, second, *_ in ([*node, 0] for node in scores))

        printed = sorted(map(float, re.findall(r"- \$\\text{(?:gain|reduction)} = .*?([\d.]+)}?\$", key)))
        calculation = scores[:1] if topic in ("pruning", "rules") else scores
        assert printed == pytest.approx(sorted(score for node in calculation for score in node), abs=0.000501)

        requested = (directory / f"students/{name}.md").read_text("utf-8").splitlines()[-1]
        case = {k: int(v) if v.isdigit() else v for k, v in re.findall(r"(\w+) = (\w+)", requested)}
        assert [mark["prediction"]] == [format_value(answer) for path, answer in rules if filter_rows([case], path)]

        rules = [simplify_rule(rows, *rule) for rule in rules] if topic == "rules" else rules
        listed = [rule.split(" THEN ") for rule in mark["rules"].split("; ")]
        assert [then.partition(" = ")[2] for _, then in listed] == [format_value(answer) for _, answer in rules]
        if topic != "threshold":  # where two conditions on a number become one range
            premises = [" AND ".join(map(" ".join, path)) for path, _ in rules]
            assert [premise.removeprefix("IF ") for premise, _ in listed] == premises
        sizes.add((len(rows) + len(held_out), len(rows[0]), len(scores), len(rules)))
        root_scores.add(tuple(round(score, 3) for score in scores[0]))
    assert len(root_scores) == len(marks) == COUNTS.get(topic, 8)
    assert len(sizes) == 1 and sizes.pop()[0] <= 16


def test_answer_key_command_reproduces_its_text_and_sheet_contains_table(generated_homework, capsys, monkeypatch):
    _, directory = generated_homework
    monkeypatch.chdir(directory)
    for mark in read_csv(directory / "instructor/key.csv")[:4]:
        capsys.readouterr()
        assert main(["steps", *mark["command"].split()[1:], "--json"]) == 0
        steps = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        key, sheet = (next(directory.glob(f"*/{mark['sheet']}{end}.md")).read_text("utf-8") for end in ("-key", ""))
        descriptions = [s["text"] for s in steps if s["kind"] in ("try", "candidates", "compare") and not s["path"]]
        assert descriptions and all(text in key for text in descriptions)
        assert all(
            " | ".join(map(str, row.values())) in sheet for row in read_csv(directory / f"students/{mark['sheet']}.csv")
        )
        assert f"{float(mark['root_score']):.3f}" not in sheet


def test_a_key_begins_with_an_answer_to_each_question(generated_homework):
    topic, directory = generated_homework
    for mark in read_csv(directory / "instructor/key.csv"):
        key, rows = (
            (directory / f"instructor/{mark['sheet']}-key.md").read_text("utf-8"),
            read_csv(directory / f"students/{mark['sheet']}.csv"),
        )
        given = re.findall(r"^\d\\?\. (.*)", key, re.MULTILINE)
        assert len(given) == 4 and given[3].startswith(mark["prediction"] + ",")
        assert f"The root tests {mark['root']}" in given[topic not in ("pruning", "rules")]
        grown = build_rules(topic, rows, [], [])
        if topic == "pruning":
            held_out = read_csv(directory / f"students/{mark['sheet']}-pruning.csv")
            assert given[1] == f"{5 - sum(count_errors(held_out, *rule) for rule in grown)} of 5."
        elif topic == "rules":
            covered = [[n for n, row in enumerate(rows, 1) if filter_rows([row], path)] for path, _ in grown]
            assert given[1].endswith(f"rows {'; '.join(str(numbers)[1:-1] for numbers in covered)}.")
            changed = next(n for n, rule in enumerate(grown) if simplify_rule(rows, *rule) != rule)
            assert given[2] == f"Only rule {changed + 1} changes, to {mark['rules'].split('; ')[changed]}."
        else:
            assert float(given[0].split()[-1][:-1]) == pytest.approx(compute_impurity(topic, rows), abs=0.000501)


def test_pruning_changes_prediction_for_exercise_row():
    for exercise in generate_exercises(HomeworkRequest("pruning", count=2, seed=5)):
        assert exercise.leaf.prediction != exercise.find_leaf(exercise.unpruned_tree).prediction


def test_same_seed_gives_same_sheets(tmp_path):
    for name, seed, count in (("a", 1, 2), ("b", 1, 3), ("c", 2, 2)):
        run_exercises(tmp_path / name, "--seed", seed, "--count", count, "--format", "markdown")
    a, b, c = ((tmp_path / name / "students/02.csv").read_text() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize("format", ["pdf", "markdown", "latex"])
def test_only_seed_txt_holds_the_random_seed(tmp_path, capsys, format):
    assert run_exercises(tmp_path / "first", "--count", 1, "--format", format) == 0
    files = read_files(tmp_path / "first")
    _, *arguments, _ = files["instructor/seed.txt"].decode().split()
    seed = arguments[arguments.index("--seed") + 1]
    assert int(seed) > 10**9 and seed not in "".join(capsys.readouterr())
    assert [name for name, content in files.items() if seed.encode() in content] == ["instructor/seed.txt"]
    assert main([*arguments, str(tmp_path / "second")]) == 0
    assert read_files(tmp_path / "second") == files
    assert run_exercises(tmp_path / "third", "--count", 1, "--format", "markdown") == 0
    assert seed not in (tmp_path / "third/instructor/seed.txt").read_text()


def test_sheets_and_keys_depend_on_the_seed_only_through_the_table(monkeypatch):
    """This covers the compressed streams and the metadata of the PDFs."""
    monkeypatch.setattr("dtlearn.teach.homework.exercises.Random", lambda seed: Random(0))
    first, second = (generate_homework_files(HomeworkRequest(count=1, seed=seed)) for seed in (1, 2))
    assert [name for name in first if first[name] != second[name]] == ["instructor/seed.txt"]


def test_existing_files_are_not_overwritten_by_default(tmp_path, capsys):
    flags = "--count", 2, *SEEDED_MARKDOWN
    (tmp_path / "instructor").mkdir()
    (tmp_path / "instructor/key.csv").write_text("my marks")
    assert run_exercises(tmp_path, *flags) == 2
    assert "key.csv" in (message := capsys.readouterr().err) and "--overwrite" in message
    assert read_files(tmp_path) == {"instructor/key.csv": b"my marks"}
    assert run_exercises(tmp_path, *flags, "--overwrite") == 0
    assert run_exercises(tmp_path, *flags) == 0  # identical files are not conflicts
    assert "short seed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("topic", "format", "is_flat"),
    [
        ("pruning", "pdf", True),
        ("regression", "latex", False),
        ("gini", "markdown", True),
        ("id3", "pdf", False),
    ],
)
def test_overwrite_deletes_stale_files_and_keeps_the_users(tmp_path, capsys, topic, format, is_flat):
    directory, flags = tmp_path / "week", ("--topic", "threshold", "--count", 1, *SEEDED_MARKDOWN)
    assert run_exercises(directory, "--topic", topic, "--format", format, "--count", 2, "--seed", 2) == 0
    for name in read_files(directory) if is_flat else ():
        (directory / name).rename(directory / Path(name).name)
    user_files = {
        "07.csv": b"student,grade\nAda,1\n",
        "students/08.pdf": b"%PDF-1.4 a scan",
        "students/readme.md": b"Due on Friday",
        "instructor/09-key.md": b"# My own key",
        "instructor/copy-of-01.csv": next(directory.rglob("01.csv")).read_bytes(),
    }
    for name, content in user_files.items():
        (directory / name).write_bytes(content)
    before = read_files(directory)
    assert run_exercises(directory, *flags) == 2 and read_files(directory) == before
    capsys.readouterr()
    assert run_exercises(directory, *flags, "--overwrite") == 0 and "students/08.pdf" in capsys.readouterr().err
    assert run_exercises(tmp_path / "expected", *flags) == 0
    assert read_files(directory) == read_files(tmp_path / "expected") | user_files


def test_overwrite_deletes_a_stale_pdf_of_the_first_release(tmp_path):
    (stale := tmp_path / "09-key.pdf").write_bytes(b"%PDF-1.4 <</Type/FontDescriptor/FontName/DTLEAR+STIXGeneral>>")
    assert run_exercises(tmp_path, "--count", 1, *SEEDED_MARKDOWN, "--overwrite") == 0 and not stale.exists()


def test_overwrite_changes_nothing_if_a_path_cannot_be_replaced(tmp_path):
    assert run_exercises(tmp_path, "--count", 1, *SEEDED_MARKDOWN) == 0
    (tmp_path / "instructor/02-key.md").mkdir()
    before = read_files(tmp_path)
    assert run_exercises(tmp_path, "--count", 2, "--format", "markdown", "--overwrite") == 2
    assert read_files(tmp_path) == before


@pytest.mark.parametrize(
    "flags",
    [
        ("--count", 0),
        ("--count", 301),
        ("--count", 151, "--topic", "threshold"),
        ("--topic", "id4"),
        ("--format", "word"),
        ("--seed", -1),
    ],
)
def test_invalid_options_are_rejected(tmp_path, flags):
    assert run_exercises(tmp_path / "new", *flags) == 2
    assert not (tmp_path / "new").exists()


def test_unsatisfiable_request_is_rejected(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("dtlearn.teach.homework.exercises.Exercise.root_scores", ("0.500",))
    monkeypatch.setattr("dtlearn.teach.homework.exercises.MAX_ATTEMPTS", 8)
    assert run_exercises(tmp_path / "new", "--topic", "gini", "--format", "markdown") == 2
    assert "different scores" in capsys.readouterr().err and not (tmp_path / "new").exists()


def test_pdf_sheets_are_written(tmp_path):
    assert run_exercises(tmp_path, "--topic", "pruning", "--count", 1, "--paper", "letter", "--seed", 1) == 0
    assert set(read_files(tmp_path / "students")) == {"01.csv", "01-pruning.csv", "01.pdf"}
    assert set(read_files(tmp_path / "instructor")) == {"01-key.pdf", "key.csv", "seed.txt"}
    sheet, key = tmp_path / "students/01.pdf", " ".join(read_pdf_pages(tmp_path / "instructor/01-key.pdf"))
    assert len(read_pdf_pages(sheet)) == 1 and read_page_size(sheet) == [612, 792]
    assert (
        "weighted entropy =" in key
        and f"{float(read_csv(tmp_path / 'instructor/key.csv')[0]['root_score']):.3f}" in key
    )


@pytest.mark.parametrize("topic", ["threshold", "regression"])
def test_latex_compiles(tmp_path, topic):
    assert run_exercises(tmp_path, "--topic", topic, "--count", 1, "--format", "latex") == 0
    assert (tmp_path / "instructor/01-key.tex").read_text("utf-8").startswith("% !TEX program = pdflatex")
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "instructor/01-key.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

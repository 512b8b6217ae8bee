"""Renamed classes, and classes cut from a numeric column."""

import operator
import random

import pytest

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.files.inference.column_roles import change_target
from dtlearn.files.inference.schema_matching import load_matching
from dtlearn.files.loading import load_dataset
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.sources import PastedText
from dtlearn.files.types_file import save_types
from dtlearn.model.errors import UserError
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.session import load_run_config, save_run_config

SHOPS = "Sales,price,shelf,open\n9.5,3,good,1\n8,7,bad,0\n12,2,good,1\n4.5,9,bad,0\n,5,bad,1\n6,8,good,0\n"
NAMES, CUT = ("0=closed", "1=trading"), "High = Sales > 8"


def load_text(text=SHOPS, **options):
    return load_dataset(PastedText(text), ReadOptions(**options))


def get_classes(data):
    return [data.target.format_value(code) for code in data.y]


def test_cut_becomes_the_target_and_its_source_is_no_attribute():
    data = load_text(cut=CUT, use=("Sales",))
    assert (data.target_name, get_classes(data)) == ("High", ["Yes", "No", "Yes", "No", "?", "No"])
    assert [attribute.name for attribute in data.attributes] == ["price", "shelf", "open"]
    for numeric in (change_target(data, "Sales"), load_dataset(data, ReadOptions(target="Sales"))):
        assert "High" in numeric.unused


@pytest.mark.parametrize("symbol", ["<", "<=", ">", ">="])
def test_cut_agrees_with_the_comparison(symbol):
    compare = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}[symbol]
    numbers = random.Random(1).choices(range(-5, 6), k=80)
    data = load_text("x,y\n" + "".join(f"a,{number}\n" for number in numbers), cut=f"y{symbol}-1")
    assert get_classes(data) == ["Yes" if compare(number, -1) else "No" for number in numbers]


def test_several_thresholds_give_intervals():
    assert get_classes(load_text(cut="Sales > 6, 9.5"))[:4] == ["(6, 9.5]", "(6, 9.5]", "> 9.5", "≤ 6"]
    assert get_classes(load_text(cut="Sales < 6, 9.5"))[:4] == ["≥ 9.5", "[6, 9.5)", "≥ 9.5", "< 6"]


def test_class_value_may_contain_an_equals_sign():
    assert get_classes(load_text("x,y\na,<=50K\nb,>50K\n", class_name=("<=50K=low",))) == ["low", ">50K"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cut": "Sales"}, "must have the form"),
        ({"cut": "Sale > 8"}, 'column "Sale"'),
        ({"cut": "shelf > 8"}, "needs a numeric column"),
        ({"cut": "Sales > many"}, "needs a number"),
        ({"cut": "Sales > 9, 6"}, "increasing order"),
        ({"cut": "Sales > 80"}, "ranges from 4.5 to 12"),
        ({"cut": "price = Sales > 8"}, "already"),
        ({"cut": CUT, "target": "shelf"}, "Leave out --target"),
        ({"cut": CUT, "task": "regression"}, "cannot be combined"),
        ({"class_name": ("closed",)}, "VALUE=NAME"),
        ({"class_name": ("0=closed,1=trading",)}, "several classes"),
        ({"class_name": ("2=closed",)}, 'no class "2"'),
        ({"class_name": ("0=a", "0=b")}, "two names"),
        ({"class_name": ("0=a", "1=a")}, "two classes"),
        ({"class_name": ("0=1", "1=0")}, "two classes"),
        ({"class_name": NAMES, "target": "Sales"}, "is numeric"),
    ],
)
def test_invalid_definition_names_the_cause(options, message):
    with pytest.raises(UserError, match=message):
        load_text(**options)


@pytest.mark.parametrize(
    ("options", "second_file", "expected"),
    [
        ({"class_name": NAMES}, "open\n1\n0.0\nclosed\n2", ["trading", "closed", "closed", "2"]),
        ({"cut": CUT, "class_name": ("Yes=high",)}, "Sales\n8\n8.1\n?\n20", ["No", "high", "?", "high"]),
        ({"cut": CUT, "class_name": ("Yes=high",)}, "High\nYes\nhigh\nNo", ["high", "high", "No"]),
    ],
)
def test_session_keeps_the_definitions_for_a_second_file(tmp_path, options, second_file, expected):
    data = load_text(**options)
    save_run_config(RunConfig(load_dataset(data), Options()), 0, tmp_path / "session.json")
    restored = load_run_config(tmp_path / "session.json", Options())[0].data
    assert get_classes(restored) == get_classes(data)
    source = PastedText("".join(f"price,{line}\n" for line in second_file.split()))
    assert get_classes(load_matching(source, (), restored.target)) == expected


def test_second_file_is_cut_in_the_training_unit(tmp_path):
    data = load_text("x,pay\na,60K\nb,90K\nc,70K\n", cut="pay > 65K")
    dtlearn.fit(data).save(tmp_path / "tree.json")
    target = dtlearn.load_tree(tmp_path / "tree.json").target
    assert get_classes(load_matching(PastedText("x,pay\na,65000\nb,66K\n"), (), target)) == ["No", "Yes"]


@pytest.mark.parametrize("options", [{"cut": CUT}, {"class_name": NAMES}])
def test_python_matches_a_data_set_loaded_without_the_definitions(options):
    data, plain = load_text(**options), load_text()
    assert dtlearn.evaluate(data, test=plain).accuracy == 1
    assert dtlearn.fit(data, prune="reduced-error", validation=plain).n_leaves == 2


def test_renaming_again_keeps_the_original_values():
    first = load_text(class_name=NAMES)
    second = load_dataset(first, ReadOptions(class_name=("0=trading", "1=closed")))
    assert (second.target.labels, second.target.original_labels) == (("trading", "closed"), ("0", "1"))
    for other in (first, load_text()):
        assert other.get_column("open").encode_as(second.target).tolist() == second.y.tolist()


@pytest.mark.parametrize("options", [{"cut": CUT}, {"class_name": NAMES}])
def test_types_file_describes_the_original_file(tmp_path, options):
    save_types(data := load_text(**options), path := tmp_path / "shops.types.toml")
    reloaded = load_text(types_file=str(path), **options)
    assert (reloaded.target, get_classes(reloaded)) == (data.target, get_classes(data))


@pytest.mark.parametrize("flags", ["--cut High=Sales>8", "--class-name 0=closed --class-name 1=trading"])
def test_command_line_reads_the_original_values_in_every_file(run_cli, tmp_path, flags):
    (tmp_path / "shops.csv").write_text(SHOPS.replace(",5,bad,1\n", ""))
    assert "100" in run_cli(f"evaluate shops.csv {flags} --test shops.csv").out
    run_cli(f"fit shops.csv {flags} --prune reduced-error --validation shops.csv -o tree.json")
    predictions = [line.split(",")[4] for line in run_cli("predict tree.json shops.csv").out.splitlines()[1:3]]
    assert predictions == (["Yes", "No"] if "cut" in flags else ["trading", "closed"])

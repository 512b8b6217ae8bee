"""Print a tree as if-then rules."""

from argparse import Namespace

from dtlearn.cli.console import print_notice, show_progress
from dtlearn.cli.flags import Parser
from dtlearn.cli.sources import add_source_arguments, fit_tree, is_saved_tree, read_problem, read_tree
from dtlearn.engine.rules.simplification import simplify_rules
from dtlearn.export.rules.formats import FORMATS, export_rules, infer_rule_format
from dtlearn.files.disk import write_atomically
from dtlearn.model.ensemble import require_tree
from dtlearn.model.rule_list import RuleList
from dtlearn.view.presenter import describe_step


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--format", type=str.lower, choices=FORMATS, help="default: by FILE's extension, or text")
    parser.add_argument("--by-class", action="store_true", help="one rule for each class, joined by OR")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the rules to a file, as UTF-8")
    add_source_arguments(parser)


def run(args: Namespace) -> None:
    simplifies = args.simplify and not is_saved_tree(args.source)  # read_tree rejects it for a saved tree
    source = _fit_simplified_rules(args) if simplifies else require_tree(read_tree(args.source, args))
    rule_format = args.format or infer_rule_format(args.output or "")
    text = export_rules(source, rule_format, args.by_class)
    if args.output is None:
        print(text)
    else:
        write_atomically(args.output, text + "\n")
        print_notice(f'Saved the rules as "{args.output}".')
    if args.output is not None or rule_format != "text":  # each rule of the text format names the target
        tree = source.tree if isinstance(source, RuleList) else source
        print_notice(f'The rules predict "{tree.target.name}".')


def _fit_simplified_rules(args: Namespace) -> RuleList:
    problem = read_problem(args.source, args)
    tree = require_tree(fit_tree(problem))
    with show_progress("Simplifying"):
        final_step = simplify_rules(problem, tree)
    print_notice(describe_step(problem, final_step))
    return final_step.rules

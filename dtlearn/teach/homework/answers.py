"""The first section of an answer key: one short answer for each question."""

from dtlearn.engine.evaluation.validation import score_tree
from dtlearn.engine.rules.extraction import build_path_rule, build_rule_list
from dtlearn.model.steps.pruning import PruneSubtreeStep
from dtlearn.model.steps.rules import DropConditionStep, SimplificationStep
from dtlearn.model.tree import Node
from dtlearn.teach.homework.exercises import Exercise
from dtlearn.view.growing.measure_calculation import get_measure_labels
from dtlearn.view.growing.node_calculation import format_impurity
from dtlearn.view.growing.split_calculation import format_scores
from dtlearn.view.rules.text import format_list_rule
from dtlearn.view.text.numbers import format_leaf_count
from dtlearn.view.text.tree_text import format_conditions, format_path_rule, format_prediction


def build_short_answers(exercise: Exercise) -> list[str]:
    if exercise.validation_data:
        first = [_describe_scores(exercise), *_describe_pruning(exercise)]
    elif exercise.topic.gives_tree:
        first = [_describe_scores(exercise), *_describe_rules(exercise)]
    else:
        first = [_describe_impurity(exercise), _describe_scores(exercise), _describe_shape(exercise)]
    return [
        *first,
        f"{format_prediction(exercise.leaf)}, by the rule {format_path_rule(build_path_rule(exercise.leaf))}.",
    ]


def _describe_impurity(exercise: Exercise) -> str:
    problem, root = exercise.problem, exercise.tree.root
    mean = f"The mean is {format_prediction(root)}. " * exercise.topic.is_regression
    return f"{mean}The {get_measure_labels(problem).impurity} is {format_impurity(problem, root)}."


def _describe_scores(exercise: Exercise) -> str:
    search_result, best_test = exercise.root_split.contest, exercise.root_split.chosen.test
    assert best_test
    texts = format_scores(search_result)
    scores = "; ".join(f"{c.test.question}: {texts[c.column]}" for c in search_result.candidates if c.test)
    return f"{scores}. The root tests {best_test.question}."


def _describe_shape(exercise: Exercise) -> str:
    nodes = [node for node, _ in exercise.tree.root.iterate_preorder() if node.parent]
    tests = " ".join(f"Under {_describe_path(node)}, test {node.test.question}." for node in nodes if node.test)
    return f"{tests} The tree has {format_leaf_count(exercise.tree.n_leaves)}."


def _describe_pruning(exercise: Exercise) -> list[str]:
    problem, row_count = exercise.problem, exercise.topic.validation_row_count
    correct_count = round(score_tree(problem, exercise.unpruned_tree, "pruning").accuracy * row_count)
    pruned_node = next(Node(step.tree, step.node) for step in exercise.steps if isinstance(step, PruneSubtreeStep))
    return [
        f"{correct_count} of {row_count}.",
        f"Only the test under {_describe_path(pruned_node)} is pruned, "
        f"to a leaf that predicts {format_prediction(pruned_node)}. "
        f"{format_leaf_count(exercise.tree.n_leaves)} are left.",
    ]


def _describe_rules(exercise: Exercise) -> list[str]:
    full_rules, last = build_rule_list(exercise.tree), exercise.steps[-1]
    rows, nodes, _ = exercise.tree.find_terminal_nodes(exercise.data.x)
    covered = [", ".join(str(row + 1) for row in sorted(rows[nodes == rule.node])) for rule in full_rules]
    index = next(step.rule_index for step in exercise.steps if isinstance(step, DropConditionStep))
    assert isinstance(last, SimplificationStep) and index is not None
    return [
        f"{len(full_rules)} rules, which cover the rows {'; '.join(covered)}.",
        f"Only rule {index + 1} changes, to {format_list_rule(last.rules, last.rules.rules[index])}.",
    ]


def _describe_path(node: Node) -> str:
    return format_conditions(build_path_rule(node).conditions)

"""Placeholders in lesson text, such as {score Wind at Rain}. They are looked up here, never evaluated."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtlearn.engine import measures
from dtlearn.engine.evaluation import validation
from dtlearn.engine.pruning import confidence_bounds
from dtlearn.engine.rules.simplification import simplify_rules
from dtlearn.engine.splitting import choose_best_attribute
from dtlearn.model.arrays import Floats
from dtlearn.model.ensemble import require_tree
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.node_array import VARIANCE
from dtlearn.model.predictor import Predictor
from dtlearn.model.split_tests import Test, ThresholdTest
from dtlearn.model.steps.base import Candidate, SplitSearchResult, Step
from dtlearn.model.steps.ensembles import EnsembleStep, LimitDepthStep
from dtlearn.model.steps.iti import IncrementalUpdate, RevisionStep
from dtlearn.model.steps.pruning import CompareCostsStep, SelectAlphaStep
from dtlearn.model.tree import Node, compute_weights
from dtlearn.teach.lessons.runs import LessonRun, RunSpec, split_at_keyword
from dtlearn.view.growing.measure_calculation import compute_node_impurity
from dtlearn.view.growing.split_calculation import format_score
from dtlearn.view.pruning.base import format_costs
from dtlearn.view.text.numbers import format_fixed, format_percent, format_trimmed, format_weight
from dtlearn.view.text.tree_text import format_prediction, format_statistics, format_target_quantity


@dataclass(frozen=True)
class Query:
    run: LessonRun
    argument: str
    node_spec: str  # the text after "at", if any
    page_step: Step | None  # the page's step, unless the query changes the run

    def find_step(self, kind: str) -> Step:
        """Return the step of `kind` at the named node, or else at the page's node."""
        if self.node_spec or not self.page_step:
            return self.run.find_step(f"{kind} at {self.node_spec or 'root'}")
        node = self.page_step.node
        found = next((s for _, s in self.run.iterate_steps() if s.kind == kind and s.node == node), None)
        if found is None:
            raise UserError(f'This page\'s node has no "{kind}" step. Name a node, as in "at root".')
        return found

    @property
    def node(self) -> Node:
        step = self.find_step("arrive") if self.node_spec or not self.page_step else self.page_step
        return Node(step.ensemble.base_tree if isinstance(step, EnsembleStep) else step.tree, step.node)

    @property
    def counts(self) -> Floats:
        """The class counts of the node, or those in the argument, as in {entropy 9 5}."""
        if self.argument:
            return self.numbers
        if not self.run.problem.class_count:
            raise UserError("This needs classes, and the target is numeric. Use prediction, variance or sd.")
        return self.node.statistics

    @property
    def numbers(self) -> Floats:
        try:
            numbers = np.array(self.argument.split(), dtype=float)
        except ValueError:
            numbers = np.zeros(0)
        if not (numbers.any() and ((numbers >= 0) & (numbers < 1e9)).all()):
            raise UserError(f'"{self.argument}" is no list of counts, such as 9 5.')
        return numbers

    @property
    def variance(self) -> float:
        if self.run.problem.class_count:
            raise UserError("This needs a numeric target. Use entropy, gini or error.")
        return float(self.node.statistics[VARIANCE])

    @property
    def search_result(self) -> SplitSearchResult:
        return choose_best_attribute(self.run.problem, self.find_step("check").samples)[0]

    @property
    def candidate(self) -> Candidate:
        """The candidate of the named attribute, or else the best candidate."""
        names, search_result = self.run.names, self.search_result
        if self.argument and self.argument not in names:
            raise make_unknown_name_error("attribute", self.argument, names)
        found = search_result.candidates[names.index(self.argument)] if self.argument else search_result.best_candidate
        if not (found and found.test):
            raise UserError(f"There is no test of {self.argument or 'any attribute'} at this node.")
        return found

    @property
    def test(self) -> Test:
        """The best test of the named attribute or, without one, the test selected at the node."""
        step = None if self.argument else self.find_step("split")
        test = Node(step.tree, step.node).test if step else self.candidate.test
        assert test
        return test

    @property
    def tree(self) -> Predictor:
        """The finished tree, or with "now" the one at the page's step."""
        if self.argument and not (self.argument == "now" and self.page_step):
            raise UserError('Only "now" can follow this name, and then "with" cannot.')
        return self.page_step.predictor if self.argument and self.page_step else self.run.tree


def _format_class_count(query: Query) -> str:
    labels = query.run.problem.data.target.labels
    if query.argument not in labels:
        raise make_unknown_name_error("class", query.argument, labels)
    return format_weight(query.node.statistics[labels.index(query.argument)])


def _compute_branch_weights(query: Query) -> Floats:
    return compute_weights(query.candidate.branch_statistics, query.run.problem.data.target)


def _format_mean_impurity(query: Query, weighted: bool) -> str:
    sizes, problem = _compute_branch_weights(query), query.run.problem
    impurities = [compute_node_impurity(problem, branch) for branch in query.candidate.branch_statistics[sizes > 0]]
    return format_fixed(float(np.average(impurities, weights=sizes[sizes > 0] if weighted else None)))


def _format_split_information(query: Query) -> str:
    unknown = query.candidate.missing_weight * query.run.problem.options.known_share
    return format_fixed(float(measures.split_information(np.append(_compute_branch_weights(query), unknown))))


def _format_threshold(query: Query) -> str:
    if not isinstance(test := query.test, ThresholdTest):
        raise UserError(f'The test "{test.question}" has no threshold.')
    return test.attribute.format_value(test.threshold)


def _format_cost(query: Query, index: int) -> str:
    step = query.find_step("compare")
    assert isinstance(step, CompareCostsStep)
    return format_costs(step.comparison)[index]


def _format_bound(query: Query) -> str:
    numbers, config = query.numbers, query.run.problem.config
    if len(numbers) != 2 or numbers[0] > numbers[1] or not 0 < config.confidence < 1:
        raise UserError("A bound needs errors and rows, as in {bound 1 16}, and a confidence inside 0 to 1.")
    return format_fixed(
        float(confidence_bounds.BOUND_FORMULAS[config.bound](numbers[0], numbers[1], config.confidence))
    )


def _format_alpha(query: Query) -> str:
    step = query.run.find_step("alphas")
    assert isinstance(step, SelectAlphaStep)
    return format_trimmed(step.sequence.alpha, 6)


def _get_last_update(query: Query) -> IncrementalUpdate:
    updates = [step.update for _, step in query.run.iterate_steps() if isinstance(step, RevisionStep)]
    if not updates:
        raise UserError('This needs "method: iti".')
    return updates[-1]


def _format_error_component(query: Query, is_bias: bool) -> str:
    step = query.run.find_step("depth")
    assert isinstance(step, LimitDepthStep)
    components = step.decomposition.bias if is_bias else step.decomposition.variance
    by_depth = {str(depth): component for depth, component in enumerate(components.tolist())}
    if query.argument not in by_depth:
        raise make_unknown_name_error("depth", query.argument, by_depth)
    return format_fixed(by_depth[query.argument])


def _format_oob_error(query: Query) -> str:
    step = query.run.find_step("last")
    scores = step.out_of_bag if isinstance(step, EnsembleStep) else ()
    if not scores or (error := scores[-1].ensemble_error) is None:
        raise UserError('This needs "ensemble: bagging" or "ensemble: forest".')
    return format_percent(error) if query.run.problem.class_count else format_fixed(error**0.5)


def _format_root_test(query: Query) -> str:
    if (test := require_tree(query.tree).root.test) is None:
        raise UserError("The root has no test.")
    return test.question


def _format_evaluation(result: validation.Evaluation) -> str:
    return format_fixed(result.rmse) if result.target.is_numeric else format_percent(result.accuracy)


def _make_score_formatter(scheme: str) -> Callable[[Query], str]:
    return lambda query: _format_evaluation(validation.score_tree(query.run.problem, query.tree, scheme))


PLACEHOLDERS: dict[str, Callable[[Query], str]] = {
    # A node
    "rows": lambda q: format_weight(q.node.weight),
    "count": _format_class_count,
    "mix": lambda q: format_statistics(q.node.tree, q.node.statistics),
    "prediction": lambda q: format_prediction(q.node),
    "entropy": lambda q: format_fixed(float(measures.entropy(q.counts))),
    "gini": lambda q: format_fixed(float(measures.gini(q.counts))),
    "error": lambda q: format_fixed(float(measures.error(q.counts))),
    "variance": lambda q: format_fixed(q.variance),
    "sd": lambda q: format_target_quantity(q.node.tree, q.variance**0.5),
    # A test at a node
    "test": lambda q: q.test.question,
    "threshold": _format_threshold,
    "score": lambda q: format_score(q.candidate, q.search_result),
    "gain": lambda q: format_fixed(q.candidate.gain),
    "remainder": lambda q: _format_mean_impurity(q, weighted=True),
    "unweighted": lambda q: _format_mean_impurity(q, weighted=False),
    "split-info": _format_split_information,
    "tried": lambda q: str(q.candidate.test_count),
    "missing": lambda q: format_weight(q.candidate.missing_weight),
    # Pruning
    "keep": lambda q: _format_cost(q, 0),
    "replace": lambda q: _format_cost(q, 1),
    "bound": _format_bound,
    "alpha": _format_alpha,
    # A whole tree
    "leaves": lambda q: str(q.tree.n_leaves),
    "root-test": _format_root_test,
    "depth": lambda q: str(q.tree.depth),
    "rules": lambda q: str(len(simplify_rules(q.run.problem, require_tree(q.tree)).rules)),
    "on-training": _make_score_formatter("training"),
    "on-pruning": _make_score_formatter("pruning"),
    "on-test": _make_score_formatter("hold-out"),
    "cross-validated": lambda q: _format_evaluation(q.run.cross_validation),
    "pruning-rows": lambda q: str(len(q.run.problem.validation_samples)),
    "test-rows": lambda q: str(len(q.run.problem.test_samples)),
    # ITI and ensembles
    "read-revising": lambda q: f"{_get_last_update(q).total_revision_cost.rows_counted:,}",
    "read-refitting": lambda q: f"{_get_last_update(q).total_refit_cost.rows_counted:,}",
    "bias": lambda q: _format_error_component(q, is_bias=True),
    "spread": lambda q: _format_error_component(q, is_bias=False),
    "out-of-bag": _format_oob_error,
}


def resolve_placeholder(
    expression: str, spec: RunSpec, page_step: Step, get_run: Callable[[RunSpec], LessonRun]
) -> str:
    """Return the value of `expression`, which is NAME [ARGUMENT] [at NODE] [with OPTION=VALUE …]."""
    names = get_run(spec).names
    remainder, changes = split_at_keyword(" ".join(expression.split()), "with", names)
    for change in changes.split():
        name, _, value = change.partition("=")
        spec = spec.replace_option(name, value)
    remainder, node_spec = split_at_keyword(remainder, "at", names)
    name, _, argument = remainder.partition(" ")
    if name not in PLACEHOLDERS:
        raise UserError(
            f"{make_unknown_name_error('number called', name, PLACEHOLDERS)} For plain braces, write {{{{ and }}}}."
        )
    return PLACEHOLDERS[name](Query(get_run(spec), argument, node_spec, None if changes else page_step))

"""Trees as JSON. The nodes are a flat list, so that depth is no limit. docs/tree-files.md has the format."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from dtlearn.files.disk import FilePath, write_atomically
from dtlearn.files.file_kinds import ENSEMBLE_FORMAT, TREE_FORMAT, is_ensemble_file
from dtlearn.files.serialization.records import (
    Count,
    SavedAttribute,
    SavedTest,
    TestDeserializer,
    encode_document,
    has_units,
    open_document,
    require_valid,
    serialize_test,
)
from dtlearn.model.arrays import Floats, compute_offsets
from dtlearn.model.attribute import Attribute
from dtlearn.model.ensemble import Ensemble, require_tree
from dtlearn.model.node_array import STOP_NAMES, VARIANCE, WEIGHT, create_leaves, write_test
from dtlearn.model.predictor import Predictor
from dtlearn.model.split_tests import HyperplaneTest, Test
from dtlearn.model.tree import Node, Tree, compute_weights

VERSION, ENSEMBLE_VERSION = 3, 2  # the newest; a file is saved in the oldest version that can represent it
STOPS_BY_NAME = {name: stop for stop, name in STOP_NAMES.items()}


class SavedNode(Struct, omit_defaults=True):
    summary: list[float]
    test: SavedTest | None = None
    children: tuple[Count, ...] = ()
    stop: str | None = None  # omitted for an internal node


class SavedTree(Struct, kw_only=True):
    format: str
    version: int
    options: dict[str, Any] = {}
    target: SavedAttribute
    target_range: tuple[float, float]
    attributes: list[SavedAttribute]
    nodes: list[SavedNode]


class SavedEnsemble(Struct):
    format: str
    version: int
    kind: str
    code: list[Annotated[str, Meta(pattern="^[01]+$")]]  # each class's word, where the trees learn bits
    whole: SavedTree  # one leaf, with the target, the attributes and all the training rows
    trees: list[SavedTree]


def save_tree(predictor: Predictor, path: FilePath) -> None:
    saved = (
        serialize_ensemble(predictor) if isinstance(predictor, Ensemble) else serialize_tree(require_tree(predictor))
    )
    write_atomically(path, encode_document(saved))


def load_tree(path: FilePath) -> Predictor:
    if is_ensemble_file(path):
        with open_document(path, SavedEnsemble, ENSEMBLE_FORMAT, ENSEMBLE_VERSION) as saved_trees:
            return deserialize_ensemble(saved_trees)
    with open_document(path, SavedTree, TREE_FORMAT, VERSION) as saved:
        return deserialize_tree(saved)


def serialize_tree(tree: Tree) -> SavedTree:
    """Serialize the reachable nodes in breadth-first order, omitting pruned ones."""
    records = tree.nodes[tree.reachable_nodes]
    first_children = (1 + compute_offsets(records["n_children"])).tolist()
    nodes = []
    for index, statistics, first in zip(tree.reachable_nodes, records["summary"].tolist(), first_children, strict=True):
        node = Node(tree, index)
        if test := node.test:
            nodes.append(SavedNode(statistics, serialize_test(test), tuple(range(first, first + test.branch_count))))
        else:
            nodes.append(SavedNode(statistics, stop=STOP_NAMES[node.stop]))
    low, high = map(float, tree.target_range)
    attributes = [SavedAttribute.from_attribute(attribute) for attribute in tree.attributes]
    version = 2 if any(isinstance(test, HyperplaneTest) or test.missing_fails for test in tree.tests) else 1
    return SavedTree(
        format=TREE_FORMAT,
        version=3 if has_units((*tree.attributes, tree.target)) else version,
        options=dict(tree.options),
        target=SavedAttribute.from_attribute(tree.target),
        target_range=(low, high),
        attributes=attributes,
        nodes=nodes,
    )


def deserialize_tree(saved: SavedTree) -> Tree:
    target = saved.target.to_attribute()
    attributes = tuple(attribute.to_attribute() for attribute in saved.attributes)
    deserialize_test = TestDeserializer(attributes)
    records = create_leaves(_read_statistics(saved.nodes, target))
    tests: list[Test] = []
    reached_count = 1
    for index, (node, record) in enumerate(zip(saved.nodes, records, strict=True)):
        require_valid(index < reached_count, f"no branch leads to node {index}")
        stop = node.stop or "none"
        require_valid(stop in STOPS_BY_NAME, f'node {index} stops for the unknown reason "{stop}"')
        record["stop"] = STOPS_BY_NAME[stop]
        if node.test:
            write_test(record, deserialize_test(node.test), tests)
            record["first_child"] = reached_count
        children = tuple(range(reached_count, reached_count + int(record["n_children"])))
        require_valid(node.children == children, f"the children of node {index} should be {list(children)}")
        reached_count += len(children)
    require_valid(reached_count == len(records), f"it has {len(records)} of {reached_count} nodes")
    tree = Tree(attributes, target, records, tuple(tests), saved.target_range, saved.options)
    child_weights = np.bincount(tree.parents[1:], tree.weights[1:], len(records))
    inconsistent = (records["n_children"] > 0) & (tree.weights > 0) & (child_weights == 0)
    require_valid(not inconsistent.any(), f"node {inconsistent.argmax()} has rows, but its children have none")
    return tree


def serialize_ensemble(ensemble: Ensemble) -> SavedEnsemble:
    trees = list(map(serialize_tree, ensemble.trees))
    version = 2 if has_units((*ensemble.attributes, ensemble.target)) else 1
    return SavedEnsemble(
        ENSEMBLE_FORMAT, version, ensemble.kind, ensemble.code_words, serialize_tree(ensemble.base_tree), trees
    )


def deserialize_ensemble(saved: SavedEnsemble) -> Ensemble:
    base_tree, trees, code = deserialize_tree(saved.whole), tuple(map(deserialize_tree, saved.trees)), None
    require_valid(trees, "it has no trees")
    require_valid(all(tree.attributes == base_tree.attributes for tree in trees), "its trees differ in attributes")
    if saved.code:
        is_valid = len(saved.code) == len(base_tree.target.labels) and {*map(len, saved.code)} == {len(trees)}
        require_valid(is_valid, "its code needs a word for each class, with a bit for each tree")
        require_valid(all(tree.target.labels == ("0", "1") for tree in trees), "a tree predicts no bit")
        code = np.array([[bit == "1" for bit in word] for word in saved.code])
    else:
        require_valid(all(tree.target == base_tree.target for tree in trees), "its trees differ in target")
    return Ensemble(base_tree, saved.kind, trees, code)


def _read_statistics(nodes: list[SavedNode], target: Attribute) -> Floats:
    size = 3 if target.is_numeric else len(target.labels)
    require_valid(nodes, "it has no nodes")
    require_valid(all(len(node.summary) == size for node in nodes), f"every summary needs {size} numbers")
    statistics = np.array([node.summary for node in nodes])
    nonnegative_fields = statistics[:, [WEIGHT, VARIANCE]] if target.is_numeric else statistics
    require_valid((nonnegative_fields >= 0).all(), "a summary has a negative weight or variance")
    require_valid(compute_weights(statistics[0], target) > 0, "its root has no rows")
    return statistics

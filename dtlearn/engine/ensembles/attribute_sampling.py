"""The random subset of the attributes that a random forest searches at each node (Breiman 2001)."""

import math

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Bools, Ints, compute_offsets, gather_values
from dtlearn.model.dataset import Samples


def get_sampled_attribute_count(problem: Problem) -> int:
    """Return how many attributes a forest samples at each node: by default √n, or n / 3 for regression."""
    attribute_count = len(problem.data.attributes)
    default = math.isqrt(attribute_count) if problem.class_count else attribute_count // 3
    return min(problem.options.attributes_drawn or max(default, 1), attribute_count)


def find_excluded_columns(problem: Problem, samples: Samples) -> Bools:
    """Return the mask of the columns not to search at one node: none, except in a random forest."""
    all_columns = np.ones(len(problem.data.attributes), dtype=bool)
    if not problem.config.samples_attributes:
        return ~all_columns
    return sample_excluded_attributes(problem, samples, np.array([len(samples)]), has_ties=all_columns)[:, 0]


def sample_excluded_attributes(problem: Problem, samples: Samples, sizes: Ints, has_ties: Bools) -> Bools:
    """Return the mask of (column, node) pairs that a random forest does not sample (Breiman 2001).

    `samples` are grouped by node. Only attributes that vary at a node are sampled. The sample is
    seeded from the node's row indices, so it does not depend on traversal order.
    Columns outside the mask `has_ties` are known to vary at every node.
    """
    starts = compute_offsets(sizes)
    varies = np.ones((len(has_ties), len(sizes)), dtype=bool)
    values = gather_values(problem.data.x, has_ties.nonzero()[0][:, None], samples.rows)
    varies[has_ties] = np.fmin.reduceat(values, starts, axis=1) < np.fmax.reduceat(values, starts, axis=1)
    salt = np.random.default_rng([problem.options.seed, 4, problem.options.member or 0]).integers(2**62)
    node_hashes = np.add.reduceat(_hash_integers(samples.rows + salt), starts)
    sort_keys = _hash_integers(node_hashes + np.arange(len(varies), dtype=np.uint64)[:, None])
    sort_keys[~varies] = np.iinfo(np.uint64).max
    return varies & (
        sort_keys > np.sort(sort_keys, axis=0)[: get_sampled_attribute_count(problem)].max(axis=0, initial=0)
    )


def _hash_integers(numbers: Ints) -> Ints:
    """Hash `numbers` with the mixing function of SplitMix64."""
    mixed = numbers.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed

"""The vectorized split search: the best test at every node of a batch."""

import numpy as np

from dtlearn.engine import method_rules
from dtlearn.engine.measures import ZERO_GAIN_TOLERANCE
from dtlearn.engine.problem import Problem
from dtlearn.engine.splitting import select_best_column
from dtlearn.engine.stopping import find_search_stop_reasons, is_split_significant
from dtlearn.engine.subsets import allows_any_branch, build_subset_test
from dtlearn.engine.thresholds import compute_thresholds
from dtlearn.engine.vectorized.batch import Batch
from dtlearn.engine.vectorized.bin_splits import BestSplits, find_best_nominal_tests, find_best_thresholds
from dtlearn.engine.vectorized.bins import Bins, generate_bins
from dtlearn.engine.vectorized.column_index import get_column_index
from dtlearn.engine.vectorized.histogram_scan import CountedScan
from dtlearn.engine.vectorized.proxy_measures import ProxyMeasure, get_proxy_measure
from dtlearn.engine.vectorized.sorted_scan import SortedScan
from dtlearn.engine.vectorized.sufficient_statistics import SufficientStatistics, create_accumulator
from dtlearn.engine.vectorized.threshold_scan import SCORE_OFFSET
from dtlearn.model.arrays import Bools, Floats, Ints, Records
from dtlearn.model.node_array import VARIANCE
from dtlearn.model.split_tests import MultiwayTest, Test
from dtlearn.model.steps.base import RejectionReason

MIN_POSITIVE_SCORE = 1e-9  # a score above this does not tie with 0


class SplitSearch:
    """Results are arrays shaped (column, node). Every column is scored, but only the best one's test is located.

    `excluded` masks the (column, node) pairs not to search, as in a random forest.
    In `rejection`, 0 is `RejectionReason.NO`: numpy compares slowly with an enum.
    """

    def __init__(self, problem: Problem, batch: Batch, excluded: Bools | None = None) -> None:
        self.problem, self._columns, self._excluded = problem, get_column_index(problem), excluded
        config, shape = problem.config, (len(problem.data.attributes), batch.node_count)
        self.rejection = np.zeros(shape, dtype=np.int8)
        self.score, self.gain = np.zeros(shape), np.zeros(shape)
        power = config.measure.power
        self._score_scale = batch.statistics[:, VARIANCE] ** (power / 2) if power else 1.0
        self._significant = np.ones(shape, dtype=bool)
        self._value_counts = np.zeros(shape, dtype=np.intp) if problem.options.move_on else None
        self._low, self._high = np.zeros(shape), np.zeros(shape)  # the values on either side of a threshold
        self._subsets: list[tuple[Floats, Bools]] = []  # (group, value): the values, and which go left
        self._subset_indices = np.zeros((*shape, 2), dtype=np.int32)  # index in `_subsets`, and group there

        accumulator, proxy = create_accumulator(problem, batch), _get_scan_proxy(problem)
        self._search_bins(batch, accumulator, np.arange(batch.node_count), numeric=False)
        if proxy and accumulator.dtype is not object:
            self._scan_thresholds(batch, accumulator, proxy)
        else:
            self._search_bins(batch, accumulator, np.arange(batch.node_count), numeric=True)
        self._reject_excluded()
        if config.average_gain_guard:
            method_rules.reject_low_gains(problem, self.gain, self.rejection)

    def select_best_columns(self) -> tuple[Ints, Ints]:
        """Return each node's best column and its stop reason, if any."""
        if len(self.score) == 0:
            stops = find_search_stop_reasons(self.problem, self.rejection, 0.0, 1.0, True)
            return np.zeros(len(stops), dtype=np.intp), stops
        columns, _ = select_best_column(self.problem, self.score, self.rejection, self._value_counts)
        best = columns, np.arange(len(columns))
        return columns, find_search_stop_reasons(
            self.problem, self.rejection, self.score[best], self._score_scale, self._significant[best]
        )

    def write_tests(self, records: Records, columns: Ints, nodes: Ints, tests: dict[Test, int]) -> None:
        """Write the tests found at (`columns`, `nodes`) to `records`, and index new nominal ones in `tests`."""
        records["column"], records["n_children"] = columns, 2
        is_numeric = self._columns.is_numeric[columns]
        found = columns[is_numeric], nodes[is_numeric]
        thresholds = compute_thresholds(self.problem, found[0], self._low[found], self._high[found])
        records["threshold"][is_numeric], records["slack"][is_numeric] = thresholds
        if is_numeric.all():
            return
        nominal = list(
            map(self._build_nominal_test, columns[~is_numeric].tolist(), nodes[~is_numeric].tolist(), strict=False)
        )
        records["test"][~is_numeric] = [tests.setdefault(test, len(tests)) for test in nominal]
        records["n_children"][~is_numeric] = [test.branch_count for test in nominal]

    def _build_nominal_test(self, column: int, node: int) -> Test:
        if self.problem.config.nominal_test == "each-value":
            return MultiwayTest(column, self.problem.data.attributes[column])
        index, group = self._subset_indices[column, node].tolist()
        values, goes_left = self._subsets[index]
        return build_subset_test(self.problem, column, values[group].astype(int), goes_left[group])

    def _scan_thresholds(self, batch: Batch, accumulator: SufficientStatistics, proxy: ProxyMeasure) -> None:
        """Score the numeric columns, then locate the threshold of each node's best column."""
        columns, nodes = self._columns, np.arange(batch.node_count)
        scan_classes = (CountedScan, columns.counted_numeric), (SortedScan, columns.sorted_numeric)
        scans = [
            scan_class(self.problem, batch, accumulator, proxy, scan_columns)
            for scan_class, scan_columns in scan_classes
            if len(scan_columns)
        ]
        for scan in scans:
            scores = scan.compute_best_scores(self._excluded)
            self.score[scan.columns] = self.gain[scan.columns] = scores * (scores > ZERO_GAIN_TOLERANCE)
            self.rejection[scan.columns] = (scores < -SCORE_OFFSET / 2) * np.int8(RejectionReason.ONE_VALUE.value)
        self._reject_excluded()
        best_columns, _ = select_best_column(self.problem, self.score, self.rejection)
        for scan in scans:
            if (lane := scan.select_lane(best_columns)) is not None:
                self._low[lane, nodes], self._high[lane, nodes] = scan.find_best_cuts(lane)
        if not allows_any_branch(self.problem):
            self._find_zero_gain_reasons(batch)

    def _find_zero_gain_reasons(self, batch: Batch) -> None:
        """Search zero-gain nodes again with bins, which give the rejection reason that a scan does not."""
        is_numeric = self._columns.is_numeric
        unclear = (~(self.score[is_numeric] > MIN_POSITIVE_SCORE).any(axis=0)).nonzero()[0]
        if len(unclear):
            self.score[np.ix_(is_numeric, unclear)] = 0
            batch = batch.select_nodes(unclear)
            self._search_bins(batch, create_accumulator(self.problem, batch), unclear, numeric=True)

    def _reject_excluded(self) -> None:
        if self._excluded is not None:
            self.rejection[self._excluded] = RejectionReason.NOT_DRAWN

    def _search_bins(self, batch: Batch, accumulator: SufficientStatistics, nodes: Ints, numeric: bool) -> None:
        """Search the numeric or the nominal columns of `batch`, which holds `nodes`."""
        problem = self.problem
        merge_runs = problem.config.measure.strictly_convex and allows_any_branch(problem)
        for bins in generate_bins(self._columns, batch, accumulator, numeric, merge_runs):
            rejection = np.where(
                bins.known_counts < 2, RejectionReason.ONE_VALUE.value, RejectionReason.BRANCHES_TOO_SMALL.value
            )
            for best in (find_best_thresholds if numeric else find_best_nominal_tests)(problem, bins):
                rejection[best.groups] = self._record_splits(bins, best, nodes)
            if bins.missing_weights.any():  # the rows that differ may be just those that lack the value
                rejection[problem.config.measure.is_pure(bins.known_statistics) & (bins.missing_weights > 0)] = (
                    RejectionReason.KNOWN_ROWS_AGREE
                )
            self.rejection[bins.columns[:, None], nodes] = rejection.reshape(-1, len(nodes))
            if self._value_counts is not None:
                self._value_counts[bins.columns[:, None], nodes] = bins.known_counts.reshape(-1, len(nodes))

    def _record_splits(self, bins: Bins, best: BestSplits, nodes: Ints) -> Ints | int:
        """Score and store the splits in `best`, and return the rejection reason of each."""
        problem, config = self.problem, self.problem.config
        block_column, node = np.divmod(best.groups, len(nodes))
        found = bins.columns[block_column], nodes[node]
        branches, missing_weights = best.branch_statistics, bins.missing_weights[best.groups]
        if best.cut is not None:
            self._low[found], self._high[found] = bins.get_maximum(best.cut), bins.get_minimum(best.cut + 1)
        if best.goes_left is not None:
            values = bins.get_minimum(bins.starts[best.groups, None] + np.arange(best.goes_left.shape[1]))
            self._subset_indices[found] = np.stack(
                [np.full_like(node, len(self._subsets)), np.arange(len(node))], axis=1
            )
            self._subsets.append((values, best.goes_left))
        penalty = None
        if best.test_counts is not None and config.threshold_penalty:
            penalty = method_rules.compute_threshold_penalty(
                best.test_counts, branches.sum(axis=(0, 1)) + missing_weights
            )
        missing_weights *= problem.options.known_share
        gain, score = config.measure.score_splits(branches, missing_weights, 0.0 if penalty is None else penalty)
        self.gain[found], self.score[found] = gain, score
        if problem.options.significance is not None:
            self._significant[found] = is_split_significant(problem, branches)
        return 0 if penalty is None else method_rules.reject_penalized_gains(problem, gain)


def _get_scan_proxy(problem: Problem) -> ProxyMeasure | None:
    """Return the proxy measure for a threshold scan, or None unless numeric columns are ranked by gain alone."""
    config, columns = problem.config, get_column_index(problem)
    has_c45_rule = config.threshold_penalty or config.scales_min_branch_weight or config.merges_close_values
    has_other_rule = (
        config.selects_first_attribute or config.measure.is_ratio or problem.options.significance is not None
    )
    if has_c45_rule or has_other_rule or not columns.is_numeric.any():
        return None
    return get_proxy_measure(config.measure, problem.class_count)

"""Each tree's prediction for one case, and the ensemble's aggregate prediction."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.ensemble import Ensemble
from dtlearn.view.growing.node_descriptions import build_sentence
from dtlearn.view.text.formula import Term, format_equation, make_count_term, make_note, sum_terms
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import (
    choose_precision,
    format_count,
    format_fixed,
    format_list,
    format_ratio,
    truncate_text,
)
from dtlearn.view.text.tree_text import format_target


@dataclass(frozen=True, eq=False)
class MemberPredictions:
    problem: Problem
    ensemble: Ensemble
    values: Floats  # one for each attribute
    row: int | None = None  # None for a case entered by the user
    flipped: tuple[int, ...] = ()  # bits inverted to demonstrate error correction

    @classmethod
    def from_row(
        cls, problem: Problem, ensemble: Ensemble, row: int, flipped: tuple[int, ...] = ()
    ) -> MemberPredictions:
        return cls(problem, ensemble, problem.data.x[:, row], row, flipped)

    @property
    def name(self) -> str:
        return "the case" if self.row is None else f"row {truncate_text(self.problem.data.get_row_name(self.row), 16)}"

    @property
    def actual(self) -> float:
        return math.nan if self.row is None else float(self.problem.data.y[self.row])

    @cached_property
    def predictions(self) -> Floats:
        """The prediction of each tree."""
        predictions, flipped = self.ensemble.predict_members(self.values[:, None])[:, 0], list(self.flipped)
        predictions[flipped] = 1 - predictions[flipped]
        return predictions

    @cached_property
    def prediction(self) -> float:
        return float(
            self.ensemble.select_predictions(self.ensemble.aggregate_predictions(self.predictions[:, None]))[0]
        )

    @cached_property
    def class_scores(self) -> Ints:
        """Each class's vote count or, with output codes, its Hamming distance."""
        if self.ensemble.code is None:
            return np.bincount(self.predictions.astype(np.intp), minlength=len(self.ensemble.target.labels))
        return self.ensemble.compute_hamming_distances(self.predictions[:, None])[0].astype(np.intp)

    @property
    def ranking(self) -> list[int]:
        """The class codes, best first."""
        return (-self.class_scores if self.ensemble.code is None else self.class_scores).argsort(kind="stable").tolist()

    def describe_prediction(self) -> str:
        tree_count, label = len(self.predictions), self._format_target(self.prediction)
        if self.ensemble.target.is_numeric:
            low, high = map(self._format_target, (self.predictions.min(), self.predictions.max()))
            text = f"For {self.name}, the trees predict from {low} to {high}, and their mean is {label}"
            return build_sentence(
                text, "" if math.isnan(self.actual) else f"; the true value is {self._format_target(self.actual)}"
            )
        best = int(self.class_scores[int(self.prediction)])
        tie = " (a tie, so the first class)" if (self.class_scores == best).sum() > 1 else ""
        if self.ensemble.code is None:
            votes = f"{best} of the {format_count(tree_count, 'vote')}" if tree_count > 1 else "the only vote"
            text = f"For {self.name}, the ensemble predicts {label}, with {votes}{tie}"
            if self.prediction == self.actual and best < tree_count:
                return build_sentence(
                    text, f", which is correct despite {format_count(tree_count - best, 'wrong vote')}"
                )
        elif self.prediction == self.actual and best and not tie:
            error_clause = f"{format_count(best, 'bit')} of {tree_count} {'is' if best == 1 else 'are'} wrong"
            error_clause = (
                f"we flip {format_count(best, 'bit')} of {tree_count} on purpose" if self.flipped else error_clause
            )
            return f"For {self.name}, {error_clause}, but the nearest code word is still that of {label}: corrected."
        else:
            text = f"For {self.name}, the nearest code word is that of {label}, {format_count(best, 'bit')} away{tie}"
        if math.isnan(self.actual):
            return build_sentence(text)
        return build_sentence(
            text,
            ", which is correct"
            if self.prediction == self.actual
            else f"; its true class is {self._format_target(self.actual)}",
        )

    def format_calculation(self) -> list[Line]:
        if self.ensemble.target.is_numeric:
            decimals = choose_precision([self.prediction])
            total = sum_terms(
                [Term.from_text(format_fixed(value, decimals)) for value in self.predictions], max_terms=4
            )
            lines = [
                format_equation(
                    "mean", total.add_brackets() / make_count_term(len(self.predictions)), self.prediction, decimals
                )._replace(role="result")
            ]
        else:
            lines = self._format_votes() if self.ensemble.code is None else self._format_decoding()
        if self.flipped:
            lines.append(make_note("Every bit is predicted correctly for this row. Use a test set to see real errors."))
        elif self.row is not None and self.row in self.problem.training_samples.rows:
            lines.append(make_note("This row is in the training set, so the result is optimistic."))
        return lines

    def _format_votes(self) -> list[Line]:
        ratio = format_ratio(self.class_scores[int(self.prediction)], len(self.predictions))
        return [Line(f"votes for {self._format_target(self.prediction)} = {ratio}", "result")]

    def _format_decoding(self) -> list[Line]:
        assert self.ensemble.code is not None
        lines = list[Line]()
        for code in self.ranking[:2]:
            differing = np.flatnonzero(self.ensemble.code[code, : len(self.predictions)] != self.predictions) + 1
            bit_list = format_list([str(bit) for bit in differing], max_items=6)
            suffix = f" ({'bit' if len(differing) == 1 else 'bits'} {bit_list})" if bit_list else ""
            lines.append(
                Line(
                    f"distance to class {self._format_target(code)} = {len(differing)}{suffix}",
                    "work" if lines else "result",
                )
            )
        return lines

    def _format_target(self, value: float) -> str:
        return truncate_text(format_target(self.ensemble, value), 20)

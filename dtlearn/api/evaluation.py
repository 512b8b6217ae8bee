"""The public `Evaluation`, which prints as a report."""

from dataclasses import dataclass, fields

from dtlearn.engine.evaluation import validation as engine
from dtlearn.view.evaluation.report import format_evaluation


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(engine.Evaluation):
    """`accuracy`, `confusion`, `precision` and `recall`; or `rmse`, `mae` and `r_squared`."""

    @classmethod
    def from_result(cls, result: engine.Evaluation) -> Evaluation:
        return cls(*(getattr(result, field.name) for field in fields(result)))

    def __repr__(self) -> str:
        return format_evaluation(self)

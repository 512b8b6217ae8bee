"""One line of a step's calculation: prose, or a formula with its plain text."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from dtlearn.view.text.expression import Expression, emphasize_result, format_plain, join_parts, make_text

type Role = Literal["work", "result", "note"]


class Line(NamedTuple):
    text: str
    role: Role = "work"
    brief: str = ""  # the result without the derivation, for a small pane
    formula: Expression | None = None  # what `text` is typeset from
    brief_formula: Expression | None = None
    definition: Expression | None = None  # the general formula, before the numbers are substituted

    @classmethod
    def from_formula(cls, formula: Expression, role: Role = "work", brief: Expression | None = None) -> Line:
        return cls(format_plain(formula), role, format_plain(brief) if brief else "", formula, brief)

    @property
    def displayed_formula(self) -> Expression | None:
        return emphasize_result(self.formula) if self.formula and self.role == "result" else self.formula

    def abbreviate(self) -> Line:
        return self._replace(text=self.brief, formula=self.brief_formula) if self.brief else self


def make_definition_note(definition: Expression) -> Line:
    return Line.from_formula(join_parts(make_text("Definition: "), definition), "note")


def list_definitions(lines: Iterable[Line]) -> list[Expression]:
    """Return the distinct definitions of `lines`, in order."""
    return list(dict.fromkeys(line.definition for line in lines if line.definition))

r"""Parses a subset of LaTeX math, which docs/lessons.md lists, into an expression tree.

>>> from dtlearn.view.text.expression import format_plain
>>> format_plain(parse_formula(r"H(#1) = -\sum_k p_k \log_2 p_k", "Sunny"))
'H(Sunny) = −Σ_k p_k log₂ p_k'
"""

import re
from dataclasses import replace
from functools import lru_cache

from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.view.text.expression import (
    RELATIONS,
    SPACE,
    SUM,
    Brackets,
    Expression,
    Fraction,
    Operator,
    Root,
    Script,
    Symbol,
    join_parts,
    make_text,
)

GREEK_LETTERS = {
    **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "theta": "θ", "lambda": "λ"},
    **{"mu": "μ", "pi": "π", "rho": "ρ", "sigma": "σ", "chi": "χ", "Delta": "Δ"},
}
OPERATOR_COMMANDS = {
    **{"times": "×", "cdot": "·", "pm": "±", "approx": "≈", "in": "∈", "to": "→"},
    **{"neq": "≠", "ne": "≠", "leq": "≤", "le": "≤", "geq": "≥", "ge": "≥"},
}
SIGN_COMMANDS = {"sum": "Σ", "infty": "∞", "ldots": "…", "cdots": "…", "dots": "…", "%": "%", "{": "{", "}": "}"}
FUNCTIONS = ("log", "ln", "exp", "max", "min")
SPACES = {",": SPACE, ";": SPACE, " ": SPACE, "quad": Symbol("\N{EM SPACE}")}
OPERATORS = {*OPERATOR_COMMANDS.values(), *RELATIONS, "+", "−"}
BRACKET_PAIRS = {"(": "()", "[": "[]", "|": "||"}
COMMANDS = (*GREEK_LETTERS, *OPERATOR_COMMANDS, *SIGN_COMMANDS, *FUNCTIONS, *SPACES, "frac", "sqrt", "text", "mid")
MAX_DEPTH = 20  # of nested groups
TOKEN = re.compile(
    r"\\(?:text|mathrm|operatorname)\s*\{[^{}]*\}|\\(?:left|right)\b|\\[A-Za-z]+|\\.|#\d+|\d+(?:\.\d+)?|\S", re.DOTALL
)


@lru_cache(2000)
def parse_formula(source: str, *arguments: Expression | str) -> Expression:
    """Return the tree of `source`, in which #1, #2, … stand for `arguments`. A string argument is never parsed."""
    expressions = [make_text(argument) if isinstance(argument, str) else argument for argument in arguments]
    return _Parser(source, expressions).parse_row("")


class _Parser:
    """A recursive descent parser. Brackets take the height of their body, so \\left and \\right are skipped."""

    def __init__(self, source: str, arguments: list[Expression]) -> None:
        tokens = ("−" if token == "-" else token for token in reversed(TOKEN.findall(source)))
        self._tokens = [token for token in tokens if token not in (r"\left", r"\right")]  # a stack
        self._arguments, self._depth = arguments, 0

    def parse_row(self, terminator: str) -> Expression:
        """Parse up to and including `terminator`, which is "" for the end of the source."""
        parts: list[Expression] = []
        while self._peek_token() != terminator:
            if not self._tokens:
                raise UserError(f'A formula lacks a closing "{terminator}".')
            is_function = self._peek_token().removeprefix("\\") in FUNCTIONS
            part = self._parse_scripts(self._parse_atom())
            is_operand_before = bool(parts) and not isinstance(parts[-1], Operator) and parts[-1] != SPACE
            if isinstance(part, Operator) and part.sign in "+−±" and not is_operand_before:
                part = Symbol(part.sign)  # a unary sign
            is_prefix = is_function or (part.base if isinstance(part, Script) else part) == SUM
            if is_prefix and is_operand_before and parts[-1] != Symbol("−"):
                parts.append(SPACE)
            parts.append(part)
            if (is_prefix and self._peek_token() != "(") or part == Symbol(","):
                parts.append(SPACE)
        del self._tokens[-1:]
        return join_parts(*parts)

    def _peek_token(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _parse_scripts(self, base: Expression) -> Expression:
        script = Script(base)
        while (sign := self._peek_token()) in ("_", "^"):
            self._tokens.pop()
            if script.subscript if sign == "_" else script.superscript:
                raise UserError(f'A formula has "{sign}" twice on one symbol. Group with braces, as in x^{{a^b}}.')
            argument = self._parse_argument()
            script = replace(script, subscript=argument) if sign == "_" else replace(script, superscript=argument)
        return script if script.subscript or script.superscript else base

    def _parse_argument(self) -> Expression:
        """As in LaTeX, an argument without braces is one digit: \\frac12 is a half."""
        if (token := self._peek_token())[:1].isdecimal():
            self._tokens[-1:] = [*reversed(TOKEN.findall(token[1:])), token[0]]
        return self._parse_atom()

    def _parse_atom(self) -> Expression:
        if not self._tokens:
            raise UserError("A formula ends before the argument of its last command.")
        if self._depth >= MAX_DEPTH:
            raise UserError(f"A formula is nested more than {MAX_DEPTH} levels deep.")
        self._depth += 1
        atom = self._parse_token(self._tokens.pop())
        self._depth -= 1
        return atom

    def _parse_token(self, token: str) -> Expression:
        if token == "{":
            return self.parse_row("}")
        if token in BRACKET_PAIRS:
            return Brackets(self.parse_row(BRACKET_PAIRS[token][1]), BRACKET_PAIRS[token])
        if token.startswith("\\"):
            return self._parse_command(token[1:])
        if token[1:].isdecimal() and token[0] == "#" and 0 < int(token[1:]) <= len(self._arguments):
            return self._arguments[int(token[1:]) - 1]
        if token[0] in "})]_^#&":
            raise UserError(f'A formula has an unexpected "{token}".')
        return _make_atom(token)

    def _parse_command(self, name: str) -> Expression:
        if name in ("frac", "dfrac", "tfrac"):
            return Fraction(self._parse_argument(), self._parse_argument())
        if name == "sqrt":
            if self._peek_token() == "[":
                raise UserError(r"\sqrt takes no index. Write a power, as in x^{1/3}.")
            return Root(self._parse_argument())
        if name == "mid":
            return Operator("|")
        if name[1:].endswith("}"):
            return make_text(re.sub(r"\\([%&#_$])", r"\1", name[name.index("{") + 1 : -1]))
        if name in FUNCTIONS:
            return Symbol(name, "function")
        if name in SPACES:
            return SPACES[name]
        if sign := (GREEK_LETTERS | OPERATOR_COMMANDS | SIGN_COMMANDS).get(name):
            return _make_atom(sign)
        if name == "text":
            raise UserError(r"\text needs braces with no others inside, as in \text{Gain}.")
        raise make_unknown_name_error("formula command", f"\\{name}", [f"\\{command}" for command in COMMANDS])


def _make_atom(sign: str) -> Expression:
    if sign in OPERATORS:
        return Operator(sign)
    return Symbol(sign, "variable" if sign.isalpha() and (sign.isascii() or "α" <= sign <= "ω") else "sign")

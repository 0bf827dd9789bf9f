"""The expression tree of equations. `sim.rendering` converts it to HTML and to LaTeX.

An expression is a node, a string of notation such as " + γ ", a t-string, None, or a sequence of these.
Text that users wrote goes in a `Name`. Nodes are immutable and hashable, and hold their content flattened.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from string.templatelib import Template, convert
from typing import Any

MINUS = "−"
OPERATOR_NAMES = ("max", "min", "argmax")

type Expression = str | ExpressionNode | Template | Iterable[Expression] | None
type FlatExpression = tuple[str | ExpressionNode, ...]

_WORD = r"[^\WΑ-ωℙ𝔼\d][^\WΑ-ωℙ𝔼]*+\u0302?"  # Greek and double-struck letters are symbols, not words
_PHRASE = re.compile(rf"( ?{_WORD}(?:[ ’'-]{_WORD})* ?)")
_VARIABLE = re.compile(r"[a-z]|ss|[A-Za-z]\u0302")  # "ss" is the subscript of P_ss′

_set_field = object.__setattr__


class ExpressionNode:
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Name(ExpressionNode):
    """Text that a user wrote, such as a state's name. It is never interpreted as notation."""

    text: str


@dataclass(frozen=True, slots=True)
class Number(ExpressionNode):
    """A formatted number: −2.50, 1/3, ∞."""

    text: str


@dataclass(frozen=True, slots=True, init=False)
class Symbol(ExpressionNode):
    """A variable or function: `Symbol("q", Name("C3"), Name("Pub"), sub="π")`."""

    letter: str
    arguments: FlatExpression  # with their parentheses and commas
    sub: FlatExpression
    sup: FlatExpression

    def __init__(
        self, letter: str, *arguments: Expression, sub: Expression = None, sup: Expression = None
    ) -> None:
        _set_field(self, "letter", letter)
        if len(arguments) == 1 and type(arguments[0]) in (str, Name):  # the usual case, which is already flat
            _set_field(self, "arguments", ("(", arguments[0], ")"))
        else:
            _set_field(self, "arguments", ("(", *join_expressions(", ", arguments), ")") if arguments else ())
        _set_field(self, "sub", flatten_expression(sub) if sub else ())
        _set_field(self, "sup", flatten_expression(sup) if sup else ())


@dataclass(frozen=True, slots=True, init=False)
class Container(ExpressionNode):
    """The base class of nodes that wrap other expressions."""

    content: FlatExpression

    def __init__(self, *content: Expression) -> None:
        _set_field(self, "content", flatten_expression(content))


class Subscript(Container):
    """A subscript of the preceding expression."""

    __slots__ = ()


class Superscript(Container):
    """A superscript of the preceding expression."""

    __slots__ = ()


class Remark(Container):
    """Prose within an equation."""

    __slots__ = ()


class Formula(Container):
    """Notation within prose. Its Latin letters are variables."""

    __slots__ = ()


class Bold(Container):
    __slots__ = ()


class Answer(Container):
    """A part that presentation mode can mask."""

    __slots__ = ()


class Maximum(Container):
    """The operand of a `max` that attains it."""

    __slots__ = ()


@dataclass(frozen=True, slots=True, init=False)
class Term(Container):
    """A colored term. Hovering over it highlights every element with the same `link`: s3, r7 or c2."""

    color: str
    link: str | None
    answer: bool

    def __init__(
        self, content: Expression, color: str, link: str | None = None, answer: bool = False
    ) -> None:
        _set_field(self, "content", flatten_expression(content))
        _set_field(self, "color", color)
        _set_field(self, "link", link)
        _set_field(self, "answer", answer)


@dataclass(frozen=True, slots=True, init=False)
class Linked(Container):
    """Like `Term`, without color or weight."""

    link: str
    answer: bool

    def __init__(self, content: Expression, link: str, answer: bool = False) -> None:
        _set_field(self, "content", flatten_expression(content))
        _set_field(self, "link", link)
        _set_field(self, "answer", answer)


def flatten_expression(expression: Expression) -> FlatExpression:
    """The hashable form of `expression`: its top-level nodes and non-empty strings, in order."""
    if type(expression) is str:
        return (expression,) if expression else ()
    if isinstance(expression, ExpressionNode):
        return (expression,)
    parts: list[str | ExpressionNode] = []
    _collect_parts(expression if type(expression) is tuple else (expression,), parts)
    return tuple(parts)


def _collect_parts(expressions: Iterable[Expression], parts: list[str | ExpressionNode]) -> None:
    for expression in expressions:
        if type(expression) is str:
            if expression:
                parts.append(expression)
        elif isinstance(expression, ExpressionNode):
            parts.append(expression)
        elif type(expression) is tuple:
            _collect_parts(expression, parts)
        elif isinstance(expression, str):
            if hasattr(expression, "__html__"):
                raise TypeError(f"An expression cannot contain markup: {expression!r}")
            _collect_parts((str(expression),), parts)
        elif isinstance(expression, Template):
            _collect_parts(expand_template(expression), parts)
        elif expression is not None:
            _collect_parts(expression, parts)


def expand_template(template: Template) -> Iterator[Any]:
    """A t-string's literals and values. A value that is not an expression is converted to text."""
    for part in template:
        if isinstance(part, str):
            yield part
        elif part.format_spec or part.conversion:
            yield format(convert(part.value, part.conversion), part.format_spec)
        elif part.value is None or isinstance(part.value, (ExpressionNode, str, tuple, Iterable)):
            yield part.value
        else:
            yield str(part.value)


def join_expressions(separator: Expression, expressions: Iterable[Expression]) -> FlatExpression:
    parts: list[str | ExpressionNode] = []
    for index, expression in enumerate(expressions):
        _collect_parts((separator, expression) if index else (expression,), parts)
    return tuple(parts)


def build_power(base: Expression, exponent: int) -> FlatExpression:
    """`base` with a superscript, which is omitted if `exponent` is 1."""
    return flatten_expression((base, Superscript(str(exponent))) if exponent != 1 else base)


def build_signed_sum(terms: Iterable[tuple[float, Expression]]) -> FlatExpression:
    """A sum of (sign, magnitude) terms, with − in place of + −."""
    parts: list[Expression] = []
    for sign, magnitude in terms:
        operator = (f" {MINUS} " if sign < 0 else " + ") if parts else (MINUS if sign < 0 else "")
        parts += operator, magnitude
    return flatten_expression(parts)


def format_plain_text(expression: Expression) -> str:
    """`expression` as plain text: q_π(A, up) = 0.5^2·4."""
    return "".join(map(_format_part, flatten_expression(expression)))


def _format_part(part: str | ExpressionNode) -> str:
    match part:
        case Name(text) | Number(text):
            return text
        case Subscript(content):
            return f"_{format_plain_text(content)}"
        case Superscript(content):
            return f"^{format_plain_text(content)}"
        case Container(content):
            return format_plain_text(content)
        case Symbol():
            return part.letter + format_plain_text(get_symbol_suffix(part))
    return str(part)


def get_symbol_suffix(symbol: Symbol) -> FlatExpression:
    """What follows the letter of `symbol`: its scripts, then its arguments."""
    scripts = Subscript(symbol.sub) if symbol.sub else None, Superscript(symbol.sup) if symbol.sup else None
    return flatten_expression((scripts, symbol.arguments))


def split_notation(notation: str) -> Iterator[tuple[str, bool]]:
    """Alternating runs of symbols and of letters, each with whether it is prose, such as "target"."""
    for index, run in enumerate(_PHRASE.split(notation)):
        word = run.strip()
        if index % 2 == 0:
            yield run, False
        elif word in OPERATOR_NAMES or _VARIABLE.fullmatch(word):
            yield word, False
        else:
            yield run, True


def is_general_rule(expression: Expression) -> bool:
    """Whether `expression` has only symbols and remarks. A worked line has a number, a name or a word."""
    return all(map(_is_general_part, flatten_expression(expression)))


def _is_general_part(part: str | ExpressionNode) -> bool:
    match part:
        case str():
            return not _has_digit(part) and not any(is_prose for _, is_prose in split_notation(part))
        case Remark(content):
            return not _has_digit(format_plain_text(content))
        case Container(content):
            return is_general_rule(content)
        case Symbol():
            return is_general_rule(get_symbol_suffix(part))
    return False


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))

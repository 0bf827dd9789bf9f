"""A backup as three equations: the general rule, the rule at one state, and its numbers."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from sim.common.expressions import (
    Expression,
    Linked,
    Maximum,
    Name,
    Remark,
    Subscript,
    Symbol,
    Term,
)
from sim.lessons.shared.planning.backup.tree import BackupNode, Branch, NodeKind
from sim.rendering.equations import render_equation
from sim.rendering.numbers import format_compact, format_fixed, is_exact, parenthesize_negative

MAX_TERMS = 8  # a backup with more leaves is written only to its first level
MAX_NAME_LENGTH = 16

type LeafBuilder = Callable[[BackupNode, bool], Expression]  # (leaf, whether it follows an operator)


class BackupNotation(NamedTuple):
    gamma: float
    decimal_digits: int
    left_subscript: str = ""  # of the value that the backup computes
    right_subscript: str = ""  # of the values that it reads
    is_update: bool = False  # whether the two sides are different estimates, joined by ←
    root_label: str = ""  # the root's quantity, if it is not v or q

    def render_equations(self, root: BackupNode) -> tuple[Markup, Markup, Markup]:
        if root.kind == "leaf":
            remark = Remark("The episode ends here, so no reward follows.")
            return render_equation(remark), render_equation(), self.render_numeric_equation(root)
        return (
            self.render_rule(root),
            self.render_symbolic_equation(root),
            self.render_numeric_equation(root),
        )

    def render_rule(self, root: BackupNode) -> Markup:
        shape = root.is_action, root.kind, root.depth, _get_child_kind(root)
        return _render_rule(*shape, self.left_subscript, self.right_subscript, self.is_update)

    def render_symbolic_equation(self, root: BackupNode, left_side: Expression = None) -> Markup:
        """The rule with the model's probabilities and rewards, and a symbol for each value."""
        child_kind, subscript = _get_child_kind(root), self.right_subscript

        def build_leaf(node: BackupNode, follows_operator: bool) -> Expression:
            names = _abbreviate_names(node)
            if node.is_action or not node.branches:
                return _build_value_term(node.link_key, names, node.color, subscript)
            color = "neutral" if child_kind == "max" else node.branches[0].node.color
            action_value = _build_value_term(node.link_key, (*names, "a′"), color, subscript)
            return _build_action_operator(child_kind, names[0], "a′"), action_value

        if _has_too_many_terms(root) or (root.is_action and len(root.branches) > 1):
            root = _collapse_children(root)
        relation = " ← " if self.is_update else " = "
        return render_equation(
            left_side or self.build_root_symbol(root), relation, self._expand_node(root, build_leaf)
        )

    def render_numeric_equation(self, root: BackupNode, show_symbol: bool = False) -> Markup:
        """The root's value, then the sum that gives it. With `show_symbol` the line starts "v(s) = "."""

        def build_leaf(node: BackupNode, follows_operator: bool) -> Expression:
            text = self.format_value(node.value)
            text = parenthesize_negative(text) if follows_operator else text
            return Term(text, node.color, node.link_key, self.is_root_value(root, node))

        root = _collapse_children(root) if _has_too_many_terms(root) else root
        result = Term(self.format_value(root.value), root.color, root.link_key, answer=True)
        if root.kind == "leaf":
            return render_equation(self.build_root_symbol(root), " = ", result)
        prefix = (self.build_root_symbol(root), " = ") if show_symbol else None
        relation = " = " if self._is_exact(root) else " ≈ "
        return render_equation(prefix, result, relation, self._expand_node(root, build_leaf))

    def build_root_symbol(self, root: BackupNode) -> Term:
        return _build_value_term(root.link_key, _abbreviate_names(root), root.color, self.left_subscript)

    def is_root_value(self, root: BackupNode, leaf: BackupNode) -> bool:
        """Whether `leaf` holds the value that the backup computes, which presentation mode must mask."""
        is_same_element = leaf.model_index == root.model_index and leaf.is_action == root.is_action
        return is_same_element and not (self.is_update or self.root_label)

    def format_value(self, value: float) -> str:
        """An integer has no decimals, so that it is not mistaken for a rounded value."""
        is_integer = abs(value) < 1e6 and abs(value - round(value)) < 1e-11
        return format_fixed(value, 0 if is_integer else self.decimal_digits)

    def _is_exact(self, root: BackupNode) -> bool:
        """Whether no number in the numeric equation is rounded."""
        values, coefficients = [root.value], [self.gamma, root.reward]
        for branch in root.iterate_branches():
            coefficients += branch.probability, branch.reward, branch.node.reward
            if branch.node.kind == "leaf":
                values.append(branch.node.value)
        return all(is_exact(format_fixed(value, self.decimal_digits), value) for value in values) and all(
            is_exact(format_compact(coefficient), coefficient) for coefficient in coefficients if coefficient
        )

    def _expand_node(
        self, node: BackupNode, build_leaf: LeafBuilder, follows_operator: bool = False
    ) -> Expression:
        if node.kind == "leaf":
            return build_leaf(node, follows_operator)
        ellipsis = ["…"] if node.omitted_count else []
        if node.kind == "max":
            operands = [self._expand_max_operand(branch.node, build_leaf) for branch in node.branches]
            return "max{ ", _insert_separators(",  ", [*operands, *ellipsis]), " }"
        # A branch with probability 0 contributes nothing even if its value is infinite, so omit 0·∞.
        branches = [
            branch for branch in node.branches if branch.probability or math.isfinite(branch.node.value)
        ]
        terms = [*(self._expand_branch(branch, build_leaf) for branch in branches), *ellipsis]
        total: Expression = _insert_separators(" + ", terms)
        if node.reward is None:
            return total
        if self.gamma != 1:
            is_single_term = len(branches) == 1 and not ellipsis
            total = f"{format_compact(self.gamma)}·", total if is_single_term else ("[", total, "]")
        link_keys = " ".join(branch.link_key for branch in branches)
        return Linked(format_compact(node.reward), link_keys), " + ", total

    def _expand_max_operand(self, node: BackupNode, build_leaf: LeafBuilder) -> Expression:
        operand = self._expand_node(node, build_leaf)
        return Maximum(operand) if node.is_best else operand

    def _expand_branch(self, branch: Branch, build_leaf: LeafBuilder) -> Expression:
        """One term of an expectation: the branch's probability times its target."""
        target = self._expand_node(branch.node, build_leaf, follows_operator=True)
        if branch.node.kind in ("average", "transition"):
            target = "(", target, ")"
        if branch.reward is not None:
            discount = "" if self.gamma == 1 else f"{format_compact(self.gamma)}·"
            reward = Linked(format_compact(branch.reward), branch.link_key)
            target = "(", reward, f" + {discount}", target, ")"
        if branch.probability == 1 and not branch.node.is_action:
            return target
        return Linked(format_compact(branch.probability or 0), branch.link_key), "·", target


def _insert_separators(separator: str, items: list[Expression]) -> list[Expression]:
    """Unlike `join_expressions` it does not flatten, which would repeat at each level of the tree."""
    return [(separator, item) if index else item for index, item in enumerate(items)]


def _get_child_kind(root: BackupNode) -> NodeKind:
    return next((branch.node.kind for branch in root.branches if branch.node.branches), "leaf")


def _has_too_many_terms(root: BackupNode) -> bool:
    return sum(branch.node.kind == "leaf" for branch in root.iterate_branches()) > MAX_TERMS


def _collapse_children(root: BackupNode) -> BackupNode:
    """`root` with its children written as leaves. They keep their branches, for `Σ π q` and `max q`."""
    branches = tuple(branch._replace(node=branch.node._replace(kind="leaf")) for branch in root.branches)
    return root._replace(branches=branches)


def _abbreviate_names(node: BackupNode) -> tuple[Name, ...]:
    return tuple(
        Name(name if len(name) <= MAX_NAME_LENGTH else f"{name[:10]}…{name[-5:]}") for name in node.names
    )


@lru_cache(maxsize=2048)  # the names are abbreviated, so each entry has a bounded size
def _build_value_term(link_key: str, names: tuple[str | Name, ...], color: str, subscript: str) -> Term:
    return Term(Symbol("v" if len(names) == 1 else "q", *names, sub=subscript), color, link_key)


def _build_action_operator(kind: NodeKind, state: Expression, action: str) -> Expression:
    if kind == "max":
        return "max", Subscript(action), " "
    return "Σ", Subscript(action), t" π({action}|{state}) "


def _build_transition_operator(action: str | None) -> Expression:
    reward, probability = Symbol("R", sub="s", sup=action), Symbol("P", sub="ss′", sup=action)
    return reward, " + γ Σ", Subscript("s′"), " ", probability, " "


@lru_cache(maxsize=256)
def _render_rule(
    is_action: bool,
    kind: NodeKind,
    depth: int,
    child_kind: NodeKind,
    left_subscript: str,
    right_subscript: str,
    is_update: bool,
) -> Markup:
    """The general equation, in the notation of Silver's lecture."""
    next_value = Symbol("v", "s′", sub=right_subscript)
    right_side: Expression
    if is_action and depth == 2:
        next_action_value = Symbol("q", "s′", "a′", sub=right_subscript)
        operator = _build_action_operator(child_kind, "s′", "a′")
        right_side = _build_transition_operator("a"), operator, next_action_value
    elif kind == "transition":
        right_side = _build_transition_operator("a" if is_action else None), next_value
    elif depth == 2:
        operator = _build_action_operator(kind, "s", "a")
        right_side = operator, "( ", _build_transition_operator("a"), next_value, " )"
    else:
        right_side = _build_action_operator(kind, "s", "a"), Symbol("q", "s", "a", sub=right_subscript)
    left_side = (
        Symbol("q", "s", "a", sub=left_subscript) if is_action else Symbol("v", "s", sub=left_subscript)
    )
    return render_equation(left_side, " ← " if is_update else " = ", right_side, muted=True)

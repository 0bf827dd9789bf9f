"""A backup as a tree, from a state or a state-action down to the values that it reads."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray
from sim.mdp import Model
from sim.planning import compute_action_values

ROOT_COLOR = "teal"
SUCCESSOR_COLOR = "purple"
ACTION_COLOR = "amber"
BEST_COLOR = "crimson"
MAX_BRANCHES = 6
MAX_LEAVES = 12

# How a node combines its branches: not at all, over actions (average, max), or over next states.
type NodeKind = Literal["leaf", "average", "max", "transition"]


class Branch(NamedTuple):
    node: BackupNode
    probability: float | None  # None under a max
    transition: int | None = None  # None for a branch from a state to one of its actions
    reward: float | None = None  # None if the parent holds a reward common to its branches

    @property
    def link_key(self) -> str:
        return self.node.link_key if self.transition is None else f"r{self.transition}"


class BackupNode(NamedTuple):
    model_index: int  # of its state or state-action
    names: tuple[str, ...]  # (state,) or (state, action)
    value: float
    color: str
    kind: NodeKind = "leaf"
    branches: tuple[Branch, ...] = ()
    omitted_count: int = 0  # branches beyond the limit
    reward: float | None = None  # if all of its transitions have the same reward

    @property
    def is_action(self) -> bool:
        return len(self.names) == 2

    @property
    def is_best(self) -> bool:
        return self.color == BEST_COLOR

    @property
    def link_key(self) -> str:
        """The `data-link` of its element in the graph."""
        return f"c{self.model_index}" if self.is_action else f"s{self.model_index}"

    @property
    def depth(self) -> int:
        return max((branch.node.depth + 1 for branch in self.branches), default=0)

    def iterate_branches(self) -> Iterator[Branch]:
        """Every branch of the subtree, in preorder."""
        for branch in self.branches:
            yield branch
            yield from branch.node.iterate_branches()


@dataclass(frozen=True, eq=False)
class Lookahead:
    """Builds the backups that read `values`: averages under `action_probabilities` if given, else maxima."""

    model: Model
    gamma: float
    values: FloatArray  # [state]
    _: KW_ONLY
    action_probabilities: FloatArray | None = None  # [state_action]
    best_action_mask: BoolArray | None = None  # [state_action]: whether it attains its state's max

    @cached_property
    def action_values(self) -> FloatArray:
        return compute_action_values(self.model, self.gamma, self.values)

    def build_state_backup(self, state: int, depth: int = 2) -> BackupNode:
        """Depth 1 ends at its actions, and 2 at their next states. A model without actions has one level."""
        if self.model.actions or self.model.terminal[state]:
            return self._build_state_node(state, depth)._replace(color=ROOT_COLOR)
        root = self._build_state_node(state, 0)._replace(color=ROOT_COLOR)
        return self._add_transitions(root, int(self.model.action_offsets[state]), 1, MAX_BRANCHES)

    def build_action_backup(self, state_action: int, depth: int) -> BackupNode:
        """Depth 1 ends at its next states, and 2 at their actions."""
        return self._build_action_node(state_action, depth)._replace(color=ROOT_COLOR)

    def list_best_actions(self, state: int) -> list[str]:
        model, is_best = self.model, self.best_action_mask
        if is_best is None or not model.actions:
            return []
        state_actions = model.get_state_actions(state)
        return [model.actions[model.state_action_actions[index]] for index in state_actions if is_best[index]]

    @cached_property
    def _action_priorities(self) -> FloatArray:
        """[state_action]: which to keep when a state has too many. A best action is always kept."""
        if self.action_probabilities is not None:
            return self.action_probabilities
        if self.best_action_mask is None:
            return self.action_values
        return np.where(self.best_action_mask, np.inf, self.action_values)

    def _build_state_node(self, state: int, depth: int, max_branches: int = MAX_BRANCHES) -> BackupNode:
        node = BackupNode(state, (self.model.states[state],), float(self.values[state]), SUCCESSOR_COLOR)
        if not depth or not (state_actions := self.model.get_state_actions(state)):
            return node
        probabilities = self.action_probabilities
        visible = _select_largest(state_actions, self._action_priorities, max_branches)
        branches = tuple(
            Branch(
                self._build_action_node(state_action, depth - 1, _compute_branch_limit(len(visible))),
                None if probabilities is None else float(probabilities[state_action]),
            )
            for state_action in visible
        )
        kind: NodeKind = "max" if probabilities is None else "average"
        return node._replace(kind=kind, branches=branches, omitted_count=len(state_actions) - len(visible))

    def _build_action_node(
        self, state_action: int, depth: int, max_branches: int = MAX_BRANCHES
    ) -> BackupNode:
        model, is_best = self.model, self.best_action_mask
        state = model.states[model.state_action_states[state_action]]
        action = model.actions[model.state_action_actions[state_action]]
        color = ACTION_COLOR if is_best is None else BEST_COLOR if is_best[state_action] else "neutral"
        node = BackupNode(state_action, (state, action), float(self.action_values[state_action]), color)
        return self._add_transitions(node, state_action, depth, max_branches) if depth else node

    def _add_transitions(
        self, node: BackupNode, state_action: int, depth: int, max_branches: int
    ) -> BackupNode:
        model, transitions = self.model, self.model.get_transitions(state_action)
        rewards = model.rewards[transitions.start : transitions.stop].tolist()
        common_reward = rewards[0] if len(set(rewards)) == 1 else None
        visible = _select_largest(transitions, model.probabilities, max_branches)
        branch_limit = _compute_branch_limit(len(visible))
        branches = tuple(
            Branch(
                self._build_state_node(int(model.next_state_indices[transition]), depth - 1, branch_limit),
                float(model.probabilities[transition]),
                transition,
                rewards[transition - transitions.start] if common_reward is None else None,
            )
            for transition in visible
        )
        omitted_count = len(transitions) - len(visible)
        return node._replace(
            kind="transition", branches=branches, omitted_count=omitted_count, reward=common_reward
        )


def find_dominant_transition(node: BackupNode) -> int:
    """The transition that contributes the most value, under the best or most probable action."""
    if node.kind == "max":
        node = max(node.branches, key=lambda branch: branch.node.value).node
    elif node.kind == "average":
        node = max(node.branches, key=lambda branch: branch.probability or 0).node
    branch = max(
        node.branches,
        key=lambda branch: ((branch.probability or 0) * abs(branch.node.value), branch.probability),
    )
    assert branch.transition is not None
    return branch.transition


def _select_largest(indices: range, priorities: FloatArray, max_count: int) -> list[int]:
    """The `max_count` of `indices` with the largest `priorities`, in ascending order of index."""
    if len(indices) <= max_count:
        return list(indices)
    ranking = np.argsort(-priorities[indices.start : indices.stop], kind="stable")
    return sorted((indices.start + ranking[:max_count]).tolist())


def _compute_branch_limit(sibling_count: int) -> int:
    """The maximum number of branches of each of `sibling_count` nodes."""
    return min(MAX_LEAVES // sibling_count, MAX_BRANCHES)

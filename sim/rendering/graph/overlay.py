"""What one frame shows on a model's graph."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray
from sim.mdp import Model
from sim.rendering.markup import AttributeValue

type Numbers = Sequence[float] | FloatArray


class BackupArrow(NamedTuple):
    """An arrow from a transition's next state back to the state that it updates."""

    transition: int
    label: str
    color: str


class BellmanOperator(NamedTuple):
    """The expectation operator of a policy (by default the uniform one), or the optimality operator."""

    gamma: float
    action_probabilities: FloatArray | None = None  # [state_action]
    is_optimal: bool = False
    step_reward: float | None = None  # replaces every reward; 1 gives the expected number of steps
    model: Model | None = None  # if the graph shows another model with the same states


class GraphOverlay(NamedTuple):
    """Derive a variant with `_replace`. Integer keys are indices into the model."""

    values: Numbers | None = None  # [state]
    value_name: str = "V"  # the symbol for `values` in a figure's tooltips
    bellman_operator: BellmanOperator | None = None  # if `values` is its fixed point; a figure iterates it
    color_scale: float = 1.0  # the absolute value that gets the full color
    decimal_digits: int = 2
    has_terminal_values: bool = False  # for quantities that, unlike values, need not be 0 in terminal states
    get_note: Callable[[int], str] | None = None  # lazy, since a large model shows one state's note
    unvisited: Sequence[bool] | BoolArray | None = None  # [state]
    state_colors: Mapping[int, str] = {}
    transition_colors: Mapping[int, str] = {}
    state_action_colors: Mapping[int, str] = {}
    best_actions: Container[int] = ()  # the state-actions that get the attribute `data-best`
    action_values: Numbers | None = None  # [state_action]
    action_probabilities: Numbers | None = None  # [state_action]
    token_transition: int | None = None
    backup_arrow: BackupArrow | None = None
    animation_key: str = ""  # a change restarts the animations of the token and the backup arrow
    visible_transitions: Container[int] | None = None  # None shows all
    transition_labels: Mapping[int, str] = {}  # replace the probabilities
    click_attributes: Mapping[str, Mapping[str, AttributeValue]] = {}  # by data-link
    tile_attributes: Mapping[str, AttributeValue] | None = None  # from `create_state_picker_attributes`

    def is_transition_visible(self, transition: int) -> bool:
        return self.visible_transitions is None or transition in self.visible_transitions


def compute_color_scale(values: Numbers) -> float:
    """The largest finite absolute value, or 1 if that is 0."""
    magnitudes = np.abs(values)
    return float(magnitudes.max(where=np.isfinite(magnitudes), initial=0)) or 1.0

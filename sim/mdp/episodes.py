"""Episodes: sequences of (state, action, reward, next state) time steps."""

from __future__ import annotations  # so that a signature can be read without importing pandas

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, overload

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray, set_read_only
from sim.common.cache import SharedObject
from sim.common.notebook import render_notebook_table
from sim.mdp.model import Model
from sim.mdp.rows import NO_ACTION, build_name_index

if TYPE_CHECKING:
    import pandas as pd

_MAX_DESCRIBED_STEPS = 24
_LEADING_STEP_COUNT, _TRAILING_STEP_COUNT = 20, 2  # described in a longer episode
_HASHED_STEP_COUNT = 256


class Step(NamedTuple):
    """One time step. `action` is None where there are no actions."""

    state: str
    action: str | None
    reward: float
    next_state: str


class Episode(tuple[Step, ...]):
    """The steps of one episode.

    Attributes
    ----------
    finished : bool
        True if the episode terminated. False if it was truncated, in which case it has no return.
    """

    finished: bool

    def __new__(cls, steps: Iterable[Step] = (), finished: bool = True) -> Episode:
        episode = super().__new__(cls, steps)
        episode.finished = finished
        return episode


class Reading(NamedTuple):
    """How one line of a text was parsed: an item of `Episodes.readings`."""

    line: int
    episode: Episode
    repeat_count: int

    @property
    def description(self) -> str:
        """Such as "B —(r = 1)→ END; finished; 6 times". The middle of a long episode is omitted."""
        items = [_format_path(self.episode), "finished" if self.episode.finished else "cut off"]
        if self.repeat_count > 1:
            items.append(f"{self.repeat_count:,} times")
        return "; ".join(items)

    def __str__(self) -> str:
        return f"Line {self.line}: {self.description}"


def _format_path(steps: Sequence[Step]) -> str:
    if len(steps) <= _MAX_DESCRIBED_STEPS:
        return " ".join([steps[0].state, *map(_format_step, steps)])
    leading, trailing = _format_path(steps[:_LEADING_STEP_COUNT]), _format_path(steps[-_TRAILING_STEP_COUNT:])
    return f"{leading} ⋯ {len(steps) - _LEADING_STEP_COUNT - _TRAILING_STEP_COUNT:,} more steps ⋯ {trailing}"


def _format_step(step: Step) -> str:
    action = "" if step.action is None else f"{step.action}, "
    return f"—({action}r = {step.reward:.10g})→ {step.next_state}"


@dataclass(frozen=True, eq=False, repr=False)
class Episodes(SharedObject, Sequence[Episode]):
    """An immutable sequence of `Episode`. A slice is `Episodes` too.

    Two are equal, and hash equally, if they have the same steps and `finished` flags. Since that ignores
    the other attributes, cache by `memoize`, which matches them by identity, and never by `lru_cache`.

    Attributes
    ----------
    states, actions : tuple of str
        The names, which may include some that no episode mentions.
    finished : ndarray of bool, shape (n_episodes,)
        Whether each episode terminated, whatever its last state.
    initial : {state: value}
        The initial estimates that the data set's source uses.
    notices : tuple of str
        What was inferred while the episodes were read.
    readings : tuple of Reading
        How each line was parsed, if the episodes were written one a line.
    """

    states: tuple[str, ...]
    actions: tuple[str, ...]
    terminal: BoolArray  # [state]: episodes end there, and no step leaves it

    # [transition]: the distinct (s, a, r, s′). Sampled episodes share these arrays with their model.
    state_indices: IntArray
    action_indices: IntArray
    rewards: FloatArray
    next_state_indices: IntArray

    transition_indices: IntArray  # [time_step], for all episodes in order
    episode_offsets: IntArray  # [episode + 1], into the time steps; no episode is empty
    finished: BoolArray

    title: str = "Your episodes"
    credit: str = ""
    initial: Mapping[str, float] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    readings: tuple[Reading, ...] = ()

    def __post_init__(self) -> None:
        indices = (self.state_indices, self.action_indices, self.next_state_indices)
        set_read_only(self.terminal, *indices, self.rewards)  # as a model's are

    @classmethod
    def from_steps(cls, episodes: Iterable[Episode], states: Sequence[str] = ()) -> Episodes:
        """Pack already validated `episodes`. The listed `states` come first."""
        transitions: dict[Step, int] = {}
        transition_indices, episode_offsets, finished, final_states = [], [0], [], set()
        for episode in episodes:
            transition_indices += [transitions.setdefault(step, len(transitions)) for step in episode]
            episode_offsets.append(len(transition_indices))
            finished.append(episode.finished)
            if episode.finished:
                final_states.add(episode[-1].next_state)
        source_states = dict.fromkeys(step.state for step in transitions)
        states = tuple(dict.fromkeys([*states, *source_states, *(step.next_state for step in transitions)]))
        actions = tuple(dict.fromkeys(step.action for step in transitions if step.action is not None))
        state_index_by_name = build_name_index(states)
        action_index_by_name = {None: NO_ACTION} | build_name_index(actions)
        return cls(
            states=states,
            actions=actions,
            terminal=np.array(
                [name in final_states and name not in source_states for name in states], np.bool_
            ),
            state_indices=np.array([state_index_by_name[step.state] for step in transitions], np.int64),
            action_indices=np.array([action_index_by_name[step.action] for step in transitions], np.int64),
            rewards=np.array([step.reward for step in transitions], np.float64),
            next_state_indices=np.array(
                [state_index_by_name[step.next_state] for step in transitions], np.int64
            ),
            transition_indices=np.array(transition_indices, np.int64),
            episode_offsets=np.array(episode_offsets, np.int64),
            finished=np.array(finished, np.bool_),
        )

    def get_transition(self, transition_index: int) -> Step:
        """A transition with names. It is built lazily, since a page shows few of a large model's."""
        if transition_index not in self._steps_by_transition:
            action_index = self.action_indices.item(transition_index)
            self._steps_by_transition[transition_index] = Step(
                self.states[self.state_indices.item(transition_index)],
                None if action_index == NO_ACTION else self.actions[action_index],
                self.rewards.item(transition_index),
                self.states[self.next_state_indices.item(transition_index)],
            )
        return self._steps_by_transition[transition_index]

    @property
    def transitions(self) -> list[Step]:
        return list(map(self.get_transition, range(len(self.state_indices))))

    @cached_property
    def _steps_by_transition(self) -> dict[int, Step]:
        return {}

    def select_episodes(self, episode_indices: IntArray) -> Episodes:
        """The episodes at `episode_indices`, in that order and with any repeats."""
        lengths = np.diff(self.episode_offsets)[episode_indices]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        shifts = self.episode_offsets[episode_indices] - offsets[:-1]
        time_steps = np.repeat(shifts, lengths) + np.arange(offsets[-1])
        return replace(
            self,
            transition_indices=self.transition_indices[time_steps],
            episode_offsets=offsets,
            finished=self.finished[episode_indices],
            readings=(),
        )

    def match_model_transitions(self, model: Model) -> IntArray:
        """[transition]: the index of the equal transition of `model`, or −1 if it has none.

        Actions are compared only where both the step and the model have them.
        """
        index_by_step: dict[Step, int] = {}
        for index, (state, action, next_state, _, reward) in enumerate(model.rows):
            index_by_step.setdefault(Step(state, action, reward, next_state), index)
            index_by_step.setdefault(Step(state, None, reward, next_state), index)
        steps = (
            self.transitions if model.actions else (step._replace(action=None) for step in self.transitions)
        )
        return np.array([index_by_step.get(step, -1) for step in steps], dtype=np.int64)

    def to_frame(self) -> pd.DataFrame:
        """Return the time steps as a data frame.

        Returns
        -------
        DataFrame, shape (n_time_steps, 7)
            The columns are episode (from 1), state, action, reward, next_state, terminated and truncated.
        """
        import pandas as pd

        frame = pd.DataFrame(self.transitions, columns=Step._fields)
        frame = frame.take(self.transition_indices).reset_index(drop=True)
        episode_indices = np.repeat(np.arange(len(self)), np.diff(self.episode_offsets))
        is_last = np.diff(episode_indices, append=len(self)) > 0
        finished = self.finished[episode_indices]
        frame.insert(0, "episode", episode_indices + 1)
        return frame.assign(terminated=is_last & finished, truncated=is_last & ~finished)

    def _repr_html_(self) -> str:
        rows = ((number, *step) for number, episode in enumerate(self, 1) for step in episode)
        caption = f"{self.title}: {len(self):,} episodes, {np.count_nonzero(~self.finished):,} cut off"
        header = ("episode", *Step._fields)
        return render_notebook_table(caption, header, rows, len(self.transition_indices), self.notices)

    def __len__(self) -> int:
        return len(self.finished)

    @overload
    def __getitem__(self, index: int) -> Episode: ...
    @overload
    def __getitem__(self, index: slice) -> Episodes: ...
    def __getitem__(self, index: int | slice) -> Episode | Episodes:
        if isinstance(index, slice):
            return self.select_episodes(np.arange(*index.indices(len(self))))
        index = range(len(self))[index]  # resolves a negative index, or raises IndexError
        transitions = self.transition_indices[self.episode_offsets[index] : self.episode_offsets[index + 1]]
        return Episode(map(self.get_transition, transitions.tolist()), bool(self.finished[index]))

    def __iter__(self) -> Iterator[Episode]:
        return map(self.__getitem__, range(len(self)))

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if isinstance(other, Episodes) and not (
            np.array_equal(self.finished, other.finished)
            and np.array_equal(self.episode_offsets, other.episode_offsets)
        ):
            return False
        return isinstance(other, Episodes | list) and list(self) == list(other)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # Equal episodes may number their states differently, so indices cannot be hashed. Nor can
        # names: their hashes differ between processes, and this value is pickled with the object.
        rewards = self.rewards[self.transition_indices[:_HASHED_STEP_COUNT]].tolist()
        offsets = self.episode_offsets[:_HASHED_STEP_COUNT].tolist()
        return hash((len(self), len(self.transition_indices), *rewards, *offsets))

    def __repr__(self) -> str:
        return f"<Episodes {self.title!r}: {len(self):,} episodes, {len(self.transition_indices):,} tuples>"

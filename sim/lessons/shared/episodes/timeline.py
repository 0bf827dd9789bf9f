"""A timeline with one step for each time step of some episodes. Step k follows the first k time steps."""

from sim.common.arrays import FloatArray
from sim.mdp.episodes import Episodes
from sim.rendering.episode_strip import find_episode_index, get_time_step_range
from sim.runtime.lesson import Cursor, Timeline

REPEATED_TRANSITION_DURATION = 0.35


def create_episode_timeline(episodes: Episodes) -> Timeline:
    return Timeline(len(episodes.transition_indices), {"latest": get_latest_episode_step(episodes)})


def get_latest_transition(episodes: Episodes, step: int) -> int | None:
    """The transition of the last of the first `step` time steps; None at step 0."""
    return int(episodes.transition_indices[step - 1]) if step else None


def get_first_state(episodes: Episodes, start_probabilities: FloatArray) -> int:
    """The first state of the first episode or, if there is none, the most probable start state."""
    if len(episodes.transition_indices):
        return int(episodes.state_indices[episodes.transition_indices[0]])
    return int(start_probabilities.argmax())


def get_latest_episode_step(episodes: Episodes) -> int:
    """The first step of the last episode, or 0 if there is none."""
    return int(episodes.episode_offsets[-2]) + 1 if len(episodes.transition_indices) else 0


def get_step_duration(episodes: Episodes, cursor: Cursor) -> float:
    """Playback is faster inside a run of identical transitions."""
    transitions, step = episodes.transition_indices, cursor.step
    if 1 < step < len(transitions) and transitions[step - 2] == transitions[step - 1] == transitions[step]:
        return REPEATED_TRANSITION_DURATION
    return 1.0


def get_current_time_steps(episodes: Episodes, step: int) -> range:
    """The time steps of the episode that contains `step`."""
    if not len(episodes.transition_indices):
        return range(0)
    return get_time_step_range(episodes, find_episode_index(episodes, step))


def is_terminal_step(episodes: Episodes, step: int) -> bool:
    """Whether an episode terminates at `step`. False where one is truncated."""
    if not step:
        return False
    episode_index = find_episode_index(episodes, step)
    return bool(step == episodes.episode_offsets[episode_index + 1] and episodes.finished[episode_index])

"""An episode as a strip of states and rewards. A long one shows a window around the cursor.

A time step is identified by its index in `episodes.transition_indices`.
"""

from collections.abc import Callable, Collection
from functools import lru_cache

from markupsafe import Markup

from sim.common.cache import memoize
from sim.common.cache.decorators import memoize_by_text
from sim.mdp.episodes import Episodes, Step
from sim.rendering.explore import FigureCaption
from sim.rendering.graph.text import measure_text
from sim.rendering.markup import Content, annotate_html, join_lines, render_element
from sim.rendering.numbers import format_compact

STRIP_WIDTH_EM = 71  # on the narrowest screen
CELL_GAP_EM = 0.3
MAX_CELLS = 24

_MAX_CHIP_LENGTH = 20  # characters; CSS clips a chip before that
_ELLIPSIS = render_element("span", "…")


def find_episode_index(episodes: Episodes, step: int) -> int:
    """The episode that contains the last of the first `step` time steps; episode 0 if `step` is 0."""
    return max(int(episodes.episode_offsets.searchsorted(step)) - 1, 0)


def get_time_step_range(episodes: Episodes, episode_index: int) -> range:
    return range(episodes.episode_offsets[episode_index], episodes.episode_offsets[episode_index + 1])


def render_episode_strip(
    episodes: Episodes,
    step: int,
    *,
    focus_index: int | None = None,
    get_caption: Callable[[int], Content] | None = None,
    highlighted: Collection[int] = (),
    show_rewards: bool = True,
    get_click_cursor: Callable[[int], tuple[int, int]] = lambda time_step: (time_step + 1, 0),
    label: str = "",
) -> Markup:
    """The strip after `step` time steps.

    `focus_index` is the time step to emphasize and keep in view, by default the latest. `get_caption` gives
    a time step's caption, and `get_click_cursor` the (step, substep) that a click on it seeks to.
    `highlighted` time steps are outlined. `label` distinguishes several strips on one page.
    """
    if not len(episodes):
        message = render_element("span", "No episodes yet. Click “Sample episode”.")
        return render_element("div", message, class_="episode-strip", data_episode_strip=True)
    episode_index = find_episode_index(episodes, step)
    time_steps, finished = (
        get_time_step_range(episodes, episode_index),
        bool(episodes.finished[episode_index]),
    )
    focus_index = step - 1 if focus_index is None else focus_index
    max_width = _compute_available_width(len(episodes), len(time_steps), finished, bool(label))
    window = _compute_window(
        episodes, time_steps, max(focus_index, time_steps.start), show_rewards, max_width
    )

    cells: list[Content] = [_ELLIPSIS] if window.start > time_steps.start else []
    for time_step in window:
        transition_index = int(episodes.transition_indices[time_step])
        transition, state = (
            episodes.get_transition(transition_index),
            int(episodes.state_indices[transition_index]),
        )
        css_class, cursor = _get_chip_class(time_step, focus_index, step), get_click_cursor(time_step)
        chip = _render_chip(transition.state, state, css_class, cursor, time_step in highlighted)
        reward = transition.reward if show_rewards else None
        arrow = _render_arrow(transition.action or "", reward, transition_index, time_step >= step)
        cells.append(Markup(_render_cell(chip, get_caption(time_step) if get_caption else None) + arrow))
    last_state = int(episodes.next_state_indices[episodes.transition_indices[window[-1]]])
    last_chip = _render_chip(
        episodes.states[last_state], last_state, _get_chip_class(window.stop, focus_index, step), None
    )
    cells.append(Markup(_render_cell(last_chip, None)))
    if window.stop < time_steps.stop:
        cells.append(_ELLIPSIS)
    elif not finished:
        cells.append(render_element("span", "… cut off"))

    episode_number, episode_count = episode_index + 1, len(episodes)
    episode_position = f"episode {episode_number:,} of {episode_count:,}"
    step_position = f"step {step - time_steps.start:,} of {len(time_steps):,}"
    heading = render_element("span", label or f"Episode {episode_number:,} of {episode_count:,}")
    position = f"{episode_position} · {step_position}" if label else step_position
    content = join_lines(heading, cells, Markup(f'<span class="strip-position">{position}</span>'))
    html = f'<div class="episode-strip" data-episode-strip="">{content}</div>'
    return annotate_html(html, [FigureCaption(episode_position)])


def _get_chip_class(time_step: int, focus_index: int, step: int) -> str:
    return "current" if focus_index <= time_step <= focus_index + 1 else "future" if time_step > step else ""


@lru_cache(maxsize=64)
def _compute_available_width(
    episode_count: int, time_step_count: int, finished: bool, has_label: bool
) -> float:
    """The width in em that the text on both sides leaves for the cells."""
    text = (
        f"Episode {episode_count:,} of {episode_count:,} … step {time_step_count:,} of {time_step_count:,} …"
    )
    return STRIP_WIDTH_EM - measure_text(text if finished else f"{text} cut off", 1) - 5.5 * has_label


@memoize
def _compute_window(
    episodes: Episodes, time_steps: range, focus_index: int, show_rewards: bool, max_width: float
) -> range:
    """As many of `time_steps` as fit. The window advances in strides, so the cursor is easy to follow."""

    def measure_window(window: range) -> float:
        indices = episodes.transition_indices[window.start : window.stop].tolist()
        transitions = [episodes.get_transition(index) for index in indices]
        width = sum([_measure_time_step(transition, show_rewards) for transition in transitions])
        return width + _measure_chip(transitions[-1].next_state[:_MAX_CHIP_LENGTH])

    sample = time_steps[:MAX_CELLS]
    size = max(int(max_width / measure_window(sample) * len(sample)), 2)
    stride = max(size - 3, 1)
    start = time_steps.start + max(focus_index - time_steps.start - 1, 0) // stride * stride
    window = time_steps[max(min(start, time_steps.stop - size) - time_steps.start, 0) :][:size]
    while len(window) > 1 and measure_window(window) > max_width:  # names differ in width
        window = window[:-1] if window[-1] > focus_index else window[1:]
    return window


def _measure_time_step(transition: Step, show_rewards: bool) -> float:
    arrow_width = _measure_arrow(transition.action or "", transition.reward if show_rewards else None)
    return _measure_chip(transition.state[:_MAX_CHIP_LENGTH]) + arrow_width + CELL_GAP_EM


@memoize_by_text
def _measure_arrow(action: str, reward: float | None) -> float:
    reward_text = "" if reward is None else format_compact(reward)
    return max(measure_text(reward_text, 0.92) + 0.75, measure_text(action, 0.76))


@lru_cache(maxsize=1024)
def _measure_chip(name_prefix: str) -> float:
    return min(max(measure_text(name_prefix, 1) + 1.1, 2.1), 7) + CELL_GAP_EM  # at least as wide as a caption


def _render_cell(chip: str, caption: Content) -> str:
    return f'<span class="cell">{chip}{render_element("small", caption) if caption else ""}</span>'


@memoize_by_text
def _render_chip(
    name: str, state: int, css_class: str, cursor: tuple[int, int] | None, is_highlighted: bool = False
) -> str:
    changes = cursor and f'{{"step": "{cursor[0]}", "beat": "{cursor[1]}"}}'
    return str(
        render_element(
            "span",
            name,
            class_=f"chip {css_class} counted" if is_highlighted else f"chip {css_class}",
            title=name,
            data_link=f"s{state}",
            data_set=changes,
            data_highlighted=is_highlighted,
        )
    )


@memoize_by_text
def _render_arrow(action: str, reward: float | None, transition_index: int, is_future: bool) -> str:
    text = "→" if reward is None else f"{format_compact(reward)} →"
    caption = render_element("small", action) if action else None
    css_class = "cell arrow future" if is_future else "cell arrow"
    return str(render_element("span", text, caption, class_=css_class, data_link=f"r{transition_index}"))

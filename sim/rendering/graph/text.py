"""The text of a graph's labels, and its estimated width."""

from functools import lru_cache
from unicodedata import east_asian_width

from markupsafe import escape

from sim.common.cache.decorators import memoize_by_text
from sim.mdp import Model
from sim.rendering.numbers import format_compact

FONT_SIZE, MIN_FONT_SIZE = 14, 11
LINE_HEIGHT = 15
_CHARACTER_WIDTHS = (  # in em
    dict.fromkeys(" .,:;'|!ijl·", 0.26) | dict.fromkeys("frtI()/", 0.35) | dict.fromkeys("mwMW%@…", 0.85)
)


@memoize_by_text
def measure_text(text: str, font_size: float = FONT_SIZE) -> float:
    """A slight overestimate of the width of `text` in Source Sans."""
    return font_size * sum(
        _CHARACTER_WIDTHS.get(char)
        or (1 if east_asian_width(char) in "WF" else 0.64 if char.isupper() else 0.53)
        for char in text
    )


@memoize_by_text
def truncate_text(text: str, max_width: float, font_size: float = FONT_SIZE) -> str:
    """`text`, with an ellipsis in the middle if it is too wide: names often differ only at the end."""
    text, length = " ".join(text.split()), min(len(text), 60)
    result = text
    while measure_text(result[:99], font_size) > max_width and length > 1:
        length -= 1
        result = f"{text[: length - length // 3]}…{text[len(text) - length // 3 :]}"
    return result


def fit_text(text: str, max_width: float, font_size: float) -> tuple[str, float]:
    """The text and font size that fit `max_width`. The font shrinks before the text is truncated."""
    text = truncate_text(text, max_width, MIN_FONT_SIZE)
    return text, min(font_size, max_width / measure_text(text, 1))


@memoize_by_text
def render_fitted_text(text: str, max_width: float, font_size: float) -> str:
    """The rest of an SVG text element, from its `font-size` attribute to its closing tag."""
    text, font_size = fit_text(text, max_width + 2, font_size) if text.strip() else ("", font_size)
    return f' font-size="{font_size:.3g}">{escape(text)}</text>'


@lru_cache(maxsize=1024)
def format_short_probability(probability: float) -> str:
    """A probability in at most five characters."""
    if 0 < probability < 0.001:
        return "<.001"
    return ">.999" if 0.999 < probability < 1 - 1e-12 else format_compact(round(probability, 3))


@lru_cache(maxsize=1024)
def format_reward(reward: float) -> str:
    return f"R = {'+' if reward > 0 else ''}{format_compact(reward)}"


def format_transition_name(model: Model, transition: int) -> str:
    """Such as "C1, study → C2"."""
    source = model.states[model.state_indices[transition]]
    if model.actions:
        source = format_state_action(model, model.transition_state_actions[transition])
    return f"{source} → {model.states[model.next_state_indices[transition]]}"


def describe_transition(model: Model, transition: int) -> str:
    """The tooltip and accessible name of a transition."""
    name, probability = format_transition_name(model, transition), model.probabilities[transition]
    if model.kind == "chain":
        return f"{name}: probability {format_compact(probability)}"
    return f"{name}: probability {format_compact(probability)}, {format_reward(model.rewards[transition])}"


def format_state_action(model: Model, state_action: int) -> str:
    state, action = model.state_action_states[state_action], model.state_action_actions[state_action]
    return f"{model.states[state]}, {model.actions[action]}"


def build_labels(model: Model) -> dict[str, str]:
    """The static labels of a network. A reward appears once, on the largest scope in which it is constant.

    A key is a letter and an index: p for a transition's probability, a for a state-action's action, and
    s, c or r for the reward of a state, a state-action or a transition.
    """
    labels = {}
    rewards, offsets = model.rewards.tolist(), model.transition_offsets
    show_zero_rewards = 2 * rewards.count(0) < len(rewards)
    for state_action, state in enumerate(model.state_action_states.tolist()):
        transitions, state_actions = model.get_transitions(state_action), model.get_state_actions(state)
        if model.actions:
            action = model.actions[model.state_action_actions[state_action]]
            labels[f"a{state_action}"] = truncate_text(action, 84)
        if len(transitions) > 1 or not model.actions:
            labels |= {
                f"p{index}": format_short_probability(model.probabilities[index]) for index in transitions
            }
        if len(set(rewards[offsets[state_actions.start] : offsets[state_actions.stop]])) == 1:
            rewards_by_key = {f"s{state}": rewards[transitions[0]]}
        elif len({rewards[index] for index in transitions}) == 1:
            rewards_by_key = {f"c{state_action}": rewards[transitions[0]]}
        else:
            rewards_by_key = {f"r{index}": rewards[index] for index in transitions}
        labels |= {
            key: format_reward(reward)
            for key, reward in rewards_by_key.items()
            if reward or show_zero_rewards
        }
    return labels

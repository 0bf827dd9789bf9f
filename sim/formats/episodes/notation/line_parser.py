"""Choose each tokenized line's layout, and convert the line to an episode."""

from collections import Counter
from contextlib import suppress
from itertools import chain, repeat

from sim.common.cache.decorators import cache_method
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, quote_value
from sim.formats.end_state import choose_end_state_name, is_end_keyword
from sim.formats.episodes.model_lookup import ModelLookup
from sim.formats.episodes.notation.layouts import count_mismatches, is_layout_compatible
from sim.formats.episodes.notation.tokenizer import TokenizedLine, Tokens
from sim.formats.episodes.notices import format_ending_notices
from sim.formats.text.cells import parse_reward, try_parse_number
from sim.formats.text.errors import TextError
from sim.mdp import Model
from sim.mdp.episodes import Episode, Step

# {layout: episode} for each valid parse of a line. The episode is None if the layout needs a model.
type _Candidates = dict[str, Episode | None]


class AmbiguousLayoutError(TextError):
    """A line gives different episodes in several layouts."""


class LineParser:
    """Parses the lines of one text, whose distinct tokens are `tokens`."""

    def __init__(self, model: Model | None, tokens: set[str]) -> None:
        self.lookup = ModelLookup(model) if model else None
        self._end_state = choose_end_state_name(tokens)
        self._parse_step_cached = cache_method(self._parse_step, max_size=None)

    def parse_lines(
        self, line_numbers: dict[TokenizedLine, int], layouts: tuple[str, ...]
    ) -> dict[TokenizedLine, Episode]:
        """The fast path applies if exactly one layout suits every line. Otherwise each line is inferred."""
        all_tokens = [line.tokens for line in line_numbers]
        compatible = [layout for layout in layouts if is_layout_compatible(all_tokens, layout, self.lookup)]
        if len(compatible) == 1 and (self.lookup or "reward" in compatible[0]):
            roles = compatible[0].split(",")
            with suppress(TextError):
                return {line: self._parse_line(line, number, roles) for line, number in line_numbers.items()}

        candidates = {
            line: self._find_candidates(line, number, layouts) for line, number in line_numbers.items()
        }
        shared_layouts = set(layouts).intersection(*candidates.values())
        episodes = {
            line: _choose_episode(line, number, candidates[line], shared_layouts)
            for line, number in line_numbers.items()
        }
        if not shared_layouts and not self.lookup:
            layout = Counter(chain.from_iterable(candidates.values())).most_common(1)[0][0]
            outlier = next(line for line in candidates if layout not in candidates[line])
            cause = Diagnostic(
                "inconsistent_layout",
                t"the other lines list {layout!r} for each step, and this one does not.",
            )
            raise TextError(cause, line_numbers[outlier])
        return episodes

    def infer_endings(self, episodes: dict[TokenizedLine, Episode]) -> list[Diagnostic]:
        """Set `finished` on the episodes that end in a terminal state. Returns the resulting notices."""
        exited_states = {step.state for step in set(chain.from_iterable(episodes.values()))}
        terminal_states, truncation_states = dict[str, None](), dict[str, None]()  # ordered sets
        has_incomplete_step = False
        for line, episode in episodes.items():
            last_state = episode[-1].next_state
            if self.lookup:
                is_terminal = self.lookup.is_terminal(last_state)
            else:
                is_terminal = not line.is_truncated and last_state not in exited_states
            if not is_terminal and not line.is_truncated:
                truncation_states[last_state] = None
            elif is_terminal and not self.lookup and not is_end_keyword(last_state):
                terminal_states[last_state] = None
            has_incomplete_step |= line.is_truncated and not is_terminal and line.tokens[-1] != last_state
            episode.finished = is_terminal
        notices = format_ending_notices(list(terminal_states), list(truncation_states))
        if has_incomplete_step:
            notices.append(
                Diagnostic(
                    "dropped_incomplete_step",
                    "Where a line is cut off before a step's next state, that step was left out.",
                )
            )
        return notices

    def _find_candidates(
        self, line: TokenizedLine, line_number: int, layouts: tuple[str, ...]
    ) -> _Candidates:
        lookup = self.lookup
        compatible = [layout for layout in layouts if is_layout_compatible([line.tokens], layout, lookup)]
        if not compatible:  # parse in the closest layout, which gives the most specific error
            compatible = [
                min(layouts, key=lambda x: (count_mismatches(line.tokens, x, lookup), "reward" in x))
            ]
        candidates: _Candidates = {}
        errors = []
        for layout in compatible:
            try:
                has_rewards = lookup or "reward" in layout
                candidates[layout] = (
                    self._parse_line(line, line_number, layout.split(",")) if has_rewards else None
                )
            except TextError as error:
                errors.append(error)
        if not candidates:
            raise max(errors, key=lambda error: error.column or 0)
        if lookup and len(candidates) > 1:  # prefer the episodes that the model can generate
            consistent_candidates = {
                layout: episode
                for layout, episode in candidates.items()
                if all(map(lookup.has_transition, episode or ()))
            }
            return consistent_candidates or candidates
        return candidates

    def _parse_line(self, line: TokenizedLine, line_number: int, roles: list[str]) -> Episode:
        tokens, stride = line.tokens, len(roles)
        ends_with_zero = "reward" in roles and len(tokens) % stride == 0 and try_parse_number(tokens[-1]) == 0
        if (
            self.lookup
            and ends_with_zero
            and len(tokens) > stride
            and tokens[-stride] in self.lookup.terminal_states
        ):
            tokens = tokens[: 1 - stride]  # drop the terminal state's own reward
        if line.is_truncated:
            tokens = tokens[: (len(tokens) - 1) // stride * stride + 1]  # drop a step that has no next state
        if len(tokens) % stride > 1:
            cause = Diagnostic(
                "missing_last_reward", "the last step has no reward. If it was cut off, end with ..."
            )
            raise TextError(cause, line_number, len(tokens))
        if len(tokens) < 2:
            cause = Diagnostic(
                "episode_without_steps",
                "an episode needs a whole step, as in A,0,B. A comment begins with '# '.",
            )
            raise TextError(cause, line_number)
        has_implicit_end = stride > 1 and len(tokens) % stride == 0
        next_states = [*tokens[stride::stride], *([None] if has_implicit_end else [])]
        fields = {role: tokens[index::stride] for index, role in enumerate(roles)}
        actions, rewards = fields.get("action", repeat(None)), fields.get("reward", repeat(None))
        steps: list[Step] = []
        try:
            steps.extend(
                map(self._parse_step_cached, fields["state"], actions, rewards, next_states, strict=False)
            )
        except InputError as error:
            start = len(steps) * stride  # `extend` kept the steps before the invalid one
            offset = _find_invalid_token(tokens[start : start + stride + 1], error.diagnostic)
            raise TextError(error.diagnostic, line_number, start + offset + 1) from None
        return Episode(steps, not line.is_truncated)

    def _parse_step(
        self, state: str, action: str | None, reward_token: str | None, next_state: str | None
    ) -> Step:
        reward = None if reward_token is None else parse_reward(reward_token)
        if self.lookup:
            return self.lookup.resolve_step(state, action, reward, next_state)
        return Step(state, action, reward or 0.0, next_state or self._end_state)


def _choose_episode(
    line: TokenizedLine, line_number: int, candidates: _Candidates, shared_layouts: set[str]
) -> Episode:
    """The line's only parse. If it has several, those in `shared_layouts` take precedence."""
    remaining_layouts = [layout for layout in candidates if layout in shared_layouts] or list(candidates)
    if len(remaining_layouts) > 1 and len({candidates[layout] for layout in remaining_layouts}) > 1:
        layouts = " or as ".join(map(repr, remaining_layouts))
        cause = Diagnostic(
            "ambiguous_layout",
            t"each step of this line can be read as {layouts}. State the layout, or give a model.",
        )
        raise AmbiguousLayoutError(cause, line_number)
    episode = candidates[remaining_layouts[0]]
    if episode is None:
        token = quote_value(line.tokens[0])
        cause = Diagnostic(
            "line_without_rewards",
            t"the line that begins with {token} has no rewards. Write them, as in A,0,B,1, "
            t"or give a model. If it is a title, put # and a space before it.",
        )
        raise TextError(cause, line_number)
    return episode


def _find_invalid_token(tokens: Tokens, diagnostic: Diagnostic) -> int:
    """The index of the first of a step's `tokens` that is a parameter of `diagnostic`, or 0."""
    values = list(diagnostic.parameters.values())
    return next((index for index, token in enumerate(tokens) if quote_value(token) in values), 0)

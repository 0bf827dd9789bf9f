"""The parameters of lessons that show methods update by update, with their menus and controls."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from markupsafe import Markup

from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.lessons.shared.episodes.source_parameters import SourceParameters, read_source_parameters
from sim.lessons.shared.episodes.sources import MAX_TIME_STEPS, EpisodeSource
from sim.lessons.shared.episodes.timeline import get_first_state
from sim.lessons.shared.prediction.parameters import (
    PredictionParameters,
    read_prediction_parameters,
    render_prediction_controls,
    render_prediction_menus,
    render_prediction_options,
)
from sim.lessons.shared.state_selection import STATE_NAME, find_selected_state
from sim.prediction.methods import MAX_N, Method
from sim.rendering.controls import (
    create_click_attributes,
    render_button,
    render_control_group,
    render_field,
    render_slider,
    render_text_input,
)
from sim.rendering.markup import Content
from sim.runtime.parameters import CustomParameter, FloatParameter, IntegerParameter, parse_integer
from sim.runtime.query import Edit, QueryReader

DRIVING_HOME = "driving_home"
N_SLIDER_VALUES = (1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, MAX_N)  # MAX_N exceeds every episode's length


def _parse_n(text: str) -> int:
    return MAX_N if text == "inf" else parse_integer("n", text, 1, MAX_N)


PASS_COUNT = IntegerParameter("repeat", 1, minimum=1, maximum=1000)
N = CustomParameter("n", 3, parser=_parse_n)
LAM = FloatParameter("lam", 0.8)


@dataclass(frozen=True)
class OnlineParameters:
    prediction: PredictionParameters
    pass_count: int  # over built-in or typed episodes; it does not apply to sampled ones
    n: int
    lam: float
    state_name: str  # of the state that charts follow; empty for the default

    @property
    def source_parameters(self) -> SourceParameters:
        return self.prediction.source_parameters

    @property
    def is_driving_home(self) -> bool:
        """This data set is shown as the textbook draws it, with predicted total times."""
        return self.source_parameters.dataset == DRIVING_HOME


def read_online_parameters(
    reader: QueryReader, follows_state: Callable[[EpisodeSource], bool] = lambda source: True
) -> OnlineParameters:
    """`state` is validated only if `follows_state`, since otherwise the page does not use it."""
    source_parameters = read_source_parameters(reader)
    prediction = read_prediction_parameters(reader, source_parameters)
    for parameter in (STATE_NAME, PASS_COUNT, N, LAM):
        reader.read(parameter)
    reader.apply_edits(partial(_apply_edit, reader))
    if source := source_parameters.find_source():
        if not source_parameters.is_sampled:
            _limit_pass_count(reader, source)
        if follows_state(source):
            _reset_invalid_state(reader, source)
    return OnlineParameters(
        prediction, reader.read(PASS_COUNT), reader.read(N), reader.read(LAM), reader.read(STATE_NAME)
    )


def get_followed_state(source: EpisodeSource, state_name: str) -> int:
    """The state that charts follow. By default it is the first state of the first episode."""
    state = find_selected_state(source.model, state_name)
    return get_first_state(source.episodes, source.model.start) if state is None else state


def render_online_menus(parameters: OnlineParameters) -> Content:
    state_input = render_text_input(
        "state", parameters.state_name, "State to follow", placeholder="or click one", size=18
    )
    options = [render_field("State to follow", state_input), render_prediction_options(parameters.prediction)]
    if not parameters.source_parameters.is_sampled:
        pass_input = render_text_input("repeat", str(parameters.pass_count), "Passes", size=8)
        options.append(render_field("Passes over the data", pass_input))
    return render_prediction_menus(parameters.prediction, options, {"repeat": "1"})


def render_online_controls(parameters: OnlineParameters, step_size_control: Content) -> Content:
    return render_prediction_controls(parameters.prediction, step_size_control, _render_replay_buttons())


def render_hyperparameter_slider(parameters: OnlineParameters, method: Method) -> Markup | None:
    """The slider for n or λ, if `method` has either."""
    if "n" in method.hyperparameters:
        position, last_position = bisect_left(N_SLIDER_VALUES, parameters.n), len(N_SLIDER_VALUES) - 1
        readout = "∞" if parameters.n == MAX_N else str(parameters.n)
        return render_slider(
            "notch.n", position, "n", "Rewards before the guess", 0, last_position, 1, readout
        )
    if "lam" in method.hyperparameters:
        return render_slider("lam", parameters.lam, "λ", "Trace decay")
    return None


def _apply_edit(reader: QueryReader, edit: Edit) -> bool:
    """`notch.n=3` sets n by its slider's position."""
    if (edit.kind, edit.target) != ("notch", "n"):
        return False
    n = N_SLIDER_VALUES[
        parse_integer("The position of the n slider", edit.value, 0, len(N_SLIDER_VALUES) - 1)
    ]
    reader.write(N, "inf" if n == MAX_N else str(n))
    return True


def _limit_pass_count(reader: QueryReader, source: EpisodeSource) -> None:
    max_pass_count = MAX_TIME_STEPS // len(source.episodes.transition_indices)
    if reader.read(PASS_COUNT) > max_pass_count:
        cause = Diagnostic("too_many_passes", t"A page holds {MAX_TIME_STEPS:,} tuples.")
        reader.report(cause, t"Showing repeat = {max_pass_count}.")
        reader.write(PASS_COUNT, str(max_pass_count))


def _reset_invalid_state(reader: QueryReader, source: EpisodeSource) -> None:
    state_name = reader.read(STATE_NAME)
    if not state_name or find_selected_state(source.model, state_name) is not None:
        return
    name = quote_value(state_name)
    default_name = quote_value(source.model.states[get_followed_state(source, "")])
    if state_name in source.model.state_index_by_name:
        cause = Diagnostic("terminal_state_followed", t"Nothing is learned of the terminal state {name}.")
    else:
        cause = Diagnostic("unknown_state_followed", t"There is no state {name}.")
    reader.report(cause, t"Following {default_name}.")
    reader.write(STATE_NAME, "")


@cache
def _render_replay_buttons() -> Markup:
    return render_control_group(
        render_button(
            "Replay",
            class_="primary",
            title="Learn from the same episodes once more",
            data_add='{"repeat": 1}',
            data_action="startPlayback",
            **create_click_attributes(step="replay"),
        ),
        render_button(
            "+10",
            title="Add 10 replays at once",
            data_add='{"repeat": 10}',
            **create_click_attributes(step="end"),
        ),
        render_button(
            "↺",
            aria_label="Reset",
            title="Reset: back to one pass",
            **create_click_attributes(repeat=1, step=0),
        ),
    )

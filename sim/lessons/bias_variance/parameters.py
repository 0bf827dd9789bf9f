"""The link parameters of the bias and variance lesson, and the edits that change them."""

from dataclasses import dataclass, replace
from functools import partial

from sim.common.errors import InputError, create_unknown_name_error
from sim.lessons.bias_variance.limits import MAX_EPISODE_LENGTH, MAX_EPISODES, MAX_RUNS
from sim.lessons.bias_variance.textbook import TEXTBOOK_EXPERIMENTS
from sim.lessons.shared.episodes import sampling
from sim.lessons.shared.episodes.editor import LAYOUT, TYPED_TEXT
from sim.lessons.shared.episodes.source_parameters import (
    SAMPLED_DATASET,
    TYPED_DATASET,
    resolve_dataset_alias,
)
from sim.lessons.shared.model_parameters import ModelParameters, read_model_parameters
from sim.lessons.shared.prediction.initial_values import InitialValues, read_initial_values
from sim.lessons.shared.prediction.step_size import ALPHA, StepSizeParameters, read_step_size
from sim.lessons.shared.state_selection import STATE_NAME, find_selected_state
from sim.prediction import METHODS, Method, get_method
from sim.runtime.parameters import (
    ChoiceParameter,
    CustomParameter,
    FloatParameter,
    IntegerParameter,
    parse_integer,
)
from sim.runtime.query import Edit, QueryReader

MAX_METHODS = 3
COMPARISON_VIEW_KEY = "comparison"
# The default selection, and the fixed one of the comparison view.
COMPARED_METHOD_NAMES = ("first_visit_mc", "td", "certainty_equivalence")
UNVISITED_LABELS = {"count": "count at their initial value", "omit": "are left out"}
SCALE_LABELS = {"log": "Log", "linear": "Linear"}


def get_selectable_methods() -> dict[str, Method]:
    """Every method registered so far, except batch methods, whose limits other methods already give."""
    return {name: method for name, method in METHODS.items() if not method.is_batch}


def _parse_methods(text: str) -> tuple[Method, ...]:
    names = dict.fromkeys(filter(None, map(str.strip, text.split(","))))
    selectable_methods = get_selectable_methods()
    for name in names:
        if name not in selectable_methods:
            raise create_unknown_name_error("method", name, selectable_methods)
    if not 0 < len(names) <= MAX_METHODS:
        raise InputError("invalid_method_count", t"This page compares from 1 to {MAX_METHODS} methods.")
    return tuple(selectable_methods[name] for name in names)


def _parse_dataset(text: str) -> str:
    """Accepts `typed`, which the player carries between lessons, although this lesson always samples."""
    if text not in (SAMPLED_DATASET, TYPED_DATASET):
        raise InputError(
            "fixed_episodes_not_supported",
            "Many runs need a model to draw from, so fixed episodes cannot be used here.",
        )
    return text


DATASET = CustomParameter("data", parser=_parse_dataset)
METHOD_LIST = CustomParameter("methods", ",".join(COMPARED_METHOD_NAMES), parser=_parse_methods)
RUN_COUNT = IntegerParameter("runs", 1000, minimum=1, maximum=MAX_RUNS)
EPISODE_COUNT = replace(sampling.EPISODE_COUNT, default=50, maximum=MAX_EPISODES)
STEP_LIMIT = replace(sampling.STEP_LIMIT, maximum=MAX_EPISODE_LENGTH)
EXPERIMENT_ALPHA = replace(ALPHA, default=0.1)
EPSILON = FloatParameter("epsilon", 1, maximum=1e9)
UNVISITED = ChoiceParameter("unvisited", "count", choices=UNVISITED_LABELS)
SCALE = ChoiceParameter("scale", "log", choices=SCALE_LABELS)
N = IntegerParameter("n", 4, minimum=1, maximum=1000)
LAM = FloatParameter("lam", 0.5)

_EPISODE_TICKS = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 700, 1000)
# {link key: values}, for sliders that span several powers of ten. Such a slider sets an index.
SLIDER_TICKS: dict[str, tuple[float, ...]] = {
    EPISODE_COUNT.key: _EPISODE_TICKS,
    EPSILON.key: (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20, 50),
}


@dataclass(frozen=True)
class Parameters:
    view_key: str
    model_parameters: ModelParameters
    sampling: sampling.SamplingParameters
    step_size: StepSizeParameters
    initial_values: InitialValues
    state: int  # the selected state, or else the most probable start state
    methods: tuple[Method, ...]
    n: int
    lam: float
    run_count: int
    epsilon: float
    unvisited: str  # a key of UNVISITED_LABELS
    scale: str  # a key of SCALE_LABELS
    time_slice: int

    @property
    def is_textbook_view(self) -> bool:
        return self.view_key in TEXTBOOK_EXPERIMENTS

    @property
    def omits_unvisited(self) -> bool:
        return self.unvisited == "omit"


def parse_parameters(reader: QueryReader) -> Parameters:
    resolve_dataset_alias(reader)
    model_parameters = read_model_parameters(reader)
    model, step_size = model_parameters.model, read_step_size(reader, EXPERIMENT_ALPHA)
    for parameter in (DATASET, TYPED_TEXT, LAYOUT):  # unused, but kept in the link for other lessons
        reader.read(parameter)
    for edited_parameter in (METHOD_LIST, EPISODE_COUNT, EPSILON):
        reader.read(edited_parameter)
    reader.apply_edits(partial(_apply_edit, reader))

    methods = reader.read(METHOD_LIST)
    sampling_parameters = sampling.read_sampling_parameters(reader, EPISODE_COUNT, STEP_LIMIT)
    if reader.view_key == COMPARISON_VIEW_KEY:  # it also measures the episodes of the first run
        methods = tuple(map(get_method, COMPARED_METHOD_NAMES))
        limited = sampling.limit_episode_count(reader, model_parameters.policy, sampling_parameters)
        sampling_parameters = limited or sampling_parameters
    selected_state = find_selected_state(model, reader.read(STATE_NAME))
    return Parameters(
        view_key=reader.view_key,
        model_parameters=model_parameters,
        sampling=sampling_parameters,
        step_size=step_size,
        initial_values=read_initial_values(
            reader, None if reader.view_key in TEXTBOOK_EXPERIMENTS else model
        ),
        state=int(model.start.argmax()) if selected_state is None else selected_state,
        methods=methods,
        n=reader.read(N),
        lam=reader.read(LAM),
        run_count=reader.read(RUN_COUNT),
        epsilon=reader.read(EPSILON),
        unvisited=reader.read(UNVISITED),
        scale=reader.read(SCALE),
        time_slice=reader.read_time_slice(),
    )


def _apply_edit(reader: QueryReader, edit: Edit) -> bool:
    """`method.1=td` sets the method at index 1. `notch.episodes=3` selects the slider's tick at index 3."""
    if edit.kind == "method":
        names = [method.name for method in reader.read(METHOD_LIST)] + [""] * MAX_METHODS
        names[parse_integer("The method index", edit.target, 0, MAX_METHODS - 1)] = edit.value
        reader.write(METHOD_LIST, ",".join(dict.fromkeys(filter(None, names))))
        return True
    for parameter in (EPISODE_COUNT, EPSILON):
        if (edit.kind, edit.target) == ("notch", parameter.key):
            ticks = SLIDER_TICKS[parameter.key]
            reader.write(parameter, str(ticks[parse_integer(parameter.key, edit.value, 0, len(ticks) - 1)]))
            return True
    return False

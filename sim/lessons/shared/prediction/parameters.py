"""The parameter group of a lesson that learns values from episodes, with its menus and controls."""

from collections.abc import Mapping
from dataclasses import dataclass

from sim.lessons.shared.episodes.source_parameters import (
    SourceParameters,
    render_source_menus,
    render_source_options,
)
from sim.lessons.shared.prediction.initial_values import (
    InitialValues,
    read_initial_values,
    render_initial_values_field,
)
from sim.lessons.shared.prediction.step_size import (
    ALPHA,
    StepSizeParameters,
    read_step_size,
    render_schedule_field,
)
from sim.rendering.controls import (
    render_gamma_slider,
    render_menu,
    render_playback_controls,
    render_sampling_buttons,
)
from sim.rendering.markup import Content, render_element
from sim.runtime.parameters import Parameter
from sim.runtime.query import QueryReader

STATE_RESETS = {"initial": "", "state": ""}  # link keys that name states, which a new source invalidates


@dataclass(frozen=True)
class PredictionParameters:
    source_parameters: SourceParameters
    initial_values: InitialValues
    step_size: StepSizeParameters

    @property
    def gamma(self) -> float:
        return self.source_parameters.model_parameters.gamma


def read_prediction_parameters(
    reader: QueryReader, source_parameters: SourceParameters, alpha_parameter: Parameter[float] = ALPHA
) -> PredictionParameters:
    """Add the step size and the initial values to `source_parameters`."""
    step_size, source = read_step_size(reader, alpha_parameter), source_parameters.find_source()
    model, defaults = (source.model, source.episodes.initial) if source else (None, None)
    return PredictionParameters(source_parameters, read_initial_values(reader, model, defaults), step_size)


def render_prediction_menus(
    parameters: PredictionParameters, options: Content, dataset_resets: Mapping[str, str] | None = None
) -> Content:
    """The source's menus, and an Options menu with the content `options`."""
    source_menus = render_source_menus(parameters.source_parameters, STATE_RESETS, dataset_resets or {})
    return source_menus, render_menu("Options", options)


def render_prediction_options(parameters: PredictionParameters, has_schedule: bool = True) -> Content:
    source_parameters = parameters.source_parameters
    defaults = source_parameters.get_source().episodes.initial if source_parameters.is_built_in else None
    return (
        render_initial_values_field(parameters.initial_values.text, defaults),
        render_schedule_field(parameters.step_size) if has_schedule else None,
        render_source_options(source_parameters),
    )


def render_prediction_controls(
    parameters: PredictionParameters, step_size_control: Content, dataset_buttons: Content = None
) -> Content:
    """`dataset_buttons` replace the sampling buttons when the episodes are built in or typed."""
    buttons = render_sampling_buttons() if parameters.source_parameters.is_sampled else dataset_buttons
    return (
        render_element("div", buttons, hidden=not buttons),
        render_playback_controls(),
        render_gamma_slider(parameters.gamma),
        step_size_control,
    )

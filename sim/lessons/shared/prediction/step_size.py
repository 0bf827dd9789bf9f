"""The link parameters of the step size: `rate`, `alpha` and `power`."""

from dataclasses import dataclass

from markupsafe import Markup

from sim.rendering.controls import render_alpha_slider, render_field, render_select, render_slider
from sim.rendering.markup import render_element
from sim.runtime.parameters import ChoiceParameter, FloatParameter, Parameter
from sim.runtime.query import QueryReader

SCHEDULE_LABELS = {"constant": "Constant α", "mean": "α = 1/N", "power": "α = 1/Nᵖ"}

ALPHA = FloatParameter("alpha", 0.5)
SCHEDULE = ChoiceParameter("rate", "constant", choices=SCHEDULE_LABELS)
POWER = FloatParameter("power", 0.6, maximum=2)


@dataclass(frozen=True)
class StepSizeParameters:
    schedule: str  # a key of SCHEDULE_LABELS
    alpha: float
    power: float

    @property
    def active_alpha(self) -> float | None:
        """The `alpha` argument of `evaluate`: None unless the schedule is constant."""
        return self.alpha if self.schedule == "constant" else None

    @property
    def active_power(self) -> float | None:
        """The `power` argument of `evaluate`: None unless the schedule is 1/Nᵖ."""
        return self.power if self.schedule == "power" else None


def read_step_size(reader: QueryReader, alpha_parameter: Parameter[float] = ALPHA) -> StepSizeParameters:
    alpha = reader.read(alpha_parameter)
    return StepSizeParameters(reader.read(SCHEDULE), alpha, reader.read(POWER))


def render_schedule_select(step_size: StepSizeParameters) -> Markup:
    return render_select("rate", step_size.schedule, SCHEDULE_LABELS, "Step size rule")


def render_schedule_field(step_size: StepSizeParameters) -> Markup:
    """For an Options menu."""
    return render_field("Step size", render_schedule_select(step_size))


def render_step_size_control(step_size: StepSizeParameters) -> Markup:
    """The schedule's slider, or its label if it has no parameter."""
    match step_size.schedule:
        case "constant":
            return render_alpha_slider(step_size.alpha)
        case "power":
            return render_slider("power", step_size.power, "p", "Exponent in α = 1/Nᵖ", 0, 2, 0.02)
    return render_element("b", SCHEDULE_LABELS[step_size.schedule])

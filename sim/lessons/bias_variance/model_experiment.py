"""The experiment on the link's model and methods, which every view but the textbook's shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.common.errors import InputError
from sim.experiments import ExperimentConfig
from sim.lessons.bias_variance.controls import render_state_field
from sim.lessons.bias_variance.limits import drop_costly_methods
from sim.lessons.bias_variance.missing_data import explain_skipped_episodes
from sim.lessons.bias_variance.parameters import Parameters
from sim.lessons.bias_variance.progress import (
    SAMPLING_NOISE_LEGEND,
    ExperimentProgress,
    advance_experiment,
    render_summary,
)
from sim.lessons.bias_variance.series import Series, assign_colors, get_chart_label
from sim.lessons.shared.model_parameters import ModelParameters
from sim.lessons.shared.prediction.step_size import SCHEDULE_LABELS, StepSizeParameters
from sim.planning import explain_nontermination
from sim.planning.optimality import compute_true_values
from sim.prediction import Method, configure_method
from sim.rendering.cards import render_note
from sim.rendering.explore import annotate_figure_caption
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact, format_fixed

DROPPED_METHOD_NOTE = (
    "Certainty equivalence is left out: solving a model this large after every episode of every run "
    "is too much for a page."
)


@dataclass(frozen=True, eq=False)
class ModelExperiment:
    parameters: Parameters
    progress: ExperimentProgress
    series: Sequence[Series]  # in the order of `parameters.methods`, without any that exceed the limits
    notes: Sequence[str]


def create_model_config(parameters: Parameters) -> ExperimentConfig:
    """Raises InputError if there are no episodes, or if a true value is not finite."""
    model_parameters, sampling = parameters.model_parameters, parameters.sampling
    if not sampling.episode_count:
        raise InputError("no_episodes", "A run needs at least one episode. Move the Episodes slider.")
    _validate_true_values(model_parameters)
    alpha, power = parameters.step_size.active_alpha, parameters.step_size.active_power
    methods = tuple(
        (method.label, configure_method(method.name, alpha, n=parameters.n, lam=parameters.lam, power=power))
        for method in parameters.methods
    )
    policy = model_parameters.policy
    config = ExperimentConfig(
        model=model_parameters.model,
        methods=methods,
        gamma=model_parameters.gamma,
        run_count=parameters.run_count,
        episode_count=sampling.episode_count,
        seed=sampling.seed,
        initial_values=tuple(parameters.initial_values.values.tolist()),
        action_probabilities=tuple(policy.action_probabilities.tolist()) if policy.text else None,
        max_steps=sampling.step_limit or None,
        epsilon=parameters.epsilon,
    )
    return drop_costly_methods(config)


def advance_model_experiment(parameters: Parameters) -> ModelExperiment:
    config = create_model_config(parameters)
    progress = advance_experiment(config, parameters.time_slice, parameters.omits_unvisited)
    methods = [method_config.method for _, method_config in config.methods]
    series = [
        Series(
            progress.select_runs(progress.statistics_by_label[method.label]),
            get_chart_label(method),
            color,
            _format_hyperparameters(method, parameters),
        )
        for method, color in zip(methods, assign_colors(methods), strict=True)
    ]
    notes = [DROPPED_METHOD_NOTE] if len(methods) < len(parameters.methods) else []
    if any(method.requires_returns for method in methods) and (
        explanation := explain_skipped_episodes(parameters.model_parameters.policy, config.max_steps)
    ):
        notes.append(explanation)
    return ModelExperiment(parameters, progress, series, notes)


def render_model_summary(
    experiment: ModelExperiment, subject: Content = None, legend: str = SAMPLING_NOISE_LEGEND
) -> Content:
    """The summary line and the notes."""
    step_size, methods, caption = experiment.parameters.step_size, experiment.parameters.methods, None
    if step_size.active_alpha is None and any(method.has_step_size for method in methods):
        caption = annotate_figure_caption(_format_step_size(step_size))  # there is no α slider to read
    summary = render_summary(experiment.progress, (subject, caption), legend)
    return summary, [render_note(note) for note in experiment.notes]


def render_state_subject(experiment: ModelExperiment) -> Content:
    """For the summary line of a view of one state."""
    model, state = experiment.parameters.model_parameters.model, experiment.parameters.state
    true_value = format_fixed(experiment.series[0].statistics.truth[state])
    caption = annotate_figure_caption(f"state {model.states[state]}")
    return render_state_field(model, state), f" true value {true_value}", caption


def _validate_true_values(parameters: ModelParameters) -> None:
    arguments = parameters.model, parameters.gamma, parameters.action_probabilities
    is_finite = np.isfinite(compute_true_values(*arguments))
    if not is_finite.all():
        cause = explain_nontermination(*arguments)[parameters.model.states[is_finite.argmin()]]
        raise InputError("true_value_not_finite", t"{cause} Bias needs a finite truth: lower γ.")


def _format_hyperparameters(method: Method, parameters: Parameters) -> str:
    entries = [_format_step_size(parameters.step_size) if method.has_step_size else "no step size"]
    if "n" in method.hyperparameters:
        entries.append(f"n = {parameters.n}")
    if "lam" in method.hyperparameters:
        entries.append(f"λ = {format_compact(parameters.lam)}")
    return ", ".join(entries)


def _format_step_size(step_size: StepSizeParameters) -> str:
    match step_size.schedule:
        case "constant":
            return f"α = {format_compact(step_size.alpha)}"
        case "power":
            return f"α = 1/Nᵖ, p = {format_compact(step_size.power)}"
    return SCHEDULE_LABELS[step_size.schedule]

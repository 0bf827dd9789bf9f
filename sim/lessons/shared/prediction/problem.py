"""A prediction problem: the inputs that every method on a page shares, and the true values."""

from dataclasses import dataclass
from typing import Any

from sim.common.arrays import FloatArray
from sim.lessons.shared.episodes.sources import EpisodeSource, repeat_source
from sim.lessons.shared.prediction.parameters import PredictionParameters
from sim.mdp.episodes import Episodes
from sim.planning.optimality import compute_true_values
from sim.prediction import LearningHistory, evaluate


@dataclass(frozen=True, eq=False)
class PredictionProblem:
    parameters: PredictionParameters
    source: EpisodeSource
    # Both are None unless the source's model is known.
    action_probabilities: FloatArray | None  # [state_action]: the policy that is evaluated
    true_values: FloatArray | None  # [state]

    @property
    def episodes(self) -> Episodes:
        return self.source.episodes

    @property
    def time_step_count(self) -> int:
        return len(self.source.episodes.transition_indices)

    @property
    def gamma(self) -> float:
        return self.parameters.gamma

    @property
    def initial_values(self) -> FloatArray:
        return self.parameters.initial_values.values


def create_problem(parameters: PredictionParameters, pass_count: int = 1) -> PredictionProblem:
    """Raises `InputError` if the episodes could not be loaded. They are repeated `pass_count` times."""
    source = parameters.source_parameters.get_source()
    if pass_count > 1:
        source = repeat_source(source, pass_count)
    if not source.is_model_known:
        return PredictionProblem(parameters, source, None, None)
    model, policy = source.model, parameters.source_parameters.model_parameters.policy
    # A built-in data set has its own model, to which the link's policy does not apply.
    probabilities = (
        policy.action_probabilities if model is policy.model else model.compute_action_probabilities()
    )
    true_values = compute_true_values(model, parameters.gamma, probabilities)
    return PredictionProblem(parameters, source, probabilities, true_values)


def run_method(problem: PredictionProblem, method_name: str, **hyperparameters: Any) -> LearningHistory:
    """A method's updates on the problem's episodes, with its γ, step size and initial values."""
    step_size = problem.parameters.step_size
    return evaluate(
        problem.episodes,
        method_name,
        problem.gamma,
        step_size.active_alpha,
        problem.initial_values,
        power=step_size.active_power,
        **hyperparameters,
    ).history

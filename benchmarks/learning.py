"""Sampling, learning and experiments: against QuantEcon and JAX + rlax, and as the input grows."""

from collections.abc import Iterable, Iterator
from functools import partial

import quantecon
from scipy import sparse

import sim
from benchmarks import jax_baseline
from benchmarks.measurement import Result, measure_milliseconds, measure_seconds
from benchmarks.scaling import measure_scaling
from sim.experiments import textbook
from sim.mdp import Model
from sim.prediction import METHODS
from tests.support.models import build_gridworld, build_taxi_model, build_three_state_model

MC_AND_TD_METHODS = ["first_visit_mc", "every_visit_mc", "td"]


def run_benchmarks() -> Iterator[Result]:
    models = {
        "3 states": build_three_state_model(),
        "Student MRP": sim.load_model("student_mrp"),
        "Taxi": build_taxi_model(),
        "100×100 grid": build_gridworld(100, 100),
    }
    yield from _measure_experiments()
    yield from _measure_sampling(models)
    combined, separate = {"all methods": METHODS}, {method: [method] for method in METHODS}
    for name, method_groups in (("3 states", combined), ("Taxi", separate), ("100×100 grid", combined)):
        yield from _measure_api_scaling(name, models[name], method_groups)


def _measure_experiments() -> Iterator[Result]:
    tasks = {
        "Example 6.2": (
            textbook.run_example_6_2,
            jax_baseline.compile_example_6_2(textbook.TD_ALPHAS, textbook.MC_ALPHAS),
        ),
        "Figure 7.2": (
            textbook.run_figure_7_2,
            jax_baseline.compile_figure_7_2(textbook.N_STEP_VALUES, textbook.N_STEP_ALPHAS),
        ),
        "Student MRP, 1,000 runs × 200 episodes, 3 methods": (
            partial(sim.experiment, sim.load_model("student_mrp"), MC_AND_TD_METHODS, 0.9, 0.1, 1000, 200),
            jax_baseline.compile_student_experiment(0.9, 0.1),
        ),
    }
    for task, (workload, peer_workload) in tasks.items():
        milliseconds = measure_milliseconds(workload, 1)
        yield Result(task, milliseconds, "ms", "JAX + rlax", measure_milliseconds(peer_workload, 1))
    yield Result("Figure 6.2", measure_milliseconds(textbook.run_figure_6_2, 0.1), "ms")


def _measure_sampling(models: dict[str, Model]) -> Iterator[Result]:
    """About two million steps. QuantEcon simulates the same chain, restarting at the end of an episode."""
    for name, model in models.items():
        mean_length = len(sim.sample(model, 200, max_steps=10_000).transition_indices) / 200
        workload = partial(sim.sample, model, int(2e6 / mean_length), max_steps=10_000)
        step_count, chain = len(workload().transition_indices), _build_restarting_chain(model)
        peer_workload = partial(chain.simulate, step_count, init=int(model.start.argmax()), random_state=0)
        rate, peer_rate = (
            step_count / seconds / 1e6 for seconds in map(measure_seconds, (workload, peer_workload))
        )
        yield Result(
            f"Sampling, {name}", rate, "million steps/s", "QuantEcon", peer_rate, is_higher_better=True
        )


def _measure_api_scaling(
    name: str, model: Model, method_groups: dict[str, Iterable[str]]
) -> Iterator[Result]:
    """Episodes are truncated at 1,000 steps. Each of `method_groups` gives one result."""
    samplers = [partial(sim.sample, model, count, max_steps=1000) for count in (1000, 10_000)]
    yield measure_scaling(f"sample, {name}, 10,000 episodes", *samplers)
    datasets = [sampler() for sampler in samplers]
    for label, methods in method_groups.items():
        workloads = (partial(_evaluate_methods, episodes, methods) for episodes in datasets)
        yield measure_scaling(f"evaluate, {name}, 10,000 episodes, {label}", *workloads)
    experiment = partial(sim.experiment, model, MC_AND_TD_METHODS, 0.9, 0.1, episodes=50, max_steps=1000)
    workloads = (partial(experiment, run_count) for run_count in (20, 200))
    yield measure_scaling(f"experiment, {name}, 200 runs × 50 episodes", *workloads)


def _evaluate_methods(episodes: sim.Episodes, methods: Iterable[str]) -> list[dict[str, float]]:
    return [sim.evaluate(episodes, method, 0.9, 0.1).values for method in methods]


def _build_restarting_chain(model: Model) -> quantecon.MarkovChain:
    """Dense for a small model, since that is QuantEcon's faster form."""
    state_count = len(model.states)
    probabilities = model.compute_action_probabilities()[model.transition_state_actions] * model.probabilities
    coordinates = model.state_indices, model.next_state_indices
    matrix = sparse.csr_matrix((probabilities, coordinates), shape=(state_count, state_count))
    matrix += sparse.csr_matrix(model.terminal[:, None] * 1.0) @ sparse.csr_matrix(model.start)
    return quantecon.MarkovChain(matrix.toarray() if state_count < 100 else matrix)

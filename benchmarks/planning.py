"""Planning with a known model, against QuantEcon's DiscreteDP. Building the models is not timed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from benchmarks.measurement import Result, Workload, measure_milliseconds, measure_peak_megabytes
from sim import planning
from sim.mdp import Model
from tests.support.models import (
    build_gridworld,
    build_random_model,
    build_taxi_model,
    build_three_state_model,
)

GAMMA = 0.95
TOLERANCE = 1e-6
PEER_NAME = "QuantEcon"


def run_benchmarks() -> Iterator[Result]:
    large_grid = partial(build_gridworld, 100, 100)
    for model in (build_gridworld(4, 4), build_gridworld(20, 25), large_grid(), build_random_model(500)):
        yield from _measure_iterative_methods(model)
    for model in (build_three_state_model(), build_taxi_model(), large_grid()):
        yield from _measure_public_api(model)


def _build_peer_models(model: Model) -> list[DiscreteDP]:
    """QuantEcon's sparse form and, for a small model, its dense form. Terminal states get a self-loop."""
    state_count, terminal_states = len(model.states), np.flatnonzero(model.terminal)
    matrix = sparse.csr_matrix(
        (model.probabilities, (model.transition_state_actions, model.next_state_indices)),
        (len(model.state_action_states), state_count),
    )
    matrix = sparse.vstack(
        [matrix, sparse.identity(state_count, format="csr")[terminal_states]], format="csr"
    )
    zeros = np.zeros_like(terminal_states)
    rewards = np.append(
        np.bincount(model.transition_state_actions, model.probabilities * model.rewards), zeros
    )
    states = np.append(model.state_action_states, terminal_states)
    actions = np.append(model.state_action_actions, zeros)
    forms = [matrix, matrix.toarray()] if state_count < 1000 else [matrix]
    return [DiscreteDP(rewards, form, GAMMA, states, actions) for form in forms]


def _build_peer_policy_iterations(model: Model, peers: list[DiscreteDP]) -> list[Workload]:
    """QuantEcon's policy iteration cycles on ties, so `max_iter` stops it once its values converge."""
    optimal_values, peer = planning.compute_optimum(model, GAMMA).values, peers[0]
    values, iteration_count = peer.s_wise_max(peer.R), 0
    while np.abs(values - optimal_values).max() > 1e-9:
        values, iteration_count = peer.evaluate_policy(peer.compute_greedy(values)), iteration_count + 1
    return [partial(peer.policy_iteration, max_iter=iteration_count) for peer in peers]


def _compare_with_fastest_peer(task: str, workload: Workload, peer_workloads: list[Workload]) -> Result:
    milliseconds = measure_milliseconds(workload)
    return Result(task, milliseconds, "ms", PEER_NAME, min(map(measure_milliseconds, peer_workloads)))


def _measure_iterative_methods(model: Model) -> Iterator[Result]:
    peers = _build_peer_models(model)
    optimal_values = planning.compute_optimum(model, GAMMA).values

    value_iteration = partial(planning.run_value_iteration, model, GAMMA, tolerance=TOLERANCE, record=False)
    # QuantEcon's values are within half its epsilon.
    peer_workloads = [partial(peer.value_iteration, epsilon=2 * TOLERANCE, max_iter=1000) for peer in peers]
    policy_iteration = partial(planning.run_policy_iteration, model, GAMMA)
    for values in (value_iteration().values[-1], policy_iteration().values[-1], peer_workloads[0]().v):
        np.testing.assert_allclose(values, optimal_values, rtol=0, atol=TOLERANCE)

    yield _compare_with_fastest_peer(f"Value iteration, {model.title}", value_iteration, peer_workloads)
    peer_workloads = _build_peer_policy_iterations(model, peers)
    yield _compare_with_fastest_peer(f"Policy iteration, {model.title}", policy_iteration, peer_workloads)


def _measure_public_api(model: Model) -> Iterator[Result]:
    peers = _build_peer_models(model)
    policy = {model.states[state]: model.actions[0] for state in np.flatnonzero(~model.terminal)}
    action_probabilities = model.compute_action_probabilities(policy)
    peer_evaluations = [
        partial(peer.evaluate_policy, np.zeros(len(model.states), dtype=int)) for peer in peers
    ]
    for name, workload, peer_workloads in [
        ("solve, policy by name", partial(planning.solve, model, GAMMA, policy), peer_evaluations),
        (
            "solve, policy as an array",
            partial(planning.compute_state_values, model, GAMMA, action_probabilities),
            peer_evaluations,
        ),
        ("optimize", partial(planning.optimize, model, GAMMA), _build_peer_policy_iterations(model, peers)),
    ]:
        peer_megabytes = min(map(measure_peak_megabytes, peer_workloads))
        memory = f"peak {measure_peak_megabytes(workload):.2g} MB, {PEER_NAME} {peer_megabytes:.2g} MB"
        yield _compare_with_fastest_peer(f"{name}, {model.title} ({memory})", workload, peer_workloads)

    for solver in (planning.solve, planning.optimize):
        # QuantEcon rejects γ = 1. Copying the model bypasses the caches that are keyed by its identity.
        milliseconds = measure_milliseconds(lambda solver=solver: solver(replace(model), 1))
        yield Result(f"{solver.__name__} at γ = 1, {model.title}", milliseconds, "ms")

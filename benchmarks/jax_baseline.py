"""The same experiments in JAX + rlax, compiled ahead of time, as a baseline for speed.

Padding episodes would waste most of the work, so each run is one auto-resetting stream of time steps, just
long enough for the slowest run. Runs and step sizes are vectorized. It keeps JAX's default float32.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import rlax
from jax import Array

import sim
from benchmarks.measurement import Workload
from sim.mdp import Model


class Rollout(NamedTuple):
    """Arrays of shape [time step, run]."""

    states: Array
    rewards: Array
    next_states: Array
    terminated: Array
    episode_indices: Array


class Targets(NamedTuple):
    """Where `mask` is set, V(s) moves toward reward_sum + discount · V(bootstrap_state). [time step, run]"""

    reward_sums: Array
    discounts: Array
    bootstrap_states: Array
    mask: Array


def build_sampler(model: Model, run_count: int, length: int) -> Callable[[Array], Rollout]:
    """A function from a random key to a rollout. `model` is a reward process with one start state."""
    columns = np.arange(len(model.state_indices)) - model.transition_offsets[model.transition_state_actions]
    shape, cells = (len(model.states), columns.max() + 1), (model.state_indices, columns)
    probabilities, next_states, rewards = np.zeros(shape), np.zeros(shape, np.int32), np.zeros(shape)
    probabilities[cells] = model.probabilities
    next_states[cells] = model.next_state_indices
    rewards[cells] = model.rewards
    cumulative = probabilities.cumsum(axis=1)
    thresholds = np.where(cumulative > 1 - 1e-9, 2, cumulative)[:, :-1]
    thresholds, next_states, rewards, terminal = map(
        jnp.asarray, (thresholds, next_states, rewards, model.terminal)
    )
    start_state = int(model.start.argmax())

    def sample_step(carry: Any, uniform: Array) -> tuple[Any, Rollout]:
        state, episode_index = carry
        column = (uniform[:, None] >= thresholds[state]).sum(axis=1)
        next_state = next_states[state, column]
        terminated = terminal[next_state]
        carry = jnp.where(terminated, start_state, next_state), episode_index + terminated
        return carry, Rollout(state, rewards[state, column], next_state, terminated, episode_index)

    def sample_rollout(key: Array) -> Rollout:
        carry = jnp.full(run_count, start_state, jnp.int32), jnp.zeros(run_count, jnp.int32)
        return jax.lax.scan(sample_step, carry, jax.random.uniform(key, (length, run_count)))[1]

    return sample_rollout


def compute_returns(rollout: Rollout, gamma: float) -> Array:
    discounted_returns = jax.vmap(rlax.discounted_returns, in_axes=(1, 1, None), out_axes=1)
    return discounted_returns(rollout.rewards, gamma * ~rollout.terminated, 0.0)


def compute_first_visit_mask(rollout: Rollout, state_count: int) -> Array:
    def record_visit(visited_bits: Array, time_step: Any) -> tuple[Array, Array]:
        state, terminated = time_step
        return jnp.where(terminated, 0, visited_bits | 1 << state), visited_bits >> state & 1 == 0

    assert state_count < 32  # the visited set is a 32-bit mask
    return jax.lax.scan(
        record_visit, jnp.zeros_like(rollout.states[0]), (rollout.states, rollout.terminated)
    )[1]


def compute_td_targets(rollout: Rollout, gamma: float) -> Targets:
    mask = jnp.ones_like(rollout.terminated)
    return Targets(rollout.rewards, gamma * ~rollout.terminated, rollout.next_states, mask)


def compute_mc_targets(rollout: Rollout, gamma: float, mask: Array) -> Targets:
    return Targets(compute_returns(rollout, gamma), jnp.zeros_like(rollout.rewards), rollout.states, mask)


def learn_values(
    rollout: Rollout, targets: Targets, episode_count: int, initial: Array, alphas: Array
) -> Array:
    """The values after each episode, with shape [run, episode, state, α]."""
    runs = jnp.arange(rollout.states.shape[1])
    compute_td_errors = jax.vmap(jax.vmap(rlax.td_learning, in_axes=(0, None, None, 0)))

    def apply_update(carry: Any, time_step: Any) -> tuple[Any, None]:
        values, history = carry
        state, (reward_sum, discount, bootstrap_state, mask), history_index = time_step
        td_errors = compute_td_errors(
            values[runs, state], reward_sum, discount, values[runs, bootstrap_state]
        )
        values = values.at[runs, state].add(alphas * mask[:, None] * td_errors, unique_indices=True)
        return (values, history.at[runs, history_index].set(values, mode="drop", unique_indices=True)), None

    values = jnp.broadcast_to(initial[:, None], (len(runs), len(initial), len(alphas)))
    history = jnp.zeros((len(runs), episode_count, *values.shape[1:]))
    history_indices = jnp.where(rollout.terminated, rollout.episode_indices, episode_count)  # or out of range
    return jax.lax.scan(apply_update, (values, history), (rollout.states, targets, history_indices))[0][1]


def compile_experiment(
    model_name: str, gamma: float, run_count: int, episode_count: int, compute_statistics: Callable[..., Any]
) -> Workload:
    """Compile sampling, followed by `compute_statistics(rollout, true_values, nonterminal)`."""
    model, key = sim.load_model(model_name), jax.random.key(0)
    true_values = jnp.asarray(sim.solve(model, gamma).state_values)
    max_length = 3 * len(sim.sample(model, episode_count).transition_indices) + 3000
    episode_indices = build_sampler(model, run_count, max_length)(key).episode_indices
    sample_rollout = build_sampler(model, run_count, int((episode_indices < episode_count).sum(axis=0).max()))
    rollout = sample_rollout(key)
    assert (rollout.episode_indices[-1] + rollout.terminated[-1] >= episode_count).all()
    experiment = jax.jit(lambda key: compute_statistics(sample_rollout(key), true_values, ~model.terminal))
    compiled = experiment.lower(key).compile()
    return lambda: jax.block_until_ready(compiled(key))


def compute_mean_rms_error(history: Array, true_values: Array, nonterminal: np.ndarray) -> Array:
    """Shape [episode, α]."""
    return jnp.sqrt(jnp.square(history - true_values[:, None])[:, :, nonterminal].mean(axis=2)).mean(axis=0)


def compile_example_6_2(td_alphas: Sequence[float], mc_alphas: Sequence[float]) -> Workload:
    def compute_statistics(rollout: Rollout, true_values: Array, nonterminal: np.ndarray) -> Array:
        initial = jnp.asarray(0.5 * nonterminal)
        mc_targets = compute_mc_targets(rollout, 1.0, jnp.ones_like(rollout.terminated))
        histories = [
            learn_values(rollout, targets, 100, initial, jnp.array(alphas))
            for targets, alphas in ((compute_td_targets(rollout, 1.0), td_alphas), (mc_targets, mc_alphas))
        ]
        return jnp.hstack(
            [compute_mean_rms_error(history, true_values, nonterminal) for history in histories]
        )

    return compile_experiment("random_walk_5", 1.0, 100, 100, compute_statistics)


def compile_figure_7_2(n_values: Sequence[int], alphas: Sequence[float]) -> Workload:
    def compute_statistics(rollout: Rollout, true_values: Array, nonterminal: np.ndarray) -> Array:
        returns, mask = compute_returns(rollout, 1.0), jnp.ones_like(rollout.terminated)

        def compute_n_step_error(n: Array) -> Array:
            bootstrap_indices = jnp.arange(len(returns)) + n
            bootstrap_episodes, bootstrap_states, bootstrap_returns = (
                array.at[bootstrap_indices].get(mode="fill", fill_value=-1)
                for array in (rollout.episode_indices, rollout.states, returns)
            )
            is_same_episode = bootstrap_episodes == rollout.episode_indices
            reward_sums = returns - is_same_episode * bootstrap_returns
            targets = Targets(reward_sums, 1.0 * is_same_episode, bootstrap_states, mask)
            history = learn_values(rollout, targets, 10, jnp.zeros_like(true_values), jnp.array(alphas))
            return compute_mean_rms_error(history, true_values, nonterminal).mean(axis=0)

        return jax.lax.map(compute_n_step_error, jnp.array(n_values))

    return compile_experiment("random_walk_19", 1.0, 100, 10, compute_statistics)


def compile_student_experiment(gamma: float, alpha: float) -> Workload:
    """The bias and variance [episode, state] of first-visit MC, every-visit MC and TD."""

    def compute_statistics(rollout: Rollout, true_values: Array, nonterminal: np.ndarray) -> Any:
        masks = compute_first_visit_mask(rollout, len(true_values)), jnp.ones_like(rollout.terminated)
        method_targets = [compute_mc_targets(rollout, gamma, mask) for mask in masks]
        method_targets.append(compute_td_targets(rollout, gamma))
        histories = [
            learn_values(rollout, targets, 200, jnp.zeros_like(true_values), jnp.array([alpha]))[..., 0]
            for targets in method_targets
        ]
        return [(history.mean(axis=0) - true_values, history.var(axis=0)) for history in histories]

    return compile_experiment("student_mrp", gamma, 1000, 200, compute_statistics)

"""Conversion of Gymnasium's toy-text environments to a model's rows."""

from collections import defaultdict
from typing import Any, NamedTuple

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.mdp.rows import Row

END_STATE = "END"  # the terminal state that is added where a source names none
# Gymnasium's classes whose `step` and `reset` pass on actions, observations and rewards unchanged.
_TRANSPARENT_WRAPPERS = {
    *("Wrapper", "TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "Autoreset"),
    *("RecordEpisodeStatistics", "RenderCollection", "RecordVideo", "HumanRendering"),
}


class _Transition(NamedTuple):
    state: str
    action: str
    next_state: str
    probability: float
    reward: float
    terminated: bool


def convert_environment(env: Any) -> dict[str, Any]:
    """The arguments of `Model.from_rows` for an environment.

    Gymnasium marks termination on the transition. A state that only terminating transitions enter is
    terminal. If an episode may also continue in that state, as in Taxi, they lead to END_STATE instead.
    """
    unwrapped = getattr(env, "unwrapped", env)
    _validate_environment(env, unwrapped)
    transitions = _read_transitions(unwrapped.P)
    states = [str(state) for state in unwrapped.P]
    start_probabilities = enumerate(getattr(unwrapped, "initial_state_distrib", ()))
    start = {str(state): float(probability) for state, probability in start_probabilities if probability}
    continuing_states = {step.next_state for step in transitions if not step.terminated} | set(start)
    terminal_states = {step.next_state for step in transitions if step.terminated} - continuing_states
    probabilities: dict[tuple[str, str, str, float], float] = defaultdict(float)
    for state, action, next_state, probability, reward, terminated in transitions:
        if state not in terminal_states:
            destination = END_STATE if terminated and next_state in continuing_states else next_state
            probabilities[state, action, destination, reward] += probability
    rows = [
        Row(state, action, next_state, probability, reward)
        for (state, action, next_state, reward), probability in probabilities.items()
    ]

    has_end_state = any(row.next_state == END_STATE for row in rows)
    positions = {} if has_end_state else _compute_grid_positions(unwrapped, states)
    return {
        "rows": rows,
        "states": states,
        "start": start or None,
        "title": getattr(getattr(unwrapped, "spec", None), "id", type(unwrapped).__name__),
        "positions": positions,
        "grid": bool(positions),
        "notices": [format_added_end_notice(END_STATE)] if has_end_state else [],
    }


def format_added_end_notice(state: str) -> Diagnostic:
    return Diagnostic(
        "terminal_state_added", t"Transitions that end an episode lead to an added terminal state, {state!r}."
    )


def _read_transitions(table: dict[Any, Any]) -> list[_Transition]:
    try:
        return [
            _Transition(
                str(state), str(action), str(next_state), float(probability), float(reward), bool(terminated)
            )
            for state, outcomes_by_action in table.items()
            for action, outcomes in outcomes_by_action.items()
            for probability, next_state, reward, terminated in outcomes
            if probability
        ]
    except AttributeError, TypeError, ValueError:
        raise InputError(
            "invalid_transition_table", "P[state][action] must list (probability, next state, reward, done)."
        ) from None


def _compute_grid_positions(env: Any, states: list[str]) -> dict[str, tuple[int, int]]:
    """Each state's (column, row), or {} unless the states are the cells of a grid."""
    shape: Any = (env.nrow, env.ncol) if hasattr(env, "ncol") else getattr(env, "shape", ())
    if len(shape) != 2 or shape[0] * shape[1] != len(states):
        return {}
    return {state: (index % shape[1], index // shape[1]) for index, state in enumerate(states)}


def _validate_environment(env: Any, unwrapped: Any) -> None:
    if not isinstance(getattr(unwrapped, "P", None), dict):
        raise InputError(
            "no_transition_table",
            "The environment has no table P of transitions, as Gymnasium's toy-text ones do.",
        )
    _validate_wrappers(env, unwrapped)
    _validate_subclass(type(unwrapped))
    if getattr(unwrapped, "fickle_passenger", False):
        raise InputError(
            "fickle_passenger",
            "Taxi's table P leaves out the fickle passenger. Make it with fickle_passenger=False.",
        )


def _validate_wrappers(env: Any, unwrapped: Any) -> None:
    """P describes the unwrapped environment, so no wrapper may alter what `step` and `reset` do."""
    while env is not unwrapped and hasattr(env, "env"):
        for owner in _get_method_owners(type(env)):
            if not (_is_from_gymnasium(owner) and owner.__name__ in _TRANSPARENT_WRAPPERS):
                wrapper = type(env).__name__
                raise InputError(
                    "unsupported_wrapper",
                    t"The wrapper {wrapper} may change rewards, actions, observations or "
                    t"dynamics, and the table P leaves that out. Pass env.unwrapped to ignore the wrapper.",
                )
        env = env.env


def _validate_subclass(env_class: type) -> None:
    is_toy_text = any(
        _is_from_gymnasium(base) and ".toy_text." in base.__module__ for base in env_class.mro()
    )
    if is_toy_text and not all(map(_is_from_gymnasium, _get_method_owners(env_class))):
        class_name = env_class.__name__
        raise InputError(
            "unsupported_subclass",
            t"{class_name} overrides step or reset, and the table P leaves that out. "
            t"Edit P or initial_state_distrib instead.",
        )


def _get_method_owners(env_class: type) -> list[type]:
    """The classes that define the `step` and `reset` in effect."""
    return [
        next((base for base in env_class.mro() if name in vars(base)), env_class)
        for name in ("step", "reset")
    ]


def _is_from_gymnasium(env_class: type) -> bool:
    return env_class.__module__.partition(".")[0] in ("gymnasium", "gym")

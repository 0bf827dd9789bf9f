"""Heuristics that distinguish an edited model from an unrelated one."""

from sim.mdp import Model

MIN_SHARED_STATE_FRACTION = 0.75


def infer_renames(old: Model, new: Model) -> dict[str, str]:
    """{old name: new name}, if a few states were removed and equally many were added."""
    removed_states = [name for name in old.states if name not in new.state_index_by_name]
    added_states = [name for name in new.states if name not in old.state_index_by_name]
    if len(removed_states) == len(added_states) <= max(1, len(old.states) // 2):
        return dict(zip(removed_states, added_states, strict=True))
    return {}


def has_similar_states(old: Model, new: Model) -> bool:
    """Whether the models share all states but one, or `MIN_SHARED_STATE_FRACTION` of them."""
    shared_count = len(old.state_index_by_name.keys() & new.state_index_by_name.keys())
    state_count = max(len(old.states), len(new.states))
    return shared_count > 0 and shared_count >= min(state_count - 1, MIN_SHARED_STATE_FRACTION * state_count)


def is_revision(old: Model, new: Model) -> bool:
    """Whether the states are similar, and at least half of the transitions are unchanged."""
    if not has_similar_states(old, new):
        return False
    new_names = infer_renames(old, new)
    old_rows = {
        (new_names.get(state, state), action, new_names.get(next_state, next_state), probability, reward)
        for state, action, next_state, probability, reward in old.rows
    }
    return 2 * len(old_rows.intersection(new.rows)) >= min(len(old_rows), len(new.rows))

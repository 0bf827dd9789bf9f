"""The link that replays a question in its lesson, on the same model and episodes."""

from collections.abc import Mapping

from sim.formats import episodes_to_csv, model_to_json
from sim.lessons.shared.policy import format_policy
from sim.lessons.shared.prediction.initial_values import format_initial_values
from sim.mdp.episodes import Episode, Episodes, Step
from sim.practice import Question
from sim.rendering.numbers import format_link_number
from sim.runtime.packing import pack_text

# {kind: (lesson, the parameters that make it show the answer)}
_LESSONS: Mapping[str, tuple[str, dict[str, str]]] = {
    "return": ("returns", {"view": "return", "episodes": "1"}),
    "backup": ("bellman", {"view": "values"}),
    "q_from_v": ("mdp", {"view": "values", "backup": "q_from_v"}),
    "v_from_q": ("mdp", {"view": "values", "backup": "v_from_q"}),
    "best_action": ("optimality", {"view": "values", "backup": "v_from_q"}),
    "first_visit_mc": ("monte_carlo", {"rate": "mean"}),
    "every_visit_mc": ("monte_carlo", {"rate": "mean"}),
    "td": ("temporal_difference", {"method": "td"}),
    "counted_chance": ("certainty_equivalence", {}),
    "counted_reward": ("certainty_equivalence", {}),
    "batch_mc": ("batch", {}),
    "batch_td": ("batch", {}),
}


def create_replay_link(question: Question, model_text: str) -> tuple[str, dict[str, str]]:
    """A lesson's path and query. `model_text` is the practice link's `model`, which may be empty."""
    model, state = question.model, question.model.states[question.state]
    path, fixed_query = _LESSONS[question.kind]
    query = fixed_query | {"gamma": format_link_number(float(question.gamma)), "step": "end"}
    if path == "returns":
        query |= {"start": state, "seed": str(question.sample_seed), "cut": str(len(question.episodes[0]))}
    elif question.episodes:
        query |= {"state": state, "data": "typed", "typed": episodes_to_csv(_build_episodes(question))}
    else:
        query["state"] = state
        if question.action is not None:
            query["action"] = model.actions[question.action]
    if question.alpha is not None:
        values = {model.states[index]: float(value) for index, value in question.values.items() if value}
        query |= {
            "alpha": format_link_number(float(question.alpha)),
            "initial": format_initial_values(values),
        }
    if question.policy:
        action_probabilities = model.compute_action_probabilities()
        action_probabilities[model.get_state_actions(question.state)] = list(question.policy.values())
        query["policy"] = format_policy(model, action_probabilities)
    return path, query | {"model": model_text or pack_text(model_to_json(model, compact=True))}


def _build_episodes(question: Question) -> Episodes:
    model = question.model
    return Episodes.from_steps(
        Episode(
            (
                Step(row.state, row.action, row.reward, row.next_state)
                for row in (model.rows[step.transition_index] for step in episode)
            ),
            finished=bool(model.terminal[episode[-1].next_state]),
        )
        for episode in question.episodes
    )

"""Each question's answer and main distractors, recomputed in fractions from the data that students see."""

from fractions import Fraction

from sim import Model
from sim.common.expressions import format_plain_text

SPECIAL_CHARACTER_NAMES = ["$a_b$", r"\input{x}", "한국어", "<s0><b>&%#^~", '[é]--"x"']


def build_special_character_model():
    """An MDP whose names and title contain HTML, LaTeX and spreadsheet syntax."""
    a, b, c, d, end = SPECIAL_CHARACTER_NAMES
    rows = [
        *[(a, "{go}", b, 0.5, 1), (a, "{go}", c, 0.5, 2), (a, "=1+1", d, 1, -1)],
        *[(b, "{go}", a, 0.5, 3), (b, "{go}", end, 0.5, 0)],
        *[(c, "{go}", end, 1 / 3, 4), (c, "{go}", b, 2 / 3, -2)],
        *[(d, "=1+1", end, 1, 5), (d, "{go}", c, 1, 1)],
    ]
    return Model.from_rows(rows, title=r"\end{document} </title><script> 100%")


def compute_expected_values(question):
    """{"answer" or a distractor's name: its value}"""
    return _SOLVERS[question.kind](question)


def _parse_cell(cell):
    return Fraction(format_plain_text(cell).replace("−", "-"))


def _parse_state_table(question):
    """{state: number} from a table with a column for each state."""
    (table,) = question.tables
    states = [question.model.states.index(format_plain_text(cell)) for cell in table.header[1:]]
    return dict(zip(states, map(_parse_cell, table.rows[0][1:]), strict=True))


def _compute_return(rewards, gamma):
    """By Horner's rule."""
    total = Fraction(0)
    for reward in reversed(rewards):
        total = reward + gamma * total
    return total


def _compute_mean(values):
    return sum(values) / Fraction(len(values))


def _solve_return(question):
    (episode,), gamma = question.episodes, question.gamma
    rewards, expected = [step.reward for step in episode], {}
    if not question.shows_rewards:
        state_rewards = _parse_state_table(question)
        rewards = [state_rewards[step.state] for step in episode]
        expected["entry_reward"] = _compute_return(
            [state_rewards[step.next_state] for step in episode], gamma
        )
    return expected | {
        "answer": _compute_return(rewards, gamma),
        "exponent_high": _compute_return([0, *rewards], gamma),
        "exponent_low": sum(reward * gamma ** max(index - 1, 0) for index, reward in enumerate(rewards)),
        "no_discount": sum(rewards),
    }


def _compute_action_values(question, unknown_value=None, gamma=None):
    """{action: q} from the table, with `unknown_value` in place of its "?"."""
    action_values = {}
    for *action_cell, _, probability, reward, value in question.tables[0].rows:
        action = question.model.actions.index(format_plain_text(action_cell)) if action_cell else None
        next_value = unknown_value if format_plain_text(value) == "?" else _parse_cell(value)
        target = _parse_cell(reward) + (gamma or question.gamma) * next_value
        action_values[action] = action_values.get(action, 0) + _parse_cell(probability) * target
    return action_values


def _solve_backup(question):
    """The backup is affine in the state's own value, so two evaluations determine its fixed point."""
    at_0, at_1 = (
        _compute_mean(_compute_action_values(question, Fraction(value)).values()) for value in (0, 1)
    )
    return {
        "answer": at_0 / (1 - (at_1 - at_0)),
        "no_loop": at_0,
        "max_action": max(_compute_action_values(question, 0).values()),
        "no_discount": _compute_mean(_compute_action_values(question, 0, gamma=1).values()),
    }


def _solve_v_from_q(question):
    terms = [
        (_parse_cell(probability), _parse_cell(value)) for _, probability, value in question.tables[0].rows
    ]
    assert sum(probability for probability, _ in terms) == 1
    return {
        "answer": sum(probability * value for probability, value in terms),
        "max": max(value for _, value in terms),
    }


def _solve_best_action(question):
    values, undiscounted = _compute_action_values(question), _compute_action_values(question, gamma=1)
    assert list(values.values()).count(max(values.values())) == 1
    return {"answer": max(values, key=values.get), "no_discount": max(undiscounted, key=undiscounted.get)}


def _solve_monte_carlo(question):
    first_returns, all_returns = [], []
    for episode in question.episodes:
        times = [time for time, step in enumerate(episode) if step.state == question.state]
        returns = [
            _compute_return([step.reward for step in episode[time:]], question.gamma) for time in times
        ]
        first_returns += returns[:1]
        all_returns += returns
    first_visit, every_visit = _compute_mean(first_returns), _compute_mean(all_returns)
    answer = first_visit if question.kind == "first_visit_mc" else every_visit
    return {"answer": answer, "first_visit": first_visit, "every_visit": every_visit, "batch_mc": every_visit}


def _solve_td(question):
    (episode,), gamma, alpha = question.episodes, question.gamma, question.alpha
    initial = _parse_state_table(question)
    values = dict(initial)
    for step in episode:
        target = step.reward + gamma * values[step.next_state]
        values[step.state] = (1 - alpha) * values[step.state] + alpha * target
    stale = (1 - alpha) * initial[step.state] + alpha * (step.reward + gamma * initial[step.next_state])
    return {"answer": values[question.state], "no_alpha": target, "stale": stale}


def _solve_certainty_equivalence(question):
    samples = [
        step.reward if question.next_state is None else step.next_state == question.next_state
        for episode in question.episodes
        for step in episode
        if step.state == question.state and question.action in (None, step.action)
    ]
    return {"answer": _compute_mean(samples)}


def _compute_determinant(rows):
    if not rows:
        return 1
    return sum(
        (-1) ** column * entry * _compute_determinant([row[:column] + row[column + 1 :] for row in rows[1:]])
        for column, entry in enumerate(rows[0])
        if entry
    )


def _solve_batch(question):
    """Batch TD converges to where each state's TD errors sum to 0. Cramer's rule solves that system."""
    steps = [step for episode in question.episodes for step in episode]
    states = sorted({step.state for step in steps}, key=lambda state: state != question.state)
    groups = [[step for step in steps if step.state == state] for state in states]
    matrix = [
        [
            sum((step.state == state) - question.gamma * (step.next_state == state) for step in group)
            for state in states
        ]
        for group in groups
    ]
    reward_sums = [sum(step.reward for step in group) for group in groups]
    substituted = [[reward_sum, *row[1:]] for reward_sum, row in zip(reward_sums, matrix, strict=True)]
    td_value = _compute_determinant(substituted) / _compute_determinant(matrix)
    expected = _solve_monte_carlo(question) | {"batch_td": td_value}
    return expected | {"answer": expected[question.kind]}


_SOLVERS = {
    "return": _solve_return,
    "backup": _solve_backup,
    "q_from_v": _solve_backup,
    "v_from_q": _solve_v_from_q,
    "best_action": _solve_best_action,
    "first_visit_mc": _solve_monte_carlo,
    "every_visit_mc": _solve_monte_carlo,
    "td": _solve_td,
    "counted_chance": _solve_certainty_equivalence,
    "counted_reward": _solve_certainty_equivalence,
    "batch_mc": _solve_batch,
    "batch_td": _solve_batch,
}

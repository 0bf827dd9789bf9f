"""Returns and TD(λ) computed from their textbook definitions, to check the lessons' pages against."""

from collections import defaultdict


def collect_returns(episodes, gamma, first_visit_only):
    """{state: its returns, in order}. Truncated episodes are skipped."""
    returns = defaultdict(list)
    for episode in episodes:
        states = [step.state for step in episode]
        for t, state in enumerate(states if episode.finished else ()):
            if not first_visit_only or states.index(state) == t:
                returns[state].append(sum(gamma**k * step.reward for k, step in enumerate(episode[t:])))
    return returns


def run_td_lambda(episodes, gamma, alpha, lam=0.0):
    """{state: value}, and {state: eligibility trace} at the end of the last episode."""
    values, traces = defaultdict(float), {}
    for episode in episodes:
        traces = {}
        for state, _, reward, next_state in episode:
            traces = {name: gamma * lam * trace for name, trace in traces.items()}
            traces[state] = traces.get(state, 0) + 1
            td_error = reward + gamma * values[next_state] - values[state]
            for name, trace in traces.items():
                values[name] += alpha * td_error * trace
    return dict(values), traces

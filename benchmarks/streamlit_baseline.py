"""The MC vs TD page built with Streamlit's standard widgets and charts in a fragment.

It uses the same engine, so the comparison isolates the page's architecture. `streamlit run` starts it.
"""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

import sim

MODEL = sim.load_model("student_mrp")
EPISODES = sim.sample(MODEL, 10)
METHODS = ("first_visit_mc", "td")


def build_graph_figure(values: np.ndarray, title: str) -> go.Figure:
    x, y = zip(*(MODEL.positions[state] for state in MODEL.states), strict=True)
    arrow_style = {"xref": "x", "yref": "y", "axref": "x", "ayref": "y", "standoff": 24, "arrowhead": 2}
    arrows = [
        {"ax": x[state], "ay": y[state], "x": x[next_state], "y": y[next_state]} | arrow_style
        for state, next_state in zip(MODEL.state_indices, MODEL.next_state_indices, strict=True)
    ]
    labels = [f"{state}<br>{value:.2f}" for state, value in zip(MODEL.states, values, strict=True)]
    nodes = go.Scatter(x=x, y=y, text=labels, mode="markers+text", marker={"size": 48, "color": values})
    return go.Figure(nodes, {"title": title, "annotations": arrows, "height": 330})


@st.fragment
def render_lesson() -> None:
    left, right = st.columns(2)
    gamma, alpha = left.slider("γ", 0.0, 1.0, 0.9), right.slider("α", 0.0, 1.0, 0.5)
    step = st.session_state.step = st.session_state.get("step", 0) + st.button("Step forward")
    histories = [sim.evaluate(EPISODES, method, gamma, alpha).history for method in METHODS]
    for column, history, method in zip((left, right), histories, METHODS, strict=True):
        column.plotly_chart(build_graph_figure(history.compute_values(step), f"step {step}"), key=method)
    true_values = sim.solve(MODEL, gamma).state_values
    curves = [go.Scatter(y=history.compute_rms_errors(true_values, range(step + 1))) for history in histories]
    st.plotly_chart(go.Figure(curves, {"title": f"step {step}", "height": 200}), key="error")


if __name__ == "__main__":
    st.set_page_config(layout="wide")
    render_lesson()

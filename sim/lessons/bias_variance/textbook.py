"""Three experiments from Sutton & Barto, Reinforcement Learning, 2nd edition, and their shared cards."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from sim.experiments import ExperimentConfig
from sim.experiments.textbook import MC_ALPHAS, N_STEP_ALPHAS, N_STEP_VALUES, TD_ALPHAS
from sim.formats import load_built_in_model
from sim.lessons.bias_variance.curves import RMS_AXIS_TITLES, Curve, compute_value_range, render_curves
from sim.lessons.bias_variance.progress import ExperimentProgress, render_summary
from sim.lessons.bias_variance.series import Series
from sim.prediction import MethodConfig, configure_method
from sim.rendering.cards import render_card
from sim.rendering.charts import Chart
from sim.rendering.explore import annotate_figure_caption
from sim.rendering.graph import BellmanOperator, GraphOverlay, build_graph

GAMMA = 1.0
RUN_COUNT = 100
# The textbook's step sizes, with more near the minima of the curves.
FIGURE_7_2_ALPHAS = tuple(sorted({*N_STEP_ALPHAS, 0.03, 0.075, 0.15, 0.25, 0.35}))


class TextbookExperiment(NamedTuple):
    view_key: str
    description: str
    model_name: str
    methods: Mapping[str, MethodConfig]  # by label
    episode_count: int
    initial_value: float

    def create_config(self, seed: int) -> ExperimentConfig:
        model = load_built_in_model(self.model_name)
        methods, initial_values = tuple(self.methods.items()), (self.initial_value,) * len(model.states)
        return ExperimentConfig(model, methods, GAMMA, RUN_COUNT, self.episode_count, seed, initial_values)


EXAMPLE_6_2 = TextbookExperiment(
    view_key="example_6_2",
    description="5-state walk, γ = 1, from V = ½",
    model_name="random_walk_5",
    methods={f"TD {alpha}": configure_method("td", alpha) for alpha in TD_ALPHAS}
    | {f"MC {alpha}": configure_method("every_visit_mc", alpha) for alpha in MC_ALPHAS},
    episode_count=100,
    initial_value=0.5,
)
FIGURE_6_2 = EXAMPLE_6_2._replace(
    view_key="figure_6_2",
    methods={"Batch TD": configure_method("batch_td"), "Batch MC": configure_method("batch_mc")},
)
FIGURE_7_2 = TextbookExperiment(
    view_key="figure_7_2",
    description="19-state walk, γ = 1, from V = 0",
    model_name="random_walk_19",
    methods={
        f"n = {n}, α = {alpha}": configure_method("n_step_td", alpha, n=n)
        for n in N_STEP_VALUES
        for alpha in FIGURE_7_2_ALPHAS
    },
    episode_count=10,
    initial_value=0.0,
)
TEXTBOOK_EXPERIMENTS = {
    experiment.view_key: experiment for experiment in (EXAMPLE_6_2, FIGURE_6_2, FIGURE_7_2)
}


def render_textbook_summary(experiment: TextbookExperiment, progress: ExperimentProgress) -> Markup:
    return render_summary(progress, (experiment.description, annotate_figure_caption(f"γ = {GAMMA:g}")))


def render_walk_card(progress: ExperimentProgress) -> Markup:
    true_values = next(iter(progress.statistics_by_label.values())).truth
    overlay = GraphOverlay(values=true_values, bellman_operator=BellmanOperator(GAMMA, None))
    graph = build_graph(progress.config.model, 640, 130).render(overlay)
    return render_card("Random walk", "with its true values", graph, panel="walk")


def render_rms_card(hint: str, curves: Sequence[Curve], all_series: Sequence[Series]) -> Markup:
    chart = Chart(
        (0, len(curves[0].values)),
        compute_value_range(curves),
        x_title="episodes",
        max_y_tick_count=6,
        figure_axis_titles=RMS_AXIS_TITLES,
    )
    labels = [
        (curve.values[-1], series.chart_label, series.color)
        for curve, series in zip(curves, all_series, strict=True)
    ]
    marks = render_curves(chart, curves, all_series), chart.render_end_labels(labels, 4.4)
    drawing = chart.render("RMS error by episode", marks, right_margin=5.4)
    return render_card("RMS error over the five states", hint, drawing)

"""Three experiments from Sutton & Barto, Reinforcement Learning, 2nd edition, all at γ = 1."""

from collections.abc import Sequence

import numpy as np

from sim.common.arrays import FloatArray
from sim.experiments.runner import experiment
from sim.experiments.statistics import Statistics
from sim.formats import load_built_in_model
from sim.prediction import configure_method

TD_ALPHAS = (0.05, 0.1, 0.15)
MC_ALPHAS = (0.01, 0.02, 0.03, 0.04)
N_STEP_VALUES = tuple(2**i for i in range(10))
N_STEP_ALPHAS = (0.0, 0.01, 0.02, 0.05, *(i / 10 for i in range(1, 11)))


def run_example_6_2(runs: int = 100, episodes: int = 100, seed: int = 0) -> dict[str, Statistics]:
    """TD and every-visit MC at constant α, on the 5-state walk from V = ½. The book plots `.rms`."""
    methods = {f"TD, α = {alpha}": configure_method("td", alpha) for alpha in TD_ALPHAS}
    methods |= {f"MC, α = {alpha}": configure_method("every_visit_mc", alpha) for alpha in MC_ALPHAS}
    return experiment(
        load_built_in_model("random_walk_5"), methods, 1.0, None, runs, episodes, seed, initial=0.5
    )


def run_figure_6_2(runs: int = 100, episodes: int = 100, seed: int = 0) -> dict[str, Statistics]:
    """batch_td and batch_mc on the same walk, refitted after each episode. The book plots `.rms`."""
    model = load_built_in_model("random_walk_5")
    return experiment(model, ["batch_td", "batch_mc"], 1.0, None, runs, episodes, seed, initial=0.5)


def run_figure_7_2(
    runs: int = 100,
    episodes: int = 10,
    seed: int = 0,
    n_values: Sequence[int] = N_STEP_VALUES,
    alphas: Sequence[float] = N_STEP_ALPHAS,
) -> FloatArray:
    """[n, α]: n-step TD's RMS error on the 19-state walk, averaged over the first episodes."""
    methods = {
        f"{n} {alpha}": configure_method("n_step_td", alpha, n=n) for n in n_values for alpha in alphas
    }
    results = experiment(load_built_in_model("random_walk_19"), methods, 1.0, None, runs, episodes, seed)
    return np.array([[results[f"{n} {alpha}"].rms for alpha in alphas] for n in n_values]).mean(axis=2)

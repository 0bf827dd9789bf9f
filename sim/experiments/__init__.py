"""Many independent runs: the bias, variance and error of each method."""

from sim.experiments.runner import ExperimentRunner, experiment
from sim.experiments.statistics import Statistics
from sim.experiments.time_slicing import ExperimentConfig, TimeSlicedExperiment

__all__ = ["ExperimentConfig", "ExperimentRunner", "Statistics", "TimeSlicedExperiment", "experiment"]

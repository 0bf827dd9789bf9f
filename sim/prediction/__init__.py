"""Learning values from episodes alone. Nothing here has access to the true model."""

from sim.prediction.batch import (
    collect_batch_samples,
    compute_fit_errors,
    run_batch_sweeps,
    sample_replay_order,
)
from sim.prediction.certainty_equivalence import EmpiricalModel, estimate_model
from sim.prediction.episode_slicing import truncate_episodes
from sim.prediction.evaluation import Evaluation, Update, evaluate
from sim.prediction.history import LearningHistory
from sim.prediction.initial_values import build_initial_values
from sim.prediction.methods import (
    METHODS,
    Method,
    MethodConfig,
    TargetKind,
    configure_method,
    get_method,
    get_method_labels,
    register_method,
)
from sim.prediction.online import compute_returns
from sim.prediction.records import UpdateRecord

__all__ = [
    "METHODS",
    "EmpiricalModel",
    "Evaluation",
    "LearningHistory",
    "Method",
    "MethodConfig",
    "TargetKind",
    "Update",
    "UpdateRecord",
    "build_initial_values",
    "collect_batch_samples",
    "compute_fit_errors",
    "compute_returns",
    "configure_method",
    "estimate_model",
    "evaluate",
    "get_method",
    "get_method_labels",
    "register_method",
    "run_batch_sweeps",
    "sample_replay_order",
    "truncate_episodes",
]

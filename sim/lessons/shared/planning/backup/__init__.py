"""One Bellman backup with its numbers substituted: a tree, rendered as a diagram and as equations."""

from sim.lessons.shared.planning.backup.diagram import ClickAttributes, render_backup_diagram
from sim.lessons.shared.planning.backup.notation import BackupNotation
from sim.lessons.shared.planning.backup.tree import (
    BEST_COLOR,
    ROOT_COLOR,
    SUCCESSOR_COLOR,
    BackupNode,
    Lookahead,
    find_dominant_transition,
)

__all__ = [
    "BEST_COLOR",
    "ROOT_COLOR",
    "SUCCESSOR_COLOR",
    "BackupNode",
    "BackupNotation",
    "ClickAttributes",
    "Lookahead",
    "find_dominant_transition",
    "render_backup_diagram",
]

"""Limits on the cost of a layout. Work is counted, never timed, so a model always gets the same graph."""

# The unit of work is one distance between a candidate point and an obstacle.
MAX_WORK = 300_000_000
PLACEMENT_OVERHEAD = 400_000  # the numpy calls around the distances of one edge, label or action node


class BudgetExceededError(Exception):
    """A layout search needs more work than its budget's limit."""


class WorkBudget:
    def __init__(self, limit: int = MAX_WORK) -> None:
        self.work, self.limit = 0, limit

    def charge_placement(self, distance_count: int) -> None:
        """Account for one edge, label or action node, before its `distance_count` distances are computed."""
        self.work += PLACEMENT_OVERHEAD + distance_count
        if self.work > self.limit:
            raise BudgetExceededError

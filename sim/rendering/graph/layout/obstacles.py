"""Distance queries against what a layout has already placed."""

import numpy as np
from numpy.typing import NDArray

from sim.common.arrays import FloatArray
from sim.common.jit import compile_allocating_kernel
from sim.rendering.graph.geometry import Node, PointArray

_BLOCK_SIZE = 32  # centers that share a bounding box in `_compute_clearances`


class ObstacleMap:
    """Obstacles on a canvas. Each is a box with a margin, so a disc is a box of size 0."""

    def __init__(self, size: complex) -> None:
        self.size = size
        self.obstacles = np.empty((5, 0), np.float32)  # rows: x, y, half width, half height, margin

    @property
    def obstacle_count(self) -> int:
        return self.obstacles.shape[1]

    def add_boxes(self, centers: PointArray | complex, half_size: complex = 0, margin: float = 0) -> None:
        points = np.atleast_1d(centers)
        columns = np.empty((5, len(points)), np.float32)
        columns[0], columns[1] = points.real, points.imag
        columns[2:] = [[half_size.real], [half_size.imag], [margin]]
        self.obstacles = np.concatenate([self.obstacles, columns], axis=1)

    def add_nodes(self, nodes: list[Node]) -> None:
        records = [
            (center.real, center.imag, *((radius - 6, radius - 6, 6) if is_square else (0, 0, radius)))
            for center, radius, is_square in nodes
        ]
        columns = np.array(records, np.float32).reshape(-1, 5).T.copy()
        self.obstacles = np.concatenate([self.obstacles, columns], axis=1)

    def compute_clearances(
        self, centers: PointArray, half_size: complex = 0, limit: float = 16
    ) -> FloatArray:
        """The distances from boxes at `centers` to the nearest obstacle, capped at `limit`."""
        clearances = _compute_clearances(centers.ravel(), complex(half_size), self.obstacles, float(limit))
        return clearances.reshape(centers.shape)

    def compute_insets(self, centers: PointArray, half_size: complex = 0) -> FloatArray:
        """The distances from boxes at `centers` to the canvas's border; negative outside it."""
        offsets, max_offset = centers - self.size / 2, self.size / 2 - half_size
        return np.minimum(max_offset.real - abs(offsets.real), max_offset.imag - abs(offsets.imag))


@compile_allocating_kernel
def _compute_clearances(
    centers: PointArray, half_size: complex, obstacles: NDArray[np.float32], limit: float
) -> FloatArray:
    """Consecutive centers are close together, so each block's bounding box excludes most obstacles."""
    result = np.empty(len(centers))
    x, y = np.empty(_BLOCK_SIZE, np.float32), np.empty(_BLOCK_SIZE, np.float32)
    clearances = np.empty(_BLOCK_SIZE, np.float32)
    zero, overlap_distance = np.float32(0), np.float32(-4)  # float32 doubles the SIMD width
    for start in range(0, len(centers), _BLOCK_SIZE):
        count = min(_BLOCK_SIZE, len(centers) - start)
        left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
        for i in range(count):
            x[i], y[i], clearances[i] = centers[start + i].real, centers[start + i].imag, limit
            left, top, right, bottom = min(left, x[i]), min(top, y[i]), max(right, x[i]), max(bottom, y[i])
        for j in range(obstacles.shape[1]):
            obstacle_x, obstacle_y, margin = obstacles[0, j], obstacles[1, j], obstacles[4, j]
            half_width = obstacles[2, j] + np.float32(half_size.real)
            half_height = obstacles[3, j] + np.float32(half_size.imag)
            block_dx = max(left - obstacle_x, obstacle_x - right) - half_width
            block_dy = max(top - obstacle_y, obstacle_y - bottom) - half_height
            if max(block_dx, block_dy) < margin + limit:
                for i in range(count):
                    dx = max(abs(x[i] - obstacle_x) - half_width, zero)
                    dy = max(abs(y[i] - obstacle_y) - half_height, zero)
                    distance = np.sqrt(dx * dx + dy * dy)
                    distance = distance if distance > zero else overlap_distance
                    clearances[i] = min(clearances[i], distance - margin)
        for i in range(count):
            result[start + i] = clearances[i]
    return result

"""Curves, nodes and boxes. A point is a complex number x + yi, with y growing downward."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.common.arrays import FloatArray

type PointArray = NDArray[np.complex128]
ARROWHEAD_LENGTH = 10


@lru_cache(maxsize=4096)
def format_xy_attributes(point: complex, prefix: str = "") -> str:
    return f'{prefix}x="{point.real:z.1f}" {prefix}y="{point.imag:z.1f}"'


@lru_cache(maxsize=4096)
def format_point(point: complex) -> str:
    return f"{point.real:z.1f},{point.imag:z.1f}"


def normalize_vectors(vectors: PointArray) -> PointArray:
    return np.exp(1j * np.angle(vectors))


def multiply_componentwise(a: complex, b: complex) -> complex:
    return complex(a.real * b.real, a.imag * b.imag)


def compute_radial_directions(count: int) -> PointArray:
    """`count` evenly spaced unit vectors, clockwise from the one that points up."""
    return -1j * np.exp(2j * np.pi * np.arange(count) / count)


def sample_curves(control_points: PointArray, t: FloatArray) -> PointArray:
    """Points at `t` on cubic Bézier curves, whose control points lie along the last axis."""
    return np.einsum("...k,kt->...t", control_points, _compute_bezier_weights(t.tobytes()))


@lru_cache(maxsize=512)
def _compute_bezier_weights(t_bytes: bytes) -> PointArray:
    t = np.frombuffer(t_bytes)
    return np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], np.complex128)


def compute_arrowhead(base: complex, direction: complex, length: float = ARROWHEAD_LENGTH) -> list[complex]:
    """The three vertices of an arrowhead, tip first."""
    return [base + direction * length * offset for offset in (1, -0.08 + 0.46j, -0.08 - 0.46j)]


class Curve(NamedTuple):
    """A cubic Bézier curve. Its arrowhead extends past `end`."""

    start: complex
    start_control: complex
    end_control: complex
    end: complex

    @property
    def path(self) -> str:
        """SVG path data."""
        return "M{}C{} {} {}".format(*map(format_point, self))

    @property
    def end_direction(self) -> complex:
        return (self.end - self.end_control) / (abs(self.end - self.end_control) or 1)

    def sample(self, t: FloatArray) -> PointArray:
        return sample_curves(np.array(self), t)

    def sample_densely(self) -> PointArray:
        """Points about 5 pixels apart."""
        segment_count = 2 + int(sum(abs(q - p) for p, q in pairwise(self)) / 5)
        return self.sample(np.arange(segment_count + 1) / segment_count)

    def split(self, t: float) -> tuple[Curve, Curve]:
        """The parts before and after `t`, by De Casteljau's algorithm."""
        a, b, c = (p + (q - p) * t for p, q in pairwise(self))
        d, e = a + (b - a) * t, b + (c - b) * t
        midpoint = d + (e - d) * t
        return Curve(self.start, a, d, midpoint), Curve(midpoint, e, c, self.end)


class Node(NamedTuple):
    """A state's circle or rounded square, or an action's small circle."""

    center: complex
    radius: float
    is_square: bool = False

    def compute_boundary_points(self, directions: PointArray, offset: float = 0) -> PointArray:
        """The points `offset` pixels outside the outline, in the unit `directions` from the center."""
        if not self.is_square:
            return self.center + directions * (self.radius + offset)
        stretch = 1 / np.maximum(abs(directions.real), abs(directions.imag)).clip(0.77)
        return self.center + directions * (self.radius * stretch + offset)


class Box(NamedTuple):
    center: complex
    half_size: complex
    alignment: int = 0  # of its text: left (−1), center (0) or right (1)

    @property
    def anchor(self) -> complex:
        return self.center + self.alignment * self.half_size.real

"""A tile's face: the square within its outline."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from sightbench_baselines.interface import Vector
from sightbench_baselines.scenes.tactode.frame import UNIT_SQUARE, Corners, side_of
from sightbench_baselines.scenes.tactode.sides import fit_corners, measure_sides

SMALLEST_SIDE = 16
# Notches and teeth keep even a perfect face's merit near 0.88.
FULL_MERIT, GOOD_MERIT, LEAST_MERIT = 0.81, 0.77, 0.5
_PLAIN_MERIT = 0.95


@dataclass(frozen=True, eq=False)
class Face:
    corners: Corners
    teeth: Vector  # For each side, how surely its outline has a tooth, from 0 to 1.
    merit: float  # The share of its sides that its outline runs along, less if it is oblong.

    @cached_property
    def side(self) -> float:
        return side_of(self.corners)

    @cached_property
    def middle(self) -> tuple[float, float]:
        xs, ys = self.corners.T.tolist()
        return sum(xs) / 4, sum(ys) / 4

    @property
    def has_tooth(self) -> bool:
        return bool(max(self.teeth.tolist()) > 0.5)

    @property
    def is_tile(self) -> bool:
        """Surely so: it is clear, and no plain square, such as a sheet of paper is."""
        return self.merit > GOOD_MERIT and (self.has_tooth or self.merit < _PLAIN_MERIT)

    def turned(self, turns: int) -> "Face":
        if not turns % 4:
            return self
        order = (np.arange(4) + turns) % 4
        return Face(self.corners[order], self.teeth[order], self.merit)

    def is_rival_of(self, other: "Face") -> bool:
        """Whether both are views of one tile."""
        inner, outer = (self, other) if self.side <= other.side else (other, self)
        is_within = cv2.pointPolygonTest(outer.corners, inner.middle, False) >= 0
        return is_within and outer.side < 2 * inner.side

    def beats(self, other: "Face") -> bool:
        """Two tiles that have run together have clearer sides than either."""
        growth = cv2.contourArea(self.corners) / cv2.contourArea(other.corners)
        if not 1 / 1.7 < growth < 1.7 and min(self.merit, other.merit) > GOOD_MERIT:
            return growth < 1
        return self.merit > other.merit


def outlined_face(outline: Any, area: int) -> Face | None:
    """None unless the region could be a square in perspective, with notches and teeth."""
    corners = fit_corners(outline)
    points = corners.tolist()
    lengths = [math.dist(points[n], points[(n + 1) % 4]) for n in range(4)]
    if not (
        min(lengths) >= max(SMALLEST_SIDE, 0.4 * max(lengths))
        and len(outline) < 3 * sum(lengths)
        and cv2.isContourConvex(corners)
        and 0.5 < area / cv2.contourArea(corners) < 1.2
    ):
        return None
    flat = cv2.perspectiveTransform(
        outline[None], cv2.getPerspectiveTransform(corners, UNIT_SQUARE)
    )
    along, beyond = measure_sides(flat[0])
    shares = along.tolist()
    if min(shares) < 0.25 or max(beyond.tolist()) > 0.6:
        return None
    across, down = sum(lengths[::2]), sum(lengths[1::2])
    squareness = min(across, down) / max(across, down)
    return Face(corners, np.minimum(beyond / 0.15, 1), sum(shares) / 4 * squareness**0.12)


def guessed_face(corners: Corners) -> Face:
    return Face(corners, np.zeros(4, np.float32), 0)

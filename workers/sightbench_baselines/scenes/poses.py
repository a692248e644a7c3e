"""The keypoints that components are located by."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sightbench_baselines.interface import Image, Vector
from sightbench_baselines.keypoints.descriptors import Descriptors
from sightbench_baselines.keypoints.features import Features


class Posed(NamedTuple):
    poses: Vector  # x and y, and an arrow with the point's direction and size, or of no length.
    descriptors: Descriptors


def posed_features(name: str, points: int) -> Callable[[Image], Posed]:
    if name == "sift":
        from sightbench_baselines.keypoints.quick_sift import quick_sift  # It must be compiled.

        return lambda grey: Posed(*quick_sift(grey, points))
    features = Features(name, name, points)

    def without_arrows(grey: Image) -> Posed:
        found = features(grey)
        return Posed(np.hstack([found.points, 0 * found.points]), found.descriptors)

    return without_arrows

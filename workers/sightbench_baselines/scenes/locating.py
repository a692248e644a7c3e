"""The on-board paper's first stage: where in a scene a stored view of a component lies."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from sightbench_baselines.interface import Box, Vector
from sightbench_baselines.scenes.pairing import BitPairing, FloatPairing
from sightbench_baselines.scenes.poses import Posed
from sightbench_baselines.scenes.similarity import consensus, least_squares

_REPROJECTION_PX = 5
_MOST_ALIKE = 8  # Of one component in one scene.


class View(NamedTuple):
    found: Posed
    outline: Vector  # Points around the component, in the pixels of `found`.


class Sighting(NamedTuple):
    box: Box
    inliers: int
    in_perspective: Callable[[], Box]  # A closer box, which takes longer than all the rest.


class Locator:
    def __init__(self, views: Sequence[View], fewest_inliers: int) -> None:
        self._views, self._fewest = views, fewest_inliers
        known = [view.found.descriptors for view in views]
        are_bits = all(each.dtype == np.uint8 for each in known)
        self._pair = BitPairing(known) if are_bits else FloatPairing(known)

    def __call__(self, scene: Posed) -> Iterator[Sighting]:
        if len(scene.poses) < self._fewest:
            return
        # The scene's points look for the view's, so that two components alike both match.
        for view, (ours, theirs) in zip(self._views, self._pair(scene.descriptors), strict=True):
            if len(ours) >= self._fewest:
                pairs = np.hstack([view.found.poses.take(ours, 0), scene.poses.take(theirs, 0)])
                yield from self._sightings(view, pairs)

    def _sightings(self, view: View, pairs: Vector) -> Iterator[Sighting]:
        for _ in range(_MOST_ALIKE):
            if len(pairs) < self._fewest:
                return
            # A similarity needs two right matches and a homography four, so it is found first.
            agreeing, inliers = consensus(pairs.T.copy(), 2 * _REPROJECTION_PX)
            if inliers < self._fewest:
                return
            ours, theirs = pairs[agreeing, :2], pairs[agreeing, 4:6]
            cos, sin, x, y = least_squares(ours, theirs)
            if 0.02 < cos**2 + sin**2 < 50:
                similarity = np.array([(cos, -sin, x), (sin, cos, y)])
                roughly = cv2.transform(view.outline[None], similarity)[0]
                exactly = partial(_in_perspective, view.outline, roughly, ours, theirs)
                yield Sighting(_around(roughly), inliers, exactly)
            pairs = pairs[~agreeing]


def _in_perspective(outline: Vector, roughly: Any, ours: Vector, theirs: Vector) -> Box:
    """The box through a homography, unless the matches are too few or too close to fix one."""
    if len(ours) >= 12:
        homography = cv2.findHomography(ours, theirs, cv2.RANSAC, _REPROJECTION_PX, maxIters=100)[0]
        if homography is not None:
            exactly = cv2.perspectiveTransform(outline[None], homography)[0]
            if abs(exactly - roughly).max() < 0.15 * np.ptp(roughly, axis=0).max():
                return _around(exactly)
    return _around(roughly)


def _around(outline: Any) -> Box:
    xs, ys = outline.T.tolist()
    return min(xs), min(ys), max(xs), max(ys)

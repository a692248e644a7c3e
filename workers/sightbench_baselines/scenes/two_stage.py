"""The on-board paper's algorithm: components are located at one scale, and named at another."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import cv2
import msgspec
import numpy as np

from sightbench_baselines.interface import Box, Classifier, Example, Image, Vector
from sightbench_baselines.keypoints.descriptors import FeatureName
from sightbench_baselines.parameters import Count, Side, checked
from sightbench_baselines.registry import make
from sightbench_baselines.resizing import grey, resized
from sightbench_baselines.scenes.boxes import Detection, area, overlap, shared
from sightbench_baselines.scenes.crops import Quota, components_of, cut, label_of
from sightbench_baselines.scenes.locating import Locator, Sighting, View
from sightbench_baselines.scenes.poses import Posed, posed_features

_MOST_CROPS = 200  # Of one class, for the classifier.
_POINTS_OF_A_VIEW = 300
_MOST_IN_PERSPECTIVE = 8  # Of one component's sightings. The weaker ones keep their rough boxes.
_PLAIN_GROUND = 0.95  # The share of a view's edges that then lie within its box.


class Method:
    @checked
    def __init__(
        self,
        *,
        features: FeatureName,
        scene_size: Side,
        scene_points: Count,
        views: Count,
        inliers: Annotated[int, msgspec.Meta(ge=3)],
        classifier: str,
        **classifier_params: object,
    ) -> None:
        """`views` of each class are stored. The second scale is the classifier's own `size`."""
        self._in_scene = posed_features(features, scene_points)
        self._in_view = posed_features(features, _POINTS_OF_A_VIEW)
        self._size, self._most_views, self._inliers = scene_size, views, inliers
        self._classifier: Classifier = make(classifier, **classifier_params)

    def fit(self, examples: Sequence[Example]) -> None:
        components = list(components_of(examples))
        labels = [each.label for each in components]
        cropping, viewing = Quota(labels, _MOST_CROPS), Quota(labels, self._most_views)
        crops, views = [], []
        for each in components:
            cropping.meet([each.label])
            viewing.meet([each.label])
            if cropping.wants(each.label):
                cropping.take(each.label)
                crops.append(each)
            if viewing.wants(each.label) and (view := self._view(*each.in_scene())):
                viewing.take(each.label)
                views.append(view)
        self._locate = Locator(views, self._inliers)
        if crops:
            self._classifier.fit(crops)

    def detect(self, image: Image) -> list[Detection]:
        small = resized(grey(image), self._size)
        scale, detections = max(image.shape[:2]) / max(small.shape), []
        for found, support in _merged(list(self._locate(self._in_scene(small)))):
            box = shared(tuple((found * scale).tolist()), (0, 0, image.shape[1], image.shape[0]))
            if area(box) >= 1 and (label := label_of(self._classifier.classify(cut(image, box)))):
                detections.append((label, box, support / (support + 20)))
        return detections

    def classify(self, image: Image) -> tuple[str, float] | None:
        """The surest component."""
        named = [(label, confidence) for label, _, confidence in self.detect(image)]
        return max(named, key=lambda each: each[1], default=None)

    def _view(self, image: Image, box: Box) -> View | None:
        x0, y0, x1, y1 = box
        margin = 0.15 * max(x1 - x0, y1 - y0) + 8  # Descriptors need room around a point.
        left, top = max(0, math.floor(x0 - margin)), max(0, math.floor(y0 - margin))
        around = cut(image, (left, top, x1 + margin, y1 + margin))
        is_template = around.shape == image.shape
        scale = 1 if is_template else self._size / max(image.shape[:2])
        scale = min(scale, self._size / max(around.shape[:2]))
        small = grey(resized(around, scale=scale))
        corners = (np.reshape(box, (2, 2)) - (left, top)) * scale
        found = self._in_view(small)
        within = _within(found.poses[:, :2], corners)
        if within.sum() < self._inliers:
            return None
        own = Posed(found.poses[within], found.descriptors[within])
        return View(own, _outline(small, own.poses[:, :2].copy(), corners))


def _within(points: Vector, corners: Any) -> Any:
    return ((points >= corners[0]) & (points <= corners[1])).all(axis=1)


def _outline(view: Image, points: Vector, corners: Any) -> Vector:
    """A box turned is larger than its object turned. So the outline is the hull of the object's
    keypoints and edges, stretched until it touches the box.
    """
    edges = np.argwhere(cv2.Canny(view, 100, 200))[:, ::-1].astype(np.float32)
    own = edges[_within(edges, corners)]
    if len(own) > _PLAIN_GROUND * len(edges):  # On any other, edges may be the ground's.
        points = np.vstack([points, own])
    hull = cv2.convexHull(points)[:, 0]
    shares = (hull - hull.min(axis=0)) / np.maximum(np.ptp(hull, axis=0), 1)
    outline: Vector = (corners[0] + shares * (corners[1] - corners[0])).astype(np.float32)
    return outline


def _merged(sightings: list[Sighting]) -> list[tuple[Any, int]]:
    """Several views find one component: its box is their mean, weighted by their inliers."""
    groups: list[list[Sighting]] = []
    for sighting in sorted(sightings, key=lambda each: -each.inliers):
        group = next((g for g in groups if _is_part_of(sighting.box, g[0].box)), None)
        if group is None:
            groups.append([sighting])
        elif overlap(sighting.box, group[0].box) > 0.5:
            group.append(sighting)
    return [(_mean_box(group), sum(s.inliers for s in group)) for group in groups]


def _mean_box(sightings: list[Sighting]) -> Any:
    boxes = [each.in_perspective() for each in sightings[:_MOST_IN_PERSPECTIVE]]
    boxes += [each.box for each in sightings[_MOST_IN_PERSPECTIVE:]]
    return np.average(boxes, axis=0, weights=[each.inliers**2 for each in sightings])


def _is_part_of(a: Box, b: Box) -> bool:
    return area(shared(a, b)) > 0.6 * min(area(a), area(b))

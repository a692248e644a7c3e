"""The threshold lab's system: an object is known by its ratio, its fill and its relative size."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from sightbench_baselines.interface import Box, Example, Image, Vector
from sightbench_baselines.parameters import Count, Positive, SideOrZero, checked
from sightbench_baselines.resizing import grey, resized
from sightbench_baselines.scenes.boxes import Detection, overlap
from sightbench_baselines.scenes.regions import Region, find_regions

_WEIGHTS = np.array((5, 7))  # Of the ratio and the fill.
_SIZE_WEIGHT = 0.5
_LEAST_VARIANCES = (0.05**2, 0.02**2)  # About what turning an object changes.


class Method:
    @checked
    def __init__(
        self,
        *,
        objects: Literal["auto", "dark", "light"],
        size: SideOrZero,
        smallest: Count,
        cutoff: Positive,
    ) -> None:
        self._objects, self._size, self._smallest, self._cutoff = objects, size, smallest, cutoff

    def fit(self, examples: Sequence[Example]) -> None:
        models = [model for example in examples for model in self._models_in(example)]
        self._labels = [label for label, _ in models]
        self._models = np.array([features for _, features in models]).reshape(-1, 3)
        # The lab has one model of each object, and scales by their variance, less one outlier.
        labels = np.array(self._labels)
        means = np.array([self._models[labels == each].mean(axis=0) for each in sorted({*labels})])
        variances = [_variance_less_outlier(means[:, n]) if models else 0 for n in (0, 1)]
        self._weights = _WEIGHTS / np.maximum(variances, _LEAST_VARIANCES)

    def detect(self, image: Image) -> list[Detection]:
        regions = self._regions(image)
        named = (self._name(features) for features in _features(regions))
        return [(n[0], r.box, n[1]) for r, n in zip(regions, named, strict=True) if n]

    def classify(self, image: Image) -> tuple[str, float] | None:
        return next(map(self._name, _features(_subject(self._regions(image)))), None)

    def _models_in(self, example: Example) -> list[tuple[str, Vector]]:
        regions = self._regions(example.image)
        if not example.objects:
            # Alone in its picture, an object tells nothing of its size among others.
            alone = [np.array((r.ratio, r.fill, np.nan), np.float32) for r in _subject(regions)]
            return [(example.label, features) for features in alone if example.label]
        return [
            (each.label, features)
            for region, features in zip(regions, _features(regions), strict=True)
            for each in example.objects
            if overlap(region.box, each.box) >= 0.5
        ]

    def _name(self, features: Vector) -> tuple[str, float] | None:
        if not self._labels:
            return None
        sizes = np.nan_to_num(self._models[:, 2] / features[2], nan=1) ** 2
        distances = (self._models[:, :2] - features[:2]) ** 2 @ self._weights
        distances += _SIZE_WEIGHT * np.maximum(sizes, 1 / sizes)
        nearest = int(distances.argmin())
        if distances[nearest] > self._cutoff:
            return None
        return self._labels[nearest], float(1 - distances[nearest] / self._cutoff)

    def _regions(self, image: Image) -> list[Region]:
        small = resized(grey(image), min(self._size, max(image.shape[:2])))
        if self._objects == "light" or (self._objects == "auto" and _has_dark_ground(small)):
            small = 255 - small
        scale = max(image.shape[:2]) / max(small.shape)
        regions = find_regions(small, self._smallest)
        return [region._replace(box=_scaled(region.box, scale)) for region in regions]


def _has_dark_ground(grey: Image) -> bool:
    """Objects lie towards the middle, so the rim is mostly ground."""
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    return bool(np.median(rim) < grey[::4, ::4].mean())


def _subject(regions: list[Region]) -> list[Region]:
    """In a picture of one object: the largest region, but not a table's edge or a shadow."""
    return sorted(regions, key=lambda region: region.area / 10**region.edges)[-1:]


def _features(regions: list[Region]) -> list[Vector]:
    total = sum(region.area for region in regions)
    return [np.array((r.ratio, r.fill, r.area * len(regions) / total), np.float32) for r in regions]


def _variance_less_outlier(values: Vector) -> float:
    if len(values) > 2:
        values = np.delete(values, abs(values - values.mean()).argmax())
    return float(values.var(ddof=1)) if len(values) > 1 else 0


def _scaled(box: Box, scale: float) -> Box:
    return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale

"""Turns a method's examples into what a network takes."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from sightbench_baselines.deep.hardware import device
from sightbench_baselines.interface import Example, Image
from sightbench_baselines.resizing import stretched


def fit_within(image: Image, width: int, height: int) -> Image:
    scale = min(width / image.shape[1], height / image.shape[0])
    return stretched(image, *(max(1, round(side * scale)) for side in image.shape[1::-1]))


def as_batch(images: Iterable[Image]) -> Tensor:
    return torch.from_numpy(np.stack(list(images))).to(device())


def square_batch(examples: Sequence[Example], indices: Iterable[int], size: int) -> Tensor:
    return as_batch(stretched(examples[index].image, size, size) for index in indices)


def numbered_labels(examples: Sequence[Example]) -> tuple[list[str], Tensor]:
    """The labels in order, and each example's place among them."""
    labels, classes = np.unique([example.label for example in examples], return_inverse=True)
    return labels.tolist(), torch.from_numpy(classes).to(device())


class Steps:
    """Counts the work of a fit towards the progress on the run's page."""

    def __init__(self, examples: Sequence[Example], total: int) -> None:
        # Inside another baseline, the examples are a plain list.
        self._report = getattr(examples, "progress", lambda done, total: None)
        self._total = total
        self._done = 0
        self.add(0)

    def add(self, count: int) -> None:
        self._done += count
        self._report(min(self._done, self._total), self._total)

    def reach(self, share: float) -> None:
        self.add(round(share * self._total) - self._done)

"""Composes a detector's training scenes: new arrangements of the objects in the examples."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from sightbench_baselines.deep.small_photos import SmallPhotos
from sightbench_baselines.interface import Box, Example, Image
from sightbench_baselines.resizing import stretched

GREY = 114  # Fills the canvas where a photo does not.
STRIDE = 32  # The networks halve their input five times.
CROP_SHARE = 0.5  # Of the canvas's side, for a crop that comes without a scene to give its size.
_PASTES = 16  # Tried in each scene. One that would hide another object is left out.
_MOST_HIDDEN = 0.1
_MARGIN = 0.08  # Of its surroundings goes with a crop, so that no seam gives its box away.
_SHAPES_SAMPLED = 9


class Scene(NamedTuple):
    image: Image
    boxes: NDArray[np.float32]  # N x 4
    classes: NDArray[np.int64]


class Composer:
    def __init__(self, examples: Sequence[Example], size: int, turns: bool, seed: int) -> None:
        self._turns = turns
        self._examples = examples
        self._random = np.random.default_rng(seed)
        # For each label: the example that shows it, and where (None for the whole image).
        places: dict[str, list[tuple[int, Box | None]]] = defaultdict(list)
        self._photos: list[int] = []
        for index, example in enumerate(examples):
            if example.label is not None and not example.objects:
                places[example.label].append((index, None))
                continue
            self._photos.append(index)
            for each in example.objects:
                places[each.label].append((index, each.box))
        if not places:
            raise ValueError("The training images hold no labelled object.")
        self.labels = sorted(places)
        self._numbers = {label: number for number, label in enumerate(self.labels)}
        self._places = [places[label] for label in self.labels]
        self.width, self.height = self._canvas(size)
        self._small = SmallPhotos(examples, self.width, self.height)

    def scene(self) -> Scene:
        use_photo = self._photos and self._random.random() < 0.6
        canvas, boxes, classes = self._moved_photo() if use_photo else (self._ground(), [], [])
        for _ in range(_PASTES):
            number = int(self._random.integers(len(self.labels)))
            crop, box = self._crop(number)
            # Now and then a patch of plain ground: being pasted does not make an object.
            is_decoy = self._random.random() < 0.1
            if is_decoy:
                crop = self._ground()[: crop.shape[0], : crop.shape[1]]
            if (placed := self._paste(canvas, crop, box, boxes)) and not is_decoy:
                boxes.append(placed)
                classes.append(number)
        gain = self._random.uniform(0.75, 1.25) * self._random.uniform(0.95, 1.05, 3)
        light = np.arange(256)[:, None] * gain + self._random.uniform(-15, 15)
        lit: Any = cv2.LUT(canvas, light.clip(0, 255).astype(np.uint8)[None])
        return Scene(lit, np.array(boxes, np.float32).reshape(-1, 4), np.array(classes, np.int64))

    def _canvas(self, size: int) -> tuple[int, int]:
        """As wide for its height as the usual photo, so that little of it is padding."""
        sampled = self._photos[:: len(self._photos) // _SHAPES_SAMPLED + 1]
        shapes = [self._examples[index].image.shape for index in sampled] or [(1, 1)]
        aspect = np.median([shape[1] / shape[0] for shape in shapes])
        short = max(2, int(np.ceil(size * min(aspect, 1 / aspect) / STRIDE))) * STRIDE
        return (size, short) if aspect >= 1 else (short, size)

    def _ground(self) -> Any:
        """Smooth blotches around one colour."""
        tint, spread = self._random.uniform(0, 255, 3), self._random.uniform(0, 40)
        colour = np.full(3, GREY) if self._random.random() < 0.3 else (tint + tint[0] * 2) / 3
        cells = self._random.integers(2, 16)
        blotches = self._random.normal(colour, spread, (cells, cells, 3)).clip(0, 255)
        return cv2.resize(blotches.astype(np.uint8), (self.width, self.height))

    def _moved_photo(self) -> tuple[Any, list[Box], list[int]]:
        index = self._photos[self._random.integers(len(self._photos))]
        photo, shrunk_by = self._small[index]
        zoom, size = self._zoom(), np.array([self.width, self.height])
        shift = (size - zoom * np.array(photo.shape[1::-1])) * self._random.random(2)
        shift += size * self._random.uniform(-0.1, 0.1, 2)
        view = np.column_stack([zoom * np.eye(2), shift + (zoom - 1) / 2])
        canvas = cv2.warpAffine(photo, view, (self.width, self.height), borderValue=(GREY,) * 3)
        boxes, classes = [], []
        for each in self._examples[index].objects:
            whole = np.reshape(each.box, (2, 2)) * shrunk_by * zoom + shift
            seen = whole.clip(0, size)
            if min(seen[1] - seen[0]) >= 1 and _area(seen) > 0.3 * _area(whole):
                boxes.append(tuple(seen.ravel()))
                classes.append(self._numbers[each.label])
        return canvas, boxes, classes

    def _crop(self, number: int) -> tuple[Image, NDArray[np.float64]]:
        """One object of a class, a little larger or smaller, and its box within the crop."""
        index, box = self._places[number][self._random.integers(len(self._places[number]))]
        photo, shrunk_by = self._small[index]
        size, zoom = np.array(photo.shape[1::-1]), self._zoom()
        if box is None:
            corners = np.array([(0, 0), size], float)
            # A template does not say how large its object is in a scene.
            zoom *= CROP_SHARE * (self._random.uniform(0.25, 1.5) if self._photos else 1)
        else:
            corners = (np.reshape(box, (2, 2)) * shrunk_by).clip(0, size)
        margin = _MARGIN * (corners[1] - corners[0])
        low = (corners[0] - margin).clip(0, size - 1).astype(int)
        high = np.ceil(corners[1] + margin).clip(low + 1, size).astype(int)
        crop, size, corners = photo[low[1] : high[1], low[0] : high[0]], high - low, corners - low
        for _ in range(self._random.integers(4) if self._turns else 0):
            corners = np.column_stack([corners[:, 1], size[0] - corners[::-1, 0]])
            crop, size = np.ascontiguousarray(np.rot90(crop)), size[::-1]
        wanted = size * zoom * self._random.uniform(0.93, 1.07, 2)
        target = wanted.round().clip(2, (self.width, self.height)).astype(int)
        return stretched(crop, *target.tolist()), corners * target / size

    def _paste(self, canvas: Image, crop: Image, box: Any, boxes: Sequence[Box]) -> Box | None:
        size = np.array(crop.shape[1::-1])
        corner = self._random.integers(0, np.array([self.width, self.height]) - size + 1)
        others = np.reshape(boxes, (-1, 2, 2))
        hidden = others.clip(corner, corner + size)
        if min(box[1] - box[0]) < 1 or (_area(hidden) > _MOST_HIDDEN * _area(others)).any():
            return None
        canvas[corner[1] : corner[1] + size[1], corner[0] : corner[0] + size[0]] = crop
        return tuple((box + corner).ravel())

    def _zoom(self) -> float:
        return float(np.exp(self._random.uniform(-0.3, 0.25)))


def _area(corners: Any) -> Any:
    return np.diff(corners, axis=-2).prod(axis=(-2, -1))

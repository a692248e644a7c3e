from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import Any

import cv2
import numpy as np

from sightbench_baselines.interface import Classifier, Example, Image
from sightbench_baselines.parameters import SideOrZero, checked
from sightbench_baselines.registry import make
from sightbench_baselines.scenes.crops import Crop, Quota, label_of
from sightbench_baselines.scenes.tactode.face import Face
from sightbench_baselines.scenes.tactode.finding import find_faces
from sightbench_baselines.scenes.tactode.frame import Frame
from sightbench_baselines.scenes.tactode.layout import assemble, with_lost_tiles
from sightbench_baselines.scenes.tactode.lessons import labelled_faces, labels_of
from sightbench_baselines.scenes.tactode.teeth import TeethDetector, describe_sides, upright

_VIEWS = 48  # Of one class. Further frames of a video would add time, and little else.
_PAPERS_C, _PAPERS_VIEWS = 0.1, 300


class Method:
    @checked
    def __init__(self, *, classifier: str, crop: SideOrZero = 0, **params: object) -> None:
        """`crop` is the side of the squares that the classifier gets. `params` are for it too."""
        # The paper's SVM has many views of every class. Here, shaken copies make up the number,
        # and C rises so that each class weighs what it does there.
        self._shakes = classifier == "hog-svm"
        if self._shakes:
            params = {"c": _PAPERS_C * _PAPERS_VIEWS / _VIEWS} | params
        self._classifier: Classifier = make(classifier, **params)
        self._size = crop or (64 if self._shakes else 224)
        self._teeth: TeethDetector | None = None

    def fit(self, examples: Sequence[Example]) -> None:
        quota = Quota((label for example in examples for label in labels_of(example)), _VIEWS)
        views: dict[str, list[list[Image]]] = {label: [] for label in quota.totals}  # By tile.
        random, sides, teeth = np.random.default_rng(0), [], []
        for example in examples:
            quota.meet(labels := labels_of(example))
            if not any(map(quota.wants, labels)):
                continue
            frame, tiles = labelled_faces(example)
            for face, label in tiles:
                if not quota.wants(label):
                    continue
                quota.take(label)
                count = -(-_VIEWS // quota.totals[label]) if self._shakes else 1
                views[label].append(list(islice(self._views(frame, face, random), count)))
                if face.merit:  # Else it was guessed, and has no outline to learn teeth from.
                    sides.append(describe_sides(frame, [face])[0])
                    teeth.append(face.teeth)
        if lost := sorted(label for label in views if not views[label]):
            print(f"No tile was found of: {', '.join(lost)}.")
        if crops := [Crop(each, label) for label in views for each in self._evened(views[label])]:
            self._classifier.fit(crops)
            self._teeth = TeethDetector(np.array(sides), np.array(teeth))

    def read(self, image: Image) -> list[list[str | None]] | None:
        frame = Frame(image)
        if self._teeth is None or not (faces := find_faces(frame)):
            return None
        code = assemble(faces)
        code = with_lost_tiles(upright(code, self._teeth.teeth(frame, code.faces)))
        squares = (frame.square(face.corners, self._size) for face in code.faces)
        labels = [label_of(self._classifier.classify(square)) for square in squares]
        return [[labels[index] for index in row] for row in code.rows()]

    def _views(self, frame: Frame, face: Face, random: np.random.Generator) -> Iterator[Any]:
        """The face as it was found, and then as other photos might have found it."""
        yield frame.square(face.corners, self._size)
        while True:
            shaken = face.corners + random.normal(0, 0.018 * face.side, (4, 2))
            square = frame.square(shaken.astype(np.float32), self._size)
            across, down = random.uniform(0.1, self._size / 35, 2)
            light = 1 - 0.5 * random.random() * random.random((3, 3), np.float32)
            shaded = square * cv2.resize(light, (self._size, self._size))[..., None]
            yield cv2.GaussianBlur(shaded.astype(np.uint8), (0, 0), across, sigmaY=down)

    def _evened(self, tiles: list[list[Image]]) -> list[Image]:
        """Every tile's first view, then every tile's second, and so on."""
        views = [view for turn in zip(*tiles, strict=True) for view in turn]
        return list(islice(cycle(views), _VIEWS)) if self._shakes else views

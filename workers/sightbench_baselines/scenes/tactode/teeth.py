"""Settles which way is up. In an upright code the first column's teeth point down, and all other
teeth to the right.
"""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from sklearn.svm import LinearSVC

from sightbench_baselines.interface import Vector
from sightbench_baselines.scenes.tactode.face import Face
from sightbench_baselines.scenes.tactode.frame import Frame
from sightbench_baselines.scenes.tactode.layout import Code

_WIDTH, _HEIGHT = 32, 16  # A patch is as wide as a side, and lies half beyond it.
_HOG = cv2.HOGDescriptor((_WIDTH, _HEIGHT), (16, 16), (8, 8), (4, 4), 6)


def describe_sides(frame: Frame, faces: Sequence[Face]) -> Vector:
    """HOG by face and side."""
    squares = np.array([frame.surroundings(face.corners, _WIDTH, _HEIGHT // 2) for face in faces])
    middle = slice(_HEIGHT // 2, -_HEIGHT // 2)
    patches = [np.rot90(squares, side, (1, 2))[:, :_HEIGHT, middle] for side in range(4)]
    strip = np.stack(patches, axis=1).reshape(-1, _WIDTH)
    return np.asarray(_HOG.compute(strip, (_WIDTH, _HEIGHT))).reshape(len(faces), 4, -1)


class TeethDetector:
    """A linear SVM. It learns from outlines, and then sees teeth that an outline has lost."""

    def __init__(self, sides: Vector, teeth: Vector) -> None:
        """Both by face and side."""
        sure = (teeth == 0) | (teeth == 1)
        self._model = None
        if len(set(teeth[sure].tolist())) == 2:
            model = LinearSVC(C=0.5, random_state=0).fit(sides[sure], teeth[sure] == 1)
            self._model = model.coef_[0].astype(np.float32), float(model.intercept_[0])

    def teeth(self, frame: Frame, faces: Sequence[Face]) -> Vector:
        """By face and side, from 0 to 1."""
        outlined = np.array([face.teeth for face in faces])
        if self._model is None:
            return outlined
        weights, bias = self._model
        detected = np.clip(describe_sides(frame, faces) @ weights + bias + 0.5, 0, 1)
        # Squared, so that a tooth counts for little unless both see it.
        agreed: Vector = ((outlined + detected) / 2) ** 2
        return agreed


def upright(code: Code, teeth: Vector) -> Code:
    by_side = teeth.T.tolist()

    def rules_kept(turns: int) -> float:
        top, right, bottom, left = (by_side[(side + turns) % 4] for side in range(4))
        turned = Code([], code.places).turned(turns)
        column, xs = [row[0] for row in turned.rows()], turned.places[:, 0].tolist()
        jumps = sum(abs(xs[above] - xs[below]) > 0.6 for above, below in pairwise(column))
        in_column = sum(bottom[index] for index in column)
        stray = sum(top) + sum(left) + sum(bottom) - in_column
        # A column on its side looks like a row, so teeth below count for more. One tile alone
        # may be of either kind, and stays as it was photographed.
        sideways = 0.75 if len(teeth) > 1 else 1 + 9 * (turns == 0)
        return float(in_column + sideways * sum(right) - 2 * stray - 2 * jumps)

    return code.turned(max(range(4), key=rules_kept))

"""Pairs a scene's points with those of each stored view, by Lowe's ratio test."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from sightbench_baselines.jit import compiled
from sightbench_baselines.keypoints.descriptors import Descriptors
from sightbench_baselines.keypoints.hamming import Indices
from sightbench_baselines.keypoints.matching import exact_index

_RATIO = 0.8  # Of the distances to a point's two nearest neighbours.
_AXES = 40  # Of the views' descriptors, those along which they differ most.
_SAMPLE = 10_000
_BLOCK = 256  # Points of a scene that are compared at a time: they stay in the L1 cache.
_LONGEST = 124  # Of a descriptor before rounding, so that any squared distance fits in 16 bits.
u16 = np.uint16
Whole = NDArray[u16]  # Negative numbers wrap around, and their sums and products wrap back.
Pairs = tuple[Indices, Indices]  # Rows of a view, and of the scene.


class BitPairing:
    def __init__(self, views: Sequence[Descriptors]) -> None:
        self._indexes = [exact_index(view) for view in views]

    def __call__(self, scene: Descriptors) -> Iterator[Pairs]:
        for index in self._indexes:
            nearest, distances = index.search(scene, 2)
            matched = np.flatnonzero(distances[:, 0] < _RATIO * distances[:, 1])
            yield nearest[matched, 0], matched


class FloatPairing:
    """By short descriptors of whole numbers, of which twice as many fit in a register."""

    def __init__(self, views: Sequence[Descriptors]) -> None:
        step = -(-sum(map(len, views)) // _SAMPLE)
        sample = np.vstack([view[::step] for view in views])
        self._mean = sample.mean(axis=0)
        centred = sample - self._mean
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -_AXES:]
        self._axes = axes * (_LONGEST / max(np.linalg.norm(centred @ axes, axis=1).max(), 1e-6))
        self._views = [self._shortened(view) for view in views]

    def __call__(self, scene: Descriptors) -> Iterator[Pairs]:
        short, squares = self._shortened(scene)
        rows = np.pad(np.column_stack([short, squares]), ((0, -len(short) % _BLOCK), (0, 0)))
        blocks = rows.reshape(-1, _BLOCK, _AXES + 1).transpose(0, 2, 1).copy()
        for view in self._views:
            nearest = _clearly_nearest(*view, blocks.reshape(len(blocks), -1), _RATIO)
            matched = np.flatnonzero(nearest[: len(scene)] >= 0)
            yield nearest[matched], matched

    def _shortened(self, descriptors: Descriptors) -> tuple[Whole, Whole]:
        """And their squared lengths."""
        short = (descriptors - self._mean) @ self._axes
        short /= np.maximum(np.linalg.norm(short, axis=1, keepdims=True) / _LONGEST, 1)
        whole = np.rint(short).astype(np.int32)
        return whole.astype(u16), (whole * whole).sum(axis=1).astype(u16)


@compiled("i8[::1](u2[:, ::1], u2[::1], u2[:, ::1], f8)")
def _clearly_nearest(view: Whole, squares: Whole, blocks: Whole, ratio: float) -> Indices:
    """For each point of the blocks, the view's nearest, or -1 if another comes close."""
    found = np.empty(len(blocks) * _BLOCK, np.int64)
    kept = np.empty(4 * _BLOCK, u16)  # Products, the least two squares, and the nearest.
    for number in range(len(blocks)):
        block = blocks[number]
        for at in range(_BLOCK):
            kept[at] = kept[3 * _BLOCK + at] = 0
            kept[_BLOCK + at] = kept[2 * _BLOCK + at] = 2**16 - 1
        for row in range(len(view)):
            for axis in range(0, _AXES, 8):
                a, b, c, d = (
                    view[row, axis],
                    view[row, axis + 1],
                    view[row, axis + 2],
                    view[row, axis + 3],
                )
                e, f, g, h = (
                    view[row, axis + 4],
                    view[row, axis + 5],
                    view[row, axis + 6],
                    view[row, axis + 7],
                )
                for at in range(_BLOCK):
                    i = axis * _BLOCK + at
                    kept[at] += u16(
                        a * block[i] + b * block[i + _BLOCK] + c * block[i + 2 * _BLOCK]
                        + d * block[i + 3 * _BLOCK] + e * block[i + 4 * _BLOCK]
                        + f * block[i + 5 * _BLOCK] + g * block[i + 6 * _BLOCK]
                        + h * block[i + 7 * _BLOCK]
                    )  # fmt: skip
            own = squares[row]
            for at in range(_BLOCK):
                square = u16(own + block[_AXES * _BLOCK + at] - kept[at] - kept[at])
                least, kept[at] = kept[_BLOCK + at], 0
                kept[_BLOCK + at] = min(least, square)
                kept[2 * _BLOCK + at] = min(kept[2 * _BLOCK + at], max(least, square))
                kept[3 * _BLOCK + at] = max(kept[3 * _BLOCK + at], u16(row * (square < least)))
        for at in range(_BLOCK):
            is_clear = kept[_BLOCK + at] < ratio * ratio * kept[2 * _BLOCK + at]
            found[number * _BLOCK + at] = np.int64(kept[3 * _BLOCK + at]) if is_clear else -1
    return found

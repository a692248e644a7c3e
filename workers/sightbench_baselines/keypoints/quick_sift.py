"""SIFT that describes a point from a turned grid of samples, and not from every pixel around it.

All points then share one grid, so pooling their gradients into cells is one matrix product.
"""

from typing import Any

import cv2
import numpy as np

from sightbench_baselines.interface import Image, Vector
from sightbench_baselines.keypoints.blobs import find_blobs

_SPACING = 0.75  # Of samples, in sigmas. A cell is four samples wide.
_CELLS, _DIRECTIONS = 4, 8
_TURNS = 36
_AT_A_TIME = 64  # Points whose samples stay in the cache.


class _Grid:
    def __init__(self, side: int) -> None:
        self._side = side
        down, across = np.indices((side, side), np.float32).reshape(2, -1) - (side - 1) / 2
        self._samples = np.array([np.ones_like(down), across, down])
        # A gradient lies between four samples, so the last row and column have none.
        self.places = self._samples[1:] + 0.5
        self.inside = self.places.max(axis=0) < side / 2

    def bell(self, sigma: float) -> Any:
        return self.inside * np.exp(-(self.places**2).sum(axis=0) / (2 * sigma**2))

    def gradients(self, layer: Vector, poses: Vector) -> tuple[Any, Any]:
        """By point and sample, along the grid's two diagonals."""
        (x, y), (cos, sin) = poses.T[:2], _SPACING * poses.T[2:]
        xs, ys = np.array([(x, cos, -sin), (y, sin, cos)]).transpose(0, 2, 1) @ self._samples
        seen = cv2.remap(layer, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).ravel()
        side, slopes = self._side, np.zeros((2, len(seen)), np.float32)
        np.subtract(seen[side + 1 :], seen[: -side - 1], out=slopes[0, : -side - 1])
        np.subtract(seen[side:-1], seen[1:-side], out=slopes[1, : -side - 1])
        return slopes[0].reshape(xs.shape), slopes[1].reshape(xs.shape)


def _pooling(grid: _Grid) -> Vector:
    """Each sample's weight in each cell."""
    middles = np.arange(_CELLS) - (_CELLS - 1) / 2
    across, down = (1 - abs(grid.places[..., None] / 4 - middles)).clip(0)
    weights = (down[:, :, None] * across[:, None]).reshape(len(down), -1)
    return np.asarray(weights * grid.bell(2 * _CELLS)[:, None], np.float32)


_UNTURNED = np.array((1, 1, 1, 0), np.float32)
_NEAR, _WIDE = _Grid(13), _Grid(19)
_NEAR_WEIGHTS, _POOLING = _NEAR.bell(1.5 / _SPACING), _pooling(_WIDE)
_BEFORE, _AFTER = (np.roll(np.arange(_TURNS), shift) for shift in (1, -1))
_SMOOTHING = sum(
    weight * np.roll(np.eye(_TURNS), shift, 0) for shift, weight in enumerate((1, 4, 6, 4, 1), -2)
)


def quick_sift(grey: Image, points: int) -> tuple[Vector, Vector]:
    """The poses and descriptors of the strongest `points`, some of them in two directions.

    A pose is x and y, and an arrow in the point's direction that is as long as its sigma.
    """
    layers = list(find_blobs(grey))
    contrasts = np.concatenate([[], *(each.rows[:, 3] for each in layers)])
    is_kept = (-contrasts).argsort(kind="stable").argsort() < points
    poses = [np.empty((0, 4), np.float32)]
    descriptors = [np.empty((0, _CELLS**2 * _DIRECTIONS), np.float32)]
    for layer, zoom, rows in layers:
        kept, is_kept = rows[is_kept[: len(rows)]], is_kept[len(rows) :]
        for start in range(0, len(kept), _AT_A_TIME):
            if len(turned := _turned(layer, kept[start : start + _AT_A_TIME])):
                poses.append(turned * zoom)
                descriptors.append(_described(layer, turned))
    return np.vstack(poses), _normalised(np.vstack(descriptors))


def _turned(layer: Vector, rows: Vector) -> Vector:
    """A pose for each strong direction of each blob."""
    lengths, angles = cv2.cartToPolar(*_NEAR.gradients(layer, rows * _UNTURNED))
    bins = np.minimum((angles * (_TURNS / (2 * np.pi))).astype(np.intp), _TURNS - 1)
    bins += _TURNS * np.arange(len(rows))[:, None]
    votes: Any = np.bincount(bins.ravel(), (lengths * _NEAR_WEIGHTS).ravel(), _TURNS * len(rows))
    votes = votes.reshape(-1, _TURNS) @ _SMOOTHING
    before, after = votes[:, _BEFORE], votes[:, _AFTER]
    strong = votes >= 0.8 * votes.max(axis=1, keepdims=True)
    peaks = np.nonzero(strong & (votes > before) & (votes > after))
    before, peak, after = before[peaks], votes[peaks], after[peaks]
    turns = peaks[1] + 0.5 + (before - after) / (2 * (before + after - 2 * peak))
    turns, poses = turns * (2 * np.pi / _TURNS) + np.pi / 4, rows[peaks[0]]
    poses[:, 2], poses[:, 3] = poses[:, 2] * np.cos(turns), poses[:, 2] * np.sin(turns)
    return poses


def _described(layer: Vector, poses: Vector) -> Vector:
    """Each gradient is split into its parts along the two nearest of eight directions."""
    a, b = _WIDE.gradients(layer, poses)
    parts = np.empty((_DIRECTIONS, *a.shape), np.float32)
    for quarter in range(4):
        np.subtract(a, abs(b), out=parts[2 * quarter])
        np.minimum(a, b, out=parts[2 * quarter + 1])
        a, b = b, -a
    flat = parts.reshape(-1, len(_POOLING))
    cells = (cv2.max(flat, 0, flat) @ _POOLING).reshape(_DIRECTIONS, len(poses), -1)
    cells[1::2] *= 2**0.5
    return np.asarray(cells.transpose(1, 0, 2).reshape(len(poses), -1), np.float32)


def _normalised(descriptors: Vector) -> Vector:
    """RootSIFT: distances are then Hellinger's, in which no strong edge outweighs the rest."""
    capped = np.minimum(descriptors, 0.2 * np.linalg.norm(descriptors, axis=1, keepdims=True))
    roots: Vector = np.sqrt(capped / (capped.sum(axis=1, keepdims=True) + np.float32(1e-6)))
    return roots

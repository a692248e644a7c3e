"""SIFT's detector, which finds its finest scales in the image itself and not in a doubled copy."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np

from sightbench_baselines.interface import Image, Vector
from sightbench_baselines.jit import compiled

_LAYERS = 3  # From one scale to twice that.
_STEP = 2 ** (1 / _LAYERS)
_BLUR_OF_A_PHOTO, _FINEST = 0.5, 0.8
_FAINTEST = 0.04 * 255 / _LAYERS  # These three are OpenCV's.
_LONGEST = 10
_BORDER = 5


class Blobs(NamedTuple):
    """Those of one layer."""

    layer: Vector
    zoom: int  # The image's pixels in one of the layer's.
    rows: Vector  # x, y and sigma in the layer's pixels, and contrast.


def find_blobs(grey: Image) -> Iterator[Blobs]:
    layer: Any = _blurred(grey.astype(np.float32), _BLUR_OF_A_PHOTO, _FINEST)
    sigma, zoom, count = _FINEST, 1, 2 * _LAYERS
    while min(layer.shape) > 2 * _BORDER:
        layers = [layer]
        for number in range(count + 2):
            layers.append(
                _blurred(layers[-1], sigma * _STEP**number, sigma * _STEP ** (number + 1))
            )
        for number in range(1, count + 1):
            rows = _extremes(*layers[number - 1 : number + 3])
            rows[:, 2] = sigma * _STEP ** (number + rows[:, 2])
            yield Blobs(layers[number], zoom, rows)
        layer = layers[count][::2, ::2].copy()
        sigma, zoom, count = 2 * _FINEST, 2 * zoom, _LAYERS


def _blurred(layer: Vector, has: float, wanted: float) -> Any:
    sigma = math.sqrt(wanted**2 - has**2)
    return cv2.GaussianBlur(layer, (2 * math.ceil(3 * sigma) + 1,) * 2, sigma)


@compiled("f4[:, ::1](f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def _extremes(a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """Where `c - b` stands out, also from the differences before and after it.

    A row has x, y, how far the peak lies towards the next layer, and the contrast.
    """
    height, width = a.shape
    found, count = np.empty((height * width // 8, 4), np.float32), 0
    marks, near = np.zeros(-(-width // 8) * 8, np.uint8), np.empty((3, 3, 3), np.float32)
    eights = marks.view(np.uint64)
    for y in range(_BORDER, height - _BORDER):
        for x in range(width - 2):  # One pass over whole rows rules out nearly all.
            value = c[y, x + 1] - b[y, x + 1]
            left, right = c[y, x] - b[y, x], c[y, x + 2] - b[y, x + 2]
            up, down = c[y - 1, x + 1] - b[y - 1, x + 1], c[y + 1, x + 1] - b[y + 1, x + 1]
            finer, coarser = b[y, x + 1] - a[y, x + 1], d[y, x + 1] - c[y, x + 1]
            most = max(left, right, up, down, finer, coarser, np.float32(_FAINTEST / 2))
            least = min(left, right, up, down, finer, coarser, np.float32(-_FAINTEST / 2))
            marks[x + 1] = (value > most) | (value < least)
        for eight in range(len(eights)):
            if not eights[eight]:
                continue
            for x in range(max(8 * eight, _BORDER), min(8 * eight + 8, width - _BORDER)):
                if not marks[x]:
                    continue
                sign, most = np.sign(c[y, x] - b[y, x]), np.float32(0)
                for i in range(3):
                    for j in range(3):
                        at = y + i - 1, x + j - 1
                        near[0, i, j] = sign * (b[at] - a[at])
                        near[1, i, j] = sign * (c[at] - b[at])
                        near[2, i, j] = sign * (d[at] - c[at])
                        most = max(most, near[0, i, j], near[1, i, j], near[2, i, j])
                value = near[1, 1, 1]
                dx, dy = (near[1, 1, 2] - near[1, 1, 0]) / 2, (near[1, 2, 1] - near[1, 0, 1]) / 2
                xx = near[1, 1, 0] + near[1, 1, 2] - 2 * value
                yy = near[1, 0, 1] + near[1, 2, 1] - 2 * value
                xy = (near[1, 2, 2] - near[1, 2, 0] - near[1, 0, 2] + near[1, 0, 0]) / 4
                determinant = xx * yy - xy * xy
                if value < most or (xx + yy) ** 2 * _LONGEST >= (_LONGEST + 1) ** 2 * determinant:
                    continue
                across, along = (xy * dy - yy * dx) / determinant, (xy * dx - xx * dy) / determinant
                ds = (near[2, 1, 1] - near[0, 1, 1]) / 2
                deeper = ds / (2 * value - near[0, 1, 1] - near[2, 1, 1])
                contrast = value + (dx * across + dy * along + ds * deeper) / 2
                if (
                    contrast >= _FAINTEST
                    and max(abs(across), abs(along)) < 1
                    and count < len(found)
                ):
                    found[count, 0], found[count, 1] = x + across, y + along
                    found[count, 2], found[count, 3] = deeper, contrast
                    count += 1
    return found[:count].copy()

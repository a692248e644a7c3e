"""Hue, saturation and gradient histograms over 3 x 3 cells that overlap by half: 243 values."""

import math
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sightbench_baselines.interface import Image, Vector
from sightbench_baselines.jit import compiled
from sightbench_baselines.parameters import checked

Norm = Literal["l2", "l2-hys", "l1", "l1-sqrt"]

BINS = 9
_EPSILON = 0.01
_L2, _L2_HYS, _L1, _L1_SQRT = range(4)
f32 = np.float32
_COSINES = tuple(f32(math.cos(math.radians(40 * edge))) for edge in range(1, 5))


@compiled("void(u1[:, ::1], f4[::1], u1[::1])")
def _convert(pixels: Image, padded_greys: Vector, bins: Image) -> None:
    """One row's greys, mirrored one pixel past each end, and its joint bins of hue and saturation.

    The loop has no branch and no scatter, so it compiles to vector instructions.
    """
    row, greys, width = pixels.reshape(-1), padded_greys[1:], len(pixels)
    for x in range(width):
        r, g, b = f32(row[3 * x]), f32(row[3 * x + 1]), f32(row[3 * x + 2])
        top, bottom = max(r, g, b), min(r, g, b)
        chroma = top - bottom
        sixths = g - b if top == r else b - r + chroma * f32(2)
        sixths = sixths if top in (r, g) else r - g + chroma * f32(4)
        sixths = sixths if sixths >= 0 else sixths + chroma * f32(6)
        hue = np.int32((sixths * f32(1.5) + f32(0.01)) / max(chroma, f32(1)))
        span = max(min(top + bottom, f32(510) - top - bottom), f32(1))
        saturation = np.int32(min((chroma * f32(BINS) + f32(0.01)) / span, f32(BINS - 1)))
        bins[x] = hue * BINS + saturation
        greys[x] = f32(0.299) * r + f32(0.587) * g + f32(0.114) * b
    padded_greys[0], padded_greys[width + 1] = greys[1], greys[width - 2]


@compiled("f4[:, :, :, ::1](u1[:, :, ::1])")
def _block_histograms(image: Image) -> Vector:
    """Histograms of the 4 x 4 blocks that cells are made of, so that a pixel is counted once."""
    height, width = image.shape[0], image.shape[1]
    block_height, block_width = height // 4, width // 4
    # Only three rows are held: row y at y % 3.
    grey, colour_bins = np.empty((3, width + 2), np.float32), np.empty((3, width), np.uint8)
    colours = np.zeros((4, 4, BINS * BINS), np.int32)
    # Four copies, since neighbouring pixels often add to one bin and would wait for each other.
    gradients = np.zeros((4, 4, 4 * BINS), np.float32)
    magnitudes, slots = np.empty(width, np.float32), np.empty(width, np.uint8)
    _convert(image[0], grey[0], colour_bins[0])
    for y in range(4 * block_height):
        lower = y + 1 if y + 1 < height else y - 1
        _convert(image[lower], grey[lower % 3], colour_bins[lower % 3])
        above, below = grey[abs(y - 1) % 3, 1:], grey[lower % 3, 1:]
        left, right = grey[y % 3], grey[y % 3, 2:]
        for x in range(width):
            dx, dy = right[x] - left[x], below[x] - above[x]
            magnitude = np.sqrt(dx * dx + dy * dy)
            turns = np.int32(0)
            for cosine in _COSINES:
                turns += np.int32(dx < magnitude * cosine)
            magnitudes[x] = magnitude
            slots[x] = (turns if dy >= 0 else BINS - 1 - turns) * 4 + (x & 3)
        for column in range(4):
            start = column * block_width
            counts, sums = colours[y // block_height, column], gradients[y // block_height, column]
            bins, weights, places = colour_bins[y % 3, start:], magnitudes[start:], slots[start:]
            for x in range(block_width):
                counts[bins[x]] += 1
                sums[places[x]] += weights[x]
    blocks = np.zeros((3, 4, 4, BINS), np.float32)
    for y in range(4):
        for x in range(4):
            for pair in range(BINS * BINS):
                blocks[0, y, x, pair // BINS] += colours[y, x, pair]
                blocks[1, y, x, pair % BINS] += colours[y, x, pair]
            for slot in range(4 * BINS):
                blocks[2, y, x, slot // 4] += gradients[y, x, slot]
    return blocks


@compiled("void(f4[::1], b1)")
def _scale_to_one(cell: Vector, squared: bool) -> None:
    total = _EPSILON**2
    for k in range(BINS):
        total += cell[k] * cell[k] if squared else cell[k]
    for k in range(BINS):
        cell[k] /= math.sqrt(total) if squared else total


@compiled("f4[::1](u1[:, :, ::1], i8[::1], i8)")
def _describe(image: Image, parts: NDArray[np.int64], norm: int) -> Vector:
    blocks = _block_histograms(image)
    cells = np.empty((len(parts) * 9, BINS), np.float32)
    for index in range(len(cells)):
        part, y, x, cell = blocks[parts[index // 9]], index // 3 % 3, index % 3, cells[index]
        for k in range(BINS):
            cell[k] = part[y, x, k] + part[y, x + 1, k] + part[y + 1, x, k] + part[y + 1, x + 1, k]
        _scale_to_one(cell, norm <= _L2_HYS)
        if norm == _L2_HYS:
            for k in range(BINS):
                cell[k] = min(cell[k], 0.2)
            _scale_to_one(cell, True)
        elif norm == _L1_SQRT:
            for k in range(BINS):
                cell[k] = math.sqrt(cell[k])
    return cells.reshape(-1)


class Hsg:
    @checked
    def __init__(self, *, parts: str = "hsg", norm: Norm = "l2") -> None:
        letters = parts.lower()
        if not letters or sorted(letters) != sorted(set(letters) & set("hsg")):
            raise ValueError(f"parts cannot be {parts!r}. Give any of h, s and g, each once.")
        self._parts = np.array(["hsg".index(letter) for letter in letters], np.int64)
        self._norm = get_args(Norm).index(norm)

    def __call__(self, image: Image) -> Vector:
        if min(image.shape[:2]) < 4:
            image = image.repeat(4, 0).repeat(4, 1)
        return _describe(np.ascontiguousarray(image), self._parts, self._norm)

"""Finds the tiles' faces: the flat regions that an outline encloses."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from sightbench_baselines.interface import Image
from sightbench_baselines.scenes.tactode.face import (
    FULL_MERIT,
    GOOD_MERIT,
    LEAST_MERIT,
    SMALLEST_SIDE,
    Face,
    outlined_face,
)
from sightbench_baselines.scenes.tactode.frame import Frame

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_ABOVE, _BELOW = cv2.THRESH_BINARY, cv2.THRESH_BINARY_INV
_FLAT = 0.06  # The largest gradient within a face, as a share of the photo's brightest value.
_DARK = 0.2  # On the way from the darkest thing nearby to the brightest.
_MOST_SEEDS = 400
# Where a face ends, on the way from its own brightness to its outline's. The first that gives
# a clear square is taken: glare needs an early end, and a shadow a late one.
_ENDS = (0.45, 0.25, 0.65, 0.12, 0.8)


class _Seed(NamedTuple):
    """A flat region, in pixels of the frame."""

    rim: NDArray[np.int32]  # Points on its edge.
    box: tuple[int, int, int, int]
    brightness: int


def find_faces(frame: Frame) -> list[Face]:
    level = frame.level_for(max(frame.colour.shape), 600)
    faces: list[Face] = []
    covered: Any = np.zeros_like(frame.levels[level])
    smallest, lone = math.inf, list[Face]()
    for seed in _flat_regions(frame, level):
        x, y, w, h = seed.box
        if w * h < (0.25 * smallest) ** 2 < math.inf:
            break
        if covered[(y + h // 2) >> level, (x + w // 2) >> level]:
            continue
        if not (face := _grown(frame, seed)):
            continue
        rivals = list(filter(face.is_rival_of, faces))
        if not all(map(face.beats, rivals)):
            continue
        faces = [other for other in faces if other not in rivals] + [face]
        # What lies on a tile is only its print. But a square that has no peer may be a sheet of
        # paper, with the code on it.
        if face.is_tile:
            peers = [other for other in lone if _are_alike(other.side, face.side)]
            if not peers and not _are_alike(smallest, face.side):
                lone.append(face)
                continue
            for tile in (face, *peers):
                with_outline = 1.15 * tile.corners - 0.15 * np.array(tile.middle)
                cv2.fillConvexPoly(covered, (with_outline / 2**level).astype(np.int32), 1)
            smallest, lone = min(smallest, face.side), []
    return faces if any(face.merit > GOOD_MERIT for face in faces) else []


def _are_alike(side: float, other: float) -> bool:
    return 0.6 < side / other < 1 / 0.6


def _flat_regions(frame: Frame, level: int) -> Iterator[_Seed]:
    """The paper's gradient binarisation and its contours, largest first."""
    smooth = cv2.GaussianBlur(frame.levels[level], (3, 3), 0)
    gradient = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, _CROSS)
    limit = _FLAT * int(frame.levels[-1].max())
    flat = cv2.threshold(gradient, limit, 255, _BELOW)[1]
    flat = cv2.morphologyEx(flat, cv2.MORPH_OPEN, _CROSS)
    regions: list[tuple[Sequence[int], Any]] = [
        (cv2.boundingRect(contour), contour[:, 0])
        for contour in cv2.findContours(flat, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        if len(contour) > 7 and cv2.contourArea(contour, True) < -30  # A hole's area is positive.
    ]
    regions.sort(key=lambda region: -region[0][2] * region[0][3])
    for (x, y, w, h), rim in regions[:_MOST_SEEDS]:
        if w < flat.shape[1] - 1 and h < flat.shape[0] - 1:  # Else it is the table.
            values = np.sort(smooth[rim[:, 1], rim[:, 0]])
            box = (x << level, y << level, w << level, h << level)
            yield _Seed(rim << level, box, int(values[len(values) // 2]))


def _grown(frame: Frame, seed: _Seed) -> Face | None:
    """Print cuts a flat region to pieces, so the face is flooded by brightness instead."""
    best = None
    # Most regions are most of their face, and most faces are plain to see.
    for face in chain(islice(_floods(frame, seed, 0.4), 2), _floods(frame, seed, 1.25)):
        if face and (face.beats(best) if best else face.merit > LEAST_MERIT):
            best = face
            if face.merit > FULL_MERIT:
                break
    return best


def _floods(frame: Frame, seed: _Seed, reach: float) -> Iterator[Face | None]:
    level = frame.level_for(max(seed.box[2:]), 80)
    x, y, w, h = (each >> level for each in seed.box)

    def around(share: float) -> tuple[Image, int, int]:
        margin = int(share * max(w, h)) + 4
        left, top = max(0, x - margin), max(0, y - margin)
        return frame.levels[level][top : y + h + margin, left : x + w + margin], left, top

    darkest, brightest, *_ = cv2.minMaxLoc(around(1 / 8)[0])
    dark = darkest + _DARK * (brightest - darkest)
    window, left, top = around(reach)
    rim = np.minimum((seed.rim >> level) - (left, top), np.subtract(window.shape[::-1], 1))
    start = rim[abs(window[rim[:, 1], rim[:, 0]] - np.int16(seed.brightness)).argmin()].tolist()
    origin = np.array((left + 0.5, top + 0.5), np.float32)
    for mask in _face_masks(window, max(w, h), seed.brightness, darkest, brightest):
        if face := _flooded(mask, start):
            face = replace(face, corners=(face.corners + origin) * 2**level - 0.5)
            # A thick outline is a dark, flat region too, but most of its tile is lighter.
            if seed.brightness < dark and _typical(frame, face) > dark + (dark - darkest) / 2:
                face = None
        yield face


def _typical(frame: Frame, face: Face) -> int:
    return int(np.sort(frame.surroundings(face.corners, 12, 0), axis=None)[12 * 12 // 2])


def _face_masks(
    window: Image, side: int, face: int, darkest: float, brightest: float
) -> Iterator[Any]:
    """Ways to tell a face from its outline, the likeliest first."""
    if face - darkest > _DARK * (brightest - darkest):
        # Divided by what it would be without thin dark lines, a window has no shadows.
        unlined = cv2.morphologyEx(window, cv2.MORPH_CLOSE, np.ones((side // 5 | 1,) * 2, np.uint8))
        # What is wide and darker than any shadow, such as a black tile, must stay dark.
        evenly_lit = cv2.divide(window, np.maximum(unlined, int(0.45 * face)), scale=255)
        for end in _ENDS[:2]:
            yield cv2.threshold(evenly_lit, 255 * (1 - end * (1 - darkest / face)), 1, _ABOVE)[1]
    for (outline, kind), end in product(((darkest, _ABOVE), (brightest, _BELOW)), _ENDS):
        if abs(outline - face) > 0.08 * brightest + 1:
            yield cv2.threshold(window, face + end * (outline - face), 1, kind)[1]


def _flooded(mask: Any, start: list[int]) -> Face | None:
    if not mask[start[1], start[0]]:
        return None
    area, _, _, (x, y, w, h) = cv2.floodFill(mask, None, start, 2)
    edges = (x == 0) + (y == 0) + (x + w == mask.shape[1]) + (y + h == mask.shape[0])
    if edges > 2 or min(w, h) < SMALLEST_SIDE or area < 0.25 * w * h:
        return None
    region = cv2.threshold(mask[y : y + h, x : x + w], 1, 1, _ABOVE)[1]
    contour = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=(x, y))[0]
    points = contour[0][:, 0]
    if edges:  # The window may cut a corner or a tooth, but its edge is no side of a tile.
        within = ((points > 0) & (points < np.subtract(mask.shape[::-1], 1))).all(axis=1)
        if (~within).sum() > 0.35 * min(w, h):
            return None
    return outlined_face(points.astype(np.float32), area)

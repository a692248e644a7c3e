"""Puts faces into the matrix of a code. Each is placed as its neighbour sees it, so neither
perspective nor loose joints add up along a row.
"""

from heapq import heappop, heappush
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np

from sightbench_baselines.interface import Vector
from sightbench_baselines.scenes.tactode.face import Face, guessed_face
from sightbench_baselines.scenes.tactode.frame import UNIT_SQUARE, Corners

_PITCH = 1.12  # From one tile to the next, in sides of a face: the outlines lie between.
_CENTRED = UNIT_SQUARE - 0.5
_TURNED = np.array([np.roll(_CENTRED, turns, 0).ravel() for turns in range(4)])
_FURTHEST = 2.4  # In tiles, so that one lost tile does not cut a code in two.


class Code(NamedTuple):
    faces: list[Face]  # All turned the same way.
    places: Vector  # Their middles, in tiles.

    def turned(self, turns: int) -> "Code":
        places = self.places
        for _ in range(turns % 4):
            places = places[:, ::-1] * np.array((1, -1), np.float32)
        return Code([face.turned(turns) for face in self.faces], places)

    def rows(self) -> list[list[int]]:
        xs, ys = self.places.T.tolist()
        rows: list[list[int]] = []
        for index in sorted(range(len(ys)), key=ys.__getitem__):
            if not rows or ys[index] - ys[rows[-1][-1]] > 0.5:
                rows.append([])
            rows[-1].append(index)
        return [sorted(row, key=xs.__getitem__) for row in rows]


def assemble(faces: list[Face]) -> Code:
    """The largest group of faces that fit together, turned as little as can be from the photo."""
    faces = sorted(faces, key=lambda face: -face.merit)
    offsets, shapes = _seen_from_each(np.array([face.corners for face in faces]))
    misfits = abs(shapes[:, :, None] - _TURNED).max(axis=3)
    turns, misfit = misfits.argmin(axis=2).tolist(), misfits.min(axis=2)
    steps = np.maximum(abs(offsets.real), abs(offsets.imag))
    fits = (misfit < 0.3) & (steps > 0.7) & (steps < _FURTHEST)
    costs, moves = np.where(fits, abs(offsets) + misfit, np.inf).tolist(), offsets.tolist()

    codes, left = [], set(range(len(faces)))
    while left:
        # The cheapest link comes next, from the clearest face on: its cost, face, turn and place.
        links, placed = [(0.0, min(left), 0, 0.0, 0.0)], []
        while links:
            _, index, turn, x, y = heappop(links)
            if index not in left:
                continue
            left.remove(index)
            placed.append((faces[index].turned(turn), (x, y)))
            for other in left:
                if costs[index][other] < np.inf:
                    at = complex(x, y) + moves[index][other] * (-1j) ** turn
                    link = costs[index][other], other, turn + turns[index][other]
                    heappush(links, (*link, at.real, at.imag))
        members, places = zip(*placed, strict=True)
        codes.append(Code(list(members), np.array(places, np.float32)))
    code = max(codes, key=_likeness)
    sides = code.faces[0].corners[[1, 2, 3, 0]] - code.faces[0].corners
    return code.turned(int(sides[:, 0].argmax()))


def with_lost_tiles(code: Code) -> Code:
    """An upright code has no gaps: where it seems to, a tile lies halfway between two others."""
    rows = code.rows()
    lines = [(0, row) for row in rows] + [(1, [row[0] for row in rows])]
    gaps = [
        [a, b]
        for axis, line in lines
        for a, b in pairwise(line)
        if code.places[b, axis] - code.places[a, axis] > 1.6
    ]
    lost = [guessed_face((code.faces[a].corners + code.faces[b].corners) / 2) for a, b in gaps]
    places = np.vstack([code.places, *(code.places[gap].mean(axis=0) for gap in gaps)])
    return Code(code.faces + lost, places)


def _seen_from_each(corners: Corners) -> tuple[Any, Any]:
    """At [i, j], in the plane of face i: the middle of face j as x + iy, and its corners about it.

    The views are affine: the perspective of one small face is too unsure to carry beyond it.
    """
    middles = corners.sum(axis=1) / 4
    views = np.linalg.inv(_CENTRED.T @ corners)
    offsets = (middles - middles[:, None]) @ views / _PITCH
    shapes = (corners - middles[:, None]).reshape(-1, 2) @ views
    return offsets[..., 0] + 1j * offsets[..., 1], shapes.reshape(len(corners), len(corners), 8)


def _likeness(code: Code) -> tuple[float, float]:
    tiles = sum(0.1 + face.is_tile * (0.4 + 2 * face.has_tooth) for face in code.faces)
    return round(tiles, 1), cv2.contourArea(code.faces[0].corners)

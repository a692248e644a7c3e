"""Finds the tiles of a training picture: a whole code, a photo of one tile, or a template."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sightbench_baselines.interface import Example
from sightbench_baselines.scenes.tactode.face import Face, guessed_face
from sightbench_baselines.scenes.tactode.finding import find_faces
from sightbench_baselines.scenes.tactode.frame import LONGEST_SIDE, UNIT_SQUARE, Frame
from sightbench_baselines.scenes.tactode.layout import Code, assemble, with_lost_tiles
from sightbench_baselines.scenes.tactode.teeth import upright

_BORDER = 16


def labels_of(example: Example) -> list[str]:
    if example.rows:
        return [label for row in example.rows for label in row]
    return [example.label] if example.label else []


def labelled_faces(example: Example) -> tuple[Frame, list[tuple[Face, str]]]:
    frame = Frame(example.image)
    if not example.rows:
        return frame, [(_only_tile(frame), example.label)]
    faces = find_faces(frame)
    return frame, _tiles_of_code(_by_outlines(faces), example.rows) if faces else []


def _only_tile(frame: Frame) -> Face:
    tile = _largest_tile(frame)
    if max(frame.colour.shape) < LONGEST_SIDE - 2 * _BORDER:
        # A template may be cut so close that its outline is gone, and only its print was found.
        for ink in (0, 255):
            sides = (_BORDER, _BORDER)
            framed = Frame(np.pad(frame.colour, (sides, sides, (0, 0)), constant_values=ink))
            whole = _largest_tile(framed)
            if whole and (not tile or whole.side > 1.7 * tile.side):
                tile = replace(whole, corners=whole.corners - _BORDER)
    if tile is None:
        return guessed_face(UNIT_SQUARE * np.array(frame.colour.shape[1::-1], np.float32) - 0.5)
    return _by_outlines([tile]).faces[0]


def _largest_tile(frame: Frame) -> Face | None:
    tiles = [face for face in find_faces(frame) if face.is_tile]
    return max(tiles, key=lambda face: face.side * (1 + face.has_tooth), default=None)


def _by_outlines(faces: list[Face]) -> Code:
    code = assemble(faces)
    return with_lost_tiles(upright(code, np.array([face.teeth for face in code.faces])))


def _tiles_of_code(code: Code, truth: Sequence[Sequence[str]]) -> list[tuple[Face, str]]:
    """Only rows that were found whole can be trusted to carry their labels."""
    rows = code.rows()
    if len(rows) != len(truth):
        return []
    return [
        (code.faces[index], label)
        for row, labels in zip(rows, truth, strict=True)
        if len(row) == len(labels)
        for index, label in zip(row, labels, strict=True)
    ]

"""RANSAC for a turn, a scale and a shift. A pair is a column: a pose, and then where it went."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightbench_baselines.interface import Vector
from sightbench_baselines.jit import compiled

Marks = NDArray[np.bool_]
_MOST_DRAWS, _MOST_TRIED = 3000, 300  # Most draws are ruled out by their own arrows.
_SLACK = np.float32(0.6)  # How far an arrow may end from where it should, in its own lengths.


@compiled("b1(f4, f4, f4, f4, f4, f4)")
def _turns_into(cos: float, sin: float, x: float, y: float, u: float, v: float) -> bool:
    x, y = cos * x - sin * y, sin * x + cos * y
    return bool((x - u) * (x - u) + (y - v) * (y - v) <= _SLACK * _SLACK * (x * x + y * y))


@compiled("i8(f4[:, ::1], i8, f4, f4, f4, b1[::1])")
def _mark(pairs: Vector, first: int, cos: float, sin: float, reach: float, marks: Marks) -> int:
    """Marks and counts the pairs that agree with this turn about the `first`."""
    x0, y0, u0, v0 = pairs[0, first], pairs[1, first], pairs[4, first], pairs[5, first]
    count = np.int32(0)
    for at in range(len(marks)):
        x, y = pairs[0, at] - x0, pairs[1, at] - y0
        u, v = cos * x - sin * y + u0 - pairs[4, at], sin * x + cos * y + v0 - pairs[5, at]
        agrees = _turns_into(cos, sin, pairs[2, at], pairs[3, at], pairs[6, at], pairs[7, at])
        marks[at] = agrees = agrees & (u * u + v * v <= reach * reach)
        count = np.int32(count + agrees)
    return int(count)


@compiled("i8(f4[:, ::1], b1[::1], i8)")
def _places(pairs: Vector, marks: Marks, row: int) -> int:
    """Many points may have matched one, and one may have been described twice."""
    count = 0
    for at in range(len(marks)):
        if marks[at]:
            x, y, twins = pairs[row, at], pairs[row + 1, at], 0
            for other in range(at):
                twins += marks[other] & (pairs[row, other] == x) & (pairs[row + 1, other] == y)
            count += twins == 0
    return count


@compiled("Tuple((b1[::1], i8))(f4[:, ::1], f4)")
def consensus(pairs: Vector, reach: float) -> tuple[Marks, int]:
    """The most pairs that agree, and in how many places they lie, on the side that has fewer."""
    total = pairs.shape[1]
    best, marks = np.zeros(total, np.bool_), np.zeros(total, np.bool_)
    most, tried, state = 0, 0, 1
    for draw in range(min(_MOST_DRAWS, total * total)):
        # So many draws would have hit two of any larger set that agrees.
        if tried == _MOST_TRIED or draw * most * most > 20 * total * total:
            break
        state = (state * 1664525 + 1013904223) & (2**32 - 1)
        a, b = (state & 0xFFFF) * total >> 16, (state >> 16) * total >> 16
        x, y = pairs[0, b] - pairs[0, a], pairs[1, b] - pairs[1, a]
        u, v = pairs[4, b] - pairs[4, a], pairs[5, b] - pairs[5, a]
        if x * x + y * y < 1 or u * u + v * v < 1:
            continue
        cos, sin = (u * x + v * y) / (x * x + y * y), (v * x - u * y) / (x * x + y * y)
        is_likely = _turns_into(cos, sin, pairs[2, a], pairs[3, a], pairs[6, a], pairs[7, a])
        if is_likely & _turns_into(cos, sin, pairs[2, b], pairs[3, b], pairs[6, b], pairs[7, b]):
            tried, count = tried + 1, _mark(pairs, a, cos, sin, reach, marks)
            if count > most:
                most, best, marks = count, marks, best
    return best, min(_places(pairs, best, 0), _places(pairs, best, 4))


@compiled("UniTuple(f8, 4)(f4[:, ::1], f4[:, ::1])")
def least_squares(ours: Vector, theirs: Vector) -> Any:
    """What takes the first points closest to the second: a scaled cosine and sine, and a shift."""
    count = len(ours)
    x = y = u = v = along = across = spread = 0.0
    for at in range(count):
        a, b, c, d = np.float64(ours[at, 0]), np.float64(ours[at, 1]), theirs[at, 0], theirs[at, 1]
        x, y, u, v = x + a / count, y + b / count, u + c / count, v + d / count
        along, across, spread = (
            along + a * c + b * d,
            across + a * d - b * c,
            spread + a * a + b * b,
        )
    spread -= count * (x * x + y * y)
    cos = (along - count * (x * u + y * v)) / spread
    sin = (across - count * (x * v - y * u)) / spread
    return cos, sin, u - cos * x + sin * y, v - sin * x - cos * y

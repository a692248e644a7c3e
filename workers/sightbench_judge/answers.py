"""The shape of each task's answer. Whatever a method sends is checked against these."""

import reprlib
import struct
from itertools import chain
from typing import Annotated, Any

import msgspec

from sightbench_judge.verdicts import Failure, Verdict

Label = Annotated[str, msgspec.Meta(max_length=255)]
Coordinate = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]
Box = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
Row = Annotated[list[Label | None], msgspec.Meta(max_length=200)]

_SHAPES: dict[str, tuple[Any, str]] = {
    "classify": (Label | None, "a label, a pair (label, confidence), or None"),
    "detect": (
        Annotated[list[tuple[Label, Box, float]], msgspec.Meta(max_length=1000)] | None,
        "a list of at most 1,000 (label, (x0, y0, x1, y1), confidence)",
    ),
    "read": (
        Annotated[list[Row], msgspec.Meta(max_length=200)] | None,
        "a list of at most 200 rows, each a list of at most 200 labels or None",
    ),
    "keypoints": (
        Annotated[list[tuple[Coordinate, Coordinate]], msgspec.Meta(max_length=500_000)] | None,
        "an N x 2 array of x, y, with at most 500,000 points",
    ),
}
TASKS = tuple(_SHAPES)


def checked_answer(task: str, answer: object) -> Any:
    shape, description = _SHAPES[task]
    # msgspec 0.23 crashes on a union of a bounded string and a tuple, so the choice is made here.
    if task == "classify" and isinstance(answer, list):
        shape = tuple[Label, float]
    try:
        checked = msgspec.convert(answer, shape)
    except msgspec.ValidationError as error:
        raise Failure(
            Verdict.BAD_ANSWER,
            f"{task}() answered {reprlib.repr(answer)}, but must answer {description} ({error}).",
        ) from None
    if task == "keypoints" and checked:  # As tuples, a large board's would fill the memory.
        return struct.pack(f"<{2 * len(checked)}f", *chain.from_iterable(checked))
    return checked

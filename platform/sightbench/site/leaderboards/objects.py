"""The matrix of what became of each class's objects, and the objects behind its counts."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from sightbench.core.tasks.detect.drawing import judged_box
from sightbench.core.tasks.detect.pairs import ObjectClass, pair_up
from sightbench.core.tasks.task import answered
from sightbench.site.leaderboards.analysis import Examined
from sightbench.site.leaderboards.matrix import shade
from sightbench.site.leaderboards.reviews import basis_of, review_of
from sightbench.site.leaderboards.scenes import Scene, scenes
from sightbench.site.runs.models import Run

Labels = tuple[str | None, str | None]  # True and answered. None is spurious, and then missed.
_MOST_CLASSES = 30


class Cell(NamedTuple):
    answer: str | None
    objects: int
    shade: str


class Line(NamedTuple):
    of: ObjectClass
    named: list[Cell]
    elsewhere: int  # Named as a class outside the matrix.
    missed: Cell


class Counted(NamedTuple):
    """The objects of some cells of the matrix."""

    run: Run
    cells: frozenset[Labels]
    objects: int
    places: list[int]  # Of the test images that hold them, the worst first.

    def scenes(self, places: Sequence[int]) -> list[Scene]:
        """With these objects' boxes alone, and with all of them however many."""
        examined = Examined.of(self.run)
        answers, shown = list(answered(examined.split, examined.answers)), scenes(examined, places)
        for scene, place in zip(shown, places, strict=True):
            pairs = (each for each in pair_up(*answers[place]) if each.labels in self.cells)
            scene["overlay"]["boxes"] = [judged_box(each, examined.split.unknown) for each in pairs]
        return shown


def matrix_lines(run: Run) -> list[Line]:
    def cell(of: ObjectClass, answer: str | None) -> Cell:
        count = of["missed"] if answer is None else of["named"].get(answer, 0)
        is_right = answer == (None if of["held_out"] else of["name"])
        return Cell(answer, count, shade(count / of["objects"], is_right) if count else "")

    lines, classes = [], _shown_classes(run)
    for of in classes:
        named = [cell(of, each["name"]) for each in classes]
        elsewhere = of["objects"] - of["missed"] - sum(each.objects for each in named)
        lines.append(Line(of, named, elsewhere, cell(of, None)))
    return lines


def counted(run: Run, given: Mapping[str, Any]) -> Counted:
    """By the parameters of `ChoosingObjects`."""
    columns = {None, *(each["name"] for each in _shown_classes(run))}

    def is_chosen(truth: str | None, answer: str | None) -> bool:
        return (
            truth == (None if given["spurious"] else given.get("truth", truth))
            and answer == (None if given["missed"] else given.get("answer", answer))
            and not (given["others"] and answer in columns)
        )

    by_cell = _places_by_cell(run, basis_of(run))
    cells = frozenset(labels for labels in by_cell if is_chosen(*labels))
    holding = set(places := list(chain.from_iterable(by_cell[each] for each in cells)))
    return Counted(run, cells, len(places), [p for p in review_of(run).worst_first if p in holding])


def _shown_classes(run: Run) -> list[ObjectClass]:
    classes = review_of(run).reports.get("objects", [])
    if len(classes) > _MOST_CLASSES:
        classes = sorted(classes, key=lambda each: (not each["objects"], each["hit_rate"] or 0))
    return classes[:_MOST_CLASSES]


@lru_cache(maxsize=8)
def _places_by_cell(run: Run, basis: Hashable) -> dict[Labels, list[int]]:
    """An image stands there once for each of its objects."""
    examined, found = Examined.of(run), defaultdict(list)
    for place, each in enumerate(answered(examined.split, examined.answers)):
        for pair in pair_up(*each):
            found[pair.labels].append(place)
    return dict(found)

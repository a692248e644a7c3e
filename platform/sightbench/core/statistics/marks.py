from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sightbench.core.samples import Sample
from sightbench.core.split import Drawn, Split
from sightbench.core.tasks.task import Answers, Mark, Task

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Marks:
    """A run's marks, with one entry for each test image of each fold."""

    samples: Sequence[Sample]
    fold: Counts
    tested: Counts
    wrong: Counts
    unanswered: Counts
    drawn: Drawn = None

    @cached_property
    def right(self) -> Counts:
        return self.tested - self.wrong - self.unanswered

    @cached_property
    def weights(self) -> Floats:
        """What one right answer in each image adds to the accuracy, in which folds count alike."""
        totals = np.maximum(1, np.bincount(self.fold, self.tested))
        weights: Floats = 1 / (totals[self.fold] * len(totals))
        return weights

    def are_independent(self, groups: int) -> bool:
        """Whether each of so many groups is one image that is simply right or not."""
        return groups == len(self.tested) and bool((self.tested == 1).all())

    def pooled(self, chosen: Counts) -> "Marks":
        """Some of the entries, as one fold."""
        counts = self.tested[chosen], self.wrong[chosen], self.unanswered[chosen]
        return Marks([self.samples[each] for each in chosen], np.zeros_like(chosen), *counts)


def mark_answers(task: Task, split: Split, answers: Answers) -> Marks:
    """Of a task that marks nothing, they tell only which images were answered."""
    unknown = frozenset(split.unknown)
    mark = task.mark or (lambda sample, answer, unknown: Mark(1, 0, answer is None))
    samples = split.all_tested
    pairs = zip(samples, chain.from_iterable(answers), strict=True)
    marks = chain.from_iterable(mark(sample, answer, unknown) for sample, answer in pairs)
    fold = np.repeat(np.arange(len(split.folds)), [len(fold.test) for fold in split.folds])
    tested, wrong, unanswered = np.fromiter(marks, np.int64).reshape(-1, 3).T
    return Marks(samples, fold, tested, wrong, unanswered, split.drawn)


def numbered(keys: Iterable[K]) -> tuple[list[K], Counts]:
    """The distinct keys in order of appearance, and each key's place among them."""
    places: dict[K, int] = {}
    numbers = np.fromiter((places.setdefault(key, len(places)) for key in keys), np.int64)
    return list(places), numbers

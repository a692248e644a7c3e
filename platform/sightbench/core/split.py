from functools import cached_property
from typing import Literal

import msgspec

from sightbench.core.samples import Sample, class_names

# What each fold is a random draw of: a whole episode, or the training images alone.
Drawn = Literal["episodes", "repeats"] | None


class ListedFold(msgspec.Struct):
    """A fold as its maintainer's file gives it, by the paths of its images."""

    name: str
    train: list[str] = []
    test: list[str] = []
    unlabelled: list[str] = []


class Fold(msgspec.Struct, frozen=True, omit_defaults=True):
    """Stored and hashed as JSON: a new field needs a default."""

    name: str
    train: list[int]  # Positions in the split's samples.
    test: list[int]
    unlabelled: list[int] = []  # Given to `fit` without their truth.
    classes: list[str] = []  # Where it has only some of the board's, as an episode does.


class Split(msgspec.Struct, frozen=True, dict=True):
    """A board's frozen folds, with all the samples that they use."""

    samples: list[Sample]
    folds: list[Fold]
    unknown: list[str] = []  # Classes held out of training: abstaining is right for them.
    private: list[int] = []  # Samples that count only once the board has closed.
    notes: list[str] = []  # Where the dataset could not give what the protocol asks.
    drawn: Drawn = None
    named: list[str] = []  # The classes that methods are told, where new test labels differ.

    def tested(self, fold: Fold) -> list[Sample]:
        return [self.samples[index] for index in fold.test]

    def trained(self, fold: Fold) -> list[Sample]:
        return [self.samples[index] for index in fold.train]

    def unlabelled(self, fold: Fold) -> list[Sample]:
        return [self.samples[index] for index in fold.unlabelled]

    def files(self, fold: Fold) -> list[str]:
        shown = (*fold.train, *fold.unlabelled, *fold.test)
        return list(dict.fromkeys(self.samples[index].file for index in shown))

    def classes(self, fold: Fold) -> list[str]:
        """The names that a method is told, which leave out the unknown classes."""
        return fold.classes or self.named or self._known_classes

    @property
    def all_tested(self) -> list[Sample]:
        """Fold by fold, so a sample is there as often as it is tested."""
        return [self.samples[index] for fold in self.folds for index in fold.test]

    @property
    def given(self) -> set[int]:
        """The samples that any `fit` gets, with their truth or without."""
        return {index for fold in self.folds for index in (*fold.train, *fold.unlabelled)}

    @property
    def shows_tests_in_fit(self) -> bool:
        return any(
            {each.pixels for each in self.unlabelled(fold)}.intersection(
                each.pixels for each in self.tested(fold)
            )
            for fold in self.folds
            if fold.unlabelled
        )

    @cached_property
    def _known_classes(self) -> list[str]:
        unknown = set(self.unknown)
        return [name for name in class_names(self.samples) if name not in unknown]

"""Images with their truth, in the form that a method's `fit` gets."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import overload

import numpy as np
from msgspec.structs import replace

from sightbench.core.pictures.pixels import Pixels
from sightbench.core.pictures.stored import Store, StoredPictures, batches_of_files
from sightbench.core.samples import Role, Sample, class_names
from sightbench_judge.examples import Object


class Example:
    """In the judge, a method gets only its `image`, `label`, `objects` and `rows`."""

    def __init__(self, sample: Sample, load: Callable[[], Pixels]) -> None:
        self._load = load
        self.label: str | None = sample.label
        self.objects = [Object(o.label, o.box) for o in sample.objects or () if not o.crowd]
        self.rows = None if sample.rows is None else [list(row) for row in sample.rows]
        self.path: str = sample.path
        self.role: Role | None = sample.role
        self.attributes = dict(sample.attributes)
        self.width, self.height = sample.shown_size

    def __repr__(self) -> str:
        return f"<Example {self.path!r}, label={self.label!r}>"

    @cached_property
    def image(self) -> Pixels:
        """Upright RGB, H x W x 3."""
        return self._load()


class Examples(Sequence[Example]):
    """Lazy: the first image that is read fetches its neighbours too, in one request."""

    def __init__(
        self,
        samples: Sequence[Sample],
        store: Store,
        classes: Sequence[str] | None = None,
        unlabelled: Sequence[Sample] = (),
    ) -> None:
        self._samples, self._store = samples, store
        self._classes, self._unlabelled = classes, unlabelled

    @cached_property
    def classes(self) -> list[str]:
        return class_names(self._samples) if self._classes is None else list(self._classes)

    @cached_property
    def unlabelled(self) -> "Examples":
        """Images without their truth, where the protocol gives any."""
        bare = [replace(each, label=None, objects=None, rows=None) for each in self._unlabelled]
        return Examples(bare, self._store, self.classes)

    def __repr__(self) -> str:
        return f"<{len(self):,} examples>"

    def __len__(self) -> int:
        return len(self._samples)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> list[Example]: ...
    def __getitem__(self, index: int | slice) -> Example | list[Example]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        position = range(len(self))[index]
        return Example(self._samples[position], partial(self._image, position))

    def progress(self, done: int, total: int) -> None:
        """Does nothing here. In the judge, it moves the bar on the run's page."""

    def _image(self, position: int) -> Pixels:
        if batch := self._unfetched[self._samples[position].file]:
            self._store.prefetch(batch)
            batch.clear()
        return np.require(self._pictures.load([position], 1)[0], requirements="W")

    @cached_property
    def _unfetched(self) -> dict[str, list[str]]:
        return {file: batch for batch in batches_of_files(self._samples) for file in batch}

    @cached_property
    def _pictures(self) -> StoredPictures:
        return StoredPictures(self._samples, self._store)

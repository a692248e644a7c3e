"""The moves that protocols are made of. A sample is its position in a seeded order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain
from typing import TypeVar

from xxhash import xxh3_64_intdigest

from sightbench.core import limits
from sightbench.core.errors import Refusal
from sightbench.core.natural_order import natural
from sightbench.core.protocols.settings import Settings
from sightbench.core.samples import Sample
from sightbench.core.split import ListedFold

Labels = tuple[str, ...]
K = TypeVar("K", bound=Hashable)


def grouped(indices: Iterable[int], key: Callable[[int], K]) -> dict[K, list[int]]:
    groups: defaultdict[K, list[int]] = defaultdict(list)
    for index in indices:
        groups[key(index)].append(index)
    return groups


def require_room(folds: int, images_each: int) -> None:
    if folds > limits.FOLDS:
        raise Refusal(f"That makes {folds:,} folds, and a board has at most {limits.FOLDS:,}.")
    if folds * images_each > limits.FOLD_PLACES:
        raise Refusal(
            f"{folds:,} folds from {images_each:,} images each are too many: the two numbers may "
            f"multiply to {limits.FOLD_PLACES:,}."
        )


def _classes_held(samples: Iterable[Sample]) -> list[Labels]:
    """Samples with the same classes share one tuple, which keeps a large pool in the cache."""
    shared: dict[Labels, Labels] = {}
    return [shared.setdefault(labels := tuple(sample.labels), labels) for sample in samples]


def _rarest_classes(samples_with: Mapping[Labels, int]) -> dict[Labels, str]:
    """A scene counts towards the rarest class in it."""
    counts = Counter[str]()
    for labels, count in samples_with.items():
        for label in labels:
            counts[label] += count
    return {
        labels: min(labels, key=lambda label: (counts[label], label), default="")
        for labels in samples_with
    }


class Pool:
    def __init__(
        self,
        samples: Sequence[Sample],
        settings: Settings,
        listed: Sequence[ListedFold],
        private: Set[str],
    ) -> None:
        self._seed, self.listed = settings.seed, listed
        held = _classes_held(samples)
        classes = sorted(set(chain(*set(held))), key=self._lot)[: settings.classes]
        if settings.unknown and settings.unknown >= len(classes):
            raise Refusal(f"unknown={settings.unknown} leaves none of {len(classes)} classes.")
        self.unknown = sorted(classes[: settings.unknown], key=natural)
        chosen = set(classes)
        usable = {labels: n for labels, n in Counter(held).items() if chosen.issuperset(labels)}
        # The order comes from the pictures themselves, so the order of files cannot matter.
        lots = [self._lot(sample.pixels) for sample in samples]
        order = [at for at, labels in enumerate(held) if labels in usable]
        order.sort(key=lambda at: (samples[at].path, samples[at].crop or ()))
        order.sort(key=lots.__getitem__)
        self._given, self._order = samples, order
        self.all = range(len(order))
        self.samples = [samples[at] for at in order]
        self.labels = [held[at] for at in order]
        rarest = _rarest_classes(usable)
        self.classes = list(map(rarest.__getitem__, self.labels))
        # Samples of one picture stand together, and the first of them stands for it.
        firsts: dict[int, int] = {}
        self._pictures = [firsts.setdefault(lots[at], n) for n, at in enumerate(order)]
        self.short_of: defaultdict[str, set[str]] = defaultdict(set)
        self.notes: list[str] = []
        self.copies_of_training: set[int] = set()
        self._private = private
        self._class_names = set(rarest.values())

    @cached_property
    def untrainable(self) -> set[int]:
        return {at for at, each in enumerate(self.samples) if each.pixels in self._private}

    def note(self, what: str, count: int) -> None:
        if count:
            self.notes.append(f"{what}: {count:,}.")

    def by_class(self, indices: Iterable[int]) -> dict[str, list[int]]:
        return grouped(indices, self.classes.__getitem__)

    def column(self, read: Callable[[Sample], K]) -> list[K]:
        """A value of each sample. They are read in the order that they lie in memory."""
        shared: dict[K, K] = {}
        values = [shared.setdefault(value, value) for value in map(read, self._given)]
        return [values[at] for at in self._order]

    def with_attribute(self, name: str) -> dict[int, str]:
        column = self.column(lambda sample: sample.attributes.get(name))
        values = {index: value for index, value in enumerate(column) if value is not None}
        if not values:
            known = sorted({key for sample in self.samples for key in sample.attributes})
            raise Refusal(
                f"No image has the attribute {name!r}. Name another with by=, or import it with a "
                f"pattern. The attributes here are: {', '.join(known) or 'none'}."
            )
        if left_out := len(self.samples) - len(values):
            self.notes.append(f"{left_out} images have no {name} and are left out.")
        return values

    def with_role(self, roles: str, required: bool = True) -> list[int]:
        """`roles` is one, or several with + between them."""
        column: list[str] = self.column(lambda sample: sample.role or "")
        by_role = grouped(self.all, column.__getitem__)
        for role in roles.split("+"):
            if required and role not in by_role:
                raise Refusal(
                    f"No image has the role {role!r} and a label. Import some with --role {role}."
                )
        return sorted(index for role in roles.split("+") for index in by_role[role])

    def redrawn(self, indices: list[int], draw: int) -> list[int]:
        """In another seeded order for each `draw`. That of 0 is the pool's own."""
        if not draw:
            return indices
        return sorted(indices, key=lambda index: self._lot(f"{draw} {self.samples[index].pixels}"))

    def take(self, indices: Iterable[int], most: int | None, side: str) -> list[int]:
        """The first `most` of each class. A class that has fewer is noted as short on `side`."""
        by_class = self.by_class(indices)
        if most is not None:
            for label in self._class_names:
                if len(by_class.get(label, ())) < most:
                    self.short_of[f"{most} {side}"].add(label)
        return sorted(index for members in by_class.values() for index in members[:most])

    def apart_from(self, others: Iterable[int], indices: Iterable[int]) -> list[int]:
        """Those of `indices` whose picture, or the photo that it is cut from, no other has."""
        pictures, taken = self._pictures, bytearray(len(self.all))
        for index in others:
            taken[pictures[index]] = True
        return [index for index in indices if not taken[pictures[index]]]

    def unseen(self, train: Iterable[int], test: list[int]) -> list[int]:
        """For sides that the dataset's authors chose: `test` without the copies of `train`."""
        unseen = self.apart_from(train, test)
        self.copies_of_training |= set(test).difference(unseen)
        return unseen

    def deal(self, count: int, keep_clips: bool) -> list[list[int]]:
        """Disjoint parts with even shares of each class. A picture or photo stays in one."""
        require_room(count, len(self.all))
        parts: list[list[int]] = [[] for _ in range(count)]
        held = {label: [0] * count for label in self._class_names}
        units = grouped(self.all, self.units(keep_clips).__getitem__)
        for unit in sorted(units.values(), key=len, reverse=True):
            rows = [held[self.classes[index]] for index in unit]
            alike = map(sum, zip(*rows, strict=True)) if len(rows) > 1 else rows[0]
            *_, emptiest = min(zip(alike, map(len, parts), range(count), strict=True))
            parts[emptiest] += unit
            for row in rows:
                row[emptiest] += 1
        if not all(parts):
            kind = "clips or distinct images" if keep_clips else "distinct images"
            raise Refusal(f"There are too few {kind} for {count} folds.")
        return [sorted(part) for part in parts]

    def units(self, keep_clips: bool = True) -> list[int]:
        """A number for each sample. A clip's pictures share one, as do clips with one picture."""
        leaders, in_clip = list(self._pictures), dict[str, int]()

        def leader(index: int) -> int:
            while (above := leaders[index]) != index:
                leaders[index] = index = leaders[above]
            return index

        if keep_clips:
            for index, clip in enumerate(self.column(lambda sample: sample.attributes.get("clip"))):
                if clip is not None:
                    leaders[leader(index)] = leader(in_clip.setdefault(clip, index))
        return list(map(leader, self.all))

    def _lot(self, text: str) -> int:
        return xxh3_64_intdigest(text.encode(), self._seed)

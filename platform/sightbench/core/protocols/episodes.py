from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Annotated

import msgspec

from sightbench.core.errors import Refusal
from sightbench.core.natural_order import natural
from sightbench.core.options import about
from sightbench.core.protocols.pool import Pool, require_room
from sightbench.core.protocols.settings import Count, FoldCount, Settings, per_class
from sightbench.core.split import Drawn, Fold

_TOO_SMALL = "Classes left out, since they have no two images or clips to train and test on"


class Episodes(Settings, frozen=True, kw_only=True):
    ways: Annotated[int, msgspec.Meta(ge=2), about("Classes in an episode")] = 5
    train: Annotated[int, msgspec.Meta(ge=0), about("Training images per class")] = 1
    test: Annotated[Count, about("Test images per class")] = 15
    episodes: FoldCount = 600

    @property
    def summary(self) -> str:
        return (
            f"{self.episodes:,} episodes, {self.ways}-way and {self.train}-shot, each with new "
            f"classes and tested on {per_class(self.test)}."
        )

    @property
    def drawn(self) -> Drawn:
        return "episodes"


def folds(pool: Pool, settings: Episodes) -> Iterator[Fold]:
    """An episode's classes depend on the seed and its number alone, and not on `train`."""
    units, members = pool.units(), pool.by_class(pool.all)
    known = sorted(members.keys() - {"", *pool.unknown})
    usable = [name for name in known if _can_be_split(pool, units, members[name], settings.train)]
    pool.note(_TOO_SMALL, len(known) - len(usable))
    if len(usable) < settings.ways:
        raise Refusal(
            f"ways={settings.ways} needs as many classes that have two images or clips, to train "
            f"and to test on. There are {len(usable)}."
        )
    size = min(len(pool.all), (settings.ways + settings.unknown) * (settings.train + settings.test))
    require_room(settings.episodes, size)
    for number in range(1, settings.episodes + 1):
        random = Random(f"{settings.seed} {number}")
        classes = [
            usable[at] for at in islice(_shuffled(range(len(usable)), random), settings.ways)
        ]
        train, test = _Side(units, pool.untrainable), _Side(units, set())
        # First one on each side for every class, or training could take all of a class's clips.
        for trained, tested in ((min(1, settings.train), 1), (settings.train, settings.test)):
            for name in classes:
                train.fill(name, trained, _shuffled(members[name], random), test)
                test.fill(name, tested, _shuffled(members[name], random), train)
        for name in pool.unknown:
            test.fill(name, settings.test, _shuffled(members.get(name, ()), random), train)
        train.note_shortfall(pool, settings.train, "training")
        test.note_shortfall(pool, settings.test, "test")
        held = {label for index in (*train.all, *test.all) for label in pool.labels[index]}
        named = sorted(held.union(classes).difference(pool.unknown), key=natural)
        yield Fold(f"episode {number}", train.all, test.all, classes=named)


class _Side:
    """An episode's training images, or its test images."""

    def __init__(self, units: Sequence[int], barred: set[int]) -> None:
        self._units, self._barred = units, barred
        self._by_class: dict[str, set[int]] = {}
        self.held: set[int] = set()

    @property
    def all(self) -> list[int]:
        return sorted(set().union(*self._by_class.values()))

    def fill(self, name: str, count: int, offered: Iterator[int], other: "_Side") -> None:
        taken = self._by_class.setdefault(name, set())
        while len(taken) < count and (index := next(offered, None)) is not None:
            if self._units[index] not in other.held and index not in self._barred:
                taken.add(index)
                self.held.add(self._units[index])

    def note_shortfall(self, pool: Pool, count: int, side: str) -> None:
        for name, taken in self._by_class.items():
            if len(taken) < count:
                pool.short_of[f"{count} {side}"].add(name)


def _can_be_split(pool: Pool, units: Sequence[int], members: list[int], shots: int) -> bool:
    is_varied = len({units[index] for index in members}) > 1
    return not shots or (is_varied and not pool.untrainable.issuperset(members))


def _shuffled(values: Sequence[int], random: Random) -> Iterator[int]:
    """Lazy, and from `random()` alone, which is all that Python keeps the same in each release."""
    moved: dict[int, int] = {}
    for at in range(len(values)):
        other = at + int(random.random() * (len(values) - at))
        yield values[moved.get(other, other)]
        moved[other] = moved.get(at, at)

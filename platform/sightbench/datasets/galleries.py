"""Samples with the indexes that make filtering and counting them quick."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from sightbench.errors import Refusal, look_up
from sightbench.ordering import natural
from sightbench.scoring.samples import Sample

Index = dict[str, list[Sample]]
NO_ROLE = "none"
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")


@dataclass(frozen=True)
class Filter:
    label: str = ""
    role: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    search: str = ""  # Part of the path.

    @classmethod
    def from_query(cls, query: Mapping[str, object]) -> Self:
        given = {key: str(query[key]) for key in query if query[key]}
        attributes = {
            key.removeprefix("attribute[")[:-1]: value
            for key, value in given.items()
            if key.startswith("attribute[") and key.endswith("]")
        }
        label, role, search = (given.get(key, "") for key in ("class", "role", "search"))
        return cls(label, role, attributes, search)

    @classmethod
    def from_body(cls, query: Mapping[str, str]) -> Self:
        """Strict, since a misspelt key would widen an edit to every image."""
        for key, value in query.items():
            if not cls.from_query({key: value}):
                raise Refusal(f"A filter has class, role, search or attribute[NAME], not {key!r}.")
        return cls.from_query(query)

    def __bool__(self) -> bool:
        return any((self.label, self.role, self.attributes, self.search))


class CountRow(NamedTuple):
    label: str
    counts: list[int]
    total: int


class CountTable(NamedTuple):
    """Images of each class, by the values of one attribute."""

    by: str
    values: list[str]
    rows: list[CountRow]
    totals: list[int]

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"rows": [row._asdict() for row in self.rows]}


class Gallery:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples = samples
        self._tables: dict[str, CountTable] = {}

    @cached_property
    def classes(self) -> Index:
        return _index((label, sample) for sample in self.samples for label in set(sample.labels))

    @cached_property
    def roles(self) -> Index:
        return _index((sample.role or NO_ROLE, sample) for sample in self.samples)

    @cached_property
    def attributes(self) -> dict[str, Index]:
        names = sorted({name for sample in self.samples for name in sample.attributes})
        return {
            name: _index((s.attributes[name], s) for s in self.samples if name in s.attributes)
            for name in names
        }

    @cached_property
    def by_pixels(self) -> dict[str, Sample]:
        return {sample.pixels: sample for sample in self.samples}

    @cached_property
    def by_path(self) -> dict[str, Sample]:
        return {sample.path: sample for sample in self.samples}

    @cached_property
    def box_count(self) -> int:
        return sum(len(sample.objects) for sample in self.samples if sample.objects)

    def select(self, wanted: Filter) -> Sequence[Sample]:
        lists: list[Sequence[Sample]] = [
            self.attributes.get(name, {}).get(value, [])
            for name, value in wanted.attributes.items()
        ]
        if wanted.label:
            lists.append(self.classes.get(wanted.label, []))
        if wanted.role:
            lists.append(self.roles.get(wanted.role, []))
        chosen, *others = sorted(lists, key=len) or [self.samples]
        for other in others:
            members = set(map(id, other))
            chosen = [sample for sample in chosen if id(sample) in members]
        if text := wanted.search.lower():
            chosen = [sample for sample in chosen if text in sample.path.lower()]
        return chosen

    @cached_property
    def groupings(self) -> dict[str, Index]:
        """What a count table can have as columns, the likeliest first."""
        few = {name: index for name, index in self.attributes.items() if len(index) <= 100}
        few["role"] = self.roles

        def unlikeliness(name: str) -> tuple[bool, bool, bool, str]:
            says_little = len(few[name]) < 2 or name in ("clip", "resolution")
            return name != "technician", says_little, name != "role", name

        return {name: few[name] for name in sorted(few, key=unlikeliness)}

    def count_table(self, by: str = "") -> CountTable:
        by = by or next(iter(self.groupings))
        if by not in self._tables:
            index = look_up("attribute with at most 100 values", by, self.groupings)
            columns = [
                Counter(label for sample in members for label in set(sample.labels))
                for members in index.values()
            ]
            rows = [
                CountRow(label, [column[label] for column in columns], len(members))
                for label, members in self.classes.items()
            ]
            self._tables[by] = CountTable(by, list(index), rows, list(map(len, index.values())))
        return self._tables[by]


def _index(entries: Iterable[tuple[str, Sample]]) -> Index:
    found: defaultdict[str, list[Sample]] = defaultdict(list)
    for key, sample in entries:
        found[key].append(sample)
    keys = sorted(found, key=natural)
    if all(_DECIMAL.fullmatch(key) for key in keys):  # Or 0.1 would come before 0.05.
        keys.sort(key=float)
    return {key: found[key] for key in keys}

"""What a board's folds become on another version, and whether old answers still count."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from sightbench.core.errors import Refusal
from sightbench.core.protocols import make_split
from sightbench.core.samples import Sample, class_names
from sightbench.core.split import Split
from sightbench.core.tasks import TASKS
from sightbench.site.boards.creation import LEFT_OUT, noting_unlabelled, split_for
from sightbench.site.boards.models import Edition
from sightbench.site.boards.seals import gives_itself_away, why_paused
from sightbench.site.datasets.models import Version

Key = tuple[str, str, object, int]


class Plan(NamedTuple):
    split: Split
    rescores: bool  # Every method would be shown just what it was shown before.
    reason: str


def plan_move(edition: Edition, version: Version) -> Plan:
    board, frozen = edition.board, edition.split
    task = TASKS[board.task]

    def rerun(reason: str) -> Plan:
        return Plan(split_for(board, version, frozen), False, reason)

    if gives_itself_away(edition, version):
        return rerun("Its folds give its private part away.")
    if why_paused(edition):
        return rerun("Its folds use the private part of another board.")
    if (left_out := _left_out(frozen)) and left_out != _left_out(
        split_for(board, edition.version, frozen)
    ):
        return rerun("The images that hidden boards keep for their final rankings changed.")
    if version == edition.version and edition.scorer_version == task.scorer_version:
        raise Refusal(f"{board} is already on {version}.")
    chosen = board.select(version)
    before, after = (_by_key(each.samples) for each in (board.select(edition.version), chosen))
    keys = _frozen_keys(frozen, before)
    if not after.keys() >= set(keys):
        return rerun("Images or boxes that the folds use were removed or changed.")
    kept = replace(frozen, samples=[after[key] for key in keys])
    kept = noting_unlabelled(kept, chosen.unlabelled)
    changed = {i for i, old in enumerate(frozen.samples) if _truth(old) != _truth(kept.samples[i])}
    if trained := changed.intersection(index for fold in frozen.folds for index in fold.train):
        return rerun(f"The truth of {_images(len(trained), 'training')} changed.")
    chooses_classes = frozen.unknown or board.settings["classes"]
    if chooses_classes and class_names(kept.samples) != class_names(frozen.samples):
        return rerun("The classes that the board chooses from changed.")
    told = frozen.classes(frozen.folds[0])
    if _tests_unnamed_class(kept, told):
        return rerun("A test image now has a class that methods were not told of.")
    if kept.classes(kept.folds[0]) != told:
        kept = replace(kept, named=told)  # New runs are told what the rescored ones were.
    # New labels alone would deal the folds anew. So ask what the rest of the changes would do.
    as_labelled_before = [_with_truth(new, before.get(key, new)) for key, new in after.items()]
    old = list(before.values())
    if as_labelled_before != old and _folds(edition, as_labelled_before) != _folds(edition, old):
        return rerun("Images were added or removed, or their roles or attributes move them.")
    if not changed:
        return Plan(kept, True, "No image or label that the board uses changed.")
    return Plan(kept, True, f"Only the truth of {_images(len(changed), 'test')} changed.")


def change_in_tests(before: Split, after: Split) -> dict[str, int]:
    """A picture that only has another path, label or fold counts as kept."""
    if before.folds is after.folds:  # They were kept.
        return {"kept": sum(len(fold.test) for fold in after.folds), "removed": 0, "added": 0}
    old, new = (Counter((s.pixels, s.crop) for s in split.all_tested) for split in (before, after))
    return {
        "kept": (old & new).total(),
        "removed": (old - new).total(),
        "added": (new - old).total(),
    }


def _tests_unnamed_class(split: Split, told: list[str]) -> bool:
    """Where the names are all that a method has to go by, or it is asked about no others."""
    return any(
        not {*(fold.classes or told), *split.unknown}.issuperset(class_names(split.tested(fold)))
        for fold in split.folds
        if fold.classes or not fold.train
    )


def _left_out(split: Split) -> list[str]:
    return [note for note in split.notes if note.startswith(LEFT_OUT)]


def _by_key(samples: Iterable[Sample]) -> dict[Key, Sample]:
    keyed: dict[Key, Sample] = {}
    for sample in samples:
        twin = 0  # Two boxes can give one crop.
        while (key := (sample.path, sample.pixels, sample.crop, twin)) in keyed:
            twin += 1
        keyed[key] = sample
    return keyed


def _frozen_keys(frozen: Split, before: dict[Key, Sample]) -> list[Key]:
    keys = []
    for sample in frozen.samples:
        twin = 0
        while before.get(key := (*_place(sample), twin), sample).label != sample.label:
            twin += 1
        keys.append(key)
    return keys


def _place(sample: Sample) -> tuple[str, str, object]:
    return sample.path, sample.pixels, sample.crop


def _truth(sample: Sample) -> object:
    return sample.label, sample.objects, sample.rows, sample.homography


def _with_truth(sample: Sample, source: Sample) -> Sample:
    return replace(sample, label=source.label, objects=source.objects, rows=source.rows)


def _folds(edition: Edition, samples: list[Sample]) -> object:
    board = edition.board
    split = make_split(samples, board.protocol, board.settings, board.listed_folds)
    return list(map(_place, split.samples)), split.folds


def _images(count: int, kind: str) -> str:
    return f"{count:,} {kind} image{'s' * (count != 1)}"

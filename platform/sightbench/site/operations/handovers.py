"""Gives a dataset another owner, and with it its boards and their contests.

Secrets reach one owner's datasets alone. So all that shares a secret goes together, and an
organiser gets nothing unasked, since it could keep back their pictures or probe for their secrets.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet

from sightbench.core.errors import Refusal
from sightbench.core.figures import series
from sightbench.site.accounts.models import User
from sightbench.site.accounts.roles import Viewer, is_maintainer, is_organiser
from sightbench.site.boards.models import Board
from sightbench.site.boards.withholdings import spare_pixels
from sightbench.site.contests.models import Contest
from sightbench.site.datasets import picture_sets
from sightbench.site.datasets.models import Dataset
from sightbench.site.datasets.organisers import manages, organiser_named, owns_dataset
from sightbench.site.datasets.secrecy import held_by


class Lot(NamedTuple):
    """What changes hands together."""

    datasets: list[Dataset]

    def __str__(self) -> str:
        boards = Board.objects.filter(dataset__in=self.datasets).without_variants()
        kinds: dict[str, Sequence[object]] = {
            "dataset": self.datasets,
            "board": list(boards),
            "contest": self.contests,
        }
        return "; ".join(
            f"the {kind}{'s' * (len(own) > 1)} {series([*map(str, own)])}"
            for kind, own in kinds.items()
            if own
        )

    @property
    def contests(self) -> list[Contest]:
        return list(Contest.objects.filter(stages__boards__dataset__in=self.datasets).distinct())


def lot_of(dataset: Dataset) -> Lot:
    """With those of its owner's that share a contest with it, or pictures that are kept back."""
    found, others = [dataset], set(Dataset.objects.filter(owner=dataset.owner_id)) - {dataset}
    secrets = _Secrets()
    for each in found:  # It grows meanwhile.
        beside = Dataset.objects.filter(boards__stages__contest__in=Lot([each]).contests)
        tied = others & set(beside) | {other for other in others if secrets.tie(each, other)}
        found += sorted(tied, key=str)
        others -= tied
    return Lot(found)


def offered_with(dataset: Dataset) -> Lot:
    return Lot([each for each in lot_of(dataset).datasets if each.offered_to == dataset.offered_to])


@transaction.atomic
def hand_over(dataset: Dataset, by: Viewer, username: str, confirm: bool = False) -> str:
    """A maintainer gives it at once. An owner offers it, and whoever has the offer accepts it.

    No `username` stands for the maintainers. `confirm` agrees that other datasets go along.
    """
    heir = organiser_named(username) if username else None
    _lock(dataset, heir)
    if heir == dataset.owner:
        raise Refusal(f"{dataset} belongs to {heir or 'the maintainers'} already.")
    if heir == by and dataset.offered_to == heir:
        lot = lot_of(dataset)
        if any(each.offered_to != heir for each in lot.datasets):
            raise Refusal(f"More goes with {dataset} than was offered. Ask for a new offer.")
        return _give(lot, by, heir)
    if not owns_dataset(by, dataset):
        raise PermissionDenied(f"Only its owner, or a maintainer, hands {dataset} over.")
    lot = lot_of(dataset)
    if lot.datasets[1:] and not confirm:
        raise Refusal(f"These share secrets, and go together: {lot}. Confirm that they all go.")
    if is_maintainer(by):
        return _give(lot, by, heir)
    if not heir or not manages(heir, dataset):
        raise Refusal(f"You can offer {dataset} to one of its co-organisers. Add them first.")
    _of(lot).update(offered_to=heir)
    return f"Offered to {heir}, who has yet to accept: {lot}."


@transaction.atomic
def end_offer(dataset: Dataset, by: Viewer) -> str:
    """Its owner takes it back, or whoever has it declines."""
    _lock(dataset, dataset.owner)
    if not (owns_dataset(by, dataset) or dataset.offered_to == by):
        raise PermissionDenied("Only those between whom it is made can end an offer.")
    if not (heir := dataset.offered_to):
        raise Refusal(f"{dataset} is offered to no one.")
    _of(offered_with(dataset)).update(offered_to=None)
    return f"{dataset} is no longer offered to {heir}."


class _Secrets:
    """Reads each dataset's pictures once, and only if something is kept back."""

    def __init__(self) -> None:
        self.held = cache(held_by)
        self.pictures = cache(lambda dataset: picture_sets.in_versions(dataset.versions.all()))

    def tie(self, one: Dataset, other: Dataset) -> bool:
        pairs = ((self.held(one), other), (self.held(other), one))
        return any(held and not held.isdisjoint(self.pictures(each)) for held, each in pairs)


def _give(lot: Lot, by: Viewer, heir: User | None) -> str:
    former = lot.datasets[0].owner
    _require_no_clash(lot.datasets, heir)
    for dataset in lot.datasets:
        if heir:
            dataset.co_organisers.remove(heir)
        if former and is_organiser(former):  # They know its secrets, so they must not compete.
            dataset.co_organisers.add(former)
    _of(lot).update(owner=heir, offered_to=None)
    text = f"Handed from {former or 'the maintainers'} to {heir or 'the maintainers'}: {lot}."
    for contest in lot.contests:
        contest.log(by, f"Handed the contest to {heir or 'the maintainers'}.")
    return text


def _require_no_clash(datasets: Sequence[Dataset], heir: User | None) -> None:
    """Only the heir or a maintainer gets this far, and they know those datasets."""
    secrets, is_maintainers = _Secrets(), not (heir and datasets[0].owner)
    orphans = spare_pixels(None) if is_maintainers else frozenset()
    for dataset in datasets:
        if orphans and not orphans.isdisjoint(secrets.pictures(dataset)):
            raise Refusal(f"A deleted dataset withholds images of {dataset}. Release them first.")
        for other in Dataset.objects.filter(owner=heir):
            if secrets.tie(dataset, other):
                raise Refusal(
                    f"{dataset} and {other} share images that one of them withholds. Their boards "
                    "were not made to keep each other's secrets, so they cannot have one owner."
                )


def _lock(dataset: Dataset, heir: User | None) -> None:
    """All of both owners', so that none gets a hidden board or a version meanwhile."""
    owner = dataset.owner_id
    both = Dataset.objects.filter(Q(owner=owner) | Q(owner=heir))
    list(both.order_by("pk").select_for_update().values_list("pk"))
    dataset.refresh_from_db()
    if dataset.owner_id != owner:
        raise Refusal(f"{dataset} has just been handed over, so nothing was done.")


def _of(lot: Lot) -> QuerySet[Dataset]:
    return Dataset.objects.filter(pk__in=[each.pk for each in lot.datasets])

"""What a hidden board's folds would do to other boards and datasets."""

from typing import NamedTuple

from sightbench.core.errors import Refusal
from sightbench.core.split import Split
from sightbench.site.accounts.roles import Viewer
from sightbench.site.boards.models import Board
from sightbench.site.boards.seals import editions_in_use, settled, used_openly, why_paused
from sightbench.site.boards.withholdings import pixels_to_hide
from sightbench.site.datasets import picture_sets
from sightbench.site.datasets.kinship import families_in, with_kin
from sightbench.site.datasets.models import Dataset, Version, Withholding
from sightbench.site.datasets.organisers import owns_dataset
from sightbench.site.datasets.secrecy import Cause, copies_of


class SideEffects(NamedTuple):
    datasets: list[str]  # Others that would stop showing some of their images.
    boards: list[str]  # Open ones that would stop showing their images, answers and logs.
    paused: list[str]

    @property
    def warning(self) -> str:
        """Empty if nothing else is affected."""
        effects = {
            "Datasets that would stop showing the images that it hides": self.datasets,
            "Open boards that would stop showing their images, answers and logs": self.boards,
            "Boards that would take no runs until its final ranking is out": self.paused,
        }
        return " ".join(f"{what}: {', '.join(names)}." for what, names in effects.items() if names)


def side_effects(
    board: Board, version: Version, split: Split, earlier: Split | None = None
) -> SideEffects:
    if not board.hidden:
        return SideEffects([], [], [])
    owner = board.dataset.owner_id
    lasting = Withholding.objects.filter(dataset__owner=owner).exclude(cause=Cause.UNSCREENED)
    held = picture_sets.union(lasting.values_list("pictures", flat=True))
    tested = pixels_to_hide(version, split)
    hidden = tested | copies_of(board.dataset, tested)
    sealed = _sealable(board, version, split, earlier)
    effects = SideEffects([], [], [])
    for dataset in Dataset.objects.filter(owner=owner):
        if not (shared := picture_sets.in_versions(dataset.versions.all()) & (hidden | sealed)):
            continue
        newly_hidden = (shared & hidden) - held
        if newly_hidden and dataset != board.dataset:
            effects.datasets.append(dataset.name)
        editions = editions_in_use().filter(board__dataset=dataset).exclude(board__name=board.name)
        for edition in editions.select_related("board__phase"):
            other, used = edition.board, {sample.pixels for sample in edition.split.samples}
            if not other.hidden and used & newly_hidden and used.isdisjoint(held):
                effects.boards.append(other.name)
            if sealed & used_openly(edition.folds, other.is_sealed) and not why_paused(edition):
                effects.paused.append(other.name)
    return SideEffects(*(sorted(set(names)) for names in effects))


def require_no_reach_beyond(viewer: Viewer, board: Board) -> None:
    """A co-organiser's hidden board must neither affect nor name the owner's other datasets."""
    dataset = board.dataset
    if not board.hidden or owns_dataset(viewer, dataset):
        return
    others = Version.objects.filter(dataset__owner=dataset.owner_id).exclude(
        dataset__in=Dataset.objects.managed_by(viewer)
    )
    if picture_sets.in_versions(dataset.versions.all()) & picture_sets.in_versions(others):
        raise Refusal(
            f"Images of {dataset} also stand in a dataset that you do not manage, where a hidden "
            f"board would withhold them. Ask {dataset.owner or 'a maintainer'} to do this."
        )


def _sealable(board: Board, version: Version, split: Split, earlier: Split | None) -> set[str]:
    """All that any draw could make private, so that a preview names what creating will."""
    if not board.is_sealed:
        return set()
    family = families_in(version)
    sides = settled(board, family, earlier)
    tested = {sample.pixels for sample in split.all_tested}
    return set(with_kin({pixels for pixels in tested if sides.get(pixels, True)}, family))

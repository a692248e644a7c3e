"""A board with hidden labels is a hidden board that hands out the pixels of its test images.

Its dataset keeps them back as any hidden board's does, so they show under no path, label or
attribute. These are the folds, and the neighbours, with which that would not be enough.
"""

from sightbench.core.errors import Refusal
from sightbench.core.samples import class_names
from sightbench.core.split import Split
from sightbench.site.boards.models import Board
from sightbench.site.boards.seals import editions_in_use
from sightbench.site.boards.withholdings import pixels_to_hide
from sightbench.site.datasets.kinship import families_in, with_kin
from sightbench.site.datasets.models import Version

_INSTEAD = "Use roles, or another protocol with one test set, or hide the images too."


def require_labels_stay_hidden(board: Board, version: Version, split: Split) -> None:
    """For any hidden board, since one must not hand out what another hides."""
    if board.hidden_labels and (reason := _why_folds_tell(board, version, split)):
        raise Refusal(f"These folds cannot hide their labels: {reason}. {_INSTEAD}")
    others = editions_in_use().filter(
        board__hidden=True, board__dataset__owner=board.dataset.owner_id
    )
    if not board.hidden_labels:
        others = others.filter(board__hidden_labels=True)
    for edition in others.exclude(board__name=board.name).select_related("board"):
        other, theirs = edition.board, edition.split
        kin = with_kin({each.pixels for each in split.all_tested}, families_in(version))
        if kin.isdisjoint(each.pixels for each in theirs.all_tested):
            continue
        if board.hidden_labels != other.hidden_labels:
            does = "hands them out" if other.hidden_labels else "keeps them secret"
            raise Refusal(
                f"{other} tests on some of the same images, and {does}. Both boards must hide "
                "the images, or both only the labels."
            )
        if _tells(board, split, other, theirs) or _tells(other, theirs, board, split):
            raise Refusal(
                f"{other} hands out some of the same images, with other classes or crops. "
                "The two downloads together would tell labels."
            )


def _why_folds_tell(board: Board, version: Version, split: Split) -> str | None:
    if any(fold.classes for fold in split.folds):
        return "each episode names the few classes of its test images"
    hidden = pixels_to_hide(version, split)
    trained = {split.samples[index].pixels for fold in split.folds for index in fold.train}
    if shared := len(trained & hidden):
        return (
            f"entrants get the training labels, and {shared:,} of the training images are also "
            "tested, or are frames of a clip that is"
        )
    if board.definition.has_classes and len(class_names(split.all_tested)) > 1:
        for fold in split.folds:
            if len(class_names(split.tested(fold))) == 1:
                return f"all test images of {fold.name!r} have one class"
    return None


def _tells(board: Board, split: Split, other: Board, theirs: Split) -> bool:
    """Whether knowing what `board` hands out says anything of the truth that `other` hides."""
    if _has_crops(split) != _has_crops(theirs):
        return True  # A crop is a box of its photo.
    if board.label_from == other.label_from:
        # Boards that choose alike differ only until the second has followed the first's move.
        is_alike = _choice(board) == _choice(other)
        return not is_alike and class_names(split.all_tested) != class_names(theirs.all_tested)
    return (other.label_from or "label") in (*board.where, board.settings.get("by"))


def _choice(board: Board) -> object:
    """What decides which classes it tests, on one version."""
    settings = {key: value for key, value in board.settings.items() if key != "train"}
    return board.dataset_id, board.protocol, board.where, board.listed_folds, settings


def _has_crops(split: Split) -> bool:
    return any(each.crop for each in split.all_tested)

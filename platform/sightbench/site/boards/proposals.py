"""What a new board or a move would do, for its author to see before anything is saved."""

from typing import Any, NamedTuple

from sightbench.core.errors import Refusal
from sightbench.core.samples import class_names
from sightbench.core.split import Split
from sightbench.site.boards.creation import first_split, fold_sizes, save_board
from sightbench.site.boards.leaks import find_leaks
from sightbench.site.boards.models import Board
from sightbench.site.boards.move_plans import plan_move
from sightbench.site.boards.side_effects import SideEffects, side_effects
from sightbench.site.boards.withholdings import count_once_public, pixels_to_hide
from sightbench.site.datasets.copies import stored_copies
from sightbench.site.datasets.exposure import withholdings_of
from sightbench.site.datasets.kinship import load_copies
from sightbench.site.datasets.models import Version
from sightbench.site.datasets.secrecy import copies_of, withheld_pixels


class Proposal(NamedTuple):
    board: Board
    version: Version
    split: Split
    effects: SideEffects

    def create(self) -> Board:
        return save_board(self.board, self.version, self.split)


def propose(board: Board) -> Proposal:
    """`board` is from `new_board`."""
    version = board.dataset.latest
    split = first_split(board, version)
    return Proposal(board, version, split, side_effects(board, version, split))


def warning_of_move(board: Board, version: Version) -> str:
    if not board.hidden:
        return ""
    edition = board.edition
    try:
        split = plan_move(edition, version).split
    except Refusal:  # The move will say so itself, unless it only takes up one that was stopped.
        return ""
    return side_effects(board, version, split, edition.split).warning


def require_consent(warning: str, is_given: bool, how: str) -> None:
    if warning and not is_given:
        raise Refusal(f"Nothing was changed: confirm {how}. {warning}")


def preview_board(proposal: Proposal) -> dict[str, Any]:
    board, ranking = proposal.board, proposal.board.metric.in_words
    return preview_folds(proposal) | {"summary": f"{board.protocol_summary} It ranks by {ranking}."}


def _describe_tests(kept: int, removed: int, added: int) -> str:
    if not removed and not added:
        return "The test images stay the same."
    extent = "The test set changes" if kept else "The whole test set changes"
    return (
        f"{extent}: it loses {removed:,} of its {kept + removed:,} images, and gains {added:,}. "
        "Scores before and after do not compare."
    )


def _trained(split: Split) -> set[int]:
    return {index for fold in split.folds for index in fold.train}


def preview_folds(proposal: Proposal) -> dict[str, Any]:
    board, version, split, effects = proposal
    copies, were_public = stored_copies(version), count_once_public(board, split)
    notes = list(split.notes)
    withheld = withheld_pixels(withholdings_of(board.dataset.owner_id))
    if withheld and not board.hidden and any(sample.pixels in withheld for sample in split.samples):
        notes.append("It uses hidden images, so it will show no images, answers or logs.")
    if board.hidden_labels:
        kept = withheld | copies_of(board.dataset, pixels_to_hide(version, split))
        if count := sum(split.samples[index].pixels in kept for index in _trained(split)):
            notes.append(f"Training images that are withheld, so only code gets them: {count:,}.")
    if were_public:
        notes.append(f"Test images that have been public, as its page will say: {were_public:,}.")
    return {
        "version": version.number,
        "folds": fold_sizes(split),
        "classes": len(class_names(split.samples)),
        "private": len(split.private),
        "leaks": None if copies is None else len(find_leaks(split, load_copies(copies))),
        "notes": notes,
        "were_public": were_public,
        "affects": effects._asdict(),
        "warning": effects.warning,
    }

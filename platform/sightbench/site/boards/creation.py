import secrets
from typing import Any

import msgspec
from django.db import IntegrityError, transaction
from msgspec.structs import asdict, replace

from sightbench.core.errors import Refusal
from sightbench.core.formats.fold_lists import read_folds
from sightbench.core.hashes import dataset_hash, folds_hash
from sightbench.core.methods.scorer_checks import chosen_scoring, try_scorer
from sightbench.core.names import checked_name
from sightbench.core.options.boards import BoardOptions
from sightbench.core.options.conversion import converted
from sightbench.core.protocols import make_split, parse_settings
from sightbench.core.scorings import Scoring
from sightbench.core.split import Split
from sightbench.core.tasks import TASKS
from sightbench.site.boards import splits
from sightbench.site.boards.hidden_labels import require_labels_stay_hidden
from sightbench.site.boards.keyed_hashes import key_neighbours, keyed
from sightbench.site.boards.models import Board, Edition, Phase
from sightbench.site.boards.private_part import sides_in_advance, with_private_part
from sightbench.site.boards.rules import OF_PHASE, check_closing_time
from sightbench.site.boards.seals import sealed_elsewhere, settled
from sightbench.site.boards.withholdings import count_once_public, hide
from sightbench.site.datasets.copies import start_search
from sightbench.site.datasets.kinship import families_in, with_kin
from sightbench.site.datasets.models import Dataset, Version
from sightbench_judge.limits import Limits

LEFT_OUT = "Images left out, since a hidden board keeps them for its final ranking"
_UNLABELLED = "Unlabelled images left out"


def create_board(name: str, dataset: Dataset, protocol: str, **options: Any) -> Board:
    """Create a board on the dataset's latest version. `options` are those of `BoardOptions`."""
    board, version = new_board(name, dataset, protocol, **options), dataset.latest
    return save_board(board, version, first_split(board, version))


def save_board(board: Board, version: Version, split: Split) -> Board:
    """Every route to a new board ends here: it freezes the folds and starts the leak check."""
    try:
        with transaction.atomic():
            board.phase.save()
            if board.listed_folds:
                board.folds_file = splits.store_listed(board.listed_folds)
            board.save()
            add_edition(board, version, split)
    except IntegrityError:
        raise _taken(board.name) from None
    start_search(version)
    return board


def new_board(
    name: str, dataset: Dataset, protocol: str, folds_file: bytes | None = None, **options: Any
) -> Board:
    """Checked, and not saved. `folds_file` is the content of a `listed` board's table."""
    chosen = BoardOptions(protocol=protocol, **options)
    check_closing_time(chosen.closes_at, chosen.private_share)
    if Board.objects.filter(name=checked_name("board", name)).exists():
        raise _taken(name)
    if Board.objects.filter(places__suite__name=name).exists():
        raise Refusal(f"A suite is named {name!r}, and commands take either by its name.")
    settings = dict(chosen.settings)
    limits = {key: settings.pop(key) for key in Limits.__struct_fields__ if key in settings}
    stored = {
        "settings": msgspec.to_builtins(parse_settings(protocol, settings)),
        "limit_values": msgspec.to_builtins(converted(limits, Limits, "limit", strict=False)),
    }
    scoring = chosen_scoring(Scoring(chosen.task), chosen.rank_by, chosen.scorer)
    fields = asdict(chosen) | stored | scoring.stored
    if chosen.hidden_labels:
        fields |= {"hidden": True, "id_secret": secrets.token_hex()}
    phase = Phase(**{rule: fields.pop(rule) for rule in OF_PHASE})
    board = Board(name=name, dataset=dataset, phase=phase, **fields)
    if folds_file is not None:
        if protocol != "listed":
            raise Refusal(f"Only the protocol listed takes a file of folds, and not {protocol}.")
        paths = {sample.path for sample in dataset.latest.samples}
        board.listed_folds = read_folds(board.settings["file"], folds_file, paths)
    return board


def first_split(board: Board, version: Version) -> Split:
    split = split_for(board, version)
    try_scorer(board.scoring, split)
    return split


def split_for(board: Board, version: Version, earlier: Split | None = None) -> Split:
    if board.protocol == "listed" and not board.listed_folds:
        raise Refusal("The protocol listed needs a file, with the columns file, fold and role.")
    samples, unlabelled = board.select(version)
    if not samples:
        part = "this part of " * bool(board.where or board.label_from)
        needs = TASKS[board.task].needs
        raise Refusal(f"The task {board.task} needs {needs}, and {part}{version} has none.")
    family = families_in(version)
    barred = frozenset() if board.is_sealed else with_kin(sealed_elsewhere(board), family)
    free = [sample for sample in samples if sample.pixels not in barred]
    if not free:
        raise Refusal(f"Every image of {version} is in the private part of a hidden board.")
    sides = settled(board, family, earlier) if board.private_share else {}
    if board.private_share and board.protocol == "episodes":
        sides = sides_in_advance(free, board.private_share, sides, family)
    private = with_kin({pixels for pixels, is_private in sides.items() if is_private}, family)
    split = make_split(free, board.protocol, board.settings, board.listed_folds, private)
    split = noting_unlabelled(split, unlabelled)
    if left_out := len(samples) - len(free):
        split = replace(split, notes=[*split.notes, f"{LEFT_OUT}: {left_out:,}."])
    if board.hidden:
        require_labels_stay_hidden(board, version, split)
    if not board.private_share:
        return split
    return with_private_part(split, board.private_share, sides, family)


def noting_unlabelled(split: Split, count: int) -> Split:
    notes = [note for note in split.notes if not note.startswith(_UNLABELLED)]
    if count:
        notes.append(f"{_UNLABELLED}: {count:,}.")
    return replace(split, notes=notes)


@transaction.atomic
def add_edition(
    board: Board, version: Version, split: Split, scoring: Scoring | None = None
) -> Edition:
    were_public = count_once_public(board, split)
    if board.hidden:
        hide(board, version, split)
        require_labels_stay_hidden(board, version, split)  # Again, now that the dataset is locked.
    edition = board.editions.create(
        number=board.editions.count() + 1,
        version=version,
        scorer_version=TASKS[board.task].scorer_version,
        were_public=were_public,
        dataset_hash=keyed(board, dataset_hash(version.samples)),
        **(scoring or board.scoring).stored,
        **frozen_fields(board, split),
    )
    key_neighbours(edition)
    return edition


def frozen_fields(board: Board, split: Split) -> dict[str, Any]:
    return {
        "folds": splits.store(split),
        "fold_sizes": fold_sizes(split),
        "notes": split.notes,
        "ranks_times": not split.shows_tests_in_fit,
        "folds_hash": keyed(board, folds_hash(split)),
    }


def fold_sizes(split: Split) -> list[dict[str, Any]]:
    return [
        {"name": fold.name, "train": len(fold.train), "test": len(fold.test)}
        | ({"unlabelled": len(fold.unlabelled)} if fold.unlabelled else {})
        for fold in split.folds
    ]


def _taken(name: str) -> Refusal:
    return Refusal(f"There is already a board named {name!r}.")

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec
from django.db import IntegrityError, transaction
from msgspec.structs import replace

from sightbench.boards import splits
from sightbench.boards.models import Board, Edition
from sightbench.boards.private_part import draw_private
from sightbench.datasets.models import Dataset, Version
from sightbench.datasets.secrecy import guard_roles, withhold
from sightbench.errors import Refusal, look_up
from sightbench.fields import checked_name
from sightbench.scoring.protocols import make_split, parse_settings
from sightbench.scoring.samples import ROLES
from sightbench.scoring.split import Split
from sightbench.scoring.tasks import TASKS
from sightbench_judge.limits import Limits


def create_board(name: str, dataset: Dataset, protocol: str, **options: Any) -> Board:
    """Create a board on the dataset's latest version. `options` are those of `new_board`."""
    board, version = new_board(name, dataset, protocol, **options), dataset.latest
    split = split_for(board, version)
    try:
        with transaction.atomic():
            board.save()
            add_edition(board, version, split)
    except IntegrityError:
        raise _taken(name) from None
    return board


def new_board(
    name: str,
    dataset: Dataset,
    protocol: str,
    *,
    task: str = "classify",
    settings: Mapping[str, object] | None = None,
    hidden: bool = False,
    private_share: float = 0,
    closes_at: datetime | None = None,
    daily_quota: int | None = None,
    total_quota: int | None = None,
    listed: bool = True,
    description: str = "",
) -> Board:
    """Checked, and not saved. `settings` holds the protocol's and the limits, side by side."""
    given = dict(settings or {})
    limits = {key: given.pop(key) for key in Limits.__struct_fields__ if key in given}
    if not 0 <= private_share < 1:
        raise Refusal("The private share is a fraction, at least 0 and below 1.")
    if private_share and not hidden:
        raise Refusal("Only a hidden board can keep a share of its test images private.")
    if Board.objects.filter(name=checked_name("board", name)).exists():
        raise _taken(name)
    return Board(
        name=name,
        description=description,
        dataset=dataset,
        task=task,
        protocol=protocol,
        settings=msgspec.to_builtins(parse_settings(protocol, given)),
        limit_values=msgspec.to_builtins(_parse_limits(limits)),
        hidden=hidden,
        private_share=private_share,
        closes_at=closes_at,
        daily_quota=daily_quota,
        total_quota=total_quota,
        listed=listed,
    )


def split_for(board: Board, version: Version, earlier: Split | None = None) -> Split:
    task = look_up("task", board.task, TASKS)
    samples = task.samples(version.samples)
    if not samples:
        raise Refusal(f"The task {board.task} needs {task.needs}, and {version} has none.")
    split = make_split(samples, board.protocol, board.settings)
    if board.private_share:
        return replace(split, private=draw_private(split, board.private_share, earlier))
    return split


@transaction.atomic
def add_edition(board: Board, version: Version, split: Split) -> Edition:
    if board.hidden:
        tested = [sample for fold in split.folds for sample in split.tested(fold)]
        # The next frame of a clip gives a test image away as well as a copy would.
        clips = {sample.attributes.get("clip") for sample in tested} - {None}
        withhold([*tested, *(s for s in version.samples if s.attributes.get("clip") in clips)])
        test_role = board.settings.get("test_role")
        guard_roles(board.dataset, [test_role] if test_role else [*ROLES, None])
    return board.editions.create(
        number=board.editions.count() + 1,
        version=version,
        scorer_version=TASKS[board.task].scorer_version,
        folds=splits.store(split),
        fold_sizes=fold_sizes(split),
        notes=split.notes,
    )


def fold_sizes(split: Split) -> list[dict[str, Any]]:
    return [
        {"name": fold.name, "train": len(fold.train), "test": len(fold.test)}
        for fold in split.folds
    ]


def _taken(name: str) -> Refusal:
    return Refusal(f"There is already a board named {name!r}.")


def _parse_limits(given: Mapping[str, object]) -> Limits:
    try:
        return msgspec.convert(given, Limits, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(f"Bad limit: {error}.".replace("`$.", "`")) from None

"""The unlisted boards on which a sweep tries other protocol settings."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from django.db import transaction
from django.utils import timezone

from sightbench.core.errors import Refusal
from sightbench.core.names import NAME_LENGTH
from sightbench.core.protocols import parse_settings
from sightbench.site.boards.creation import new_board, save_board, split_for
from sightbench.site.boards.models import Board, Edition
from sightbench.site.boards.seals import sealed_elsewhere
from sightbench.site.sweeps.models import Variant

_HASH_LENGTH = 10


def variant_of(edition: Edition, changes: Mapping[str, object]) -> Edition:
    """`edition`, split anew from the same dataset version. Sweeps share their variants."""
    base = edition.board
    if "file" in changes:
        raise Refusal("A sweep cannot change the file of folds. Make a board for each file.")
    settings = msgspec.to_builtins(parse_settings(base.protocol, {**base.settings, **changes}))
    if settings == msgspec.to_builtins(parse_settings(base.protocol, base.settings)):
        return edition
    identity = msgspec.json.encode([edition.pk, settings, base.limit_values], order="sorted")
    # A variant leaves sealed pictures out, so other seals call for another variant.
    sealed = sealed_elsewhere(Board(dataset=base.dataset))
    identity += "".join(s.pixels for s in edition.version.samples if s.pixels in sealed).encode()
    digest = hashlib.sha256(identity).hexdigest()[:_HASH_LENGTH]
    name = f"{base.name[: NAME_LENGTH - _HASH_LENGTH - 1]}-{digest}"
    made = Edition.objects.filter(board__name=name, board__dataset=base.dataset, number=1)
    if not made.exists():
        board = new_board(
            name,
            base.dataset,
            base.protocol,
            task=base.task,
            where=base.where,
            label_from=base.label_from,
            settings=settings | base.limit_values,
            listed=False,
            # Closed, or a submission here could train on what a hidden base board tests.
            closes_at=timezone.now(),
            description=f"A variant of {base}, made by a sweep.",
        )
        board.listed_folds = base.listed_folds
        board.rank_by, board.scorer = edition.rank_by, edition.scorer
        split = split_for(board, edition.version)
        first = Board.objects.filter(variants__board=base).first() or base
        with suppress(Refusal), transaction.atomic():  # Another sweep was first.
            Variant.objects.create(board=save_board(board, edition.version, split), base=first)
    return made.select_related("board__phase").get()

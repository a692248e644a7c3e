"""Exports are kept under a name that changes with their rows, so none needs to be thrown out."""

import hashlib
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import BinaryIO

from django.db.models import Count, Max, Sum

from sightbench.core.limits import TABLE_ROWS
from sightbench.core.tables import Format
from sightbench.site.accounts.models import Team
from sightbench.site.accounts.rate_limits import limit_client
from sightbench.site.boards.models import Edition
from sightbench.site.boards.secrecy import has_secrets
from sightbench.site.leaderboards.exports import exported
from sightbench.site.leaderboards.ranking import Ranking, Selection
from sightbench.site.storage.file_cache import FileCache
from sightbench.site.turns import Lane

COSTLY_ROWS = 1_000
COSTLY_RATE, LONG_RATE = "120/h", "20/h"
_KEPT_S = 600
_MOST_BYTES = 2**30
_costly = Lane("exports", at_a_time=1, waiting=32)


def open_export(edition: Edition, selection: Selection, format_: Format, client: str) -> BinaryIO:
    """Only an export that has to be written counts against `client`'s hourly rates."""

    def write() -> Iterator[bytes]:
        rows = Ranking(edition, selection).count()
        if rows > COSTLY_ROWS:
            scope, rate = ("long", LONG_RATE) if rows > TABLE_ROWS else ("costly", COSTLY_RATE)
            limit_client(client, f"{scope}-exports", rate)
        with _costly.entered() if rows > COSTLY_ROWS else nullcontext():
            yield from map(str.encode, exported(edition, selection, format_))

    return open_stored(lambda: state_of(edition, selection), (selection, format_.suffix), write)


def open_stored(
    state: Callable[[], object], kind: object, write: Callable[[], Iterator[bytes]]
) -> BinaryIO:
    """It is written again when `state` changes, and after ten minutes."""
    before = state()
    key = (before, kind, time.time() // _KEPT_S)
    file = _stored().open(key, write)
    if state() != before:  # It may hold a row that is about to go again.
        _stored().forget(key)
    return file


def state_of(edition: Edition, selection: Selection) -> tuple[object, ...]:
    """An entry is never changed, only replaced by one with a new number."""
    ranking = Ranking(edition, selection)
    entries = ranking.listed.aggregate(Count("pk"), Sum("pk"), Max("pk"))
    teams = repr(list(Team.objects.order_by("pk").values_list("name", flat=True)))
    return (
        *(edition.pk, edition.created_at, edition.board.name, ranking.part, entries),
        *(has_secrets(edition), edition.board.dataset.synthetic, edition.dataset_hash),
        hashlib.sha256(teams.encode()).digest(),
    )


@cache
def _stored() -> FileCache:
    return FileCache(Path(_folder().name), _MOST_BYTES)


@cache
def _folder() -> "tempfile.TemporaryDirectory[str]":
    """It ends with the process, so no export outlives an upgrade or a restore."""
    return tempfile.TemporaryDirectory(prefix="sightbench-exports-")

"""Deletes the files that no record refers to, safely while the site runs.

A file may be stored, or found to be there already, just before its record is committed. So it is
first moved to the trash, where it can still be read, and is deleted only if nothing refers to it a
whole grace period later.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from sightbench import blobs
from sightbench.blobs.folder import Entry, Folder
from sightbench.errors import Refusal
from sightbench.operations.references import referenced_blobs
from sightbench.progress import Progress, silent

if TYPE_CHECKING:
    from sightbench.blobs.bucket import Bucket


@dataclass
class Collected:
    trashed: int = 0
    taken_back: int = 0
    deleted: int = 0
    freed_bytes: int = 0


def collect(grace: timedelta, dry_run: bool = False, progress: Progress = silent) -> Collected:
    store, collected = blobs.store(), Collected()
    before = time.time() - grace.total_seconds()
    referenced = referenced_blobs()
    if not referenced and any(store.entries()):
        raise Refusal(
            f"No record refers to any of the files in {store}, so this may be the wrong database. "
            "Check DATABASE_URL. Nothing was collected."
        )

    def unwanted(where: "Folder | Bucket", trashed: bool = False) -> list[Entry]:
        found = []
        for seen, entry in enumerate(where.entries(trashed)):
            progress("looking through files", seen, 0)
            if entry.name not in referenced and (not grace or entry.modified < before):
                found.append(entry)
        return found

    def move(entry: Entry, to_trash: bool) -> None:
        if not dry_run:
            with suppress(FileNotFoundError):  # Another collection was first.
                store.move(entry.name, to_trash)

    def delete(where: "Folder | Bucket", entry: Entry, trashed: bool = False) -> None:
        if not dry_run:
            where.delete(entry.name, trashed)
        collected.deleted += 1
        collected.freed_bytes += entry.size

    for entry in list(store.entries(trashed=True)):
        if entry.name in referenced:
            move(entry, to_trash=False)
            collected.taken_back += 1
    for entry in unwanted(store, trashed=True):
        delete(store, entry, trashed=True)
    for entry in unwanted(store):
        if grace:
            move(entry, to_trash=True)
            collected.trashed += 1
        else:
            delete(store, entry)
    if not isinstance(store, Folder):
        for entry in unwanted(store.outbox):  # Left by imports that never ended.
            delete(store.outbox, entry)
    return collected

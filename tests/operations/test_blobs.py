import hashlib
import os
import shutil
from datetime import timedelta

import pytest

from sightbench.core import blob_folder
from sightbench.core.errors import Refusal
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.datasets.models import Withholding
from sightbench.site.operations import collector as collecting
from sightbench.site.operations.collector import Collected, collect
from sightbench.site.operations.references import referenced_blobs
from sightbench.site.outages import explain
from sightbench.site.storage import blobs
from tests.support.tiny import write_pictures

DAY = timedelta(days=1)


def names(store, trashed=False):
    return {entry.name for entry in store.entries(trashed)}


@pytest.fixture
def a_day_later(monkeypatch):
    """Collections see every file as older than their grace period."""
    later = collecting.time.time() + 2 * DAY.total_seconds()
    monkeypatch.setattr(collecting, "time", type("Clock", (), {"time": lambda: later}))


def test_a_blob_is_stored_once_under_its_hash(store, tmp_path):
    (tmp_path / "file").write_bytes(b"content")
    digest = hashlib.sha256(b"content").hexdigest()
    assert blobs.put(b"content") == blobs.put_file(tmp_path / "file") == digest
    store.forget(digest)
    assert blobs.read(digest) == blobs.local_path(digest).read_bytes() == b"content"
    assert names(store) == {digest}
    with pytest.raises(FileNotFoundError):
        blobs.read("0" * 64)


def test_a_large_file_is_streamed_and_checked(store, tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(65 * 2**20)
    digest = blobs.put_file(tmp_path / "large")
    store.move(digest, to_trash=True)  # In S3, that is a copy in several parts.
    store.forget(digest)
    assert store.checked(digest).stat().st_size == 65 * 2**20
    assert blobs.digest_of(blobs.local_path(digest)) == digest


def test_staged_blobs_can_be_read_at_once_and_are_stored_when_settled(store):
    digests = [blobs.stage(b"%d" % number) for number in range(40)]
    assert blobs.read(digests[7]) == b"7"
    blobs.settle(digests)
    assert names(store) == set(digests)


def test_a_file_that_a_crash_cut_short_is_written_again(store):
    blobs.local_path(blobs.stage(b"content")).write_bytes(b"")
    digest = blobs.put(b"content")
    store.forget(digest)
    assert blobs.read(digest) == b"content"


def test_put_syncs_the_file_and_its_folders_and_stage_does_not(folder_store, monkeypatch):
    synced = set()
    monkeypatch.setattr(blob_folder.os, "fsync", lambda file: synced.add(os.fstat(file).st_ino))
    file = blobs.local_path(blobs.stage(b"content"))
    assert not synced
    blobs.put(b"content")
    assert synced == {path.stat().st_ino for path in (file, file.parent, folder_store.root)}


def test_collection_keeps_what_records_use_and_deletes_in_two_steps(
    db, store, tmp_path, a_day_later
):
    version = import_dataset(write_pictures(tmp_path / "tiny"), "tiny")
    used = {version.manifest, *(sample.file for sample in version.samples)}
    assert used <= referenced_blobs()
    orphan = blobs.put(b"orphan")
    assert collect(DAY, dry_run=True) == collect(DAY) == Collected(trashed=1)
    assert names(store, trashed=True) == {orphan}
    assert collect(DAY) == Collected(deleted=1, freed_bytes=6)
    assert (names(store), names(store, trashed=True)) == (referenced_blobs(), set())


@pytest.fixture
def in_use(db, store):
    return Withholding.objects.create(pictures=blobs.put(b"in use")).pictures


def test_nothing_is_collected_by_an_empty_database(db, store):
    digest = blobs.put(b"another database's")
    with pytest.raises(Refusal, match="wrong database"):
        collect(timedelta(0))
    assert names(store) == {digest}


def test_a_blob_that_vanished_before_it_was_settled_is_an_error(store):
    blobs.local_path(digest := blobs.stage(b"content")).unlink()
    with pytest.raises(FileNotFoundError):
        blobs.settle([digest])


def test_new_files_are_not_collected(in_use):
    blobs.put(b"its record is not committed yet")
    assert collect(DAY) == Collected()
    assert collect(timedelta(0)).deleted == 1


def test_a_file_collected_just_before_its_record_is_committed_is_not_lost(
    in_use, store, a_day_later
):
    digest = blobs.put(b"late")
    assert collect(DAY).trashed == 1
    Withholding.objects.create(pictures=digest)
    store.forget(digest)
    assert blobs.read(digest) == b"late"
    assert collect(DAY) == Collected(taken_back=1)
    assert names(store) == {digest, in_use}


def test_nothing_is_collected_while_a_manifest_is_unreadable(db, folder_store, tmp_path):
    version = import_dataset(write_pictures(tmp_path / "tiny"), "tiny")
    files = [sample.file for sample in version.samples]
    folder_store.path(version.manifest).write_text("[]")
    with pytest.raises(OSError, match="missing or damaged"):
        collect(timedelta(0))
    assert all(map(folder_store.checked, files))


@pytest.mark.slow
def test_the_cache_stays_within_its_limit_and_keeps_what_is_used(bucket_store):
    cache = bucket_store.cache
    digests = [blobs.put(bytes([number]) * 1000) for number in range(30)]
    shutil.rmtree(cache.root)
    cache.limit = 10_000
    promised = blobs.local_path(digests[0])
    for number, digest in enumerate(digests):
        assert blobs.read(digest) == bytes([number]) * 1000
        assert sum(entry.size for entry in cache.entries()) <= cache.limit
    assert promised.exists()
    assert digests[-1] in names(cache)


@pytest.mark.slow
def test_a_damaged_copy_in_the_cache_is_fetched_again(bucket_store):
    digest = blobs.put(b"content")
    bucket_store.cache.path(digest).write_bytes(b"cont")
    assert blobs.read(digest) == b"content"


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["NoSuchBucket", "SignatureDoesNotMatch"])
def test_a_failing_bucket_is_named_as_such(bucket_store, settings, monkeypatch, fault):
    if fault == "NoSuchBucket":
        settings.S3_BUCKET = "absent"
    else:
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    blobs.store.cache_clear()
    for asking in (lambda: blobs.put(b"content"), lambda: blobs.read("0" * 64)):
        with pytest.raises(OSError, match=fault) as caught:
            asking()
        assert explain(caught.value) == "The file store failed."

import io
import os
import shutil
import signal
import subprocess
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sightbench.core import limits
from sightbench.core.downloads import local_copy
from sightbench.core.errors import Refusal
from sightbench.core.progress import silent
from sightbench.site.datasets.imports import import_dataset
from tests.imports.sources import by_path, encoded, noise, pictures, read, reasons, zipped
from tests.support.site import wait_for

FILES = pictures("set/cat/1.png", "set/Größe/1.png")


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_gives_what_its_folder_gives(folder_of, tmp_path, kind):
    folder = folder_of(FILES)
    assert read(Path(shutil.make_archive(tmp_path / "set", kind, folder))) == read(folder)


def test_zip_names_in_unflagged_utf_8_are_understood(tmp_path):
    archive = zipped(pictures("GrXXYYe/1.png")).replace(b"XXYY", "öß".encode())
    (tmp_path / "mac.zip").write_bytes(archive)
    assert by_path(read(tmp_path / "mac.zip"), "label") == {"Größe/1.png": "Größe"}


def test_system_files_are_passed_over_and_bad_images_listed(read_files, monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 10_000)
    monkeypatch.setattr(limits, "IMAGE_BYTES", 50_000)
    bad = {
        "a/empty.png": (b"", "empty"),
        "a/cut.jpg": (encoded(noise(1), "JPEG")[:-200], "broken"),
        "a/text.jpg": (b"<html>", "not an image"),
        "a/wide.png": (encoded(noise(1, 101, 100)), "101 x 100"),
        "a/heavy.bmp": (bytes(50_001), "larger than"),
        "a/raw.cr2": (b"II", "not read"),
    }
    system = dict.fromkeys(["__MACOSX/a/._1.png", "a/._1.png", "a/Thumbs.db", ".git/1.png"], b"x")
    reading = read_files(pictures("a/1.png") | system | {p: each[0] for p, each in bad.items()})
    assert list(by_path(reading, "label")) == ["a/1.png"]
    assert reasons(reading).keys() == bad.keys()
    assert all(cause in reasons(reading)[path] for path, (_, cause) in bad.items())


def test_links_in_an_archive_are_not_followed(folder_of, tmp_path):
    folder = folder_of(FILES)
    (folder / "set/cat/2.png").symlink_to(folder / "set/cat/1.png")
    with tarfile.open(tmp_path / "set.tar", "w") as archive:
        archive.add(folder / "set", "../set")
    reading = read(tmp_path / "set.tar")
    assert len(reading.samples) == 2
    assert "link" in reasons(reading)["set/cat/2.png"]


@pytest.mark.parametrize(("limit", "cause"), [("ARCHIVE_FILES", "files"), ("UNPACKED_BYTES", "MB")])
def test_a_source_past_a_limit_is_refused(read_files, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(Refusal, match=f"more than .* {cause}"):
        read_files(FILES)


def _tar_gz():
    with tarfile.open(fileobj=(output := io.BytesIO()), mode="w:gz") as archive:
        member, content = tarfile.TarInfo("a/1.png"), encoded(noise(1, 4, 4))
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return output.getvalue()


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(
    archive=st.sampled_from([zipped({"a/1.png": encoded(noise(1, 4, 4))}), _tar_gz()]),
    at=st.integers(0, 250),
    damage=st.binary(max_size=4),
)
def test_a_damaged_archive_never_crashes_the_import(tmp_path, archive, at, damage):
    rest = archive[at + len(damage) :] if damage else b""
    (tmp_path / "damaged").write_bytes(archive[:at] + damage + rest)
    with suppress(Refusal):
        reading = read(tmp_path / "damaged")
        assert len(reading.samples) + len(reading.skipped) == 1


def test_an_address_is_downloaded(db, tmp_path, served):
    (tmp_path / "set.zip").write_bytes(zipped(FILES))
    with local_copy(f"{served}set.zip?download=1", silent) as (path, called):
        assert import_dataset(path, "set", called=called).image_count == 2
    with pytest.raises(Refusal, match="404"), local_copy(f"{served}gone.zip", silent):
        pass


@pytest.mark.slow
def test_a_killed_import_leaves_nothing_and_runs_again(site, tmp_path):
    source = tmp_path / "many.zip"
    source.write_bytes(zipped(pictures(*(f"c{n % 9}/{n}.png" for n in range(6000)))))
    arguments = ["dataset", "import", source, "--name", "many"]
    process = subprocess.Popen(
        [site.command, *arguments], env=site.environment, stdout=subprocess.PIPE
    )
    wait_for(lambda: any(site.home.glob("files/*/*")))
    os.kill(process.pid, signal.SIGKILL)
    process.communicate(timeout=30)  # It ends only once the decoding processes have, too.
    assert "no dataset named" in site.run("dataset", "show", "many", check=False).stderr
    summary = site.json(*arguments)
    assert (summary["version"], summary["images"], summary["skipped"]) == (1, 6000, [])


def test_a_tar_that_is_cut_between_two_files_is_refused(folder_of, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "set", "tar", folder_of(FILES)))
    with tarfile.open(archive) as whole:
        last = whole.getmembers()[-1].offset
    archive.write_bytes(archive.read_bytes()[: last + 100])
    with pytest.raises(Refusal, match="cut short"):
        read(archive)

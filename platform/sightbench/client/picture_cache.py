"""Fetched pictures, by the hashes of their pixels. All of a user's boards and sites share them."""

# For a small image, pathlib costs as much as decoding it.
# ruff: noqa: PTH123
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

import platformdirs
from xxhash import xxh3_64_digest

from sightbench.core.blob_folder import replacing
from sightbench.core.errors import Refusal

_CHECK_BYTES = 8  # A file starts with the hash of the rest, since a crash can leave it cut short.
_HASH = re.compile("[0-9a-f]{32}")


class PictureCache:
    def __init__(self, fetch: Callable[[Sequence[str]], Iterable[bytes]]) -> None:
        """`fetch` gives the pieces of a zip, in which each picture is named by its hash."""
        self._fetch = fetch
        self._folder = platformdirs.user_cache_path("sightbench") / "pictures"

    def prefetch(self, digests: Collection[str]) -> None:
        if missing := [each for each in digests if not os.access(self._name(each), os.F_OK)]:
            self._download(missing)

    def read(self, digest: str) -> bytes:
        if content := self._whole(digest):
            return content
        self._download([digest])
        return self._whole(digest)

    def _whole(self, digest: str) -> bytes:
        with suppress(FileNotFoundError), open(self._name(digest), "rb", buffering=0) as file:
            check, content = file.read(_CHECK_BYTES), file.read()
            return content if xxh3_64_digest(content) == check else b""
        return b""

    def _download(self, digests: Sequence[str]) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Some may be secret.
        with tempfile.TemporaryFile(dir=self._folder) as spool:
            spool.writelines(self._fetch(digests))
            try:
                with zipfile.ZipFile(spool) as archive:
                    names = {name.partition(".")[0]: name for name in archive.namelist()}
                    for digest in digests:
                        content = archive.read(names[digest])
                        with replacing(self._name(digest)) as file:
                            file.write(xxh3_64_digest(content) + content)
            except (zipfile.BadZipFile, KeyError):
                raise Refusal("The images did not arrive whole. Try again.") from None

    def _name(self, digest: str) -> str:
        if not _HASH.fullmatch(digest):
            raise Refusal(f"The site names an image {digest[:40]!r}, which is no hash.")
        return f"{self._folder}/{digest[:2]}/{digest}"

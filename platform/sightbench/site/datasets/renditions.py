"""Pictures as files to send. The web process decodes only small ones, and two at a time.

A large one goes to a process of its own, whose memory is given back, and whose death costs the
site one picture.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from sightbench.core.errors import Refusal
from sightbench.core.pictures import encoder
from sightbench.core.pictures.encoder import Order
from sightbench.site.outages import Busy
from sightbench.site.turns import Lane, aside

SMALL_PIXELS = 4_200_000
_SMALL_JPEG_PIXELS = 13_000_000  # It is decoded at a fraction of its size, if that will do.
_SMALL_BYTES = 16 * 2**20
_LONGEST_S = 120
_small = Lane("pictures", at_a_time=2, waiting=256)
_large = Lane("large images", at_a_time=1, waiting=96)


@contextmanager
def renditions(picture: Path | bytes, order: Order) -> Iterator[list[bytes] | list[Path]]:
    """One for each crop. Those on disk are gone when the block ends."""
    with aside():
        if _is_small(picture, order):
            with _small.entered():
                made = list(encoder.encode(as_bytes(picture), order))
            folder = None
        else:
            folder = _encoded_apart(picture, order)
    if folder is None:
        yield made
    else:
        with folder:
            yield [Path(folder.name, str(number)) for number in range(len(order.crops))]


def rendition(picture: Path | bytes, order: Order) -> bytes:
    with renditions(picture, order) as files:
        return as_bytes(files[0])


def as_bytes(file: Path | bytes) -> bytes:
    return file.read_bytes() if isinstance(file, Path) else file


def _is_small(picture: Path | bytes, order: Order) -> bool:
    if isinstance(picture, Path):
        with picture.open("rb") as file:
            start, size = file.read(2), picture.stat().st_size
    else:
        start, size = picture[:2], len(picture)
    most = _SMALL_JPEG_PIXELS if order.longest_side and start == b"\xff\xd8" else SMALL_PIXELS
    cut = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in filter(None, order.crops))
    return size <= _SMALL_BYTES and max(order.width * order.height, cut) <= most


def _encoded_apart(picture: Path | bytes, order: Order) -> "tempfile.TemporaryDirectory[str]":
    scratch = tempfile.TemporaryDirectory(prefix="sightbench-picture-")
    folder = Path(scratch.name)
    try:
        (folder / "order").write_bytes(msgspec.json.encode(order))
        if isinstance(picture, Path):
            (folder / "picture").symlink_to(picture)
        else:
            (folder / "picture").write_bytes(picture)
        with _large.entered():
            _run_encoder(folder)
    except BaseException:
        scratch.cleanup()
        raise
    return scratch


def _run_encoder(folder: Path) -> None:
    command = [sys.executable, "-P", "-m", encoder.__name__, str(folder)]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, timeout=_LONGEST_S, check=True)
    except subprocess.SubprocessError as error:
        raise Busy("The image takes more memory, disk or time than the site has now.") from error
    if (folder / "refusal").exists():
        raise Refusal((folder / "refusal").read_text())

"""The pictures that files, folders, archives and videos hold."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sightbench.core import limits
from sightbench.core.errors import Refusal
from sightbench.core.natural_order import natural
from sightbench.core.pictures.depth import scaled_alone
from sightbench.core.pictures.pixels import Pixels, decode
from sightbench.core.sources import IMAGES, VIDEOS, File, open_source

_ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")
Files = dict[str, File]


class Picture(NamedTuple):
    path: str
    load: Callable[[], Pixels]  # Raises a `Refusal` if it cannot be read.
    size: int = 0  # Of the file that is still to be decoded.
    frame: int | None = None  # Of a video, from 0.
    time_s: float | None = None


def is_video(path: str) -> bool:
    return path.lower().endswith(VIDEOS)


def pixels_of(content: bytes) -> Pixels:
    """As an import of this one file would store them."""
    return decode(scaled_alone(content))


@contextmanager
def listed(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Files]:
    """In the order given, each once. What is missing or empty is refused before any work."""
    with ExitStack() as opened:
        files: Files = {}
        for path in map(Path, paths):
            name = os.fsencode(path).decode(errors="backslashreplace")
            if path.is_file() and not name.lower().endswith(_ARCHIVES):
                files[name] = File.at(str(path), path.stat().st_size)
                continue
            source = opened.enter_context(open_source(path))
            if not (inner := sorted(source.ending(*IMAGES, *VIDEOS), key=natural)):
                raise Refusal(f"{name} holds no image and no video.")
            above = "" if name == "." else f"{name.rstrip('/')}/"
            files |= {above + each: source[each] for each in inner}
        if any(map(is_video, files)):
            try:  # Now, since it counts the cores once, and during a turn it would see only ours.
                import_module("sightbench.core.video.frames")
            except ImportError:
                raise Refusal("Videos need OpenCV: pip install opencv-python-headless") from None
        yield files


def pictures_in(files: Files, fps: float | None = None) -> Iterator[Picture]:
    """Without `fps`, a video gives every frame."""
    if fps is not None and not 0 < fps <= 1000:
        raise Refusal(f"The frames a second must be above 0 and at most 1,000, not {fps:g}.")
    for path, file in files.items():
        if is_video(path):
            yield from _frames(path, file, fps)
        else:
            yield Picture(path, partial(_read, file), file.size)


def _read(file: File) -> Pixels:
    if file.size > limits.IMAGE_BYTES:
        raise Refusal(f"It is larger than {limits.IMAGE_BYTES // 2**20} MB.")
    return pixels_of(file.read())


def _frames(path: str, file: File, fps: float | None) -> Iterator[Picture]:
    import cv2

    from sightbench.core.video.frames import open_video

    try:
        with open_video(file) as video:
            for frame in video.frames(fps or 1, between_too=fps is None):
                # The threads that `cvtColor` starts would stay on our cores for the whole program.
                cv2.mixChannels([frame.bgr], [rgb := np.empty_like(frame.bgr)], (0, 2, 1, 1, 2, 0))
                yield Picture(path, rgb.view, 0, frame.number, round(video.position_s, 3))
            if not video.read_frames:
                raise Refusal("It has no frame that can be read.")
    except Refusal as refusal:
        yield Picture(path, partial(_raise, refusal))


def _raise(refusal: Refusal) -> Pixels:
    raise refusal

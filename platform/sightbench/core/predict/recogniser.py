"""A fitted method for use in a program. Its code runs in the judge's child, and never here."""

import os
import weakref
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from PIL import Image, ImageOps

from sightbench.core.errors import Refusal, look_up
from sightbench.core.frozen_board import FrozenBoard
from sightbench.core.methods.advice import with_advice
from sightbench.core.methods.fitted import Lessons, Reporter, fitted
from sightbench.core.methods.local_methods import LocalMethod
from sightbench.core.pictures.pixels import Pixels, as_rgb, check_size
from sightbench.core.pictures.stored import Store
from sightbench.core.predict.answers import Prediction, plain, predictions
from sightbench.core.predict.inputs import Files, is_video, listed, pictures_in, pixels_of
from sightbench.core.progress import Progress, progress_bar, silent
from sightbench.core.split import Fold
from sightbench.core.tasks import TASKS
from sightbench_judge.observer import Observer
from sightbench_judge.verdicts import Failure

Location = str | os.PathLike[str]


class Recogniser:
    """Call it with a picture. Between calls its process is frozen, and `close` ends it."""

    def __init__(
        self,
        board: FrozenBoard,
        store: Store,
        method: AbstractContextManager[LocalMethod],
        fold: int | str = 0,
        progress: Progress = silent,
    ) -> None:
        terms, split = board.terms, board.split
        lessons = Lessons(terms.task, terms.limits, split, _chosen(split.folds, fold), store)
        self.task = look_up("task", terms.task, TASKS)
        self.classes = split.classes(lessons.fold)
        reporter, held = Reporter(progress), ExitStack()
        self._reporter = reporter
        self._close = weakref.finalize(self, held.close)
        with self._refusing(), ExitStack() as starting:
            local = starting.enter_context(method)
            self.name = local.name
            local.require_task(terms.task, terms.board)
            self._method = starting.enter_context(fitted(local.program, lessons, reporter))
            held.push(starting.pop_all())

    def __repr__(self) -> str:
        return f"<Recogniser {self.name}, to {self.task.name}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._close()

    @property
    def log(self) -> str:
        """What the method has printed. All of it is there once the recogniser is closed."""
        return self._reporter.printed

    def __call__(self, picture: Pixels | Image.Image | bytes | Location) -> Any:
        """The answer for an RGB array, a Pillow image, or a file by its path or its content."""
        image = _as_pixels(picture)
        with self._refusing(), self._method.turn(Observer()):
            answered = self._method.ask(image)
        return _as_lists(plain(self.task, answered.answer))

    def predict(self, *paths: Location, fps: float | None = None) -> list[dict[str, Any]]:
        """The rows of `sightbench predict --json`, for files, folders, archives and videos."""
        with listed(paths) as files, progress_bar() as progress:
            answered = self.predictions(files, fps, progress)
            return [_as_lists(each.row(self.task)) for each in answered]

    def predictions(
        self, files: Files, fps: float | None, progress: Progress
    ) -> Generator[Prediction, None, None]:
        total = 0 if any(map(is_video, files)) else len(files)
        with self._refusing():
            yield from predictions(self._method, pictures_in(files, fps), Reporter(progress), total)

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        if not self._close.alive:
            raise Refusal("The recogniser is closed. Fit the method again.")
        try:
            yield
        except Failure as failure:
            self.close()
            raise MethodFailed(with_advice(failure.message), self.log) from None


class MethodFailed(Refusal):
    """A traceback shows what the method printed, as a note."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log
        if log:
            self.add_note(log.rstrip())


def _chosen(folds: list[Fold], fold: int | str) -> Fold:
    if isinstance(fold, str):
        return look_up("fold", fold, {each.name: each for each in folds})
    if not -len(folds) <= fold < len(folds):
        raise Refusal(f"The board's folds are numbered 0 to {len(folds) - 1}, and none is {fold}.")
    return folds[fold]


def _as_pixels(picture: object) -> Pixels:
    if isinstance(picture, str | os.PathLike):
        try:
            return pixels_of(Path(picture).read_bytes())
        except (OSError, Refusal) as error:
            raise Refusal(f"{picture}: {getattr(error, 'strerror', error)}") from None
    if isinstance(picture, bytes):
        return pixels_of(picture)
    if isinstance(picture, Image.Image):
        if picture.mode in ("I", "F") or picture.mode.startswith("I;"):
            raise Refusal("Give an image of more than eight bits by its path or its content.")
        picture = np.asarray(as_rgb(ImageOps.exif_transpose(picture)))
    if not isinstance(picture, np.ndarray):
        raise Refusal(
            f"An image is an array, a Pillow image, a path or bytes, not {type(picture).__name__}."
        )
    if picture.ndim == 2:
        picture = np.dstack([picture] * 3)
    if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
        raise Refusal(
            f"An image is H x W x 3 of uint8, in RGB, not {picture.shape} of {picture.dtype}."
        )
    check_size(*picture.shape[1::-1])
    return picture


def _as_lists(value: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))

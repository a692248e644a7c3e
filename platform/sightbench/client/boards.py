"""A board, as the Python API shows it."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from sightbench.client.backend import Backend, Choice, Entries, Row, Sort
from sightbench.client.examples import Examples
from sightbench.client.submissions import MethodName, Target, name_of, with_warning
from sightbench.core.errors import Refusal
from sightbench.core.frozen_board import FrozenBoard
from sightbench.core.methods.params import checked_params
from sightbench.core.pictures.stored import Store
from sightbench.core.progress import progress_bar

if TYPE_CHECKING:
    from sightbench.core.methods.local_methods import LocalMethod
    from sightbench.core.predict.recogniser import Recogniser


@dataclass(frozen=True)
class Fold:
    name: str
    train: Examples
    test: Examples


class Board(Target):
    def __init__(self, backend: Backend, info: Row) -> None:
        super().__init__(backend, "board", info["name"])
        self.info = info  # As `board list --json` has it.
        self.task: str = info["task"]

    def leaderboard(
        self,
        *,
        entries: Entries = "best",
        sort: Sort = "score",
        under_ms: float | None = None,
        machine: str = "",
        top: int | None = None,
        edition: int | None = None,
        pretrained: bool | None = None,
        extra_data: bool | None = None,
    ) -> list[Row]:
        """The rows of `sightbench board show --json`."""
        choice = Choice(entries, sort, under_ms, machine, top, edition, pretrained, extra_data)
        return self._backend.leaderboard(self.name, choice.checked())

    def by_fold(self, **choice: Any) -> list[Row]:
        """The rows of `sightbench board show --by-fold --json`, chosen as `leaderboard`'s are."""
        table = self._backend.table("board", self.name, Choice(**choice).checked(), "json")
        return msgspec.json.decode(table, type=list[Row])

    @cached_property
    def folds(self) -> list[Fold]:
        """Where the labels are hidden from you, a test example has no truth, and its id as path."""
        split, store = self.frozen.split, self._store
        tests = self._backend.test_images(self.name) if self.frozen.terms.hides_labels else store
        return [
            Fold(
                fold.name,
                Examples(split.trained(fold), store, split.classes(fold), split.unlabelled(fold)),
                Examples(split.tested(fold), tests, split.classes(fold)),
            )
            for fold in split.folds
        ]

    @property
    def dataset_hash(self) -> str:
        return self.frozen.terms.dataset_hash

    @property
    def folds_hash(self) -> str:
        return self.frozen.terms.folds_hash

    def evaluate(
        self,
        method: MethodName,
        params: Mapping[str, object] | None = None,
        *,
        trust_scorer: bool = False,
    ) -> Row:
        """Judge a file, folder, zip or built-in here, as the site would, and record nothing.

        A board's own scorer runs in the sandbox. Where there is none, it needs `trust_scorer`.
        """
        from sightbench.core.methods.evaluation import evaluate  # It loads the judge.

        if self.frozen.terms.hides_labels:
            raise Refusal(f"The test labels of {self.name} are hidden, so submit to get a score.")
        name, params = name_of(method), checked_params(params or {})
        with progress_bar() as progress:
            row = evaluate(self.frozen, self._store, name, params, progress, trust_scorer)
        return with_warning(row)

    def fit(
        self, method: MethodName, params: Mapping[str, object] | None = None, *, fold: int | str = 0
    ) -> "Recogniser":
        """Fit a method here, on one fold's training images, to answer for your own.

        It may also be one that the site holds, as NAME or TEAM/NAME, and perhaps @VERSION.
        """
        from sightbench.core.predict.recogniser import Recogniser  # It loads the judge.

        opening = self._method(name_of(method), checked_params(params or {}))
        with progress_bar() as progress:
            return Recogniser(self.frozen, self._store, opening, fold, progress)

    @cached_property
    def frozen(self) -> FrozenBoard:
        """It stays on the edition that it first saw, even if the board moves."""
        return self._backend.frozen(self.name)

    @contextmanager
    def _method(self, named: str, params: Mapping[str, object]) -> Iterator["LocalMethod"]:
        from sightbench.core.methods.local_methods import local_method
        from sightbench.core.methods.stored_names import is_here

        given = named, params, self.frozen.terms.limits.device
        with ExitStack() as held:
            stored = None if is_here(named) else held.enter_context(self._backend.method(*given))
            yield stored or held.enter_context(local_method(*given))

    @cached_property
    def _store(self) -> Store:
        return self._backend.store(self.frozen.terms.dataset, self.frozen.terms.version)

"""A site and its datasets, as the Python API shows them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from sightbench.client.backend import Backend, Row
from sightbench.client.boards import Board
from sightbench.client.contests import Contest
from sightbench.client.examples import Examples
from sightbench.client.suites import Suite
from sightbench.core.limits import ANALYSED_RUNS
from sightbench.core.progress import progress_bar


class Dataset:
    def __init__(self, backend: Backend, info: Row) -> None:
        self._backend = backend
        self.name: str = info["name"]
        self.version: int = info["version"]

    def __repr__(self) -> str:
        return f"<Dataset {self.name}, version {self.version}, of {self._backend}>"

    @cached_property
    def samples(self) -> Examples:
        """All that you may see, which leaves out what hidden boards withhold."""
        samples = self._backend.samples(self.name, self.version)
        return Examples(samples, self._backend.store(self.name, self.version))


class Site:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def __repr__(self) -> str:
        return f"<Site {self._backend}>"

    def boards(self) -> list[Board]:
        return [Board(self._backend, info) for info in self._backend.boards()]

    def board(self, name: str) -> Board:
        return Board(self._backend, self._backend.board(name))

    def suites(self) -> list[Suite]:
        return [Suite(self._backend, info) for info in self._backend.suites()]

    def suite(self, name: str) -> Suite:
        return Suite(self._backend, self._backend.suite(name))

    def contests(self) -> list[Contest]:
        return [Contest(self._backend, info["name"]) for info in self._backend.contests()]

    def contest(self, name: str, invitation: str = "") -> Contest:
        """Not looked up yet: it may show only once you enter, by its `invitation` link."""
        return Contest(self._backend, name, invitation)

    def dataset(self, name: str, version: int | None = None) -> Dataset:
        """By default, at its latest version."""
        return Dataset(self._backend, self._backend.dataset(name, version))

    def rename_method(self, method: str, name: str) -> None:
        """`method` is NAME or TEAM/NAME. It is refused once a result is published."""
        self._backend.rename_method(method, name)

    def delete_method(self, method: str) -> None:
        """With its versions and their checks. It is refused once it has run."""
        self._backend.delete_method(method)

    def publish(
        self,
        folder: str | Path,
        boards: str | Sequence[str] = (),
        analyses: int = ANALYSED_RUNS,
        url: str = "",
    ) -> Row:
        """Write what a visitor sees as a site that needs no server."""
        names = [boards] if isinstance(boards, str) else boards
        with progress_bar() as progress:
            return self._backend.publish(Path(folder), names, analyses, url, progress)

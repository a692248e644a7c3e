"""What the Python API needs of a site. `Remote` and the site's `LocalHome` both give it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Protocol

import msgspec

from sightbench.core.frozen_board import FrozenBoard
from sightbench.core.methods.declarations import NOTHING, Declaration
from sightbench.core.options.conversion import converted
from sightbench.core.progress import Progress
from sightbench.core.samples import Sample

if TYPE_CHECKING:
    from sightbench.client.remote_contest import RemoteContest
    from sightbench.core.methods.local_methods import LocalMethod
    from sightbench.core.pictures.stored import Store

Row = dict[str, Any]
Entries = Literal["best", "all"]
Sort = Literal["score", "time"]
Kind = Literal["board", "suite"]


class Choice(msgspec.Struct, frozen=True):
    """Which rows of a leaderboard are wanted, in the words of the API."""

    entries: Entries = "best"
    sort: Sort = "score"
    under_ms: Annotated[float, msgspec.Meta(ge=0)] | None = None
    machine: str = ""
    top: Annotated[int, msgspec.Meta(ge=1)] | None = None
    edition: Annotated[int, msgspec.Meta(ge=1)] | None = None
    pretrained: bool | None = None
    extra_data: bool | None = None

    def checked(self) -> "Choice":
        return converted(msgspec.structs.asdict(self), Choice, "argument")

    @property
    def selection(self) -> dict[str, Any]:
        """All but the edition, as the site's ranking takes them."""
        return {
            key: value for key, value in msgspec.structs.asdict(self).items() if key != "edition"
        }


class Upload(NamedTuple):
    path: Path  # A method, or a file of predictions.
    name: str
    params: Mapping[str, object]
    publish: bool | None  # None leaves it to the board.
    declared: Declaration = NOTHING


class Receipt(NamedTuple):
    url: str  # Of its page.
    outcome: Callable[[Progress], Row]  # Waits for its row, with a `message` and a `log`.


class ContestBackend(Protocol):
    def info(self) -> Row: ...

    def table(self, phase: str) -> Row: ...

    def desk(self) -> Row: ...

    def act(self, act: str, values: Mapping[str, Any]) -> str: ...

    def set_roster(self, file: Path) -> str: ...

    def submissions(self) -> Iterator[bytes]:
        """The pieces of a zip."""

    def report(self) -> Row: ...

    def written_report(self, suffix: str) -> str: ...

    def with_account(self) -> "RemoteContest":
        """For what entrants do. The local home refuses it."""


class Backend(Protocol):
    def boards(self) -> list[Row]: ...

    def board(self, name: str) -> Row: ...

    def leaderboard(self, board: str, choice: Choice) -> list[Row]: ...

    def frozen(self, board: str) -> FrozenBoard: ...

    def suites(self) -> list[Row]: ...

    def suite(self, name: str) -> Row: ...

    def contests(self) -> list[Row]: ...

    def contest(self, name: str) -> ContestBackend: ...

    def table(self, kind: Kind, name: str, choice: Choice, format_: str) -> str:
        """A suite's by board, or a board's by fold."""

    def method(
        self, named: str, params: Mapping[str, object], device: str
    ) -> "AbstractContextManager[LocalMethod | None]":
        """One that the site holds, ready to run here. None if it has none of that name."""

    def rename_method(self, named: str, name: str) -> None: ...

    def delete_method(self, named: str) -> None: ...

    def submit(self, kind: Kind, name: str, upload: Upload, progress: Progress) -> Receipt: ...

    def publish(
        self, folder: Path, boards: Sequence[str], analyses: int, url: str, progress: Progress
    ) -> Row: ...

    def dataset(self, name: str, version: int | None) -> Row: ...

    def samples(self, dataset: str, version: int) -> Sequence[Sample]: ...

    def store(self, dataset: str, version: int) -> "Store":
        """Holds the files that its samples, and those of its boards, name."""

    def test_images(self, board: str) -> "Store":
        """Holds those of the test samples, where the board's terms hide their labels."""

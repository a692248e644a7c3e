"""A contest and its phases, as the Python API shows them."""

import os
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from sightbench.client.backend import Backend, ContestBackend, Kind, Row
from sightbench.client.boards import Board
from sightbench.client.submissions import MethodName, Submission, Target
from sightbench.core.errors import Refusal, look_up, unknown
from sightbench.core.methods.params import checked_params
from sightbench.core.options.contest_acts import checked_act
from sightbench.core.progress import progress_bar

Place = str | os.PathLike[str]


class Phase:
    def __init__(self, site: Backend, contest: ContestBackend, info: Row) -> None:
        self._site, self._contest = site, contest
        self.info = info  # As `contest.toml` has it.
        self.name: str = info["name"]

    def __repr__(self) -> str:
        return f"<Phase {self.name} of {self._site}>"

    def table(self) -> Row:
        """Its `rows` and `baselines`, the `metric` that ranks them, and on which `part`."""
        return self._contest.table(self.name)

    def leaderboard(self) -> list[Row]:
        """One row for each team."""
        return list(self.table()["rows"])

    @cached_property
    def boards(self) -> list[Board]:
        return [Board(self._site, self._site.board(name)) for name in self._board_names()]

    def target(self, board: str = "") -> tuple[Kind, str]:
        """Where an upload goes. Refused unless it would count in this phase, or is practice."""
        targets = self._targets()
        if targets["obstacle"]:
            raise Refusal(targets["obstacle"])
        boards = targets["boards"]
        if board and board not in boards:
            raise unknown(f"board in the phase {self.name}", board, boards)
        if board or len(boards) == 1:
            return "board", board or boards[0]
        if not targets["suite"]:
            raise Refusal(f"Name one board of the phase {self.name}: {', '.join(boards)}.")
        return "suite", targets["suite"]

    def submit(
        self,
        method: MethodName,
        params: Mapping[str, object] | None = None,
        *,
        board: str = "",
        **options: Any,
    ) -> Submission:
        """With the options of a board's `submit`.

        Code goes to all of its boards. Where it has several, predictions need their `board`.
        """
        return Target(self._site, *self.target(board)).submit(method, params, **options)

    def entries(self) -> list[Row]:
        """Your team's, the newest first, with their public scores."""
        return self._contest.with_account().entries(self.name)

    def pick(self, *entries: int) -> str:
        """They replace your team's earlier picks."""
        return self._contest.with_account().pick(self.name, [*map(int, entries)])

    def run_baseline(self, method: str, params: Mapping[str, object] | None = None) -> list[str]:
        """For organisers: queue a built-in on each of its boards. Gives the runs' addresses."""
        site, given = self._contest.with_account(), checked_params(params or {})
        return [site.run_baseline(board, method, given) for board in self._board_names()]

    def _board_names(self) -> list[str]:
        if not (targets := self._targets())["boards"]:
            raise Refusal(targets["obstacle"])
        return list(targets["boards"])

    def _targets(self) -> Row:
        return self._contest.with_account().targets(self.name)


class Contest:
    def __init__(self, site: Backend, name: str, invitation: str = "") -> None:
        self._site, self._contest, self.name = site, site.contest(name), name
        self._code = invitation.strip().rpartition("code=")[2]
        self._read: Row = {}

    def __repr__(self) -> str:
        return f"<Contest {self.name} of {self._site}>"

    @property
    def info(self) -> Row:
        """As `contest show --json` has it now, with the announcements that are for you."""
        return self._contest.info()

    @property
    def phases(self) -> list[Phase]:
        return [Phase(self._site, self._contest, info) for info in self.info["phases"]]

    def phase(self, name: str = "") -> Phase:
        """By default the last that has opened, or else the first."""
        phases, now = self.phases, datetime.now(UTC)
        opened = [each for each in phases if datetime.fromisoformat(each.info["opens_at"]) <= now]
        named = {each.name: each for each in phases}
        return look_up("phase", name, named) if name else (phases[:1] + opened)[-1]

    @property
    def rules(self) -> str:
        """Those that `enter` accepts. It is refused if they have changed since this was read."""
        self._read = self._terms()
        return str(self._read["rules"])

    def enter(self, *, accept_rules: bool) -> str:
        """Gives "admitted" or "waiting". Call it again to accept rules that have changed."""
        if not accept_rules:
            raise Refusal(f"Accept the rules of {self.name} to enter it.")
        terms, self._read = self._read or self._terms(), {}
        return self._contest.with_account().enter(terms["rules_hash"], self._code)

    def save_kit(self, target: Place) -> Path:
        """The training images and a working method, as a new folder or .zip file."""
        return _saved(self._contest.with_account().kit(), Path(target))

    def desk(self) -> Row:
        """For organisers, as is all below: the invitation link, entrants, extensions and log."""
        return self._contest.desk()

    def manage(self, act: str, **options: Any) -> str:
        """Any act of `sightbench contest manage`. Gives its line of the log."""
        return self._contest.act(act, checked_act(act, options))

    def set_roster(self, file: Place) -> str:
        if not (path := Path(file)).is_file():
            raise Refusal(f"{path} is no file.")
        return self._contest.set_roster(path)

    def save_submissions(self, target: Place) -> Path:
        """Every file that was submitted, with a table of them, as a new folder or .zip file."""
        return _saved(self._contest.submissions(), Path(target))

    def report(self) -> Row:
        return self._contest.report()

    def written_report(self, format: Literal["csv", "latex"] = "csv") -> str:
        suffix = look_up("format", format, {"csv": "csv", "latex": "tex"})
        return self._contest.written_report(suffix)

    def _terms(self) -> Row:
        terms = self._contest.with_account().terms(self._code)
        if terms["obstacle"]:
            raise Refusal(terms["obstacle"])
        return terms


def _saved(pieces: Iterable[bytes], target: Path) -> Path:
    """Whole or not at all. `pieces` are those of a zip."""
    if target.exists():
        raise Refusal(f"{target} exists already. Name a new folder or zip file.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".download-") as scratch:
        whole = Path(scratch, "whole.zip")
        with whole.open("wb") as file, progress_bar() as progress:
            for piece in pieces:
                file.write(piece)
                progress(f"downloading, {file.tell() // 2**20:,} MB so far", 0, 0)
        if not zipfile.is_zipfile(whole):
            raise Refusal("The download did not arrive whole. Try again.")
        if target.suffix.lower() != ".zip":
            with zipfile.ZipFile(whole) as archive:
                archive.extractall(whole := Path(scratch, "folder"))
        whole.rename(target)
    return target

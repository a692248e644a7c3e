"""A suite, as the Python API shows it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from sightbench.client.backend import Backend, Choice, Entries, Row
from sightbench.client.boards import Board
from sightbench.client.submissions import MethodName, Target

if TYPE_CHECKING:
    from sightbench.core.tables.grids import Grid


class Suite(Target):
    def __init__(self, backend: Backend, info: Row) -> None:
        super().__init__(backend, "suite", info["name"])
        self.info = info  # As `suite list --json` has it.

    @cached_property
    def boards(self) -> list[Board]:
        return [Board(self._backend, self._backend.board(name)) for name in self.info["boards"]]

    def leaderboard(
        self,
        *,
        entries: Entries = "best",
        top: int | None = None,
        pretrained: bool | None = None,
        extra_data: bool | None = None,
    ) -> list[Row]:
        """The rows of `sightbench suite show --json`."""
        choice = Choice(entries, top=top, pretrained=pretrained, extra_data=extra_data).checked()
        table = self._backend.table("suite", self.name, choice, "json")
        return msgspec.json.decode(table, type=list[Row])

    def evaluate(
        self,
        method: MethodName,
        params: Mapping[str, object] | None = None,
        *,
        trust_scorer: bool = False,
    ) -> Row:
        """Judge it here on every board, and record nothing. "rows" has each board's row.

        Alone, a method has no mean rank, so a suite that ranks by that gives no score.
        """
        from sightbench.core.statistics import means  # It loads NumPy.
        from sightbench.core.tables.grids import unranked_row

        rows = {
            board.name: board.evaluate(method, params, trust_scorer=trust_scorer)
            for board in self.boards
        }
        first, metric = rows[self.boards[0].name], grid_for(self.info, []).overall
        failed = next((row for row in rows.values() if row["verdict"] != "ok"), first)
        row = unranked_row(first["method"], first["params"], list(rows)) | {
            "boards": {name: each["score"] for name, each in rows.items()},
            "verdict": failed["verdict"],
            "message": failed["message"],
            "rows": rows,
        }
        if row["verdict"] == "ok" and metric is not means.MEAN_RANK:
            splits = [board.frozen.split for board in self.boards]
            score, interval = means.mean_alone(list(rows.values()), splits, metric)
            row |= {"ranked_by": metric.name, "score": score, "score_interval": interval}
        return row


def grid_for(info: Row, rows: Sequence[Row]) -> "Grid":
    """`info` is the suite's, as a site reports it."""
    from sightbench.core.statistics.means import mean_of
    from sightbench.core.tables.grids import Grid
    from sightbench.core.tasks.metric import Metric

    metrics = {board: Metric(**fields) for board, fields in info["metrics"].items()}
    return Grid("boards", metrics, mean_of(metrics, info["rank_by"]), rows)

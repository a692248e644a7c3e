"""A paper's main table: methods down, boards or folds across, and their mean."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import msgspec
from tabulate import tabulate

from sightbench.core.errors import Refusal
from sightbench.core.figures import MISSING
from sightbench.core.tables import latex, text
from sightbench.core.tables.columns import (
    HYPOTHETICAL,
    Rows,
    caption_in,
    declaration_note,
    declared_label,
    written_rank,
)
from sightbench.core.tasks.metric import Metric

MOST_ROWS = 2_000  # Of one file. Each cell takes a paired test.


class Mark(IntEnum):
    NONE = 0
    LIKE_BEST = 1
    BEST = 2


Cell = tuple[str, Mark]


class Grid(NamedTuple):
    across: str  # "boards" or "folds": the key of a row's scores, by the name of each.
    metrics: Mapping[str, Metric]  # Of each column that people read.
    overall: Metric
    rows: Rows
    notes: Sequence[str] = ()

    @property
    def is_uniform(self) -> bool:
        return len(set(map(_named, self.metrics.values()))) <= 1

    @property
    def headings(self) -> list[str]:
        """Of the columns, and then of the mean and its interval."""
        own = (
            name if self.is_uniform else f"{name} ({_named(m)})" for name, m in self.metrics.items()
        )
        return [*own, self.overall.heading, "95% interval"]

    def cells(self, row: Mapping[str, Any]) -> list[Cell]:
        """Under `headings`."""
        marks = dict.fromkeys(row["like_best_on"], Mark.LIKE_BEST)
        marks |= dict.fromkeys(row["best_on"], Mark.BEST)
        scores = row.get("summary") or row[self.across]
        cells = [
            (_bare(metric, scores.get(name)), marks.get(name, Mark.NONE))
            for name, metric in self.metrics.items()
        ]
        mark = Mark.BEST if row["rank"] == 1 else Mark(bool(row["like_leader"]))
        ends = (_bare(self.overall, end) for end in row["score_interval"] or ())
        interval = " to ".join(ends) or MISSING
        return [*cells, (_bare(self.overall, row["score"]), mark), (interval, Mark.NONE)]

    def footnotes(self, best: str = "Bold", like_best: str = "Underlined") -> list[str]:
        legend, rows = self.legend(best, like_best), self.rows
        return [*legend, *declaration_note(rows), *self.notes, *caption_in(rows)]

    def legend(self, best: str = "Bold", like_best: str = "Underlined") -> list[str]:
        """`best` and `like_best` say how the two marks look."""
        first = next(iter(self.metrics.values()), self.overall)
        notes = [f"{_named(first)}."] * self.is_uniform
        if self.overall.name == "mean_rank":
            notes.append(f"{self.overall.heading}: lower is better.")
        if any(row["best_on"] or row["like_best_on"] or row["like_leader"] for row in self.rows):
            notes.append(f"{best}: the best. {like_best}: not shown to be worse (5% level).")
        if any(row.get("hypothetical") for row in self.rows):
            notes.append(HYPOTHETICAL)
        if any(row["rank"] is None for row in self.rows):
            notes.append("A method that lacks a board is not ranked.")
        return notes


def refuse_long(rows: int) -> None:
    if rows > MOST_ROWS:
        raise Refusal(f"That is over {MOST_ROWS:,} rows. Ask for the first so many with `top`.")


def unranked_row(
    method: str, params: Mapping[str, object], boards: Sequence[str]
) -> dict[str, Any]:
    """For a method that has no place in a suite's table."""
    label = " ".join([method, *(f"{name}={value}" for name, value in sorted(params.items()))])
    row = {
        "method": method,
        "label": label,
        "params": dict(params),
        "boards": dict.fromkeys(boards),
    }
    empty = ("team", "rank", "like_leader", "ranked_by", "score", "score_interval")
    return {**row, **dict.fromkeys(empty), "runs": {}, "best_on": [], "like_best_on": []}


def written(grid: Grid, format_: str) -> str:
    """In one of `FORMATS`, or as a "table" for a terminal."""
    return _WRITERS[format_](grid)


def _named(metric: Metric) -> str:
    unit = f", in {metric.unit}" if metric.unit else ""
    return metric.heading + unit + ", lower is better" * metric.lower_is_better


def _bare(metric: Metric, value: float | None) -> str:
    return metric.written(value).removesuffix(metric.unit).rstrip()


def _lines(
    grid: Grid, escape: Callable[[str], str], marked: Sequence[str]
) -> tuple[list[list[str]], int]:
    """The headings and then the rows; and how many columns name a row. `marked` is by `Mark`."""
    teams = any(row["team"] for row in grid.rows)
    lines = [[*map(escape, ("Rank", "Method", *["Team"] * teams, *grid.headings))]]
    for row in grid.rows:
        names = written_rank(row) or MISSING, declared_label(row), *[row["team"] or ""] * teams
        cells = (marked[mark].format(escape(each)) for each, mark in grid.cells(row))
        lines.append([*map(escape, names), *cells])
    return lines, 2 + teams


def _tabulated(lines: list[list[str]], names: int, style: str) -> str:
    headings, *rows = lines
    sides = ["left" if 0 < at < names else "right" for at in range(len(headings))]
    return tabulate(rows, headings, style, colalign=sides if rows else None, disable_numparse=True)


def _as_table(grid: Grid) -> str:
    if not grid.rows:
        return "There are no results.\n"
    table = _tabulated(*_lines(grid, text.printable, ("{}", "~{}", "*{}")), "simple")
    return "\n".join([table, *map(text.printable, grid.footnotes("*", "~"))]) + "\n"


def _as_markdown(grid: Grid) -> str:
    table = _tabulated(*_lines(grid, text.markdown, ("{}", "_{}_", "**{}**")), "pipe")
    return "\n\n".join([table, *map(text.markdown, grid.footnotes(like_best="Italic"))]) + "\n"


def _as_latex(grid: Grid) -> str:
    lines, names = _lines(grid, latex.escape, ("{}", r"\underline{{{}}}", r"\textbf{{{}}}"))
    return latex.wide_table(lines, names, grid.footnotes())


def _as_csv(grid: Grid) -> str:
    """Unrounded, with every board or fold."""
    columns = list(grid.rows[0][grid.across] if grid.rows else grid.metrics)
    plain = ("rank", "like_leader", "method", "label", "team", "pretrained", "extra_data")
    marks = ("best_on", "like_best_on")
    lines: list[list[Any]] = [[*plain, *columns, "score", "low", "high", *marks, "caption"]]
    for row in grid.rows:
        scores = *map(row[grid.across].get, columns), row["score"]
        ends = row["score_interval"] or (None, None)
        marked = ("; ".join(row[mark]) for mark in marks)
        lines.append([*map(row.get, plain), *scores, *ends, *marked, row.get("caption")])
    return text.csv_lines(
        [text.inert(v) if isinstance(v, str) else v for v in each] for each in lines
    )


_WRITERS: dict[str, Callable[[Grid], str]] = {
    "table": _as_table,
    "csv": _as_csv,
    "json": lambda grid: msgspec.json.encode(grid.rows).decode() + "\n",
    "markdown": _as_markdown,
    "latex": _as_latex,
}

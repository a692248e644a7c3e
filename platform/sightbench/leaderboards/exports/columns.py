"""The columns of a table that people read, whatever it is written in."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from sightbench.figures import percent, percent_range, plus_minus, rank_range, significant
from sightbench.scoring.tasks import TASKS

Rows = Sequence[Mapping[str, Any]]
HEADINGS = {"accuracy": "Accuracy"} | {
    name: heading for task in TASKS.values() for name, heading in task.headings.items()
}
LIKE_LEADER = "*"
DISTURBED = "\N{DAGGER}"


class Column(NamedTuple):
    heading: str
    cell: Callable[[Mapping[str, Any]], str]
    is_text: bool = False


def measures(rows: Rows) -> list[str]:
    """The fractions that these rows hold, with the one that ranks them first."""
    scored = next((row for row in rows if row["ranked_by"]), {"ranked_by": "accuracy"})
    return list(dict.fromkeys([scored["ranked_by"], *(n for n in HEADINGS if n in scored)]))


def columns(rows: Rows) -> list[Column]:
    ranking, *others = measures(rows)
    chosen = [
        Column("Rank", _rank),
        Column("Range", lambda row: rank_range(row["rank_range"])),
        Column("Method", lambda row: row["label"], is_text=True),
        Column("Team", lambda row: row["team"] or "", is_text=True),
        _fraction(ranking),
        Column("95% interval", lambda row: percent_range(row["score_interval"])),
        *map(_fraction, others),
        Column("ms", _time),
    ]
    has_teams = any(row["team"] for row in rows)
    return [column for column in chosen if has_teams or column.heading != "Team"]


def footnotes(rows: Rows) -> list[str]:
    notes = []
    if any(map(_is_marked, rows)):
        notes.append(
            f"{LIKE_LEADER} Its gap to the board's leader is not proven (paired test, 5%)."
        )
    if folds := max(
        (len(row["folds"]) for row in rows if row["accuracy_std"] is not None), default=0
    ):
        notes.append(f"± The standard deviation over {folds} folds.")
    if any(row["disturbed"] for row in rows):
        notes.append(f"{DISTURBED} Timed while the machine was disturbed.")
    machines = sorted({row["machine"] for row in rows if row["time_ms"]})
    if len(machines) > 1:
        notes.append(f"Times are from {len(machines)} classes of machine, and do not compare.")
    elif machines and machines[0]:
        notes.append(f"Mean time per image on {machines[0]}.")
    return notes


def _is_marked(row: Mapping[str, Any]) -> bool:
    return bool(row["like_leader"] and row["rank"] > 1)


def _rank(row: Mapping[str, Any]) -> str:
    return f"{row['rank'] or ''}{LIKE_LEADER * _is_marked(row)}"


def _time(row: Mapping[str, Any]) -> str:
    return significant(row["time_ms"] and row["time_ms"]["mean"]) + DISTURBED * bool(
        row["disturbed"]
    )


def _fraction(name: str) -> Column:
    def cell(row: Mapping[str, Any]) -> str:
        std = row["accuracy_std"] if name == "accuracy" else None
        return percent(row.get(name)) + ("" if std is None else f" {plus_minus(std)}")

    return Column(HEADINGS[name], cell)

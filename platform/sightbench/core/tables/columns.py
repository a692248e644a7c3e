"""The columns of a table that people read, whatever it is written in."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from sightbench.core.figures import rank_range, significant
from sightbench.core.tasks.metric import Metric
from sightbench.core.tasks.metrics import METRICS, metric_of

Rows = Sequence[Mapping[str, Any]]
HYPOTHETICAL = "A rank in brackets is the one it would have: the leaderboard does not list it."
LIKE_LEADER = "*"
DISTURBED = "\N{DAGGER}"
DECLARED = {"pretrained": ("P", "pretrained"), "extra_data": ("E", "uses extra data")}


class Column(NamedTuple):
    heading: str
    cell: Callable[[Mapping[str, Any]], str]
    is_text: bool = False


def measures(rows: Rows) -> list[Metric]:
    """The metrics that any of these rows holds, with the one that ranks them first."""
    ranking = metric_of(next((row for row in rows if row["ranked_by"]), {"ranked_by": "accuracy"}))
    held = {name for row in rows for name in METRICS.keys() & row.keys() if row[name] is not None}
    return [ranking, *(each for name, each in METRICS.items() if name in held - {ranking.name})]


def tabled_measures(rows: Rows) -> list[Metric]:
    """Where the classes are of one size, balanced accuracy would only repeat accuracy."""
    ranking, *others = measures(rows)
    is_even = all(row.get("balanced_accuracy") in (None, row["accuracy"]) for row in rows)
    repeats = "balanced_accuracy" if is_even else ""
    return [ranking, *(each for each in others if each.in_tables and each.name != repeats)]


def deviation_of(row: Mapping[str, Any]) -> float | None:
    """Of its score over the folds. The first release stored only that of accuracy."""
    found: float | None = row.get("accuracy_std" if row["ranked_by"] == "accuracy" else "score_std")
    return found


def columns(rows: Rows) -> list[Column]:
    """Those that would be empty, or repeat another, are left out."""
    ranking, *others = tabled_measures(rows)
    ranges = Column("Range", lambda row: rank_range(row["rank_range"]))
    team = Column("Team", lambda row: row["team"] or "", is_text=True)
    deviation = Column("STD", lambda row: ranking.written_deviation(deviation_of(row)), True)
    return [
        Column("Rank", _rank),
        *[ranges] * _has_ranges(rows),
        Column("Method", declared_label, is_text=True),
        *[team] * any(row["team"] for row in rows),
        Column(ranking.heading, lambda row: ranking.written(row["score"])),
        *[deviation] * has_deviations(rows),
        Column("95% interval", lambda row: ranking.written_range(row["score_interval"])),
        *map(_measured, others),
        Column("ms", _time),
    ]


def has_deviations(rows: Rows) -> bool:
    """Whether the score is a mean over folds, as the WrightBroS paper's CCR ± STD is."""
    return any(deviation_of(row) is not None for row in rows)


def footnotes(rows: Rows) -> list[str]:
    ranking = measures(rows)[0]
    notes = [f"{ranking.heading}: lower is better."] * ranking.lower_is_better
    if any(map(is_marked, rows)):
        notes.append(
            f"{LIKE_LEADER} Its gap to the board's leader is not proven (paired test, 5%)."
        )
    if any(row.get("hypothetical") for row in rows):
        notes.append(HYPOTHETICAL)
    if _has_ranges(rows):
        notes.append("Range: the ranks that the evidence leaves open.")
    if has_deviations(rows):
        is_mean = rows[0]["accuracy"] is not None and ranking.averages_folds
        averaged = ", whose scores are averaged" * is_mean
        notes.append(f"STD: the standard deviation over the folds{averaged}.")
    notes += declaration_note(rows)
    if any(row["disturbed"] for row in rows):
        notes.append(f"{DISTURBED} Timed while the machine was disturbed.")
    machines = sorted({row["machine"] for row in rows if row["time_ms"]})
    if len(machines) > 1:
        notes.append(f"Times are from {len(machines)} classes of machine, and do not compare.")
    elif machines and machines[0]:
        notes.append(f"Mean time per image on {machines[0]}.")
    return notes + caption_in(rows)


def captioned(rows: Rows, caption: str) -> list[dict[str, Any]]:
    """Each row carries it, since CSV and JSON have no other place."""
    return [{**row, "caption": caption} for row in rows]


def caption_in(rows: Rows) -> list[str]:
    return [row["caption"] for row in rows[:1] if row.get("caption")]


def declared_label(row: Mapping[str, Any]) -> str:
    signs = ", ".join(sign for key, (sign, _) in DECLARED.items() if row.get(key))
    return f"{row['label']} ({signs})" if signs else str(row["label"])


def declaration_note(rows: Rows) -> list[str]:
    used = (each for key, each in DECLARED.items() if any(row.get(key) for row in rows))
    note = " ".join(f"{sign}: {meaning}." for sign, meaning in used)
    return [note] * bool(note)


def _has_ranges(rows: Rows) -> bool:
    return any(len(set(row["rank_range"] or ())) > 1 for row in rows)


def is_marked(row: Mapping[str, Any]) -> bool:
    return bool(row["like_leader"] and row["rank"] > 1)


def written_rank(row: Mapping[str, Any]) -> str:
    return f"({row['rank']})" if row.get("hypothetical") else str(row["rank"] or "")


def _rank(row: Mapping[str, Any]) -> str:
    return f"{written_rank(row)}{LIKE_LEADER * is_marked(row)}"


def _time(row: Mapping[str, Any]) -> str:
    return significant(row["time_ms"] and row["time_ms"]["mean"]) + DISTURBED * bool(
        row["disturbed"]
    )


def _measured(metric: Metric) -> Column:
    return Column(metric.heading, lambda row: metric.written(row.get(metric.name)))

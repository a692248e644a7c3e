"""A suite's rows, as the page, the API, the commands and every export have them."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from sightbench.core.statistics.means import why_no_mean
from sightbench.core.tables.columns import captioned
from sightbench.core.tables.grids import Grid, refuse_long, unranked_row
from sightbench.site.boards.models import Edition
from sightbench.site.leaderboards.captions import boards_caption
from sightbench.site.leaderboards.joins import by_key, numbered
from sightbench.site.leaderboards.ranking import Selection
from sightbench.site.leaderboards.rows import OF_SCORE, Row
from sightbench.site.runs.lifecycle import missing_entries
from sightbench.site.runs.models import Run, Score, Submission
from sightbench.site.runs.results import shown_part
from sightbench.site.suites.columns import CELL, Cells, cell_of
from sightbench.site.suites.models import Suite
from sightbench.site.suites.standings import Places, Standings
from sightbench_judge.verdicts import Verdict

_CELLS_AT_ONCE = 20_000


def whole_table(suite: Suite, selection: Selection) -> Grid:
    standings = Standings(suite, selection)
    refuse_long(min(len(standings), selection.top or len(standings)))
    table = table_of(standings, slice(selection.top))
    caption = boards_caption(f"Suite {suite}", standings.editions, selection.in_words)
    return table._replace(rows=captioned(table.rows, caption))


def table_of(standings: Standings, window: slice) -> Grid:
    shown: Places = np.arange(len(standings))[window]
    step = _CELLS_AT_ONCE // len(standings.editions)
    batches = (rows_at(standings, shown[at : at + step]) for at in range(0, len(shown), step))
    return grid_of(standings, [row for batch in batches for row in batch])


def grid_of(standings: Standings, rows: Sequence[Row]) -> Grid:
    return Grid("boards", standings.metrics, standings.metric, rows, notices(standings))


def notices(standings: Standings) -> list[str]:
    """What a reader of its table should know."""
    found = []
    if standings.is_by_rank and standings.suite.rank_by == "score":
        found.append(f"{why_no_mean(standings.metrics)} So this ranks by mean rank.")
    for edition in standings.editions:
        if missing := missing_entries(edition):
            found.append(f"{edition.board}: {missing}")
    if sealed := [each.board.name for each in standings.editions if each.board.is_sealed]:
        found.append(f"From the public part only, until the final ranking: {', '.join(sealed)}.")
    return found


def table_of_jobs(suite: Suite, methods: Sequence[Sequence[Run | Submission]]) -> Grid:
    """A row for each method's runs, published or not, with the rank that it has or would have.

    A submission stands for one that has no run. The verdict is that of the first that failed.
    """
    standings, rows = Standings(suite, Selection()), []
    listed = standings.cells["run"]
    for jobs in methods:
        cells = _cells_of([job for job in jobs if isinstance(job, Run)], standings.editions)
        if cells["run"].any():
            (row,) = rows_at(standings, np.array([standings.admit(cells)]))
            if row["rank"] and not (listed == cells["run"]).all(1).any():
                row["hypothetical"] = True
        else:
            row = unranked_row(jobs[0].version.method.name, jobs[0].params, [*standings.metrics])
        rows.append(row | {"verdict": min(jobs, key=lambda job: job.verdict == Verdict.OK).verdict})
    return grid_of(standings, rows)


def _cells_of(runs: Sequence[Run], editions: Sequence[Edition]) -> Cells:
    """Where a board has moved since, the run's copy stands for it."""
    places, cells = {each.pk: at for at, each in enumerate(editions)}, np.zeros(len(editions), CELL)
    for run in (copy for each in runs for copy in each.on_every_edition()):
        if (at := places.get(run.edition_id)) is not None:
            for score in run.scores.filter(part=shown_part(editions[at].board)):
                cells[at] = cell_of(run, score)[0]
    return cells


def rows_at(standings: Standings, shown: Places) -> list[Row]:
    cells, boards, bests = standings.cells[shown], list(standings.metrics), standings.bests
    margins = standings.margins(shown, np.stack([bests, np.zeros_like(bests)]))
    has, oriented = cells["run"] > 0, cells["standing"][..., 0]
    behind = standings.cells["standing"][bests, np.arange(len(boards)), 0] - oriented
    is_best, is_like_best = has & (behind == 0), has & (behind > 0) & (behind <= margins[:, 0])
    overall = standings.overall[shown]
    reach = standings.overall_margins(shown, 0, margins[:, 1])
    like_leader = standings.overall[0, 0] - overall[:, 0] <= reach
    signs = [metric.oriented(1) for metric in standings.metrics.values()]
    scores = np.ma.masked_array(oriented * signs + 0.0, ~has).tolist()
    first = cells["scored"][np.arange(len(cells)), has.argmax(1)].tolist()
    found = by_key(Score.objects.filter(pk__in=numbered(first))).values_list(
        "pk", *OF_SCORE.values()
    )
    about = {pk: dict(zip(OF_SCORE, values, strict=True)) for pk, *values in found}
    rows = []
    for at, place in enumerate(shown.tolist()):
        if not (row := about.get(first[at])):  # Its board was deleted this moment.
            continue
        del row["run"]
        score, *ends = map(standings.metric.oriented, overall[at].tolist())
        is_ranked, runs = place < standings.ranked, cells["run"][at].tolist()
        row |= {
            "pretrained": bool(cells["pretrained"][at].any()),
            "extra_data": bool(cells["extra_data"][at].any()),
            "rank": int(standings.ranks[place]) if is_ranked else None,
            "like_leader": bool(like_leader[at]) if is_ranked else None,
            "ranked_by": standings.metric.name,
            "score": score if is_ranked else None,
            "score_interval": sorted(ends) if is_ranked else None,
            "boards": dict(zip(boards, scores[at], strict=True)),
            "runs": dict(compress(zip(boards, runs, strict=True), runs)),
            "best_on": list(compress(boards, is_best[at].tolist())),
            "like_best_on": list(compress(boards, is_like_best[at].tolist())),
        }
        rows.append(row)
    return rows

"""Which of a team's entries counts. They rank as a suite's rows do, on one board or several."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from sightbench.core.tasks.metrics import in_task, metric_of, standing
from sightbench.site.boards.models import Edition
from sightbench.site.contests.models import Stage
from sightbench.site.contests.results import Result, results_in
from sightbench.site.runs.models import Entry, Run, Score
from sightbench.site.suites.columns import CELL
from sightbench.site.suites.standings import Tally

Part = Score.Part
Rows = Sequence[Sequence[int]]  # Of runs, each with one on every edition.


class Ranked(Tally):
    """`order` has the places of its rows in what was given."""

    def __init__(self, stage: Stage, editions: Sequence[Edition], rows: Rows, part: Part) -> None:
        cells = np.zeros((len(rows), len(editions)), CELL)
        cells["method"] = np.arange(len(rows))[:, None]
        metrics = [edition.metric for edition in editions]
        for at, edition in enumerate(editions if rows else ()):
            runs = cells["run"][:, at] = [row[at] for row in rows]
            # A board without a private part stands with its only one.
            scores = _scores(edition, runs, part if edition.board.private_share else Part.PUBLIC)
            cells["scored"][:, at] = [each[0] for each in scores]
            cells["standing"][:, at] = [each[1:] for each in scores]
            figures = Score.objects.get(pk=scores[0][0]).figures
            metrics[at] = in_task(metric_of(figures), edition.board.task)
        super().__init__(editions, metrics, stage.rank_by)
        self.rank(cells)
        if len(editions) == 1:
            self.metric, self.is_by_rank = metrics[0], False
            self.overall = self.cells["standing"][:, 0]
        self.order: list[int] = self.cells["method"][:, 0].tolist()


def counted_in(stage: Stage, editions: Sequence[Edition]) -> list[Result]:
    """Those that count, or would if the phase closed now. No private score has a say."""
    results = results_in(stage, editions)
    if stage.settled_at:
        return [each for each in results if each.counts]
    # A team that is let back in has its entry, on whichever edition that stands by then.
    kept, barred = set[int](), Run.objects.filter(disqualifications__contest=stage.contest)
    while numbers := set(barred.values_list("pk", flat=True)) - kept:
        kept, barred = kept | numbers, Run.objects.filter(earlier__in=numbers)
    results = [each for each in results if kept.issuperset(each.unpublished)]
    if stage.rerun_only:
        return results
    ordered = results
    if stage.entry != "last":
        ordered = _worst_first(stage, editions, results, Part.PUBLIC)
    if stage.entry == "picked":
        ordered.sort(key=lambda each: each.picked)
    by_team = defaultdict(list)
    for each in ordered:
        by_team[each.team].append(each.entry)
    counted = set(chain.from_iterable(own[-(stage.picks or 1) :] for own in by_team.values()))
    return [each for each in results if each.entry in counted]


def best_of(
    stage: Stage, editions: Sequence[Edition], counted: Sequence[Result], part: Part
) -> list[Result]:
    """One for each team that is not disqualified."""
    barred = set(stage.contest.disqualifications.values_list("team", flat=True))
    results = [each for each in counted if each.team not in barred]
    if len({each.team for each in results}) < len(results):
        results = _worst_first(stage, editions, results, part)
    return list({each.team: each for each in results}.values())


def _worst_first(
    stage: Stage, editions: Sequence[Edition], results: Sequence[Result], part: Part
) -> list[Result]:
    """Among equals, the newest is the best."""
    ranked = Ranked(stage, editions, [each.runs for each in results], part)
    places = zip((-ranked.ranks).tolist(), ranked.order, strict=True)
    return [results[at] for _, at in sorted(places)]


def _scores(
    edition: Edition, runs: Sequence[int], part: Part
) -> list[tuple[int, float, float, float]]:
    """Each run's, with its standing. The board's list has that ready for the published ones."""
    listed = Entry.objects.filter(edition=edition, listing=Entry.listing_of(part, best=False))
    rows = listed.values_list("run", "scored", "score", "low", "high")
    found = {each[0]: each[1:] for each in rows}
    rest = Score.objects.filter(run__in=set(runs) - found.keys(), part=part).defer("sketch")
    found |= {each.run_id: (each.pk, *standing(each.figures)) for each in rest}
    return [found[run] for run in runs]

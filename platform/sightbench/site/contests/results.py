"""What a phase's attempts have scored."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import F

from sightbench.site.accounts.models import Team
from sightbench.site.boards.models import Board, Edition
from sightbench.site.contests.models import Attempt, Stage
from sightbench.site.leaderboards.joins import by_key
from sightbench.site.runs.models import Run, Score, Submission
from sightbench_judge.verdicts import Verdict


class Result(NamedTuple):
    """An attempt, in plain numbers, since a phase can have tens of thousands."""

    entry: int
    team: int
    picked: bool
    counts: bool
    runs: list[int]  # One on each of the phase's boards, with a score.
    unpublished: list[int]  # Of those.


def has_failed(submission: Submission) -> bool:
    return submission.last_job.is_done and submission.last_job.verdict != Verdict.OK


def standing_part(attempt: Attempt, board: Board) -> Submission:
    """The newest there that has not failed, or else the newest."""
    parts = attempt.parts.filter(board=board).order_by("-pk")
    return min(parts, key=has_failed)


def editions_of(stage: Stage) -> list[Edition]:
    """By the names of their boards. A move after the end leaves the final ranking as it was."""
    editions = Edition.objects.ready().filter(board__stages=stage)
    if final_at := stage.contest.final_at:
        editions = editions.filter(created_at__lte=final_at)
    editions = editions.select_related("board__dataset", "board__phase")
    return list({e.board_id: e for e in editions.order_by("board__name", "number")}.values())


def results_in(stage: Stage, editions: Sequence[Edition], team: Team | None = None) -> list[Result]:
    """Those with a score on every board, from the oldest. A rerun is older than any upload."""
    own = {"team": team} if team else {}
    attempts = stage.attempts.filter(**own)
    runs = Run.objects.filter(edition__board__in=[each.board_id for each in editions], **own)
    later: dict[int | None, int] = dict(runs.exclude(earlier=None).values_list("earlier", "pk"))
    scored = by_key(runs.filter(edition__in=editions)).filter(scores__part=Score.Part.PUBLIC)
    by_run = {run: rest for run, *rest in scored.values_list("pk", "edition", "published")}
    parts = by_key(Attempt.parts.through.objects.filter(attempt__in=attempts))
    found = defaultdict[int, dict[int, int]](dict)
    run: int | None
    for attempt, run in parts.order_by("submission").values_list("attempt", "submission__run"):
        while run and run not in by_run:
            run = later.get(run)
        if run:
            found[attempt][by_run[run][0]] = run
    results = []
    ordered = attempts.order_by(F("source").asc(nulls_last=True), "sent_at", "pk")
    for entry, sender, picked, counts in ordered.values_list("pk", "team", "picked", "counts"):
        if len(found[entry]) == len(editions):
            whole = [found[entry][edition.pk] for edition in editions]
            unpublished = [run for run in whole if not by_run[run][1]]
            results.append(Result(entry, sender, picked, counts, whole, unpublished))
    return results

"""Takes a contest through its phases: records entries, starts reruns, and ends it."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from sightbench.site.boards.models import Board
from sightbench.site.contests.models import Attempt, Contest, Stage
from sightbench.site.contests.rankings import counted_in
from sightbench.site.contests.results import editions_of
from sightbench.site.jobs.models import Job
from sightbench.site.jobs.queues import enqueue
from sightbench.site.methods.models import Kind
from sightbench.site.runs.entries import relist
from sightbench.site.runs.finals import is_final, unfinished_on
from sightbench.site.runs.models import Entry, Run, Submission


def advance_contests() -> None:
    """A chore, for those that no one is looking at."""
    for contest in Contest.objects.filter(final_at=None):
        advance(contest)


def advance(contest: Contest) -> None:
    """Does all that is due. Call it with no board locked."""
    if contest.final_at:
        return
    while _next_step(contest):
        with transaction.atomic():
            contest.lock()  # Whatever was admitted in time is now on record.
            match _next_step(contest):
                case Stage() as stage:
                    _settle(stage)
                case (stage, entries):
                    for entry in entries:
                        _carry(entry, stage)
    is_settled = not contest.stages.filter(settled_at=None).exists()
    if is_settled and all(is_final(board) for board in contest.boards if board.private_share):
        Contest.objects.filter(pk=contest.pk, final_at=None).update(final_at=timezone.now())
        contest.refresh_from_db()


def awaited(stage: Stage) -> str | None:
    """What must happen before its entries are recorded."""
    if stage.last_deadline > timezone.now():
        return "the last team's deadline"
    parts = Submission.objects.filter(part_of__stage=stage)
    is_pending = ~Q(state=Job.State.DONE) | Q(run__in=Run.objects.unfinished())
    if parts.filter(is_pending).exists():
        return "the runs that were submitted in time"
    is_last = not stage.contest.stages.filter(opens_at__gt=stage.opens_at).exists()
    # Before the last phase, a board's other runs may be those of the next one.
    boards = stage.contest.boards if is_last else stage.boards.all()
    return next(filter(None, (unfinished_on(board, is_last) for board in boards)), None)


def run_again(part: Submission, board: Board, publishes: bool = True) -> Submission:
    """It is checked as any upload is, and spends none of a phase's quota."""
    again = Submission(
        phase=board.phase,
        board=board,
        version=part.version,
        params=part.params,
        author=part.author,
        team=part.team,
        publishes=publishes,
        queue="checks",
        sender=part.sender,
    )
    enqueue(again)
    return again


def _next_step(contest: Contest) -> Stage | tuple[Stage, list[Attempt]] | None:
    """The first phase that is not settled: with the entries to rerun there, or due itself."""
    before = None
    for stage in contest.schedule:
        if not stage.settled_at:
            if before and stage.rerun and stage.has_opened:
                # A disqualified team's too: it may be reinstated when no run can count any more.
                due = before.attempts.filter(counts=True, copy=None).order_by("sent_at")
                if entries := list(due):
                    return stage, entries
            return None if awaited(stage) else stage
        before = stage
    return None


def _carry(entry: Attempt, stage: Stage) -> None:
    """On a board that both phases have, its run stands. Predictions fit no other board."""
    parts = list(entry.parts.order_by("pk"))
    copy = stage.attempts.create(team=entry.team, source=entry, sent_at=entry.sent_at)
    for board in stage.boards.all():
        if there := [part for part in parts if part.board_id == board.pk]:
            copy.parts.add(*there)
        elif parts[0].version.kind == Kind.CODE:
            copy.parts.add(run_again(parts[0], board))


def _settle(stage: Stage) -> None:
    counted = [each.entry for each in counted_in(stage, editions_of(stage))]
    stage.attempts.filter(pk__in=counted).update(counts=True)
    stage.settled_at = timezone.now()
    stage.save(update_fields=["settled_at"])
    if not stage.contest.stages.filter(settled_at=None).exists():
        _record_on_boards(stage.contest)


def _record_on_boards(contest: Contest) -> None:
    """On a board's own final ranking, a team stands with its entries to the last phase there."""
    entries: dict[Board, list[int]] = {}
    for stage in contest.schedule:
        results = counted_in(stage, editions := editions_of(stage))
        entries |= {e.board: [each.runs[at] for each in results] for at, e in enumerate(editions)}
    for board, runs in entries.items():
        if board.private_share:
            board.phase.final_entries.add(*runs)
            listed = board.edition.runs.filter(entries__listing=Entry.Listing.BEST)
            for run in listed.exclude(team=None):
                relist(run)

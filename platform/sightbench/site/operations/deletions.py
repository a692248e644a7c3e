"""Deleting is for good, so it takes the name twice, after saying what would be lost."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Q, QuerySet

from sightbench.core.errors import Refusal
from sightbench.core.figures import series
from sightbench.site.boards.audiences import contest_of
from sightbench.site.boards.models import Board, Phase
from sightbench.site.boards.withholdings import mark_deleted, release
from sightbench.site.contests.models import Contest
from sightbench.site.datasets.exposure import record_exposure_of
from sightbench.site.datasets.models import Dataset
from sightbench.site.jobs.sweeper import take_back_expired
from sightbench.site.leaderboards.models import Snapshot
from sightbench.site.runs.models import Run, Submission
from sightbench.site.suites.models import Suite


def board_losses(board: Board) -> str:
    """What deleting it would lose. Refuses if it cannot be deleted."""
    boards = _with_variants(board)
    if Snapshot.objects.filter(edition__board__in=boards).exists():
        raise Refusal(
            f"{board} has a frozen leaderboard, which papers may cite. Unlist the board instead."
        )
    if suite := Suite.objects.filter(places__board__in=boards).first():
        raise Refusal(f"{board} is part of the suite {suite}. Take it out of that first.")
    if contest := contest_of(board.pk):
        raise Refusal(f"{board} is part of the contest {contest}. Delete that first.")
    take_back_expired()  # No scheduler may be there to do it.
    runs = Run.objects.filter(edition__board__in=boards)
    if running := runs.filter(state=Run.State.RUNNING).first():
        raise Refusal(f"Run {running.pk} on {board} is running. Cancel it, or let it end.")
    counts = {"run": runs.count(), "submission": board.submissions.count()}
    return losses(board.name, counts)


@transaction.atomic
def delete_board(board: Board, confirmation: str, *, reveal: bool = False) -> None:
    """A hidden board's test pictures stay withheld, unless `reveal` releases them."""
    dataset = board.dataset
    board.lock()  # First, as a move does.
    dataset.lock()
    require_confirmation(board.name, confirmation, board_losses(board))
    boards = list(_with_variants(board))
    for each in boards:
        each.submissions.all().delete()
    Run.objects.filter(edition__board__in=boards).only("pk").delete()
    Board.objects.filter(pk__in=[each.pk for each in boards]).delete()
    Phase.objects.filter(pk__in=[each.phase_id for each in boards]).delete()
    mark_deleted(board)
    if reveal:
        release(dataset)


def _with_variants(board: Board) -> QuerySet[Board]:
    """Its sweeps made unlisted boards for other protocol settings."""
    return Board.objects.filter(Q(pk=board.pk) | Q(variant__base=board))


def suite_losses(suite: Suite) -> str:
    return f"{losses(suite.name, {})} Its boards keep all of their runs."


def delete_suite(suite: Suite, confirmation: str) -> None:
    require_confirmation(suite.name, confirmation, suite_losses(suite))
    suite.delete()


def contest_losses(contest: Contest) -> str:
    counts = {"entrant": contest.entrants.count(), "announcement": contest.announcements.count()}
    return (
        f"{losses(contest.name, counts)} Its boards keep their runs and their closing time, and "
        "are open to all who see their datasets."
    )


@transaction.atomic
def delete_contest(contest: Contest, confirmation: str) -> None:
    contest.lock()
    require_confirmation(contest.name, confirmation, contest_losses(contest))
    phases = [stage.phase_id for stage in contest.schedule]
    for board in contest.boards:
        Submission.objects.filter(board=board).update(phase=board.phase)
    contest.delete()
    Phase.objects.filter(pk__in=phases).delete()


def dataset_losses(dataset: Dataset) -> str:
    """What deleting it would lose. Refuses if it cannot be deleted."""
    if boards := list(dataset.boards.values_list("name", flat=True)):
        raise Refusal(f"{dataset} has boards. Delete them first: {', '.join(boards)}.")
    counts = {
        "version": dataset.versions.count(),
        "image": dataset.latest.image_count,
        "unpublished edit": dataset.edits.filter(version=None).count(),
    }
    released = " Wherever else they stand, the images that it withholds are released."
    return losses(dataset.name, counts) + released * dataset.withholdings.exists()


@transaction.atomic
def delete_dataset(dataset: Dataset, confirmation: str) -> None:
    """What it kept back is released. Its files stay in the store until they are collected."""
    dataset.lock()
    require_confirmation(dataset.name, confirmation, dataset_losses(dataset))
    record_exposure_of(dataset)
    dataset.delete()


def losses(name: str, counts: Mapping[str, int]) -> str:
    lost = [f"{count:,} {kind}{'s' * (count != 1)}" for kind, count in counts.items() if count]
    return f"This deletes {name} for good{f', with {series(lost)}' if lost else ''}."


def require_confirmation(name: str, confirmation: str, lost: str) -> None:
    if confirmation != name:
        raise Refusal(f"Nothing was deleted: confirm with the name {name!r}. {lost}")

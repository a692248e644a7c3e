"""What a board's leading entries show together: other boards, doubtful labels, podiums."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

from django.db.models import Q, QuerySet

from sightbench.core.statistics.confusion import suspects
from sightbench.core.tasks.metric import Metric
from sightbench.core.tasks.metrics import METRICS
from sightbench.site.accounts.copiers import Copier
from sightbench.site.accounts.roles import Viewer, team_id
from sightbench.site.boards.models import Board, Edition
from sightbench.site.datasets.organisers import manages
from sightbench.site.leaderboards.analysis import Examined, Picture, pictures, require_task
from sightbench.site.leaderboards.ranking import EVERYTHING, Ranking, Selection, within
from sightbench.site.runs.models import Run
from sightbench.site.runs.models.run import open_to
from sightbench.site.statements import built_once

LEADING = 20
_RANKED_BY = "scored__figures__ranked_by"


class Named(TypedDict):
    run: int
    label: str
    team: str | None


class Scores(Named):
    scores: list[float | None]  # On each of the boards.


class SideBySide(TypedDict):
    boards: list[str]
    ranked_by: list[str]  # For each.
    results: list[Scores]


class Doubt(Picture):
    votes: int
    of: int


class Leader(NamedTuple):
    label: str
    score: float
    mean_ms: float | None
    metric: Metric


def leading_runs(edition: Edition) -> list[Run]:
    first = within(Ranking(edition, Selection()).selected(), slice(LEADING))
    entries = first.select_related("run__version__method", "run__team")
    runs = [entry.run for entry in entries.defer("run__log")]
    for run in runs:
        run.edition = edition
    return runs


def unfinished_runs(edition: Edition, viewer: Viewer) -> list[Run]:
    """The next few, with those that are running first, for a viewer who sees the board."""
    if isinstance(viewer, Copier):  # A copy would show them as under way for good.
        return []
    shown = Q() if manages(viewer, edition.board) else open_to(team_id(viewer))
    return _unfinished(edition.pk, shown)


@built_once
def _unfinished(edition: int, shown: Q) -> QuerySet[Run]:
    runs = Run.objects.unfinished().filter(shown, edition=edition)
    return runs.select_related("version__method").defer("log").order_by("-state", "pk")[:8]


def count_unfinished(editions: Sequence[Edition], viewer: Viewer) -> int:
    """Most often there is none, which is quicker to tell than who may see which."""
    if not _any_unfinished(tuple(each.pk for each in editions)):
        return 0
    return Run.objects.visible_to(viewer).unfinished().filter(edition__in=editions).count()


@built_once
def _any_unfinished(editions: tuple[int, ...]) -> QuerySet[Run, Any]:
    return Run.objects.unfinished().filter(edition__in=editions).values("pk")[:1]


def named(run: Run) -> Named:
    return Named(run=run.pk, label=run.label, team=run.team.name if run.team else None)


def newest_editions(boards: Iterable[Board]) -> list[Edition]:
    editions = Edition.objects.current().filter(board__in=boards)
    return list(editions.select_related("board__dataset", "board__phase").order_by("board__name"))


def beside(edition: Edition, viewer: Viewer) -> list[Edition]:
    """It, and then those of the other boards of its dataset and task."""
    board = edition.board
    alike = Board.objects.visible_to(viewer).filter(dataset=board.dataset, task=board.task)
    return [edition, *newest_editions(alike.filter(listed=True).exclude(pk=board.pk))]


def side_by_side(edition: Edition, viewer: Viewer) -> SideBySide:
    """The same code with the same parameters, on the other boards of this dataset and task."""
    editions, runs = beside(edition, viewer), leading_runs(edition)
    fields = ("run__version", "scored__label", "score")
    columns, metrics = [], ranking_metrics(editions)
    for each in editions:
        listed = Ranking(each, EVERYTHING).listed.order_by("run_id")
        same = listed.filter(run__version__in=[run.version_id for run in runs])
        if each is edition:
            same = same.filter(run__in=[run.pk for run in runs])
        found, oriented = same.values_list(*fields), each.metric.oriented
        columns.append({(version, label): oriented(score) for version, label, score in found})
    return SideBySide(
        boards=[each.board.name for each in editions],
        ranked_by=[metric.name for metric in metrics],
        results=[
            {**named(run), "scores": [each.get((run.version_id, run.label)) for each in columns]}
            for run in runs
        ],
    )


def doubtful_labels(edition: Edition) -> list[Doubt]:
    require_task(edition.board, lambda task: task.has_classes)
    runs = [Examined.of(run) for run in leading_runs(edition)]
    if not runs:
        return []
    unknown = runs[0].split.unknown  # No method can name these, so no answer casts doubt on them.
    found = suspects(runs[0].truths, [each.labels for each in runs])
    found = [each for each in found if runs[0].truths[each.place] not in unknown]
    shown = pictures(runs[0], (each.place for each in found))
    return [
        {**picture, "answer": each.answer, "votes": each.votes, "of": len(runs)}
        for picture, each in zip(shown, found, strict=True)
    ]


def ranking_metrics(editions: Sequence[Edition]) -> list[Metric]:
    """Those of their entries, for a page that has no rows to tell them."""
    leaders = podiums(editions)
    return [leaders[each.pk][0].metric if leaders[each.pk] else each.metric for each in editions]


def podiums(editions: Sequence[Edition]) -> dict[int, list[Leader]]:
    """The first three of each edition, by its id, in one query."""
    found: dict[int, list[Leader]] = {edition.pk: [] for edition in editions}
    metrics = {edition.pk: edition.metric for edition in editions}
    if editions:
        first, *others = (
            within(Ranking(each, Selection()).selected(), slice(3))
            .order_by()
            .values_list("edition", "score", "run", "scored__label", "mean_ms", _RANKED_BY)
            for each in editions
        )
        rows = first.union(*others).order_by("-score", "run")
        for edition, score, _, label, mean_ms, ranked_by in rows:
            # Accuracy stands in where the images do not allow the board's metric.
            metric = metrics[edition] if metrics[edition].is_own else METRICS[ranked_by]
            found[edition].append(Leader(label, metric.oriented(score), mean_ms, metric))
    return found

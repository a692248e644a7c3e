"""Finds what an address names, as far as the viewer may see it."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, cast

import msgspec
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from sightbench.core.errors import Refusal
from sightbench.core.methods.presets import Preset, presets
from sightbench.core.samples import Sample
from sightbench.site.accounts.copiers import Copier
from sightbench.site.accounts.models import User
from sightbench.site.accounts.roles import OPERATOR, VISITOR, Viewer
from sightbench.site.boards.models import Board, Edition
from sightbench.site.boards.secrecy import shows_details
from sightbench.site.datasets.galleries import Gallery
from sightbench.site.datasets.models import Dataset, Upload, Version
from sightbench.site.datasets.secrecy import visible_gallery
from sightbench.site.leaderboards.analysis import (
    Examined,
    in_slice,
    matching_images,
    only_right,
    require_task,
)
from sightbench.site.leaderboards.comparisons import check_comparable
from sightbench.site.leaderboards.matrix import confusion_matrix
from sightbench.site.leaderboards.models import Snapshot
from sightbench.site.leaderboards.objects import Counted, counted
from sightbench.site.leaderboards.snapshots import Frozen
from sightbench.site.methods.models import MethodVersion
from sightbench.site.runs.models import Move, Run, Score, Submission
from sightbench.site.runs.visibility import listed_runs, readable_versions
from sightbench.site.statements import built_once
from sightbench.site.storage import blobs
from sightbench.site.suites.models import Suite, SuiteSubmission
from sightbench.site.sweeps.models import Sweep
from sightbench.site.sweeps.publication import readable_sweeps
from sightbench.site.tryouts.models import Tryout
from sightbench.site.web.guards import dataset_managers_only, maintainers_only
from sightbench.site.web.parameters import OfEdition


def find_dataset(viewer: Viewer, name: str) -> Dataset:
    return get_object_or_404(Dataset.objects.visible_to(viewer), name=name)


def managed_holder(viewer: Viewer, name: str | None) -> Dataset | None:
    """A dataset that keeps pictures back. No name stands for the maintainers' deleted ones."""
    (dataset_managers_only if name else maintainers_only).require(viewer, name or "")
    return Dataset.objects.named(name) if name else None


def find_version(viewer: Viewer, name: str, number: int | str | None = None) -> Version:
    dataset = find_dataset(viewer, name)
    if number is None or number == "":
        return dataset.latest
    try:
        return dataset.versions.get(number=number)
    except (Version.DoesNotExist, ValueError):
        raise Http404 from None


def find_picture(viewer: Viewer, name: str, number: int, pixels: str) -> Sample:
    gallery = visible_gallery(find_version(viewer, name, number), viewer)
    if sample := gallery.with_pixels(pixels):
        return sample
    raise Http404


def find_sample(gallery: Gallery, request: HttpRequest) -> Sample:
    if sample := gallery.by_path.get(request.GET.get("path", "")):
        return sample
    raise Http404


def board_sample(viewer: Viewer, name: str, number: int, position: int) -> tuple[Edition, Sample]:
    """A sample of an edition's split, if it is one that `viewer` may see."""
    edition = get_object_or_404(find_board(viewer, name).editions, number=number)
    if not shows_details(edition, viewer) or position >= len(edition.split.samples):
        raise Http404
    return edition, edition.split.samples[position]


def find_board(viewer: Viewer, name: str) -> Board:
    boards = Board.objects.visible_to(viewer).select_related("dataset", "phase")
    return get_object_or_404(boards, name=name)


def find_suite(viewer: Viewer, name: str) -> Suite:
    public = _sees_all_public(viewer) and "\0" not in name and _public_suite(name)
    return public[0] if public else get_object_or_404(Suite.objects.visible_to(viewer), name=name)


@built_once
def _public_suite(name: str) -> QuerySet[Suite]:
    return Suite.objects.visible_to(VISITOR).filter(name=name)


def _sees_all_public(viewer: Viewer) -> bool:
    return not isinstance(viewer, Copier)


def own_suite_submission(viewer: Viewer, number: int) -> SuiteSubmission:
    own = SuiteSubmission.objects.visible_to(viewer).select_related("suite")
    return get_object_or_404(own, pk=number)


def managed_boards(viewer: Viewer, names: Sequence[str]) -> list[Board]:
    """Those that a suite of the viewer's can hold."""
    return [Board.objects.managed_by(viewer).named(name) for name in names]


def find_move(viewer: Viewer, name: str, number: int) -> Move:
    moves = Move.objects.select_related("edition__board__phase")
    return get_object_or_404(moves, edition__board=find_board(viewer, name), edition__number=number)


def visible_run(viewer: Viewer, number: int) -> Run:
    return get_object_or_404(listed_runs(viewer), pk=number)


def visible_sweep(viewer: Viewer, number: int) -> Sweep:
    return get_object_or_404(readable_sweeps(viewer, Q(pk=number)))


def own_sweep(viewer: Viewer, number: int) -> Sweep:
    return get_object_or_404(Sweep.objects.managed_by(viewer), pk=number)


def own_tryout(user: User, number: int) -> Tryout:
    tryouts = Tryout.objects.select_related("run__edition__board__dataset", "run__version__method")
    return get_object_or_404(tryouts, pk=number, author=user)


def own_submission(viewer: Viewer, number: int) -> Submission:
    return get_object_or_404(Submission.objects.listed_for(viewer), pk=number)


def own_version(viewer: Viewer, method: int, number: int) -> MethodVersion:
    return get_object_or_404(readable_versions(viewer), method=method, number=number)


def own_upload(viewer: Viewer, number: int) -> Upload:
    return get_object_or_404(Upload.objects.visible_to(viewer), pk=number)


def preset_named(name: str) -> Preset:
    if name not in presets():
        raise Http404
    return presets()[name]


def find_snapshot(viewer: Viewer, key: str) -> tuple[Snapshot, Frozen]:
    visible = Snapshot.objects.filter(edition__board__in=Board.objects.visible_to(viewer))
    snapshot = get_object_or_404(visible.select_related("edition__board__dataset"), key=key)
    return snapshot, msgspec.json.decode(zlib.decompress(blobs.read(snapshot.content)), type=Frozen)


def find_edition(viewer: Viewer, name: str, number: int | None = None) -> Edition:
    """The newest, unless `number` names another. Its `newest` holds the newest's number."""
    for edition in [] if "\0" in name else _edition_called(name, number):
        is_shown = edition.is_public and _sees_all_public(viewer)
        if is_shown or Board.objects.visible_to(viewer).contains(edition.board):
            return cast(Edition, edition)
    raise Http404("There is no such board, or it has no such edition.")


@built_once
def _edition_called(name: str, number: int | None) -> QuerySet[Any]:
    editions = Edition.objects.ready().order_by("-number")
    newest = Subquery(editions.filter(board=OuterRef("board")).values("number")[:1])
    is_public = Exists(Board.objects.visible_to(VISITOR).filter(pk=OuterRef("board")))
    return (
        editions.filter(Q(number=number) if number else Q(), board__name=name)
        .select_related("board__dataset", "board__phase", "version")
        .defer("version__skipped")
        .annotate(newest=newest, is_public=is_public)[:1]
    )


def asked_edition(request: HttpRequest, name: str) -> Edition:
    """The one that the address names with `?edition=`, or else the newest."""
    return find_edition(request.user, name, OfEdition.read(request.GET).get("edition"))


def named_edition(name: str, number: int | None = None) -> Edition:
    """For commands and the local home, which see every board."""
    board = Board.objects.named(name)
    if number and number > board.edition.number:
        raise Refusal(f"{board} has no edition {number}: its newest is {board.edition.number}.")
    return find_edition(OPERATOR, name, number)


def scored_run(viewer: Viewer, number: int) -> Run:
    return get_object_or_404(
        listed_runs(viewer).defer("log"), scores__part=Score.Part.PUBLIC, pk=number
    )


def require_details(edition: Edition, viewer: Viewer) -> None:
    if not shows_details(edition, viewer):
        board = edition.board
        raise PermissionDenied(
            f"The test {board.what_is_hidden} of {board} are hidden. What you asked for would give "
            "them away, so only its organisers see it."
        )


def examined_run(viewer: Viewer, number: int) -> Examined:
    run = scored_run(viewer, number)
    require_details(run.edition, viewer)
    return Examined.of(run)


def chosen_images(viewer: Viewer, examined: Examined, given: Mapping[str, Any]) -> list[int]:
    """By the parameters of `ChoosingImages`."""
    if "against" in given:
        other = scored_run(viewer, given["against"])
        check_comparable([examined.run, other])
        places = only_right(examined, Examined.of(other))
    else:
        places = matching_images(examined, given["truth"], given["answer"], given["unanswered"])
    if given["others"]:
        columns = confusion_matrix(examined, given["around"]).answers
        places = [place for place in places if examined.labels[place] not in columns]
    return in_slice(examined, places, given["by"], given["value"]) if given["by"] else places


def scene_run(viewer: Viewer, number: int, report: str = "") -> Run:
    """A run whose answers are drawn, or one whose task makes this report."""
    run = scored_run(viewer, number)
    require_details(run.edition, viewer)
    require_task(run.edition.board, lambda t: report in t.reports if report else not t.has_classes)
    return run


def chosen_objects(viewer: Viewer, number: int, given: Mapping[str, Any]) -> Counted | None:
    """By the parameters of `ChoosingObjects`. None if they choose none, as for any other task."""
    if not any(value is not False for value in given.values()):
        return None
    return counted(scene_run(viewer, number, "objects"), given)

"""Folds, samples and lossless images, whole, for work on another machine."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from django.http import StreamingHttpResponse
from django.shortcuts import get_list_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, permission_classes
from rest_framework.permissions import AllowAny, IsAuthenticated
from rest_framework.request import Request

from sightbench.core.errors import Refusal
from sightbench.core.frozen_board import FrozenBoard
from sightbench.core.limits import PICTURES_A_REQUEST
from sightbench.core.samples import Sample
from sightbench.site.accounts.rate_limits import client_of, limit_client
from sightbench.site.accounts.roles import Viewer
from sightbench.site.boards.handouts import pictures_for_entrants, without_test_truth
from sightbench.site.boards.models import Board, Edition
from sightbench.site.boards.secrecy import shows_details
from sightbench.site.contests.entrants import admitted
from sightbench.site.contests.models import Contest
from sightbench.site.datasets.models import Dataset
from sightbench.site.datasets.secrecy import visible_gallery, visible_samples
from sightbench.site.runs.terms import terms_of
from sightbench.site.storage import blobs
from sightbench.site.web.downloads import pictures_response
from sightbench.site.web.forms import validated
from sightbench.site.web.lookups import find_edition, find_version, require_details

_RATE = "60/min"
_PIECE = 2**18
_SAMPLES_A_PIECE = 1000


class PicturesSerializer(serializers.Serializer[Any]):
    pixels = serializers.ListField(
        child=serializers.CharField(max_length=32),
        min_length=1,
        max_length=PICTURES_A_REQUEST,
        help_text="The hashes of the images, as their samples give them.",
    )


@extend_schema(responses=OpenApiTypes.OBJECT)
@api_view()
@permission_classes([AllowAny])
def folds(request: Request, name: str) -> StreamingHttpResponse:
    """The newest edition's `terms`, and its `split`: samples, and folds as positions in them.

    Where only the labels are hidden, an entrant gets each test sample's id as its `path`, and
    no truth. Where the images are hidden too, a contest's entrant gets no test samples.
    """
    edition = find_edition(request.user, name)
    if not (edition.board.hidden_labels or _has_entered(request.user, edition.board)):
        require_details(edition, request.user)
    limit_bulk(request)
    terms = terms_of(edition)
    if shows_details(edition, request.user):
        pieces = _frozen_board(msgspec.json.encode(terms), blobs.local_path(edition.folds))
    else:
        terms = msgspec.structs.replace(terms, scorer=None, hides_labels=True)
        board = FrozenBoard(terms, without_test_truth(edition, request.user))
        pieces = iter([msgspec.json.encode(board)])
    return StreamingHttpResponse(pieces, content_type="application/json")


@extend_schema(responses={200: {"type": "array", "items": {"type": "object"}}})
@api_view()
@permission_classes([AllowAny])
def samples(request: Request, name: str, number: int) -> StreamingHttpResponse:
    """All of a version's samples in one list. Test images of hidden boards are left out."""
    visible = visible_samples(find_version(request.user, name, number), request.user)
    limit_bulk(request)
    return StreamingHttpResponse(_listed(visible), content_type="application/json")


@extend_schema(
    request=PicturesSerializer, responses={(200, "application/zip"): OpenApiTypes.BINARY}
)
@api_view(["POST"])
@permission_classes([IsAuthenticated])
def pictures(request: Request, name: str, number: int) -> StreamingHttpResponse:
    """A zip of these images, each named by its hash: exact pixels, upright, without metadata.

    Of a private dataset, a contest's entrant gets those that its boards' `folds/` name.
    """
    limit_bulk(request)
    with_pixels = _finder(request.user, name, number)
    wanted = dict.fromkeys(validated(PicturesSerializer, request.data)["pixels"])
    found = [sample for pixels in wanted if (sample := with_pixels(pixels))]
    if len(found) < len(wanted):
        raise Refusal(f"Version {number} of {name} lacks some of these images, or withholds them.")
    return pictures_response(found)


def limit_bulk(request: Request) -> None:
    limit_client(client_of(request), "bulk", _RATE)


def _has_entered(viewer: Viewer, board: Board) -> bool:
    contest = Contest.objects.filter(stages__boards=board).first()
    return bool(contest and viewer.pk and admitted(contest).filter(user=viewer.pk).exists())


def _finder(viewer: Viewer, name: str, number: int) -> Callable[[str], Sample | None]:
    if Dataset.objects.visible_to(viewer).filter(name=name).exists():
        return visible_gallery(find_version(viewer, name, number), viewer).with_pixels
    boards = Board.objects.visible_to(viewer).filter(dataset__name=name)
    editions = Edition.objects.ready().filter(board__in=boards, version__number=number)
    return pictures_for_entrants(get_list_or_404(editions), viewer).get


def _frozen_board(terms: bytes, split: Path) -> Iterator[bytes]:
    """The split is stored as JSON already, so it is never held whole."""
    yield b'{"terms":%b,"split":' % terms
    with split.open("rb") as file:
        yield from iter(lambda: file.read(_PIECE), b"")
    yield b"}"


def _listed(visible: Sequence[Sample]) -> Iterator[bytes]:
    yield b"["
    for start in range(0, len(visible), _SAMPLES_A_PIECE):
        piece = list(visible[start : start + _SAMPLES_A_PIECE])
        yield b"," * bool(start) + msgspec.json.encode(piece)[1:-1]
    yield b"]"

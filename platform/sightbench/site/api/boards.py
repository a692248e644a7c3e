from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, status
from rest_framework.decorators import api_view, permission_classes
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from sightbench.core.methods.scorer_checks import chosen_scoring, try_scorer
from sightbench.core.scorings import Scoring
from sightbench.site.api.datasets import CONFIRM, picture_schema
from sightbench.site.api.permissions import (
    IsOrganiser,
    ManagesBoard,
    OpenToRead,
)
from sightbench.site.api.shapes import boards as shapes
from sightbench.site.boards.creation import new_board
from sightbench.site.boards.models import Board, Edition
from sightbench.site.boards.proposals import (
    Proposal,
    preview_board,
    propose,
    require_consent,
    warning_of_move,
)
from sightbench.site.boards.rules import edit_board, rules_of
from sightbench.site.boards.side_effects import require_no_reach_beyond
from sightbench.site.boards.summaries import current_editions, listed, summary_with_leaks
from sightbench.site.datasets.models import Dataset, Version
from sightbench.site.datasets.organisers import manages
from sightbench.site.leaderboards.rank_moves import PER_PAGE, describe_move, page_of_moves
from sightbench.site.operations.deletions import delete_board
from sightbench.site.runs.moves import change_metric, move_board, preview_move
from sightbench.site.web.conflicts import revision
from sightbench.site.web.forms import validated
from sightbench.site.web.guards import (
    dataset_managers_only,
    signed_in,
)
from sightbench.site.web.lookups import board_sample, find_board, find_move
from sightbench.site.web.pictures import picture_response

_REVEAL = OpenApiParameter("reveal", bool, description="Release what no other hidden board needs.")
_BY_FIELD = 'with "confirm": true'


class BoardList(OpenToRead):
    permission_classes = [IsOrganiser]
    serializer_class = shapes.BoardSerializer
    queryset = Board.objects.none()

    @extend_schema(
        operation_id="boards_list",
        parameters=[OpenApiParameter("dataset")],
        responses=shapes.BoardSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """The listed boards that you may see, and all that you manage."""
        boards = Board.objects.listed_for(request.user)
        if dataset := request.GET.get("dataset"):
            boards = boards.filter(dataset__name=dataset)
        page = self.paginate_queryset(current_editions(boards)) or []
        return self.get_paginated_response(listed(page, request.user))

    @extend_schema(request=shapes.NewBoardSerializer, responses={201: shapes.BoardSerializer})
    def post(self, request: Request) -> Response:
        """Create a board on a dataset's latest version, and freeze its folds."""
        proposal, is_confirmed = _proposal(request)
        require_consent(proposal.effects.warning, is_confirmed, _BY_FIELD)
        board = proposal.create()
        return Response(_described(board, request), status.HTTP_201_CREATED)


class BoardDetail(OpenToRead):
    permission_classes = [ManagesBoard]
    serializer_class = shapes.BoardSerializer

    def get(self, request: Request, name: str) -> Response:
        return Response(_described(find_board(request.user, name), request))

    @extend_schema(
        request=shapes.BoardChangesSerializer,
        responses=dict.fromkeys((200, 202), shapes.BoardSerializer),
    )
    def patch(self, request: Request, name: str) -> Response:
        """Change its description, closing time, quotas or metric. The rest is frozen.

        Another metric makes a new edition, and the reply is a 202 that names it.
        """
        board = find_board(request.user, name)
        changes = partial(validated, shapes.BoardChangesSerializer, request.data)
        # A scorer is tried before the lock is taken, since that can take seconds.
        scoring = _scoring(board, changes(_described(board, request)))
        if is_other := scoring != board.scoring:
            try_scorer(scoring, board.edition.split)
        with transaction.atomic():
            board.lock()
            given = changes(_described(board, request))
            edit_board(board, **{rule: given[rule] for rule in given.keys() & rules_of(board)})
        if is_other and (started := change_metric(board, scoring, signed_in(request))):
            following = {"next_edition": started.edition.number}
            return Response(_described(board, request) | following, status.HTTP_202_ACCEPTED)
        return Response(_described(board, request))

    @extend_schema(parameters=[CONFIRM, _REVEAL], responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Delete it for good, with its runs and submissions."""
        confirmation, reveal = request.GET.get("confirm", ""), request.GET.get("reveal") == "true"
        delete_board(find_board(request.user, name), confirmation, reveal=reveal)
        return Response(status=status.HTTP_204_NO_CONTENT)


class EditionList(generics.ListAPIView[Edition]):
    """The versions that a board has stood on, the newest first."""

    permission_classes = [AllowAny]
    serializer_class = shapes.EditionSerializer
    queryset = Edition.objects.none()

    def get_queryset(self) -> QuerySet[Edition]:
        board = find_board(self.request.user, self.kwargs["name"])
        return board.editions.select_related("version").order_by("-number")


@extend_schema(request=shapes.NewBoardSerializer, responses=shapes.BoardPreviewSerializer)
@api_view(["POST"])
@permission_classes([IsOrganiser])
def preview(request: Request) -> Response:
    """The folds that such a board would have. Nothing is created."""
    return Response(preview_board(_proposal(request)[0]))


@extend_schema(request=shapes.MoveTargetSerializer, responses=shapes.MovePreviewSerializer)
@api_view(["POST"])
@permission_classes([ManagesBoard])
def move_preview(request: Request, name: str) -> Response:
    """What moving the board would do. Nothing is changed."""
    board, version, scoring, _ = _move_target(request, name)
    return Response(preview_move(board, version, scoring))


@extend_schema(request=shapes.MoveTargetSerializer, responses={202: shapes.MoveSerializer})
@api_view(["POST"])
@permission_classes([ManagesBoard])
def move(request: Request, name: str) -> Response:
    """Move the board to another version or metric. Follow it at `editions/{number}/move/`."""
    board, version, scoring, is_confirmed = _move_target(request, name)
    require_consent(warning_of_move(board, version), is_confirmed, _BY_FIELD)
    started = move_board(board, version, signed_in(request), scoring)
    described = describe_move(started, page_of_moves(started), details=True)
    return Response(described, status.HTTP_202_ACCEPTED)


@extend_schema(
    parameters=[OpenApiParameter("page", int, description=f"Each has {PER_PAGE} ranks.")],
    responses=shapes.MoveSerializer,
)
@api_view()
@permission_classes([AllowAny])
def move_result(request: Request, name: str, number: int) -> Response:
    """Which ranks moved when the board came to this edition."""
    found = find_move(request.user, name, number)
    page = page_of_moves(found, request.GET.get("page"))
    return Response(describe_move(found, page, manages(request.user, found.edition.board)))


@picture_schema
@api_view()
@permission_classes([AllowAny])
def picture(request: Request, name: str, number: int, position: int) -> HttpResponse:
    """A sample of the edition's folds, as methods see it."""
    return picture_response(request, board_sample(request.user, name, number, position)[1])


def _proposal(request: Request) -> tuple[Proposal, bool]:
    options = validated(shapes.NewBoardSerializer, request.data)
    dataset, is_confirmed = options.pop("dataset"), options.pop("confirm")
    dataset_managers_only.require(request.user, dataset)
    board = new_board(dataset=Dataset.objects.named(dataset), **options)
    require_no_reach_beyond(request.user, board)
    return propose(board), is_confirmed


def _move_target(request: Request, name: str) -> tuple[Board, Version, Scoring | None, bool]:
    board = find_board(request.user, name)
    require_no_reach_beyond(request.user, board)
    given = validated(shapes.MoveTargetSerializer, request.data)
    scoring = _scoring(board, given) if given.get("rank_by") or given.get("scorer") else None
    return board, board.dataset.version(given.get("version")), scoring, given["confirm"]


def _scoring(board: Board, given: dict[str, Any]) -> Scoring:
    return chosen_scoring(board.scoring, given.get("rank_by"), given.get("scorer"))


def _described(board: Board, request: Request) -> dict[str, Any]:
    rules = shapes.BoardRulesSerializer(rules_of(board)).data
    return summary_with_leaks(board, request.user) | {
        "revision": revision({**rules, **board.scoring.stored})
    }

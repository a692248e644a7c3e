from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, permission_classes
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from sightbench.site.api.permissions import ManagesDataset
from sightbench.site.api.shapes.rows import shape
from sightbench.site.api.tryouts import ChosenMethod, Shown, shown
from sightbench.site.boards.models import Board
from sightbench.site.datasets.galleries import Filter
from sightbench.site.tryouts import photos, proposals
from sightbench.site.tryouts.models import Proposal
from sightbench.site.web.forms import validated
from sightbench.site.web.guards import signed_in
from sightbench.site.web.lookups import find_dataset


class NewProposal(ChosenMethod):
    board = serializers.CharField(help_text="On whose training images the method is fitted.")
    min_confidence = serializers.FloatField(
        default=None, allow_null=True, help_text="By default 0.25 for boxes, and none for labels."
    )
    filter = serializers.DictField(
        child=serializers.CharField(trim_whitespace=False),
        default=dict,
        help_text="As for an edit. Only unlabelled images are ever changed.",
    )


@extend_schema(
    request=NewProposal, responses=shape(Shown, 201) | shape(Shown, 202), tags=["datasets"]
)
@api_view(["POST"])
@permission_classes([ManagesDataset])
def start(request: Request, name: str) -> Response:
    """Have a published method label the draft's unlabelled images, marked as model-labelled.

    After a 202, ask at `url` until `state` is `done`. The edits `accept` and `reject` settle them.
    """
    dataset, given = find_dataset(request.user, name), validated(NewProposal, request.data)
    edition = Board.objects.visible_to(request.user).named(given["board"]).edition
    run = photos.chosen_run(edition, given.get("run"), given["method"])
    wanted, least = Filter.from_body(given["filter"]), given["min_confidence"]
    started = proposals.start_proposal(dataset, run, wanted, least, signed_in(request))
    photos.wait_for(started, given["wait_s"])
    return Response(_shown(request, started), 201 if started.is_done else 202)


@extend_schema(request=None, responses=shape(Shown), tags=["datasets"])
@api_view(["GET", "DELETE"])
@permission_classes([ManagesDataset])
def proposal(request: Request, name: str, number: int) -> Response:
    """How a proposal is going. DELETE cancels it."""
    found = get_object_or_404(Proposal, dataset=find_dataset(request.user, name), pk=number)
    if request.method == "DELETE":
        proposals.cancel(found)
    return Response(_shown(request, found))


def _shown(request: Request, job: Proposal) -> Any:
    return shown(job, reverse("api-proposal", [job.dataset.name, job.pk], request=request))

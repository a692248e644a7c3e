from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.decorators import api_view, permission_classes
from rest_framework.request import Request
from rest_framework.response import Response

from sightbench.site.api.datasets import FILTERS, samples_page
from sightbench.site.api.permissions import (
    ManagesBoard,
    ManagesDataset,
)
from sightbench.site.api.shapes import drafts as shapes
from sightbench.site.api.shapes.datasets import SampleSerializer, VersionSerializer
from sightbench.site.datasets import drafts
from sightbench.site.datasets.changes import parse_change
from sightbench.site.datasets.differences import draft_differences, version_differences
from sightbench.site.datasets.galleries import Filter
from sightbench.site.datasets.models import Edit
from sightbench.site.web.forms import validated
from sightbench.site.web.guards import signed_in
from sightbench.site.web.lookups import board_sample, find_dataset, find_version


class _List(generics.ListAPIView[Any]):
    permission_classes = [ManagesDataset]
    queryset = Edit.objects.none()


class DraftEdits(_List):
    """The edits in a dataset's draft, the oldest first."""

    serializer_class = shapes.EditSerializer

    def get_queryset(self) -> QuerySet[Edit]:
        return drafts.draft_edits(find_dataset(self.request.user, self.kwargs["name"]))

    @extend_schema(request=shapes.NewEditSerializer, responses={201: shapes.EditSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Change some images, in the draft."""
        dataset = find_dataset(request.user, name)
        values = dict(validated(shapes.NewEditSerializer, request.data))
        if "filter" in values:
            paths = drafts.matching_paths(dataset, Filter.from_body(values.pop("filter")))
        else:
            paths = values.pop("paths")
        edit = drafts.add_edit(dataset, parse_change(values), paths, signed_in(request))
        return Response(shapes.EditSerializer(edit).data, status.HTTP_201_CREATED)

    @extend_schema(operation_id="datasets_draft_discard")
    def delete(self, request: Request, name: str) -> Response:
        """Discard the draft."""
        drafts.discard(find_dataset(request.user, name))
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(parameters=FILTERS)
class DraftSamples(_List):
    """The images as the next version would have them."""

    serializer_class = SampleSerializer

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        dataset = find_dataset(request.user, kwargs["name"])
        chosen = drafts.draft_gallery(dataset).select(Filter.from_query(request.GET))
        return samples_page(self, chosen, dataset.latest)


class DraftChanges(_List):
    """How the draft differs from the latest version."""

    serializer_class = shapes.DifferenceSerializer

    def get_queryset(self) -> Any:
        return draft_differences(find_dataset(self.request.user, self.kwargs["name"]))


class VersionChanges(_List):
    """How a version differs from the one before."""

    serializer_class = shapes.DifferenceSerializer

    def get_queryset(self) -> Any:
        return version_differences(find_version(self.request.user, **self.kwargs))


class VersionEdits(_List):
    """Who changed what to make this version."""

    serializer_class = shapes.EditSerializer

    def get_queryset(self) -> QuerySet[Edit]:
        return drafts.version_edits(find_version(self.request.user, **self.kwargs))


@extend_schema(responses={204: None})
@api_view(["DELETE"])
@permission_classes([ManagesDataset])
def undo(request: Request, name: str, number: int) -> Response:
    """Take one edit out of the draft."""
    drafts.undo(find_dataset(request.user, name), number)
    return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(request=shapes.RenamingSerializer, responses={201: shapes.EditSerializer(many=True)})
@api_view(["POST"])
@permission_classes([ManagesDataset])
def rename(request: Request, name: str) -> Response:
    """Rename a class, or merge several, in the draft."""
    dataset = find_dataset(request.user, name)
    given = validated(shapes.RenamingSerializer, request.data)
    edits = drafts.rename_classes(dataset, given["classes"], given["name"], signed_in(request))
    return Response(shapes.EditSerializer(edits, many=True).data, status.HTTP_201_CREATED)


@extend_schema(request=None, responses={201: shapes.EditSerializer})
@api_view(["POST"])
@permission_classes([ManagesDataset])
def keep_one(request: Request, name: str) -> Response:
    """Remove all but one of each group of copies, in the draft. Ask for the health report first."""
    edit = drafts.keep_one_of_each(find_dataset(request.user, name), signed_in(request))
    return Response(shapes.EditSerializer(edit).data, status.HTTP_201_CREATED)


@extend_schema(request=shapes.RelabellingSerializer, responses={201: shapes.EditSerializer})
@api_view(["POST"])
@permission_classes([ManagesBoard])
def relabel(request: Request, name: str, number: int, position: int) -> Response:
    """Relabel one of a board's images, in its dataset's draft."""
    edition, sample = board_sample(request.user, name, number, position)
    label = validated(shapes.RelabellingSerializer, request.data)["label"]
    edition.board.require_own_labels()
    edit = drafts.relabel_shown(edition.board.dataset, sample, label, signed_in(request))
    return Response(shapes.EditSerializer(edit).data, status.HTTP_201_CREATED)


@extend_schema(request=shapes.PublishingSerializer, responses={201: VersionSerializer})
@api_view(["POST"])
@permission_classes([ManagesDataset])
def publish(request: Request, name: str) -> Response:
    """Make the draft the next version."""
    dataset = find_dataset(request.user, name)
    given = validated(shapes.PublishingSerializer, request.data)
    version = drafts.publish(dataset, given.get("note", ""), signed_in(request), given.get("edits"))
    shown = VersionSerializer(version, context={"request": request})
    return Response(shown.data, status.HTTP_201_CREATED)

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view, permission_classes
from rest_framework.request import Request
from rest_framework.response import Response

from sightbench.site.api.datasets import VERSION, asked_version
from sightbench.site.api.permissions import (
    ManagesDataset,
)
from sightbench.site.boards.health import JOB_FIELDS, health_report
from sightbench.site.datasets.copies import start_search
from sightbench.site.datasets.inspections import start_inspection
from sightbench.site.datasets.models import CopySearch
from sightbench.site.jobs.waits import queue_again

_RANKED = "`path`, `box`, `label`, `score` and `nearest`"


def _groups(help_text: str) -> serializers.ListField:
    paths = serializers.ListField(child=serializers.CharField())
    return serializers.ListField(child=paths, help_text=help_text)


def _records(keys: str, **options: Any) -> serializers.ListField:
    child = serializers.DictField()
    return serializers.ListField(child=child, help_text=f"Each has {keys}.", **options)


def _paths() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), allow_null=True)


class HealthReportSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    version = serializers.IntegerField()
    images = serializers.IntegerField()
    duplicates = _groups("Groups of paths that show one image.")
    label_conflicts = _groups("Those groups whose labels disagree.")
    across_roles = _groups("Those groups that stand in the test set and in another.")
    boards = _records("`board`, and `leaks` with `fold`, `kind`, `test` and `train`")
    missing_classes = _records("`by`, `value` and `classes`")
    boxes_outside = _records("`path`, `label` and `box`")
    inspection = serializers.DictField(
        help_text="Its `state`, `stage`, `done`, `total` and `message`. The keys below are null "
        "until it has succeeded."
    )
    suspect_labels = _records(f"`likelier`, {_RANKED}", allow_null=True)
    outliers = _records(_RANKED, allow_null=True)
    blurred, blank, dark = _paths(), _paths(), _paths()


class CopySearchSerializer(serializers.ModelSerializer[CopySearch]):
    class Meta:
        model = CopySearch
        fields = JOB_FIELDS

    state = serializers.CharField()


@extend_schema(
    parameters=[VERSION],
    request=None,
    responses={200: HealthReportSerializer, 202: CopySearchSerializer},
)
@api_view(["GET", "POST"])
@permission_classes([ManagesDataset])
def health(request: Request, name: str) -> Response:
    """A version's health report. The first call starts it, and gives 202 until copies are known.

    Suspect labels and spoilt images follow: see `inspection`.
    If either part has failed, its `message` says why, and POST tries it again.
    """
    search = start_search(asked_version(request, name))
    inspection = start_inspection(search.version)
    if request.method == "POST":
        queue_again(search)
        queue_again(inspection)
    if search.copies:
        return Response(health_report(search, inspection))
    return Response(CopySearchSerializer(search).data, status.HTTP_202_ACCEPTED)

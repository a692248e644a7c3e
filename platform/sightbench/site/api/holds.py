from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, permission_classes
from rest_framework.request import Request
from rest_framework.response import Response

from sightbench.site.api.permissions import (
    IsOrganiser,
)
from sightbench.site.boards.holds import holds
from sightbench.site.boards.withholdings import release
from sightbench.site.datasets.models import Withholding
from sightbench.site.web.forms import validated
from sightbench.site.web.lookups import managed_holder


class CauseSerializer(serializers.Serializer[Any]):
    cause = serializers.CharField(help_text=", ".join(Withholding.Cause.values))
    board = serializers.CharField(allow_null=True)
    images = serializers.IntegerField()
    reason = serializers.CharField()


class HolderSerializer(serializers.Serializer[Any]):
    dataset = serializers.CharField(
        allow_null=True, help_text="Whose boards caused it. Null for datasets that are gone."
    )


class HoldSerializer(HolderSerializer):
    releasable = serializers.IntegerField(help_text="Images that none of its boards needs hidden.")
    public_elsewhere = serializers.IntegerField(
        help_text="Those that a public dataset of another owner shows all the same."
    )
    search_error = serializers.CharField(
        allow_blank=True, help_text="Why the search for near copies failed. A release retries it."
    )
    causes = CauseSerializer(many=True)


class HoldsSerializer(serializers.Serializer[Any]):
    holds = HoldSerializer(many=True)


class ReleasedSerializer(serializers.Serializer[Any]):
    released = serializers.IntegerField()


@extend_schema(
    parameters=[OpenApiParameter("dataset", description="Only what touches its images.")],
    responses=HoldsSerializer,
)
@api_view()
@permission_classes([IsOrganiser])
def withheld(request: Request) -> Response:
    """Which images the datasets that you manage withhold, and why."""
    name = request.GET.get("dataset")
    dataset = managed_holder(request.user, name) if name else None
    return Response({"holds": holds(dataset, request.user)})


@extend_schema(request=HolderSerializer, responses=ReleasedSerializer)
@api_view(["POST"])
@permission_classes([IsOrganiser])
def release_spare(request: Request) -> Response:
    """Stop keeping back what none of a dataset's hidden boards needs any more."""
    holder = managed_holder(request.user, validated(HolderSerializer, request.data)["dataset"])
    return Response({"released": release(holder)})

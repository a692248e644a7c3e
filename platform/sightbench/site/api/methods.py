from typing import Any

from django.db.models import Prefetch, QuerySet
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec.structs import asdict
from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from sightbench.core.methods.built_in_programs import built_in_weights
from sightbench.core.methods.presets import lacks_extra, presets
from sightbench.core.names import NAME_LENGTH
from sightbench.site.methods.models import Kind, Method, MethodVersion
from sightbench.site.runs import visibility
from sightbench.site.runs.method_edits import delete_method, rename_method
from sightbench.site.web.downloads import starter_response, version_response
from sightbench.site.web.forms import validated
from sightbench.site.web.lookups import own_version, preset_named

_A_FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


class MethodVersionSerializer(serializers.ModelSerializer[MethodVersion]):
    author: Any = serializers.StringRelatedField(allow_null=True)
    manifest = serializers.DictField(source="manifest_values", help_text="Its method.toml.")
    has_code = serializers.SerializerMethodField(help_text="False for a predictions file.")

    class Meta:
        model = MethodVersion
        fields = ["number", "code_hash", "has_code", "manifest", "author", "created_at"]

    def get_has_code(self, version: MethodVersion) -> bool:
        return version.kind != Kind.PREDICTIONS


class MethodSerializer(serializers.ModelSerializer[Method]):
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    team: Any = serializers.StringRelatedField(allow_null=True)
    versions = MethodVersionSerializer(many=True)

    class Meta:
        model = Method
        fields = ["id", "url", "name", "team", "versions"]


class RenameSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=NAME_LENGTH)


class BuiltInSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    version = serializers.IntegerField()
    tasks = serializers.ListField(child=serializers.CharField())
    description = serializers.CharField()
    paper = serializers.CharField()
    departures = serializers.CharField(help_text="Where it differs from its paper.")
    params = serializers.DictField()
    extra = serializers.CharField(help_text="The extra of Sightbench that it needs, if any.")
    pretrained = serializers.BooleanField(help_text="With its usual parameters.")
    installed = serializers.BooleanField(help_text="Whether this site has what it needs.")


class _VisibleMethods(generics.GenericAPIView[Method]):
    serializer_class = MethodSerializer
    queryset = Method.objects.none()
    lookup_url_kwarg = "number"

    def get_queryset(self) -> QuerySet[Method]:
        versions = Prefetch("versions", visibility.visible_versions(self.request.user))
        return visibility.visible_methods(self.request.user).prefetch_related(versions)


@extend_schema(parameters=[OpenApiParameter("name", many=True, description="Only these.")])
class Methods(_VisibleMethods, generics.ListAPIView[Method]):
    """Your team's methods, and those with a published run."""

    def get_queryset(self) -> QuerySet[Method]:
        methods, names = super().get_queryset(), self.request.query_params.getlist("name")
        return methods.filter(name__in=names) if names else methods


class OneMethod(_VisibleMethods, generics.RetrieveAPIView[Method]):
    """A method and its versions. Its results are at /api/runs/?method_id={number}."""

    permission_classes = [IsAuthenticatedOrReadOnly]

    @extend_schema(request=RenameSerializer)
    def patch(self, request: Request, number: int) -> Response:
        """Rename your team's method, while none of its results is published."""
        method = self.get_object()
        rename_method(method, validated(RenameSerializer, request.data)["name"], request.user)
        return Response(MethodSerializer(self.get_object()).data)

    def delete(self, request: Request, number: int) -> Response:
        """Delete your team's method, if it has never run."""
        delete_method(self.get_object(), request.user)
        return Response(status=204)


class VersionFile(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=_A_FILE)
    def get(self, request: Request, number: int, version: int) -> HttpResponseBase:
        """What was submitted, for the method's team and for those who manage a board it went to."""
        return version_response(own_version(request.user, number, version))


class BuiltIns(generics.ListAPIView[Any]):
    """The methods that come with Sightbench."""

    serializer_class = BuiltInSerializer

    def get_queryset(self) -> Any:
        return [_described(name) for name in sorted(presets())]


class OneBuiltIn(APIView):
    @extend_schema(responses=BuiltInSerializer)
    def get(self, request: Request, name: str) -> Response:
        """A built-in method. Its results are at /api/runs/?method={name}."""
        return Response(BuiltInSerializer(_described(name)).data)


class Starter(APIView):
    @extend_schema(responses=_A_FILE)
    def get(self, request: Request, task: str) -> HttpResponseBase:
        """A working method for a task, as one Python file."""
        return starter_response(task)


def _described(name: str) -> dict[str, Any]:
    preset = preset_named(name)
    found = {"installed": not lacks_extra(preset), "pretrained": bool(built_in_weights(name, {}))}
    return {**asdict(preset), "name": name, **found}
